//! Decoder tests. They generate their input files.

mod animations;
mod aseprite;
mod atlases;
mod corruption;
mod palettes;
mod still_images;
mod vector_maps;

use std::io::Write;

use flate2::{Compression, write::ZlibEncoder};
use image::RgbaImage;

use sparkfield::Picture;
use sparkfield_scene::import::{Animation, ImportError, decode_animation};

use crate::support::{BLUE, GREEN, RED, TRANSPARENT, create_image, create_proptest_config, encode_image, read_pixels};

/// Returns `header` followed by `data` in the zlib format.
fn compress_after(header: Vec<u8>, data: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(header, Compression::fast());
    encoder.write_all(data).unwrap();
    encoder.finish().unwrap()
}

fn read_frames(animation: &Animation) -> Vec<Vec<[u8; 4]>> {
    animation.frames.iter().map(read_pixels).collect()
}

fn decode_standalone_animation(name: &str, bytes: &[u8]) -> Result<Animation, ImportError> {
    decode_animation(name, bytes, &mut |_| Err("no such file".into()))
}

#[track_caller]
fn assert_rejected<T: std::fmt::Debug>(result: Result<T, ImportError>, cause: &str) {
    let error = result.unwrap_err();
    assert!(error.to_string().contains(cause), "{error} does not contain {cause:?}");
    assert!(error.help.is_some(), "{error} has no hint");
}
