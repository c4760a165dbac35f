//! Tests whether a keyframed value is 0 for as long as its entry plays.

use sparkfield::glam::DVec4;

use crate::animation::{Curve, Interpolable};
use crate::format::{Animated, Loop};

/// An upper bound, in seconds, on the rounding error of a key time.
const TIME_TOLERANCE: f64 = 1e-9;

/// The times at which an entry reads its keyframes, excluding `end` unless it equals `start`.
#[derive(Clone, Copy)]
pub(super) struct ActiveInterval {
    pub start: f64,
    pub end: f64,
}

impl ActiveInterval {
    /// Returns true if `value` is 0 throughout. For a pair, one component suffices.
    pub fn has_zero_component<T: Interpolable>(self, value: &Animated<T>) -> bool {
        self.holds_throughout(value, |value| value.x == 0.0 || value.y == 0.0)
    }

    /// Returns true if `predicate` accepts `value` between each two consecutive keys that the interval spans.
    pub fn holds_throughout<T: Interpolable>(self, value: &Animated<T>, predicate: impl Fn(DVec4) -> bool) -> bool {
        let mut times = Vec::new();
        if let Animated::Keyed(keyframes) = value {
            let duration = keyframes.keys.last().map_or(0.0, |key| key.0);
            let key_times = keyframes.keys.iter().map(|key| key.0);
            times.extend(key_times.clone().map(|time| keyframes.delay + time));
            if keyframes.r#loop != Loop::Once && duration > 0.0 {
                // Twice the duration is a period of both loop modes. One whole period contains every value.
                let period = 2.0 * duration;
                let first_index = ((self.start - keyframes.delay) / period).floor().max(0.0);
                let get_second_time =
                    |time| if keyframes.r#loop == Loop::PingPong { period - time } else { duration + time };
                for offset in [first_index, first_index + 1.0].map(|index| keyframes.delay + index * period) {
                    times.extend(key_times.clone().flat_map(|time| [offset + time, offset + get_second_time(time)]));
                }
            }
        }
        let end = self.end.min(times.iter().copied().fold(self.start, f64::max) + 1.0);
        times.retain(|time| (self.start..end).contains(time));
        times.extend([self.start, end]);
        times.sort_by(f64::total_cmp);
        // A key that coincides with an end of the interval, apart from rounding, adds no segment.
        times.dedup_by(|time, previous| *time - *previous < TIME_TOLERANCE);
        let curve = Curve::from(value);
        match times[..] {
            [time] => predicate(curve.evaluate(time)) && curve.find_next_key(time) > time + TIME_TOLERANCE,
            _ => times.array_windows().all(|[from, to]| predicate(curve.evaluate(from.midpoint(*to)))),
        }
    }
}
