use image::{Delay, Frame, ImageFormat, codecs::gif::GifEncoder};
use png::{BitDepth, BlendOp, DisposeOp};
use proptest::prelude::*;
use sparkfield::glam::UVec2;
use sparkfield_scene::import::{MAX_FRAMES, split_grid};

use super::*;

pub fn encode_gif(frames: &[([u8; 4], u32)]) -> Vec<u8> {
    let create_frame = |&(color, duration_ms)| {
        Frame::from_parts(create_image(1, &[color]), 0, 0, Delay::from_numer_denom_ms(duration_ms, 1))
    };
    let mut file = Vec::new();
    GifEncoder::new(&mut file).encode_frames(frames.iter().map(create_frame)).unwrap();
    file
}

#[test]
fn gif_preserves_frames_and_durations() {
    let animation = decode_standalone_animation("a.gif", &encode_gif(&[(RED, 50), (GREEN, 0), (BLUE, 200)])).unwrap();
    assert_eq!(read_frames(&animation), [[RED], [GREEN], [BLUE]]);
    assert_eq!(animation.durations, [0.05, Animation::DEFAULT_DURATION, 0.2]);
}

/// The x offset, the RGBA bytes, and the blend and dispose operations.
type ApngFrame<'a> = (u32, &'a [u8], BlendOp, DisposeOp);

/// Encodes one row of pixels, which the first frame covers. `delay` is a fraction of seconds.
fn encode_apng(bit_depth: BitDepth, delay: [u16; 2], frames: &[ApngFrame<'_>]) -> Vec<u8> {
    let count_pixels = |bytes: &[u8]| 2 * bytes.len() as u32 / bit_depth as u32;
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, count_pixels(frames[0].1), 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_depth(bit_depth);
    encoder.set_animated(frames.len() as u32, 0).unwrap();
    encoder.set_frame_delay(delay[0], delay[1]).unwrap();
    let mut writer = encoder.write_header().unwrap();
    for &(x, bytes, blend_op, dispose_op) in frames {
        writer.reset_frame_position().unwrap();
        writer.set_frame_dimension(count_pixels(bytes), 1).unwrap();
        writer.set_frame_position(x, 0).unwrap();
        writer.set_blend_op(blend_op).unwrap();
        writer.set_dispose_op(dispose_op).unwrap();
        writer.write_image_data(bytes).unwrap();
    }
    writer.finish().unwrap();
    file
}

fn decode_apng(frames: &[ApngFrame<'_>]) -> Vec<Vec<[u8; 4]>> {
    read_frames(&decode_standalone_animation("a.png", &encode_apng(BitDepth::Eight, [1, 25], frames)).unwrap())
}

/// Encodes an animation of one red frame.
fn encode_webp(delay_ms: u8) -> Vec<u8> {
    let encode_chunk = |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_le_bytes(), body].concat();
    let still_image = encode_image(create_image(1, &[RED]), ImageFormat::WebP);
    let chunks = [
        b"WEBP".to_vec(),
        encode_chunk(b"VP8X", &[0x12, 0, 0, 0, 0, 0, 0, 0, 0, 0]),
        encode_chunk(b"ANIM", &[0; 6]),
        encode_chunk(b"ANMF", &[&[0; 12][..], &[delay_ms, 0, 0, 0], &still_image[12..]].concat()),
    ];
    encode_chunk(b"RIFF", &chunks.concat())
}

#[test]
fn delay_of_at_most_10_ms_plays_at_100_ms() {
    let encode_png = |delay| encode_apng(BitDepth::Eight, delay, &[(0, &RED, BlendOp::Source, DisposeOp::None)]);
    for (file, expected) in [
        (encode_gif(&[(RED, 10)]), 0.1),
        (encode_gif(&[(RED, 20)]), 0.02),
        (encode_png([1, 100]), 0.1),
        (encode_png([1, 96]), 0.1),
        (encode_png([11, 1000]), 0.011),
        (encode_png([4, 0]), 0.04),
        (encode_webp(10), 0.1),
        (encode_webp(11), 0.011),
    ] {
        assert_eq!(decode_standalone_animation("a", &file).unwrap().durations, [expected]);
    }
}

#[test]
fn apng_over_preserves_values_on_transparency_and_rounds_blends() {
    let pixels: Vec<[u8; 4]> = (1..=255).map(|value| [value, 255 - value, value / 3, value]).collect();
    assert_eq!(decode_apng(&[(0, pixels.as_flattened(), BlendOp::Over, DisposeOp::None)]), [pixels]);

    let frames = [&[7, 100, 255, 255], &[7, 101, 0, 204]].map(|pixel| (0, &pixel[..], BlendOp::Over, DisposeOp::None));
    assert_eq!(decode_apng(&frames)[1], [[7, 101, 51, 255]]);
}

#[test]
fn apng_frame_is_disposed_to_background_or_previous_pixels() {
    let frames = decode_apng(&[
        (0, &RED.repeat(2), BlendOp::Source, DisposeOp::None),
        (1, &[9, 8, 7, 6], BlendOp::Source, DisposeOp::Background),
        (0, &GREEN.repeat(2), BlendOp::Source, DisposeOp::Previous),
        (0, &TRANSPARENT, BlendOp::Over, DisposeOp::None),
    ]);
    assert_eq!(frames, [[RED, RED], [RED, [9, 8, 7, 6]], [GREEN, GREEN], [RED, TRANSPARENT]]);
}

#[test]
fn interlaced_apng_draws_partial_frame_and_skips_fallback_image() {
    let mut info = png::Info::with_size(2, 2);
    info.interlaced = true;
    let mut file = Vec::new();
    let mut writer = png::Encoder::with_info(&mut file, info).unwrap().write_header().unwrap();
    // The image is greyscale. Each Adam7 row starts with the filter type 0.
    for (chunk_type, body) in [
        (png::chunk::acTL, [1_u32, 0].map(u32::to_be_bytes).concat()),
        (png::chunk::IDAT, compress_after(Vec::new(), &[0, 9, 0, 9, 0, 9, 9])),
        (png::chunk::fcTL, [[0_u32, 1, 2, 1, 0].map(u32::to_be_bytes).concat(), vec![0; 6]].concat()),
        (png::chunk::fdAT, compress_after(1_u32.to_be_bytes().into(), &[0, 50, 0, 60])),
    ] {
        writer.write_chunk(chunk_type, &body).unwrap();
    }
    writer.finish().unwrap();
    let frames = read_frames(&decode_standalone_animation("a.png", &file).unwrap());
    assert_eq!(frames, [[TRANSPARENT, [50, 50, 50, 255], TRANSPARENT, [60, 60, 60, 255]]]);
}

#[test]
fn sixteen_bit_apng_preserves_values() {
    let stored = [0x1234_u16, 1, 0xfffe, 0x8001];
    let bytes = stored.map(u16::to_be_bytes).concat();
    let file = encode_apng(BitDepth::Sixteen, [1, 25], &[(0, &bytes, BlendOp::Over, DisposeOp::None)]);
    assert_eq!(decode_standalone_animation("a.png", &file).unwrap().frames[0].get_texel(UVec2::ZERO), stored);
}

#[test]
fn still_image_decodes_as_one_frame() {
    let animation =
        decode_standalone_animation("a.png", &encode_image(create_image(1, &[RED]), ImageFormat::Png)).unwrap();
    assert_eq!(read_frames(&animation), [[RED]]);
}

#[test]
fn frame_and_pixel_limits_are_enforced() {
    assert_rejected(decode_standalone_animation("a.gif", &encode_gif(&[(RED, 10); MAX_FRAMES + 1])), "4097 frames");
    let mut oversized = encode_gif(&[(RED, 10); 3]);
    oversized[6..10].copy_from_slice([8192_u16.to_le_bytes(); 2].as_flattened());
    assert_rejected(decode_standalone_animation("a.gif", &oversized), "pixels in total");
}

#[test]
fn invalid_grid_dimensions_are_rejected() {
    let sheet = Picture::from_fn(UVec2::splat(100), |_| [0; 4]).unwrap();
    assert_rejected(split_grid(&sheet, 0, 1), "cannot be split");
    assert_rejected(split_grid(&sheet, 1, u32::MAX), "cannot be split");
    assert_rejected(split_grid(&sheet, 100, 100), "10000 frames");
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn grid_cells_have_equal_size_and_start_at_nearest_pixel(
        width in 8..60_u32, height in 8..60_u32, columns in 1..8_u32, rows in 1..8_u32,
    ) {
        let (size, grid) = (UVec2::new(width, height), UVec2::new(columns, rows));
        let sheet = Picture::from_fn(size, |position| [position.x as u16, position.y as u16, 0, 0]).unwrap();
        let cells = split_grid(&sheet, columns, rows).unwrap();
        prop_assert_eq!(cells.len() as u32, columns * rows);
        for (cell, index) in cells.iter().zip(0..) {
            let exact = (UVec2::new(index % columns, index / columns) * size).as_vec2() / grid.as_vec2();
            let [x, y, ..] = cell.get_texel(UVec2::ZERO).map(f32::from);
            prop_assert_eq!(cell.size(), size / grid);
            prop_assert!(exact.abs_diff_eq([x, y].into(), 0.5));
        }
    }
}
