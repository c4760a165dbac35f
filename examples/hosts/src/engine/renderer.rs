//! The engine's own renderer, which does not depend on Sparkfield.

use sparkfield::glam::Vec2;
use wgpu::util::DeviceExt;
use wgpu::{BindingResource, RenderPipeline, TextureFormat, TextureView};

use crate::wgpu_utils::{
    Attachments, DEPTH_FORMAT, bind_resources, create_pipeline, create_render_target, create_storage_buffer,
};
use crate::{OUTPUT_FORMAT, OUTPUT_SIZE};

const CLEAR_COLOR: wgpu::Color = wgpu::Color { r: 0.003, g: 0.004, b: 0.012, a: 1.0 };

/// Matches `ShipInstance` in `sprites.wgsl`. Coordinates are in clip space.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct ShipInstance {
    pub center: Vec2,
    pub half_size: Vec2,
    pub depth: f32,
    pub padding: f32,
}

pub struct Renderer {
    device: wgpu::Device,
    sprite_pipeline: RenderPipeline,
    tone_map_pipeline: RenderPipeline,
    ship_texture: TextureView,
    multisampled: TextureView,
    depth: TextureView,
    resolved: TextureView,
}

impl Renderer {
    pub const HDR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
    pub const SAMPLE_COUNT: u32 = 4;

    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let create_target =
            |format, sample_count| create_render_target(device, OUTPUT_SIZE.into(), format, sample_count);
        let depth_compare = Some(wgpu::CompareFunction::Less);
        Self {
            device: device.clone(),
            sprite_pipeline: create_pipeline(
                device,
                include_str!("sprites.wgsl"),
                Self::HDR_FORMAT,
                Self::SAMPLE_COUNT,
                depth_compare,
            ),
            tone_map_pipeline: create_pipeline(device, include_str!("tone_map.wgsl"), OUTPUT_FORMAT, 1, None),
            ship_texture: create_ship_texture(device, queue),
            multisampled: create_target(Self::HDR_FORMAT, Self::SAMPLE_COUNT),
            depth: create_target(DEPTH_FORMAT, Self::SAMPLE_COUNT),
            resolved: create_target(Self::HDR_FORMAT, 1),
        }
    }

    pub fn begin_pass<'e>(&self, encoder: &'e mut wgpu::CommandEncoder) -> wgpu::RenderPass<'e> {
        Attachments { color: &self.multisampled, resolve: Some(&self.resolved), depth: Some((&self.depth, 1.0)) }
            .begin_pass(encoder, CLEAR_COLOR)
    }

    pub fn draw_ships(&self, pass: &mut wgpu::RenderPass<'_>, ships: &[ShipInstance]) {
        let instances = create_storage_buffer(&self.device, ships);
        let resources = [instances.as_entire_binding(), BindingResource::TextureView(&self.ship_texture)];
        bind_resources(&self.device, pass, &self.sprite_pipeline, resources);
        pass.draw(0..4, 0..ships.len() as u32);
    }

    pub fn apply_tone_mapping(&self, encoder: &mut wgpu::CommandEncoder, output: &TextureView) {
        let mut pass = Attachments::from_color(output).begin_pass(encoder, wgpu::Color::BLACK);
        bind_resources(
            &self.device,
            &mut pass,
            &self.tone_map_pipeline,
            [BindingResource::TextureView(&self.resolved)],
        );
        pass.draw(0..3, 0..1);
    }
}

fn create_ship_texture(device: &wgpu::Device, queue: &wgpu::Queue) -> TextureView {
    let rows = include_str!("ship.txt").lines();
    let decode_texel = |symbol| match symbol {
        'w' => [200, 208, 222, 255],
        'g' => [112, 122, 148, 255],
        'd' => [58, 64, 88, 255],
        'r' => [196, 58, 62, 255],
        'c' => [70, 190, 230, 255],
        _ => [0; 4],
    };
    let texels: Vec<u8> = rows.clone().flat_map(str::chars).flat_map(decode_texel).collect();
    let height = rows.count() as u32;
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: texels.len() as u32 / 4 / height, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    device.create_texture_with_data(queue, &descriptor, Default::default(), &texels).create_view(&Default::default())
}
