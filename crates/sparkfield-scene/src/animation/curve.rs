//! Keyframed values over time.

use sparkfield::glam::{DVec2, DVec4, Vec4};

use super::transform::Transform;
use crate::format::{Animated, ColorText, Ease, Keyframe, Loop, Pair};

/// A value that is interpolated as a vector of up to four components.
pub(crate) trait Interpolable {
    fn to_vector(&self) -> DVec4;
}

impl Interpolable for f64 {
    fn to_vector(&self) -> DVec4 {
        DVec4::splat(*self)
    }
}

impl Interpolable for [f64; 2] {
    fn to_vector(&self) -> DVec4 {
        DVec4::new(self[0], self[1], 0.0, 0.0)
    }
}

impl Interpolable for Pair {
    fn to_vector(&self) -> DVec4 {
        DVec2::from(*self).to_array().to_vector()
    }
}

impl Interpolable for ColorText {
    fn to_vector(&self) -> DVec4 {
        Vec4::from(self.to_color().0).as_dvec4()
    }
}

#[derive(Clone, Debug)]
struct Key {
    time: f64,
    value: DVec4,
    ease: Ease,
}

#[derive(Clone, Debug)]
pub(crate) struct Curve {
    first: DVec4,
    /// Empty if the value is constant.
    keys: Vec<Key>,
    loop_mode: Loop,
    delay: f64,
    /// The time of the last key.
    duration: f64,
}

impl<T: Interpolable> From<&Animated<T>> for Curve {
    fn from(animated: &Animated<T>) -> Self {
        let keyframes = match animated {
            Animated::Fixed(value) => return Self::from_constant(value.to_vector()),
            Animated::Keyed(keyframes) => keyframes,
        };
        let convert_key = |Keyframe(time, value, ease): &Keyframe<T>| Key {
            time: *time,
            value: value.to_vector(),
            ease: ease.or(keyframes.ease).unwrap_or(Ease::Linear),
        };
        let keys: Vec<Key> = keyframes.keys.iter().map(convert_key).collect();
        let [first, .., last] = keys.as_slice() else {
            return Self::from_constant(keys.first().map_or(DVec4::ZERO, |only| only.value));
        };
        let loop_mode = if last.time > 0.0 { keyframes.r#loop } else { Loop::Once };
        Self { first: first.value, duration: last.time, loop_mode, delay: keyframes.delay, keys }
    }
}

impl Animated<f64> {
    /// Returns the value at `time` seconds, as playback evaluates it.
    pub fn evaluate(&self, time: f64) -> f64 {
        Curve::from(self).evaluate_scalar(time)
    }
}

impl Curve {
    pub fn from_constant(value: DVec4) -> Self {
        Self { first: value, keys: Vec::new(), loop_mode: Loop::Once, delay: 0.0, duration: 0.0 }
    }

    pub fn is_constant(&self) -> bool {
        self.keys.is_empty()
    }

    /// Returns the time of the last key, including the delay.
    pub fn get_last_key_time(&self) -> f64 {
        self.delay + self.duration
    }

    #[inline]
    pub fn evaluate(&self, time: f64) -> DVec4 {
        if self.is_constant() { self.first } else { self.interpolate_keys(time) }
    }

    #[inline]
    pub fn evaluate_scalar(&self, time: f64) -> f64 {
        self.evaluate(time).x
    }

    #[inline]
    pub fn evaluate_pair(&self, time: f64) -> DVec2 {
        self.evaluate(time).truncate().truncate()
    }

    fn interpolate_keys(&self, time: f64) -> DVec4 {
        let time = time - self.delay;
        let time = match self.loop_mode {
            Loop::Repeat if time > 0.0 => time % self.duration,
            Loop::PingPong if time > 0.0 => self.duration - (time % (2.0 * self.duration) - self.duration).abs(),
            _ => time,
        };
        let next_index = self.keys.partition_point(|key| key.time <= time);
        match (self.keys[..next_index].last(), self.keys.get(next_index)) {
            (Some(from), Some(to)) => {
                from.value
                    + (to.value - from.value) * from.ease.map_fraction((time - from.time) / (to.time - from.time))
            }
            (Some(last), None) => last.value,
            (None, _) => self.first,
        }
    }

    /// Returns the first time after `time` at which it passes a key or loops, or infinity.
    #[inline]
    pub fn find_next_key(&self, time: f64) -> f64 {
        if self.is_constant() {
            return f64::INFINITY;
        }
        let find_after = |time: f64| {
            self.keys.get(self.keys.partition_point(|key| key.time <= time)).map_or(f64::INFINITY, |key| key.time)
        };
        let (elapsed, period) =
            (time - self.delay, self.duration * if self.loop_mode == Loop::PingPong { 2.0 } else { 1.0 });
        if self.loop_mode == Loop::Once {
            return self.delay + find_after(elapsed);
        } else if elapsed < 0.0 {
            return self.delay + find_after(elapsed).min(0.0);
        }
        let phase = elapsed % period;
        if phase < self.duration {
            return time - phase + find_after(phase);
        }
        let earlier_keys = &self.keys[..self.keys.partition_point(|key| key.time < period - phase)];
        time - phase + period - earlier_keys.last().map_or(0.0, |key| key.time.max(0.0))
    }
}

/// A position and rotation over time.
#[derive(Clone, Debug)]
pub(crate) struct Motion {
    pub position: Curve,
    pub rotation: Curve,
    pub velocity: DVec2,
    pub spin: f64,
    /// The time from which `velocity` and `spin` are integrated.
    pub start: f64,
}

impl Motion {
    #[inline]
    pub fn evaluate(&self, time: f64) -> Transform {
        let age = time - self.start;
        // Wrapped as an f64, so that the f32 result stays precise after days of rotation.
        let spin_angle = if self.spin == 0.0 { 0.0 } else { (self.spin * age) % 360.0 };
        let position = self.position.evaluate_pair(time) + self.velocity * age;
        Transform::from(position).rotated((self.rotation.evaluate_scalar(time) + spin_angle) as f32)
    }

    pub fn is_constant(&self) -> bool {
        self.position.is_constant() && self.rotation.is_constant() && self.velocity == DVec2::ZERO && self.spin == 0.0
    }

    #[inline]
    pub fn find_next_key(&self, time: f64) -> f64 {
        self.position.find_next_key(time).min(self.rotation.find_next_key(time))
    }
}
