//! Selects the cheapest correct render path for each active ramp, and lays out the accumulation buffer's channels.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};

use crate::constants::{
    LAYER_COUNT, NO_CHANNEL, PATH_COMPUTE_QUAD, PATH_DISTORTS, PATH_HARDWARE_QUAD, PATH_OPAQUE, PATH_POINT, RAMP_COUNT,
};
use crate::model::{Look, Ramp, Scheme};
use crate::simulation::{RampMask, RampRecord, RampTable};
use crate::sprite::{Atlas, ImageUsage};

/// A colour sum has a low word and three words of carries.
const CHANNELS_PER_COLOR: u32 = 4;
/// In view pixels. Wider particles are cheaper to rasterise than to splat.
const MAX_COMPUTE_QUAD_WIDTH: f32 = 16.0;
const MAX_COMPUTE_STREAK_WIDTH: f32 = 4.0;
const MAX_CONVOLVED_DISC_WIDTH: f32 = 8.0;
/// A finer scale causes more carries, each of which is another atomic add. Only large pools of points use the coarser.
const FINE_COLOR_SCALE: f32 = 2048.0;
const COARSE_COLOR_SCALE: f32 = 256.0;
const MIN_COARSE_CAPACITY: u32 = 1 << 22;
/// The maximum fixed-point sum of a pixel. The scale is reduced until the whole pool on one pixel stays below it.
const MAX_COLOR_SUM: f32 = (1_u64 << 41) as f32;

/// `RenderPath` in `splat/view.wgsl`. The flipbook frames that follow the paths have the same size.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct RenderPath {
    kind: u32,
    first_channel: u32,
    first_frame: u32,
    frame_count: u32,
}

/// `LayerChannels` in `splat/resolve.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(super) struct LayerChannels {
    additive: u32,
    opaque: u32,
    disc_centers: u32,
    has_hardware_quads: u32,
    disc_width: f32,
}

impl LayerChannels {
    const UNUSED: Self = Self {
        additive: NO_CHANNEL,
        opaque: NO_CHANNEL,
        disc_centers: NO_CHANNEL,
        has_hardware_quads: 0,
        disc_width: 0.0,
    };

    pub fn is_used(&self) -> bool {
        *self != Self::UNUSED
    }

    /// Returns true if it holds anything but additive sums.
    pub fn is_extended(&self) -> bool {
        Self { additive: NO_CHANNEL, ..*self }.is_used()
    }

    pub fn has_disc_centers(&self) -> bool {
        self.disc_centers != NO_CHANNEL
    }

    pub fn has_hardware_quads(&self) -> bool {
        self.has_hardware_quads != 0
    }
}

/// What the selection depends on, besides the ramps.
#[derive(Clone, Copy)]
pub(super) struct PathConditions {
    pub zoom: f32,
    pub layer_size: UVec2,
    pub capacity: u32,
}

/// How one view draws the active ramps in one frame.
pub(super) struct RenderPaths {
    /// A path for each ramp id, then the flipbooks' frames.
    pub table: Vec<RenderPath>,
    pub layers: [LayerChannels; LAYER_COUNT],
    pub channel_count: u32,
    pub color_scale: f32,
    /// Whether the kernel needs `EXTENDED_FEATURES`.
    pub is_extended: bool,
    /// The ramps that are rasterised, as quads or as lenses.
    pub rasterized_ramps: RampMask,
    pub has_distortion: bool,
}

impl RenderPaths {
    pub fn new() -> Self {
        Self {
            table: Vec::new(),
            layers: [LayerChannels::UNUSED; LAYER_COUNT],
            channel_count: 0,
            color_scale: FINE_COLOR_SCALE,
            is_extended: false,
            rasterized_ramps: RampMask::default(),
            has_distortion: false,
        }
    }

    pub fn uses_rasterizer(&self) -> bool {
        self.rasterized_ramps != RampMask::default()
    }

    pub fn select_paths(
        &mut self,
        ramps: &RampTable,
        active_ids: impl Iterator<Item = u8>,
        atlas: &mut Atlas,
        conditions: PathConditions,
    ) {
        *self = Self { table: std::mem::take(&mut self.table), ..Self::new() };
        self.table.clear();
        self.table.resize(RAMP_COUNT, RenderPath::default());
        let mut max_intensity = 1.0_f32;
        for ramp_id in active_ids {
            let Some(ramp) = ramps.get_ramp(ramp_id) else { continue };
            let record = ramps.get_record(ramp_id);
            let max_size = ramp.size.iter().copied().reduce(f32::max).unwrap_or(1.0);
            let max_extent =
                max_size * (1.0 + ramp.jitter.size) * conditions.zoom * Vec2::new(1.0, record.aspect_ratio);
            let mut path = self.append_frames(ramp, atlas, max_extent.x);
            let is_black = ramp.intensity == 0.0 || ramp.colors.stops.iter().all(|stop| stop.color.0[..3] == [0.0; 3]);
            let is_invisible = (record.is_additive() && is_black && !ramp.colors.stops.is_empty())
                || (matches!(ramp.look, Look::Quad(_)) && path.frame_count == 0);
            if !is_invisible {
                (path.kind, path.first_channel) = self.select_path(ramp, record.is_additive(), max_extent, conditions);
            }
            path.kind |= if ramp.distortion == 0.0 { 0 } else { PATH_DISTORTS };
            self.is_extended |= path.kind > PATH_POINT || record.has_color_jitter();
            self.rasterized_ramps[usize::from(ramp_id / 32)] |=
                u32::from(path.kind >= PATH_HARDWARE_QUAD) << (ramp_id % 32);
            self.has_distortion |= path.kind >= PATH_DISTORTS;
            max_intensity = max_intensity.max(ramp.intensity.min(half::f16::MAX.into()));
            self.table[usize::from(ramp_id)] = path;
        }
        // The shader's array of frames must not be empty.
        self.table.push(RenderPath::default());
        let is_coarse = conditions.capacity >= MIN_COARSE_CAPACITY && !self.is_extended;
        let max_scale = MAX_COLOR_SUM / (conditions.capacity as f32 * max_intensity);
        self.color_scale =
            if is_coarse { COARSE_COLOR_SCALE } else { FINE_COLOR_SCALE }.min(max_scale.log2().floor().exp2());
    }

    /// Appends a flipbook's frames at the mip level for `width`, and returns a path that refers to them.
    fn append_frames(&mut self, ramp: &Ramp, atlas: &mut Atlas, width: f32) -> RenderPath {
        let Look::Quad(flipbook) = &ramp.look else { return RenderPath::default() };
        let start = self.table.len();
        for frame in &flipbook.frames {
            if let Some(region) =
                atlas.get_or_insert_region(frame, ImageUsage::Color, frame.size().x as f32 / width.max(1.0))
            {
                self.table.push(bytemuck::cast([region.kind, region.origin, region.size, 0]));
            }
        }
        let (first_frame, frame_count) = ((start - RAMP_COUNT) as u32, (self.table.len() - start) as u32);
        RenderPath { first_frame, frame_count, ..RenderPath::default() }
    }

    /// Returns the path's kind and its first channel. [`PathBounds`] must cover every result.
    fn select_path(
        &mut self,
        ramp: &Ramp,
        is_additive: bool,
        max_extent: Vec2,
        conditions: PathConditions,
    ) -> (u32, u32) {
        let layer = &mut self.layers[usize::from(ramp.layer)];
        let mut allocate_channels = |first_channel: &mut u32, count: u32| {
            if *first_channel == NO_CHANNEL {
                *first_channel = self.channel_count;
                self.channel_count += count;
            }
            *first_channel
        };
        // The convolution's cost is independent of the disc count, so it needs a pool that can fill the view.
        let can_convolve = has_constant_size(ramp)
            && max_extent.x <= MAX_CONVOLVED_DISC_WIDTH
            && conditions.capacity >= conditions.layer_size.element_product() / 2
            && (layer.disc_centers == NO_CHANNEL || layer.disc_width == max_extent.x);
        match ramp.look {
            Look::Point => (PATH_POINT, allocate_channels(&mut layer.additive, CHANNELS_PER_COLOR)),
            Look::Pixel => (PATH_OPAQUE, allocate_channels(&mut layer.opaque, 1)),
            Look::Disc { additive: true } if can_convolve => {
                layer.disc_width = max_extent.x;
                (PATH_POINT, allocate_channels(&mut layer.disc_centers, CHANNELS_PER_COLOR))
            }
            Look::Streak { .. } if max_extent.x <= MAX_COMPUTE_STREAK_WIDTH => {
                (PATH_COMPUTE_QUAD, allocate_channels(&mut layer.additive, CHANNELS_PER_COLOR))
            }
            Look::Disc { .. } | Look::Quad(_) if is_additive && max_extent.max_element() <= MAX_COMPUTE_QUAD_WIDTH => {
                (PATH_COMPUTE_QUAD, allocate_channels(&mut layer.additive, CHANNELS_PER_COLOR))
            }
            _ => {
                layer.has_hardware_quads = 1;
                (PATH_HARDWARE_QUAD, 0)
            }
        }
    }
}

fn has_constant_size(ramp: &Ramp) -> bool {
    ramp.jitter.size == 0.0 && ramp.size.array_windows().all(|[size, next_size]| size == next_size)
}

/// The union of what [`RenderPaths`] can select for a scheme, at any zoom and capacity.
#[derive(Default)]
pub(super) struct PathBounds {
    pub has_extended_kernel: bool,
    pub has_extended_resolve: bool,
    pub has_disc_centers: bool,
    pub has_hardware_quads: bool,
    pub has_distortion: bool,
    pub max_channel_count: u32,
}

impl PathBounds {
    pub fn from_scheme(scheme: &Scheme) -> Self {
        let mut bounds = Self::default();
        // For each layer, the additive, opaque and disc channels.
        let mut channel_counts = [[0; 3]; LAYER_COUNT];
        for ramp in &scheme.ramps {
            let record = RampRecord::new(ramp, scheme);
            let (is_point, is_opaque) = (ramp.look == Look::Point, ramp.look == Look::Pixel);
            let can_convolve = ramp.look == Look::Disc { additive: true } && has_constant_size(ramp);
            bounds.has_extended_kernel |= !is_point || ramp.distortion != 0.0 || record.has_color_jitter();
            bounds.has_extended_resolve |= !is_point;
            bounds.has_disc_centers |= can_convolve;
            bounds.has_hardware_quads |= !is_point && !is_opaque;
            bounds.has_distortion |= ramp.distortion != 0.0;
            let uses = [(record.is_additive(), CHANNELS_PER_COLOR), (is_opaque, 1), (can_convolve, CHANNELS_PER_COLOR)];
            // A view also accepts a scheme that no simulation has validated yet.
            for (count, (is_used, used_count)) in
                channel_counts[usize::from(ramp.layer) % LAYER_COUNT].iter_mut().zip(uses)
            {
                *count = if is_used { used_count } else { *count };
            }
        }
        Self { max_channel_count: channel_counts.as_flattened().iter().sum(), ..bounds }
    }
}

#[test]
fn struct_layouts_match_wgsl() {
    use crate::gpu::{include_shader, shader_tests::assert_same_layout};
    assert_same_layout!(include_shader!("splat/kernel"), RenderPath, RenderPath: kind first_channel first_frame frame_count);
    assert_same_layout!(include_shader!("splat/resolve"), LayerChannels, LayerChannels:
        additive opaque disc_centers has_hardware_quads disc_width);
}
