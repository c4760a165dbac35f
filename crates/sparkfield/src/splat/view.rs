//! The resources that every render path binds: `splat/view.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2};

use crate::gpu::{Layout, Slot};
use crate::model::GridUniforms;
use crate::simulation::Anchor;

/// The uniforms, the render paths, the atlas, the LUT and the accumulation buffer.
const SLOTS: &[Slot] =
    &[Slot::Uniform, Slot::ReadOnlyStorage, Slot::UintTextureArray, Slot::Texture, Slot::ReadWriteStorage];
/// Bind group 0 of the kernels.
pub(super) const COMPUTE_VIEW_LAYOUT: Layout = Layout::for_compute(SLOTS);
/// Bind group 0 of the rasteriser, which has no accumulation buffer.
pub(super) const RENDER_VIEW_LAYOUT: Layout = Layout::for_render(SLOTS.split_at(SLOTS.len() - 1).0);

/// `SplatUniforms` in `splat/view.wgsl`, which documents the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct SplatUniforms {
    pub grid: GridUniforms,
    pub anchor: Anchor,
    pub band_corner: IVec2,
    pub band_size: UVec2,
    pub color_scale: f32,
    pub zoom: f32,
    pub words_per_channel: u32,
    pub padding: u32,
}

#[test]
fn struct_layout_matches_wgsl() {
    use crate::gpu::{include_shader, shader_tests::assert_same_layout};
    assert_same_layout!(include_shader!("splat/kernel"), SplatUniforms, SplatUniforms:
        grid anchor band_corner band_size color_scale zoom words_per_channel padding);
}
