//! The game's entire use of Sparkfield's GPU API.

use anyhow::Result;
use sparkfield::glam::UVec2;
use sparkfield::{
    DepthOfField, DistortionSettings, Frame, Glow, Gpu, ParticleSettings, PostSettings, Sparkfield, Sprite, Target,
    ToneMapping, ViewSettings,
};

use crate::draw;
use crate::game::{Game, VIEW_SIZE};
use crate::hud::Hud;
use crate::images::GameImages;

/// Which key bindings to show below the score.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HelpLevel {
    #[cfg(not(target_family = "wasm"))]
    None,
    Stages,
    All,
}

pub struct Renderer {
    pub field: Sparkfield,
    images: GameImages,
    sprites: Vec<Sprite>,
}

impl Renderer {
    pub fn new(gpu: &Gpu, format: impl Into<sparkfield::OutputFormat>) -> Result<Self> {
        let particles = ParticleSettings { capacity: 500_000, ..Default::default() };
        let mut field =
            Sparkfield::new(gpu, particles, ViewSettings { size: VIEW_SIZE, ..Default::default() }, format)?;
        field.set_post(PostSettings {
            glow: Some(Glow { threshold: 0.9, intensity: 0.4, radius: 18.0, ..Default::default() }),
            tone_mapping: Some(ToneMapping::default()),
            distortion: DistortionSettings { fringe: 0.15, ..Default::default() },
            // Only the foreground boulders are out of focus.
            depth_of_field: Some(DepthOfField { range: 10.0, blur: 2.0, levels: 1, ..Default::default() }),
            ..Default::default()
        })?;
        Ok(Self { field, images: GameImages::new(), sprites: Vec::new() })
    }

    /// Advances the effects by `dt` seconds, and records the passes that [`Sparkfield::render`] depends on.
    pub fn prepare_frame(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        game: &mut Game,
        dt: f64,
        size: UVec2,
        help: HelpLevel,
    ) -> Result<()> {
        self.sprites.clear();
        draw::add_game_sprites(game, &self.images, &mut self.sprites);
        let mut hud = Hud { font: &self.images.font, sprites: &mut self.sprites };
        hud.draw_status(game, self.field.counts().live);
        if matches!(help, HelpLevel::Stages | HelpLevel::All) {
            hud.draw_key_bindings(self.field.view().post().stages, help == HelpLevel::All);
        }

        let camera = game.world.get_camera();
        let effects = game.world.effects.advance(dt);
        if let Some(scheme) = effects.scheme {
            self.field.set_scheme(scheme)?;
        }
        self.sprites.extend_from_slice(effects.sprites);
        // Put distortion behind the HUD, so that shockwaves do not distort the text.
        for sprite in &mut self.sprites {
            if let Target::Distortion(distortion) = &mut sprite.target {
                distortion.depth = Some(Hud::DEPTH + 1.0);
            }
        }
        self.field.prepare(encoder, &Frame::new(effects.dt, camera, &self.sprites), size);
        Ok(())
    }
}
