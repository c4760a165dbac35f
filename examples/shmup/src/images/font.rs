//! A 3x5 pixel bitmap font with capital letters and digits.

use std::collections::HashMap;

use sparkfield::Picture;

use super::create_image;

pub struct Font(HashMap<char, Picture>);

impl Font {
    /// The horizontal distance between glyph origins, in pixels.
    pub const ADVANCE: f64 = 4.0;

    /// Parses a font whose first line has each glyph's character above its leftmost column.
    pub(super) fn from_text(text: &str) -> Self {
        let rows: Vec<&str> = text.lines().collect();
        let parse_glyph = |(left, character): (usize, char)| {
            let is_set = |x: i32, y: i32| rows[1 + y as usize].as_bytes()[left + x as usize] == b'#';
            (character, create_image([3, 5], |position| if is_set(position.x, position.y) { u32::MAX } else { 0 }))
        };
        Self(rows[0].char_indices().filter(|(_, character)| *character != ' ').map(parse_glyph).collect())
    }

    pub fn get_glyph(&self, character: char) -> Option<&Picture> {
        self.0.get(&character.to_ascii_uppercase())
    }
}
