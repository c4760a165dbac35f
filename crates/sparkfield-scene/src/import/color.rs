//! Colour parsing.

use sparkfield::Color;

use super::error::ImportError;

/// Parses `#rgb`, `#rgba`, `#rrggbb` or `#rrggbbaa` (the `#` is optional), a CSS name, or a CSS function such as
/// `rgb(255 128 0)`. Case is ignored.
pub fn parse_color(text: &str) -> Result<Color, ImportError> {
    let parsed = csscolorparser::parse(text.trim()).ok().map(|color| color.to_array());
    match parsed {
        Some(channels) if channels.iter().all(|channel| channel.is_finite()) => {
            Ok(Color(channels.map(|channel| channel.clamp(0.0, 1.0))))
        }
        _ => {
            Err(ImportError::new(format!("{text:?} is not a colour")).with_help(match find_closest_color_name(text) {
                Some(name) => format!("did you mean \"{name}\"?"),
                None => {
                    "write \"#rrggbb\", \"#rrggbbaa\" (alpha last), \"#rgb\" or a CSS name such as \"orange\"".into()
                }
            }))
        }
    }
}

fn find_closest_color_name(text: &str) -> Option<&'static str> {
    const MAX_NAME_LENGTH: usize = 24;
    let input = (text.len() <= MAX_NAME_LENGTH && !text.contains('#')).then(|| text.to_lowercase())?;
    let names = csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str());
    let (distance, name) = names.map(|name| (strsim::damerau_levenshtein(&input, name), name)).min()?;
    (distance <= input.len().div_ceil(4)).then_some(name)
}
