//! Animation decoding.

use std::io::Cursor;

use image::{
    AnimationDecoder, Frames, ImageDecoder, ImageFormat,
    codecs::{gif::GifDecoder, webp::WebPDecoder},
};
use sparkfield::{Picture, glam::UVec2};

use super::error::ImportError;
use super::frames::{Animation, check_frame_limits, check_total_limits, convert_delay_to_seconds};
use super::still_image::{self, convert_image_error, decode_picture};
use super::{apng, aseprite, atlas};

/// Decodes an animated GIF, PNG or WebP, an Aseprite file or a JSON atlas. A still image becomes one frame.
///
/// `read_sibling` returns the bytes of an atlas's sheet given its path relative to the atlas, or an error message.
pub fn decode_animation(
    name: &str,
    bytes: &[u8],
    read_sibling: &mut dyn FnMut(&str) -> Result<Vec<u8>, String>,
) -> Result<Animation, ImportError> {
    if aseprite::has_signature(bytes) {
        return aseprite::decode_animation(bytes);
    }
    let animation = match still_image::detect_format(name, bytes) {
        Some(ImageFormat::Gif) => Some(collect_frames(open_gif_frames(bytes)?)?),
        Some(ImageFormat::Png) => apng::decode_apng(bytes)?,
        Some(ImageFormat::WebP) => open_webp_frames(bytes)?.map(collect_frames).transpose()?,
        None if atlas::is_atlas(name, bytes) => Some(atlas::decode_atlas(name, bytes, read_sibling)?),
        _ => None,
    };
    animation.map_or_else(|| Ok(Animation::from_untimed_frames(vec![decode_picture(name, bytes)?])), Ok)
}

fn open_gif_frames(bytes: &[u8]) -> Result<Frames<'_>, ImportError> {
    // A GIF header has no frame count, so the frames are counted before any is decoded.
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut scanner = options.read_info(bytes).map_err(ImportError::from_corruption)?;
    let mut frame_count = 0;
    while let Some(frame) = scanner.next_frame_info().map_err(ImportError::from_corruption)? {
        Picture::check_size(UVec2::new(frame.width.into(), frame.height.into()))?;
        frame_count += 1;
    }
    check_frame_limits(frame_count, UVec2::new(scanner.width().into(), scanner.height().into()))?;
    Ok(GifDecoder::new(Cursor::new(bytes)).map_err(convert_image_error)?.into_frames())
}

fn open_webp_frames(bytes: &[u8]) -> Result<Option<Frames<'_>>, ImportError> {
    let decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(convert_image_error)?;
    if !decoder.has_animation() {
        return Ok(None);
    }
    let frame_count =
        image_webp::WebPDecoder::new(Cursor::new(bytes)).map_err(ImportError::from_corruption)?.num_frames();
    check_frame_limits(frame_count as usize, decoder.dimensions().into())?;
    Ok(Some(decoder.into_frames()))
}

fn collect_frames(frames: Frames<'_>) -> Result<Animation, ImportError> {
    let mut animation = Animation::from_untimed_frames(Vec::new());
    for frame in frames {
        let frame = frame.map_err(convert_image_error)?;
        let (numerator, denominator) = frame.delay().numer_denom_ms();
        animation.durations.push(convert_delay_to_seconds(numerator, denominator));
        animation.frames.push(Picture::from_rgba8(frame.buffer().dimensions().into(), frame.buffer())?);
    }
    check_total_limits(animation.frames.len(), 0)?;
    Ok(animation)
}
