//! Remembers what emitters out of reach would have spawned, and replays it if the camera comes near while those
//! particles would still be alive.

use std::collections::{HashMap, VecDeque};

use foldhash::fast::FixedState;
use glam::DVec2;

use super::reach::CameraRange;
use crate::control::{Bounds, FrameSprite};
use crate::model::{Control, Emission, Pose, Sprite, Target};

/// Beyond this many finished emissions, the oldest are forgotten. An emitter that does not change has only one.
const MAX_FINISHED_COUNT: usize = 1 << 16;
/// The emissions are searched again after the target's edges have moved this many pixels, or after this many seconds.
const SEARCH_DISTANCE: f32 = 128.0;
const SEARCH_PERIOD: f64 = 1.0;

/// An emitter's id or, if that is 0, its anonymous index.
type EmitterKey = (u64, usize);

/// A sprite's emission over an interval.
struct DeferredEmission {
    /// It only emits. Its positions are relative to `anchor`, and its poses are those at `times`.
    sprite: Sprite,
    anchor: DVec2,
    times: DVec2,
    /// From a spawn to the death of its last descendant.
    lineage_seconds: f32,
    /// It is in reach of a target that overlaps this.
    influence: Bounds,
}

#[derive(Default)]
pub(crate) struct DeferredEmissions {
    /// Those of emitters that do not change, which each frame extends. They are nearly in the order of the sprites.
    ongoing: Vec<(EmitterKey, DeferredEmission)>,
    ongoing_indices: HashMap<EmitterKey, usize, FixedState>,
    /// The index after the last one that was extended, which is tried before the map.
    cursor: usize,
    finished: VecDeque<DeferredEmission>,
    /// Those that the last traversal finished.
    pending: Vec<DeferredEmission>,
    frame_end_time: f64,
    last_search: Option<(CameraRange, f64)>,
}

impl DeferredEmissions {
    /// Begins a frame of `dt` seconds, and appends the emissions that have come into reach to `replayed_sprites`.
    /// `world_anchor` is the camera's anchor in the host's coordinates.
    pub fn begin_frame(
        &mut self,
        camera: &CameraRange,
        world_anchor: DVec2,
        dt: f64,
        replayed_sprites: &mut Vec<Sprite>,
    ) {
        self.finished.extend(self.pending.drain(..));
        self.finished.drain(..self.finished.len().saturating_sub(MAX_FINISHED_COUNT));
        let start_time = self.frame_end_time;
        self.frame_end_time += dt;
        let is_recent = |(last, time): (CameraRange, f64)| {
            let bounds = last.get_target_bounds(camera.anchor);
            start_time < time + SEARCH_PERIOD
                && bounds.min.abs_diff_eq(camera.target_bounds.min, SEARCH_DISTANCE)
                && bounds.max.abs_diff_eq(camera.target_bounds.max, SEARCH_DISTANCE)
        };
        if self.last_search.is_some_and(is_recent) {
            return;
        }
        self.last_search = Some((*camera, start_time));
        let mut is_retained = |emission: &DeferredEmission| {
            let is_alive = start_time < emission.times.y + f64::from(emission.lineage_seconds);
            let is_in_reach = emission.influence.has_overlap(camera.get_target_bounds(emission.anchor));
            if is_alive && is_in_reach {
                let offset = emission.anchor - camera.anchor + world_anchor;
                let sprite = replayed_sprites.push_mut(emission.sprite.clone());
                sprite.position += offset;
                if let Target::Control(control) = &mut sprite.target {
                    control.window = ((emission.times - start_time) / dt).as_vec2().into();
                    control.from.iter_mut().for_each(|pose| pose.position += offset);
                }
            }
            is_alive && !is_in_reach
        };
        self.finished.retain(&mut is_retained);
        self.ongoing.retain(|(_, emission)| is_retained(emission));
        if self.ongoing.len() < self.ongoing_indices.len() {
            self.ongoing_indices.clear();
            self.ongoing_indices.extend(self.ongoing.iter().enumerate().map(|(index, (key, _))| (*key, index)));
        }
    }

    pub(super) fn begin_traversal(&mut self) {
        self.pending.clear();
        self.cursor = 0;
    }

    /// Defers the emission of `sprite` between `ages`. It would have emitted within `source_bounds`.
    #[inline]
    pub(super) fn defer_emission(
        &mut self,
        sprite: &FrameSprite<'_, '_>,
        anonymous_index: usize,
        (ages, lineage_seconds): (DVec2, f32),
        (camera, source_bounds): (&CameraRange, Bounds),
    ) {
        let (control, motion, instance) = (sprite.control, sprite.motion, &sprite.encoded.instance);
        // A constant emitter is its own anchor, so that it compares equal wherever the camera is.
        let anchor = sprite.pose.position + (camera.anchor - sprite.builder.get_anchor());
        let times = self.frame_end_time - ages;
        let create_emission = |is_constant| {
            let (source, target) = (source_bounds, camera.target_bounds);
            let margins = Bounds { min: source.min - target.min, max: source.max - target.max };
            let local_bounds =
                motion.compute_swept_bounds(instance, ages.as_vec2()).to_sum(Bounds::from_points([-instance.center]));
            let (sprite, influence) =
                (create_relative_sprite(sprite, ages, is_constant), local_bounds.to_sum(margins.to_negated()));
            DeferredEmission { sprite, anchor, times, lineage_seconds, influence }
        };
        if motion.is_moving() || control.change.is_some() || matches!(control.emission, Emission::Burst(_)) {
            return self.pending.push(create_emission(false));
        }
        let key = (control.id, if control.id == 0 { anonymous_index } else { 0 });
        let index = match self.ongoing.get(self.cursor) {
            Some((next_key, _)) if *next_key == key => self.cursor,
            _ => *self.ongoing_indices.entry(key).or_insert(self.ongoing.len()),
        };
        self.cursor = index + 1;
        match self.ongoing.get_mut(index) {
            Some((_, ongoing))
                if times.x < ongoing.times.y + 1e-6
                    && ongoing.anchor == anchor
                    && has_same_values(&ongoing.sprite, sprite) =>
            {
                ongoing.times.y = times.y;
            }
            Some((_, ongoing)) => self.finished.push_back(std::mem::replace(ongoing, create_emission(true))),
            None => self.ongoing.push((key, create_emission(true))),
        }
    }
}

/// Returns a sprite that only emits, with its poses at `ages`, relative to the position of `sprite`.
fn create_relative_sprite(sprite: &FrameSprite<'_, '_>, ages: DVec2, is_constant: bool) -> Sprite {
    let (control, motion, instance) = (sprite.control, sprite.motion, &sprite.encoded.instance);
    let [start, end] = [ages.x, ages.y].map(|age| {
        let seconds = age as f32 - motion.pose_age;
        Pose {
            position: (-motion.velocity * seconds).as_dvec2(),
            size: (instance.size - motion.growth * seconds).abs(),
            rotation: sprite.pose.rotation - 360.0 * motion.spin * seconds,
        }
    });
    let change = (!is_constant).then(|| control.change.unwrap_or_default());
    let control = Control { from: motion.is_moving().then_some(start), change, layers: 0, ..*control };
    Sprite {
        rotation: end.rotation,
        flip_x: instance.size.x < 0.0,
        flip_y: instance.size.y < 0.0,
        opacity: instance.opacity,
        ..Sprite::new(sprite.source.clone(), end.position, end.size, control)
    }
}

/// Compares the values that decide what a sprite emits, apart from its position.
#[inline]
fn has_same_values(stored: &Sprite, sprite: &FrameSprite<'_, '_>) -> bool {
    let Target::Control(stored_control) = &stored.target else { return false };
    let get_values = |control: &Control| {
        (control.red, control.speed, control.direction, control.reach, control.lifetime, control.emission)
    };
    let instance = &sprite.encoded.instance;
    get_values(stored_control) == get_values(sprite.control)
        && (stored.size, stored.rotation, stored.opacity) == (sprite.pose.size, sprite.pose.rotation, instance.opacity)
        && (stored.flip_x, stored.flip_y) == (instance.size.x < 0.0, instance.size.y < 0.0)
        && stored.source == *sprite.source
}
