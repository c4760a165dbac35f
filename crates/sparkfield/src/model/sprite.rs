//! Sprites, which are the only input of every target.

use glam::{DVec2, Vec2};

use super::color::Color;
use super::control::{Control, Pose};
use super::image::Picture;
use super::shape::Shape;
use crate::constants::{ENCODING_ALPHA, ENCODING_HEIGHT, ENCODING_RG, ENCODING_SPLIT};

/// An image or a shape, with a pose in the world and one target.
///
/// The host passes every sprite in every frame. One with a NaN or infinite value, or a size of zero, is skipped and
/// counted.
#[derive(Clone, Debug, PartialEq)]
pub struct Sprite {
    /// The position of its centre, in world pixels.
    pub position: DVec2,
    /// Width and height in world pixels.
    pub size: Vec2,
    /// Degrees counter-clockwise. Its directions and offsets rotate with it.
    pub rotation: f32,
    /// Mirrors it horizontally, including its directions and offsets.
    pub flip_x: bool,
    /// Mirrors it vertically, including its directions and offsets.
    pub flip_y: bool,
    /// Multiplies its emission, steering, offsets or colour.
    pub opacity: f32,
    /// If true, its position and size are in view pixels from the view's top left, independent of the camera.
    pub fixed_to_view: bool,
    /// Its image or shape.
    pub source: SpriteSource,
    /// The target that it is drawn into, with the settings for that target.
    pub target: Target,
}

impl Sprite {
    /// Creates an unrotated, fully opaque sprite.
    pub fn new(source: impl Into<SpriteSource>, position: DVec2, size: Vec2, target: impl Into<Target>) -> Self {
        Self {
            position,
            size,
            rotation: 0.0,
            flip_x: false,
            flip_y: false,
            opacity: 1.0,
            fixed_to_view: false,
            source: source.into(),
            target: target.into(),
        }
    }

    /// Returns its position, size and rotation, which are the next frame's [`Control::from`].
    pub fn get_pose(&self) -> Pose {
        Pose { position: self.position, size: self.size, rotation: self.rotation }
    }
}

/// A sprite's image or shape.
#[derive(Clone, Debug, PartialEq)]
pub enum SpriteSource {
    /// A built-in shape.
    Shape(Shape),
    /// An image whose channels the target interprets: as control texels, offsets or colours.
    Image(Picture),
    /// Any image, used as coverage: its alpha, or its brightness if it is fully opaque.
    Mask(Picture),
}

/// The target that a sprite is drawn into.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// Emits and steers particles.
    Control(Control),
    /// Distorts the image.
    Distortion(Distortion),
    /// Is drawn as colour.
    Scene(Scenery),
    /// Refracts what is behind it.
    Glass(Glass),
}

macro_rules! impl_from_variant {
    ($($outer:ident::$variant:ident($inner:ty)),*) => {$(
        impl From<$inner> for $outer {
            fn from(inner: $inner) -> Self {
                Self::$variant(inner)
            }
        }
    )*};
}
impl_from_variant!(
    SpriteSource::Shape(Shape),
    Target::Control(Control),
    Target::Distortion(Distortion),
    Target::Scene(Scenery),
    Target::Glass(Glass)
);

/// A distortion sprite's settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Distortion {
    /// The source of its offsets.
    pub warp: Warp,
    /// The maximum offset in world pixels along the sprite's x and y axes. It may be negative.
    pub strength: Vec2,
    /// It neither distorts nor samples anything nearer than this. With `None`, it distorts everything.
    pub depth: Option<f32>,
}

/// The source of a distortion sprite's offsets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Warp {
    /// The sprite's image or shape.
    Map(Encoding),
    /// A ring of outward offsets with a cosine profile. It overrides the sprite's size.
    Wave {
        /// The radius of the crest, in world pixels.
        radius: f32,
        /// The distance from the crest at which the offset reaches 0, on each side.
        width: f32,
    },
    /// Scrolling noise, weighted by the sprite's image or shape.
    Haze {
        /// The width of a noise cell in world pixels.
        scale: f32,
        /// The noise's offset, in world pixels along the sprite's axes.
        scroll: Vec2,
    },
}

/// How an image's channels encode offsets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum Encoding {
    /// R and G are signed x and y, neutral at 127 and 128, weighted by alpha.
    #[default]
    Rg = ENCODING_RG,
    /// R left, G right, B up, A down.
    Split = ENCODING_SPLIT,
    /// Alpha only.
    Alpha = ENCODING_ALPHA,
    /// The gradient of the brightness, per world pixel.
    Height = ENCODING_HEIGHT,
}

/// A scene sprite's settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scenery {
    /// Multiplies its colours.
    pub tint: Color,
    /// Multiplies its linear colour. Above 1 is HDR.
    pub intensity: f32,
    /// Selects additive blending instead of alpha blending.
    pub additive: bool,
    /// Magnifies its image with bilinear filtering. Otherwise its pixels stay sharp.
    pub smooth: bool,
    /// Larger is further away. At equal depths, later sprites are in front.
    pub depth: f32,
    /// The fraction of the camera's movement by which it scrolls: 1 is fixed in the world, and 0 never scrolls.
    pub parallax: Vec2,
}

impl Default for Scenery {
    fn default() -> Self {
        Self { tint: Color::WHITE, intensity: 1.0, additive: false, smooth: false, depth: 0.0, parallax: Vec2::ONE }
    }
}

/// A glass object's settings. The sprite's source is its offset map.
#[derive(Clone, Debug, PartialEq)]
pub struct Glass {
    /// How the map encodes offsets.
    pub encoding: Encoding,
    /// The maximum offset in world pixels along the sprite's x and y axes.
    pub strength: Vec2,
    /// Its coverage. The default is the map's alpha or shape.
    pub mask: Option<Picture>,
    /// A colour image that is drawn on top: highlights, rims, labels.
    pub beauty: Option<Picture>,
    /// Multiplies the refracted colour.
    pub tint: Color,
    /// The radius of its blur in world pixels.
    pub frost: f32,
    /// Larger is further away. Nearer glass refracts further glass.
    pub depth: f32,
}

impl Default for Glass {
    fn default() -> Self {
        let strength = Vec2::splat(8.0);
        Self { encoding: Encoding::Rg, strength, mask: None, beauty: None, tint: Color::WHITE, frost: 0.0, depth: 0.0 }
    }
}
