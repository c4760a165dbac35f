//! Runs a loaded scene on the GPU, in the host's command encoder and render pass.

use std::sync::Arc;

use sparkfield::glam::UVec2;
use sparkfield::{Frame, Gpu, OutputFormat, SetupError, Sparkfield, wgpu};

use crate::scene::{self, Player, Scene};

/// A [`Player`] together with the simulation and view that it drives.
pub struct Runner {
    /// The scene, the current time and the latest sprites.
    pub player: Player,
    /// [Render](Sparkfield::render) this after [`prepare`](Self::prepare).
    pub field: Sparkfield,
}

impl Runner {
    /// Creates a runner at time 0, for render passes whose attachments match `format`, and compiles the pipelines
    /// that the scene needs.
    pub fn new(gpu: &Gpu, scene: impl Into<Arc<Scene>>, format: impl Into<OutputFormat>) -> Result<Self, SetupError> {
        let scene = scene.into();
        let mut field = Sparkfield::new(gpu, scene.particles, scene.view, format)?;
        field.set_scheme(&*scene)?;
        field.set_post(scene.post.clone())?;
        Ok(Self { player: Player::new(scene), field })
    }

    /// Replaces the scene, keeping the time and the live particles. On error, the previous scene stays active.
    pub fn set_scene(&mut self, scene: impl Into<Arc<Scene>>) -> Result<(), SetupError> {
        let scene = scene.into();
        if let Err(error) = apply_scene_settings(&mut self.field, &scene) {
            apply_scene_settings(&mut self.field, self.player.get_scene())?;
            return Err(error);
        }
        self.player.set_scene(scene);
        Ok(())
    }

    /// Resets the time to 0 and removes all particles.
    pub fn restart(&mut self) {
        self.player.seek(0.0);
        self.field.simulation_mut().clear();
    }

    /// Advances the simulation by `dt` seconds without rendering.
    pub fn skip_frame(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f64) {
        self.begin_playback(encoder);
        self.field.advance(encoder, &self.player.advance(dt).into());
    }

    /// Advances by `dt` seconds, and prepares the image for a render pass of `output_size` pixels.
    pub fn prepare(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f64, output_size: UVec2) {
        self.begin_playback(encoder);
        self.field.prepare(encoder, &self.player.advance(dt).into(), output_size);
    }

    /// Shows the simulation the camera of time 0, so that the first frame has the camera's motion too.
    fn begin_playback(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if self.player.get_time() == 0.0 {
            self.field.advance(encoder, &Frame::new(0.0, self.player.get_scene().evaluate_camera(0.0), &[]));
        }
    }
}

impl<'a> From<&'a scene::Frame> for Frame<'a> {
    fn from(frame: &'a scene::Frame) -> Self {
        Self {
            wind: frame.wind,
            is_camera_cut: frame.is_camera_cut,
            ..Self::new(frame.dt, frame.camera, &frame.sprites)
        }
    }
}

fn apply_scene_settings(field: &mut Sparkfield, scene: &Scene) -> Result<(), SetupError> {
    field.simulation_mut().set_settings(scene.particles)?;
    field.set_view(scene.view)?;
    field.set_scheme(scene)?;
    field.set_post(scene.post.clone())
}
