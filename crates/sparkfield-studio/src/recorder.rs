//! Runs a scene without a window, and reads back its images and particles.

use std::sync::{Arc, mpsc};

use anyhow::{Context, Result, ensure};
use image::RgbaImage;
use sparkfield::glam::UVec2;
use sparkfield::{Counts, Particle, StagePicture, Texture};
use sparkfield_scene::{Player, Runner, Scene};

use crate::crop::{Crop, CropLayout};
use crate::headless::{Headless, check_allocations};
use crate::omissions::Omissions;

/// The maximum number of frames in one run: two days at 60 fps.
pub const MAX_FRAME_COUNT: u32 = 10_368_000;

/// Returns `round(time * fps)`, where `time` is in seconds. Fails if that is negative or above [`MAX_FRAME_COUNT`].
pub fn compute_frame_count(time: f64, fps: f64) -> Result<u32> {
    let frame_count = (time * fps).round();
    ensure!(fps > 0.0 && frame_count >= 0.0, "time must be at least 0 and fps above 0, got {time} s at {fps} fps");
    ensure!(
        frame_count <= MAX_FRAME_COUNT.into(),
        "time * fps must be at most {MAX_FRAME_COUNT} frames, got {frame_count} ({time} s at {fps} fps)"
    );
    Ok(frame_count as u32)
}

/// A [`Runner`] with an offscreen render target.
pub struct Recorder<'a> {
    /// The running scene.
    pub runner: Runner,
    headless: &'a Headless,
    output: Texture,
    crop: Crop,
    /// With a size, evaluates each frame before the runner does, because the crop depends on its sprites.
    lookahead_player: Option<Player>,
    omissions: Omissions,
}

impl<'a> Recorder<'a> {
    /// Creates a recorder at time 0, whose output is `scale` times the size of the scene's view.
    pub fn new(headless: &'a Headless, scene: impl Into<Arc<Scene>>, scale: f64) -> Result<Self> {
        Self::with_size(headless, scene, scale, None)
    }

    /// Like [`new`](Self::new), but shows `size` view pixels about the view's centre, if it is given.
    pub fn with_size(
        headless: &'a Headless,
        scene: impl Into<Arc<Scene>>,
        scale: f64,
        size: Option<UVec2>,
    ) -> Result<Self> {
        let scene = scene.into();
        let crop = Crop::new(&scene, size.unwrap_or(scene.view.size), scale);
        let runner = Runner::new(&headless.gpu, scene, Headless::FORMAT)?;
        let output = headless.create_output_texture(crop.get_output_size())?;
        let lookahead_player = size.map(|_| runner.player.clone());
        headless.check_errors()?;
        Ok(Self { runner, headless, output, crop, lookahead_player, omissions: Omissions::default() })
    }

    /// Returns the output size in pixels.
    pub fn get_output_size(&self) -> UVec2 {
        self.crop.get_output_size()
    }

    /// Returns the layout of the frame that follows `dt` seconds, and extends the control target if that frame needs it.
    fn prepare_crop(&mut self, dt: f64) -> Result<CropLayout> {
        let frame = self.lookahead_player.as_mut().map_or(self.runner.player.get_frame(), |player| player.advance(dt));
        if let Some(view) = self.crop.find_extended_view(frame) {
            self.runner.field.simulation_mut().set_view(view)?;
        }
        Ok(self.crop.compute_layout(frame))
    }

    /// Advances the scene by `dt` seconds without rendering.
    pub fn skip_frame(&mut self, dt: f64) -> Result<()> {
        self.prepare_crop(dt)?;
        self.headless.submit_commands(|encoder| self.runner.skip_frame(encoder, dt))?;
        self.record_counts()
    }

    /// Advances the scene by `dt` seconds, and returns the rendered frame with premultiplied alpha. Files need
    /// [`convert_to_straight_alpha`](crate::color::convert_to_straight_alpha).
    pub fn render_frame(&mut self, dt: f64) -> Result<RgbaImage> {
        let (layout, size) = (self.prepare_crop(dt)?, self.get_output_size());
        self.runner.field.set_overscan(layout.overscan)?;
        if self.output.size() != layout.rendered_size {
            self.output = self
                .headless
                .create_output_texture(layout.rendered_size)
                .context("cannot render the whole view at this scale")?;
        }
        self.headless.submit_commands(|encoder| {
            self.runner.prepare(encoder, dt, self.output.size());
            let mut pass = self.headless.begin_output_pass(encoder, &self.output);
            pass.set_scissor_rect(layout.origin.x, layout.origin.y, size.x, size.y);
            self.runner.field.render(&mut pass);
        })?;
        let image = self.headless.read_region(&self.output, layout.origin, size)?;
        self.record_counts().map(|()| image)
    }

    fn record_counts(&mut self) -> Result<()> {
        let counts = self.runner.field.counts();
        self.omissions.record_counts(&counts);
        check_allocations(&counts)
    }

    /// Reads back the live particles.
    pub fn read_particles(&mut self) -> Result<Vec<Particle>> {
        let (sender, receiver) = mpsc::channel();
        let simulation = self.runner.field.simulation_mut();
        self.headless.submit_commands(|encoder| {
            simulation.read_particles(encoder, move |particles| _ = sender.send(particles))
        })?;
        self.headless.wait_until_idle()?;
        self.record_counts()?;
        receiver.recv().context("cannot read the particles back from the GPU")
    }

    /// Reads back the last frame's intermediate targets with their names. Empty unless inspection was enabled.
    pub fn read_stage_images(&self) -> Result<Vec<(&'static str, RgbaImage)>> {
        let read_stage = |stage: &StagePicture| Ok((stage.name, self.headless.read_image(&stage.texture)?));
        self.runner.field.stage_pictures().iter().map(read_stage).collect()
    }

    /// Returns what the frames up to the last rendered one have skipped or dropped.
    pub fn get_omissions(&self) -> Omissions {
        self.omissions
    }

    /// Waits for all submissions, and returns the particle counts.
    pub fn read_counts(&self) -> Result<Counts> {
        self.headless.wait_until_idle().map(|()| self.runner.field.counts())
    }
}
