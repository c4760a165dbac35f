//! Effects that a game plays from code.

mod instance;
mod registry;

use std::sync::Arc;

pub use instance::EffectId;
use instance::Instance;
pub use registry::EffectsScheme;
use registry::Registry;
use sparkfield::glam::DVec2;
use sparkfield::{Scheme, Sprite, Units};

use crate::animation::{Group, Transform, derive_seed};
use crate::diagnostics::Error;
use crate::load::{Loader, RampAllocator};
use crate::scene::sanitize_duration;

/// The library's input for one frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct EffectsFrame<'a> {
    /// The frame duration in seconds, after pause and speed are applied. Step the simulation by this value.
    pub dt: f32,
    /// The sprites, in world pixels.
    pub sprites: &'a [Sprite],
    /// The scheme, if it changed since the previous frame. Loading an effect changes it.
    pub scheme: Option<&'a EffectsScheme>,
}

/// Plays any number of effects, and releases each when it ends. It stops allocating once its buffers reach their peak
/// size.
///
/// ```
/// use sparkfield_scene::Effects;
///
/// let mut effects = Effects::default();
/// let explosion = effects.play("explosion", [240.0, 135.0])?;
/// while !effects.has_ended(explosion) {
///     let frame = effects.advance(1.0 / 60.0);
///     // Pass `frame.scheme`, `frame.sprites` and `frame.dt` to the library.
/// }
/// # Ok::<(), sparkfield_scene::Error>(())
/// ```
pub struct Effects {
    registry: Registry,
    units: Units,
    slots: Vec<Instance>,
    free_slots: Vec<u32>,
    sprites: Vec<Sprite>,
    seed: u64,
    speed: f64,
    paused: bool,
}

impl Default for Effects {
    /// Reads effect files from disk, and takes positions in world pixels.
    fn default() -> Self {
        Self::new(Loader::default(), Units::PIXELS)
    }
}

impl Effects {
    /// Creates an empty set that reads through `loader`. Positions and offsets in calls are in `units`; effect files
    /// stay in pixels.
    pub fn new(loader: Loader, units: Units) -> Self {
        let (slots, free_slots, sprites) = Default::default();
        Self { registry: Registry::new(loader), units, slots, free_slots, sprites, seed: 1, speed: 1.0, paused: false }
    }

    /// Preloads the built-in effect or effect file `name`, so that its first [`play`](Self::play) does not load it.
    pub fn load(&mut self, name: &str) -> Result<(), Error> {
        self.registry.find_or_load(name).map(drop)
    }

    /// Replaces the default scheme with the ramps of the host's sprites. Effects avoid the ids of those ramps and
    /// `reserved_ids`. If `scheme` is a LUT or palette that uses all 255 ids, they avoid only `reserved_ids`.
    pub fn set_scheme(&mut self, scheme: Scheme, reserved_ids: &[u8]) -> Result<(), Error> {
        let mut allocator = RampAllocator::from_scheme(&scheme);
        reserved_ids.iter().for_each(|&ramp_id| allocator.reserve_id(ramp_id));
        self.registry.reload_effects(Some((scheme, allocator)))
    }

    /// Returns the host's ramps, followed by those of every loaded effect. Pass it to `set_scheme` after loading, to
    /// compile the effects' pipelines before the next frame.
    pub fn get_scheme(&self) -> &EffectsScheme {
        &self.registry.scheme
    }

    /// Reloads every loaded effect. Playing instances continue with the new definitions or, on error, with the previous
    /// ones.
    pub fn reload(&mut self) -> Result<(), Error> {
        self.registry.reload_effects(None)
    }

    /// Returns the loader, which tracks the effects' files.
    pub fn get_loader_mut(&mut self) -> &mut Loader {
        &mut self.registry.loader
    }

    /// Starts the built-in effect or effect file `name` at `transform`, loading it on first use.
    pub fn play(&mut self, name: &str, transform: impl Into<Transform>) -> Result<EffectId, Error> {
        let effect_index = self.registry.find_or_load(name)?;
        Ok(self.start_instance(Some(effect_index), transform.into()))
    }

    /// Starts an empty effect that lasts until it is stopped, as a parent to [`attach`](Self::attach) effects to.
    pub fn anchor(&mut self, transform: impl Into<Transform>) -> EffectId {
        self.start_instance(None, transform.into())
    }

    /// Moves the effect to `target` over the next frame, emitting along the path. For an attached effect, `target` is
    /// relative to the parent.
    pub fn move_to(&mut self, id: EffectId, target: impl Into<Transform>) {
        let target = self.convert_to_pixels(target.into());
        self.update_instance(id, |instance| instance.local[1] = target);
    }

    /// Moves the effect and its attached effects to `target` immediately, without emitting along the path.
    pub fn teleport(&mut self, id: EffectId, target: impl Into<Transform>) {
        let target = self.convert_to_pixels(target.into());
        self.update_instance(id, |instance| instance.local = [target; 2]);
    }

    /// Makes the effect follow `parent` at `offset`, in the parent's coordinate space. When the parent ends, the effect
    /// keeps its world transform, and is stopped if its duration is infinite.
    ///
    /// Returns false, and does nothing, if either effect has ended or the attachment would create a cycle.
    pub fn attach(&mut self, id: EffectId, parent: EffectId, offset: impl Into<Transform>) -> bool {
        let mut ancestors = std::iter::successors(Some(parent), |&ancestor| self.get_instance(ancestor)?.parent);
        if self.has_ended(id) || self.has_ended(parent) || ancestors.any(|ancestor| ancestor == id) {
            return false;
        }
        self.teleport(id, offset);
        self.update_instance(id, |instance| instance.parent = Some(parent));
        true
    }

    /// Detaches the effect from its parent, keeping its world transform.
    pub fn detach(&mut self, id: EffectId) {
        if let Some(transforms) = self.get_instance(id).map(|instance| self.compute_world_transforms(instance)) {
            self.update_instance(id, |instance| (instance.parent, instance.local) = (None, transforms));
        }
    }

    /// Sets the multiplier of the effect's emission, steering, distortion and brightness. The default is 1.
    pub fn set_intensity(&mut self, id: EffectId, intensity: f32) {
        self.update_instance(id, |instance| instance.intensity = intensity);
    }

    /// Ends the effect's emission and its sprites of infinite duration. Flashes, waves and fragments that have started
    /// run to completion.
    pub fn stop(&mut self, id: EffectId) {
        self.update_instance(id, |instance| instance.stop_time = instance.stop_time.min(instance.age));
    }

    /// Returns true if the effect's last sprite has ended. Its particles may still be alive.
    pub fn has_ended(&self, id: EffectId) -> bool {
        self.get_instance(id).is_none()
    }

    /// Returns the number of playing effects, including anchors.
    pub fn get_playing_count(&self) -> usize {
        self.slots.len() - self.free_slots.len()
    }

    /// Ends all effects immediately. Live particles remain until the simulation is cleared.
    pub fn clear(&mut self) {
        (0..self.slots.len()).for_each(|slot_index| self.release_slot(slot_index));
    }

    /// Pauses or resumes time.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// Sets the multiplier of every `dt`. A `speed` below 1 is slow motion.
    pub fn set_speed(&mut self, speed: f64) {
        self.speed = speed;
    }

    /// Sets the random seed. The same seed and call sequence produce the same fragments.
    pub fn set_seed(&mut self, seed: u64) {
        self.seed = seed;
    }

    /// Translates all effects so that `origin` becomes (0, 0), without emitting along the shift. This keeps coordinates
    /// small in an unbounded world. A non-finite `origin` is ignored.
    pub fn shift_origin(&mut self, origin: DVec2) {
        let offset = -self.units.point(origin);
        if offset.is_finite() {
            self.slots.iter_mut().for_each(|instance| instance.translate(offset));
        }
    }

    /// Advances by `dt` seconds and returns the frame. A `dt` that is 0, negative or not finite repeats the image.
    pub fn advance(&mut self, dt: f64) -> EffectsFrame<'_> {
        let dt = if self.paused { 0.0 } else { sanitize_duration(sanitize_duration(dt) * self.speed) };
        self.sprites.clear();
        for slot_index in 0..self.slots.len() {
            if self.slots[slot_index].is_playing() {
                let transforms = self.compute_world_transforms(&self.slots[slot_index]);
                let instance = &mut self.slots[slot_index];
                instance.world = transforms[1];
                if let Some(effect_index) = instance.effect_index {
                    instance.evaluate(&self.registry.effects[effect_index].1, transforms, dt, &mut self.sprites);
                }
            }
        }
        // A separate pass, so that every child was evaluated with its parent's motion for this frame.
        for slot_index in 0..self.slots.len() {
            let instance = &mut self.slots[slot_index];
            if dt > 0.0 {
                instance.age += dt;
                instance.local[0] = instance.local[1];
            }
            let group = instance.effect_index.map(|effect_index| &self.registry.effects[effect_index].1);
            let (age, stop_time) = (instance.age, instance.stop_time);
            let has_finished = |group: &Arc<Group>| {
                age >= if age >= stop_time { group.compute_finish_time(stop_time) } else { group.duration }
            };
            if group.map_or(age >= stop_time, has_finished) {
                self.release_slot(slot_index);
            }
        }
        self.detach_orphans();
        let scheme = std::mem::take(&mut self.registry.is_scheme_changed).then_some(&self.registry.scheme);
        EffectsFrame { dt: dt as f32, sprites: &self.sprites, scheme }
    }

    fn detach_orphans(&mut self) {
        for slot_index in 0..self.slots.len() {
            if self.slots[slot_index].parent.is_some_and(|parent| self.has_ended(parent)) {
                let orphan = &mut self.slots[slot_index];
                (orphan.parent, orphan.local) = (None, [orphan.world; 2]);
                if orphan
                    .effect_index
                    .is_none_or(|effect_index| self.registry.effects[effect_index].1.duration.is_infinite())
                {
                    orphan.stop_time = orphan.stop_time.min(orphan.age);
                }
            }
        }
    }

    fn start_instance(&mut self, effect_index: Option<usize>, transform: Transform) -> EffectId {
        let slot_index = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(Instance::default());
            self.slots.len() as u32 - 1
        });
        self.seed = derive_seed(self.seed, 0);
        let transform = self.convert_to_pixels(transform);
        let instance = &mut self.slots[slot_index as usize];
        instance.start(effect_index, transform, self.seed);
        EffectId { slot_index, generation: instance.generation }
    }

    fn release_slot(&mut self, slot_index: usize) {
        let instance = &mut self.slots[slot_index];
        if instance.is_playing() {
            (instance.generation, instance.parent) = (instance.generation.wrapping_add(1), None);
            self.free_slots.push(slot_index as u32);
        }
    }

    /// Returns the world transforms of `instance` at the start and end of this frame.
    #[inline]
    fn compute_world_transforms(&self, instance: &Instance) -> [Transform; 2] {
        let (mut transforms, mut parent) = (instance.local, instance.parent);
        while let Some(ancestor) = parent.and_then(|id| self.get_instance(id)) {
            (transforms, parent) = ([0, 1].map(|end| ancestor.local[end].compose(transforms[end])), ancestor.parent);
        }
        transforms
    }

    fn convert_to_pixels(&self, transform: Transform) -> Transform {
        Transform { position: self.units.point(transform.position), ..transform }
    }

    fn get_instance(&self, id: EffectId) -> Option<&Instance> {
        self.slots.get(id.slot_index as usize).filter(|instance| instance.generation == id.generation)
    }

    fn update_instance(&mut self, id: EffectId, update: impl FnOnce(&mut Instance)) {
        if !self.has_ended(id) {
            update(&mut self.slots[id.slot_index as usize]);
        }
    }
}
