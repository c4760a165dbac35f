//! The animated PNG writer.

use std::{
    cell::RefCell,
    io::{self, Write},
    path::Path,
    rc::Rc,
};

use anyhow::{Context, Result};
use image::RgbaImage;

use super::writer::{Clip, FrameWriter};
use crate::output::Output;

/// Browsers truncate a delay to whole milliseconds, and play one of 10 ms or less at 100 ms.
const MAX_APNG_FPS: f64 = 90.0;

pub(super) struct ApngWriter {
    clip: Clip,
    encoder: png::Writer<SharedOutput>,
    output: SharedOutput,
}

/// A shared handle to the output, because `png::Writer` takes ownership of its sink and never returns it.
#[derive(Clone)]
struct SharedOutput(Rc<RefCell<Output>>);

impl Write for SharedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.borrow_mut().flush()
    }
}

impl ApngWriter {
    pub fn new(mut output: Output, path: &Path, clip: Clip) -> Result<Self> {
        const INFINITE_LOOP_COUNT: u32 = 0;
        output.begin_file(path)?;
        let output = SharedOutput(Rc::new(RefCell::new(output)));
        let mut encoder = png::Encoder::new(output.clone(), clip.size.x, clip.size.y);
        encoder.set_color(png::ColorType::Rgba);
        let fps = clip.fps.min(MAX_APNG_FPS);
        encoder.set_animated(clip.count_resampled_frames(clip.frame_count, fps).try_into()?, INFINITE_LOOP_COUNT)?;
        // The frame delay is a ratio of two `u16` values, in seconds.
        let delay_numerator = if fps.fract() == 0.0 { 1.0 } else { (f64::from(u16::MAX) / fps.max(1.0)).floor() };
        encoder.set_frame_delay(delay_numerator as u16, (delay_numerator * fps).round() as u16)?;
        Ok(Self { clip, encoder: encoder.write_header()?, output })
    }
}

impl FrameWriter for ApngWriter {
    fn write_frame(&mut self, frame_index: u32, frame: RgbaImage) -> Result<()> {
        let to_apng_index =
            |frame_index| self.clip.count_resampled_frames(frame_index, self.clip.fps.min(MAX_APNG_FPS));
        if to_apng_index(frame_index + 1) > to_apng_index(frame_index) {
            self.encoder.write_image_data(&frame)?;
        }
        Ok(())
    }

    fn commit_files(self: Box<Self>) -> Result<()> {
        self.encoder.finish()?;
        Rc::into_inner(self.output.0).context("the PNG encoder still holds the output")?.into_inner().commit()
    }
}
