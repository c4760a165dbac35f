//! Converts control sprites to their GPU form.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::motion::SpriteMotion;
use crate::constants::{
    CONTROL_DIRECTION_SHIFT, CONTROL_FRACTION_SHIFT, CONTROL_KILL, CONTROL_LAYERS_SHIFT, CONTROL_MOVES,
    CONTROL_PAINTED, CONTROL_REPLACE, CONTROL_SOLID, CONTROL_STEERS, DIRECTION_ANGLE, DIRECTION_CLOCKWISE,
    DIRECTION_COUNTER_CLOCKWISE, DIRECTION_IN, DIRECTION_OUT, MAX_CONTROL_FRACTION,
};
use crate::model::{
    Blend, Camera, Change, Collision, Control, Direction, Emission, Grid, Pose, Sprite, SpriteSource, heading,
};
use crate::sprite::{ImageUsage, InstanceBuilder, Overlap, Region, SpriteInstance};

pub(super) const ALL_LAYER_FLAGS: u32 = (Control::ALL_LAYERS as u32) << CONTROL_LAYERS_SHIFT;
pub(super) const COLLISION_FLAGS: u32 = CONTROL_KILL | CONTROL_SOLID;
/// With any practical `push`, this already reaches the maximum speed within a substep.
const MAX_FORCE: f32 = (1 << 24) as f32;

/// A valid control sprite, during the one traversal that builds the instances.
pub(crate) struct FrameSprite<'a, 'b> {
    pub builder: &'a mut InstanceBuilder<'b>,
    pub source: &'a SpriteSource,
    pub control: &'a Control,
    /// Its region is set once it is uploaded.
    pub encoded: ControlSprite,
    /// In the world.
    pub pose: Pose,
    pub motion: SpriteMotion,
    /// How it overlaps the target.
    pub overlap: Overlap,
    /// It makes up for an earlier frame, and is not the host's.
    pub is_replayed: bool,
    instances: &'a mut Vec<ControlSprite>,
    index: Option<u32>,
}

impl<'a, 'b> FrameSprite<'a, 'b> {
    /// Returns `None` if the sprite is transparent or invalid.
    #[inline(always)]
    pub(super) fn new(
        (builder, instances): (&'a mut InstanceBuilder<'b>, &'a mut Vec<ControlSprite>),
        (sprite, control): (&'a Sprite, &'a Control),
        previous_camera: &Camera,
        dt: f32,
    ) -> Option<Self> {
        let (grid, times) = (builder.grid, if control.change.is_some() { control.window } else { [0.0, 1.0] });
        let to_world = |pose: Pose, time: f32| match sprite.fixed_to_view {
            true => {
                interpolate_camera(previous_camera, &grid.get_camera(), time).pose_to_world(grid.get_view_size(), pose)
            }
            false => pose,
        };
        let end = to_world(sprite.get_pose(), times[1]);
        let instance = builder.build_geometry(sprite, end)?;
        let encoded = ControlSprite::from_control(instance, control, matches!(sprite.source, SpriteSource::Image(_)));
        let motion = control.from.map_or(Some(SpriteMotion::default()), |start| {
            SpriteMotion::new(&instance, [to_world(start, times[0]), end], times, dt)
        });
        builder.skip_unless(encoded.is_some() && motion.is_some())?;
        let (mut encoded, motion) = (encoded?, motion?);
        if encoded.flags & COLLISION_FLAGS != 0
            && (motion.is_moving() || control.window[0] > 0.0 || control.window[1] < 1.0)
        {
            encoded.flags |= CONTROL_MOVES;
        }
        let (source, overlap) = (&sprite.source, builder.compute_overlap(&instance));
        Some(Self {
            builder,
            source,
            control,
            encoded,
            pose: end,
            is_replayed: false,
            motion,
            overlap,
            instances,
            index: None,
        })
    }

    /// Sets its region. Returns `None`, and counts it as skipped, if its image does not fit the atlas.
    #[inline(always)]
    pub(super) fn resolve_region(&mut self) -> Option<()> {
        self.encoded.instance = self.builder.resolve_region(self.encoded.instance, self.source, ImageUsage::Data)?;
        Some(())
    }

    /// Adds it to the target's instances, unless it is among them, and returns its index.
    #[inline(always)]
    pub fn upload_instance(&mut self) -> Option<u32> {
        if self.index.is_none() {
            self.resolve_region()?;
            self.index = Some(self.instances.len() as u32);
            self.instances.push(self.encoded);
        }
        self.index
    }
}

/// `time` is a fraction of the frame.
fn interpolate_camera(start: &Camera, end: &Camera, time: f32) -> Camera {
    let rewind = (1.0 - time).clamp(0.0, 1.0);
    let degrees = (start.rotation - end.rotation + 180.0).rem_euclid(360.0) - 180.0;
    Camera {
        position: end.position + (start.position - end.position) * f64::from(rewind),
        zoom: end.zoom + (start.zoom - end.zoom) * rewind,
        rotation: end.rotation + degrees * rewind,
    }
}

/// `ControlSprite` in `control/sprite.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct ControlSprite {
    pub instance: SpriteInstance,
    pub flags: u32,
    pub speed: f32,
    pub angle: f32,
    pub force: f32,
    pub lifetime: f32,
    pub material: u32,
}

impl ControlSprite {
    /// Returns `None` if a value is not finite.
    #[inline]
    fn from_control(instance: SpriteInstance, control: &Control, is_image: bool) -> Option<Self> {
        let (direction_mode, degrees) = match control.direction {
            _ if is_image => (DIRECTION_ANGLE, 0.0),
            Direction::Angle(degrees) => (DIRECTION_ANGLE, degrees),
            Direction::Out => (DIRECTION_OUT, 0.0),
            Direction::In => (DIRECTION_IN, 0.0),
            Direction::Clockwise => (DIRECTION_CLOCKWISE, 0.0),
            Direction::CounterClockwise => (DIRECTION_COUNTER_CLOCKWISE, 0.0),
        };
        let (collision_flag, material) = match control.collision {
            Collision::None => (0, Vec2::ZERO),
            Collision::Kill => (CONTROL_KILL, Vec2::ZERO),
            Collision::Solid { bounce, friction } => (CONTROL_SOLID, Vec2::new(bounce, friction)),
        };
        let emission_amount = match control.emission {
            Emission::Density => 0.0,
            Emission::Rate(amount) | Emission::Burst(amount) => amount,
        };
        let Control { speed, force, reach, lifetime, window: [start, end], .. } = *control;
        let change_sum = control.change.map_or(0.0, |Change { rate, speed, direction, lifetime, reach }| {
            rate + speed + direction + lifetime + reach
        });
        let value_sum = speed + degrees + force + reach + lifetime + start + end + material.x + material.y + change_sum;
        let layer_flags = (u32::from(control.layers) << CONTROL_LAYERS_SHIFT) & ALL_LAYER_FLAGS;
        let max_force = (MAX_FORCE / instance.opacity).min(f32::MAX);
        let frame_fraction = (end.min(1.0) - start.max(0.0)).max(0.0);
        let replaces = control.blend == Blend::Replace;
        let steers = is_image || replaces || speed < 0.0 || speed * force != 0.0;
        let field_flags =
            if steers { CONTROL_STEERS } else { 0 } | if replaces { CONTROL_REPLACE } else { 0 } | collision_flag;
        let material = (material.clamp(Vec2::ZERO, Vec2::ONE) * 65535.0).as_uvec2();
        (value_sum.is_finite() && emission_amount.is_finite()).then(|| Self {
            instance,
            flags: u32::from(control.red)
                | direction_mode << CONTROL_DIRECTION_SHIFT
                | layer_flags
                | ((frame_fraction * MAX_CONTROL_FRACTION as f32 + 0.5) as u32) << CONTROL_FRACTION_SHIFT
                | if frame_fraction > 0.0 && layer_flags != 0 { field_flags } else { 0 },
            speed: speed.clamp(-1.0, 1.0),
            angle: degrees / 360.0,
            force: (force * reach * frame_fraction).clamp(-max_force, max_force),
            lifetime: lifetime.clamp(0.0, 32.0),
            material: material.x | material.y << 16,
        })
    }

    /// Creates the sprite that covers `grid` with a host's texture.
    pub(super) fn for_painted_texture(grid: &Grid) -> Self {
        let to_position = |texel| (grid.texel_to_world(texel) - grid.get_anchor()).as_vec2();
        let [top_left, bottom_right] = [Vec2::ZERO, grid.size().as_vec2()].map(to_position);
        let right = heading(grid.get_camera().rotation);
        let instance = SpriteInstance {
            center: top_left.midpoint(bottom_right),
            size: Vec2::new(right.x, -right.y).rotate(bottom_right - top_left),
            right,
            opacity: 1.0,
            region: Region::default(),
        };
        let flags = CONTROL_PAINTED | CONTROL_STEERS | ALL_LAYER_FLAGS | MAX_CONTROL_FRACTION << CONTROL_FRACTION_SHIFT;
        Self { instance, flags, force: 1.0, lifetime: 1.0, ..Self::default() }
    }
}

#[test]
fn struct_layout_matches_wgsl() {
    use crate::gpu::{include_shader, shader_tests::assert_same_layout};
    let shader = include_shader!("control/fields");
    assert_same_layout!(shader, ControlSprite, ControlSprite: instance flags speed angle force lifetime material);
}
