//! Palette files.

use sparkfield::{Color, Gradient};

use super::color::parse_color;
use super::error::ImportError;
use super::limits::MAX_COLORS;
use super::still_image::{self, decode_picture};
use super::text::{self, Line, has_extension};
use super::{aseprite, gimp_gradient, riff_palette, swatches};

/// The content of a palette or gradient file.
#[derive(Clone, Debug, PartialEq)]
pub enum Palette {
    /// At least one colour, in file order.
    Colors(Vec<Color>),
    /// A continuous gradient.
    Gradient(Gradient),
}

/// Decodes a `.hex`, GIMP `.gpl`, JASC or RIFF `.pal`, Paint.NET `.txt` or GIMP `.ggr` file, an Aseprite file's palette,
/// or an image of swatches at any scale.
pub fn decode_palette(name: &str, bytes: &[u8]) -> Result<Palette, ImportError> {
    if aseprite::has_signature(bytes) {
        let colors: Vec<[u8; 4]> = aseprite::decode_palette(bytes)?;
        return collect_palette(colors.into_iter().map(|rgba| Ok(Color::from_bytes(rgba))));
    }
    if riff_palette::has_signature(bytes) {
        return collect_palette(riff_palette::decode_colors(bytes)?.map(|rgba| Ok(Color::from_bytes(rgba))));
    }
    if still_image::detect_format(name, bytes).is_some() {
        return collect_palette(swatches::read_swatches(&decode_picture(name, bytes)?).map(Ok));
    }
    if bytes.contains(&0) {
        return Err(ImportError::new("the file is neither an image nor a palette in UTF-8 text")
            .with_help("export it as .hex, .gpl, JASC or RIFF .pal, Paint.NET .txt, .ggr or a PNG strip"));
    }
    let text = text::decode_utf8(bytes);
    let mut lines = text::split_lines(&text).peekable();
    if lines.next_if(|line| line.has_prefix("GIMP Gradient")).is_some() {
        gimp_gradient::parse_gradient(lines).map(Palette::Gradient)
    } else if lines.next_if(|line| line.has_prefix("GIMP Palette")).is_some() {
        parse_gimp_palette(lines)
    } else if lines.next_if(|line| line.has_prefix("JASC-PAL")).is_some() {
        parse_jasc_palette(lines)
    } else {
        parse_hex_list(name, lines)
    }
}

fn collect_palette(colors: impl Iterator<Item = Result<Color, ImportError>>) -> Result<Palette, ImportError> {
    let colors: Vec<Color> = colors.take(MAX_COLORS + 1).collect::<Result<_, _>>()?;
    match colors.len() {
        0 => Err(ImportError::new("the palette has no colours").with_help("add at least one")),
        1..=MAX_COLORS => Ok(Palette::Colors(colors)),
        _ => Err(ImportError::new(format!("the palette has more colours than the limit of {MAX_COLORS}"))
            .with_help("use a shorter list, or an image that is one strip of swatches")),
    }
}

fn parse_gimp_palette<'a>(lines: impl Iterator<Item = Line<'a>> + Clone) -> Result<Palette, ImportError> {
    // An Aseprite extension. Without it, a fourth number is part of the colour's name.
    let has_alpha = lines.clone().any(|line| line.has_prefix("Channels:") && line.text.ends_with("RGBA"));
    let is_color =
        |line: &Line<'_>| !["#", "Name:", "Columns:", "Channels:"].iter().any(|token| line.has_prefix(token));
    collect_palette(lines.filter(is_color).map(|line| parse_decimal_color(line, has_alpha)))
}

fn parse_jasc_palette<'a>(mut lines: impl Iterator<Item = Line<'a>> + Clone) -> Result<Palette, ImportError> {
    let (_version, count_line) = (lines.next(), lines.next());
    count_line
        .ok_or_else(|| ImportError::from_corruption("the header is incomplete"))?
        .check_count(lines.clone().count(), "colours")?;
    collect_palette(lines.map(|line| parse_decimal_color(line, line.text.split_whitespace().count() == 4)))
}

fn parse_decimal_color(line: Line<'_>, has_alpha: bool) -> Result<Color, ImportError> {
    let (channel_count, expected) =
        if has_alpha { (4, "red, green, blue and alpha") } else { (3, "red, green and blue") };
    let mut tokens = line.text.split_whitespace();
    let mut rgba = [u8::MAX; 4];
    for channel in &mut rgba[..channel_count] {
        let value = tokens.next().and_then(|token| token.parse().ok());
        *channel =
            value.ok_or_else(|| line.create_error(expected, "write integers from 0 to 255, separated by spaces"))?;
    }
    Ok(Color::from_bytes(rgba))
}

/// Parses `.hex` and Paint.NET files, which differ in the position of alpha in an eight-digit colour.
fn parse_hex_list<'a>(name: &str, lines: impl Iterator<Item = Line<'a>> + Clone) -> Result<Palette, ImportError> {
    let has_signature =
        lines.clone().any(|line| line.has_prefix(";") && line.text.to_lowercase().contains("paint.net"));
    let is_paint_net = has_signature || has_extension(name, "txt");
    let alpha_is_known = is_paint_net || has_extension(name, "hex");

    let parse_line = move |line: Line<'_>, token: &str| {
        let digits = token.strip_prefix("0x").unwrap_or(token);
        let is_hex = digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        let has_eight_digits = is_hex && digits.len() == 8;
        if has_eight_digits && !alpha_is_known {
            return Err(ImportError::new(format!("the alpha of {token:?} could be its first or its last two digits"))
                .with_line(line.number)
                .with_help("use the extension .hex (alpha last) or .txt (alpha first)"));
        }
        let help = "write one colour per line, such as ff8000";
        // Four digits are more likely a truncated line than `rgba`.
        let parsed = parse_color(digits).ok().filter(|_| !(digits.len() == 4 && is_hex));
        let mut color = parsed.ok_or_else(|| line.create_error("a hex colour", help))?;
        if has_eight_digits && is_paint_net {
            color.0.rotate_left(1);
        }
        Ok(color)
    };
    collect_palette(lines.filter(|line| line.text != "#" && !line.has_prefix("# ")).filter_map(|line| {
        let uncommented = line.text.split(';').next()?.split("//").next()?.trim();
        (!uncommented.is_empty()).then(|| parse_line(line, uncommented))
    }))
}
