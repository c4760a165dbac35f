//! The public entry points for loading.

use std::path::Path;
use std::sync::Arc;

use super::context::{EffectCache, LoadContext};
use super::files::FileReader;
use super::images::{self, ImageCache};
use super::ramp_ids::{RampAllocator, RampMapper};
use super::settings;
use crate::animation::{Entry, Group};
use crate::assets::{Disk, Resolver, builtin};
use crate::diagnostics::{Error, Problem, join_results};
use crate::format::{Document, SceneFile};
use crate::scene::Scene;

impl Scene {
    /// Loads the file at `path` from disk. A [`Loader`] does the same, and caches the images for the next load.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Loader::default().load(path)
    }
}

/// Loads scenes and effects. It caches the last load's images, so that a reload decodes only those that changed.
pub struct Loader {
    files: FileReader,
    images: ImageCache,
}

impl Default for Loader {
    /// Creates a loader that reads from disk.
    fn default() -> Self {
        Self::new(Disk)
    }
}

impl Loader {
    /// Creates a loader that reads from `resolver`, such as a [`Memory`](crate::Memory).
    pub fn new(resolver: impl Resolver + 'static) -> Self {
        Self { files: FileReader::new(Box::new(resolver)), images: ImageCache::default() }
    }

    /// Loads the scene, effect or scheme file at `path` as a scene.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<Scene, Error> {
        self.begin_load();
        let text = self.files.read_text(path.as_ref(), None)?;
        self.build_scene(path.as_ref(), text, false)
    }

    /// Loads `text` as if it were the file at `path`.
    pub fn load_text(&mut self, path: impl AsRef<Path>, text: &str) -> Result<Scene, Error> {
        self.begin_load();
        self.files.track_file(path.as_ref());
        self.build_scene(path.as_ref(), text.into(), false)
    }

    /// Loads the built-in effect or effect file `name` as a scene. Unless it sets a camera position, the view is
    /// centred on its origin.
    pub fn load_effect(&mut self, name: &str) -> Result<Scene, Error> {
        self.begin_load();
        let path = self.files.find_path(name, None, &builtin::EFFECTS)?;
        self.load_effect_file(path)
    }

    /// Like [`load_effect`](Self::load_effect), for a `path` that need not be UTF-8.
    pub fn load_effect_file(&mut self, path: impl AsRef<Path>) -> Result<Scene, Error> {
        self.begin_load();
        let text = self.files.read_text(path.as_ref(), None)?;
        self.build_scene(path.as_ref(), text, true)
    }

    /// Returns the errors or warnings of the file at `path`, which may be of any supported type. The extension selects
    /// the type.
    pub fn check_file(&mut self, path: impl AsRef<Path>) -> Vec<Problem> {
        let path = path.as_ref();
        let result = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "hex" | "gpl" | "pal" | "txt" | "ggr" => {
                images::load_palette(&mut self.files, path, None).map(|_| Vec::new())
            }
            "png" | "apng" | "jpg" | "jpeg" | "gif" | "webp" | "tga" | "aseprite" | "ase" | "json" => {
                images::decode_file(&mut self.files, path, None).map(|_| Vec::new())
            }
            _ => self.load(path).map(|scene| scene.find_problems()),
        };
        result.unwrap_or_else(|error| error.problems)
    }

    /// Returns every path that the last load read or tried to read, even if the load failed.
    pub fn get_files(&self) -> impl Iterator<Item = &Path> {
        self.files.get_tracked_paths()
    }

    /// Returns those of its [files](Self::get_files) whose [version](Resolver::version) changed after they were read.
    pub fn get_outdated_files(&self) -> impl Iterator<Item = &Path> {
        self.files.get_outdated_paths()
    }

    /// Evicts `file` from the cache, so that the next load decodes it even if its [version](Resolver::version) is
    /// unchanged.
    pub fn evict_file(&mut self, file: &Path) {
        self.images.evict_file(file);
    }

    pub(crate) fn begin_load(&mut self) {
        self.files.begin_load();
        self.images.begin_load();
    }

    /// Evicts the images that the effects in `cache` do not draw.
    pub(crate) fn evict_unused_images(&mut self, cache: &EffectCache) {
        self.images.evict_unused(&cache.images.set);
    }

    /// Loads the effect `name` into `cache`. On error, `cache` is unchanged.
    pub(crate) fn load_group(&mut self, cache: &mut EffectCache, name: &str) -> Result<Arc<Group>, Error> {
        let mut context = LoadContext::new(&mut self.files, &mut self.images, cache.clone());
        let group = context.load_effect(name, None)?;
        *cache = context.cache;
        Ok(group)
    }

    fn build_scene(&mut self, path: &Path, text: String, is_centered: bool) -> Result<Scene, Error> {
        let document = Document::parse(path, &text)?;
        let (file, root) = (SceneFile::from_document(&document)?, document.get_root());
        let mut context =
            LoadContext::new(&mut self.files, &mut self.images, EffectCache::new(RampAllocator::default()));
        context.include_stack.push(context.files.canonicalize_path(path));

        let mut scheme = context.load_scheme(&file, root)?;
        context.cache.allocator = RampAllocator::from_scheme(&scheme);
        let mut ramps = RampMapper::for_scene(&scheme);
        let (post, group) =
            join_results(context.load_post_settings(&file, root), context.load_group(&file, root, &mut ramps))?;
        let LoadContext { cache: EffectCache { allocator, images, .. }, warnings, .. } = context;
        scheme.ramps.extend_from_slice(allocator.get_ramps());
        self.images.evict_unused(&images.set);

        let kinds =
            [("sprite", Entry::Sprite as fn(usize) -> Entry), ("effect", Entry::Effect), ("emitter", Entry::Emitter)];
        let spans = kinds.into_iter().flat_map(|(key, to_entry)| {
            root.get_or_self(key).iter_items().enumerate().map(move |(index, node)| (to_entry(index), node.get_span()))
        });
        Ok(Scene {
            path: path.into(),
            view: settings::convert_view(&file.view),
            particles: settings::convert_particles(&file.particles),
            camera: settings::convert_camera(&file, is_centered),
            zoom: (&file.camera.zoom).into(),
            wind: (&file.particles.wind).into(),
            spans: spans.collect(),
            ramp_ids: allocator.get_reserved_ids().collect(),
            text: text.clone(),
            images: images.set.get_images().into(),
            post,
            scheme,
            warnings,
            group,
            file,
        })
    }
}
