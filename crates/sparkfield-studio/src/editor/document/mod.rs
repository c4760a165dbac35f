//! The file being edited. Its text is the source of truth: the scene is reloaded from it after every change.

pub mod constraints;
mod history;
pub mod paths;
pub mod persistence;
pub mod store;
mod stored_path;
pub mod text_edit;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use serde_json::Value as Json;
use sparkfield_scene::format::SceneFile;
use sparkfield_scene::{Loader, Resolver, Scene};

use crate::editor::schema::KeySchema;
use crate::editor::schema::values::to_json;
use crate::subject::is_effect;
use history::{History, Snapshot};
use paths::OverlayResolver;
use text_edit::Change;

pub const BLANK_SCENE: &str = include_str!("blank.toml");
pub const DEMO_SCENE: &str = include_str!("demo.toml");

pub struct Document {
    /// Absolute. An untitled document has one too, as the base of its relative paths.
    path: PathBuf,
    is_titled: bool,
    /// True if the file was opened as an effect, which is previewed with the camera at its origin.
    is_centered: bool,
    history: History,
    /// The file contents as last read or written.
    saved: Snapshot,
    /// Files whose changes on disk have not been merged.
    unmerged_files: Vec<PathBuf>,
    /// The reason that the contents on disk were rejected.
    disk_error: Option<String>,
    resolver: OverlayResolver,
    loader: Loader,
    values: Arc<Json>,
    /// The last scene that loaded without errors.
    scene: Arc<Scene>,
    load_error: Option<String>,
    revision: u64,
}

impl Document {
    /// Creates an untitled document.
    pub fn from_text(text: &str) -> Self {
        Self::new(Path::new("untitled.toml"), false, Snapshot { text: text.into(), ..Snapshot::default() })
    }

    fn new(path: &Path, is_titled: bool, snapshot: Snapshot) -> Self {
        let resolver = OverlayResolver::default();
        let mut loader = Loader::new(resolver.clone());
        let mut document = Self {
            scene: Arc::new(loader.load_text(path, "format = 1").expect("an empty scene is valid")),
            path: paths::normalize_path(path),
            is_titled,
            is_centered: false,
            saved: snapshot.clone(),
            history: History::new(snapshot),
            unmerged_files: Vec::new(),
            disk_error: None,
            resolver,
            loader,
            values: Arc::default(),
            load_error: None,
            revision: 0,
        };
        document.reload_scene();
        if is_effect(&document.scene) {
            document.is_centered = true;
            document.reload_scene();
        }
        document
    }

    pub fn get_path(&self) -> &Path {
        &self.path
    }

    pub fn is_titled(&self) -> bool {
        self.is_titled
    }

    pub fn get_file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().display().to_string()
    }

    pub fn get_text(&self) -> &str {
        &self.history.current.text
    }

    /// Returns a counter that increases with every change.
    pub fn get_revision(&self) -> u64 {
        self.revision
    }

    pub fn get_scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    /// Returns the file as JSON, without the keys that are at their defaults.
    pub fn get_values(&self) -> &Arc<Json> {
        &self.values
    }

    /// Returns the value at `pointer`, or its default, or null.
    pub fn get_value(&self, pointer: &str) -> &Json {
        self.values.pointer(pointer).unwrap_or_else(|| KeySchema::from_pointer(pointer).get_default())
    }

    /// Returns the length of the array at `pointer`.
    pub fn get_item_count(&self, pointer: &str) -> usize {
        self.get_value(pointer).as_array().map_or(0, Vec::len)
    }

    /// Returns the error that prevents the text, or the file on disk, from loading.
    pub fn get_error(&self) -> Option<&str> {
        self.disk_error.as_deref().or(self.load_error.as_deref())
    }

    /// Applies `changes` and their dependent changes. If the result is invalid, the document is left unchanged.
    pub fn apply_changes(&mut self, changes: Vec<Change>) -> Result<()> {
        let changes = constraints::add_dependent_changes(&self.values, changes);
        let text = text_edit::apply_changes(self.get_text(), &changes)?;
        if text != self.get_text() {
            SceneFile::parse(&self.path, &text).map_err(|error| anyhow!("{}", error.problems[0].message))?;
            self.history.record_snapshot(Snapshot { text: text.into(), ..self.history.current.clone() });
            self.reload_scene();
        }
        Ok(())
    }

    /// Closes the open undo step. Returns false if nothing has changed since the previous call.
    pub fn close_undo_step(&mut self) -> bool {
        self.history.close_step()
    }

    /// Returns true while an edit, such as a drag, is in progress.
    pub fn is_undo_step_open(&self) -> bool {
        self.history.is_step_open
    }

    pub fn can_undo(&self) -> bool {
        self.history.can_undo()
    }

    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    pub fn undo_step(&mut self) {
        self.history.undo_step();
        self.reload_scene();
    }

    pub fn redo_step(&mut self) {
        self.history.redo_step();
        self.reload_scene();
    }

    /// Returns the absolute path of `reference`, a path as written in the document.
    pub fn resolve_reference(&self, reference: &str) -> PathBuf {
        paths::resolve_reference(&self.path, reference)
    }

    /// Returns the path to write in the document to refer to `file`.
    pub fn format_reference(&self, file: &Path) -> String {
        paths::format_reference(&self.path, file)
    }

    /// Reads `file`, including any unsaved brush strokes.
    pub fn read_file(&self, file: &Path) -> std::io::Result<Vec<u8>> {
        self.resolver.read(file)
    }

    pub fn find_unused_image_path(&self) -> PathBuf {
        paths::find_unused_image_path(&self.path, |path| self.history.current.images.contains_key(path))
    }

    /// Overrides the contents of `file` with `png`, in memory until the next save.
    pub fn set_painted_image(&mut self, file: &Path, png: Vec<u8>) {
        if !self.history.current.images.contains_key(file)
            && let Ok(original) = self.read_file(file)
        {
            // Undo must restore the original even after a save has overwritten it on disk.
            let original: Arc<[u8]> = original.into();
            for snapshot in self.history.get_snapshots_mut().chain([&mut self.saved]) {
                snapshot.images.entry(file.to_owned()).or_insert_with(|| original.clone());
            }
        }
        let mut snapshot = self.history.current.clone();
        snapshot.images.insert(file.to_owned(), png.into());
        self.history.record_snapshot(snapshot);
        self.reload_scene();
    }

    fn reload_scene(&mut self) {
        self.revision += 1;
        let current = self.history.current.clone();
        self.load_error = match self.load_scene(&current) {
            Ok(scene) => {
                let values =
                    if self.is_centered { parse_values(&self.path, &current.text) } else { to_json(&scene.file) };
                (self.values, self.scene) = (Arc::new(values), Arc::new(scene));
                None
            }
            Err(error) => {
                // The values stay editable, so that an error such as a missing image can be fixed in the inspector.
                self.values = Arc::new(parse_values(&self.path, &current.text));
                Some(error.to_string())
            }
        };
    }

    fn load_scene(&mut self, snapshot: &Snapshot) -> Result<Scene, sparkfield_scene::Error> {
        self.resolver.set_images(&snapshot.images);
        let scene = self.loader.load_text(&self.path, &snapshot.text)?;
        if !self.is_centered || scene.file.camera.position.is_some() {
            return Ok(scene);
        }
        let change = Change::Set("/camera/position".into(), serde_json::json!([0, 0]));
        let centered_text = text_edit::apply_changes(&snapshot.text, &[change]);
        centered_text.map_or(Ok(scene), |text| self.loader.load_text(&self.path, &text))
    }
}

/// Parses a scene file to JSON. Invalid `text` gives the values of an empty scene.
pub fn parse_values(path: impl AsRef<Path>, text: &str) -> Json {
    to_json(&SceneFile::parse(path, text).unwrap_or_default())
}
