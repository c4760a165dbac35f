//! The atlas's texture, which is used as an append-only array of bytes.
//!
//! An image is a run of consecutive bytes that wraps across rows and array layers, so its shape wastes no space. Shaders
//! load and filter texels themselves, and need no rectangle.

use glam::{UVec2, UVec3};

use crate::constants::ATLAS_WIDTH;
use crate::gpu::{DeviceContext, Texture};

/// One 16-bit pixel, or two 8-bit pixels.
type Texel = [u8; 8];

const ROW_BYTES: u64 = ATLAS_WIDTH as u64 * size_of::<Texel>() as u64;
/// Drivers pad shorter array layers to a whole tile.
const MIN_LAYER_HEIGHT: u32 = 32;
/// Rounding a capacity up to whole layers then adds a few percent at most.
const MAX_LAYER_COUNT: u32 = 64;
/// Small images are combined into writes of this length, because each write has its own staging buffer.
const CHUNK_TEXEL_COUNT: usize = 1 << 13;

/// Texels are never overwritten, because recorded commands may still read them.
pub(super) struct AtlasTexture {
    texture: Texture,
    written_texel_count: u32,
    /// The appended texels that follow the written ones.
    chunk: Vec<Texel>,
}

impl AtlasTexture {
    /// The capacity of the smallest texture, which has two array layers.
    pub const MIN_CAPACITY_BYTES: u64 = 2 * MIN_LAYER_HEIGHT as u64 * ROW_BYTES;

    /// Creates an empty texture of at least `capacity_bytes`.
    pub fn new(context: &DeviceContext, capacity_bytes: u64) -> Self {
        let row_count = capacity_bytes.max(Self::MIN_CAPACITY_BYTES).div_ceil(ROW_BYTES) as u32;
        let height = row_count.div_ceil(MAX_LAYER_COUNT).next_power_of_two().max(MIN_LAYER_HEIGHT);
        let (size, layer_count) = (UVec2::new(ATLAS_WIDTH, height), row_count.div_ceil(height));
        let (format, usage) = (wgpu::TextureFormat::Rg32Uint, wgpu::TextureUsages::empty());
        let texture = Texture::with_layers(&context.device, "atlas", size, Some(layer_count), format, usage);
        // A write makes wgpu clear the layer now. If that were left to a submit, wgpu 30 could deadlock with a thread
        // that is inserting an image.
        for array_layer in 0..texture.texture().depth_or_array_layers() {
            texture.write_texels(&context.queue, UVec3::Z * array_layer, UVec2::ONE, &[Texel::default()]);
        }
        Self { texture, written_texel_count: 0, chunk: Vec::new() }
    }

    pub fn get_texture(&self) -> &Texture {
        &self.texture
    }

    pub fn get_capacity_bytes(&self) -> u64 {
        self.texture.get_memory_bytes()
    }

    /// Returns the height of an array layer, which is a power of two.
    pub fn get_layer_height(&self) -> u32 {
        self.texture.size().y
    }

    /// Appends `bytes`, padded to a whole texel. Call [`flush_writes`](Self::flush_writes) after the last append.
    pub fn append_bytes(&mut self, queue: &wgpu::Queue, bytes: &[u8]) {
        let (texels, remainder) = bytes.as_chunks();
        if self.chunk.len() + texels.len() > CHUNK_TEXEL_COUNT {
            self.flush_writes(queue);
            self.write_texels(queue, texels);
        } else {
            self.chunk.extend_from_slice(texels);
        }
        if !remainder.is_empty() {
            self.chunk.push(std::array::from_fn(|index| remainder.get(index).copied().unwrap_or(0)));
        }
    }

    pub fn flush_writes(&mut self, queue: &wgpu::Queue) {
        let chunk = std::mem::take(&mut self.chunk);
        self.write_texels(queue, &chunk);
    }

    /// Splits the run into rectangles: part of one row, or whole rows of one array layer.
    fn write_texels(&mut self, queue: &wgpu::Queue, mut texels: &[Texel]) {
        while !texels.is_empty() {
            let (row, height) = (self.written_texel_count / ATLAS_WIDTH, self.get_layer_height());
            let origin = UVec3::new(self.written_texel_count % ATLAS_WIDTH, row % height, row / height);
            let width = (ATLAS_WIDTH - origin.x).min(texels.len() as u32);
            let row_count = if width == ATLAS_WIDTH { (height - origin.y).min(texels.len() as u32 / width) } else { 1 };
            let (rectangle, rest) = texels.split_at((width * row_count) as usize);
            self.texture.write_texels(queue, origin, UVec2::new(width, row_count), rectangle);
            self.written_texel_count += width * row_count;
            texels = rest;
        }
    }
}
