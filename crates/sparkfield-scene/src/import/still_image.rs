//! Still image decoding.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, metadata::Orientation};
use sparkfield::{Picture, glam::UVec2};

use super::aseprite;
use super::error::ImportError;
use super::text::has_extension;

/// Decodes a PNG, JPEG, GIF, WebP, TGA or Aseprite file. For an animation, returns the first frame.
///
/// Channel values are returned as stored: 16-bit depth is preserved, and gamma and colour profiles are ignored.
pub fn decode_picture(name: &str, bytes: &[u8]) -> Result<Picture, ImportError> {
    if aseprite::has_signature(bytes) {
        return aseprite::decode_first_frame(bytes);
    }
    let format = detect_format(name, bytes).ok_or_else(|| create_unknown_format_error(bytes))?;
    if format == ImageFormat::Jpeg && !is_jpeg_complete(bytes) {
        return Err(ImportError::from_corruption("the JPEG has no end marker"));
    }
    let mut decoder =
        ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(convert_image_error)?;
    Picture::check_size(decoder.dimensions().into())?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder).map_err(convert_image_error)?;
    image.apply_orientation(orientation);

    let (size, color_type) = (UVec2::new(image.width(), image.height()), image.color());
    Ok(if color_type.bytes_per_pixel() > color_type.channel_count() {
        Picture::from_rgba16(size, &image.into_rgba16())?
    } else {
        Picture::from_rgba8(size, &image.into_rgba8())?
    })
}

/// Returns the format of `bytes`, if it is one that is decoded with the `image` crate.
pub(super) fn detect_format(name: &str, bytes: &[u8]) -> Option<ImageFormat> {
    use ImageFormat::{Gif, Jpeg, Png, Tga, WebP};
    // Only TGA 2.0 files have a signature, and it is in the footer.
    let is_tga = !bytes.is_empty() && (has_extension(name, "tga") || bytes.ends_with(b"TRUEVISION-XFILE.\0"));
    image::guess_format(bytes).ok().filter(|format| [Png, Jpeg, Gif, WebP].contains(format)).or(is_tga.then_some(Tga))
}

fn create_unknown_format_error(bytes: &[u8]) -> ImportError {
    if bytes.starts_with(b"version https://git-lfs") {
        return ImportError::new("the file is a Git LFS pointer, not the image itself").with_help("run `git lfs pull`");
    }
    let cause = if bytes.is_empty() { "the file is empty" } else { "the file is not an image in a supported format" };
    ImportError::new(cause).with_help("export it as PNG, JPEG, GIF, WebP, TGA or .aseprite")
}

pub(super) fn convert_image_error(error: ImageError) -> ImportError {
    match error {
        ImageError::Limits(_) => ImportError::new("the image is too large to decode")
            .with_help(format!("limit the width and height to {} pixels", Picture::MAX_SIDE)),
        ImageError::Unsupported(cause) => ImportError::new(cause.to_string()).with_help("export it as a plain PNG"),
        other => ImportError::from_corruption(other),
    }
}

/// Returns true if an end marker follows the first scan. The decoder would silently fill a truncated image with grey.
fn is_jpeg_complete(mut bytes: &[u8]) -> bool {
    const START_OF_IMAGE: u8 = 0xD8;
    const END_OF_IMAGE: u8 = 0xD9;
    const START_OF_SCAN: u8 = 0xDA;
    loop {
        // Whole segments are skipped, because an embedded thumbnail has its own end marker.
        let length = match *bytes {
            [0xFF, START_OF_SCAN, ..] => return bytes.windows(2).any(|pair| pair == [0xFF, END_OF_IMAGE]),
            [0xFF, marker, high, low, ..] if !matches!(marker, 0 | 0xFF | START_OF_IMAGE) => {
                2 + usize::from(u16::from_be_bytes([high, low]))
            }
            _ => 1,
        };
        let Some(rest) = bytes.get(length..) else { return false };
        bytes = rest;
    }
}
