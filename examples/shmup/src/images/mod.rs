//! The game's images, generated at startup procedurally and from the text files in `assets/`.

mod font;
mod glass;
mod landscape;
mod models;

pub use font::Font;
pub use glass::GlassImages;
pub use landscape::ParallaxLayer;
pub use models::ModelImages;
use sparkfield::Picture;
use sparkfield::glam::{IVec2, UVec2};

pub struct GameImages {
    pub ship: ModelImages,
    pub drone: ModelImages,
    pub gunship: ModelImages,
    pub boss: ModelImages,
    pub bolt: ModelImages,
    pub orb: ModelImages,
    pub cell: ModelImages,
    pub crystal: GlassImages,
    pub bubble: GlassImages,
    pub landscape: Vec<ParallaxLayer>,
    pub font: Font,
}

impl GameImages {
    pub fn new() -> Self {
        Self {
            ship: ModelImages::from_text(include_str!("../../assets/ship.txt")),
            drone: ModelImages::from_mirrored_text(include_str!("../../assets/drone.txt")),
            gunship: ModelImages::from_mirrored_text(include_str!("../../assets/gunship.txt")),
            boss: ModelImages::from_mirrored_text(include_str!("../../assets/boss.txt")),
            bolt: ModelImages::from_mirrored_text(include_str!("../../assets/bolt.txt")),
            orb: ModelImages::from_mirrored_text(include_str!("../../assets/orb.txt")),
            cell: ModelImages::from_mirrored_text(include_str!("../../assets/cell.txt")),
            crystal: GlassImages::create_crystal(),
            bubble: GlassImages::create_bubble(),
            landscape: landscape::create_layers(),
            font: Font::from_text(include_str!("../../assets/font.txt")),
        }
    }
}

/// Creates an image of `size` pixels from `get_color`, which returns `0xRRGGBBAA`.
fn create_image(size: impl Into<UVec2>, get_color: impl Fn(IVec2) -> u32) -> Picture {
    let compute_texel =
        |position: UVec2| get_color(position.as_ivec2()).to_be_bytes().map(|channel| u16::from(channel) * 257);
    Picture::from_fn(size.into(), compute_texel).expect("the game's images are within the size limit")
}

/// Converts `0xRRGGBB` to opaque `0xRRGGBBAA`, and `None` to transparent black.
fn to_opaque(color: impl Into<Option<u32>>) -> u32 {
    color.into().map_or(0, |rgb| rgb << 8 | 0xff)
}
