//! The distortion target: sprites drawn as offsets, into one slice for each depth that they have.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};

use crate::composite::PingPongTarget;
use crate::constants::{FAR_DEPTH, HAZE_PERIOD, MAX_DISTORTION_SLICES};
use crate::gpu::format::DISTORTION_FORMAT;
use crate::gpu::{
    ADD_BLEND, DeviceContext, PipelineBatch, Program, RenderPipeline, RenderTarget, Texture, include_shader,
};
use crate::model::{Distortion, Grid, Pose, Sprite, SpriteFeatures, Target, Warp};
use crate::splat::ParticleLayers;
use crate::sprite::{ImageUsage, InstanceBuilder, SPRITE_LAYOUT, SharedAtlas, SpriteBatch, SpriteInstance};

const PROGRAM: Program<'_> = Program { shader: include_shader!("post/distortion_target"), layouts: &[SPRITE_LAYOUT] };
/// The fragment shader of each `pipeline_index`.
const VARIANTS: [(SpriteFeatures, &str); 3] = [
    (SpriteFeatures::DISTORTION_MAP, "shade_map"),
    (SpriteFeatures::DISTORTION_WAVE, "shade_wave"),
    (SpriteFeatures::DISTORTION_HAZE, "shade_haze"),
];

/// `DistortionSprite` in `post/distortion_target.wgsl`, which documents the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct DistortionSprite {
    instance: SpriteInstance,
    strength: Vec2,
    values: Vec2,
    encoding_or_scale: u32,
    depth: f32,
    pipeline_index: u32,
    slice_index: u32,
}

impl DistortionSprite {
    fn from_sprite(builder: &mut InstanceBuilder<'_>, sprite: &Sprite, distortion: Distortion) -> Option<Self> {
        // The lengths of a sprite that is fixed to the view are in view pixels.
        let unit = if sprite.fixed_to_view { builder.grid.get_camera().zoom.recip() } else { 1.0 };
        let (strength, depth) = (distortion.strength * unit, distortion.depth.unwrap_or(-FAR_DEPTH));
        builder.skip_unless(strength.is_finite() && depth.is_finite())?;
        let (instance, values, encoding_or_scale, pipeline_index) = match distortion.warp {
            Warp::Map(encoding) => (builder.build_instance(sprite, ImageUsage::Data)?, Vec2::ZERO, encoding as u32, 0),
            Warp::Wave { radius, width } => {
                builder.skip_unless(width > 0.0)?;
                let size = Vec2::splat(2.0 * (radius + width) * unit);
                let instance = builder.build_geometry(sprite, Pose { size, ..builder.get_world_pose(sprite) })?;
                (builder.is_visible(&instance).then_some(instance)?, Vec2::new(radius, width) * unit, 0, 1)
            }
            Warp::Haze { scale, scroll } => {
                let scroll_in_cells = (scroll / scale).rem_euclid(Vec2::splat(HAZE_PERIOD as f32));
                builder.skip_unless(scale >= 1e-3 && scale.is_finite() && scroll_in_cells.is_finite())?;
                (builder.build_instance(sprite, ImageUsage::Mask)?, scroll_in_cells, (scale * unit).to_bits(), 2)
            }
        };
        let depth = depth.clamp(-FAR_DEPTH, FAR_DEPTH);
        let sprite = Self { instance, strength, values, encoding_or_scale, depth, pipeline_index, slice_index: 0 };
        (strength != Vec2::ZERO).then_some(sprite)
    }
}

/// One frame's offsets.
pub(super) struct Offsets<'a> {
    /// The slices, stacked from its top.
    pub texture: Texture,
    /// Of one slice.
    pub grid: Grid,
    /// In ascending order.
    pub slice_depths: &'a [f32],
}

pub(super) struct DistortionTarget {
    context: DeviceContext,
    pipelines: [RenderPipeline; VARIANTS.len()],
    batch: SpriteBatch<DistortionSprite>,
    slice_depths: Vec<f32>,
    texture: Option<Texture>,
}

impl DistortionTarget {
    pub fn new(context: &DeviceContext, atlas: &SharedAtlas) -> Self {
        let pipelines = VARIANTS.map(|(_, fragment_entry)| {
            let target = RenderTarget::new(DISTORTION_FORMAT, Some(ADD_BLEND));
            context.pipelines.request_render(PROGRAM, ["transform_sprite", fragment_entry], &[], target)
        });
        let batch = SpriteBatch::new(context, atlas, "distortion sprites");
        Self { context: context.clone(), pipelines, batch, slice_depths: Vec::new(), texture: None }
    }

    /// Returns true if `features` has any distortion.
    pub fn collect_pipelines(&self, features: SpriteFeatures, batch: &mut PipelineBatch) -> bool {
        for ((feature, _), pipeline) in VARIANTS.iter().zip(&self.pipelines) {
            batch.add_pipeline_if(features.contains(*feature), pipeline);
        }
        VARIANTS.iter().any(|(feature, _)| features.contains(*feature))
    }

    /// `resolution` is the number of texels across the view. Returns `None` if nothing visible distorts.
    pub fn draw_offsets(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &PingPongTarget,
        resolution: Option<UVec2>,
        sprites: &[Sprite],
        particles: Option<&ParticleLayers>,
    ) -> Option<Offsets<'_>> {
        let (framing, slice_depths, max_side) =
            (&canvas.framing, &mut self.slice_depths, self.context.get_max_texture_side());
        let resolution = resolution.unwrap_or(framing.view_size).clamp(UVec2::ONE, UVec2::splat(max_side - 4));
        // Offsets are only read inside the view, so the margin need only cover the snapping and the filter.
        let texel_size = (framing.view_size.as_vec2() / resolution.as_vec2()).min_element();
        let grid = Grid::new(framing.camera, framing.view_size, resolution, 1.5 * texel_size).to_snapped();
        let (slice_size, has_depth) = (grid.size(), canvas.get_depth().is_some());
        let max_slice_count = MAX_DISTORTION_SLICES.min((max_side / slice_size.y) as usize);

        self.batch.upload_instances(encoder, &grid, |builder, instances| {
            instances.extend(sprites.iter().filter_map(|sprite| {
                let Target::Distortion(distortion) = sprite.target else { return None };
                let depth = distortion.depth.filter(|_| has_depth);
                DistortionSprite::from_sprite(builder, sprite, Distortion { depth, ..distortion })
            }));
            slice_depths.clear();
            slice_depths.extend(instances.iter().map(|sprite| sprite.depth).chain(particles.map(|_| -FAR_DEPTH)));
            select_slice_depths(slice_depths, max_slice_count);
            for sprite in &mut *instances {
                sprite.slice_index = slice_depths.partition_point(|&depth| depth < sprite.depth) as u32;
            }
            instances.sort_unstable_by_key(|sprite| (sprite.slice_index, sprite.pipeline_index));
        });
        if slice_depths.is_empty() {
            return None;
        }

        let size = slice_size * UVec2::new(1, slice_depths.len() as u32);
        self.texture.take_if(|texture| texture.size().x != size.x || texture.size().y < size.y);
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
        let create_texture = || Texture::new(&self.context.device, "distortion", size, DISTORTION_FORMAT, usage);
        let texture = self.texture.get_or_insert_with(create_texture).clone();
        if let Some(particles) = particles {
            particles.set_distortion_grid(encoder, &grid);
        }
        let mut pass = self.context.begin_render_pass(
            encoder,
            "distortion_target",
            [texture.view()],
            Some(wgpu::Color::TRANSPARENT),
        );
        let select_slice = |pass: &mut wgpu::RenderPass<'_>, slice_index: u32| {
            let UVec2 { x: width, y: height } = slice_size;
            pass.set_viewport(0.0, (slice_index * height) as f32, width as f32, height as f32, 0.0, 1.0);
            pass.set_scissor_rect(0, slice_index * height, width, height);
        };
        let get_key = |sprite: &DistortionSprite| (sprite.slice_index, sprite.pipeline_index);
        let mut first_instance = 0;
        for run in self.batch.get_instances().chunk_by(|left, right| get_key(left) == get_key(right)) {
            select_slice(&mut pass, run[0].slice_index);
            pass.set_pipeline(self.pipelines[run[0].pipeline_index as usize].get_or_compile());
            self.batch.draw_range(&mut pass, first_instance..first_instance + run.len() as u32);
            first_instance += run.len() as u32;
        }
        if let Some(particles) = particles {
            select_slice(&mut pass, 0);
            particles.draw_distortion(&mut pass);
        }
        Some(Offsets { texture, grid, slice_depths })
    }

    pub fn release_images(&mut self) {
        self.batch.release_images();
    }

    pub fn get_skipped_count(&self) -> u32 {
        self.batch.get_skipped_count()
    }

    pub fn get_memory_bytes(&self) -> u64 {
        Texture::sum_memory_bytes([&self.texture])
    }
}

/// Sorts `depths`, and subsamples them to at most `max_count`. The minimum and the maximum are kept.
fn select_slice_depths(depths: &mut Vec<f32>, max_count: usize) {
    depths.sort_unstable_by(f32::total_cmp);
    depths.dedup();
    let count = depths.len();
    if count > max_count {
        for index in 0..max_count {
            depths[index] = depths[if max_count == 1 { count - 1 } else { index * (count - 1) / (max_count - 1) }];
        }
        depths.truncate(max_count);
    }
}

#[test]
fn struct_layout_matches_wgsl() {
    crate::gpu::shader_tests::assert_same_layout!(PROGRAM.shader, DistortionSprite, DistortionSprite:
        instance strength values encoding_or_scale depth pipeline_index slice_index);
}
