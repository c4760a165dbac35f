use sparkfield::Color;
use sparkfield_scene::import::{Palette, decode_palette, decode_picture};

use super::*;

const VISIBLE: u16 = 1;
const BACKGROUND: u16 = 8;
const REFERENCE: u16 = 64;

fn encode_words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn encode_block(kind: u16, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [&(body.len() as u32 + 6).to_le_bytes()[..], &kind.to_le_bytes(), &body].concat()
}

/// Encodes a 2x1 sprite whose frame `k` lasts `50 (k + 1)` ms.
fn encode_file(color_depth: u16, frames: &[&[Vec<u8>]]) -> Vec<u8> {
    let mut file = encode_words(&[0, 0, 0xA5E0, frames.len() as u16, 2, 1, color_depth, 1]);
    file.resize(128, 0);
    for (chunks, k) in frames.iter().zip(1..) {
        file.extend(encode_block(0xF1FA, &[&encode_words(&[chunks.len() as u16, 50 * k, 0, 0, 0]), &chunks.concat()]));
    }
    file
}

fn encode_layer(flags: u16, level: u16, blend: u16) -> Vec<u8> {
    encode_block(0x2004, &[&encode_words(&[flags, 0, level, 0, 0, blend, 255, 0, 0])])
}

fn encode_cel(layer: u16, x: i16, opacity: u8, z: i16, kind: u16, body: &[u8]) -> Vec<u8> {
    encode_block(
        0x2005,
        &[&encode_words(&[layer, x as u16, 0]), &[opacity], &encode_words(&[kind, z as u16]), &[0; 5], body],
    )
}

fn encode_image_cel(layer: u16, x: i16, opacity: u8, z: i16, two_pixels: &[u8]) -> Vec<u8> {
    encode_cel(layer, x, opacity, z, 2, &compress_after(encode_words(&[2, 1]), two_pixels))
}

fn encode_solid_cel(layer: u16, color: [u8; 4]) -> Vec<u8> {
    encode_image_cel(layer, 0, 255, 0, [color; 2].as_flattened())
}

fn encode_linked_cel(layer: u16, frame: u16) -> Vec<u8> {
    encode_cel(layer, 0, 255, 0, 1, &encode_words(&[frame]))
}

fn encode_tag(name: &str, from: u16, to: u16, direction: u8) -> Vec<u8> {
    let name = [&encode_words(&[name.len() as u16]), name.as_bytes()].concat();
    encode_block(0x2018, &[&encode_words(&[1, 0, 0, 0, 0, from, to]), &[direction], &[0; 12], &name])
}

fn encode_palette(colors: &[[u8; 4]]) -> Vec<u8> {
    encode_palette_range(colors.len() as u16, 0, colors)
}

fn encode_palette_range(color_count: u16, first_index: u16, colors: &[[u8; 4]]) -> Vec<u8> {
    let last_index = first_index + colors.len() as u16 - 1;
    let entries: Vec<u8> = colors.iter().flat_map(|color| [&[0, 0], &color[..]].concat()).collect();
    encode_block(0x2019, &[&encode_words(&[color_count, 0, first_index, 0, last_index, 0, 0, 0, 0, 0]), &entries])
}

const FLIP_X: u32 = 1 << 31;
const FLIP_Y: u32 = 1 << 30;
const FLIP_DIAGONAL: u32 = 1 << 29;
const EXTERNAL_TILES: u16 = 1;
const EMBEDDED_TILES: u16 = 2;
const TILE_0_IS_EMPTY: u16 = 4;

/// Encodes a 4x2 sprite with two 2x2 tiles, and one row of `tiles` at `x`. Tile 0 is blue.
fn encode_tilemap_file(tileset_flags: u16, second_tile: [[u8; 4]; 4], x: i16, tiles: &[u32]) -> Vec<u8> {
    let pixels = compress_after(Vec::new(), [[BLUE; 4], second_tile].as_flattened().as_flattened());
    let tileset_header = encode_words(&[7, 0, tileset_flags, 0, 2, 0, 2, 2, 1]);
    let tileset = encode_block(0x2023, &[&tileset_header, &[0; 16], &(pixels.len() as u32).to_le_bytes(), &pixels]);
    let layer = encode_block(0x2004, &[&encode_words(&[VISIBLE, 2, 0, 0, 0, 0, 255, 0, 0, 7, 0])]);
    let encode_dwords = |values: &[u32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
    let masks = encode_dwords(&[FLIP_DIAGONAL - 1, FLIP_X, FLIP_Y, FLIP_DIAGONAL]);
    let cel_header = [encode_words(&[tiles.len() as u16, 1, 32]), masks, vec![0; 10]].concat();
    let cel = encode_cel(0, x, 255, 0, 3, &compress_after(cel_header, &encode_dwords(tiles)));
    let mut file = encode_file(32, &[&[tileset, layer, cel]]);
    file[8..12].copy_from_slice(&encode_words(&[4, 2]));
    file
}

pub fn encode_two_tiles() -> Vec<u8> {
    encode_tilemap_file(EMBEDDED_TILES, [RED; 4], 0, &[0, 1 | FLIP_X])
}

fn blend_layers(mode: u16, backdrop: [u8; 4], source: [u8; 4]) -> [u8; 4] {
    let layers = [encode_layer(VISIBLE, 0, 0), encode_layer(VISIBLE, 0, mode)];
    render_chunks(32, &[layers, [encode_solid_cel(0, backdrop), encode_solid_cel(1, source)]].concat())[0]
}

fn render_chunks(color_depth: u16, chunks: &[Vec<u8>]) -> Vec<[u8; 4]> {
    read_pixels(&decode_picture("a.aseprite", &encode_file(color_depth, &[chunks])).unwrap())
}

pub fn encode_three_frames() -> Vec<u8> {
    let first = [
        encode_palette(&[BLUE, RED]),
        encode_layer(VISIBLE, 0, 0),
        encode_tag("back", 0, 1, 1),
        encode_tag("sway", 0, 2, 2),
        encode_solid_cel(0, RED),
    ];
    encode_file(32, &[&first, &[encode_solid_cel(0, GREEN)], &[encode_linked_cel(0, 0)]])
}

#[test]
fn frames_durations_tags_and_linked_cels_are_decoded() {
    let animation = decode_standalone_animation("a.ase", &encode_three_frames()).unwrap();
    assert_eq!(read_frames(&animation), [[RED; 2], [GREEN; 2], [RED; 2]]);
    assert_eq!(animation.durations, [0.05, 0.1, 0.15]);
    let tags: Vec<_> = animation.tags.iter().map(|tag| (&*tag.name, &*tag.frames)).collect();
    assert_eq!(tags, [("back", &[1, 0][..]), ("sway", &[0, 1, 2, 1])]);
}

#[test]
fn rgba_file_provides_its_palette() {
    let expected = Palette::Colors([BLUE, RED].map(Color::from_bytes).into());
    assert_eq!(decode_palette("a.aseprite", &encode_three_frames()).unwrap(), expected);
}

#[test]
fn hidden_groups_and_reference_layers_are_skipped() {
    let layers = [
        encode_layer(VISIBLE, 0, 0),
        encode_layer(0, 0, 0),
        encode_layer(VISIBLE, 1, 0),
        encode_layer(VISIBLE | REFERENCE, 0, 0),
    ];
    assert_eq!(
        render_chunks(
            32,
            &[&layers[..], &[encode_solid_cel(0, RED), encode_solid_cel(2, GREEN), encode_solid_cel(3, BLUE)]].concat()
        ),
        [RED; 2]
    );
}

#[test]
fn cel_position_opacity_and_z_index_are_applied() {
    let render_over_red = |top: Vec<u8>| {
        render_chunks(32, &[encode_layer(VISIBLE, 0, 0), encode_layer(VISIBLE, 0, 0), encode_solid_cel(0, RED), top])
    };
    let top = [GREEN, BLUE].concat();
    assert_eq!(render_over_red(encode_image_cel(1, -1, 255, 0, &top)), [BLUE, RED]);
    assert_eq!(render_over_red(encode_image_cel(1, 1, 51, 0, &top)), [RED, [204, 51, 0, 255]]);
    assert_eq!(render_over_red(encode_image_cel(1, 0, 255, -1, &top)), [RED; 2]);
}

#[test]
fn layer_blend_modes_are_applied() {
    let (multiply, screen, difference, luminosity, addition) = (1, 2, 10, 15, 16);
    let render_blended = |mode| blend_layers(mode, [200, 100, 50, 255], [102, 102, 102, 255]);
    assert_eq!(render_blended(multiply), [80, 40, 20, 255]);
    assert_eq!(render_blended(screen), [222, 162, 132, 255]);
    assert_eq!(render_blended(difference), [98, 2, 52, 255]);
    assert_eq!(render_blended(addition), [255, 202, 152, 255]);
    // The backdrop's luminosity is 124.5, so each channel decreases by 22.5.
    let [r, g, b, _] = render_blended(luminosity).map(f32::from);
    assert!([r - 177.5, g - 77.5, b - 27.5].iter().all(|error| error.abs() <= 0.5));
}

#[test]
fn blend_over_translucent_layer_is_weighted_by_both_alphas() {
    let multiply = 1;
    // The product is black, with the weight `b + (1 - b) b s`: 0.36 and 0.28. The second pixel is 5/6 source colour.
    assert_eq!(blend_layers(multiply, [0, 0, 0, 51], [250, 250, 250, 255]), [160, 160, 160, 255]);
    assert_eq!(blend_layers(multiply, [0, 0, 0, 51], [240, 240, 240, 128]), [144, 144, 144, 153]);
    assert_eq!(blend_layers(multiply, TRANSPARENT, [9, 8, 7, 6]), [9, 8, 7, 6]);
}

#[test]
fn hue_and_saturation_keep_a_channel_that_ties_with_green_for_the_minimum() {
    let (hue, saturation) = (12, 13);
    // The reference has a saturation of 100 and a luminosity of 124.75.
    let reference = [180, 105, 80, 255];
    for (color, expected) in [
        // Rescaled to (100, 0, 50), (40, 0, 100), (100, 40, 0) and (0, 100, 0).
        ([220, 20, 120, 255], [189, 89, 139, 255]),
        ([40, 40, 200, 255], [141, 101, 201, 255]),
        ([200, 40, 40, 255], [171, 111, 71, 255]),
        ([40, 200, 40, 255], [65, 165, 65, 255]),
    ] {
        assert_eq!(blend_layers(hue, reference, color), expected, "{color:?}");
    }
    // Rescaled to (90, 0, 100), and shifted to the backdrop's luminosity of 95.5.
    assert_eq!(blend_layers(saturation, [90, 90, 140, 255], reference), [147, 57, 157, 255]);
}

#[test]
fn group_is_composited_before_its_opacity_and_blend_mode_apply() {
    let render_group = |header_flags: u8, mode: u16, opacity: u16| {
        let group = encode_block(0x2004, &[&encode_words(&[VISIBLE, 1, 0, 0, 0, mode, opacity, 0, 0])]);
        let layers = [encode_layer(VISIBLE, 0, 0), group, encode_layer(VISIBLE, 1, 0), encode_layer(VISIBLE, 1, 0)];
        let members =
            [(2, GREEN), (3, BLUE)].map(|(layer, color)| encode_image_cel(layer, 1, 255, 0, &color.repeat(2)));
        let mut file = encode_file(32, &[&[&layers[..], &[encode_solid_cel(0, RED)], &members].concat()]);
        file[14] = header_flags;
        read_pixels(&decode_picture("a.aseprite", &file).unwrap())
    };
    let (normal, addition) = (0, 16);
    assert_eq!(render_group(3, normal, 51), [RED, [204, 0, 51, 255]]);
    assert_eq!(render_group(3, addition, 255), [RED, [255, 0, 255, 255]]);
    assert_eq!(render_group(1, addition, 0), [RED, BLUE]);
}

#[test]
fn background_layer_stays_beneath_any_z_index() {
    let layers = [encode_layer(VISIBLE | BACKGROUND, 0, 0), encode_layer(VISIBLE, 0, 0)];
    let cels = [encode_solid_cel(0, RED), encode_image_cel(1, 1, 255, -5, &BLUE.repeat(2))];
    assert_eq!(render_chunks(32, &[layers, cels].concat()), [RED, BLUE]);
}

#[test]
fn partial_palette_chunk_changes_only_its_range() {
    let first =
        [encode_palette(&[BLUE, RED, RED]), encode_layer(VISIBLE, 0, 0), encode_image_cel(0, 0, 255, 0, &[1, 2])];
    let second = [encode_palette_range(3, 2, &[GREEN]), encode_linked_cel(0, 0)];
    let file = encode_file(8, &[&first, &second, &[encode_linked_cel(0, 0)]]);
    let animation = decode_standalone_animation("a.aseprite", &file).unwrap();
    assert_eq!(read_frames(&animation), [[RED, RED], [RED, GREEN], [RED, GREEN]]);
}

#[test]
fn long_and_six_bit_palettes_are_decoded() {
    let decode_chunk = |chunk| decode_palette("a.aseprite", &encode_file(32, &[&[chunk]])).unwrap();
    let colors: Vec<[u8; 4]> = (0..300_u16).map(|index| [index as u8, (index >> 8) as u8, 0, 255]).collect();
    assert_eq!(
        decode_chunk(encode_palette(&colors)),
        Palette::Colors(colors.into_iter().map(Color::from_bytes).collect())
    );
    let six_bit_chunk = encode_block(0x0011, &[&[1, 0, 0, 1, 63, 21, 0]]);
    assert_eq!(decode_chunk(six_bit_chunk), Palette::Colors(vec![Color::from_bytes([255, 85, 0, 255])]));
}

#[test]
fn tilemap_is_drawn_with_its_flips_offset_and_empty_tiles() {
    let [a, b, c, d] = [1, 2, 3, 4].map(|red| [red, 0, 0, 255]);
    let render_tiles = |flags, x, tiles: &[u32]| {
        decode_picture("a.aseprite", &encode_tilemap_file(flags, [a, b, c, d], x, tiles))
            .map(|image| read_pixels(&image))
    };
    let (flags, empty) = (EMBEDDED_TILES | TILE_0_IS_EMPTY, TRANSPARENT);
    assert_eq!(render_tiles(flags, 0, &[1, 1 | FLIP_X]).unwrap(), [a, b, b, a, c, d, d, c]);
    assert_eq!(render_tiles(flags, 0, &[1 | FLIP_Y, 1 | FLIP_DIAGONAL | FLIP_X]).unwrap(), [c, d, c, a, a, b, d, b]);
    assert_eq!(render_tiles(flags, -1, &[1, 0, 1]).unwrap(), [b, empty, empty, a, d, empty, empty, c]);
    assert_eq!(render_tiles(EMBEDDED_TILES, 0, &[0, u32::MAX]).unwrap(), [BLUE, BLUE, empty, empty].repeat(2));
    assert_rejected(render_tiles(EXTERNAL_TILES, 0, &[1]), "in another file");
}

#[test]
fn transparent_index_is_opaque_only_on_background_layer() {
    let render_indexed = |flags| {
        render_chunks(
            8,
            &[encode_palette(&[BLUE, RED]), encode_layer(flags, 0, 0), encode_image_cel(0, 0, 255, 0, &[0, 1])],
        )
    };
    assert_eq!(render_indexed(VISIBLE), [[0, 0, 255, 0], RED]);
    assert_eq!(render_indexed(VISIBLE | BACKGROUND), [BLUE, RED]);
}

#[test]
fn grayscale_file_preserves_alpha() {
    let chunks = [encode_layer(VISIBLE, 0, 0), encode_image_cel(0, 0, 255, 0, &[10, 255, 200, 30])];
    assert_eq!(render_chunks(16, &chunks), [[10, 10, 10, 255], [200, 200, 200, 30]]);
}

#[test]
fn grayscale_file_draws_hue_layer_as_normal() {
    let layers = [encode_layer(VISIBLE, 0, 0), encode_layer(VISIBLE, 0, 12)];
    let cels = [(0, 10), (1, 200)].map(|(layer, gray)| encode_image_cel(layer, 0, 255, 0, &[gray, 255, gray, 255]));
    assert_eq!(render_chunks(16, &[layers, cels].concat()), [[200, 200, 200, 255]; 2]);
}

#[test]
fn corrupt_and_unsupported_files_are_rejected() {
    let decode_chunk =
        |chunk| decode_standalone_animation("a.aseprite", &encode_file(32, &[&[encode_layer(VISIBLE, 0, 0), chunk]]));
    assert_rejected(decode_chunk(encode_solid_cel(1, RED)), "no layer");
    assert_rejected(decode_chunk(encode_linked_cel(0, 0)), "no image");
    assert_rejected(decode_chunk(encode_image_cel(0, 0, 255, 0, &RED)), "pixel data is incomplete");
    assert_rejected(decode_chunk(encode_cel(0, 0, 255, 0, 3, &encode_words(&[32; 16]))), "no tileset");
    let complete = encode_three_frames();
    (6..complete.len()).for_each(|length| {
        assert_rejected(decode_standalone_animation("a.aseprite", &complete[..length]), "truncated")
    });
}
