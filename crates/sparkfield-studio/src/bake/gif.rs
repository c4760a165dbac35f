//! The animated GIF writer.

use std::path::Path;

use anyhow::Result;
use image::{Rgba, RgbaImage};

use super::{
    quantize::{Palette, Rgb},
    writer::{Clip, FrameWriter},
};
use crate::output::Output;

/// Browsers play a delay of 10 ms or less at 100 ms, and the next longer delay in a GIF is 20 ms.
const MAX_GIF_FPS: f64 = 50.0;
const TICKS_PER_SECOND: f64 = 100.0;

pub(super) struct GifWriter {
    encoder: gif::Encoder<Output>,
    clip: Clip,
    /// The colours displayed after the previous frames. Unchanged pixels are written as transparent.
    previous_colors: Vec<Option<Rgb>>,
}

impl GifWriter {
    pub fn new(mut output: Output, path: &Path, clip: Clip) -> Result<Self> {
        output.begin_file(path)?;
        let mut encoder = gif::Encoder::new(output, clip.size.x.try_into()?, clip.size.y.try_into()?, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self { encoder, clip, previous_colors: vec![None; clip.size.element_product() as usize] })
    }

    /// Returns the delay of frame `frame_index` in hundredths of a second. A delay of 0 drops the frame, so that a clip
    /// above `MAX_GIF_FPS` keeps its duration.
    fn compute_delay(&self, frame_index: u32) -> u64 {
        let clip = self.clip;
        if clip.fps <= MAX_GIF_FPS {
            return clip.compute_start_tick(frame_index + 1, TICKS_PER_SECOND)
                - clip.compute_start_tick(frame_index, TICKS_PER_SECOND);
        }
        let to_gif_index = |frame_index| clip.count_resampled_frames(frame_index, MAX_GIF_FPS);
        (to_gif_index(frame_index + 1) - to_gif_index(frame_index)) * (TICKS_PER_SECOND / MAX_GIF_FPS) as u64
    }

    /// Returns the colour to encode for each pixel of `frame`, or `None` for a transparent pixel.
    fn select_pixels(&self, frame: &RgbaImage) -> Vec<Option<Rgb>> {
        let select_pixel = |((x, y, &Rgba([r, g, b, alpha])), &previous)| {
            // GIF alpha has one bit. Dithering approximates glow and smoke on any background.
            (alpha > get_dither_threshold(x, y) && previous != Some([r, g, b])).then_some([r, g, b])
        };
        frame.enumerate_pixels().zip(&self.previous_colors).map(select_pixel).collect()
    }
}

impl FrameWriter for GifWriter {
    fn write_frame(&mut self, frame_index: u32, frame: RgbaImage) -> Result<()> {
        let delay = self.compute_delay(frame_index).try_into()?;
        if delay == 0 {
            return Ok(());
        }
        let pixels = self.select_pixels(&frame);
        let Palette { mut colors, indices } = Palette::from_pixels(pixels.iter().flatten().copied());
        if !self.clip.is_transparent {
            for (previous, pixel) in self.previous_colors.iter_mut().zip(&pixels) {
                *previous = pixel.map(|rgb| colors[usize::from(indices[&rgb])]).or(*previous);
            }
        }
        let transparent_index = colors.len().try_into()?;
        colors.push([0; 3]);
        self.encoder.write_frame(&gif::Frame {
            delay,
            dispose: if self.clip.is_transparent { gif::DisposalMethod::Background } else { gif::DisposalMethod::Keep },
            transparent: Some(transparent_index),
            width: frame.width().try_into()?,
            height: frame.height().try_into()?,
            palette: Some(colors.concat()),
            buffer: pixels.iter().map(|pixel| pixel.map_or(transparent_index, |rgb| indices[&rgb])).collect(),
            ..gif::Frame::default()
        })?;
        Ok(())
    }

    fn commit_files(self: Box<Self>) -> Result<()> {
        self.encoder.into_inner()?.commit()
    }
}

/// Returns the threshold at (`x`, `y`) of an 8x8 Bayer matrix, in `2..=254`.
fn get_dither_threshold(x: u32, y: u32) -> u8 {
    let rank = (0..3).fold(0, |rank, bit| rank << 2 | ((x ^ y) >> bit & 1) << 1 | (y >> bit & 1));
    rank as u8 * 4 + 2
}
