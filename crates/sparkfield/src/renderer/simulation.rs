//! The particle system's public object, and the order of its passes.

use glam::{DVec2, Vec2};
use wgpu::CommandEncoder;

use super::frame::Frame;
use super::gpu::Gpu;
use crate::constants::{GOLDEN_RATIO_BITS, MAX_LIFETIME, MAX_SPEED, POSITION_STEPS, TICKS_PER_SECOND};
use crate::control::{Bounds, ControlInput, ControlTarget};
use crate::gpu::allocation::{FailureRecord, Recover, try_set_up};
use crate::gpu::{DeviceContext, PipelineBatch, Texture};
use crate::model::{
    Camera, Grid, ParticleSettings, Scheme, SchemeSource, SetupError, Sprite, SpriteFeatures, ViewSettings,
    collect_images,
};
use crate::simulation::{
    self, ActiveRampSet, Anchor, CameraRange, CatchUp, Counts, DeferredEmissions, EmitterCollector, EmitterHistory,
    EmitterList, Environment, FrameClock, FrameUniforms, GatherFilter, GatherPass, Migration, Particle, ParticleStore,
    SWEEP_COUNT, SpawnPass, StepFeatures, StepPass,
};
use crate::splat::ParticleLayers;
use crate::sprite::SharedAtlas;

/// Every particle dies in a frame of this length, and it still fits the GPU's clock.
const MAX_DT: f32 = MAX_LIFETIME + 0.5;
const MAX_HOST_DT: f32 = 1e6;
/// Later generations of children follow in the next frame.
const MAX_GENERATIONS_PER_FRAME: usize = 4;
/// In world pixels.
const ANCHOR_PERIOD: f64 = (1_u64 << 32) as f64;

/// One pool of particles, and the control target that spawns and steers them.
///
/// Every method records into the host's encoder. A frame that is recorded and never submitted is harmless.
pub struct Simulation {
    context: DeviceContext,
    atlas: SharedAtlas,
    settings: ParticleSettings,
    view: ViewSettings,
    pub(super) control: ControlTarget,
    store: ParticleStore,
    spawn_pass: SpawnPass,
    step_pass: StepPass,
    child_gather: GatherPass,
    live_gather: GatherPass,
    migration: Migration,
    failures: FailureRecord,
    active_ramps: ActiveRampSet,
    emitters: EmitterList,
    emitter_history: EmitterHistory,
    deferred: DeferredEmissions,
    /// The deferred emissions that this frame makes up for.
    replayed_sprites: Vec<Sprite>,
    last_camera: Option<Camera>,
    /// In the last frame that was not paused.
    last_camera_range: Option<CameraRange>,
    /// The position of the world's origin among the particles' stored positions.
    origin: DVec2,
    elapsed_seconds: f64,
    frame_index: u32,
    /// The last epoch in which particles could be alive.
    last_active_epoch: u32,
    /// Live particles were aligned under an earlier scheme, and only the extended step decodes their velocities.
    has_stale_polar_velocities: bool,
    skipped_count: u32,
}

impl Simulation {
    /// Creates an empty pool with the default [`Scheme`].
    pub fn new(gpu: &Gpu, settings: ParticleSettings, view: ViewSettings) -> Result<Self, SetupError> {
        let simulation = try_set_up(gpu.device(), || Self::new_uncompiled(gpu, settings, view))?;
        gpu.context.pipelines.compile_batch(|batch| simulation.collect_pipelines(SpriteFeatures::empty(), batch));
        Ok(simulation)
    }

    pub(super) fn new_uncompiled(
        gpu: &Gpu,
        settings: ParticleSettings,
        view: ViewSettings,
    ) -> Result<Self, SetupError> {
        let context = &gpu.context;
        settings.validate_ranges()?;
        validate_view(context, &view)?;
        Ok(Self {
            context: context.clone(),
            settings,
            view,
            atlas: gpu.atlas.clone(),
            control: ControlTarget::new(context, &gpu.atlas),
            store: ParticleStore::new(context, settings.capacity)?,
            spawn_pass: SpawnPass::new(context),
            step_pass: StepPass::new(context),
            child_gather: GatherPass::new(context, GatherFilter::Children),
            live_gather: GatherPass::new(context, GatherFilter::Live),
            migration: Migration::new(context),
            failures: FailureRecord::new(&context.device),
            active_ramps: ActiveRampSet::new(),
            emitters: EmitterList::default(),
            emitter_history: EmitterHistory::new(),
            deferred: DeferredEmissions::default(),
            replayed_sprites: Vec::new(),
            last_camera: None,
            last_camera_range: None,
            origin: DVec2::ZERO,
            elapsed_seconds: 0.0,
            frame_index: 0,
            last_active_epoch: 0,
            has_stale_polar_velocities: false,
            skipped_count: 0,
        })
    }

    /// Adds the pipelines that its scheme and sprites with `sprite_features` need.
    pub(super) fn collect_pipelines(&self, sprite_features: SpriteFeatures, batch: &mut PipelineBatch) {
        let features = StepFeatures::from_content(self.scheme(), sprite_features);
        self.step_pass.collect_pipelines(features, batch);
        self.spawn_pass.collect_pipelines(batch);
        self.control.collect_pipelines(sprite_features, batch);
        if features.has_children {
            self.child_gather.collect_pipelines(batch);
        }
    }

    /// Returns its capacity, seed, push and damping.
    pub fn settings(&self) -> ParticleSettings {
        self.settings
    }

    /// Changes them. Live particles survive, up to the new capacity. After an error, nothing has changed.
    pub fn set_settings(&mut self, settings: ParticleSettings) -> Result<(), SetupError> {
        settings.validate_ranges()?;
        if settings.capacity != self.settings.capacity {
            let replaced_pool = self.store.replace_pool(settings.capacity)?;
            if !self.active_ramps.is_empty() {
                self.migration.add_pool(replaced_pool);
                self.context.pipelines.compile_batch(|batch| self.live_gather.collect_pipelines(batch));
            }
        }
        self.settings = settings;
        Ok(())
    }

    /// Returns the view that its control target covers.
    pub fn view(&self) -> ViewSettings {
        self.view
    }

    /// Changes that view. Live particles survive. After an error, nothing has changed.
    pub fn set_view(&mut self, view: ViewSettings) -> Result<(), SetupError> {
        validate_view(&self.context, &view)?;
        self.view = view;
        Ok(())
    }

    /// Returns its ramps.
    pub fn scheme(&self) -> &Scheme {
        &self.store.get_ramps().scheme
    }

    /// Replaces the ramps, also of live particles, and compiles the pipelines that simulating `content` needs. After
    /// an error, nothing has changed.
    pub fn set_scheme(&mut self, content: &impl SchemeSource) -> Result<(), SetupError> {
        self.set_scheme_uncompiled(content)?;
        self.context.pipelines.compile_batch(|batch| self.collect_pipelines(content.get_sprite_features(), batch));
        Ok(())
    }

    pub(super) fn set_scheme_uncompiled(&mut self, content: &impl SchemeSource) -> Result<(), SetupError> {
        let images = collect_images(content)?;
        let count_aligned = |store: &ParticleStore| {
            self.active_ramps
                .iter_ramp_ids()
                .filter(|&ramp_id| store.get_ramps().get_record(ramp_id).is_aligned())
                .count()
        };
        let aligned_count = count_aligned(&self.store);
        self.store.set_scheme(content.get_scheme())?;
        self.has_stale_polar_velocities |= count_aligned(&self.store) < aligned_count;
        self.atlas.lock_atlas().reserve_images(&images);
        Ok(())
    }

    /// Removes every particle and restarts from the seed, so that the same frames give the same particles again.
    pub fn clear(&mut self) {
        self.active_ramps.clear_ramps();
        self.emitter_history.clear_entries();
        self.deferred = DeferredEmissions::default();
        (self.last_camera, self.elapsed_seconds, self.frame_index) = (None, 0.0, 0);
    }

    /// For an unbounded world: makes the position `origin` the new (0, 0), with no visible movement. It is rounded to
    /// 1/256 px, and ignored unless it is finite.
    pub fn shift_origin(&mut self, origin: DVec2) {
        let origin = (origin * f64::from(POSITION_STEPS)).round() / f64::from(POSITION_STEPS);
        if origin.is_finite() {
            // Anchors wrap, so wrapping here too keeps the sum exact indefinitely.
            self.origin = (self.origin + origin % ANCHOR_PERIOD) % ANCHOR_PERIOD;
            self.last_camera = self.last_camera.map(|camera| Camera { position: camera.position - origin, ..camera });
        }
    }

    /// Advances by one frame without drawing.
    pub fn step(&mut self, encoder: &mut CommandEncoder, frame: &Frame<'_>) {
        self.try_record(|simulation| simulation.record_frame(encoder, frame, None));
    }

    /// Advances by one frame and draws into `layers`, reading each particle only once.
    pub fn step_and_splat(&mut self, encoder: &mut CommandEncoder, frame: &Frame<'_>, layers: &mut ParticleLayers) {
        self.try_record_with(layers, |simulation, layers| simulation.record_frame(encoder, frame, Some(layers)));
    }

    /// Draws the particles for another camera, without advancing.
    pub fn splat(&mut self, encoder: &mut CommandEncoder, camera: &Camera, layers: &mut ParticleLayers) {
        self.try_record_with(layers, |simulation, layers| {
            simulation.migrate_particles(encoder);
            let Self { origin, store, active_ramps, control, .. } = simulation;
            if layers.begin_frame(encoder, camera, *origin, store, active_ramps) {
                layers.record_splat(encoder, store, control);
                layers.end_frame(encoder, store, control);
            }
        });
    }

    /// Reads and writes every particle unchanged. A benchmark times this as the lower bound of a step's cost.
    pub fn rewrite_particles(&mut self, encoder: &mut CommandEncoder) {
        self.step_pass.record_rewrite(encoder, self.store.bind_pool());
    }

    /// Returns the latest counts that have been read back. It never waits.
    pub fn counts(&self) -> Counts {
        Counts { failed_allocations: self.failures.count, ..self.store.state.get_counts(self.skipped_count) }
    }

    /// Calls `on_read` with every live particle, once the encoder has executed and the device has been polled. It
    /// copies the whole pool, so it is meant for tools and tests. If the device is out of memory, it drops `on_read`.
    pub fn read_particles(
        &mut self,
        encoder: &mut CommandEncoder,
        on_read: impl FnOnce(Vec<Particle>) + Send + 'static,
    ) {
        if self.active_ramps.is_empty() {
            return encoder.on_submitted_work_done(|| on_read(Vec::new()));
        }
        self.try_record(|simulation| {
            simulation.migrate_particles(encoder);
            let Self { context, store, live_gather, origin, .. } = simulation;
            simulation::read_particles(&context.device, encoder, (store, live_gather), Anchor::new(*origin), on_read);
        });
    }

    /// Returns the control target's transform under `camera`. A host that paints its own control texture draws with
    /// this grid's [`world_to_clip`](Grid::world_to_clip).
    pub fn control_grid(&self, camera: &Camera) -> Grid {
        self.view.create_control_grid(*camera)
    }

    /// Draws the last frame's control texels as RGBA, for inspection. Emitters are drawn over sprites that only steer.
    pub fn draw_control(&mut self, encoder: &mut CommandEncoder) -> Texture {
        let size = self.control_grid(&self.get_last_camera()).size();
        let texture = self.try_record(|simulation| simulation.control.draw_texels(encoder, size));
        texture.unwrap_or_else(|| self.context.resources.fallback_input.clone())
    }

    /// Returns the last frame's summed push (R and G, along the world's axes) and damping (B), if any sprite steered.
    /// Layers above 0 have their own texture only while a sprite is limited to some layers.
    pub fn get_steering_texture(&self, layer_index: usize) -> Option<Texture> {
        self.control.get_steering_texture(layer_index).cloned()
    }

    /// Returns the factor by which that texture's pushes must be multiplied. It is 1 unless their sum could overflow.
    pub fn get_steering_scale(&self) -> f32 {
        self.control.get_uniforms().steering_scale
    }

    /// Returns the solid coverage (R), the kill coverage (G), bounce (B) and friction (A), as the steering is returned.
    /// Solids that move are in it only after [`draw_control`](Self::draw_control).
    pub fn get_collision_texture(&self, layer_index: usize) -> Option<Texture> {
        self.control.get_collision_texture(layer_index).cloned()
    }

    /// Returns the GPU memory use of its pool and targets.
    pub fn bytes(&self) -> u64 {
        self.store.get_memory_bytes()
            + self.migration.get_memory_bytes()
            + self.spawn_pass.get_memory_bytes()
            + self.control.get_memory_bytes()
    }

    /// Returns the GPU memory use of its pool alone.
    pub fn get_pool_bytes(&self) -> u64 {
        self.store.pool.get_memory_bytes()
    }

    /// [`try_record`](Recover::try_record), for work that also allocates in `layers`.
    fn try_record_with(&mut self, layers: &mut ParticleLayers, record: impl FnOnce(&mut Self, &mut ParticleLayers)) {
        let result = self.try_record(|simulation| {
            layers.finish_recovery();
            record(simulation, layers);
        });
        if result.is_none() {
            layers.begin_recovery();
        }
    }

    fn get_last_camera(&self) -> Camera {
        self.last_camera.unwrap_or(Camera::showing(self.view.size))
    }

    fn migrate_particles(&mut self, encoder: &mut CommandEncoder) {
        if !self.active_ramps.is_empty() {
            let passes = (&self.live_gather, &mut self.spawn_pass, &self.step_pass);
            self.migration.migrate_particles(encoder, &mut self.store, &self.control, passes);
        }
    }

    fn record_frame(
        &mut self,
        encoder: &mut CommandEncoder,
        frame: &Frame<'_>,
        mut layers: Option<&mut ParticleLayers>,
    ) {
        let seconds = if frame.dt > 0.0 { f64::from(frame.dt.min(MAX_DT)) } else { 0.0 };
        let dt = if seconds * f64::from(TICKS_PER_SECOND) < 1.0 { 0.0 } else { seconds };
        self.active_ramps.begin_frame(encoder, self.store.get_ramps(), dt);
        if self.active_ramps.is_empty() {
            self.migration.clear_pools();
            self.store.begin_epoch();
            self.has_stale_polar_velocities = false;
        }
        self.migrate_particles(encoder);
        self.draw_control_target(encoder, frame, dt);
        self.elapsed_seconds += dt;
        self.frame_index = self.frame_index.wrapping_add(u32::from(dt > 0.0));

        let ramps = self.store.get_ramps();
        let max_age = self.emitters.max_age.max(dt as f32);
        let generation_count =
            if dt > 0.0 { self.active_ramps.count_generations(ramps, max_age, MAX_GENERATIONS_PER_FRAME) } else { 0 };
        for _ in 0..=generation_count {
            self.active_ramps.insert_children(ramps, self.store.state.get_cycle_report());
        }
        let active_records = self.active_ramps.iter_ramp_ids().map(|ramp_id| ramps.get_record(ramp_id));
        let mut features = StepFeatures::from_records(active_records, self.control.get_field_features());
        features.has_children &= dt > 0.0;
        features.is_extended |= self.has_stale_polar_velocities;
        let may_be_full = dt > 0.0 && self.active_ramps.may_exceed(self.settings.capacity);
        self.store.uniforms.sweep_count = if may_be_full { SWEEP_COUNT } else { 0 };
        let camera = self.get_last_camera();
        layers.take_if(|layers| !layers.begin_frame(encoder, &camera, self.origin, &self.store, &self.active_ramps));
        if !self.active_ramps.is_empty() {
            self.last_active_epoch = self.store.get_epoch();
        } else if self.store.state.has_counts_after(self.last_active_epoch) && frame.painted.is_none() {
            // The counts already show an empty pool, so there is nothing to record.
            return;
        }

        // In a neutral field, a substep of any length is exact.
        let has_field = features.is_extended || features.has_collisions || self.control.has_steering();
        let has_backlog = has_field && self.emitters.max_age > dt as f32;
        let catch_up = if has_backlog { CatchUp::new(max_age, self.emitters.max_spawn_count) } else { CatchUp::NONE };
        self.store.uniforms.catch_up_seconds = catch_up.seconds_per_dispatch;
        if has_backlog && features.has_children {
            // The dispatches must be large enough for any number of children, whose loops are long.
            self.store.state.add_spawn_bound(self.settings.capacity.into());
        }
        self.record_spawn(encoder, features, catch_up);
        // Children appear in the frame of their parent's death, in rounds that advance only the new particles.
        for _ in 0..generation_count {
            self.record_step(encoder, None, features);
            self.emitters.clear_emitters();
            let uniforms = &mut self.store.uniforms;
            (uniforms.dt, uniforms.tick_count, uniforms.seed) = (0.0, 0, uniforms.seed.wrapping_add(GOLDEN_RATIO_BITS));
            self.record_spawn(encoder, features, catch_up);
        }
        self.record_step(encoder, layers, features);
        self.store.state.request_readback(&self.context.device, encoder);
    }

    fn record_spawn(&mut self, encoder: &mut CommandEncoder, features: StepFeatures, catch_up: CatchUp) {
        self.spawn_pass.record_frame(
            encoder,
            &mut self.store,
            &self.control,
            &mut self.emitters,
            features.has_children,
        );
        self.skipped_count += self.emitters.skipped_count;
        self.step_pass.record_catch_up(encoder, (&self.store, &self.control), features, catch_up);
    }

    /// Steps the pool, queues the children, and draws into `layers`.
    fn record_step(
        &mut self,
        encoder: &mut CommandEncoder,
        layers: Option<&mut ParticleLayers>,
        features: StepFeatures,
    ) {
        let (store, control) = (&self.store, &self.control);
        let mut pass = self.context.begin_compute_pass(encoder, "step");
        match &layers {
            Some(layers) => layers.dispatch_step_and_splat(&mut pass, store, control, features),
            None => self.step_pass.dispatch_step(&mut pass, store.bind_pool(), control, features),
        }
        drop(pass);
        if features.has_children {
            // Not earlier: if it failed between the spawn and the step, the pool would be inconsistent.
            self.spawn_pass.child_queue.resize_for(&self.context.device, &store.pool);
            let mut pass = self.context.begin_compute_pass(encoder, "step");
            self.child_gather.dispatch_gather(&mut pass, store.bind_pool(), &self.spawn_pass.child_queue);
        }
        if let Some(layers) = layers {
            layers.end_frame(encoder, store, control);
        }
    }

    /// Draws the control target, collects its emitters, and sets the frame's uniforms.
    fn draw_control_target(&mut self, encoder: &mut CommandEncoder, frame: &Frame<'_>, dt: f64) {
        let (is_camera_valid, is_wind_valid) =
            (frame.camera.is_valid(), frame.wind.abs().cmple(Vec2::splat(1e9)).all());
        let camera = if is_camera_valid { frame.camera } else { self.get_last_camera() };
        let previous_camera = self.last_camera.replace(camera).unwrap_or(camera);
        let grid = self.control_grid(&camera);
        // Snapping keeps zones from shimmering under a slow pan. A host's texels must stay where it painted them.
        let grid = if frame.painted.is_some() { grid } else { grid.to_snapped() };

        let ParticleSettings { seed, push, damping, .. } = self.settings;
        // Windows and motion refer to the host's frame, even if only its end is simulated.
        let host_dt = if frame.dt > MAX_DT { frame.dt.min(MAX_HOST_DT).into() } else { dt };
        let clock = FrameClock { dt: host_dt, seed, frame_index: self.frame_index };
        let wind = if is_wind_valid { frame.wind } else { Vec2::ZERO };
        let camera_displacement = (camera.position - previous_camera.position).as_vec2();
        let camera_range = CameraRange {
            anchor: grid.get_anchor() + self.origin,
            target_bounds: Bounds::from_points(grid.get_corners()),
            velocity: if dt > 0.0 { camera_displacement / host_dt as f32 } else { Vec2::ZERO },
        };
        let environment = Environment {
            camera: camera_range,
            previous_camera: self.last_camera_range.unwrap_or(camera_range),
            wind,
            push,
            last_source_bounds: Default::default(),
        };
        self.replayed_sprites.clear();
        if dt > 0.0 {
            self.emitter_history.begin_frame();
            self.deferred.begin_frame(&camera_range, grid.get_anchor(), host_dt, &mut self.replayed_sprites);
            self.last_camera_range = Some(camera_range);
        }
        let mut collector = EmitterCollector {
            list: &mut self.emitters,
            history: &mut self.emitter_history,
            deferred: &mut self.deferred,
            ramps: self.store.get_ramps(),
            active_ramps: &mut self.active_ramps,
            environment: &environment,
            clock,
        };
        let is_cut = frame.is_camera_cut || camera_range.velocity.abs().max_element() > MAX_SPEED;
        let input = ControlInput {
            grid: &grid,
            previous_camera: if is_cut { &camera } else { &previous_camera },
            replayed_sprites: &self.replayed_sprites,
            dt: host_dt as f32,
            sprites: frame.sprites,
            painted: frame.painted,
        };
        self.control.draw_fields(encoder, &input, &mut collector);
        self.skipped_count = self.control.get_skipped_count() + u32::from(!is_camera_valid) + u32::from(!is_wind_valid);

        let ticks_per_second = f64::from(TICKS_PER_SECOND);
        let tick_count = (dt * ticks_per_second).round();
        let frame_key = u64::from(seed) << 32 | u64::from(clock.frame_index);
        let fields = self.control.get_uniforms();
        self.store.uniforms = FrameUniforms {
            fields,
            anchor: Anchor::new(camera_range.anchor),
            wind,
            camera_velocity: camera_range.velocity,
            is_paused: (dt == 0.0).into(),
            dt: (tick_count / ticks_per_second) as f32,
            tick_count: tick_count as u32,
            initial_clock: (self.elapsed_seconds * ticks_per_second) as u64 as u32,
            seed: frame_key.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32) as u32,
            push: push * fields.steering_scale,
            damping,
            frame_number: self.active_ramps.get_frame_number(),
            ..FrameUniforms::default()
        };
    }
}

impl Recover for Simulation {
    fn get_failure_record(&mut self) -> &mut FailureRecord {
        &mut self.failures
    }

    fn recreate_resources(&mut self) {
        self.control = ControlTarget::new(&self.context, &self.atlas);
        self.spawn_pass = SpawnPass::new(&self.context);
    }
}

fn validate_view(context: &DeviceContext, view: &ViewSettings) -> Result<(), SetupError> {
    view.validate_ranges()?;
    context.check_target_size(view.create_control_grid(Camera::showing(view.size)).size())
}
