//! Animated PNG.
//!
//! `png` decodes the frames. They are composited here, because `image` truncates blended values instead of rounding
//! them, restores the wrong pixels for `DisposeOp::Previous`, and rejects 16-bit files.

use std::io::Cursor;

use png::{BitDepth, BlendOp, DisposeOp, FrameControl, Transformations};
use sparkfield::{Picture, glam::UVec2};

use super::error::ImportError;
use super::frames::{Animation, check_frame_limits, convert_delay_to_seconds};

/// Decodes a PNG's animation, or returns `None` if it is a still image.
pub(super) fn decode_apng(bytes: &[u8]) -> Result<Option<Animation>, ImportError> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::ALPHA);
    let mut reader = decoder.read_info().map_err(ImportError::from_corruption)?;
    let Some(animation_control) = reader.info().animation_control else { return Ok(None) };
    let size = UVec2::from(reader.info().size());
    check_frame_limits(animation_control.num_frames as usize, size)?;

    let (color_type, bit_depth) = reader.output_color_type();
    let bytes_per_channel = if bit_depth == BitDepth::Sixteen { 2 } else { 1 };
    let bytes_per_pixel = color_type.samples() * bytes_per_channel;
    let mut buffer = vec![0; size.element_product() as usize * bytes_per_pixel];
    // An image before the first frame control chunk is only a fallback for viewers without animation.
    if reader.info().frame_control.is_none() {
        reader.next_frame(&mut buffer).map_err(ImportError::from_corruption)?;
    }

    let max_value = if bit_depth == BitDepth::Sixteen { u16::MAX } else { u8::MAX.into() };
    let mut canvas = vec![[0_u16; 4]; size.element_product() as usize];
    let mut animation = Animation::from_untimed_frames(Vec::new());
    for _ in 0..animation_control.num_frames {
        reader.next_frame(&mut buffer).map_err(ImportError::from_corruption)?;
        let control = reader.info().frame_control.ok_or_else(|| ImportError::from_corruption("a frame has no fcTL"))?;
        let previous_canvas = (control.dispose_op == DisposeOp::Previous).then(|| canvas.clone());
        // `png` stores the rows of an interlaced frame at the width of the canvas.
        let row_stride = bytes_per_pixel * if reader.info().interlaced { size.x } else { control.width } as usize;
        let pixels = buffer.chunks(row_stride).flat_map(|row| row.chunks(bytes_per_pixel).take(control.width as usize));
        for (index, stored) in iter_region_indices(&control, size.x).zip(pixels) {
            let source = read_pixel(stored, bytes_per_channel);
            canvas[index] = if control.blend_op == BlendOp::Over {
                composite_over(source, canvas[index], max_value)
            } else {
                source
            };
        }
        let get_texel = |position: UVec2| {
            canvas[(position.y * size.x + position.x) as usize].map(|channel| channel * (u16::MAX / max_value))
        };
        animation.frames.push(Picture::from_fn(size, get_texel)?);
        // A denominator of 0 means hundredths of a second.
        let denominator = if control.delay_den == 0 { 100 } else { control.delay_den };
        animation.durations.push(convert_delay_to_seconds(1000 * u32::from(control.delay_num), denominator.into()));

        if let Some(previous_canvas) = previous_canvas {
            canvas = previous_canvas;
        } else if control.dispose_op == DisposeOp::Background {
            iter_region_indices(&control, size.x).for_each(|index| canvas[index] = [0; 4]);
        }
    }
    Ok(Some(animation))
}

/// Returns the canvas index of each pixel of a frame. `png` has verified that they are inside the canvas.
fn iter_region_indices(control: &FrameControl, canvas_width: u32) -> impl Iterator<Item = usize> {
    let row_starts = (0..control.height).map(move |y| (control.y_offset + y) * canvas_width + control.x_offset);
    row_starts.flat_map(|start| start as usize..(start + control.width) as usize)
}

/// Reads a big-endian RGBA or grey and alpha pixel.
fn read_pixel(stored: &[u8], bytes_per_channel: usize) -> [u16; 4] {
    let channel_indices = if stored.len() == 4 * bytes_per_channel { [0, 1, 2, 3] } else { [0, 0, 0, 1] };
    channel_indices.map(|index| {
        let bytes = &stored[index * bytes_per_channel..][..bytes_per_channel];
        bytes.iter().fold(0, |value, &byte| value << 8 | u16::from(byte))
    })
}

/// Composites `source` over `backdrop`, and rounds to the nearest value. Both have straight alpha in `0..=max_value`.
fn composite_over(source: [u16; 4], backdrop: [u16; 4], max_value: u16) -> [u16; 4] {
    if source[3] == 0 {
        return backdrop;
    }
    let source_weight = u64::from(source[3]) * u64::from(max_value);
    let backdrop_weight = u64::from(backdrop[3]) * u64::from(max_value - source[3]);
    let total_weight = source_weight + backdrop_weight;
    let divide_rounded = |value: u64, divisor: u64| ((value + divisor / 2) / divisor) as u16;
    let [r, g, b] = std::array::from_fn(|index| {
        let sum = u64::from(source[index]) * source_weight + u64::from(backdrop[index]) * backdrop_weight;
        divide_rounded(sum, total_weight)
    });
    [r, g, b, divide_rounded(total_weight, max_value.into())]
}
