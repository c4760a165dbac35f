//! The interface that the writers of all formats implement.

use anyhow::Result;
use image::RgbaImage;
use sparkfield::glam::UVec2;

/// The properties of an animation, known before its first frame is written.
#[derive(Clone, Copy)]
pub struct Clip {
    /// The frame size in pixels.
    pub size: UVec2,
    /// The number of frames.
    pub frame_count: u32,
    /// Frames per second.
    pub fps: f64,
    /// Whether any pixel may have an alpha below 1.
    pub is_transparent: bool,
}

impl Clip {
    /// Returns the start time of frame `frame_index`, rounded to ticks. Delays derived from it do not drift.
    pub fn compute_start_tick(&self, frame_index: u32, ticks_per_second: f64) -> u64 {
        (f64::from(frame_index) * ticks_per_second / self.fps).round() as u64
    }

    /// Returns the number of frames of a clip at the lower rate `max_fps` that start before frame `frame_index`. Frames
    /// at which it does not increase are dropped. The first frame never is.
    pub(super) fn count_resampled_frames(&self, frame_index: u32, max_fps: f64) -> u64 {
        self.compute_start_tick(frame_index, max_fps).max(u64::from(frame_index > 0))
    }
}

/// Encodes a clip's frames, which arrive in order with straight alpha. Dropping it before the commit changes no file.
pub trait FrameWriter {
    /// Appends `frame`. `frame_index` starts at 0.
    fn write_frame(&mut self, frame_index: u32, frame: RgbaImage) -> Result<()>;

    /// Finishes encoding and replaces the destination files.
    fn commit_files(self: Box<Self>) -> Result<()>;
}
