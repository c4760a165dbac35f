//! Shows more or less of the world than a view, without moving what is laid out relative to the view.

use std::borrow::Cow;

use glam::{IVec2, UVec2, Vec2};

use crate::model::{Sprite, Target, ViewSettings};

/// Returns the settings of a view that is larger by `overscan` on each side, with the same distortion texel size.
pub(super) fn extend_view(settings: ViewSettings, overscan: IVec2) -> ViewSettings {
    let size = settings.size.saturating_add_signed(overscan.saturating_mul(IVec2::splat(2)));
    let ratio = size.max(UVec2::ONE).as_dvec2() / settings.size.max(UVec2::ONE).as_dvec2();
    let distortion_size = settings.distortion_size.map(|resolution| (resolution.as_dvec2() * ratio).round().as_uvec2());
    ViewSettings { size, distortion_size, ..settings }
}

/// Offsets the positions that are measured from the view's corner, which `overscan` has moved.
pub(super) fn offset_sprites(sprites: &[Sprite], overscan: IVec2) -> Cow<'_, [Sprite]> {
    let mut sprites = Cow::Borrowed(sprites);
    if overscan != IVec2::ZERO {
        for sprite in sprites.to_mut() {
            let parallax = match &sprite.target {
                _ if sprite.fixed_to_view => Vec2::ZERO,
                Target::Scene(scenery) => scenery.parallax,
                _ => Vec2::ONE,
            };
            sprite.position += overscan.as_dvec2() * (1.0 - parallax.as_dvec2());
        }
    }
    sprites
}
