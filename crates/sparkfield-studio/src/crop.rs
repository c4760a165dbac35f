//! The geometry of `--size`: a rectangle about the view's centre, which may extend beyond the view.

use sparkfield::glam::{IVec2, UVec2, Vec2};
use sparkfield::{MAX_MARGIN, Sprite, Stage, Target, ViewSettings, heading};
use sparkfield_scene::{Frame, Scene};

/// The overscan is a multiple of this, so that coarser targets and fractional scales keep their pixel grids.
const OVERSCAN_ALIGNMENT: i32 = 16;
/// Above this many output pixels, which is about 4K, only the part of the view around the crop is rendered, if possible.
const MAX_WHOLE_VIEW_PIXEL_COUNT: f64 = (1 << 23) as f64;
/// The view pixels beyond its edge that filtering can contribute to a crop.
const FILTER_RADIUS: f32 = 4.0;

/// A rectangle of a scene's image.
///
/// The scene always keeps its own view, because wrapping, the background, parallax and sprites fixed to the view depend
/// on that. Only the view's overscan changes.
pub(crate) struct Crop {
    view: ViewSettings,
    /// In view pixels.
    size: UVec2,
    /// Output pixels per view pixel.
    scale: f64,
    can_render_partially: bool,
}

/// The image that one frame renders, and the crop's position in it.
#[derive(Clone, Copy)]
pub(crate) struct CropLayout {
    /// The view pixels rendered beyond each edge of the view. It is negative if only a part is rendered.
    pub overscan: IVec2,
    /// In output pixels.
    pub rendered_size: UVec2,
    /// The crop's top left corner, in output pixels.
    pub origin: UVec2,
}

impl Crop {
    pub fn new(scene: &Scene, size: UVec2, scale: f64) -> Self {
        let (view, post) = (scene.view, &scene.post);
        let samples_distant_pixels = post.glow.is_some() && post.stages.is_on(Stage::Glow)
            || post.depth_of_field.is_some() && post.stages.is_on(Stage::DepthOfField)
            || scene.scheme.ramps.iter().any(|ramp| ramp.distortion != 0.0);
        let is_large = (view.size.as_dvec2() * scale).element_product() > MAX_WHOLE_VIEW_PIXEL_COUNT;
        Self { view, size, scale, can_render_partially: is_large && scale.fract() == 0.0 && !samples_distant_pixels }
    }

    pub fn get_output_size(&self) -> UVec2 {
        self.to_output_pixels(self.size).max(UVec2::ONE)
    }

    pub fn compute_layout(&self, frame: &Frame) -> CropLayout {
        let has_offsets =
            frame.sprites.iter().any(|sprite| !matches!(sprite.target, Target::Control(_) | Target::Scene(_)));
        // Offsets and rotations would round differently at other coordinates.
        let is_partial = self.can_render_partially && !has_offsets && frame.camera.rotation == 0.0;
        let sample_distance = if is_partial { FILTER_RADIUS } else { f32::INFINITY };
        let excess = self.get_excess();
        let overscan = align_overscan((excess + sample_distance).min(excess.max(Vec2::ZERO)));
        let extended_size = self.view.size.saturating_add_signed(2 * overscan);
        let rendered_size = self.to_output_pixels(extended_size).max(UVec2::ONE);
        let origin = self.to_output_pixels((extended_size - self.size) / 2).min(rendered_size - self.get_output_size());
        CropLayout { overscan, rendered_size, origin }
    }

    /// Returns a view whose control target covers the crop, if `frame` has a control sprite of the world that reaches
    /// past the scene's own target and into the crop. Extending it needlessly would move the edge at which ramps wrap.
    pub fn find_extended_view(&self, frame: &Frame) -> Option<ViewSettings> {
        let (camera, half_view) = (frame.camera, self.view.size.as_vec2() / 2.0);
        let (half_target, excess) = (half_view + self.view.margin, self.get_excess().max(Vec2::ZERO));
        let is_revealed = |sprite: &Sprite| {
            let distance = (camera.world_to_view(self.view.size, sprite.position) - half_view).abs();
            let (axis, half_size) = (heading(sprite.rotation - camera.rotation).abs(), sprite.size * camera.zoom / 2.0);
            let extent = axis * half_size.x + Vec2::new(axis.y, axis.x) * half_size.y;
            ((distance + extent).cmpgt(half_target) & excess.cmpgt(Vec2::ZERO)).any()
                && (distance - extent).cmplt(half_target + excess).all()
        };
        let is_world_control = |sprite: &&Sprite| matches!(sprite.target, Target::Control(_)) && !sprite.fixed_to_view;
        let margin = (self.view.margin + align_overscan(excess).max_element() as f32).min(MAX_MARGIN);
        (excess != Vec2::ZERO && frame.sprites.iter().filter(is_world_control).any(is_revealed))
            .then_some(ViewSettings { margin, ..self.view })
    }

    /// Returns the view pixels by which the crop exceeds the view on each side.
    fn get_excess(&self) -> Vec2 {
        (self.size.as_vec2() - self.view.size.as_vec2()) / 2.0
    }

    fn to_output_pixels(&self, length: UVec2) -> UVec2 {
        (length.as_dvec2() * self.scale).round().as_uvec2()
    }
}

fn align_overscan(min_overscan: Vec2) -> IVec2 {
    (min_overscan / OVERSCAN_ALIGNMENT as f32).ceil().as_ivec2() * OVERSCAN_ALIGNMENT
}
