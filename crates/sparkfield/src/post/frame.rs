//! One frame's input to the composite and the post stages.

use std::ops::Range;

use glam::UVec2;

use crate::model::{DepthOfField, PostSettings, Sprite, Stage, Target};
use crate::splat::ParticleLayers;

pub(crate) struct PostFrame<'a> {
    pub settings: &'a PostSettings,
    /// The shortest slices of the frame's sprites that hold all those of each target. Empty if the stage is disabled.
    pub scene_sprites: &'a [Sprite],
    pub glass_sprites: &'a [Sprite],
    pub distortion_sprites: &'a [Sprite],
    /// `None` if there is no simulation, or its stage is disabled.
    pub particles: Option<&'a ParticleLayers>,
    pub distortion_size: Option<UVec2>,
}

impl<'a> PostFrame<'a> {
    pub fn new(
        settings: &'a PostSettings,
        sprites: &'a [Sprite],
        particles: Option<&'a ParticleLayers>,
        distortion_size: Option<UVec2>,
    ) -> Self {
        let [mut scene, mut glass, mut distortion]: [Range<usize>; 3] = Default::default();
        for (index, sprite) in sprites.iter().enumerate() {
            let range = match &sprite.target {
                Target::Control(_) => continue,
                Target::Scene(_) => &mut scene,
                Target::Glass(_) => &mut glass,
                Target::Distortion(_) => &mut distortion,
            };
            *range = if range.end == 0 { index } else { range.start }..index + 1;
        }
        let get_slice = |stage, range| if settings.stages.is_on(stage) { &sprites[range] } else { &[][..] };
        Self {
            settings,
            scene_sprites: get_slice(Stage::Scene, scene),
            glass_sprites: get_slice(Stage::Glass, glass),
            distortion_sprites: get_slice(Stage::Distortion, distortion),
            particles: particles.filter(|_| settings.stages.is_on(Stage::Particles)),
            distortion_size,
        }
    }

    /// Returns its settings if it has any effect.
    pub fn get_depth_of_field(&self) -> Option<DepthOfField> {
        self.settings.depth_of_field.filter(|settings| self.is_enabled(Stage::DepthOfField) && settings.blur > 0.0)
    }

    pub fn is_enabled(&self, stage: Stage) -> bool {
        self.settings.stages.is_on(stage)
    }
}
