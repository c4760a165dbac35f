//! The fused kernel that steps and splats, and its variant that only splats.

use wgpu::{BindGroup, ComputePass};

use super::view::COMPUTE_VIEW_LAYOUT;
use crate::control::{ControlTarget, FIELD_LAYOUT};
use crate::gpu::{ComputePipeline, DeviceContext, PipelineBatch, Program, include_shader};
use crate::simulation::{CHUNK_LAYOUT, ParticleStore, STATE_LAYOUT, StepFeatures, StepVariant};

const PROGRAM: Program<'_> = Program {
    shader: include_shader!("splat/kernel"),
    layouts: &[COMPUTE_VIEW_LAYOUT, FIELD_LAYOUT, STATE_LAYOUT, CHUNK_LAYOUT],
};

pub(super) struct SplatKernel {
    /// Indexed by variant.
    step_and_splat: [ComputePipeline; 3],
    splat_only: ComputePipeline,
}

impl SplatKernel {
    pub fn new(context: &DeviceContext, merges: bool) -> Self {
        let request_variant = |steps: bool, variant: StepVariant| {
            let [extended, collisions] = variant.get_overrides();
            let overrides = [("STEP", steps.into()), extended, collisions, ("MERGE", merges.into())];
            context.pipelines.request_compute(PROGRAM, "splat_particles", &overrides)
        };
        Self {
            step_and_splat: StepVariant::ALL.map(|variant| request_variant(true, variant)),
            splat_only: request_variant(false, StepVariant::Extended),
        }
    }

    pub fn collect_pipelines(&self, features: StepFeatures, splats_separately: bool, batch: &mut PipelineBatch) {
        features.iter_variants().rev().for_each(|variant| batch.add_pipeline(&self.step_and_splat[variant as usize]));
        batch.add_pipeline_if(splats_separately, &self.splat_only);
    }

    pub fn dispatch_splat(
        &self,
        pass: &mut ComputePass<'_>,
        view_group: Option<&BindGroup>,
        (store, control): (&ParticleStore, &ControlTarget),
        steps: bool,
        features: StepFeatures,
    ) {
        let variant = features.get_variant();
        let pipeline = if steps { &self.step_and_splat[variant as usize] } else { &self.splat_only };
        pass.set_bind_group(0, view_group, &[]);
        pass.set_bind_group(1, control.get_field_group(), &[]);
        let pool = store.bind_pool();
        pool.dispatch_chunks(pass, pipeline, pool.estimate_workgroup_count(variant != StepVariant::Basic));
    }
}
