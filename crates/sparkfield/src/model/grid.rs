//! The transform between the world and a screen-space target's texels.

use glam::{Affine2, DVec2, Mat2, Mat4, UVec2, Vec2, Vec4};

use super::camera::{Camera, heading};
use super::control::Pose;
use super::sprite::Sprite;

/// The transform between the world and one target's texels, for one frame.
///
/// The GPU receives world positions only relative to the [anchor](Self::get_anchor), the whole pixel nearest to the
/// camera, so precision does not depend on the camera's distance from the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    camera: Camera,
    view_size: UVec2,
    resolution: UVec2,
    border: UVec2,
    snap_offset: Vec2,
}

/// `Grid` in `common/grid.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct GridUniforms {
    pub unused: [u32; 4],
    pub to_texel: [Vec2; 2],
    pub to_world: [Vec2; 2],
    pub origin: Vec2,
    pub size: Vec2,
}

impl Grid {
    /// Creates a grid centred on `camera`, with `resolution` texels across a view of `view_size`, and at least `margin`
    /// view pixels beyond each edge.
    pub fn new(camera: Camera, view_size: UVec2, resolution: UVec2, margin: f32) -> Self {
        let (view_size, resolution) = (view_size.max(UVec2::ONE), resolution.max(UVec2::ONE));
        let border = (margin * resolution.as_vec2() / view_size.as_vec2()).ceil().as_uvec2();
        Self { camera, view_size, resolution, border, snap_offset: Vec2::ZERO }
    }

    /// Returns the grid offset by up to half a texel, so that its texels are fixed in the world while the camera pans.
    pub fn to_snapped(self) -> Self {
        let corner = self.get_linear_transform().as_dmat2() * self.camera.position - self.size().as_dvec2() / 2.0;
        Self { snap_offset: (corner - (corner + 0.5).floor()).as_vec2(), ..self }
    }

    /// Returns the corners of the target, in world pixels from the anchor.
    pub(crate) fn get_corners(&self) -> [Vec2; 4] {
        let to_world = self.get_texel_transform().inverse();
        [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]
            .map(|corner| to_world.transform_point2(corner * self.size().as_vec2()))
    }

    /// Returns the sprite's pose in the world, even if it is fixed to the view.
    #[inline]
    pub(crate) fn get_world_pose(&self, sprite: &Sprite) -> Pose {
        if sprite.fixed_to_view {
            self.camera.pose_to_world(self.view_size, sprite.get_pose())
        } else {
            sprite.get_pose()
        }
    }

    /// Returns the length of a texel's longer side, in world pixels.
    pub(crate) fn get_texel_side(&self) -> f32 {
        self.get_scale().min_element().recip()
    }

    /// Returns the camera that it follows.
    pub fn get_camera(&self) -> Camera {
        self.camera
    }

    /// Returns the view's size in view pixels.
    pub fn get_view_size(&self) -> UVec2 {
        self.view_size
    }

    /// Returns the target's size in texels, including the border.
    pub fn size(&self) -> UVec2 {
        self.resolution.saturating_add(self.border.saturating_mul(UVec2::splat(2)))
    }

    /// Returns the number of texels across the view, excluding the border.
    pub fn get_resolution(&self) -> UVec2 {
        self.resolution
    }

    /// Returns the texel coordinates of the view's top left corner. Snapping makes them fractional.
    pub fn get_view_corner(&self) -> Vec2 {
        self.border.as_vec2() + self.snap_offset
    }

    /// Returns the world position from which GPU coordinates are measured.
    pub fn get_anchor(&self) -> DVec2 {
        self.camera.position.round()
    }

    /// Returns the transform from world pixels relative to the anchor to texels.
    pub fn get_texel_transform(&self) -> Affine2 {
        let linear = self.get_linear_transform();
        let camera_offset = (self.camera.position - self.get_anchor()).as_vec2();
        Affine2::from_mat2_translation(linear, self.size().as_vec2() / 2.0 + self.snap_offset - linear * camera_offset)
    }

    /// Converts texel coordinates to a world position.
    pub fn texel_to_world(&self, texel: Vec2) -> DVec2 {
        self.get_anchor() + self.get_texel_transform().inverse().transform_point2(texel).as_dvec2()
    }

    /// Converts a world position to texel coordinates.
    pub fn world_to_texel(&self, position: DVec2) -> Vec2 {
        self.get_texel_transform().transform_point2((position - self.get_anchor()).as_vec2())
    }

    /// Returns the transform from world pixels relative to `origin` to the target's clip space. Pass zero for absolute
    /// positions, or a position near the camera to keep precision far from the world's origin.
    pub fn world_to_clip(&self, origin: DVec2) -> Mat4 {
        let clip_scale = Vec2::new(2.0, -2.0) / self.size().as_vec2();
        let linear = Mat2::from_diagonal(clip_scale) * self.get_linear_transform();
        let translation = self.world_to_texel(origin) * clip_scale + Vec2::new(-1.0, 1.0);
        let to_column = |axis: Vec2, w| Vec4::new(axis.x, axis.y, 0.0, w);
        let [x_axis, y_axis] = [linear.x_axis, linear.y_axis].map(|axis| to_column(axis, 0.0));
        Mat4::from_cols(x_axis, y_axis, Vec4::Z, to_column(translation, 1.0))
    }

    /// Returns the rotation from the world's axes to the target's, in which a control texel's B is measured.
    pub fn world_to_axes(&self) -> Mat2 {
        let right = heading(-self.camera.rotation);
        Mat2::from_cols(right, right.perp())
    }

    /// Returns the texels per world pixel, along the finer axis.
    pub fn get_density(&self) -> f32 {
        self.get_scale().max_element()
    }

    fn get_scale(&self) -> Vec2 {
        self.resolution.as_vec2() / self.view_size.as_vec2() * self.camera.zoom
    }

    fn get_linear_transform(&self) -> Mat2 {
        Mat2::from_diagonal(self.get_scale()) * self.world_to_axes()
    }

    pub(crate) fn to_uniforms(self) -> GridUniforms {
        let Affine2 { matrix2, translation } = self.get_texel_transform();
        let to_columns = |matrix: Mat2| [matrix.x_axis, matrix.y_axis];
        GridUniforms {
            unused: [0; 4],
            to_texel: to_columns(matrix2),
            to_world: to_columns(matrix2.inverse()),
            origin: translation,
            size: self.size().as_vec2(),
        }
    }
}
