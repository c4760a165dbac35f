//! The mapping between seconds and screen x.

use egui::Rangef;

use crate::editor::schema::keyframes::FRAME_SECONDS;
use crate::editor::schema::values::round_to_thousandths;

/// The width of the column of track names, at the left of the axis.
pub const NAME_COLUMN_WIDTH: f32 = 150.0;

#[derive(Clone, Copy)]
pub struct TimeAxis {
    pub x_range: Rangef,
    pub duration_seconds: f64,
}

impl TimeAxis {
    pub fn to_x(self, time: f64) -> f32 {
        egui::lerp(self.x_range, (time / self.duration_seconds) as f32)
    }

    /// Returns the time at `x`, snapped to a tick within 4 points, or otherwise to the nearest frame.
    pub fn to_time(self, x: f32) -> f64 {
        let time = f64::from(egui::remap_clamp(x, self.x_range, 0.0..=1.0)) * self.duration_seconds;
        let tick_time = (time / self.get_label_interval() * 5.0).round() * self.get_label_interval() / 5.0;
        let is_near_tick = (self.to_x(tick_time) - x).abs() < 4.0;
        round_to_thousandths(if is_near_tick { tick_time } else { (time / FRAME_SECONDS).round() * FRAME_SECONDS })
    }

    /// Returns the seconds between labelled ticks, which are at least 60 points apart.
    pub fn get_label_interval(self) -> f64 {
        let minimum = self.duration_seconds * 60.0 / f64::from(self.x_range.span().max(60.0));
        let decade = 10_f64.powf(minimum.log10().floor());
        let intervals = [1.0, 2.5, 5.0].map(|factor| factor * decade);
        intervals.into_iter().find(|&interval| interval >= minimum).unwrap_or(10.0 * decade)
    }
}
