//! The pass that steps the pool without drawing it.

use wgpu::ComputePass;

use super::pool::{CHUNK_LAYOUT, PoolBinding};
use super::ramp_table::RampRecord;
use super::state::CATCH_UP_INDEX_OFFSET;
use super::store::{ParticleStore, STATE_LAYOUT};
use crate::constants::{MAX_SUBSTEP_COUNT, PAGES_PER_GROUP, SUBSTEPS_PER_SECOND};
use crate::control::{ControlTarget, FIELD_LAYOUT};
use crate::gpu::buffer::create_constant_buffer;
use crate::gpu::{ComputePipeline, DeviceContext, Layout, PipelineBatch, Program, include_shader};
use crate::model::{Scheme, SpriteFeatures};

const STEP_PROGRAM: Program<'_> = Program {
    shader: include_shader!("simulation/step"),
    layouts: &[Layout::EMPTY, FIELD_LAYOUT, STATE_LAYOUT, CHUNK_LAYOUT],
};
const REWRITE_PROGRAM: Program<'_> = Program {
    shader: include_shader!("simulation/rewrite"),
    layouts: &[Layout::EMPTY, Layout::EMPTY, STATE_LAYOUT, CHUNK_LAYOUT],
};

/// Enough for the maximum lifetime.
const MAX_CATCH_UP_COUNT: u32 = 64;
/// The maximum of a frame's new particles times their dispatches, which bounds the time that a backlog takes.
const MAX_CATCH_UP_PARTICLE_STEPS: f64 = (1 << 22) as f64;

/// The variants of a kernel that steps. Each can do all that those before it can, but is slower.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum StepVariant {
    #[default]
    Basic,
    Extended,
    Colliding,
}

impl StepVariant {
    pub const ALL: [Self; 3] = [Self::Basic, Self::Extended, Self::Colliding];

    pub fn get_overrides(self) -> [(&'static str, u32); 2] {
        [("EXTENDED_FEATURES", (self >= Self::Extended).into()), ("HAS_COLLISIONS", (self == Self::Colliding).into())]
    }
}

/// What a step must do beyond basic motion.
#[derive(Clone, Copy, Default)]
pub(crate) struct StepFeatures {
    /// For ramps or layer masks. A kernel that also splats needs it for some looks too.
    pub is_extended: bool,
    pub has_collisions: bool,
    pub has_children: bool,
}

impl StepFeatures {
    /// `fields` is what the control target has.
    pub fn from_records<R: std::borrow::Borrow<RampRecord>>(
        records: impl Iterator<Item = R>,
        fields: SpriteFeatures,
    ) -> Self {
        let mut features = Self {
            is_extended: fields.contains(SpriteFeatures::LAYER_MASKS),
            has_collisions: fields.contains(SpriteFeatures::COLLISION),
            has_children: false,
        };
        for record in records {
            features.is_extended |= record.borrow().has_extended_motion();
            features.has_children |= record.borrow().has_children();
        }
        features
    }

    /// Returns the union of the features of every frame that this content can produce.
    pub fn from_content(scheme: &Scheme, sprite_features: SpriteFeatures) -> Self {
        Self::from_records(scheme.ramps.iter().map(|ramp| RampRecord::new(ramp, scheme)), sprite_features)
    }

    /// Returns the variants that frames with any subset of these features use, the last being their own.
    pub fn iter_variants(self) -> impl DoubleEndedIterator<Item = StepVariant> {
        let are_used = [true, self.is_extended, self.has_collisions];
        StepVariant::ALL.into_iter().filter(move |&variant| are_used[variant as usize])
    }

    pub fn get_variant(self) -> StepVariant {
        self.iter_variants().next_back().unwrap_or_default()
    }
}

/// How the age of a frame's new particles is divided between dispatches.
#[derive(Clone, Copy)]
pub(crate) struct CatchUp {
    /// Those before the frame's own step.
    pub dispatch_count: u32,
    pub seconds_per_dispatch: f32,
}

impl CatchUp {
    pub const NONE: Self = Self { dispatch_count: 0, seconds_per_dispatch: f32::MAX };

    /// Gives `spawn_count` particles of up to `max_age` seconds substeps of the usual length, if the budget allows.
    pub fn new(max_age: f32, spawn_count: f64) -> Self {
        // Spawn times are rounded.
        let seconds = max_age + 0.01;
        let part_count = (seconds * SUBSTEPS_PER_SECOND / MAX_SUBSTEP_COUNT).ceil() as u32;
        match part_count.min((MAX_CATCH_UP_PARTICLE_STEPS / spawn_count) as u32).min(MAX_CATCH_UP_COUNT) {
            0 | 1 => Self::NONE,
            count => Self { dispatch_count: count - 1, seconds_per_dispatch: seconds / count as f32 },
        }
    }
}

pub(crate) struct StepPass {
    context: DeviceContext,
    /// Indexed by variant.
    step: [ComputePipeline; 3],
    rewrite: ComputePipeline,
    /// Every value of the state's `catch_up_index`. Copying one allocates nothing between the spawn and the step.
    catch_up_indices: wgpu::Buffer,
}

impl StepPass {
    pub fn new(context: &DeviceContext) -> Self {
        let pipelines = &context.pipelines;
        Self {
            context: context.clone(),
            step: StepVariant::ALL
                .map(|variant| pipelines.request_compute(STEP_PROGRAM, "step_particles", &variant.get_overrides())),
            rewrite: pipelines.request_compute(REWRITE_PROGRAM, "rewrite_particles", &[]),
            catch_up_indices: create_constant_buffer(
                &context.device,
                "catch-up indices",
                &Vec::from_iter(0..MAX_CATCH_UP_COUNT),
                wgpu::BufferUsages::COPY_SRC,
            ),
        }
    }

    pub fn collect_pipelines(&self, features: StepFeatures, batch: &mut PipelineBatch) {
        features.iter_variants().rev().for_each(|variant| batch.add_pipeline(&self.step[variant as usize]));
    }

    pub fn dispatch_step(
        &self,
        pass: &mut ComputePass<'_>,
        pool: PoolBinding<'_>,
        control: &ControlTarget,
        features: StepFeatures,
    ) {
        let variant = features.get_variant();
        pass.set_bind_group(0, &self.context.resources.empty_group, &[]);
        pass.set_bind_group(1, control.get_field_group(), &[]);
        pool.dispatch_chunks(
            pass,
            &self.step[variant as usize],
            pool.estimate_workgroup_count(variant != StepVariant::Basic),
        );
    }

    /// Integrates the new particles up to the last part of their age, which the frame's own step covers.
    pub fn record_catch_up(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        (store, control): (&ParticleStore, &ControlTarget),
        features: StepFeatures,
        catch_up: CatchUp,
    ) {
        if catch_up.dispatch_count == 0 {
            return;
        }
        for index in (0..=catch_up.dispatch_count).rev() {
            encoder.copy_buffer_to_buffer(
                &self.catch_up_indices,
                4 * u64::from(index),
                &store.state.buffer,
                CATCH_UP_INDEX_OFFSET,
                4,
            );
            if index > 0 {
                self.dispatch_step(
                    &mut self.context.begin_compute_pass(encoder, "step"),
                    store.bind_pool(),
                    control,
                    features,
                );
            }
        }
    }

    /// Reads and writes every particle unchanged, with a workgroup for every two pages.
    pub fn record_rewrite(&self, encoder: &mut wgpu::CommandEncoder, pool: PoolBinding<'_>) {
        let mut pass = self.context.begin_compute_pass(encoder, "floor");
        for index in 0..2 {
            pass.set_bind_group(index, &self.context.resources.empty_group, &[]);
        }
        pool.dispatch_chunks(&mut pass, &self.rewrite, PAGES_PER_GROUP / 2 * pool.estimate_workgroup_count(false));
    }
}
