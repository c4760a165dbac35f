use image::{ImageFormat, imageops};
use proptest::prelude::*;
use sparkfield::{Color, Gradient};
use sparkfield_scene::import::{MAX_COLORS, Palette, decode_palette, parse_color};

use super::*;

fn decode_colors(name: &str, file: impl AsRef<[u8]>) -> Vec<[u8; 4]> {
    match decode_palette(name, file.as_ref()).unwrap() {
        Palette::Colors(colors) => colors.into_iter().map(Color::to_bytes).collect(),
        other => panic!("{other:?} is not a list of colours"),
    }
}

fn decode_gradient(segments: &[&str]) -> Gradient {
    let file = format!("GIMP Gradient\nName: Test\n{}\n{}\n", segments.len(), segments.join("\n"));
    match decode_palette("a.ggr", file.as_bytes()).unwrap() {
        Palette::Gradient(gradient) => gradient,
        other => panic!("{other:?} is not a gradient"),
    }
}

fn encode_swatches(columns: usize, colors: &[[u8; 4]], [x_scale, y_scale]: [u32; 2]) -> Vec<u8> {
    let small = create_image(columns, colors);
    encode_image(
        imageops::resize(&small, small.width() * x_scale, small.height() * y_scale, imageops::Nearest),
        ImageFormat::Png,
    )
}

/// Returns a file name and the text of `colors` for every text format.
pub fn create_text_files(colors: &[[u8; 4]]) -> [(&'static str, String); 4] {
    let format_lines = |line: fn([u8; 4]) -> String| colors.iter().map(|&color| line(color) + "\n").collect::<String>();
    [
        ("a.hex", format_lines(|[r, g, b, _]| format!("{r:02x}{g:02x}{b:02x}"))),
        ("a.TXT", format!("; colours\n{}", format_lines(|[r, g, b, _]| format!("FF{r:02X}{g:02X}{b:02X}")))),
        (
            "a.gpl",
            format!("GIMP Palette\nName: A\n#\n{}", format_lines(|[r, g, b, _]| format!("{r:3} {g:3} {b:3}\t12 Café"))),
        ),
        ("a.pal", format!("JASC-PAL\n0100\n{}\n{}", colors.len(), format_lines(|[r, g, b, _]| format!("{r} {g} {b}")))),
    ]
}

/// Encodes a RIFF palette, with an odd-sized chunk before its colours.
pub fn encode_riff(colors: &[[u8; 4]]) -> Vec<u8> {
    let entries: Vec<u8> = colors.iter().flat_map(|&[r, g, b, _]| [r, g, b, 0]).collect();
    let encode_length = |length: usize| (length as u32).to_le_bytes();
    let body = [
        &b"PAL note\x01\0\0\0a\0data"[..],
        &encode_length(entries.len() + 4),
        &[0, 3, colors.len() as u8, 0],
        &entries,
    ]
    .concat();
    [b"RIFF", &encode_length(body.len()), &body[..]].concat()
}

#[test]
fn truncated_riff_palette_is_rejected() {
    let file = encode_riff(&[RED, BLUE]);
    (12..file.len()).for_each(|length| assert_rejected(decode_palette("a.pal", &file[..length]), "truncated"));
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn every_format_decodes_to_same_colors(
        rgb in prop::collection::vec(any::<[u8; 3]>(), 1..12),
        bom in prop::sample::select(&["", "\u{feff}"][..]),
        line_end in prop::sample::select(&["\n", "\r\n", "\r", " \n\n"][..]),
        scale in prop::sample::select(&[1, 8, 32][..]),
    ) {
        let expected: Vec<_> = rgb.into_iter().map(|[r, g, b]| [r, g, b, 255]).collect();
        for (name, text) in create_text_files(&expected) {
            prop_assert_eq!(&decode_colors(name, bom.to_owned() + &text.replace('\n', line_end)), &expected);
        }
        prop_assert_eq!(&decode_colors("a.pal", encode_riff(&expected)), &expected);
        prop_assert_eq!(decode_colors("a.png", encode_swatches(expected.len(), &expected, [scale; 2])), expected);
    }

    #[test]
    fn hex_color_round_trips(rgba: u32) {
        prop_assert_eq!(parse_color(&format!("#{rgba:08X}")).unwrap(), Color::hex(rgba));
        prop_assert_eq!(parse_color(&format!("#{:06x}", rgba >> 8)).unwrap(), Color::hex(rgba | 0xff));
    }

    #[test]
    fn gimp_segment_stops_are_sorted_and_keep_endpoint_colors(
        middle in 0.0..=1.0_f32, curve in 0..6, color_mode in 0..3,
    ) {
        let stops = decode_gradient(&[&format!("0 {middle} 1  1 0 0 1  0 0 1 0  {curve} {color_mode}")]).stops;
        prop_assert!(stops.is_sorted_by_key(|stop| stop.position));
        prop_assert_eq!([stops[0], stops[stops.len() - 1]].map(|stop| stop.color.to_bytes()), [RED, [0, 0, 255, 0]]);
    }
}

#[test]
fn alpha_is_last_in_hex_and_first_in_paint_net() {
    assert_eq!(decode_colors("a.hex", "11223344"), [[0x11, 0x22, 0x33, 0x44]]);
    assert_eq!(decode_colors("a.txt", "11223344"), [[0x22, 0x33, 0x44, 0x11]]);
    assert_eq!(decode_colors("a.hex", ";paint.net Palette File\n11223344"), [[0x22, 0x33, 0x44, 0x11]]);
    assert_eq!(decode_colors("a.gpl", "GIMP Palette\nChannels: RGBA\n1 2 3 4 Name"), [[1, 2, 3, 4]]);
    assert_rejected(decode_palette("a.colours", b"11223344"), "first or its last");
}

#[test]
fn swatches_may_be_repeated_vertical_non_square_or_a_grid() {
    let doubled = [RED, RED, BLUE, BLUE];
    assert_eq!(decode_colors("a.png", encode_swatches(4, &doubled, [8, 8])), doubled);
    assert_eq!(decode_colors("a.png", encode_swatches(1, &doubled, [8, 8])), doubled);
    assert_eq!(
        decode_colors("a.png", encode_swatches(3, &[RED, GREEN, TRANSPARENT], [3, 20])),
        [RED, GREEN, TRANSPARENT]
    );
    assert_eq!(
        decode_colors("a.png", encode_swatches(2, &[RED, GREEN, BLUE, TRANSPARENT], [4, 4])),
        [RED, GREEN, BLUE]
    );
}

#[test]
fn gimp_gradient_applies_midpoints_curves_and_hue_directions() {
    let halves = decode_gradient(&["0 0.1 0.5  0 0 0 1  1 1 1 1  0 0", "0.5 0.75 1  0 0 0 1  1 1 1 1  3 0  0 0"]);
    for (at, gray) in [(0.05, 0.25), (0.1, 0.5), (0.3, 0.75), (0.5, 0.0), (0.75, 0.75_f32.sqrt()), (1.0, 1.0)] {
        assert!((halves.sample_color(at).0[0] - gray).abs() < 0.002, "at {at}");
    }
    let sample_hue = |direction| {
        decode_gradient(&[&format!("0 0.5 1  1 0 0 1  1 0 0 1  0 {direction}")]).sample_color(1.0 / 3.0).to_bytes()
    };
    assert_eq!([sample_hue(1), sample_hue(2)], [GREEN, BLUE]);
}

#[test]
fn invalid_palette_reports_its_line() {
    let decode_text = |name, text: &str| decode_palette(name, text.as_bytes());
    assert_rejected(decode_text("a.hex", "ff0000\r\n\r\nff00zz"), "line 3: expected a hex colour");
    assert_rejected(decode_text("a.hex", "ff0000\nff00"), "line 2:");
    assert_rejected(decode_text("a.gpl", "GIMP Palette\n0 0 256"), "line 2:");
    assert_rejected(decode_text("a.pal", "JASC-PAL\n0100\n2\n1 2 3"), "declares 2 colours but contains 1");
    assert_rejected(decode_text("a.ggr", "GIMP Gradient\n1\n0 nan 1 0 0 0 1 1 1 1 1 0 0"), "line 3:");
    assert_rejected(decode_text("a.hex", ""), "no colours");
    assert_rejected(decode_text("a.hex", &"000000\n".repeat(MAX_COLORS + 1)), "limit");
}

#[test]
fn color_syntax_variants_are_parsed() {
    for text in ["#F00", "#f00f", "ff0000", " Red ", "rgb(255, 0, 0)"] {
        assert_eq!(parse_color(text).unwrap().to_bytes(), RED, "{text}");
    }
    assert_eq!(parse_color("ornage").unwrap_err().help.unwrap(), "did you mean \"orange\"?");
    for text in ["", "#12345", "#ééé", "rgb(nan, 0, 0)"] {
        assert_rejected(parse_color(text), "not a colour");
    }
}
