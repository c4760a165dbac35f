//! Draws a batch of control sprites into steering and collision textures.

use glam::UVec2;
use wgpu::{CommandEncoder, TextureFormat};

use super::sprite::{ALL_LAYER_FLAGS, COLLISION_FLAGS, ControlSprite};
use crate::constants::{CONTROL_STEERS, LAYER_COUNT};
use crate::gpu::{
    CachedBindGroup, DeviceContext, Layout, MAX_BLEND, OVER_BLEND, Program, RenderPipeline, RenderTarget, Resource,
    Slot, Texture, include_shader,
};
use crate::sprite::{SPRITE_LAYOUT, SharedAtlas, SpriteBatch};

const COLLISION_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

/// The painted texture and the particle layer's index.
const LAYER_LAYOUT: Layout = Layout::for_render(&[Slot::Texture, Slot::Uniform]);
const PROGRAM: Program<'_> =
    Program { shader: include_shader!("control/fields"), layouts: &[SPRITE_LAYOUT, LAYER_LAYOUT] };

pub(super) fn request_collision_pipeline(context: &DeviceContext, draws_moving: bool) -> RenderPipeline {
    let (overrides, target) =
        ([("DRAWS_MOVING", draws_moving.into())], RenderTarget::new(COLLISION_FORMAT, Some(MAX_BLEND)));
    context.pipelines.request_render(PROGRAM, ["transform_collision", "shade_collision"], &overrides, target)
}

pub(super) fn request_texel_pipeline(context: &DeviceContext, draws_emitters: bool) -> RenderPipeline {
    let (overrides, target) = ([("DRAWS_EMITTERS", draws_emitters.into())], RenderTarget::new(Texture::HDR, None));
    context.pipelines.request_render(PROGRAM, ["transform_texel", "shade_texel"], &overrides, target)
}

/// The flags of the sprites that are drawn into the fields.
#[derive(Clone, Copy)]
pub(super) struct FlagSummary {
    union: u32,
    intersection: u32,
}

impl FlagSummary {
    pub const EMPTY: Self = Self { union: 0, intersection: ALL_LAYER_FLAGS };

    #[inline]
    pub fn add_flags(&mut self, flags: u32) {
        if flags & (CONTROL_STEERS | COLLISION_FLAGS) != 0 {
            self.union |= flags;
            self.intersection &= flags;
        }
    }
}

/// A texture array with one layer for all particle layers, or one for each.
pub(super) struct Field {
    label: &'static str,
    format: TextureFormat,
    pub pipeline: RenderPipeline,
    pub array: Option<Texture>,
    layer_views: Vec<Texture>,
    /// The array layers that the last frame drew.
    drawn_count: usize,
}

impl Field {
    fn new(label: &'static str, format: TextureFormat, pipeline: RenderPipeline) -> Self {
        Self { label, format, pipeline, array: None, layer_views: Vec::new(), drawn_count: 0 }
    }

    fn reserve_layers(&mut self, device: &wgpu::Device, size: UVec2, layer_count: usize) {
        self.drawn_count = layer_count;
        if layer_count > 0 && (self.layer_views.len() < layer_count || self.layer_views[0].size() != size) {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
            let array = Texture::with_layers(device, self.label, size, Some(layer_count as u32), self.format, usage);
            self.layer_views = (0..layer_count as u32).map(|index| array.create_layer_view(index)).collect();
            self.array = Some(array);
        }
    }

    pub fn get_layer(&self, layer_index: usize) -> Option<&Texture> {
        self.layer_views[..self.drawn_count].get(layer_index)
    }
}

/// The sprites and the fields of one grid.
pub(super) struct FieldSet {
    context: DeviceContext,
    pub batch: SpriteBatch<ControlSprite>,
    pub steering: Field,
    pub collision: Field,
    /// Each particle layer has its own array layer.
    pub has_layer_masks: bool,
    layer_groups: [CachedBindGroup; LAYER_COUNT],
}

impl FieldSet {
    pub fn new(context: &DeviceContext, atlas: &SharedAtlas, steering_label: &'static str) -> Self {
        let target = RenderTarget::new(Texture::HDR, Some(OVER_BLEND));
        let steering = context.pipelines.request_render(PROGRAM, ["transform_steering", "shade_steering"], &[], target);
        Self {
            context: context.clone(),
            batch: SpriteBatch::new(context, atlas, "control sprites"),
            steering: Field::new(steering_label, Texture::HDR, steering),
            collision: Field::new("collision", COLLISION_FORMAT, request_collision_pipeline(context, false)),
            has_layer_masks: false,
            layer_groups: std::array::from_fn(|_| CachedBindGroup::new(&context.device, LAYER_LAYOUT)),
        }
    }

    /// Draws the batch into the fields that `flags` needs.
    pub fn draw_fields(&mut self, encoder: &mut CommandEncoder, size: UVec2, flags: FlagSummary, painted: &Resource) {
        self.has_layer_masks = flags.intersection != ALL_LAYER_FLAGS;
        let layer_count = if self.has_layer_masks { LAYER_COUNT } else { 1 };
        for (field, field_flags) in [(&mut self.steering, CONTROL_STEERS), (&mut self.collision, COLLISION_FLAGS)] {
            field.reserve_layers(
                &self.context.device,
                size,
                if flags.union & field_flags == 0 { 0 } else { layer_count },
            );
        }
        for layer_index in 0..self.steering.drawn_count.max(self.collision.drawn_count) {
            self.bind_layer(layer_index, painted);
            for field in [&self.steering, &self.collision] {
                if let Some(target) = field.get_layer(layer_index) {
                    self.draw_sprites(encoder, (target, true), layer_index, std::slice::from_ref(&field.pipeline));
                }
            }
        }
    }

    pub fn bind_layer(&mut self, layer_index: usize, painted: &Resource) {
        let resources = [painted.clone(), (&self.context.resources.layer_indices[layer_index]).into()];
        self.layer_groups[layer_index].bind_resources(&resources);
    }

    pub fn draw_sprites(
        &self,
        encoder: &mut CommandEncoder,
        (target, is_cleared): (&Texture, bool),
        layer_index: usize,
        pipelines: &[RenderPipeline],
    ) {
        let clear_color = is_cleared.then_some(wgpu::Color::TRANSPARENT);
        let mut pass = self.context.begin_render_pass(encoder, "control", [target.view()], clear_color);
        pass.set_bind_group(1, self.layer_groups[layer_index].get_group(), &[]);
        for pipeline in pipelines {
            pass.set_pipeline(pipeline.get_or_compile());
            self.batch.draw_all(&mut pass);
        }
    }
}
