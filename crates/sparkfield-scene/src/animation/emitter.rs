//! CPU emitters. A fragment's trajectory is a closed-form function of its index and the seed, so fragments are not
//! stored.

use sparkfield::glam::DVec2;
use sparkfield::{Sprite, heading};

use super::context::{EvaluationContext, GroupState, TIME_EPSILON, derive_seed};
use super::curve::{Curve, Motion};
use super::group::Group;
use super::timing::Timing;
use super::transform::Transform;
use crate::format::EmitterDef;

/// The frame duration assumed when counting fragments: a fragment is evaluated in a frame however short its lifetime
/// is.
const ASSUMED_FRAME_SECONDS: f64 = 1.0 / 30.0;

#[derive(Clone, Debug)]
pub(crate) struct Emitter {
    pub timing: Timing,
    pub motion: Motion,
    /// The sprites and effects attached to each fragment.
    pub child_group: Group,
    /// The maximum duration of a fragment, including children that continue after it ends.
    pub max_fragment_duration: f64,
    speed: Curve,
    direction: Curve,
    spread: Curve,
    pub settings: EmitterDef,
}

impl Emitter {
    pub fn new(def: &EmitterDef, child_group: Group) -> Self {
        let max_fragment_duration =
            (def.lifetime + child_group.post_stop_duration).min(child_group.duration) * (1.0 + def.jitter.lifetime);
        let duration = if def.rate > 0.0 { f64::INFINITY } else { max_fragment_duration };
        let (position, rotation) = ((&def.position).into(), (&def.rotation).into());
        Self {
            timing: Timing::new(def.start, def.end, def.repeat, def.hidden, duration, max_fragment_duration),
            motion: Motion { position, rotation, velocity: DVec2::ZERO, spin: 0.0, start: def.start },
            child_group,
            max_fragment_duration,
            speed: (&def.speed).into(),
            direction: (&def.direction).into(),
            spread: (&def.spread).into(),
            settings: def.clone(),
        }
    }

    pub fn get_size(&self) -> DVec2 {
        self.settings.size.into()
    }

    /// Returns the maximum number of fragments in one frame.
    pub fn get_max_fragment_count(&self) -> f64 {
        let seconds =
            (self.max_fragment_duration + ASSUMED_FRAME_SECONDS).min(self.timing.end - self.timing.start).max(0.0);
        f64::from(self.settings.burst) + (self.settings.rate * seconds).ceil()
    }

    /// Of one repetition.
    pub(super) fn get_max_sprite_count(&self) -> f64 {
        self.get_max_fragment_count() * self.child_group.max_sprite_count.max(1.0)
    }

    pub(super) fn evaluate(&self, context: &EvaluationContext<'_>, salt: u64, sprites: &mut Vec<Sprite>) {
        let (start, burst_count, rate) = (self.timing.start, u64::from(self.settings.burst), self.settings.rate);
        let seed = derive_seed(context.seed, salt);
        let horizon = context.end_time + 1e-3;
        let to_copies = |count: f64| EvaluationContext { copy_count: context.copy_count * count, ..*context };
        if (start..).contains(&horizon) && context.emission_time <= start + self.max_fragment_duration {
            let context = &to_copies(burst_count as f64);
            for index in 0..burst_count {
                self.evaluate_fragment(context, start, derive_seed(seed, index), sprites);
            }
        }
        if rate > 0.0 {
            let end = self.timing.end.min(context.stop_time);
            // Spawn times are offset by half an interval, so that none is on the boundary of a round time span.
            let count_spawns_until = |time: f64| ((time - start) * rate - 0.5).ceil().max(0.0);
            let end_index = count_spawns_until(horizon.min(end));
            let max_count = self.get_max_fragment_count()
                + context.get_max_start_count(self.child_group.max_sprite_count, rate.recip());
            let first_index =
                count_spawns_until(context.emission_time - self.max_fragment_duration).max(end_index - max_count);
            let context = &to_copies(end_index - first_index);
            for index in first_index as u64..end_index as u64 {
                self.evaluate_fragment(
                    context,
                    start + (index as f64 + 0.5) / rate,
                    derive_seed(seed, burst_count + index),
                    sprites,
                );
            }
        }
    }

    fn evaluate_fragment(
        &self,
        context: &EvaluationContext<'_>,
        spawn_time: f64,
        seed: u64,
        sprites: &mut Vec<Sprite>,
    ) {
        let EmitterDef { lifetime, drag, gravity, spin, align, attached, ref jitter, .. } = self.settings;
        // Uniform in -1..1.
        let get_random =
            |sample_index: u64| (derive_seed(seed, sample_index) >> 11) as f64 / (1_u64 << 52) as f64 - 1.0;
        let lifetime_scale = (1.0 + jitter.lifetime * get_random(0)).max(1e-3);
        let to_age = |time: f64| (time - spawn_time) / lifetime_scale;
        if to_age(context.emission_time) > lifetime + self.child_group.post_stop_duration {
            return;
        }

        let offset = self.get_size() * DVec2::new(get_random(1), get_random(2)) / 2.0;
        let angle =
            self.direction.evaluate_scalar(spawn_time) + self.spread.evaluate_scalar(spawn_time) * get_random(3) / 2.0;
        let velocity = heading(angle as f32).as_dvec2()
            * self.speed.evaluate_scalar(spawn_time)
            * (1.0 + jitter.speed * get_random(4));
        let scale = (1.0 + jitter.size * get_random(5)) as f32;
        let (initial_rotation, spin) =
            (180.0 * jitter.rotation * get_random(6), spin * (1.0 - jitter.spin * (1.0 + get_random(7))));
        let get_emitter_transform =
            |time: f64| context.evaluate_trajectory(time).transform.compose(self.motion.evaluate(time));
        let spawn_transform = get_emitter_transform(spawn_time + TIME_EPSILON);

        let compute_transform = |age: f64| {
            let time = age * lifetime_scale;
            let emitter = if attached { get_emitter_transform(spawn_time + time) } else { spawn_transform };
            let gravity = DVec2::from(gravity) * f64::from(emitter.scale);
            // The displacement per unit of initial velocity, and per unit of gravity.
            let (velocity_factor, gravity_factor) = if drag > 1e-4 {
                let velocity_factor = -(-drag * time).exp_m1() / drag;
                (velocity_factor, (time - velocity_factor) / drag)
            } else {
                (time, time * time / 2.0)
            };
            let local =
                Transform::from(offset + velocity * velocity_factor).rotated((initial_rotation + spin * time) as f32);
            let mut transform = emitter.compose(local.scaled(scale));
            transform.position += gravity * gravity_factor;
            if align {
                let current_velocity =
                    emitter.transform_vector(velocity) * (1.0 - drag * velocity_factor) + gravity * velocity_factor;
                let flip_angle = if transform.flip_x { 180.0 } else { 0.0 };
                transform.rotation += flip_angle - current_velocity.to_angle().to_degrees() as f32 - emitter.rotation;
            }
            transform
        };
        let to_time = |age: f64| spawn_time + age * lifetime_scale;
        let trajectory = |age: f64| GroupState {
            transform: compute_transform(age),
            intensity: context.get_state(to_time(age)).intensity,
        };
        let next_key = |age: f64| {
            let own_key = if attached { self.motion.find_next_key(to_time(age)) } else { f64::INFINITY };
            to_age(own_key.min(context.find_next_key(to_time(age))))
        };
        let context = EvaluationContext {
            stop_time: lifetime,
            seed,
            id: seed,
            constant_state: None,
            trajectory: &trajectory,
            next_key: &next_key,
            ..context.to_child(to_age)
        };
        self.child_group.evaluate(&context, sprites);
    }
}
