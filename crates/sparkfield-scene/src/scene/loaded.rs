//! A loaded scene.

use std::ops::Range;
use std::path::PathBuf;

use sparkfield::glam::{DVec2, Vec2};
use sparkfield::{
    Camera, ParticleSettings, Picture, Pose, PostSettings, Scheme, SchemeSource, Sprite, SpriteFeatures, ViewSettings,
    heading,
};

use crate::animation::{Curve, Entry, Group, Motion};
use crate::diagnostics::Problem;
use crate::format::SceneFile;

/// A file with all its dependencies loaded: the library's settings, and the animated sprites that a
/// [`Player`](crate::Player) evaluates.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The path that it was loaded from.
    pub path: PathBuf,
    /// The parsed file. Modifying this field has no effect on playback.
    pub file: SceneFile,
    /// The view settings.
    pub view: ViewSettings,
    /// The particle system settings.
    pub particles: ParticleSettings,
    /// The background and post-processing settings.
    pub post: PostSettings,
    /// The scene's ramps, followed by the private ramps of its effects.
    pub scheme: Scheme,
    pub(crate) text: String,
    pub(crate) spans: Vec<(Entry, Range<usize>)>,
    pub(crate) warnings: Vec<Problem>,
    pub(crate) ramp_ids: Vec<u8>,
    pub(crate) camera: Motion,
    pub(crate) zoom: Curve,
    pub(crate) wind: Curve,
    pub(crate) group: Group,
    pub(crate) images: Vec<Picture>,
}

/// Passing a scene to `set_scheme` also compiles the pipelines of its sprites.
impl SchemeSource for Scene {
    fn get_scheme(&self) -> &Scheme {
        &self.scheme
    }

    fn get_sprite_features(&self) -> SpriteFeatures {
        self.group.sprite_features
    }

    fn get_images(&self) -> &[Picture] {
        &self.images
    }
}

impl Scene {
    /// The side length, in world pixels, of the box in the pose of an effect at scale 1.
    pub const EFFECT_BOX_SIZE: f32 = 32.0;

    /// Returns the TOML source.
    pub fn get_text(&self) -> &str {
        &self.text
    }

    /// Returns the ramp ids in use, to reserve with [`Effects::set_scheme`](crate::Effects::set_scheme).
    pub fn get_ramp_ids(&self) -> &[u8] {
        &self.ramp_ids
    }

    /// Returns the time in seconds at which the last sprite ends, or `None` if it never does. Particles may outlive it.
    pub fn get_duration(&self) -> Option<f64> {
        Some(self.group.duration).filter(|duration| duration.is_finite())
    }

    /// Returns the camera at `time` seconds.
    pub fn evaluate_camera(&self, time: f64) -> Camera {
        let transform = self.camera.evaluate(time);
        Camera {
            position: transform.position,
            rotation: transform.rotation,
            zoom: self.zoom.evaluate_scalar(time).clamp(1e-3, 1e3) as f32,
        }
    }

    /// Returns true if the camera jumps at one of its first few keys in (`start_time`, `end_time`].
    pub(crate) fn has_camera_cut(&self, start_time: f64, end_time: f64) -> bool {
        const EPSILON: f64 = 1e-9;
        let find_next_key =
            |time: &f64| Some(self.camera.find_next_key(time + EPSILON).min(self.zoom.find_next_key(time + EPSILON)));
        let first_key = find_next_key(&(start_time - EPSILON));
        std::iter::successors(first_key, find_next_key).take(16).take_while(|&time| time <= end_time).any(|time| {
            let [before, after] = [time - EPSILON, time + EPSILON].map(|time| self.evaluate_camera(time));
            let turn = heading(before.rotation).distance(heading(after.rotation));
            before.position.distance(after.position) > 0.01 || turn + (after.zoom / before.zoom - 1.0).abs() > 1e-4
        })
    }

    /// Returns the wind acceleration at `time` seconds.
    pub fn evaluate_wind(&self, time: f64) -> Vec2 {
        self.wind.evaluate_pair(time).as_vec2()
    }

    /// Returns the top-level entries in draw order.
    pub fn iter_entries(&self) -> impl Iterator<Item = Entry> {
        self.spans.iter().map(|(entry, _)| *entry)
    }

    /// Returns the `[[sprite]]` at `index` as of `time` seconds, even if it is inactive then.
    pub fn evaluate_sprite(&self, index: usize, time: f64) -> Option<Sprite> {
        self.group.sprites.get(index).map(|sprite| sprite.evaluate(sprite.timing.wrap_time(time)))
    }

    /// Returns the pose of `entry` at `time` seconds, even if it is inactive then.
    pub fn evaluate_pose(&self, entry: Entry, time: f64) -> Option<Pose> {
        let create_pose = |position: DVec2, rotation, size| Pose { position, rotation, size };
        match entry {
            Entry::Sprite(index) => self.evaluate_sprite(index, time).map(|sprite| sprite.get_pose()),
            Entry::Effect(index) => self.group.effects.get(index).map(|effect| {
                let transform = effect.evaluate_transform(effect.timing.wrap_time(time));
                create_pose(
                    transform.position,
                    transform.rotation,
                    Vec2::splat(Self::EFFECT_BOX_SIZE * transform.scale),
                )
            }),
            Entry::Emitter(index) => self.group.emitters.get(index).map(|emitter| {
                let transform = emitter.motion.evaluate(emitter.timing.wrap_time(time));
                create_pose(transform.position, transform.rotation, emitter.get_size().as_vec2())
            }),
        }
    }
}
