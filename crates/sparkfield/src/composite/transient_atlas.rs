//! In each frame, every visible sprite is drawn at the view's resolution into its own cell of this atlas.
//!
//! That gives all pixels one size, keeps image sampling cheap, and lets each cell have its own sub-pixel offset on the
//! canvas. Sprites that do not fit together are drawn in several batches, which reuse the texture.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2, Vec2, Vec4};

use super::cell_allocator::CellAllocator;
use super::framing::{Framing, is_axis_aligned, snap_to_axis};
use super::screen_quad::{ScreenQuad, compute_rotated_bounds};
use crate::constants::{CELL_COLOR, CELL_SMOOTH_COLOR, KERNEL_SIDE};
use crate::gpu::buffer::{DynamicBuffer, get_max_binding_bytes};
use crate::gpu::{DeviceContext, Dispatcher, Kernel, PipelineBatch, Shader, Slot, Texture, include_shader};
use crate::model::{Encoding, Pose, Sprite, SpriteSource};
use crate::sprite::{ImageUsage, InstanceBuilder, SharedAtlas, SpriteBatch, SpriteInstance};

const SHADER: Shader = include_shader!("composite/transient_atlas");
/// A sprite batch's resources, each block's cell, and the output.
const SLOTS: &[Slot] = &[
    Slot::Uniform,
    Slot::ReadOnlyStorage,
    Slot::UintTextureArray,
    Slot::ReadOnlyStorage,
    Slot::StorageTexture(Texture::HDR),
];
/// An offset with this value along both axes can be rotated without overflowing a half float.
const MAX_CELL_VALUE: f32 = 32768.0;

/// `Cell` in `composite/transient_atlas.wgsl`, which documents the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Cell {
    instance: SpriteInstance,
    corner: UVec2,
    values: [f32; 4],
    size: UVec2,
    first_block: u32,
    content: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum CellContent {
    /// The source's colour times this.
    Color(Vec4),
    /// The same, with bilinear magnification.
    SmoothColor(Vec4),
    /// The source's offsets at this strength, with its mask in blue.
    Offsets(Encoding, Vec2),
}

/// The visible part of a sprite.
#[derive(Clone, Copy)]
pub(crate) struct ClippedSprite {
    /// Its `corner` is not assigned yet.
    pub quad: ScreenQuad,
    /// The quad's texels per unit of the sprite's size.
    pub zoom: f32,
    /// In the quad's texels.
    pub instance: SpriteInstance,
}

pub(crate) struct TransientAtlas {
    context: DeviceContext,
    /// Indexed by `HAS_OFFSET_MAPS`.
    kernels: [Kernel; 2],
    texture: Option<Texture>,
    allocator: CellAllocator,
    cells: SpriteBatch<Cell>,
    /// For each block of texels, the index of its cell.
    block_cells: Vec<u32>,
    block_buffer: DynamicBuffer,
    dispatcher: Dispatcher,
}

impl TransientAtlas {
    pub fn new(context: &DeviceContext, atlas: &SharedAtlas) -> Self {
        Self {
            context: context.clone(),
            kernels: [0, 1]
                .map(|value| Kernel::new(context, SHADER, SLOTS, "draw_cells", &[("HAS_OFFSET_MAPS", value)])),
            texture: None,
            allocator: CellAllocator::new(context.get_max_texture_side()),
            cells: SpriteBatch::new(context, atlas, "atlas cells"),
            block_cells: Vec::new(),
            block_buffer: DynamicBuffer::new_storage(&context.device, "atlas blocks"),
            dispatcher: Dispatcher::new(context),
        }
    }

    pub fn collect_pipelines(&self, has_offset_maps: bool, batch: &mut PipelineBatch) {
        batch.add_pipeline(&self.kernels[usize::from(has_offset_maps)].pipeline);
    }

    /// Draws one batch: the cells that `write_item` adds for as many of `items` as fit, which is at least one. Removes
    /// those from `items`, and replaces `outputs` with their results. Returns the texture, if there are any cells, and
    /// the number of skipped sprites.
    ///
    /// `write_item` is called again for the same items if this atlas or the image atlas has to grow.
    pub fn draw_batch<I, T>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        (stage, framing): (&'static str, &Framing),
        items: &mut &[I],
        outputs: &mut Vec<T>,
        mut write_item: impl FnMut(&mut AtlasWriter<'_, '_>, &I) -> Option<T>,
    ) -> (Option<Texture>, u32) {
        let (allocator, block_cells) = (&mut self.allocator, &mut self.block_cells);
        allocator.set_frame_size(framing.view_size.max(framing.canvas_size));
        let (max_buffer_bytes, mut item_count) = (get_max_binding_bytes(&self.context.device) as usize, 0);
        self.cells.upload_instances(encoder, &framing.create_view_grid(), |builder, cells| {
            let mut writer =
                AtlasWriter { builder, framing, allocator, cells, block_cells, max_buffer_bytes, overflow: None };
            item_count = writer.write_batch(items, outputs, &mut write_item);
        });
        *items = &items[item_count..];
        (self.draw_cells(encoder, stage), self.cells.get_skipped_count())
    }

    fn draw_cells(&mut self, encoder: &mut wgpu::CommandEncoder, stage: &'static str) -> Option<Texture> {
        let device = &self.context.device;
        if self.cells.get_instances().is_empty() {
            self.release_images();
            return None;
        }
        let texture = Texture::ensure_hdr(&mut self.texture, device, "transient atlas", self.allocator.get_size());
        self.block_buffer.write_items(encoder, &self.block_cells);
        let [grid, cells, atlas] = std::array::from_fn(|index| self.cells.get_resources()[index].clone());
        let resources = [grid, cells, atlas, (&self.block_buffer).into(), (&texture).into()];
        let block_count = self.block_cells.len() as u32;
        let row_count = block_count.isqrt();
        let thread_counts = UVec2::new(block_count.div_ceil(row_count), row_count) * KERNEL_SIDE;
        let has_offset_maps = self.cells.get_instances().iter().any(|cell| cell.content < CELL_COLOR);
        let kernel = &self.kernels[usize::from(has_offset_maps)];
        self.dispatcher.add_dispatch(kernel, &block_count, &resources, thread_counts.extend(1));
        self.dispatcher.record_pass(encoder, stage);
        Some(texture)
    }

    /// Drops its references to the image atlas's texture, which may be replaced while it is idle.
    pub fn release_images(&mut self) {
        self.cells.release_images();
        self.dispatcher.release_resources();
    }

    pub fn get_memory_bytes(&self) -> u64 {
        Texture::sum_memory_bytes([&self.texture])
    }
}

/// Clips sprites to the canvas, and adds their cells.
pub(crate) struct AtlasWriter<'a, 'b> {
    pub builder: &'a mut InstanceBuilder<'b>,
    pub framing: &'a Framing,
    allocator: &'a mut CellAllocator,
    cells: &'a mut Vec<Cell>,
    block_cells: &'a mut Vec<u32>,
    /// The limit of `cells`, and of `block_cells`.
    max_buffer_bytes: usize,
    overflow: Option<Overflow>,
}

/// What a cell did not fit.
enum Overflow {
    Texture { cell_size: UVec2 },
    Buffers,
}

impl AtlasWriter<'_, '_> {
    /// Writes items until one does not fit, and returns the number that it consumed.
    fn write_batch<I, T>(
        &mut self,
        items: &[I],
        outputs: &mut Vec<T>,
        mut write_item: impl FnMut(&mut Self, &I) -> Option<T>,
    ) -> usize {
        'restart: loop {
            self.allocator.clear_cells();
            self.cells.clear();
            self.block_cells.clear();
            self.builder.skipped_count = 0;
            outputs.clear();
            for (index, item) in items.iter().enumerate() {
                let (cell_count, block_count) = (self.cells.len(), self.block_cells.len());
                outputs.extend(write_item(self, item));
                let Some(overflow) = self.overflow.take() else { continue };
                if let Overflow::Texture { cell_size } = overflow
                    && self.allocator.grow_for_cell(cell_size, cell_count == 0)
                {
                    continue 'restart;
                }
                self.cells.truncate(cell_count);
                self.block_cells.truncate(block_count);
                if cell_count > 0 {
                    return index;
                }
                // It exceeds the device's limits on its own.
                self.builder.skipped_count += 1;
                self.allocator.clear_cells();
            }
            return items.len();
        }
    }

    /// The quad's rows follow the world's axes, so that adjacent sprites stay adjacent under a rotated camera.
    pub fn clip_sprite(&mut self, sprite: &Sprite, parallax: Vec2) -> Option<ClippedSprite> {
        let Framing { camera, view_size, canvas_size, scale, .. } = *self.framing;
        let camera_offset = camera.position - view_size.as_dvec2() / 2.0;
        let position = sprite.position + camera_offset * (1.0 - parallax.as_dvec2());
        let (view_position, parallax, right, zoom) = if sprite.fixed_to_view {
            (sprite.position.as_vec2(), Vec2::ZERO, Vec2::X, 1.0)
        } else {
            (camera.world_to_view(view_size, position), parallax, self.framing.get_world_right(), camera.zoom)
        };
        let mut instance = self.builder.build_geometry(sprite, Pose { position, ..sprite.get_pose() })?;
        instance.right = snap_to_axis(instance.right);

        // An axis-aligned sprite fills whole texels. A rotated one keeps the same texel grid about its centre.
        let size = sprite.size * zoom;
        let rounded_size = (size - 1e-3).ceil().max(Vec2::ONE);
        let unclipped_size = if is_axis_aligned(instance.right) {
            instance.size = rounded_size.copysign(instance.size);
            compute_rotated_bounds(rounded_size, instance.right)
        } else {
            instance.size *= zoom;
            rounded_size + 2.0 * ((compute_rotated_bounds(size, instance.right) - rounded_size) / 2.0 + 0.5).ceil()
        };

        // The canvas's centre and extent, in the unclipped quad's texels.
        let (center, half_canvas) = (self.framing.view_to_canvas(view_position, parallax), canvas_size.as_vec2() / 2.0);
        let visible_center = unclipped_size / 2.0 + Vec2::new(right.x, -right.y).rotate(half_canvas - center) / scale;
        let visible_extent = compute_rotated_bounds(half_canvas, right) / scale + 2.0;
        let min = (visible_center - visible_extent).floor().max(Vec2::ZERO);
        let max = (visible_center + visible_extent).ceil().min(unclipped_size);
        instance.center = unclipped_size / 2.0 - min;
        let origin = center - right.rotate(instance.center) * scale;
        let quad = ScreenQuad::new(self.framing, origin, right, scale, (max - min).as_uvec2());
        (origin.is_finite() && min.cmplt(max).all()).then_some(ClippedSprite { quad, zoom, instance })
    }

    /// Adds a cell that draws `source` with the geometry of `clipped`, and returns the cell's corner. After `None`, the
    /// item must add no other cell, and must have no output.
    pub fn add_cell(&mut self, clipped: &ClippedSprite, source: &SpriteSource, content: CellContent) -> Option<IVec2> {
        let ClippedSprite { quad, zoom, instance } = *clipped;
        let (usage, content, values) = match content {
            CellContent::Color(color) => (ImageUsage::Color, CELL_COLOR, color),
            CellContent::SmoothColor(color) => (ImageUsage::Color, CELL_SMOOTH_COLOR, color),
            CellContent::Offsets(encoding, strength) => {
                (ImageUsage::Data, encoding as u32, Vec4::from((strength * zoom, instance.size.abs() / zoom)))
            }
        };
        self.builder.skip_unless(values.is_finite())?;
        // The builder selects the mip level from a size in world pixels.
        let world_instance = SpriteInstance { size: instance.size / self.framing.camera.zoom, ..instance };
        let region = self.builder.resolve_region(world_instance, source, usage)?.region;
        let first_block = self.block_cells.len();
        let block_end = first_block + ((quad.size + (KERNEL_SIDE - 1)) / KERNEL_SIDE).element_product() as usize;
        let required_bytes = (size_of::<u32>() * block_end).max(size_of::<Cell>() * (self.cells.len() + 1));
        if required_bytes > self.max_buffer_bytes {
            self.overflow = Some(Overflow::Buffers);
            return None;
        }
        let Some(corner) = self.allocator.allocate_cell(quad.size) else {
            self.overflow = Some(Overflow::Texture { cell_size: quad.size });
            return None;
        };
        self.block_cells.resize(block_end, self.cells.len() as u32);
        self.cells.push(Cell {
            instance: SpriteInstance { region, ..instance },
            corner,
            values: values.clamp(Vec4::splat(-MAX_CELL_VALUE), Vec4::splat(MAX_CELL_VALUE)).into(),
            size: quad.size,
            first_block: first_block as u32,
            content,
        });
        Some(corner.as_ivec2())
    }
}

#[test]
fn struct_layout_matches_wgsl() {
    crate::gpu::shader_tests::assert_same_layout!(SHADER, Cell, Cell: instance corner values size first_block content);
}
