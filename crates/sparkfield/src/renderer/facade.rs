//! The usual object for a game: one simulation and one view of it.

use glam::{IVec2, UVec2};
use wgpu::CommandEncoder;

use super::frame::Frame;
use super::gpu::Gpu;
use super::simulation::Simulation;
use super::view::View;
use crate::composite::OutputFormat;
use crate::constants::LAYER_COUNT;
use crate::gpu::DeviceContext;
use crate::gpu::allocation::{Recover, try_set_up};
use crate::model::{ParticleSettings, PostSettings, SchemeSource, SetupError, SpriteFeatures, Stage, ViewSettings};
use crate::post::{HostStage, StagePicture, Visualization};
use crate::simulation::Counts;

const STEERING_NAMES: [&str; LAYER_COUNT] = ["steering_0", "steering_1", "steering_2", "steering_3"];
const COLLISION_NAMES: [&str; LAYER_COUNT] = ["collision_0", "collision_1", "collision_2", "collision_3"];

/// One [`Simulation`] and one [`View`] of it.
///
/// In each frame, call [`prepare`](Self::prepare) with an encoder, then [`render`](Self::render) inside your own pass.
pub struct Sparkfield {
    context: DeviceContext,
    simulation: Simulation,
    view: View,
}

impl Sparkfield {
    /// Creates one for passes with the attachments in `format`: an [`OutputFormat`], or a [`wgpu::TextureFormat`]. It
    /// compiles the pipelines that emitting, steering and drawing points need.
    pub fn new(
        gpu: &Gpu,
        particles: ParticleSettings,
        view: ViewSettings,
        format: impl Into<OutputFormat>,
    ) -> Result<Self, SetupError> {
        let field = try_set_up(gpu.device(), || {
            let simulation = Simulation::new_uncompiled(gpu, particles, view)?;
            Ok(Self { context: gpu.context.clone(), simulation, view: View::new_uncompiled(gpu, view, format.into())? })
        })?;
        field.compile_pipelines(SpriteFeatures::empty());
        Ok(field)
    }

    /// Compiles, in parallel, the pipelines that its scheme, its settings and sprites with `sprite_features` need.
    ///
    /// Call it when you load sprites of your own. [`set_scheme`](Self::set_scheme) does it for scenes and effects. A
    /// frame compiles what is still missing, and waits for that.
    pub fn compile_pipelines(&self, sprite_features: SpriteFeatures) {
        self.context.pipelines.compile_batch(|batch| {
            self.view.collect_pipelines(self.simulation.scheme(), sprite_features, false, batch);
            self.simulation.collect_pipelines(sprite_features, batch);
        });
    }

    /// Advances the particles by the frame's `dt`, and records everything before the final draw into a pass of
    /// `output_size`.
    pub fn prepare(&mut self, encoder: &mut CommandEncoder, frame: &Frame<'_>, output_size: UVec2) {
        self.prepare_with(encoder, frame, output_size, &mut []);
    }

    /// [`prepare`](Self::prepare), with the host's own stages among the post stages.
    pub fn prepare_with(
        &mut self,
        encoder: &mut CommandEncoder,
        frame: &Frame<'_>,
        output_size: UVec2,
        host_stages: &mut [HostStage<'_>],
    ) {
        self.step_and_splat(encoder, frame);
        self.view.prepare(encoder, &frame.camera, frame.sprites, output_size, host_stages);
        self.inspect_simulation(encoder);
    }

    /// Advances the particles and prepares their layers for [`render_layer`](Self::render_layer), instead of
    /// [`prepare`](Self::prepare). Nothing is composited, and no post stage runs.
    pub fn prepare_layers(&mut self, encoder: &mut CommandEncoder, frame: &Frame<'_>, output_size: UVec2) {
        self.step_and_splat(encoder, frame);
        self.view.prepare_layers(encoder, output_size);
        self.inspect_simulation(encoder);
    }

    /// Advances the particles by a frame that is not drawn, such as one of a warm-up.
    pub fn advance(&mut self, encoder: &mut CommandEncoder, frame: &Frame<'_>) {
        if self.are_particles_enabled() {
            self.simulation.step(encoder, frame);
        }
    }

    /// Draws the prepared image, with one draw that fills the pass's viewport.
    pub fn render(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.view.render(pass);
    }

    /// Blends one particle layer into the pass, depth-tested as if it were at `depth`, in 0..=1.
    pub fn render_layer(&self, pass: &mut wgpu::RenderPass<'_>, layer_index: usize, depth: f32) {
        self.view.render_layer(pass, layer_index, depth);
    }

    /// Replaces the ramps, also of live particles, and compiles the pipelines that `content` needs. After an error,
    /// nothing has changed.
    pub fn set_scheme(&mut self, content: &impl SchemeSource) -> Result<(), SetupError> {
        self.simulation.set_scheme_uncompiled(content)?;
        self.compile_pipelines(content.get_sprite_features());
        Ok(())
    }

    /// Changes the background, the scaling and the post stages, and compiles the stages that it adds. After an error,
    /// nothing has changed.
    pub fn set_post(&mut self, post: PostSettings) -> Result<(), SetupError> {
        self.view.set_post(post)
    }

    /// Enables or disables one stage. While [`Stage::Particles`] is disabled, particles are neither stepped nor drawn.
    pub fn set_stage(&mut self, stage: Stage, is_enabled: bool) {
        self.view.set_stage(stage, is_enabled);
    }

    /// Changes the resolution and margin of both the simulation and the view. Live particles survive. After an error,
    /// nothing has changed.
    pub fn set_view(&mut self, settings: ViewSettings) -> Result<(), SetupError> {
        self.simulation.set_view(settings)?;
        if let Err(error) = self.view.set_settings(settings) {
            self.simulation.set_view(self.view.settings())?;
            return Err(error);
        }
        // A larger view may be splatted in bands.
        self.compile_pipelines(SpriteFeatures::empty());
        Ok(())
    }

    /// Also shows `overscan` view pixels beyond each edge, as [`View::set_overscan`] does. The simulation is unchanged.
    pub fn set_overscan(&mut self, overscan: IVec2) -> Result<(), SetupError> {
        self.view.set_overscan(overscan)?;
        self.compile_pipelines(SpriteFeatures::empty());
        Ok(())
    }

    /// Returns the latest counts that have been read back, with the skipped sprites of every target.
    pub fn counts(&self) -> Counts {
        let mut counts = self.simulation.counts();
        counts.skipped_sprites += self.view.skipped_sprites();
        counts.failed_allocations += self.view.count_failed_allocations();
        counts
    }

    /// Starts or stops capturing [`stage_pictures`](Self::stage_pictures), which costs a pass for each.
    pub fn set_inspecting(&mut self, is_inspecting: bool) {
        self.view.set_inspecting(is_inspecting);
        if is_inspecting {
            self.context.pipelines.compile_batch(|batch| self.simulation.control.collect_texel_pipelines(batch));
        }
    }

    /// While inspecting, returns the last frame's intermediate targets, from the control target on.
    pub fn stage_pictures(&self) -> &[StagePicture] {
        self.view.stage_pictures()
    }

    /// Returns its GPU memory use, excluding the shared [atlas](Gpu::atlas_bytes).
    pub fn bytes(&self) -> u64 {
        self.simulation.bytes() + self.view.bytes()
    }

    /// Returns the simulation.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// Returns the simulation, to change its settings, read its particles, or splat it into a second [`View`].
    pub fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// Returns the view, with its post settings and its [framing](View::framing).
    pub fn view(&self) -> &View {
        &self.view
    }

    fn are_particles_enabled(&self) -> bool {
        self.view.post().stages.is_on(Stage::Particles)
    }

    fn step_and_splat(&mut self, encoder: &mut CommandEncoder, frame: &Frame<'_>) {
        if self.are_particles_enabled() {
            self.simulation.step_and_splat(encoder, frame, self.view.layers_mut());
        }
    }

    /// Captures the simulation's targets, and lists them before the view's.
    fn inspect_simulation(&mut self, encoder: &mut CommandEncoder) {
        if !(self.are_particles_enabled() && self.view.get_inspector().is_enabled) {
            return;
        }
        let simulation = &mut self.simulation;
        let mut targets = vec![("control", simulation.draw_control(encoder), Visualization::Data)];
        for index in 0..LAYER_COUNT {
            let (steering, collision) =
                (simulation.get_steering_texture(index), simulation.get_collision_texture(index));
            targets.extend(steering.map(|texture| (STEERING_NAMES[index], texture, Visualization::Steering)));
            targets.extend(collision.map(|texture| (COLLISION_NAMES[index], texture, Visualization::Collision)));
        }
        self.view.try_record(|view| {
            let inspector = view.get_inspector();
            for (name, texture, visualization) in &targets {
                inspector.capture_target(encoder, name, texture, *visualization);
            }
            inspector.move_last_to_front(targets.len());
        });
    }
}
