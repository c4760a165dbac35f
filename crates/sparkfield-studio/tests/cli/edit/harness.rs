//! A harness that runs the editor on a scene in a temporary directory.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect};
use egui_kittest::kittest::Queryable;
use egui_kittest::{Harness, Node};
use image::{DynamicImage, RgbaImage};
use sparkfield::glam::DVec2;
use sparkfield_scene::Entry;
use sparkfield_studio::editor::{self, Editor, FilePicker, PickerOptions};

use crate::studio::Studio;

const TIMEOUT: Duration = Duration::from_secs(60);

pub const SCENE: &str = r##"# A fountain, with irregular formatting.
format = 1

[view]
size = [160, 90]

[particles]
capacity = 20_000

# The only ramp.
[[ramp]]
name = 'embers'
red = 200
colors = [
    "#ffe0a0", # hot
    "#ff600000",
]
lifetime = 0.80
speed = 140

[[sprite]]
name = "jet"
position = [ 40, 60 ]   # bottom left
shape = "disc"
size = 12
ramp = "embers"
speed = 1
direction = 135
force = 0
rate = 1_200
"##;

/// Replaces the native file picker. By default it behaves like a desktop without one, and returns `None` at once.
pub struct MockPicker {
    pub requests: Vec<PickerOptions>,
    pub result: Poll<Option<PathBuf>>,
}

pub struct Window {
    pub harness: Harness<'static, Editor>,
    pub picker: Rc<RefCell<MockPicker>>,
}

#[derive(Debug)]
struct DroppedFile(PathBuf);

impl egui::DroppedFile for DroppedFile {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl Window {
    /// Writes `scene` to `scene.toml` in a new directory, and opens it.
    pub fn with_scene(scene: &str) -> (Studio, Self) {
        let studio = Studio::with_scene(scene);
        let window = Self::new(&studio, Some("scene.toml"));
        (studio, window)
    }

    pub fn new(studio: &Studio, file_name: Option<&str>) -> Self {
        let file = file_name.map(|name| studio.get_path(name));
        let picker = Rc::new(RefCell::new(MockPicker { requests: Vec::new(), result: Poll::Ready(None) }));
        let mock = picker.clone();
        let open_picker: FilePicker = Box::new(move |options| {
            mock.borrow_mut().requests.push(options);
            let mock = mock.clone();
            Box::pin(std::future::poll_fn(move |_| mock.borrow().result.clone()))
        });
        let builder = Harness::builder().with_size([1500.0, 1400.0]).with_step_dt(1.0 / 60.0);
        // The fonts lack the replacement character, which the editor draws as a box in a path that is not UTF-8.
        let has_lossy_path =
            studio.get_path("").read_dir().unwrap().any(|entry| entry.unwrap().path().to_str().is_none());
        let builder = if has_lossy_path { builder.allow_missing_glyphs() } else { builder };
        let mut harness = builder.wgpu_setup(editor::create_wgpu_setup()).build_eframe(|creation| {
            Editor::new(creation, file.as_deref(), &studio.get_path("state"), open_picker).unwrap()
        });
        harness.run_steps(2);
        Self { harness, picker }
    }

    pub fn get_editor(&self) -> &Editor {
        self.harness.state()
    }

    pub fn get_text(&self) -> String {
        self.get_editor().get_text().into()
    }

    pub fn get_position(&self, entry: Entry, time: f64) -> [f64; 2] {
        self.get_editor().get_scene().evaluate_pose(entry, time).unwrap().position.into()
    }

    /// Returns the last, and therefore topmost, node with `label`.
    pub fn get_node<'a>(&'a self, label: &'a str) -> Node<'a> {
        self.harness.get_all_by_label(label).last().unwrap()
    }

    /// Returns the nodes with `role` and `label` in the panel at the right of the viewport.
    pub fn find_inspector_nodes<'a>(&'a self, role: egui::Role, label: &'a str) -> impl Iterator<Item = Node<'a>> {
        let left = self.get_node("Viewport").rect().right();
        self.harness.query_all_by_role_and_label(role, label).filter(move |node| node.rect().left() >= left)
    }

    /// Returns true if any label contains `text`.
    pub fn has_label(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    pub fn has_error_banner(&self) -> bool {
        self.has_label("Showing the last valid version")
    }

    pub fn click_node(&mut self, label: &str) {
        self.get_node(label).click();
        self.harness.run_steps(3);
    }

    /// Clicks the outliner row with `label`.
    pub fn select_row(&mut self, label: &str) {
        self.harness.get_by_role_and_label(egui::Role::Button, label).click();
        self.harness.run_steps(3);
    }

    pub fn press_key(&mut self, key: Key) {
        self.harness.key_press(key);
        self.harness.run_steps(2);
    }

    /// Presses `key` with Ctrl, or with Command on macOS.
    pub fn press_shortcut(&mut self, key: Key) {
        self.harness.key_press_modifiers(Modifiers::COMMAND, key);
        self.harness.run_steps(3);
    }

    /// Replaces the contents of the field with `label`, and presses Enter.
    pub fn fill_field(&mut self, label: &str, text: &str) {
        self.click_node(label);
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.event(Event::Text(text.into()));
        self.press_key(Key::Enter);
        self.harness.step();
    }

    /// Submits `path` in the file dialog's path field.
    pub fn enter_path(&mut self, path: &Path) {
        self.fill_field("File path", path.to_str().unwrap());
    }

    pub fn to_screen(&self, x: f64, y: f64) -> Pos2 {
        self.get_editor().world_to_screen(DVec2::new(x, y)).unwrap()
    }

    pub fn set_primary_button(&mut self, pos: Pos2, pressed: bool) {
        self.harness.hover_at(pos);
        self.harness.event(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        });
        self.harness.step();
    }

    pub fn drag_on_screen(&mut self, start: Pos2, end: Pos2) {
        self.set_primary_button(start, true);
        (1..4).for_each(|step| self.harness.hover_at(start.lerp(end, step as f32 / 4.0)));
        self.set_primary_button(end, false);
        self.harness.run_steps(2);
    }

    pub fn drag_in_world(&mut self, start: [f64; 2], end: [f64; 2]) {
        self.drag_on_screen(self.to_screen(start[0], start[1]), self.to_screen(end[0], end[1]));
    }

    pub fn drop_file(&mut self, file: PathBuf) {
        self.harness.input_mut().dropped_files.push(Arc::new(DroppedFile(file)));
        self.harness.run_steps(3);
    }

    /// Runs frames until `predicate` holds. Panics with `description` after [`TIMEOUT`].
    pub fn wait_until(&mut self, description: &str, predicate: impl Fn(&mut Self) -> bool) {
        let start_time = Instant::now();
        while !predicate(self) {
            assert!(start_time.elapsed() < TIMEOUT, "timed out after {TIMEOUT:?} waiting for {description}");
            std::thread::sleep(Duration::from_millis(5));
            self.harness.step();
        }
    }

    /// Runs frames until the image and the counts match the playhead.
    pub fn wait_until_idle(&mut self) {
        self.wait_until("the seek", |window| !window.get_editor().has_pending_work());
        self.harness.render().unwrap();
        self.harness.run_steps(2);
    }

    /// Pauses, and simulates up to `seconds`.
    pub fn seek_to(&mut self, seconds: &str) {
        self.fill_field("Time", seconds);
        self.wait_until_idle();
    }

    pub fn capture_region(&mut self, region: Rect) -> RgbaImage {
        let [x, y, width, height] =
            [region.left(), region.top(), region.width(), region.height()].map(|points| points as u32);
        DynamicImage::from(self.harness.render().unwrap()).crop_imm(x, y, width, height).into()
    }
}
