//! Ships and projectiles, from text with one character per pixel. Edge shading and outlines are generated.

use sparkfield::Picture;
use sparkfield::glam::{IVec2, UVec2};

use super::{create_image, to_opaque};

const OUTLINE_COLOR: u32 = 0x090916;
/// Each material's characters from dark to light, and its shades, which extend one step further at both ends.
const MATERIALS: [(&str, &[u32]); 4] = [
    ("1234", &[0x141830, 0x272f4f, 0x424f78, 0x6f80ab, 0xa9b9d8, 0xdfe9f7]),
    ("abc", &[0x2e0f26, 0x5e1632, 0x9c223c, 0xd8433c, 0xff9260]),
    ("pqr", &[0x1c1230, 0x38215a, 0x5c358a, 0x8c55b8, 0xc996e6]),
    ("gh", &[0x0e3438, 0x1a6660, 0x32a884, 0x9cecb0]),
];
const EMISSIVE_COLORS: [(char, u32); 4] = [('C', 0x30c8ff), ('M', 0xff2a80), ('Y', 0xffa030), ('W', 0xffffff)];

pub struct ModelImages {
    pub base: Picture,
    /// Drawn over `base` at an intensity above 1, so that only these pixels glow.
    pub emissive: Picture,
}

impl ModelImages {
    pub fn from_text(text: &str) -> Self {
        Self::from_rows(text.lines().collect())
    }

    /// Creates a vertically symmetric model. `text` contains the top half and the middle row.
    pub fn from_mirrored_text(text: &str) -> Self {
        Self::from_rows(text.lines().chain(text.lines().rev().skip(1)).collect())
    }

    fn from_rows(rows: Vec<&str>) -> Self {
        let size = UVec2::new(rows.iter().map(|row| row.len()).max().unwrap_or(0) as u32, rows.len() as u32) + 2;
        let get_symbol = |position: IVec2| {
            let position = UVec2::try_from(position - 1).ok()?;
            rows.get(position.y as usize)?.chars().nth(position.x as usize).filter(|&symbol| symbol != '.')
        };
        let sample_material = |position: IVec2| {
            let symbol = get_symbol(position)?;
            let (level, shades) =
                MATERIALS.iter().find_map(|(symbols, shades)| Some((symbols.find(symbol)?, shades)))?;
            let is_edge = |direction: IVec2| usize::from(get_symbol(position + direction) != Some(symbol));
            Some(shades[1 + level + is_edge(IVec2::NEG_Y) - is_edge(IVec2::Y)])
        };
        let sample_outline = |position: IVec2| {
            let directions = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
            directions.iter().any(|direction| sample_material(position + *direction).is_some()).then_some(OUTLINE_COLOR)
        };
        let sample_emissive = |position: IVec2| {
            EMISSIVE_COLORS.iter().find(|entry| Some(entry.0) == get_symbol(position)).map(|entry| entry.1)
        };
        Self {
            base: create_image(size, |position| to_opaque(sample_material(position).or(sample_outline(position)))),
            emissive: create_image(size, |position| to_opaque(sample_emissive(position))),
        }
    }
}
