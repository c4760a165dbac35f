//! Generic wgpu utilities that stand in for an engine's own. They do not depend on Sparkfield.

use wgpu::{Device, RenderPipeline, TextureFormat, TextureUsages, TextureView};

/// Creates a render target, which can also be sampled if `sample_count` is 1.
pub fn create_render_target(
    device: &Device,
    [width, height]: [u32; 2],
    format: TextureFormat,
    sample_count: u32,
) -> TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        // Multisampled targets are only ever resolved.
        usage: TextureUsages::RENDER_ATTACHMENT
            | if sample_count == 1 { TextureUsages::TEXTURE_BINDING } else { TextureUsages::empty() },
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

/// The attachments of a render pass.
pub struct Attachments<'a> {
    pub color: &'a TextureView,
    pub resolve: Option<&'a TextureView>,
    /// The depth attachment and its clear value.
    pub depth: Option<(&'a TextureView, f32)>,
}

impl<'a> Attachments<'a> {
    pub fn from_color(color: &'a TextureView) -> Self {
        Self { color, resolve: None, depth: None }
    }

    pub fn begin_pass<'e>(
        &self,
        encoder: &'e mut wgpu::CommandEncoder,
        clear_value: wgpu::Color,
    ) -> wgpu::RenderPass<'e> {
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(clear_value), ..Default::default() };
        let color =
            wgpu::RenderPassColorAttachment { view: self.color, depth_slice: None, resolve_target: self.resolve, ops };
        let depth = self.depth.map(|(view, clear_value)| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(clear_value), ..Default::default() }),
            stencil_ops: None,
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            depth_stencil_attachment: depth,
            ..Default::default()
        })
    }
}

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// Creates a triangle strip pipeline without vertex buffers or blending. `depth_compare` enables depth test and write.
pub fn create_pipeline(
    device: &Device,
    wgsl: &str,
    format: TextureFormat,
    sample_count: u32,
    depth_compare: Option<wgpu::CompareFunction>,
) -> RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: depth_compare.map(|compare| wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: sample_count, ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}

/// Creates a storage buffer that contains `items`.
pub fn create_storage_buffer<T: bytemuck::NoUninit>(device: &Device, items: &[T]) -> wgpu::Buffer {
    let (contents, usage) = (bytemuck::cast_slice(items), wgpu::BufferUsages::STORAGE);
    wgpu::util::DeviceExt::create_buffer_init(
        device,
        &wgpu::util::BufferInitDescriptor { label: None, contents, usage },
    )
}

/// Sets `pipeline` on `pass`, and binds `resources` to group 0 in order.
pub fn bind_resources<const N: usize>(
    device: &Device,
    pass: &mut wgpu::RenderPass<'_>,
    pipeline: &RenderPipeline,
    resources: [wgpu::BindingResource<'_>; N],
) {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    let layout = &pipeline.get_bind_group_layout(0);
    let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &bind_group, &[]);
}
