use egui::{Key, Modifiers, ViewportCommand, ViewportId};
use image::{Rgba, RgbaImage};
use sparkfield_scene::{Entry, Scene};

use super::harness::{SCENE, Window};
use crate::studio::Studio;

/// Sends the close button's event. Returns true unless the editor cancels it.
fn request_close(window: &mut Window) -> bool {
    window.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.push(egui::ViewportEvent::Close);
    window.harness.step();
    let is_canceled =
        window.harness.output().viewport_output[&ViewportId::ROOT].commands.contains(&ViewportCommand::CancelClose);
    window.harness.run_steps(2);
    !is_canceled
}

#[test]
fn save_preserves_bom_crlf_and_unedited_bytes() {
    let source = format!("\u{feff}{}", SCENE.replace('\n', "\r\n"));
    let (studio, mut window) = Window::with_scene(&source);
    window.press_shortcut(Key::S);
    assert_eq!(studio.read_file("scene.toml"), source.as_bytes());
    window.drag_in_world([40.0, 60.0], [90.0, 50.0]);
    window.press_shortcut(Key::S);
    assert_eq!(studio.read_file("scene.toml"), source.replace("[ 40, 60 ]", "[ 90, 50 ]").as_bytes());
}

#[test]
fn save_as_rewrites_image_paths_and_adds_recent_file() {
    let (studio, mut window) = Window::with_scene(SCENE);
    RgbaImage::from_pixel(4, 4, Rgba([255; 4])).save(studio.get_path("logo.png")).unwrap();
    window.drop_file(studio.get_path("logo.png"));
    window.press_key(Key::B);
    window.drag_in_world([10.0, 10.0], [30.0, 10.0]);
    window.harness.key_press_modifiers(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    window.harness.run_steps(3);
    window.enter_path(&studio.get_path("fx/copy"));
    assert_eq!(studio.list_directory("fx"), ["copy-paint.png", "copy.toml"]);
    assert_eq!(studio.read_file("scene.toml"), SCENE.as_bytes());
    assert!(Scene::load(studio.get_path("fx/copy.toml")).unwrap().get_text().contains("\"../logo.png\""));

    let saved_text = window.get_text();
    let mut window = Window::new(&studio, Some("scene.toml"));
    window.click_node("File");
    window.click_node("Open recent");
    window.click_node(studio.get_path("fx/copy.toml").canonicalize().unwrap().to_str().unwrap());
    assert_eq!(window.get_text(), saved_text);
    assert_eq!(window.get_editor().get_scene().iter_entries().count(), 3);
}

#[test]
fn overwriting_file_requires_confirmation() {
    let (studio, mut window) = Window::with_scene(SCENE);
    window.press_shortcut(Key::N);
    window.press_shortcut(Key::S);
    window.enter_path(&studio.get_path("scene.toml"));
    assert_eq!(studio.read_file("scene.toml"), SCENE.as_bytes());
    window.click_node("Replace");
    assert_eq!(studio.read_file("scene.toml"), window.get_text().as_bytes());
}

#[test]
fn closing_with_unsaved_edits_prompts_to_save() {
    let (studio, mut window) = Window::with_scene(SCENE);
    window.drag_in_world([40.0, 60.0], [90.0, 50.0]);
    assert!(!request_close(&mut window));
    window.click_node("Cancel");
    assert!(!request_close(&mut window));
    window.wait_until("the recovery file", |_| !studio.list_directory("state/recovery").is_empty());
    window.click_node("Save");
    assert!(request_close(&mut window));
    assert_eq!(
        Scene::load(studio.get_path("scene.toml")).unwrap().evaluate_pose(Entry::Sprite(0), 0.0).unwrap().position.x,
        90.0
    );
    assert!(studio.list_directory("state/recovery").is_empty());
}

#[test]
fn recovery_is_offered_only_after_owning_editor_exits() {
    let (studio, mut window) = Window::with_scene(SCENE);
    window.press_key(Key::B);
    window.drag_in_world([10.0, 10.0], [30.0, 10.0]);
    let text = window.get_text();
    std::thread::sleep(std::time::Duration::from_millis(500));
    window.harness.step();
    assert!(!Window::new(&studio, Some("scene.toml")).has_label("Recover"));

    drop(window);
    let mut window = Window::new(&studio, None);
    window.click_node("Recover");
    assert_eq!(window.get_text(), text);
    window.press_shortcut(Key::S);
    assert_eq!(studio.load_image("scene-paint.png").get_pixel(28, 10)[0], 200);
}

#[test]
fn recovery_and_recent_files_of_release_0_1_are_readable() {
    let studio = Studio::with_scene(SCENE);
    let (path, edited_text) =
        (studio.get_path("scene.toml").canonicalize().unwrap(), SCENE.replace("40, 60", "10, 10"));
    let backup = serde_json::json!({ "path": path, "titled": true, "versions": [[SCENE, {}], [edited_text, {}]] });
    std::fs::create_dir_all(studio.get_path("state/recovery")).unwrap();
    studio.write_file("state/recovery/1-1.json", &backup.to_string());
    studio.write_file("state/recent.json", r#"["older.toml"]"#);
    let mut window = Window::new(&studio, None);
    window.click_node("Recover");
    window.click_node("File");
    window.click_node("Open recent");
    assert!(window.has_label("older.toml"));
    window.press_shortcut(Key::S);
    assert_eq!(studio.read_file("scene.toml"), edited_text.as_bytes());
}

#[test]
fn export_writes_file_unless_canceled() {
    let (studio, mut window) = Window::with_scene(SCENE);
    for (seconds, name, notification) in [("600", "long.gif", "Export cancelled"), ("0.2", "short.gif", "Exported")] {
        window.press_shortcut(Key::E);
        window.fill_field("Duration", seconds);
        window.click_node("Export to…");
        window.enter_path(&studio.get_path(name));
        if name == "long.gif" {
            window.click_node("Cancel");
        }
        window.wait_until(notification, |window| window.has_label(notification));
    }
    assert_eq!(studio.list_directory("."), ["scene.toml", "short.gif", "state"]);
    assert_eq!(studio.load_image("short.gif").dimensions(), (160, 90));
}

/// Submits `name` as the path of an export of `seconds`, in the format with `format_label` if there is one.
fn start_export(window: &mut Window, format_label: Option<&str>, seconds: &str, name: &str) {
    window.press_shortcut(Key::E);
    if let Some(format_label) = format_label {
        window.click_node("Format");
        window.click_node(format_label);
    }
    window.fill_field("Duration", seconds);
    window.click_node("Export to…");
    window.fill_field("File path", name);
}

#[test]
fn quitting_waits_for_a_running_export() {
    for is_dirty in [false, true] {
        let (studio, mut window) = Window::with_scene(SCENE);
        if is_dirty {
            window.drag_in_world([40.0, 60.0], [90.0, 50.0]);
        }
        start_export(&mut window, None, "5", "a.gif");
        assert!(!request_close(&mut window));
        window.wait_until("the export", |window| window.has_label("Exported"));
        assert_eq!(studio.load_image("a.gif").dimensions(), (160, 90));
        window.harness.step();
        let commands = &window.harness.output().viewport_output[&ViewportId::ROOT].commands;
        assert_eq!((commands.contains(&ViewportCommand::Close), window.has_label("Don't save")), (!is_dirty, is_dirty));
    }
}

#[test]
fn ending_the_event_loop_completes_a_running_export() {
    let (studio, mut window) = Window::with_scene(SCENE);
    start_export(&mut window, None, "2", "a.gif");
    drop(window);
    assert_eq!(studio.load_image("a.gif").dimensions(), (160, 90));
}

#[test]
fn sequence_export_confirms_an_overwrite_and_reports_dropped_spawns() {
    let (studio, mut window) = Window::with_scene(&SCENE.replace("20_000", "10"));
    ["f1.png", "f2.png"].into_iter().for_each(|name| studio.write_file(name, "old"));
    start_export(&mut window, Some("PNG sequence"), "0.1", "f#.png");
    assert!(window.has_label("f1.png and 1 more already exist") && !window.has_label("Exporting"));
    window.click_node("Replace");
    window.wait_until("the export", |window| window.has_label("f#.png, but the particle pool was full"));
    assert_eq!(studio.load_image("f1.png").dimensions(), (160, 90));
}

#[test]
fn save_as_and_export_never_replace_a_source() {
    let effect_text = "[[sprite]]\ntarget = 'scene'\nimage = 'f0.png'\n";
    let studio = Studio::with_scene(&format!("{SCENE}[[effect]]\nname = 'part.toml'\n"));
    studio.write_file("part.toml", effect_text);
    RgbaImage::from_pixel(4, 4, Rgba([255; 4])).save(studio.get_path("f0.png")).unwrap();
    let mut window = Window::new(&studio, Some("scene.toml"));
    window.harness.key_press_modifiers(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    window.harness.run_steps(3);
    window.fill_field("File path", "part.toml");
    window.click_node("Replace");
    assert!(window.has_label("part.toml: it is a source file"));
    start_export(&mut window, Some("PNG sequence"), "0.1", "f#.png");
    window.click_node("Replace");
    window.wait_until("the refusal", |window| window.has_label("f0.png: it is a source file"));
    assert_eq!((studio.read_file("part.toml"), studio.load_image("f0.png").width()), (effect_text.into(), 4));
}

/// macOS does not allow such names.
#[cfg(target_os = "linux")]
#[test]
fn work_in_a_directory_that_is_not_utf8_is_recoverable() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    let studio = Studio::with_scene(SCENE);
    let directory = studio.get_path("").join(OsStr::from_bytes(b"caf\xe9"));
    std::fs::create_dir(&directory).unwrap();
    let mut window = Window::new(&studio, Some("scene.toml"));
    window.picker.borrow_mut().result = std::task::Poll::Ready(Some(directory.join("copy")));
    window.harness.key_press_modifiers(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    window.harness.run_steps(3);
    assert!(window.has_label("Saved") && directory.join("copy.toml").is_file());
    window.press_key(Key::B);
    window.drag_in_world([10.0, 10.0], [30.0, 10.0]);
    std::thread::sleep(std::time::Duration::from_millis(500));
    window.harness.step();
    drop(window);

    let mut window = Window::new(&studio, None);
    window.click_node("Recover");
    window.press_shortcut(Key::S);
    assert!(window.has_label("Saved") && directory.join("copy-paint.png").is_file());
}

#[test]
fn effect_file_opens_with_camera_at_origin() {
    let (_studio, window) = Window::with_scene("[[sprite]]\nshape = 'disc'\nramp = 'spark'\nburst = 10\n");
    assert_eq!(window.get_editor().get_scene().evaluate_camera(0.0).position.to_array(), [0.0, 0.0]);
    assert!(!window.get_text().contains("camera"));
}

#[test]
fn opening_directory_reports_error() {
    let output = Studio::with_scene("").create_command("edit .").output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("is a directory"));
}

#[cfg(unix)]
#[test]
fn save_is_atomic_and_preserves_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let (studio, mut window) = Window::with_scene(SCENE);
    // The mode differs from the defaults of both new files and temporary files.
    std::fs::set_permissions(studio.get_path("scene.toml"), std::fs::Permissions::from_mode(0o640)).unwrap();
    let reader = std::fs::File::open(studio.get_path("scene.toml")).unwrap();
    window.drag_in_world([40.0, 60.0], [90.0, 50.0]);
    window.press_shortcut(Key::S);
    assert_eq!(std::io::read_to_string(reader).unwrap(), SCENE, "an open handle must still read the old contents");
    assert_eq!(studio.read_file("scene.toml"), window.get_text().as_bytes());
    assert_eq!(std::fs::metadata(studio.get_path("scene.toml")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn failed_save_reports_error_and_keeps_edits() {
    let (studio, mut window) = Window::with_scene(SCENE);
    window.press_shortcut(Key::N);
    window.click_node("Add fountain");
    let text = window.get_text();
    window.press_shortcut(Key::S);
    window.enter_path(&studio.get_path("scene.toml/inside.toml"));
    assert!(window.has_label("cannot write") && window.get_text() == text && !request_close(&mut window));
}
