//! Pipelines that are compiled on demand, at most once per device.
//!
//! A stage requests handles when it is created, which compiles nothing. Set-up calls collect the handles that their
//! content needs into a [`PipelineBatch`], and compile it in parallel. A pipeline that no batch included is compiled
//! when it is first used, and blocks: skipping its pass would change the result.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use super::binding::Layout;
use super::lock_mutex;
use super::shader::Shader;

/// Sums every channel.
pub(crate) const ADD_BLEND: wgpu::BlendState = create_blend_state(wgpu::BlendOperation::Add);
/// Keeps the maximum of each channel.
pub(crate) const MAX_BLEND: wgpu::BlendState = create_blend_state(wgpu::BlendOperation::Max);
/// Premultiplied "over". A source with an alpha of 0 is additive.
pub(crate) const OVER_BLEND: wgpu::BlendState = wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING;

const fn create_blend_state(operation: wgpu::BlendOperation) -> wgpu::BlendState {
    let component =
        wgpu::BlendComponent { src_factor: wgpu::BlendFactor::One, dst_factor: wgpu::BlendFactor::One, operation };
    wgpu::BlendState { color: component, alpha: component }
}

/// A shader and its bind group layouts. An entry point must always be requested with the same layouts.
#[derive(Clone, Copy)]
pub(crate) struct Program<'a> {
    pub shader: Shader,
    pub layouts: &'a [Layout],
}

/// The attachments that a render pipeline draws into.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct RenderTarget {
    pub format: wgpu::TextureFormat,
    pub blend: Option<wgpu::BlendState>,
    pub depth_stencil: Option<wgpu::DepthStencilState>,
    pub sample_count: u32,
}

impl RenderTarget {
    /// Creates a single-sampled colour target with no depth.
    pub fn new(format: wgpu::TextureFormat, blend: Option<wgpu::BlendState>) -> Self {
        Self { format, blend, depth_stencil: None, sample_count: 1 }
    }
}

/// The entry points and fixed-function state of one kind of pipeline.
pub(crate) trait Descriptor: Clone + Eq + Hash + Send + Sync + 'static {
    type Pipeline: wgpu::WasmNotSendSync;

    fn create_pipeline(&self, device: &wgpu::Device, parts: &PipelineParts<'_>) -> Self::Pipeline;
}

pub(crate) struct PipelineParts<'a> {
    module: &'a wgpu::ShaderModule,
    layout: &'a wgpu::PipelineLayout,
    constants: &'a [(&'a str, f64)],
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct ComputeDescriptor {
    entry_point: &'static str,
}

impl Descriptor for ComputeDescriptor {
    type Pipeline = wgpu::ComputePipeline;

    fn create_pipeline(&self, device: &wgpu::Device, parts: &PipelineParts<'_>) -> wgpu::ComputePipeline {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(self.entry_point),
            layout: Some(parts.layout),
            module: parts.module,
            entry_point: Some(self.entry_point),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: parts.constants,
                // Kernels initialise the workgroup memory that they use. wgpu would clear all of it from one thread.
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        })
    }
}

/// Draws triangle strips with no vertex buffers.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct RenderDescriptor {
    entry_points: [&'static str; 2],
    target: RenderTarget,
}

impl Descriptor for RenderDescriptor {
    type Pipeline = wgpu::RenderPipeline;

    fn create_pipeline(&self, device: &wgpu::Device, parts: &PipelineParts<'_>) -> wgpu::RenderPipeline {
        let ([vertex_entry, fragment_entry], target, module) = (self.entry_points, &self.target, parts.module);
        let compilation_options = wgpu::PipelineCompilationOptions { constants: parts.constants, ..Default::default() };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment_entry),
            layout: Some(parts.layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex_entry),
                compilation_options: compilation_options.clone(),
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            depth_stencil: target.depth_stencil.clone(),
            multisample: wgpu::MultisampleState { count: target.sample_count, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment_entry),
                compilation_options,
                targets: &[Some(wgpu::ColorTargetState { blend: target.blend, ..target.format.into() })],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

struct LazyModule {
    device: wgpu::Device,
    shader: Shader,
    module: OnceLock<wgpu::ShaderModule>,
}

impl LazyModule {
    fn get_or_compile(&self) -> &wgpu::ShaderModule {
        self.module.get_or_init(|| {
            let source = wgpu::ShaderSource::Wgsl(self.shader.source.into());
            let descriptor = wgpu::ShaderModuleDescriptor { label: Some(self.shader.name), source };
            let checks =
                wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
            #[expect(unsafe_code, reason = "the counter that wgpu adds to every loop keeps drivers from unrolling it")]
            // SAFETY: every loop in `shaders/` terminates for any input. All the other checks stay enabled.
            unsafe {
                self.device.create_shader_module_trusted(descriptor, checks)
            }
        })
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct PipelineKey<D> {
    shader_name: &'static str,
    descriptor: D,
    overrides: Vec<(&'static str, u32)>,
}

pub(crate) struct LazyPipeline<D: Descriptor> {
    key: PipelineKey<D>,
    module: Arc<LazyModule>,
    layouts: Vec<Layout>,
    pipeline: OnceLock<D::Pipeline>,
}

pub(crate) type ComputePipeline = Arc<LazyPipeline<ComputeDescriptor>>;
pub(crate) type RenderPipeline = Arc<LazyPipeline<RenderDescriptor>>;

impl<D: Descriptor> LazyPipeline<D> {
    pub fn get_or_compile(&self) -> &D::Pipeline {
        self.pipeline.get_or_init(|| {
            let device = &self.module.device;
            let group_layouts: Vec<_> = self.layouts.iter().map(|layout| layout.create_layout(device)).collect();
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: Some(self.key.shader_name),
                bind_group_layouts: &group_layouts.iter().map(Some).collect::<Vec<_>>(),
                immediate_size: 0,
            });
            let constants: Vec<_> = self.key.overrides.iter().map(|&(name, value)| (name, value.into())).collect();
            let parts = PipelineParts { module: self.module.get_or_compile(), layout: &layout, constants: &constants };
            self.key.descriptor.create_pipeline(device, &parts)
        })
    }
}

/// A [`LazyPipeline`] of either kind.
trait AnyPipeline: wgpu::WasmNotSendSync {
    fn compile_now(&self);
}

impl<D: Descriptor> AnyPipeline for LazyPipeline<D> {
    fn compile_now(&self) {
        self.get_or_compile();
    }
}

/// Pipelines to compile together. It allocates only for those that are not compiled yet.
#[derive(Default)]
pub(crate) struct PipelineBatch(Vec<Arc<dyn AnyPipeline>>);

impl PipelineBatch {
    pub fn add_pipeline<D: Descriptor>(&mut self, pipeline: &Arc<LazyPipeline<D>>) {
        let is_listed = || self.0.iter().any(|other| std::ptr::addr_eq(Arc::as_ptr(other), Arc::as_ptr(pipeline)));
        if pipeline.pipeline.get().is_none() && !is_listed() {
            self.0.push(pipeline.clone());
        }
    }

    pub fn add_pipeline_if<D: Descriptor>(&mut self, is_required: bool, pipeline: &Arc<LazyPipeline<D>>) {
        if is_required {
            self.add_pipeline(pipeline);
        }
    }

    /// The calling thread compiles too, so the batch completes even if no worker thread can be started.
    #[cfg(not(target_family = "wasm"))]
    fn compile_in_parallel(&self) {
        /// That of a main thread. An unoptimised shader translator recurses deeply.
        const STACK_BYTES: usize = 8 << 20;
        let next_index = std::sync::atomic::AtomicUsize::new(0);
        let run_worker = || {
            while let Some(pipeline) = self.0.get(next_index.fetch_add(1, Ordering::Relaxed)) {
                pipeline.compile_now();
            }
        };
        let thread_count = std::thread::available_parallelism().map_or(1, usize::from).min(self.0.len());
        std::thread::scope(|scope| {
            for _ in 1..thread_count {
                drop(std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run_worker));
            }
            run_worker();
        });
    }
}

type PipelineMap<D> = Mutex<HashMap<PipelineKey<D>, Arc<LazyPipeline<D>>>>;

pub(crate) struct PipelineCache {
    device: wgpu::Device,
    modules: Mutex<HashMap<&'static str, Arc<LazyModule>>>,
    compute_pipelines: PipelineMap<ComputeDescriptor>,
    render_pipelines: PipelineMap<RenderDescriptor>,
    /// If true, every batch includes every pipeline that has been requested.
    compiles_all: AtomicBool,
}

impl PipelineCache {
    pub fn new(device: &wgpu::Device) -> Self {
        let (modules, compute_pipelines, render_pipelines, compiles_all) = Default::default();
        Self { device: device.clone(), modules, compute_pipelines, render_pipelines, compiles_all }
    }

    pub fn request_compute(
        &self,
        program: Program<'_>,
        entry_point: &'static str,
        overrides: &[(&'static str, u32)],
    ) -> ComputePipeline {
        self.request_pipeline(&self.compute_pipelines, program, ComputeDescriptor { entry_point }, overrides)
    }

    /// `entry_points` are the vertex and the fragment shader.
    pub fn request_render(
        &self,
        program: Program<'_>,
        entry_points: [&'static str; 2],
        overrides: &[(&'static str, u32)],
        target: RenderTarget,
    ) -> RenderPipeline {
        self.request_pipeline(&self.render_pipelines, program, RenderDescriptor { entry_points, target }, overrides)
    }

    fn request_pipeline<D: Descriptor>(
        &self,
        pipelines: &PipelineMap<D>,
        Program { shader, layouts }: Program<'_>,
        descriptor: D,
        overrides: &[(&'static str, u32)],
    ) -> Arc<LazyPipeline<D>> {
        let create_module = || Arc::new(LazyModule { device: self.device.clone(), shader, module: OnceLock::new() });
        let module = lock_mutex(&self.modules).entry(shader.name).or_insert_with(create_module).clone();
        let key = PipelineKey { shader_name: shader.name, descriptor, overrides: overrides.to_vec() };
        let create_pipeline = |key: &PipelineKey<D>| {
            Arc::new(LazyPipeline { key: key.clone(), module, layouts: layouts.to_vec(), pipeline: OnceLock::new() })
        };
        lock_mutex(pipelines).entry(key).or_insert_with_key(create_pipeline).clone()
    }

    /// Compiles the pipelines that `collect_pipelines` adds, and returns when all are ready.
    pub fn compile_batch(&self, collect_pipelines: impl FnOnce(&mut PipelineBatch)) {
        let mut batch = PipelineBatch::default();
        collect_pipelines(&mut batch);
        if self.compiles_all.load(Ordering::Relaxed) {
            lock_mutex(&self.compute_pipelines).values().for_each(|pipeline| batch.add_pipeline(pipeline));
            lock_mutex(&self.render_pipelines).values().for_each(|pipeline| batch.add_pipeline(pipeline));
        }
        // GL has one context, which threads would only contend for.
        #[cfg(not(target_family = "wasm"))]
        if batch.0.len() > 1 && self.device.adapter_info().backend != wgpu::Backend::Gl {
            return batch.compile_in_parallel();
        }
        batch.0.iter().for_each(|pipeline| pipeline.compile_now());
    }

    /// Compiles every pipeline that has been requested, and includes later ones in the next batch.
    pub fn compile_all(&self) {
        self.compiles_all.store(true, Ordering::Relaxed);
        self.compile_batch(|_| ());
    }

    pub fn count_compiled(&self) -> usize {
        fn count_in<D: Descriptor>(pipelines: &PipelineMap<D>) -> usize {
            lock_mutex(pipelines).values().filter(|lazy| lazy.pipeline.get().is_some()).count()
        }
        count_in(&self.compute_pipelines) + count_in(&self.render_pipelines)
    }
}
