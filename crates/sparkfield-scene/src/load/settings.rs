//! Converts a file's view, camera, particle and post-processing settings to the library's types.

use sparkfield::glam::{DVec2, UVec2};
use sparkfield::{
    Background, DepthOfField, DistortionSettings, Glow, ParticleSettings, PostSettings, Stages, ToneMapping,
    ViewSettings,
};

use super::context::LoadContext;
use crate::animation::{Curve, Interpolable, Motion};
use crate::diagnostics::Error;
use crate::format::{DepthOfFieldDef, GlowDef, ParticlesDef, SceneFile, SpannedValue, ViewDef};

pub(super) fn convert_view(def: &ViewDef) -> ViewSettings {
    ViewSettings {
        size: def.size.into(),
        margin: def.margin,
        control_size: def.control_size.map(UVec2::from),
        distortion_size: def.distortion_size.map(UVec2::from),
    }
}

pub(super) fn convert_particles(def: &ParticlesDef) -> ParticleSettings {
    ParticleSettings { capacity: def.capacity, seed: def.seed, push: def.push, damping: def.damping }
}

/// Without a `position`, the view is centred on the origin if `is_centered`, and otherwise has it at the top left.
pub(super) fn convert_camera(file: &SceneFile, is_centered: bool) -> Motion {
    let def = &file.camera;
    let default_position = if is_centered { DVec2::ZERO } else { UVec2::from(file.view.size).as_dvec2() / 2.0 };
    let position =
        def.position.as_ref().map_or(Curve::from_constant(default_position.to_array().to_vector()), Curve::from);
    Motion { position, rotation: (&def.rotation).into(), velocity: def.velocity.into(), spin: 0.0, start: 0.0 }
}

impl LoadContext<'_> {
    pub(super) fn load_post_settings(
        &mut self,
        file: &SceneFile,
        root: SpannedValue<'_>,
    ) -> Result<PostSettings, Error> {
        let node = root.get_or_self("view").get_or_self("background");
        let background = match node.parse_color_or_file(&file.view.background)? {
            Some(color) => Background::Color(color),
            None => Background::Picture(self.load_first_frame(&file.view.background, node)?),
        };
        Ok(PostSettings {
            background,
            scaling: file.view.scaling.into(),
            layer_depths: file.particles.layer_depths,
            stages: file.view.off.iter().fold(Stages::default(), |stages, &stage| stages.with_disabled(stage.into())),
            glow: file.glow.as_ref().map(convert_glow),
            tone_mapping: file
                .tone_mapping
                .as_ref()
                .map(|def| ToneMapping { curve: def.curve.into(), exposure: def.exposure }),
            distortion: DistortionSettings {
                fringe: file.distortion.fringe,
                sampling: file.distortion.sampling.into(),
            },
            depth_of_field: file.depth_of_field.as_ref().map(convert_depth_of_field),
        })
    }
}

fn convert_glow(def: &GlowDef) -> Glow {
    let GlowDef { threshold, softness, intensity, radius, ref tint } = *def;
    Glow { threshold, softness, intensity, radius, tint: tint.to_color() }
}

fn convert_depth_of_field(def: &DepthOfFieldDef) -> DepthOfField {
    let DepthOfFieldDef { focus, range, transition, falloff, blur, levels } = *def;
    DepthOfField { focus, range, transition, falloff: falloff.into(), blur, levels }
}
