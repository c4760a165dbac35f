//! Blends the background, the scene sprites and the particle layers onto the canvas, in order of depth.
//!
//! Layers that do not fit the transient atlas or the tile lists together are blended in several passes. Each continues
//! from the previous one's colour in single precision, so the result is the same as that of one pass.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3, Vec4};

use super::backdrop::{BackdropKernel, Focus};
use super::framing::Framing;
use super::ping_pong::PingPongTarget;
use super::screen_quad::{ScreenQuad, TileRange};
use super::tile_lists::build_tile_lists;
use super::transient_atlas::{AtlasWriter, CellContent, ClippedSprite, TransientAtlas};
use crate::constants::{FAR_DEPTH, LAYER_COUNT, SOURCE_BACKGROUND, SOURCE_SPRITE};
use crate::gpu::buffer::{DynamicBuffer, get_max_element_count};
use crate::gpu::format::DEPTH_FORMAT;
use crate::gpu::{DeviceContext, Dispatcher, PipelineBatch, Shader, Slot, Texture, include_shader};
use crate::model::{Background, Picture, PostSettings, Scenery, Sprite, SpriteSource, Target};
use crate::splat::ParticleLayers;
use crate::sprite::{SharedAtlas, SpriteInstance};

const SHADER: Shader = include_shader!("composite/layers");
/// The colour so far, between two passes.
const PARTIAL_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Float;
/// The layers, the tile lists, the transient atlas, each particle layer, the colour and depth outputs, and the partial
/// colour's and the backdrop's input and output.
const SLOTS: &[Slot] = &[
    Slot::ReadOnlyStorage,
    Slot::ReadOnlyStorage,
    Slot::Texture,
    Slot::Texture,
    Slot::Texture,
    Slot::Texture,
    Slot::Texture,
    Slot::StorageTexture(Texture::HDR),
    Slot::StorageTexture(DEPTH_FORMAT),
    Slot::Texture,
    Slot::StorageTexture(PARTIAL_FORMAT),
    Slot::TextureArray,
    Slot::StorageTextureArray(Texture::HDR),
];

/// `Layer` in `composite/layers.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Layer {
    quad: ScreenQuad,
    depth: f32,
    source: u32,
}

impl Layer {
    fn from_sprite(writer: &mut AtlasWriter<'_, '_>, sprite: &Sprite, scenery: &Scenery) -> Option<Self> {
        writer.builder.skip_unless(scenery.depth.is_finite() && scenery.intensity.is_finite())?;
        let clipped = writer.clip_sprite(sprite, scenery.parallax)?;
        let (alpha, opacity) = if scenery.additive { (0.0, sprite.opacity) } else { (1.0, sprite.opacity.min(1.0)) };
        let color = scenery.tint.to_linear() * Vec3::splat(scenery.intensity.max(0.0)).extend(alpha) * opacity;
        let content = if scenery.smooth { CellContent::SmoothColor(color) } else { CellContent::Color(color) };
        let corner = writer.add_cell(&clipped, &sprite.source, content)?;
        Some(Self {
            quad: ScreenQuad { corner, ..clipped.quad },
            depth: scenery.depth.min(FAR_DEPTH),
            source: SOURCE_SPRITE,
        })
    }

    /// The whole image has the view's size, at the nearest of its unmirrored repetitions.
    fn from_background(writer: &mut AtlasWriter<'_, '_>, image: &Picture) -> Option<Self> {
        let framing @ &Framing { camera, view_size, background_size, scale, .. } = writer.framing;
        let (size, period) = (background_size.as_vec2(), 2.0 * background_size.as_dvec2());
        let view_position = camera.world_to_view(view_size, (camera.position / period).round() * period);
        let origin = framing.view_to_canvas(view_position, Vec2::ONE);
        let quad = ScreenQuad::new(framing, origin, framing.get_world_right(), scale * camera.zoom, background_size);
        let instance = SpriteInstance { center: size / 2.0, size, right: Vec2::X, ..Default::default() };
        let clipped = ClippedSprite { quad, zoom: 1.0, instance };
        let corner = writer.add_cell(&clipped, &SpriteSource::Image(image.clone()), CellContent::Color(Vec4::ONE))?;
        Some(Self { quad: ScreenQuad { corner, ..quad }, depth: FAR_DEPTH, source: SOURCE_BACKGROUND })
    }

    fn compute_tiles(&self, framing: &Framing) -> TileRange {
        if self.source == SOURCE_BACKGROUND {
            TileRange::for_canvas(framing)
        } else {
            self.quad.compute_tiles(framing, 0.0)
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Parameters {
    background: [f32; 4],
    tiles_per_row: u32,
    writes_depth: u32,
    is_first_pass: u32,
    is_last_pass: u32,
    focus: Focus,
}

/// At equal depths, these are drawn in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LayerSource {
    Background,
    Sprite(usize),
    Particles(usize),
}

/// Replaces `draw_order` with `items`, sorted by descending depth and then by ascending key.
pub(crate) fn sort_back_to_front<K: Ord>(draw_order: &mut Vec<(f32, K)>, items: impl Iterator<Item = (f32, K)>) {
    draw_order.clear();
    // Adding zero makes -0 and 0 equal.
    draw_order.extend(items.map(|(depth, key)| (depth + 0.0, key)));
    draw_order.sort_unstable_by(|left, right| right.0.total_cmp(&left.0).then_with(|| left.1.cmp(&right.1)));
}

fn create_partial_texture(device: &wgpu::Device, size: UVec2) -> Texture {
    Texture::new(device, "partial canvas", size, PARTIAL_FORMAT, wgpu::TextureUsages::STORAGE_BINDING)
}

pub(crate) struct Compositor {
    context: DeviceContext,
    kernel: BackdropKernel,
    atlas: TransientAtlas,
    draw_order: Vec<(f32, LayerSource)>,
    /// Those of the transient atlas's current batch.
    layers: Vec<Layer>,
    tile_lists: Vec<u32>,
    layer_buffer: DynamicBuffer,
    tile_buffer: DynamicBuffer,
    dispatcher: Dispatcher,
    /// Passes alternate between these. A frame with one pass has neither.
    partial_textures: [Option<Texture>; 2],
    fallback_partial_output: Texture,
    depth_range: Option<Vec2>,
    skipped_count: u32,
}

impl Compositor {
    pub fn new(context: &DeviceContext, atlas: &SharedAtlas) -> Self {
        Self {
            context: context.clone(),
            kernel: BackdropKernel::new(context, SHADER, SLOTS, "composite_layers"),
            atlas: TransientAtlas::new(context, atlas),
            draw_order: Vec::new(),
            layers: Vec::new(),
            tile_lists: Vec::new(),
            layer_buffer: DynamicBuffer::new_storage(&context.device, "composite layers"),
            tile_buffer: DynamicBuffer::new_storage(&context.device, "tile lists"),
            dispatcher: Dispatcher::new(context),
            partial_textures: [None, None],
            fallback_partial_output: create_partial_texture(&context.device, UVec2::ONE),
            depth_range: None,
            skipped_count: 0,
        }
    }

    /// `has_cells` is true if there may be scene sprites or a background image.
    pub fn collect_pipelines(&self, has_cells: bool, may_have_backdrop: bool, batch: &mut PipelineBatch) {
        self.kernel.collect_pipelines(may_have_backdrop, batch);
        if has_cells {
            self.atlas.collect_pipelines(false, batch);
        }
    }

    /// Fills the canvas's colour, and its depth and backdrop if it has them.
    pub fn composite_layers(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &mut PingPongTarget,
        settings: &PostSettings,
        sprites: &[Sprite],
        particles: Option<&ParticleLayers>,
    ) {
        let (framing, mut draw_order) = (canvas.framing, std::mem::take(&mut self.draw_order));
        let framing = &framing;
        let particle_textures: [_; LAYER_COUNT] = std::array::from_fn(|index| particles?.get_texture(index));
        let get_scenery = |index: usize| match &sprites[index].target {
            Target::Scene(scenery) => Some(scenery),
            _ => None,
        };
        let sprite_sources = (0..sprites.len())
            .filter_map(|index| Some((get_scenery(index)?.depth.min(FAR_DEPTH), LayerSource::Sprite(index))));
        let particle_sources = (0..LAYER_COUNT)
            .filter(|&index| particle_textures[index].is_some())
            .map(|index| (settings.layer_depths[index], LayerSource::Particles(index)));
        let sources = [(FAR_DEPTH, LayerSource::Background)].into_iter().chain(sprite_sources).chain(particle_sources);
        sort_back_to_front(&mut draw_order, sources);
        let write_layer = |writer: &mut AtlasWriter<'_, '_>, &(depth, source): &(f32, LayerSource)| match source {
            LayerSource::Background => match &settings.background {
                Background::Picture(image) => Layer::from_background(writer, image),
                _ => None,
            },
            LayerSource::Sprite(index) => Layer::from_sprite(writer, &sprites[index], get_scenery(index)?),
            LayerSource::Particles(index) => Some(Layer {
                quad: ScreenQuad::from_grid(framing, &particles?.get_grid()),
                depth,
                source: index as u32,
            }),
        };

        (self.depth_range, self.skipped_count) = (None, 0);
        let (mut remaining, mut pass_count) = (&draw_order[..], 0);
        while !remaining.is_empty() {
            let (atlas, skipped_count) =
                self.atlas.draw_batch(encoder, ("scene", framing), &mut remaining, &mut self.layers, write_layer);
            self.skipped_count += skipped_count;
            self.extend_depth_range();
            let mut first_layer = 0;
            loop {
                first_layer += self.upload_layers(encoder, framing, first_layer);
                let is_last_pass = first_layer == self.layers.len() && remaining.is_empty();
                let sources = (atlas.as_ref(), particle_textures);
                self.record_pass(encoder, canvas, &settings.background, sources, pass_count, is_last_pass);
                pass_count += 1;
                if first_layer == self.layers.len() {
                    break;
                }
            }
        }
        self.partial_textures.iter_mut().skip(pass_count - 1).for_each(|unused| *unused = None);
        self.draw_order = draw_order;
    }

    /// Uploads as many layers from `first_layer` on as fit one pass, with their tile lists. Returns their number.
    fn upload_layers(&mut self, encoder: &mut wgpu::CommandEncoder, framing: &Framing, first_layer: usize) -> usize {
        let (layers, max_length) = (&self.layers[first_layer..], get_max_element_count::<u32>(&self.context.device));
        let compute_tiles = |layer: &Layer| layer.compute_tiles(framing);
        let layer_count =
            build_tile_lists(&mut self.tile_lists, max_length, TileRange::for_canvas(framing), layers, compute_tiles);
        self.layer_buffer.write_items(encoder, &layers[..layer_count]);
        self.tile_buffer.write_items(encoder, &self.tile_lists);
        layer_count
    }

    /// Blends the uploaded layers, which sample the transient `atlas` and the `particle_textures`.
    fn record_pass(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &mut PingPongTarget,
        background: &Background,
        (atlas, particle_textures): (Option<&Texture>, [Option<&Texture>; LAYER_COUNT]),
        pass_index: usize,
        is_last_pass: bool,
    ) {
        let size = canvas.framing.canvas_size;
        let parameters = Parameters {
            background: background.get_clear_color().into(),
            tiles_per_row: TileRange::for_canvas(&canvas.framing).tiles_per_row,
            writes_depth: canvas.get_depth().is_some().into(),
            is_first_pass: (pass_index == 0).into(),
            is_last_pass: is_last_pass.into(),
            focus: canvas.get_focus().unwrap_or_default(),
        };
        let partial_input = self.partial_textures[(pass_index + 1) % 2].clone().filter(|_| pass_index > 0);
        let partial_output = if is_last_pass {
            &self.fallback_partial_output
        } else {
            let cache = &mut self.partial_textures[pass_index % 2];
            cache.take_if(|texture| texture.size() != size);
            cache.get_or_insert_with(|| create_partial_texture(&self.context.device, size))
        };
        let shared = &self.context.resources;
        let backdrops = match pass_index {
            0 => canvas.get_backdrop().map(|output| [shared.fallback_input_array.clone(), output.clone()]),
            _ => canvas.swap_backdrop(),
        };
        let [input_backdrop, output_backdrop] = shared.get_arrays_or_fallbacks(backdrops.as_ref());
        let [layer_0, layer_1, layer_2, layer_3] =
            particle_textures.map(|texture| shared.get_input_or_fallback(texture));
        let resources = [
            (&self.layer_buffer).into(),
            (&self.tile_buffer).into(),
            shared.get_input_or_fallback(atlas),
            layer_0,
            layer_1,
            layer_2,
            layer_3,
            canvas.get_color().into(),
            shared.get_output_depth_or_fallback(canvas.get_depth()),
            shared.get_input_or_fallback(partial_input.as_ref()),
            partial_output.into(),
            input_backdrop,
            output_backdrop,
        ];
        self.dispatcher.add_dispatch(
            self.kernel.get_variant(backdrops.is_some()),
            &parameters,
            &resources,
            size.extend(1),
        );
        self.dispatcher.record_pass(encoder, "compose");
    }

    /// Batches arrive back to front, so the first depth is the maximum.
    fn extend_depth_range(&mut self) {
        let mut depths = self.layers.iter().filter(|layer| layer.source != SOURCE_BACKGROUND).map(|layer| layer.depth);
        if let Some(first) = depths.next() {
            let max_depth = self.depth_range.map_or(first, |range| range.y);
            self.depth_range = Some(Vec2::new(depths.next_back().unwrap_or(first), max_depth));
        }
    }

    /// Returns the minimum and maximum depth of the last frame's layers, excluding the background.
    pub fn get_depth_range(&self) -> Vec2 {
        self.depth_range.unwrap_or_default()
    }

    /// For a frame that composites nothing.
    pub fn release_images(&mut self) {
        self.atlas.release_images();
    }

    pub fn get_skipped_count(&self) -> u32 {
        self.skipped_count
    }

    pub fn get_memory_bytes(&self) -> u64 {
        self.atlas.get_memory_bytes() + Texture::sum_memory_bytes(&self.partial_textures)
    }
}

#[test]
fn struct_layouts_match_wgsl() {
    use crate::gpu::shader_tests::assert_same_layout;
    assert_same_layout!(SHADER, Layer, Layer: quad depth source);
    assert_same_layout!(SHADER, Parameters, Parameters: background tiles_per_row writes_depth is_first_pass is_last_pass focus ..);
}
