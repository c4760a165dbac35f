//! Sorts a frame's control sprites into the target's fields, the coarse steering around it, the solid tree and the
//! emitters.

use std::cell::LazyCell;

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use wgpu::CommandEncoder;

use super::fields::{FieldSet, FlagSummary, request_collision_pipeline, request_texel_pipeline};
use super::painted::PaintedControl;
use super::solids::SolidTree;
use super::sprite::{COLLISION_FLAGS, ControlSprite, FrameSprite};
use super::surroundings::Surroundings;
use crate::constants::{
    COLLISION_BORDER, CONTROL_MOVES, CONTROL_STEERS, FRAME_HAS_COLLISION_TEXTURE, FRAME_HAS_OUTER_STEERING,
    FRAME_HAS_STEERING, LAYER_COUNT, MIN_SOLID_WIDTH,
};
use crate::gpu::{CachedBindGroup, DeviceContext, Layout, PipelineBatch, RenderPipeline, Resource, Slot, Texture};
use crate::model::{Camera, Grid, GridUniforms, Sprite, SpriteFeatures, SpriteSource, Target};
use crate::sprite::{ImageUsage, Overlap, SharedAtlas};

/// How a step reads the result: the steering, the outer steering, the collision texture and its sampler, and the solid
/// tree and its atlas.
pub(crate) const FIELD_LAYOUT: Layout = Layout::for_compute(&[
    Slot::TextureArray,
    Slot::TextureArray,
    Slot::FilterableTextureArray,
    Slot::Sampler,
    Slot::ReadOnlyStorage,
    Slot::UintTextureArray,
]);

/// The outer steering has this many texels along each side. It is at least `OUTER_COVERAGE` times as wide as the
/// target, and its texels are a power of two of at least `MIN_OUTER_TEXEL_SIDE` world pixels.
const OUTER_SIDE: u32 = 512;
const OUTER_COVERAGE: f32 = 3.0;
const MIN_OUTER_TEXEL_SIDE: f32 = 4.0;
/// Forces are scaled so that their sum is at most this, which half floats hold.
const MAX_FORCE_SUM: f32 = 32_768.0;

/// One frame's input.
pub(crate) struct ControlInput<'a> {
    pub grid: &'a Grid,
    pub previous_camera: &'a Camera,
    pub dt: f32,
    pub sprites: &'a [Sprite],
    /// They only emit.
    pub replayed_sprites: &'a [Sprite],
    pub painted: Option<&'a PaintedControl>,
}

/// Receives every sprite that may emit, during the one traversal that also builds the instances.
pub(crate) trait EmitterSink {
    /// Called before each traversal. There are several if the atlas is repacked.
    fn begin_traversal(&mut self);

    /// `sprite`, which has index 0, covers the target with a host's texture of `texture_size`.
    fn add_painted_emitter(&mut self, sprite: &ControlSprite, texture_size: UVec2);

    /// `anonymous_index` counts the earlier emitters that have no id.
    fn add_emitter(
        &mut self,
        sprite: &mut FrameSprite<'_, '_>,
        anonymous_index: usize,
        get_surroundings: impl Fn() -> Surroundings,
    );
}

/// `FieldUniforms` in `simulation/state.wgsl`, which documents the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct FieldUniforms {
    grid: GridUniforms,
    outer_grid: GridUniforms,
    flags: u32,
    layer_stride: u32,
    outer_layer_stride: u32,
    pub steering_scale: f32,
    texel_side: f32,
    moving_node_count: u32,
    node_count: u32,
    seconds: f32,
}

pub(crate) struct ControlTarget {
    context: DeviceContext,
    painted: Option<PaintedControl>,
    inner: FieldSet,
    /// Coarse steering for the particles beyond the target.
    outer: FieldSet,
    /// The sprites that steer beyond the target, each with its index in the input.
    outer_sprites: Vec<(usize, ControlSprite)>,
    solids: SolidTree,
    uniforms: FieldUniforms,
    skipped_count: u32,
    /// For the texels that only steer, then for those that emit.
    texel_pipelines: [RenderPipeline; 2],
    moving_solid_pipeline: RenderPipeline,
    texel_texture: Option<Texture>,
    field_group: CachedBindGroup,
}

impl ControlTarget {
    pub fn new(context: &DeviceContext, atlas: &SharedAtlas) -> Self {
        let mut target = Self {
            context: context.clone(),
            painted: None,
            inner: FieldSet::new(context, atlas, "steering"),
            outer: FieldSet::new(context, atlas, "outer steering"),
            outer_sprites: Vec::new(),
            solids: SolidTree::new(&context.device),
            uniforms: FieldUniforms { steering_scale: 1.0, ..FieldUniforms::default() },
            skipped_count: 0,
            texel_pipelines: [false, true].map(|draws_emitters| request_texel_pipeline(context, draws_emitters)),
            moving_solid_pipeline: request_collision_pipeline(context, true),
            texel_texture: None,
            field_group: CachedBindGroup::new(&context.device, FIELD_LAYOUT),
        };
        // A splat or a migration may bind it before it has been drawn.
        target.inner.batch.bind_empty();
        target.bind_fields();
        target
    }

    pub fn collect_pipelines(&self, features: SpriteFeatures, batch: &mut PipelineBatch) {
        batch.add_pipeline(&self.inner.steering.pipeline);
        batch.add_pipeline_if(features.contains(SpriteFeatures::COLLISION), &self.inner.collision.pipeline);
    }

    /// Adds those of [`draw_texels`](Self::draw_texels).
    pub fn collect_texel_pipelines(&self, batch: &mut PipelineBatch) {
        self.texel_pipelines
            .iter()
            .chain([&self.moving_solid_pipeline])
            .for_each(|pipeline| batch.add_pipeline(pipeline));
    }

    /// Draws the steering and collision textures, builds the solid tree, and reports the sprites to `emitters`.
    pub fn draw_fields(
        &mut self,
        encoder: &mut CommandEncoder,
        input: &ControlInput<'_>,
        emitters: &mut impl EmitterSink,
    ) {
        self.painted = input.painted.cloned();
        let (outer_grid, painted) = (create_outer_grid(input.grid), self.get_painted_texture());
        let (inner_flags, steering_scale) = self.upload_inner_sprites(encoder, input, &outer_grid, emitters);
        self.inner.draw_fields(encoder, input.grid.size(), inner_flags, &painted);
        self.solids.upload_nodes(encoder);
        self.skipped_count = self.inner.batch.get_skipped_count();
        let outer_flags = self.upload_outer_sprites(encoder, input.sprites, &outer_grid, steering_scale);
        self.outer.draw_fields(encoder, outer_grid.size(), outer_flags, &painted);
        self.bind_fields();

        let select_flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
        self.uniforms = FieldUniforms {
            grid: input.grid.to_uniforms(),
            outer_grid: outer_grid.to_uniforms(),
            flags: select_flag(self.inner.steering.get_layer(0).is_some(), FRAME_HAS_STEERING)
                | select_flag(self.outer.steering.get_layer(0).is_some(), FRAME_HAS_OUTER_STEERING)
                | select_flag(self.inner.collision.get_layer(0).is_some(), FRAME_HAS_COLLISION_TEXTURE),
            layer_stride: self.inner.has_layer_masks.into(),
            outer_layer_stride: self.outer.has_layer_masks.into(),
            steering_scale,
            texel_side: input.grid.get_texel_side(),
            moving_node_count: self.solids.moving_node_count,
            node_count: self.solids.get_node_count(),
            seconds: input.dt,
        };
    }

    /// Returns the flags of the sprites in the target, and the factor by which every force was divided.
    fn upload_inner_sprites(
        &mut self,
        encoder: &mut CommandEncoder,
        input: &ControlInput<'_>,
        outer_grid: &Grid,
        emitters: &mut impl EmitterSink,
    ) -> (FlagSummary, f32) {
        let surroundings = LazyCell::new(|| Surroundings::new(input.sprites, input.grid, outer_grid, input.dt));
        let (mut flags, mut steering_scale) = (FlagSummary::EMPTY, 1.0);
        self.inner.batch.upload_instances(encoder, input.grid, |builder, instances| {
            emitters.begin_traversal();
            self.outer_sprites.clear();
            self.solids.clear_solids();
            let (mut anonymous_count, mut force_sum) = (0, 1.0);
            if let Some(painted) = input.painted {
                instances.push(ControlSprite::for_painted_texture(input.grid));
                emitters.add_painted_emitter(&instances[0], painted.get_size());
                flags.add_flags(instances[0].flags);
            }
            for (input_index, sprite) in input.sprites.iter().chain(input.replayed_sprites).enumerate() {
                let Target::Control(control) = &sprite.target else { continue };
                let may_emit = control.red != 0 || matches!(sprite.source, SpriteSource::Image(_));
                let anonymous_index = anonymous_count;
                anonymous_count += usize::from(may_emit && control.id == 0);
                let Some(mut sprite) =
                    FrameSprite::new((builder, instances), (sprite, control), input.previous_camera, input.dt)
                else {
                    continue;
                };
                sprite.is_replayed = input_index >= input.sprites.len();
                let ControlSprite { flags: sprite_flags, force, instance, .. } = sprite.encoded;
                if sprite.overlap != Overlap::Outside {
                    let Some(_) = sprite.upload_instance() else { continue };
                    flags.add_flags(sprite_flags);
                }
                if sprite_flags & CONTROL_STEERS != 0 {
                    force_sum += force.abs() * instance.opacity;
                    if sprite.overlap != Overlap::Inside {
                        self.outer_sprites.push((input_index, sprite.encoded));
                    }
                }
                if sprite_flags & COLLISION_FLAGS != 0
                    && (sprite_flags & CONTROL_MOVES != 0
                        || sprite.builder.compute_padded_overlap(&instance, COLLISION_BORDER + MIN_SOLID_WIDTH)
                            != Overlap::Inside)
                {
                    self.solids.add_solid(&mut sprite, input.dt);
                }
                if may_emit {
                    emitters.add_emitter(&mut sprite, anonymous_index, || *surroundings);
                }
            }
            steering_scale = round_up_to_power_of_two(f32::max(force_sum / MAX_FORCE_SUM, 1.0));
            if steering_scale > 1.0 {
                instances.iter_mut().for_each(|instance| instance.force /= steering_scale);
            }
        });
        (flags, steering_scale)
    }

    fn upload_outer_sprites(
        &mut self,
        encoder: &mut CommandEncoder,
        sprites: &[Sprite],
        outer_grid: &Grid,
        steering_scale: f32,
    ) -> FlagSummary {
        let mut flags = FlagSummary::EMPTY;
        if self.outer_sprites.is_empty() {
            // An idle batch must not keep a replaced atlas allocated.
            self.outer.batch.bind_empty();
            return flags;
        }
        self.outer.batch.upload_instances(encoder, outer_grid, |builder, instances| {
            for &(input_index, sprite) in &self.outer_sprites {
                if builder.is_visible(&sprite.instance)
                    && let Some(instance) =
                        builder.resolve_region(sprite.instance, &sprites[input_index].source, ImageUsage::Data)
                {
                    flags.add_flags(sprite.flags & !COLLISION_FLAGS);
                    instances.push(ControlSprite { instance, force: sprite.force / steering_scale, ..sprite });
                }
            }
        });
        self.skipped_count = self.skipped_count.max(self.outer.batch.get_skipped_count());
        flags
    }

    /// Draws the last frame's sprites as RGBA control texels, and adds its moving solids to the collision texture.
    pub fn draw_texels(&mut self, encoder: &mut CommandEncoder, size: UVec2) -> Texture {
        let target = Texture::ensure_hdr(&mut self.texel_texture, &self.context.device, "control", size);
        self.inner.bind_layer(0, &self.get_painted_texture());
        self.inner.draw_sprites(encoder, (&target, true), 0, &self.texel_pipelines);
        for layer_index in (0..LAYER_COUNT).filter(|_| self.solids.moving_node_count > 0) {
            if let Some(collision) = self.inner.collision.get_layer(layer_index) {
                let pipelines = std::slice::from_ref(&self.moving_solid_pipeline);
                self.inner.draw_sprites(encoder, (collision, false), layer_index, pipelines);
            }
        }
        target
    }

    fn bind_fields(&mut self) {
        let atlas_texture = self.inner.batch.get_atlas_texture();
        let shared = &self.context.resources;
        let [steering, outer_steering, collision] = [&self.inner.steering, &self.outer.steering, &self.inner.collision]
            .map(|field| field.array.as_ref().unwrap_or(&shared.fallback_input_array).into());
        let (sampler, solids) = ((&shared.clamp_sampler).into(), (&self.solids.buffer).into());
        self.field_group.bind_resources(&[steering, outer_steering, collision, sampler, solids, atlas_texture]);
    }

    /// Returns the host's texture, or a fallback.
    pub fn get_painted_texture(&self) -> Resource {
        self.painted.as_ref().map_or(self.context.resources.fallback_input.view(), |painted| &painted.view).into()
    }

    /// Returns the group of [`SPRITE_LAYOUT`](crate::sprite::SPRITE_LAYOUT).
    pub fn get_sprite_group(&self) -> Option<&wgpu::BindGroup> {
        self.inner.batch.get_group()
    }

    /// Returns the group of [`FIELD_LAYOUT`].
    pub fn get_field_group(&self) -> Option<&wgpu::BindGroup> {
        self.field_group.get_group()
    }

    pub fn get_uniforms(&self) -> FieldUniforms {
        self.uniforms
    }

    pub fn get_steering_texture(&self, layer_index: usize) -> Option<&Texture> {
        self.inner.steering.get_layer(layer_index)
    }

    pub fn get_collision_texture(&self, layer_index: usize) -> Option<&Texture> {
        self.inner.collision.get_layer(layer_index)
    }

    pub fn has_steering(&self) -> bool {
        self.uniforms.flags & (FRAME_HAS_STEERING | FRAME_HAS_OUTER_STEERING) != 0
    }

    /// Returns whether the last frame had collisions and layer masks.
    pub fn get_field_features(&self) -> SpriteFeatures {
        let mut features = SpriteFeatures::empty();
        features
            .set(SpriteFeatures::COLLISION, self.get_collision_texture(0).is_some() || self.uniforms.node_count > 0);
        features.set(SpriteFeatures::LAYER_MASKS, self.inner.has_layer_masks || self.outer.has_layer_masks);
        features
    }

    pub fn get_skipped_count(&self) -> u32 {
        self.skipped_count
    }

    pub fn get_memory_bytes(&self) -> u64 {
        let (inner, outer) = (&self.inner, &self.outer);
        Texture::sum_memory_bytes([
            &inner.steering.array,
            &inner.collision.array,
            &outer.steering.array,
            &self.texel_texture,
        ]) + self.solids.buffer.get_buffer().size()
    }
}

/// Its texels are fixed in the world, and it has the same anchor as `grid`.
fn create_outer_grid(grid: &Grid) -> Grid {
    let [top_left, top_right, bottom_left, _] = grid.get_corners();
    let target_side = top_left.distance(top_right).max(top_left.distance(bottom_left));
    let texel_side =
        round_up_to_power_of_two((OUTER_COVERAGE * target_side / OUTER_SIDE as f32).max(MIN_OUTER_TEXEL_SIDE));
    let camera = Camera { zoom: texel_side.recip(), ..Camera::at(grid.get_camera().position) };
    Grid::new(camera, UVec2::splat(OUTER_SIDE), UVec2::splat(OUTER_SIDE), 0.0).to_snapped()
}

fn round_up_to_power_of_two(value: f32) -> f32 {
    (value.ceil() as u64).next_power_of_two() as f32
}

#[test]
fn struct_layout_matches_wgsl() {
    use crate::gpu::{include_shader, shader_tests::assert_same_layout};
    assert_same_layout!(include_shader!("simulation/step"), FieldUniforms, FieldUniforms:
        grid outer_grid flags layer_stride outer_layer_stride steering_scale texel_side moving_node_count node_count
        seconds);
}
