//! One target's sprite instances on the GPU.

use std::ops::Range;

use bytemuck::Pod;
use wgpu::ShaderStages;

use super::atlas::SharedAtlas;
use super::instance::InstanceBuilder;
use crate::gpu::buffer::{DynamicBuffer, get_max_element_count};
use crate::gpu::{CachedBindGroup, DeviceContext, Layout, Resource, Slot};
use crate::model::Grid;

/// Bind group 0 of every shader that reads a batch: the grid, the instances and the atlas.
pub(crate) const SPRITE_LAYOUT: Layout = Layout {
    visibility: ShaderStages::VERTEX_FRAGMENT.union(ShaderStages::COMPUTE),
    slots: &[Slot::Uniform, Slot::ReadOnlyStorage, Slot::UintTextureArray],
};

/// `T` is a [`SpriteInstance`](super::SpriteInstance) followed by the target's own fields.
pub(crate) struct SpriteBatch<T> {
    atlas: SharedAtlas,
    instances: Vec<T>,
    max_instance_count: usize,
    instance_buffer: DynamicBuffer,
    grid_buffer: DynamicBuffer,
    group: CachedBindGroup,
    skipped_count: u32,
}

impl<T: Pod> SpriteBatch<T> {
    pub fn new(context: &DeviceContext, atlas: &SharedAtlas, label: &'static str) -> Self {
        let device = &context.device;
        Self {
            atlas: atlas.clone(),
            instances: Vec::new(),
            max_instance_count: get_max_element_count::<T>(device),
            instance_buffer: DynamicBuffer::new_storage(device, label),
            grid_buffer: DynamicBuffer::new_uniform(device, label),
            group: CachedBindGroup::new(device, SPRITE_LAYOUT),
            skipped_count: 0,
        }
    }

    /// Replaces the instances with those that `build_instances` pushes. It is called again if it repacks the atlas.
    pub fn upload_instances(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        grid: &Grid,
        mut build_instances: impl FnMut(&mut InstanceBuilder<'_>, &mut Vec<T>),
    ) {
        let mut atlas = self.atlas.lock_atlas();
        self.skipped_count = atlas.resolve_regions(|atlas| {
            let mut builder = InstanceBuilder::new(grid, atlas);
            self.instances.clear();
            build_instances(&mut builder, &mut self.instances);
            builder.skipped_count
        });
        self.skipped_count += self.instances.len().saturating_sub(self.max_instance_count) as u32;
        self.instances.truncate(self.max_instance_count);
        if !self.instances.is_empty() {
            self.instance_buffer.write_items(encoder, &self.instances);
            self.grid_buffer.write_items(encoder, &[grid.to_uniforms()]);
        }
        let atlas_texture = atlas.get_texture().into();
        drop(atlas);
        self.bind_resources(atlas_texture);
    }

    /// Lets a batch that has never been uploaded be bound.
    pub fn bind_empty(&mut self) {
        let atlas_texture = self.atlas.lock_atlas().get_texture().into();
        self.bind_resources(atlas_texture);
    }

    fn bind_resources(&mut self, atlas_texture: Resource) {
        self.group.bind_resources(&[(&self.grid_buffer).into(), (&self.instance_buffer).into(), atlas_texture]);
    }

    /// Removes the instances and drops the bind group, so that an idle batch does not keep a replaced atlas allocated.
    pub fn release_images(&mut self) {
        self.instances.clear();
        self.group.release_resources();
    }

    pub fn get_instances(&self) -> &[T] {
        &self.instances
    }

    pub fn get_skipped_count(&self) -> u32 {
        self.skipped_count
    }

    /// Returns the group of [`SPRITE_LAYOUT`].
    pub fn get_group(&self) -> Option<&wgpu::BindGroup> {
        self.group.get_group()
    }

    /// Returns that group's resources, for a kernel that binds more after them.
    pub fn get_resources(&self) -> &[Resource] {
        self.group.get_resources()
    }

    /// Returns the atlas texture that the instances' regions refer to.
    pub fn get_atlas_texture(&self) -> Resource {
        self.get_resources()[2].clone()
    }

    /// Draws a range of the instances with the pass's current pipeline.
    pub fn draw_range(&self, pass: &mut wgpu::RenderPass<'_>, range: Range<u32>) {
        if !range.is_empty() {
            pass.set_bind_group(0, self.get_group(), &[]);
            pass.draw(0..4, range);
        }
    }

    pub fn draw_all(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.draw_range(pass, 0..self.instances.len() as u32);
    }
}
