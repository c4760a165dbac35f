//! Captures intermediate targets as 8-bit images, for debugging.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};
use wgpu::{TextureFormat, TextureUsages};

use crate::constants::{INSPECT_COLLISION, INSPECT_COLOR, INSPECT_DEPTH, INSPECT_OFFSETS, INSPECT_STEERING};
use crate::gpu::{DeviceContext, Dispatcher, Kernel, PipelineBatch, Shader, Slot, Texture, include_shader};

const SHADER: Shader = include_shader!("post/inspector");
const SLOTS: &[Slot] = &[Slot::Texture, Slot::StorageTexture(StagePicture::FORMAT)];

/// An intermediate target of the last frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StagePicture {
    /// Such as `control`, `particles_0`, `composed` or `distortion`. It is valid as a file name.
    pub name: &'static str,
    /// In [`Self::FORMAT`], with straight alpha, so its bytes can be saved or displayed unchanged.
    pub texture: Texture,
}

impl StagePicture {
    /// The format of every stage image.
    pub const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
}

/// How a target's texels are displayed.
#[derive(Clone, Copy)]
pub(crate) enum Visualization {
    /// Linear colour, over black.
    Color,
    /// As stored.
    Data,
    /// The sum of vertically stacked slices, as red and green about middle grey.
    Offsets { slice_size: UVec2, slice_count: u32 },
    /// White at the minimum of this range, dark grey at its maximum, and black for the background.
    Depth(Vec2),
    /// The push as red and green about middle grey, and the damping as blue.
    Steering,
    /// Solids in white, and kill zones in red.
    Collision,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Parameters {
    depth_range: Vec2,
    mode: u32,
    slice_count: u32,
}

pub(crate) struct Inspector {
    pub is_enabled: bool,
    device: wgpu::Device,
    kernel: Kernel,
    /// This frame's images, then the previous frame's, whose textures are reused.
    images: Vec<StagePicture>,
    captured_count: usize,
    dispatcher: Dispatcher,
}

impl Inspector {
    pub fn new(context: &DeviceContext) -> Self {
        Self {
            is_enabled: false,
            device: context.device.clone(),
            kernel: Kernel::new(context, SHADER, SLOTS, "visualize_target", &[]),
            images: Vec::new(),
            captured_count: 0,
            dispatcher: Dispatcher::new(context),
        }
    }

    pub fn collect_pipelines(&self, batch: &mut PipelineBatch) {
        batch.add_pipeline_if(self.is_enabled, &self.kernel.pipeline);
    }

    pub fn begin_frame(&mut self) {
        self.images.truncate(self.captured_count);
        self.captured_count = 0;
    }

    pub fn get_images(&self) -> &[StagePicture] {
        &self.images[..self.captured_count]
    }

    pub fn move_last_to_front(&mut self, count: usize) {
        self.images[..self.captured_count].rotate_right(count);
    }

    /// Does nothing unless the inspector is enabled.
    pub fn capture_target(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        name: &'static str,
        target: &Texture,
        visualization: Visualization,
    ) {
        if !self.is_enabled {
            return;
        }
        let (mut size, mut parameters) =
            (target.size(), Parameters { depth_range: Vec2::ZERO, mode: 0, slice_count: 1 });
        match visualization {
            Visualization::Data => {}
            Visualization::Color => parameters.mode = INSPECT_COLOR,
            Visualization::Steering => parameters.mode = INSPECT_STEERING,
            Visualization::Collision => parameters.mode = INSPECT_COLLISION,
            Visualization::Depth(range) => (parameters.mode, parameters.depth_range) = (INSPECT_DEPTH, range),
            Visualization::Offsets { slice_size, slice_count } => {
                (size, parameters.mode, parameters.slice_count) = (slice_size, INSPECT_OFFSETS, slice_count);
            }
        }
        let reusable_index = self.images[self.captured_count..]
            .iter()
            .position(|image| (image.name, image.texture.size()) == (name, size));
        let texture = match reusable_index {
            Some(index) => self.images.remove(self.captured_count + index).texture,
            None => Texture::new(&self.device, name, size, StagePicture::FORMAT, TextureUsages::STORAGE_BINDING),
        };
        self.dispatcher.add_dispatch(&self.kernel, &parameters, &[target.into(), (&texture).into()], size.extend(1));
        self.dispatcher.record_pass(encoder, "inspect");
        self.images.insert(self.captured_count, StagePicture { name, texture });
        self.captured_count += 1;
    }
}

#[test]
fn struct_layout_matches_wgsl() {
    crate::gpu::shader_tests::assert_same_layout!(SHADER, Parameters, Parameters: depth_range mode slice_count);
}
