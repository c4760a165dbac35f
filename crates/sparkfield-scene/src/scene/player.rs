//! Plays a scene frame by frame.

use std::sync::Arc;

use sparkfield::glam::Vec2;
use sparkfield::{Camera, MAX_LIFETIME, Sprite};

use super::loaded::Scene;
use crate::animation::{Entry, EvaluationContext};

/// The library's input for one frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The scene time at the end of the frame, in seconds.
    pub time: f64,
    /// The frame duration in seconds.
    pub dt: f32,
    /// The sprites, in draw order.
    pub sprites: Vec<Sprite>,
    /// The top-level entry that produced each sprite.
    pub entries: Vec<Entry>,
    /// The camera at the end of the frame.
    pub camera: Camera,
    /// True if the camera jumped during the frame.
    pub is_camera_cut: bool,
    /// The wind at the midpoint of the frame.
    pub wind: Vec2,
}

/// Evaluates a scene at an advancing time.
#[derive(Clone, Debug)]
pub struct Player {
    scene: Arc<Scene>,
    frame: Frame,
}

impl Player {
    /// Creates a player at time 0.
    pub fn new(scene: impl Into<Arc<Scene>>) -> Self {
        let scene = scene.into();
        let (camera, wind) = (scene.evaluate_camera(0.0), scene.evaluate_wind(0.0));
        let mut player = Self {
            scene,
            frame: Frame {
                time: 0.0,
                dt: 0.0,
                sprites: Vec::new(),
                entries: Vec::new(),
                camera,
                is_camera_cut: false,
                wind,
            },
        };
        player.advance(0.0);
        player
    }

    /// Returns the current scene.
    pub fn get_scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    /// Replaces the scene and keeps the current time, as a reload requires.
    pub fn set_scene(&mut self, scene: impl Into<Arc<Scene>>) {
        self.scene = scene.into();
    }

    /// Returns the current time in seconds.
    pub fn get_time(&self) -> f64 {
        self.frame.time
    }

    /// Returns the most recent frame.
    pub fn get_frame(&self) -> &Frame {
        &self.frame
    }

    /// Sets the current time to `time` seconds, without emitting for the skipped interval.
    pub fn seek(&mut self, time: f64) -> &Frame {
        self.frame.time = sanitize_duration(time);
        self.advance(0.0)
    }

    /// Advances by `dt` seconds and returns the frame. A `dt` that is 0, negative or not finite repeats the image.
    pub fn advance(&mut self, dt: f64) -> &Frame {
        let (scene, frame, dt) = (&*self.scene, &mut self.frame, sanitize_duration(dt));
        let context = EvaluationContext::for_root(frame.time, frame.time + dt, scene.particles.seed.into());
        (frame.time, frame.dt) = (context.end_time, dt as f32);
        (frame.camera, frame.wind) =
            (scene.evaluate_camera(context.end_time), scene.evaluate_wind(context.end_time - dt / 2.0));
        frame.is_camera_cut = scene.has_camera_cut(context.start_time, context.end_time);
        frame.sprites.clear();
        frame.entries.clear();
        scene.group.evaluate_entries(&context, &mut frame.sprites, |entry, sprite_count| {
            frame.entries.resize(sprite_count, entry)
        });
        frame
    }
}

/// Returns `dt`, or 0 if it is negative or not finite.
pub(crate) fn sanitize_duration(dt: f64) -> f64 {
    if dt.is_finite() { dt.max(0.0) } else { 0.0 }
}

/// Returns the `dt` of each frame to simulate without rendering, so that effects appear to have run for `time` seconds.
///
/// There are at most 120 frames. `time` is clamped to [`MAX_LIFETIME`], because no particle lives longer.
pub fn prewarm(time: f64) -> impl ExactSizeIterator<Item = f64> {
    let time = sanitize_duration(time).min(MAX_LIFETIME.into());
    let frame_count = (time * 30.0).ceil().min(120.0);
    std::iter::repeat_n(time / frame_count, frame_count as usize)
}
