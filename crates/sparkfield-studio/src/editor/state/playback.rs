//! Playback state, and the clock requests that the preview executes. Times are in seconds.

use sparkfield_scene::Scene;

use crate::editor::schema::keyframes::FRAME_SECONDS;

/// The timeline's duration for a scene that never ends.
const DEFAULT_DURATION_SECONDS: f64 = 8.0;

pub struct Playback {
    pub is_playing: bool,
    pub is_looping: bool,
    pub speed: f64,
    /// The playhead. The simulation lags behind it during a seek.
    pub time: f64,
    /// The timeline's duration, if the user has set one.
    pub duration_override: Option<f64>,
    /// The duration computed from the scene.
    automatic_duration: f64,
    pub request: Option<ClockRequest>,
}

#[derive(Clone, Copy)]
pub enum ClockRequest {
    /// Simulate up to the playhead, continuing from the current frame if possible.
    Seek,
    /// Simulate from the seed up to the playhead.
    Resimulate,
    /// Advance by one frame.
    Step,
}

impl Default for Playback {
    fn default() -> Self {
        Self {
            is_playing: true,
            is_looping: true,
            speed: 1.0,
            time: 0.0,
            duration_override: None,
            automatic_duration: DEFAULT_DURATION_SECONDS,
            request: Some(ClockRequest::Resimulate),
        }
    }
}

impl Playback {
    pub fn get_duration(&self) -> f64 {
        self.duration_override.unwrap_or(self.automatic_duration)
    }

    /// Sets the automatic duration to cover `scene` and `last_keyframe_time`, rounded up to half a second.
    pub fn update_duration(&mut self, scene: &Scene, last_keyframe_time: f64) {
        let duration = compute_total_duration(scene).unwrap_or(DEFAULT_DURATION_SECONDS).max(last_keyframe_time);
        self.automatic_duration = (duration * 2.0).ceil() / 2.0;
    }

    /// Moves the playhead to the frame nearest to `time`.
    pub fn seek_to(&mut self, time: f64) {
        self.time = (time.max(0.0) / FRAME_SECONDS).round() * FRAME_SECONDS;
        if !matches!(self.request, Some(ClockRequest::Resimulate)) {
            self.request = Some(ClockRequest::Seek);
        }
    }

    pub fn step_forward(&mut self) {
        self.is_playing = false;
        match self.request {
            Some(ClockRequest::Seek | ClockRequest::Resimulate) => self.seek_to(self.time + FRAME_SECONDS),
            _ => self.request = Some(ClockRequest::Step),
        }
    }

    pub fn step_backward(&mut self) {
        self.is_playing = false;
        self.seek_to(self.time - FRAME_SECONDS);
    }
}

/// Returns the time until the last particle of `scene` expires, or `None` if the scene is empty or never ends.
pub fn compute_total_duration(scene: &Scene) -> Option<f64> {
    let lifetimes = scene.scheme.ramps.iter().map(|ramp| ramp.lifetime * (1.0 + ramp.jitter.lifetime));
    let duration = scene.get_duration().filter(|_| scene.iter_entries().next().is_some())?;
    Some((duration + f64::from(lifetimes.fold(0.0, f32::max))).max(1.0))
}
