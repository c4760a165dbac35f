//! What content can draw, so that its pipelines are compiled when it loads and not while it plays.

use std::borrow::Borrow;

use super::control::{Collision, Control};
use super::error::SetupError;
use super::image::Picture;
use super::image_set::ImageSet;
use super::ramp::Look;
use super::scheme::Scheme;
use super::sprite::{Sprite, Target, Warp};

bitflags::bitflags! {
    /// The kinds of sprite that need pipelines of their own. Emitting and steering are always compiled.
    ///
    /// Collect it from sprites: `sprites.iter().collect::<SpriteFeatures>()`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct SpriteFeatures: u32 {
        /// Solids and kill zones.
        const COLLISION = 1;
        /// Control sprites that act on only some particle layers.
        const LAYER_MASKS = 1 << 1;
        /// Scene sprites.
        const SCENE = 1 << 2;
        /// Glass objects.
        const GLASS = 1 << 3;
        /// Distortion by an offset map or a shape.
        const DISTORTION_MAP = 1 << 4;
        /// Distortion by a wave.
        const DISTORTION_WAVE = 1 << 5;
        /// Distortion by a haze.
        const DISTORTION_HAZE = 1 << 6;
    }
}

impl From<&Target> for SpriteFeatures {
    fn from(target: &Target) -> Self {
        match target {
            Target::Control(control) => {
                let mut features = Self::empty();
                features.set(Self::COLLISION, control.collision != Collision::None);
                features.set(
                    Self::LAYER_MASKS,
                    ![0, Control::ALL_LAYERS].contains(&(control.layers & Control::ALL_LAYERS)),
                );
                features
            }
            Target::Scene(_) => Self::SCENE,
            Target::Glass(_) => Self::GLASS,
            Target::Distortion(distortion) => match distortion.warp {
                Warp::Map(_) => Self::DISTORTION_MAP,
                Warp::Wave { .. } => Self::DISTORTION_WAVE,
                Warp::Haze { .. } => Self::DISTORTION_HAZE,
            },
        }
    }
}

impl<'a> FromIterator<&'a Sprite> for SpriteFeatures {
    fn from_iter<I: IntoIterator<Item = &'a Sprite>>(sprites: I) -> Self {
        sprites.into_iter().map(|sprite| Self::from(&sprite.target)).collect()
    }
}

/// What `set_scheme` accepts: a [`Scheme`], or loaded content that also knows which sprites it will draw.
pub trait SchemeSource {
    /// Returns the ramps.
    fn get_scheme(&self) -> &Scheme;

    /// Returns the features of every sprite that the content can draw.
    fn get_sprite_features(&self) -> SpriteFeatures;

    /// Returns the images that the content can draw, so that the atlas is allocated once for all of them. Those of
    /// its ramps may be omitted.
    fn get_images(&self) -> &[Picture] {
        &[]
    }
}

/// Returns the images of `content` and of its ramps, or an error if their total size exceeds the limit.
pub(crate) fn collect_images(content: &impl SchemeSource) -> Result<ImageSet, SetupError> {
    let ramp_images = content.get_scheme().ramps.iter().flat_map(|ramp| match &ramp.look {
        Look::Quad(flipbook) => &flipbook.frames[..],
        _ => &[],
    });
    ImageSet::from_images(content.get_images().iter().chain(ramp_images))
}

impl<T: Borrow<Scheme>> SchemeSource for T {
    fn get_scheme(&self) -> &Scheme {
        self.borrow()
    }

    fn get_sprite_features(&self) -> SpriteFeatures {
        SpriteFeatures::empty()
    }
}
