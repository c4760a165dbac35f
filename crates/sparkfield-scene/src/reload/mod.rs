//! Hot reloading, for games and the editor.

mod watcher;

use std::path::{Path, PathBuf};

pub use watcher::{WatchError, Watcher};

use crate::diagnostics::Error;
use crate::effects::Effects;
use crate::load::Loader;
use crate::scene::Scene;

/// Reloads one scene, or one game's effects, when any of their files changes.
///
/// ```no_run
/// # use sparkfield_scene::{Loader, Player, Reloader};
/// let mut loader = Loader::default();
/// let mut player = Player::new(loader.load("scene.toml")?);
/// let mut reloader = Reloader::new()?;
/// // Each frame:
/// match reloader.scene(&mut loader, "scene.toml") {
///     Some(Ok(scene)) => player.set_scene(scene),
///     Some(Err(error)) => eprintln!("{error}"), // The last valid scene keeps playing.
///     None => {}
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Reloader {
    watcher: Watcher,
    watched: Vec<PathBuf>,
}

impl Reloader {
    /// Creates a reloader. It starts watching at the first poll.
    pub fn new() -> Result<Self, WatchError> {
        Ok(Self { watcher: Watcher::new()?, watched: Vec::new() })
    }

    /// Returns the changed files among those of `loader`'s last load, and evicts them from its cache.
    pub fn poll_changes(&mut self, loader: &mut Loader) -> Vec<PathBuf> {
        let mut changed = Vec::new();
        if !loader.get_files().eq(&self.watched) {
            self.watched = loader.get_files().map(Path::to_owned).collect();
            self.watcher.watch_files(loader.get_files());
            // The watcher cannot detect a save between the load and this call.
            changed.extend(loader.get_outdated_files().map(Path::to_owned));
        }
        changed.extend(self.watcher.poll_changes());
        changed.sort();
        changed.dedup();
        changed.iter().for_each(|file| loader.evict_file(file));
        changed
    }

    /// If a file changed since `loader` loaded the scene at `path`, reloads the scene and returns the result.
    pub fn scene(&mut self, loader: &mut Loader, path: impl AsRef<Path>) -> Option<Result<Scene, Error>> {
        (!self.poll_changes(loader).is_empty()).then(|| loader.load(path))
    }

    /// If a file of a loaded effect changed, reloads `effects`. After an error, the last valid definitions keep
    /// playing.
    pub fn effects(&mut self, effects: &mut Effects) -> Option<Result<(), Error>> {
        (!self.poll_changes(effects.get_loader_mut()).is_empty()).then(|| effects.reload())
    }
}
