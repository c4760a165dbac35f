//! Glass objects, drawn back to front in batches whose objects cannot refract each other.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2, UVec3, Vec2, Vec4};

use super::frame::PostFrame;
use super::inspector::Visualization;
use super::pass::{PassTarget, PostPass, PostRequirements};
use crate::composite::{
    AtlasWriter, BackdropKernel, CellContent, Focus, Framing, PingPongTarget, ScreenQuad, TileRange, TransientAtlas,
    sort_back_to_front,
};
use crate::constants::TILE_SIDE;
use crate::gpu::buffer::{DynamicBuffer, get_max_element_count};
use crate::gpu::format::DEPTH_FORMAT;
use crate::gpu::{DeviceContext, Dispatcher, PipelineBatch, Shader, Slot, Texture, include_shader};
use crate::model::{Glass, Picture, Sprite, SpriteFeatures, SpriteSource, Stage, Target};
use crate::sprite::SharedAtlas;

const SHADER: Shader = include_shader!("post/glass");
const SLOTS: &[Slot] = &[
    Slot::Texture,
    Slot::StorageTexture(Texture::HDR),
    Slot::ReadOnlyStorage,
    Slot::ReadOnlyStorage,
    Slot::Texture,
    Slot::StorageTexture(DEPTH_FORMAT),
    Slot::TextureArray,
    Slot::StorageTextureArray(Texture::HDR),
];
/// The distance of the outermost frost tap, in radii.
const MAX_FROST_TAP_DISTANCE: f32 = 1.6;
/// In view pixels.
const MAX_FROST_RADIUS: f32 = 256.0;
/// Every supported device allows this many workgroups along one dimension.
const MAX_JOBS_PER_DISPATCH: u32 = 1024;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Parameters {
    first_job: u32,
    writes_depth: u32,
    focus: Focus,
}

/// `GlassObject` in `post/glass.wgsl`, which documents the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct GlassObject {
    offset_map: ScreenQuad,
    mask_corner: IVec2,
    beauty_corner: IVec2,
    tint: [f32; 4],
    frost_radius: f32,
    frost_tap_count: u32,
    depth: f32,
    opacity: f32,
    sample_margin: f32,
    padding: [u32; 3],
}

impl GlassObject {
    fn from_sprite(writer: &mut AtlasWriter<'_, '_>, sprite: &Sprite, glass: &Glass) -> Option<Self> {
        // A tint's alpha is its strength.
        let (tint, scale) = (glass.tint.to_linear() + (1.0 - glass.tint.0[3]), writer.framing.scale);
        writer.builder.skip_unless(tint.is_finite() && glass.frost.is_finite() && glass.depth.is_finite())?;
        let clipped = writer.clip_sprite(sprite, Vec2::ONE)?;
        let corner = writer.add_cell(&clipped, &sprite.source, CellContent::Offsets(glass.encoding, glass.strength))?;
        let mut add_optional_cell = |image: &Option<Picture>, to_source: fn(Picture) -> SpriteSource| match image {
            Some(image) => writer.add_cell(&clipped, &to_source(image.clone()), CellContent::Color(Vec4::ONE)),
            None => Some(IVec2::NEG_ONE),
        };
        let frost = (glass.frost * clipped.zoom).clamp(0.0, MAX_FROST_RADIUS);
        Some(Self {
            offset_map: ScreenQuad { corner, ..clipped.quad },
            mask_corner: add_optional_cell(&glass.mask, SpriteSource::Mask)?,
            beauty_corner: add_optional_cell(&glass.beauty, SpriteSource::Image)?,
            tint: tint.into(),
            frost_radius: frost * scale,
            frost_tap_count: if frost > 0.0 { 2 * (3.0 * frost * frost).clamp(8.0, 64.0) as u32 } else { 0 },
            depth: glass.depth,
            opacity: sprite.opacity.min(1.0),
            sample_margin: (glass.strength.length() * clipped.zoom + MAX_FROST_TAP_DISTANCE * frost) * scale + 1.0,
            padding: [0; 3],
        })
    }
}

/// `Job` in `post/glass.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Job {
    tile: UVec2,
    object_index: u32,
    batch_index: u32,
}

/// The first batches that may read and write a tile, given the objects scheduled so far.
#[derive(Clone, Copy, Default)]
struct TileHazards {
    first_read: u32,
    first_write: u32,
}

pub(super) struct GlassPass {
    context: DeviceContext,
    /// Refracts into the scratch texture, then copies back.
    kernels: [BackdropKernel; 2],
    atlas: TransientAtlas,
    /// The depth and index of each glass sprite, back to front.
    draw_order: Vec<(f32, usize)>,
    objects: Vec<GlassObject>,
    jobs: Vec<Job>,
    hazards: Vec<TileHazards>,
    object_buffer: DynamicBuffer,
    job_buffer: DynamicBuffer,
    dispatcher: Dispatcher,
}

impl PostPass for GlassPass {
    fn new(context: &DeviceContext, atlas: &SharedAtlas) -> Self {
        Self {
            context: context.clone(),
            kernels: ["refract_tiles", "copy_tiles"]
                .map(|entry_point| BackdropKernel::new(context, SHADER, SLOTS, entry_point)),
            atlas: TransientAtlas::new(context, atlas),
            draw_order: Vec::new(),
            objects: Vec::new(),
            jobs: Vec::new(),
            hazards: Vec::new(),
            object_buffer: DynamicBuffer::new_storage(&context.device, "glass objects"),
            job_buffer: DynamicBuffer::new_storage(&context.device, "glass jobs"),
            dispatcher: Dispatcher::new(context),
        }
    }

    fn get_stages(&self) -> &'static [Stage] {
        &[Stage::Glass]
    }

    fn collect_pipelines(&self, requirements: &PostRequirements<'_>, batch: &mut PipelineBatch) -> bool {
        let may_run = requirements.sprite_features.contains(SpriteFeatures::GLASS);
        if may_run {
            self.atlas.collect_pipelines(true, batch);
            self.kernels.iter().for_each(|kernel| kernel.collect_pipelines(requirements.may_have_backdrop(), batch));
        }
        may_run
    }

    fn is_active(&self, frame: &PostFrame<'_>) -> bool {
        !frame.glass_sprites.is_empty()
    }

    fn record_pass(
        &mut self,
        frame: &PostFrame<'_>,
        PassTarget { encoder, canvas, inspector, .. }: PassTarget<'_>,
    ) -> u32 {
        let get_glass = |index: usize| match &frame.glass_sprites[index].target {
            Target::Glass(glass) => Some(glass),
            _ => None,
        };
        let mut draw_order = std::mem::take(&mut self.draw_order);
        let depths = (0..frame.glass_sprites.len()).filter_map(|index| Some((get_glass(index)?.depth, index)));
        sort_back_to_front(&mut draw_order, depths);
        let (mut remaining, mut skipped_count, mut has_drawn) = (&draw_order[..], 0, false);
        while !remaining.is_empty() {
            let (atlas, batch_skipped_count) = self.atlas.draw_batch(
                encoder,
                ("glass", &canvas.framing),
                &mut remaining,
                &mut self.objects,
                |writer, &(_, index)| GlassObject::from_sprite(writer, &frame.glass_sprites[index], get_glass(index)?),
            );
            skipped_count += batch_skipped_count;
            let Some(atlas) = atlas else { continue };
            let mut first_object = 0;
            while first_object < self.objects.len() {
                let end = self.schedule_jobs(&canvas.framing, first_object);
                if !self.jobs.is_empty() {
                    self.object_buffer.write_items(encoder, &self.objects[first_object..end]);
                    self.record_jobs(encoder, canvas, &atlas);
                    has_drawn = true;
                }
                first_object = end;
            }
        }
        self.draw_order = draw_order;
        if has_drawn {
            inspector.capture_target(encoder, "glass", canvas.get_color(), Visualization::Color);
        }
        skipped_count
    }

    fn release_images(&mut self) {
        self.atlas.release_images();
    }

    fn get_memory_bytes(&self) -> u64 {
        self.atlas.get_memory_bytes()
    }
}

impl GlassPass {
    fn record_jobs(&mut self, encoder: &mut wgpu::CommandEncoder, canvas: &mut PingPongTarget, atlas: &Texture) {
        self.job_buffer.write_items(encoder, &self.jobs);
        // The second swap undoes the first, so the result ends in the front textures.
        let resources = [(); 2].map(|()| {
            let ([input, output], shared) = (canvas.swap_color().each_ref().map(Into::into), &self.context.resources);
            let [input_backdrop, output_backdrop] = shared.get_arrays_or_fallbacks(canvas.swap_backdrop().as_ref());
            let (objects, jobs) = ((&self.object_buffer).into(), (&self.job_buffer).into());
            let depth = shared.get_output_depth_or_fallback(canvas.get_depth());
            [input, output, objects, jobs, atlas.into(), depth, input_backdrop, output_backdrop]
        });
        let (mut batch_start, writes_depth, focus) = (0, canvas.get_depth().is_some().into(), canvas.get_focus());
        for batch in self.jobs.chunk_by(|left, right| left.batch_index == right.batch_index) {
            let batch_end = batch_start + batch.len() as u32;
            for (kernel, resources) in self.kernels.iter().zip(&resources) {
                for first_job in (batch_start..batch_end).step_by(MAX_JOBS_PER_DISPATCH as usize) {
                    let thread_counts =
                        UVec3::new(TILE_SIDE, TILE_SIDE, MAX_JOBS_PER_DISPATCH.min(batch_end - first_job));
                    let parameters = Parameters { first_job, writes_depth, focus: focus.unwrap_or_default() };
                    self.dispatcher.add_dispatch(
                        kernel.get_variant(focus.is_some()),
                        &parameters,
                        resources,
                        thread_counts,
                    );
                }
            }
            batch_start = batch_end;
        }
        self.dispatcher.record_pass(encoder, "glass");
    }

    /// Assigns each object from `first_object` on to the first batch that has no read-after-write or write-after-read
    /// hazard, until a buffer is full. Returns the index after the last object that it scheduled.
    fn schedule_jobs(&mut self, framing: &Framing, first_object: usize) -> usize {
        let (device, hazards) = (&self.context.device, &mut self.hazards);
        let (max_object_count, max_job_count) =
            (get_max_element_count::<GlassObject>(device), get_max_element_count::<Job>(device));
        hazards.clear();
        hazards.resize(TileRange::for_canvas(framing).count_tiles(), TileHazards::default());
        self.jobs.clear();
        let mut end = first_object;
        for (object_index, object) in (0..max_object_count as u32).zip(&self.objects[first_object..]) {
            let [written, read] =
                [0.0, object.sample_margin].map(|margin| object.offset_map.compute_tiles(framing, margin));
            if object_index > 0 && self.jobs.len() + written.count_tiles() > max_job_count {
                break;
            }
            end += 1;
            let read_bounds = read.iter_indices().map(|index| hazards[index].first_read);
            let write_bounds = written.iter_indices().map(|index| hazards[index].first_write);
            let batch_index = read_bounds.chain(write_bounds).max().unwrap_or(0);
            read.iter_indices()
                .for_each(|index| hazards[index].first_write = hazards[index].first_write.max(batch_index));
            written.iter_indices().for_each(|index| hazards[index].first_read = batch_index + 1);
            self.jobs.extend(written.iter_coordinates().map(|tile| Job { tile, object_index, batch_index }));
        }
        self.jobs.sort_unstable_by_key(|job| job.batch_index);
        end
    }
}

#[test]
fn struct_layouts_match_wgsl() {
    use crate::gpu::shader_tests::assert_same_layout;
    assert_same_layout!(SHADER, GlassObject, GlassObject:
        offset_map mask_corner beauty_corner tint frost_radius frost_tap_count depth opacity sample_margin);
    assert_same_layout!(SHADER, Parameters, Parameters: first_job writes_depth focus);
    assert_same_layout!(SHADER, Job, Job: tile object_index batch_index);
}
