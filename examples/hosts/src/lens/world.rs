//! The engine's own 3D scene, rendered with reversed depth: chequered crates on a floor.

use sparkfield::glam::camera::rh::{proj::directx, view};
use sparkfield::glam::{Vec3, Vec4, vec3, vec4};
use wgpu::{TextureFormat, TextureView};

use crate::OUTPUT_SIZE;
use crate::wgpu_utils::{self, Attachments};

const SKY_COLOR: wgpu::Color = wgpu::Color { r: 0.35, g: 0.55, b: 0.85, a: 1.0 };

pub struct World {
    device: wgpu::Device,
    pipeline: wgpu::RenderPipeline,
    camera: wgpu::Buffer,
    blocks: wgpu::Buffer,
    block_count: u32,
    pub color: TextureView,
    pub depth: TextureView,
}

impl World {
    pub const NEAR: f32 = 0.1;

    pub fn new(device: &wgpu::Device) -> Self {
        let aspect = OUTPUT_SIZE.x as f32 / OUTPUT_SIZE.y as f32;
        let camera = directx::perspective_infinite_reverse(0.7, aspect, Self::NEAR)
            * view::look_at_mat4(vec3(0.0, 2.0, 0.0), vec3(0.0, 1.0, -8.0), Vec3::Y);

        // Matches `Block` in `blocks.wgsl`: the centre and half the side length, then the colour.
        let create_cube = |x: f32, distance: f32, half_side: f32, color: Vec3| {
            [vec4(x, half_side, -distance, half_side), color.extend(1.0)]
        };
        let mut blocks: Vec<[Vec4; 2]> = vec![
            [vec4(0.0, -100.0, 0.0, 100.0), vec4(0.45, 0.45, 0.4, 1.0)],
            create_cube(0.0, 8.0, 1.0, vec3(0.9, 0.35, 0.05)),
            create_cube(-2.2, 3.5, 0.6, vec3(0.1, 0.5, 0.2)),
        ];
        blocks.extend((0..8).map(|row| create_cube(4.5, 13.0 + 6.0 * row as f32, 1.5, vec3(0.15, 0.25, 0.8))));
        blocks.extend((0..8).map(|row| create_cube(-6.0, 16.0 + 6.0 * row as f32, 1.5, vec3(0.7, 0.1, 0.2))));

        let (format, depth_compare) = (TextureFormat::Rgba8UnormSrgb, Some(wgpu::CompareFunction::Greater));
        Self {
            device: device.clone(),
            pipeline: wgpu_utils::create_pipeline(device, include_str!("blocks.wgsl"), format, 1, depth_compare),
            camera: wgpu_utils::create_storage_buffer(device, &[camera]),
            blocks: wgpu_utils::create_storage_buffer(device, &blocks),
            block_count: blocks.len() as u32,
            color: wgpu_utils::create_render_target(device, OUTPUT_SIZE.into(), format, 1),
            depth: wgpu_utils::create_render_target(device, OUTPUT_SIZE.into(), wgpu_utils::DEPTH_FORMAT, 1),
        }
    }

    pub fn render_scene(&self, encoder: &mut wgpu::CommandEncoder) {
        let mut pass = Attachments { depth: Some((&self.depth, 0.0)), ..Attachments::from_color(&self.color) }
            .begin_pass(encoder, SKY_COLOR);
        let resources = [self.camera.as_entire_binding(), self.blocks.as_entire_binding()];
        wgpu_utils::bind_resources(&self.device, &mut pass, &self.pipeline, resources);
        pass.draw(0..14, 0..self.block_count);
    }
}
