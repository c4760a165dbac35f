//! The public handle to one device's shared state.

use glam::UVec2;

use crate::gpu::allocation::try_allocate;
use crate::gpu::allocation::try_set_up;
use crate::gpu::{DeviceContext, StageTime, check_capabilities};
use crate::model::{ImageSet, SetupError};
use crate::splat::ParticleLayers;
use crate::sprite::{Atlas, ImageUsage, SharedAtlas};

/// The pipeline cache and the image atlas of one device. Create it once; clones share both.
///
/// Nothing in the library submits, polls or installs device callbacks: it records into the host's encoders and passes.
#[derive(Clone)]
pub struct Gpu {
    pub(super) context: DeviceContext,
    pub(super) atlas: SharedAtlas,
    merges_splats: bool,
}

impl Gpu {
    /// Checks the device's limits and capabilities. WebGPU's default limits and no features are enough. It compiles no pipeline: the
    /// objects that use it compile what their content needs.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, SetupError> {
        check_capabilities(device)?;
        // A few CPU threads rarely contend for a pixel, so merging would only slow them down.
        let merges_splats = device.adapter_info().device_type != wgpu::DeviceType::Cpu;
        try_set_up(device, || {
            let context = DeviceContext::new(device, queue);
            Ok(Self { atlas: SharedAtlas::new(&context), context, merges_splats })
        })
    }

    /// Returns a clone whose views do or do not merge particles' colours in workgroup memory before adding them to
    /// the image. The image is identical either way. Merging is the default, except on a software adapter.
    pub fn with_splat_merging(&self, merges_splats: bool) -> Self {
        Self { merges_splats, ..self.clone() }
    }

    /// Returns the host's device.
    pub fn device(&self) -> &wgpu::Device {
        &self.context.device
    }

    /// Returns the host's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.context.queue
    }

    /// Compiles, in parallel, every pipeline of every object that has been created with this `Gpu`, whatever its
    /// content. Objects that are created later then compile all of theirs too. Call it on a loading screen if you
    /// cannot tell which features a game will use.
    pub fn compile_all_pipelines(&self) {
        self.context.pipelines.compile_all();
    }

    /// Returns the number of pipelines compiled so far. If it increases during a frame, that frame waited for the
    /// compiler.
    pub fn count_compiled_pipelines(&self) -> usize {
        self.context.pipelines.count_compiled()
    }

    /// Uploads `images` now, instead of when each is first drawn, and reserves space for their mip levels. Pass all the
    /// images that load together in one call, so that the atlas grows once.
    pub fn preload_images(&self, images: &ImageSet) -> Result<(), SetupError> {
        let mut atlas = self.atlas.lock_atlas();
        atlas.reserve_images(images);
        // The images of a set always fit, unless an allocation fails.
        let request_images = |atlas: &mut Atlas| {
            images.get_images().iter().for_each(|image| _ = atlas.get_or_insert_region(image, ImageUsage::Data, 1.0));
        };
        try_allocate(self.device(), || atlas.resolve_regions(request_images)).ok_or(SetupError::OutOfMemory)
    }

    /// Returns the atlas's GPU memory use.
    pub fn atlas_bytes(&self) -> u64 {
        self.atlas.lock_atlas().get_texture().get_memory_bytes()
    }

    /// Starts or stops timing each stage on the GPU. Returns true if stages are now timed, which needs a device with
    /// [`wgpu::Features::TIMESTAMP_QUERY`].
    pub fn set_timing(&self, is_enabled: bool) -> bool {
        self.context.set_timing(is_enabled)
    }

    /// Requests this frame's stage times. While timing, call it last in each frame.
    pub fn resolve_timing(&self, encoder: &mut wgpu::CommandEncoder) {
        self.context.resolve_timing(encoder);
    }

    /// Returns the stages of the latest frame whose times have been read back, in execution order.
    pub fn stage_times(&self) -> Vec<StageTime> {
        self.context.get_stage_times()
    }

    /// Begins a compute pass that is timed as part of `stage`.
    pub fn begin_compute_pass<'e>(
        &self,
        encoder: &'e mut wgpu::CommandEncoder,
        stage: &'static str,
    ) -> wgpu::ComputePass<'e> {
        self.context.begin_compute_pass(encoder, stage)
    }

    /// Begins a render pass that is timed as part of `stage`. It clears its targets to `clear_color`, or loads them.
    pub fn render_pass<'e, const N: usize>(
        &self,
        encoder: &'e mut wgpu::CommandEncoder,
        stage: &'static str,
        targets: [&wgpu::TextureView; N],
        clear_color: Option<wgpu::Color>,
    ) -> wgpu::RenderPass<'e> {
        self.context.begin_render_pass(encoder, stage, targets, clear_color)
    }
}

impl ParticleLayers {
    /// Creates the layers of a view of `size` pixels. A side of 0 is treated as 1.
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self, SetupError> {
        try_set_up(gpu.device(), || Self::with_context(&gpu.context, &gpu.atlas, size, gpu.merges_splats))
    }
}
