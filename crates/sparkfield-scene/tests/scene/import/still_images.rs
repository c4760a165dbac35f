use image::{ImageEncoder, ImageFormat, Rgb, RgbImage, codecs::jpeg::JpegEncoder};
use png::{BitDepth, ColorType};
use sparkfield::glam::UVec2;
use sparkfield_scene::import::decode_picture;

use super::*;

type Setup = fn(&mut png::Encoder<'_, &mut Vec<u8>>);

fn encode_png_row(width: u32, color: ColorType, depth: BitDepth, data: &[u8], setup: Setup) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, 1);
    encoder.set_color(color);
    encoder.set_depth(depth);
    setup(&mut encoder);
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    file
}

fn create_noise_image() -> RgbImage {
    RgbImage::from_fn(48, 32, |x, y| Rgb([(x * y * 7) as u8, (x * 5) as u8, (y * 8) as u8]))
}

#[test]
fn sixteen_bit_values_are_preserved_regardless_of_gamma_chunk() {
    let stored = [0x1234_u16, 0x8001, 0xfffe, 0x0001];
    let set_gamma: Setup = |encoder| encoder.set_source_gamma(png::ScaledFloat::new(2.5));
    let file =
        encode_png_row(1, ColorType::Rgba, BitDepth::Sixteen, stored.map(u16::to_be_bytes).as_flattened(), set_gamma);
    assert_eq!(decode_picture("a.png", &file).unwrap().iter_texels().collect::<Vec<_>>(), [stored]);

    let gray = encode_png_row(1, ColorType::Grayscale, BitDepth::Sixteen, &[0x12, 0x35], set_gamma);
    assert_eq!(
        decode_picture("a.png", &gray).unwrap().iter_texels().collect::<Vec<_>>(),
        [[0x1235, 0x1235, 0x1235, 0xffff]]
    );
}

#[test]
fn indexed_grayscale_and_color_keyed_pngs_convert_to_rgba() {
    let decode_pixels = |file: Vec<u8>| read_pixels(&decode_picture("a.png", &file).unwrap());
    let indexed = encode_png_row(2, ColorType::Indexed, BitDepth::Four, &[0x10], |encoder| {
        encoder.set_palette(vec![255, 0, 0, 0, 255, 0]);
        encoder.set_trns(vec![9]);
    });
    assert_eq!(decode_pixels(indexed), [GREEN, [255, 0, 0, 9]]);
    assert_eq!(
        decode_pixels(encode_png_row(2, ColorType::Grayscale, BitDepth::One, &[0x80], |_| ())),
        [[255; 4], [0, 0, 0, 255]]
    );
    assert_eq!(
        decode_pixels(encode_png_row(1, ColorType::GrayscaleAlpha, BitDepth::Eight, &[7, 0], |_| ())),
        [[7, 7, 7, 0]]
    );
    let set_color_key: Setup = |encoder| encoder.set_trns(vec![0, 1, 0, 2, 0, 3]);
    assert_eq!(
        decode_pixels(encode_png_row(1, ColorType::Rgb, BitDepth::Eight, &[1, 2, 3], set_color_key)),
        [[1, 2, 3, 0]]
    );
}

#[test]
fn format_is_detected_from_content_regardless_of_extension() {
    let colors = [RED, GREEN, BLUE, TRANSPARENT];
    let cases = [("A.PNG", ImageFormat::Png), ("a.jpg", ImageFormat::Png), ("a", ImageFormat::Gif)];
    for (name, format) in cases.into_iter().chain([("a.png", ImageFormat::WebP), ("a.TGA", ImageFormat::Tga)]) {
        assert_eq!(
            read_pixels(&decode_picture(name, &encode_image(create_image(2, &colors), format)).unwrap()),
            colors,
            "{format:?}"
        );
    }
}

#[test]
fn exif_orientation_is_applied() {
    let white_on_the_left = RgbImage::from_fn(32, 16, |x, _| Rgb([if x < 16 { 255 } else { 0 }; 3]));
    let quarter_turn_clockwise = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new(&mut file);
    encoder.set_exif_metadata(quarter_turn_clockwise.to_vec()).unwrap();
    encoder.encode_image(&white_on_the_left).unwrap();

    let image = decode_picture("a.jpg", &file).unwrap();
    assert_eq!(image.size(), UVec2::new(16, 32));
    assert!(image.get_texel(UVec2::new(8, 4))[0] > 60_000 && image.get_texel(UVec2::new(8, 28))[0] < 5000);
}

#[test]
fn truncated_file_is_rejected_in_every_format() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP, ImageFormat::Tga] {
        let (name, file) = (format!("a.{}", format.extensions_str()[0]), encode_image(create_noise_image(), format));
        assert!(decode_picture(&name, &file).is_ok());
        for tenths in 1..10 {
            let truncated = &file[..file.len() * tenths / 10];
            assert_rejected(decode_picture(&name, truncated), "truncated");
            assert_rejected(decode_standalone_animation(&name, truncated), "truncated");
        }
    }
}

#[test]
fn oversized_header_is_rejected_before_pixel_decoding() {
    let mut file = encode_image(create_noise_image(), ImageFormat::Tga);
    file[12..16].fill(0xff);
    assert_rejected(decode_picture("a.tga", &file), "65535x65535");
}

#[test]
fn non_image_content_reports_its_cause() {
    assert_rejected(decode_picture("a.png", b""), "empty");
    assert_rejected(decode_picture("a.png", b"<svg/>"), "not an image");
    assert_rejected(decode_picture("a.png", b"version https://git-lfs.github.com/spec/v1\n"), "Git LFS");
}
