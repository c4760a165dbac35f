//! The tree of sprites, nested effects and emitters.

use std::sync::Arc;

use sparkfield::{Sprite, SpriteFeatures, Target};

use super::context::{EvaluationContext, GroupState, derive_seed};
use super::control::append_control_sprites;
use super::curve::{Curve, Motion};
use super::emitter::Emitter;
use super::sprite::AnimatedSprite;
use super::timing::Timing;
use super::transform::Transform;

/// A top-level entry of a file, with its 0-based index among entries of the same kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Entry {
    /// A `[[sprite]]`.
    Sprite(usize),
    /// An `[[effect]]`.
    Effect(usize),
    /// An `[[emitter]]`.
    Emitter(usize),
}

/// The content of a scene, an effect or a fragment.
#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    pub sprites: Vec<AnimatedSprite>,
    pub effects: Vec<NestedEffect>,
    pub emitters: Vec<Emitter>,
    /// The time at which its last sprite ends, unless it is stopped.
    pub duration: f64,
    /// The maximum time that it continues after a stop.
    pub post_stop_duration: f64,
    /// How many seconds of its past transforms its fragments need.
    pub history_duration: f64,
    /// The maximum number of simultaneous sprites.
    pub max_sprite_count: f64,
    /// The number of levels of nested effects.
    pub nesting_depth: usize,
    /// The union over all its sprites, including those of nested effects and fragments.
    pub sprite_features: SpriteFeatures,
}

impl Group {
    pub fn new(sprites: Vec<AnimatedSprite>, effects: Vec<NestedEffect>, emitters: Vec<Emitter>) -> Self {
        let mut totals = Self::default();
        let mut update_totals = |timing: &Timing, post_stop_duration: f64, history_duration: f64| {
            totals.duration = totals.duration.max(timing.get_final_time());
            totals.post_stop_duration = totals.post_stop_duration.max(post_stop_duration);
            totals.history_duration = totals.history_duration.max(history_duration);
        };
        for sprite in &sprites {
            update_totals(&sprite.timing, sprite.get_post_stop_duration(), 0.0);
        }
        for NestedEffect { timing, group, time_scale, .. } in &effects {
            update_totals(timing, group.post_stop_duration / time_scale, group.history_duration / time_scale);
        }
        for emitter in &emitters {
            update_totals(&emitter.timing, emitter.max_fragment_duration, emitter.max_fragment_duration);
        }
        let depths = effects.iter().map(|effect| effect.group.nesting_depth + 1);
        let nesting_depth =
            depths.chain(emitters.iter().map(|emitter| emitter.child_group.nesting_depth)).max().unwrap_or(0);
        let nested_groups =
            effects.iter().map(|effect| &*effect.group).chain(emitters.iter().map(|emitter| &emitter.child_group));
        let sprite_features = nested_groups.map(|group| group.sprite_features).collect::<SpriteFeatures>()
            | sprites.iter().map(|sprite| &sprite.template).collect();
        let group = Self { sprites, effects, emitters, nesting_depth, sprite_features, ..totals };
        Self { max_sprite_count: group.count_entry_sprites().sum(), ..group }
    }

    /// Returns the maximum number of simultaneous sprites of each entry. An empty entry counts as one, for its
    /// traversal cost.
    pub fn count_entry_sprites(&self) -> impl Iterator<Item = f64> {
        let sprites = self.sprites.iter().map(|sprite| (1.0, &sprite.timing));
        let effects = self.effects.iter().map(|effect| (effect.get_max_sprite_count(), &effect.timing));
        let emitters = self.emitters.iter().map(|emitter| (emitter.get_max_sprite_count(), &emitter.timing));
        sprites.chain(effects).chain(emitters).map(|(count, timing)| f64::max(count, 1.0) * timing.get_max_overlap())
    }

    /// Returns the time at which the last sprite ends if the group is stopped at `stop_time`.
    pub fn compute_finish_time(&self, stop_time: f64) -> f64 {
        let get_entry_finish = |timing: &Timing, post_stop_duration: f64, get_single_finish: &dyn Fn() -> f64| {
            match timing.repeat_interval {
                _ if timing.hidden || timing.start >= stop_time => 0.0,
                Some(_) => stop_time + post_stop_duration,
                None => get_single_finish().min(timing.finish),
            }
        };
        let sprites = self.sprites.iter().map(|sprite| {
            let duration = sprite.get_post_stop_duration();
            get_entry_finish(&sprite.timing, duration, &|| stop_time + duration)
        });
        let emitters = self.emitters.iter().map(|emitter| {
            let duration = emitter.max_fragment_duration;
            get_entry_finish(&emitter.timing, duration, &|| stop_time + duration)
        });
        let effects = self.effects.iter().map(|NestedEffect { timing, group, time_scale, .. }| {
            let get_nested_finish =
                || group.compute_finish_time((stop_time.min(timing.end) - timing.start) * time_scale);
            get_entry_finish(timing, group.post_stop_duration / time_scale, &|| {
                timing.start + get_nested_finish() / time_scale
            })
        });
        sprites.chain(emitters).chain(effects).fold(0.0, f64::max)
    }

    /// Appends this frame's sprites to `sprites`.
    #[inline]
    pub fn evaluate(&self, context: &EvaluationContext<'_>, sprites: &mut Vec<Sprite>) {
        self.evaluate_entries(context, sprites, |_, _| {});
    }

    /// Like [`Self::evaluate`], and calls `on_entry` after each entry with the length of `sprites`.
    #[inline]
    pub fn evaluate_entries(
        &self,
        context: &EvaluationContext<'_>,
        sprites: &mut Vec<Sprite>,
        mut on_entry: impl FnMut(Entry, usize),
    ) {
        for (index, sprite) in self.sprites.iter().enumerate() {
            sprite.timing.for_each_repetition(context, 1.0, |context| match sprite.template.target {
                Target::Control(_) if context.end_time > context.start_time => {
                    append_control_sprites(sprite, context, index, sprites)
                }
                _ => sprite.append_final_sprite(context, sprites),
            });
            on_entry(Entry::Sprite(index), sprites.len());
        }
        for (index, effect) in self.effects.iter().enumerate() {
            effect.timing.for_each_repetition(context, effect.get_max_sprite_count(), |context| {
                effect.evaluate(context, 2 * index as u64, sprites)
            });
            on_entry(Entry::Effect(index), sprites.len());
        }
        for (index, emitter) in self.emitters.iter().enumerate() {
            emitter.timing.for_each_repetition(context, emitter.get_max_sprite_count(), |context| {
                emitter.evaluate(context, 2 * index as u64 + 1, sprites)
            });
            on_entry(Entry::Emitter(index), sprites.len());
        }
    }
}

/// An instance of an effect inside a group.
#[derive(Clone, Debug)]
pub(crate) struct NestedEffect {
    pub timing: Timing,
    pub group: Arc<Group>,
    pub motion: Motion,
    pub scale: Curve,
    pub intensity: Curve,
    pub time_scale: f64,
    pub flip_x: bool,
    pub fixed_to_view: bool,
}

impl NestedEffect {
    /// Of one repetition. A larger `time_scale` puts more repetitions and fragments in a frame.
    fn get_max_sprite_count(&self) -> f64 {
        self.group.max_sprite_count * self.time_scale.max(1.0)
    }

    pub fn evaluate_transform(&self, time: f64) -> Transform {
        Transform {
            scale: self.scale.evaluate_scalar(time).max(0.0) as f32,
            flip_x: self.flip_x,
            ..self.motion.evaluate(time)
        }
    }

    fn evaluate(&self, context: &EvaluationContext<'_>, salt: u64, sprites: &mut Vec<Sprite>) {
        let start = self.timing.start;
        if context.end_time + 1e-3 < start {
            return;
        }
        let to_local_time = |time: f64| (time - start) * self.time_scale;
        let to_parent_time = |time: f64| start + time / self.time_scale;
        let to_world = |parent: GroupState, time: f64| GroupState {
            transform: match self.fixed_to_view {
                true => self.evaluate_transform(time),
                false => parent.transform.compose(self.evaluate_transform(time)),
            },
            intensity: parent.intensity * self.intensity.evaluate_scalar(time) as f32,
        };
        let trajectory = |time: f64| to_world(context.evaluate_trajectory(to_parent_time(time)), to_parent_time(time));
        let next_key = |time: f64| {
            let time = to_parent_time(time);
            let own_key = self
                .motion
                .find_next_key(time)
                .min(self.scale.find_next_key(time))
                .min(self.intensity.find_next_key(time));
            to_local_time(own_key.min(context.find_next_key(time)))
        };
        let is_static = self.motion.is_constant() && self.scale.is_constant() && self.intensity.is_constant();
        let context = EvaluationContext {
            stop_time: context.stop_time.min(self.timing.end),
            seed: derive_seed(context.seed, salt),
            id: derive_seed(context.id, salt),
            fixed_to_view: context.fixed_to_view || self.fixed_to_view,
            constant_state: context.constant_state.filter(|_| is_static).map(|parent| to_world(parent, start)),
            trajectory: &trajectory,
            next_key: &next_key,
            ..*context
        };
        self.group.evaluate(&context.to_child(to_local_time), sprites);
    }
}
