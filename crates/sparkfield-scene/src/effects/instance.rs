//! One playing effect.

use std::collections::VecDeque;

use sparkfield::Sprite;
use sparkfield::glam::DVec2;

use crate::animation::{EvaluationContext, Group, GroupState, Transform};

/// A handle to a playing effect. After the effect ends, calls with this handle do nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EffectId {
    pub(super) slot_index: u32,
    pub(super) generation: u32,
}

/// A linear motion between two times.
#[derive(Clone, Copy, Debug)]
struct MotionSegment {
    times: [f64; 2],
    transforms: [Transform; 2],
}

impl MotionSegment {
    fn interpolate(&self, time: f64) -> Transform {
        let [from, to] = self.times;
        self.transforms[0].lerp(self.transforms[1], (time - from) / (to - from))
    }
}

#[derive(Debug, Default)]
pub(super) struct Instance {
    /// Incremented when the slot is acquired and when it is released, so it is odd while an effect plays.
    pub generation: u32,
    /// The index of its effect in the registry, or `None` for an anchor.
    pub effect_index: Option<usize>,
    pub parent: Option<EffectId>,
    /// Its transform relative to the parent, at the start and end of the next frame.
    pub local: [Transform; 2],
    /// Its world transform at the end of the previous frame.
    pub world: Transform,
    pub age: f64,
    pub stop_time: f64,
    pub intensity: f32,
    pub seed: u64,
    /// Its recent motion, retained while live fragments need the transform at their spawn time.
    history: VecDeque<MotionSegment>,
}

impl Instance {
    pub fn is_playing(&self) -> bool {
        self.generation % 2 == 1
    }

    /// Starts an effect in this slot, reusing the allocation of `history`.
    pub fn start(&mut self, effect_index: Option<usize>, transform: Transform, seed: u64) {
        self.history.clear();
        *self = Self {
            generation: self.generation.wrapping_add(1),
            effect_index,
            parent: None,
            local: [transform; 2],
            world: transform,
            age: 0.0,
            stop_time: f64::INFINITY,
            intensity: 1.0,
            seed,
            history: std::mem::take(&mut self.history),
        };
    }

    pub fn translate(&mut self, offset: DVec2) {
        let local = if self.parent.is_none() { &mut self.local[..] } else { &mut [] };
        let history = self.history.iter_mut().flat_map(|segment| &mut segment.transforms);
        local.iter_mut().chain(history).chain([&mut self.world]).for_each(|transform| transform.position += offset);
    }

    /// Appends the sprites of a frame of `dt` seconds, during which the instance moves between `transforms`.
    #[inline]
    pub fn evaluate(&mut self, group: &Group, transforms: [Transform; 2], dt: f64, sprites: &mut Vec<Sprite>) {
        let segment = MotionSegment { times: [self.age, self.age + dt], transforms };
        let is_moving = dt > 0.0 && transforms[0] != transforms[1];
        if group.history_duration > 0.0 && dt > 0.0 {
            if is_moving || self.history.back().is_none_or(|last| last.transforms[1] != transforms[0]) {
                self.history.push_back(segment);
            }
            while self.history.get(1).is_some_and(|next| next.times[0] < self.age - group.history_duration) {
                self.history.pop_front();
            }
        }
        let trajectory = |time: f64| {
            let started_count = self.history.partition_point(|segment| segment.times[0] <= time);
            let transform = match self.history.get(started_count.saturating_sub(1)) {
                Some(past) if time < self.age => past.interpolate(time.clamp(past.times[0], past.times[1])),
                _ if is_moving => segment.interpolate(time.max(self.age)),
                _ => transforms[1],
            };
            GroupState { transform, intensity: self.intensity }
        };
        let context = EvaluationContext {
            stop_time: self.stop_time,
            constant_state: (!is_moving).then_some(GroupState { transform: transforms[1], intensity: self.intensity }),
            next_key: &|time| if time < self.age { self.age } else { f64::INFINITY },
            trajectory: &trajectory,
            ..EvaluationContext::for_root(segment.times[0], segment.times[1], self.seed)
        };
        group.evaluate(&context, sprites);
    }
}
