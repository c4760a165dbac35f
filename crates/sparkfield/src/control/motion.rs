//! A control sprite's motion during one frame.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::bounds::Bounds;
use crate::model::{Pose, heading};
use crate::sprite::SpriteInstance;

/// `SpriteMotion` in `control/motion.wgsl`, which documents the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct SpriteMotion {
    pub velocity: Vec2,
    pub growth: Vec2,
    pub spin: f32,
    pub pose_age: f32,
}

impl SpriteMotion {
    /// `instance` is at the last of `poses`, which hold at the frame fractions `times`. It rotates along the shorter
    /// arc. Returns `None` if a value is not finite.
    #[inline]
    pub(super) fn new(instance: &SpriteInstance, [start, end]: [Pose; 2], times: [f32; 2], dt: f32) -> Option<Self> {
        let seconds = (times[1] - times[0]) * dt;
        let frequency = if seconds > 1e-12 { seconds.recip() } else { 0.0 };
        let turns = (end.rotation - start.rotation) / 360.0;
        let motion = Self {
            velocity: (end.position - start.position).as_vec2() * frequency,
            growth: (end.size - start.size) * instance.size.signum() * frequency,
            spin: if turns.abs() <= 0.5 { turns } else { turns - turns.round() } * frequency,
            pose_age: (1.0 - times[1]) * dt,
        };
        (motion.velocity.length_squared() + motion.growth.length_squared() + motion.spin).is_finite().then_some(motion)
    }

    #[inline]
    pub fn is_moving(&self) -> bool {
        self.velocity != Vec2::ZERO || self.growth != Vec2::ZERO || self.spin != 0.0
    }

    /// Returns `instance` as it is `age` seconds before the frame's end.
    #[inline]
    pub fn rewind_instance(&self, instance: &SpriteInstance, age: f32) -> SpriteInstance {
        let seconds = age - self.pose_age;
        SpriteInstance {
            center: instance.center - self.velocity * seconds,
            size: instance.size - self.growth * seconds,
            right: if self.spin == 0.0 {
                instance.right
            } else {
                heading(-360.0 * self.spin * seconds).rotate(instance.right)
            },
            ..*instance
        }
    }

    /// Returns a box that contains `instance` at every time between `ages`.
    #[inline]
    pub fn compute_swept_bounds(&self, instance: &SpriteInstance, ages: Vec2) -> Bounds {
        let compute_bounds = |age| {
            let SpriteInstance { center, size, right, .. } = Self { spin: 0.0, ..*self }.rewind_instance(instance, age);
            let extent = match self.spin {
                0.0 => (right * size.x).abs() + (right.perp() * size.y).abs(),
                _ => Vec2::splat(size.length()),
            };
            Bounds::from_extent(center, extent / 2.0)
        };
        if self.is_moving() { compute_bounds(ages.x).to_union(compute_bounds(ages.y)) } else { compute_bounds(0.0) }
    }

    /// Returns an upper bound of the speed of any point of `instance`.
    #[inline]
    pub fn compute_max_speed(&self, instance: &SpriteInstance) -> f32 {
        let rotation_speed = std::f32::consts::TAU * self.spin.abs() * instance.size.length();
        self.velocity.length() + (self.growth.length() + rotation_speed) / 2.0
    }
}

#[test]
fn struct_layout_matches_wgsl() {
    use crate::gpu::{include_shader, shader_tests::assert_same_layout};
    assert_same_layout!(include_shader!("simulation/spawn"), SpriteMotion, SpriteMotion: velocity growth spin pose_age);
}
