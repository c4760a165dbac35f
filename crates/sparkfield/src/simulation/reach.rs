//! Where around the target an emitter must be for its particles to be seen.

use std::cell::Cell;

use glam::{DVec2, Vec2};

use super::ramp_table::RampTable;
use crate::constants::{MAX_ANCHOR_DISTANCE, MAX_LIFETIME};
use crate::control::{Bounds, Surroundings};

/// A camera at rest may start to move at this many target widths per second, and one that moves may keep its velocity.
const NOMINAL_CAMERA_SPEED: f32 = 0.25;
/// In target widths. Limits both allowances.
const MAX_CAMERA_TRAVEL: f32 = 1.0;
/// In pixels. The least allowance, which also covers a wind or a push that only begins later.
const MIN_ALLOWANCE: f32 = 512.0;

/// Where the camera is in one frame, and where it is going.
#[derive(Clone, Copy)]
pub(crate) struct CameraRange {
    /// The grid's anchor, plus the sum of the shifts of the world's origin.
    pub anchor: DVec2,
    /// Of the control target, in pixels from `anchor`.
    pub target_bounds: Bounds,
    pub velocity: Vec2,
}

impl CameraRange {
    /// Returns its target's bounds in pixels from `anchor`.
    #[inline]
    pub(super) fn get_target_bounds(&self, anchor: DVec2) -> Bounds {
        self.target_bounds.to_sum(Bounds::from_points([(self.anchor - anchor).as_vec2()]))
    }
}

/// What moves particles in this frame, apart from their ramps.
pub(crate) struct Environment {
    pub camera: CameraRange,
    /// In the last frame that was not paused.
    pub previous_camera: CameraRange,
    pub wind: Vec2,
    pub push: f32,
    /// The last result of `find_source_bounds`, because neighbouring sprites are usually alike.
    pub last_source_bounds: Cell<Option<(u8, SpawnLimits, Bounds)>>,
}

/// Upper bounds for an emitter's particles.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct SpawnLimits {
    pub speed_fraction: f32,
    pub lifetime_fraction: f32,
    pub emitter_speed: f32,
    /// Also covers where the camera may be before they die.
    pub anticipates_camera: bool,
}

impl Environment {
    /// [`compute_source_bounds`](Self::compute_source_bounds), for this frame's camera.
    #[inline]
    pub(super) fn find_source_bounds(
        &self,
        get_surroundings: impl Fn() -> Surroundings,
        ramps: &RampTable,
        ramp_id: u8,
        mut limits: SpawnLimits,
    ) -> Bounds {
        if ramps.get_record(ramp_id).parameters.inherit == 0.0 {
            limits.emitter_speed = 0.0;
        }
        match self.last_source_bounds.get() {
            Some((last_id, last_limits, bounds)) if (last_id, last_limits) == (ramp_id, limits) => bounds,
            _ => {
                let bounds = self.compute_source_bounds(&self.camera, &get_surroundings(), ramps, ramp_id, limits);
                self.last_source_bounds.set(Some((ramp_id, limits, bounds)));
                bounds
            }
        }
    }

    /// Returns the positions from which a particle of `ramp_id`, or a descendant, can reach the target of `camera`.
    pub(super) fn compute_source_bounds(
        &self,
        camera: &CameraRange,
        surroundings: &Surroundings,
        ramps: &RampTable,
        ramp_id: u8,
        mut limits: SpawnLimits,
    ) -> Bounds {
        let everywhere = Bounds::from_extent(Vec2::ZERO, Vec2::splat(MAX_ANCHOR_DISTANCE));
        // The displacements without steering, what steering can add, and the camera's displacement.
        let (mut ballistic, mut steered_distance, mut camera_offset) = (Bounds::default(), 0.0, Vec2::ZERO);
        let mut total_seconds = 0.0;
        for record in ramps.iter_generations(ramp_id) {
            let parameters = &record.parameters;
            let seconds = record.get_max_lifetime(limits.lifetime_fraction);
            // The displacement per unit of initial velocity, and per unit of acceleration.
            let coast = seconds.min(parameters.drag.recip());
            let fall = seconds * coast.min(seconds / 2.0);
            let speed = record.get_max_speed(limits.speed_fraction) + parameters.inherit.abs() * limits.emitter_speed;
            let acceleration = Vec2::from(parameters.gravity) + parameters.obey * self.wind;
            let mut radius =
                speed * coast + parameters.turbulence.abs() * seconds + record.max_size * record.aspect_ratio.max(1.0);
            // A bounce or a turn can redirect the speed that gravity gave it.
            if surroundings.max_solid_speed.is_some() || parameters.turn > 0.0 {
                radius += 2.0 * (acceleration.length() * fall + surroundings.max_solid_speed.unwrap_or(0.0) * coast);
            }
            ballistic = ballistic.to_sum(Bounds::from_points([Vec2::ZERO, acceleration * fall])).to_dilated(radius);
            let push = (self.push * parameters.obey).abs();
            let gained_speed = (2.0 * push * surroundings.total_work).sqrt();
            steered_distance +=
                (2.0 * push * surroundings.max_force * fall).min(surroundings.total_length + gained_speed * coast);
            camera_offset += camera.velocity * (1.0 - parameters.follow_camera) * seconds;
            total_seconds += seconds;
            let emitter_speed = speed + acceleration.length() * coast;
            limits = SpawnLimits { speed_fraction: 1.0, lifetime_fraction: 1.0, emitter_speed, ..limits };
            if total_seconds >= MAX_LIFETIME {
                break;
            }
        }
        let target_bounds = camera.get_target_bounds(self.camera.anchor);
        let target_width = target_bounds.get_size().max_element();
        let camera_travel =
            Bounds::from_points([Vec2::ZERO, camera_offset.clamp_length_max(MAX_CAMERA_TRAVEL * target_width)])
                .to_dilated(
                    (target_width * (NOMINAL_CAMERA_SPEED * total_seconds).min(MAX_CAMERA_TRAVEL)).max(MIN_ALLOWANCE),
                );
        let seen = if limits.anticipates_camera { target_bounds.to_sum(camera_travel) } else { target_bounds };
        let steered = seen.to_dilated(steered_distance).to_intersection(surroundings.steered_bounds);
        seen.to_union(steered).to_sum(ballistic.to_negated()).to_intersection(everywhere)
    }
}
