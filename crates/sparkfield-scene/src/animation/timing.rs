//! The start, end and repetition of an entry.

use super::context::{EvaluationContext, TIME_EPSILON, derive_seed};

/// The active interval of an entry, in seconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    pub start: f64,
    /// The time at which it is ended or stopped.
    pub end: f64,
    /// The time at which its last sprite ends, including those that continue after `end`.
    pub finish: f64,
    pub repeat_interval: Option<f64>,
    pub hidden: bool,
}

impl Timing {
    /// `duration` is how long the entry lasts unless stopped, and `post_stop_duration` how long it may continue after a
    /// stop.
    pub fn new(
        start: f64,
        end: Option<f64>,
        repeat_interval: Option<f64>,
        hidden: bool,
        duration: f64,
        post_stop_duration: f64,
    ) -> Self {
        let next_start = repeat_interval.filter(|_| duration.is_infinite()).map(|interval| start + interval);
        let end = end.or(next_start).unwrap_or(f64::INFINITY);
        Self { start, end, finish: (start + duration).min(end + post_stop_duration), repeat_interval, hidden }
    }

    /// Returns the time at which the last repetition finishes.
    pub fn get_final_time(&self) -> f64 {
        match self.repeat_interval {
            _ if self.hidden => 0.0,
            Some(_) => f64::INFINITY,
            None => self.finish,
        }
    }

    /// Returns the maximum number of simultaneous repetitions.
    pub fn get_max_overlap(&self) -> f64 {
        self.repeat_interval.map_or(1.0, |interval| ((self.finish - self.start) / interval).ceil().max(1.0))
    }

    /// Converts `time` to the local time of the most recent repetition.
    pub fn wrap_time(&self, time: f64) -> f64 {
        self.repeat_interval
            .filter(|_| time > self.start)
            .map_or(time, |interval| self.start + (time - self.start) % interval)
    }

    /// Calls `visit` for each repetition that may overlap the frame, with the context shifted to that repetition's
    /// local time. Each has up to `sprite_count` sprites.
    #[inline]
    pub fn for_each_repetition(
        &self,
        context: &EvaluationContext<'_>,
        sprite_count: f64,
        mut visit: impl FnMut(&EvaluationContext<'_>),
    ) {
        if self.hidden || self.start >= context.stop_time {
            return;
        }
        let Some(interval) = self.repeat_interval else {
            if context.emission_time <= self.finish + TIME_EPSILON {
                visit(context);
            }
            return;
        };
        let last_index = ((context.end_time.min(context.stop_time) - self.start) / interval + 1e-3).floor();
        let first_index = ((context.emission_time - self.finish) / interval)
            .floor()
            .max(last_index - self.get_max_overlap() - context.get_max_start_count(sprite_count, interval));
        for index in first_index.max(0.0) as i64..=last_index as i64 {
            let offset = index as f64 * interval;
            if self.start < context.stop_time - offset {
                visit(&EvaluationContext {
                    copy_count: context.copy_count * (last_index - first_index.max(0.0) + 1.0),
                    time_offset: context.time_offset + offset,
                    seed: derive_seed(context.seed, index as u64),
                    id: derive_seed(context.id, index as u64 % self.get_max_overlap() as u64),
                    ..context.map_times(|time| time - offset)
                });
            }
        }
    }
}
