//! Validates and culls sprites, and converts them to GPU instances.

use glam::{Affine2, DVec2, Vec2, Vec4};

use super::atlas::Atlas;
use super::region::{ImageUsage, Region};
use crate::model::{Grid, Picture, Pose, Sprite, SpriteSource, heading};

/// Larger sprites are counted as skipped, because single precision cannot locate their edges.
const MAX_SPRITE_SIDE: f32 = 1.0e7;

/// `SpriteInstance` in `sprite/instance.wgsl`: the fields that every target's sprites share.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct SpriteInstance {
    /// In world pixels from the grid's anchor.
    pub center: Vec2,
    /// Negative along a flipped axis.
    pub size: Vec2,
    /// The sprite's x axis, as a unit vector in the world.
    pub right: Vec2,
    pub opacity: f32,
    pub region: Region,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Overlap {
    Outside,
    Partial,
    Inside,
}

/// Builds instances for one grid.
pub(crate) struct InstanceBuilder<'a> {
    pub grid: &'a Grid,
    /// The grid's size in texels.
    pub grid_size: Vec2,
    /// The grid's texels per world pixel.
    pub density: f32,
    /// The sprites that are invalid or did not fit. Culled sprites are not counted.
    pub skipped_count: u32,
    atlas: &'a mut Atlas,
    anchor: DVec2,
    texel_transform: Affine2,
}

impl<'a> InstanceBuilder<'a> {
    pub(super) fn new(grid: &'a Grid, atlas: &'a mut Atlas) -> Self {
        Self {
            grid,
            grid_size: grid.size().as_vec2(),
            density: grid.get_density(),
            skipped_count: 0,
            atlas,
            anchor: grid.get_anchor(),
            texel_transform: grid.get_texel_transform(),
        }
    }

    /// Returns the sprite's instance, if it is valid and overlaps the grid. Its image is interpreted as `usage`.
    pub fn build_instance(&mut self, sprite: &Sprite, usage: ImageUsage) -> Option<SpriteInstance> {
        let instance = self.build_geometry(sprite, self.get_world_pose(sprite))?;
        if self.is_visible(&instance) { self.resolve_region(instance, &sprite.source, usage) } else { None }
    }

    /// Returns the grid's anchor.
    #[inline]
    pub fn get_anchor(&self) -> DVec2 {
        self.anchor
    }

    /// Returns the sprite's pose in the world, even if it is fixed to the view.
    #[inline]
    pub fn get_world_pose(&self, sprite: &Sprite) -> Pose {
        self.grid.get_world_pose(sprite)
    }

    /// Returns an instance at `pose` with no region yet, or `None` if the sprite is transparent or invalid.
    #[inline]
    pub fn build_geometry(&mut self, sprite: &Sprite, pose: Pose) -> Option<SpriteInstance> {
        let center = (pose.position - self.anchor).as_vec2();
        let is_size_valid = pose.size.cmpgt(Vec2::splat(1e-6)).all() && pose.size.max_element() <= MAX_SPRITE_SIDE;
        self.skip_unless(is_size_valid && (center.x + center.y + pose.rotation + sprite.opacity).is_finite())?;
        let to_sign = |is_flipped| if is_flipped { -1.0 } else { 1.0 };
        (sprite.opacity > 0.0).then(|| SpriteInstance {
            center,
            size: pose.size * Vec2::new(to_sign(sprite.flip_x), to_sign(sprite.flip_y)),
            right: if pose.rotation == 0.0 { Vec2::X } else { heading(pose.rotation) },
            opacity: sprite.opacity,
            region: Region::default(),
        })
    }

    /// Counts a skipped sprite and returns `None`, unless `is_valid`.
    #[inline]
    pub fn skip_unless(&mut self, is_valid: bool) -> Option<()> {
        self.skipped_count += u32::from(!is_valid);
        is_valid.then_some(())
    }

    /// Returns `instance` with the region of `source`.
    #[inline(always)]
    pub fn resolve_region(
        &mut self,
        instance: SpriteInstance,
        source: &SpriteSource,
        usage: ImageUsage,
    ) -> Option<SpriteInstance> {
        let region = match source {
            SpriteSource::Shape(shape) => {
                self.skip_unless(shape.get_coverage().is_finite())?;
                Region::from_shape(*shape)
            }
            SpriteSource::Image(image) => self.select_mip_level(image, usage, instance.size)?,
            SpriteSource::Mask(image) => self.select_mip_level(image, ImageUsage::Mask, instance.size)?,
        };
        Some(SpriteInstance { region, ..instance })
    }

    /// `size` is in world pixels.
    fn select_mip_level(&mut self, image: &Picture, usage: ImageUsage, size: Vec2) -> Option<Region> {
        let minification = (image.size().as_vec2() / (size.abs() * self.density)).element_product().sqrt();
        let region = self.atlas.get_or_insert_region(image, usage, minification);
        self.skip_unless(region.is_some())?;
        region
    }

    /// Returns how the instance's bounding box, in texels, overlaps the grid.
    #[inline]
    pub fn compute_overlap(&self, instance: &SpriteInstance) -> Overlap {
        self.compute_padded_overlap(instance, 0.0)
    }

    /// The same for a box that is `padding` texels larger on each side.
    #[inline]
    pub fn compute_padded_overlap(&self, instance: &SpriteInstance, padding: f32) -> Overlap {
        let center = self.texel_transform.transform_point2(instance.center);
        let project_axis =
            |axis: Vec2, length: f32| self.texel_transform.transform_vector2(axis * (length / 2.0)).abs();
        let extent = project_axis(instance.right, instance.size.x)
            + project_axis(instance.right.perp(), instance.size.y)
            + padding;
        // The distances from the centre to all four edges of the grid.
        let (edge_distances, extents) = (Vec4::from((center, self.grid_size - center)), Vec4::from((extent, extent)));
        if edge_distances.cmpge(extents).all() {
            Overlap::Inside
        } else if edge_distances.cmpgt(-extents).all() {
            Overlap::Partial
        } else {
            Overlap::Outside
        }
    }

    #[inline]
    pub fn is_visible(&self, instance: &SpriteInstance) -> bool {
        self.compute_overlap(instance) != Overlap::Outside
    }
}

#[test]
fn struct_layouts_match_wgsl() {
    use crate::gpu::{include_shader, shader_tests::assert_same_layout};
    let shader = include_shader!("control/fields");
    assert_same_layout!(shader, Region, Region: kind origin size);
    assert_same_layout!(shader, SpriteInstance, SpriteInstance: center size right opacity region);
}
