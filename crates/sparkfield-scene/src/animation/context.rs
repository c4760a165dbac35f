//! The time interval and transform with which a group is evaluated.

use super::transform::Transform;

/// Values are sampled this many seconds inside an interval, so that a discontinuity on its boundary is excluded. It is
/// much shorter than a frame and much longer than the rounding error.
pub(super) const TIME_EPSILON: f64 = 1e-9;

/// In seconds. No particle that spawned earlier than this is still alive.
const MAX_BACKLOG: f64 = sparkfield::MAX_LIFETIME as f64;

/// What a group applies to its content at one time.
#[derive(Clone, Copy)]
pub(crate) struct GroupState {
    pub transform: Transform,
    pub intensity: f32,
}

/// One frame of a group. Times are in the group's local time.
#[derive(Clone, Copy)]
pub(crate) struct EvaluationContext<'a> {
    /// The frame is `start_time..end_time`. Consecutive frames share the boundary exactly, so every instant is in one
    /// frame.
    pub start_time: f64,
    pub end_time: f64,
    /// Emitters emit from this time. In a group's first frame it is `backlog_time`, so that an entry with a negative
    /// start has already run.
    pub emission_time: f64,
    pub backlog_time: f64,
    /// The time at which the group is stopped, or infinity.
    pub stop_time: f64,
    pub seed: u64,
    /// Identifies the group. Unlike `seed`, it is shared by repetitions that follow one another.
    pub id: u64,
    /// How many copies of the group this frame evaluates, as repetitions and fragments.
    pub copy_count: f64,
    pub fixed_to_view: bool,
    /// The group's state, if it is constant during this frame.
    pub constant_state: Option<GroupState>,
    /// Maps a local time plus `time_offset` to the group's state. Past times are valid.
    pub trajectory: &'a dyn Fn(f64) -> GroupState,
    /// Maps such a time to the next one at which `trajectory` may not be smooth, or to infinity.
    pub next_key: &'a dyn Fn(f64) -> f64,
    pub time_offset: f64,
}

impl EvaluationContext<'_> {
    /// Creates the context of a group that has the identity transform and is never stopped.
    pub fn for_root(start_time: f64, end_time: f64, seed: u64) -> EvaluationContext<'static> {
        const IDENTITY: GroupState = GroupState { transform: Transform::IDENTITY, intensity: 1.0 };
        let context = EvaluationContext {
            start_time,
            end_time,
            emission_time: start_time.max(end_time - MAX_BACKLOG),
            backlog_time: end_time - MAX_BACKLOG,
            stop_time: f64::INFINITY,
            seed,
            id: seed,
            copy_count: 1.0,
            fixed_to_view: false,
            constant_state: Some(IDENTITY),
            trajectory: &|_| IDENTITY,
            next_key: &|_| f64::INFINITY,
            time_offset: 0.0,
        };
        context.to_child(|time| time)
    }

    /// Converts its times to those of a group that begins at the local time 0.
    #[inline]
    pub fn to_child(self, to_local_time: impl Fn(f64) -> f64) -> Self {
        let mut child = self.map_times(to_local_time);
        if child.emission_time <= 0.0 {
            child.emission_time = if child.end_time > 0.0 { child.backlog_time } else { child.end_time };
        }
        Self { time_offset: 0.0, ..child }
    }

    #[inline]
    pub fn map_times(self, map: impl Fn(f64) -> f64) -> Self {
        Self {
            start_time: map(self.start_time),
            end_time: map(self.end_time),
            emission_time: map(self.emission_time),
            backlog_time: map(self.backlog_time),
            stop_time: map(self.stop_time),
            ..self
        }
    }

    /// Returns how many repetitions or fragments, `interval` apart and of `sprite_count` sprites each, may start in this
    /// frame and its backlog. Earlier ones are skipped, which bounds a frame's time and memory.
    pub fn get_max_start_count(&self, sprite_count: f64, interval: f64) -> f64 {
        let count_in_frame = ((self.end_time - self.start_time) / interval).ceil() + 1.0;
        (65_536.0 / (sprite_count * self.copy_count)).floor().min(16_384.0).max(count_in_frame.min(32.0))
    }

    /// Returns the group's state at `time`, which must be within this frame.
    #[inline]
    pub fn get_state(&self, time: f64) -> GroupState {
        self.constant_state.unwrap_or_else(|| self.evaluate_trajectory(time))
    }

    /// Returns the group's state at any `time`, including past frames.
    #[inline]
    pub fn evaluate_trajectory(&self, time: f64) -> GroupState {
        (self.trajectory)(time + self.time_offset)
    }

    /// Returns the first time after `time`, within this frame, at which the group's state may not be smooth.
    #[inline]
    pub fn find_next_key(&self, time: f64) -> f64 {
        if self.constant_state.is_some() {
            f64::INFINITY
        } else {
            (self.next_key)(time + self.time_offset) - self.time_offset
        }
    }
}

/// Derives a seed from `seed` and `index` with the SplitMix64 finalizer.
#[inline]
pub(crate) fn derive_seed(seed: u64, index: u64) -> u64 {
    let mut bits = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
