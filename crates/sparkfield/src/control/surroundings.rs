//! Bounds on what the sprites around the target can do to a particle that spawns among them.

use glam::Vec2;

use super::bounds::Bounds;
use crate::model::{Collision, Grid, Sprite, SpriteSource, Target};

/// Forces are multiples of the simulation's `push`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Surroundings {
    /// The area in which sprites steer.
    pub steered_bounds: Bounds,
    pub max_force: f32,
    /// The sums over the sprites that push, of their diagonals and of force times diagonal.
    pub total_length: f32,
    pub total_work: f32,
    /// If there are solids, the speed of their fastest point.
    pub max_solid_speed: Option<f32>,
}

impl Surroundings {
    pub(super) fn new(sprites: &[Sprite], grid: &Grid, outer_grid: &Grid, dt: f32) -> Self {
        let mut totals = Self { steered_bounds: Bounds::from_points(outer_grid.get_corners()), ..Self::default() };
        let (anchor, to_texel, density) = (grid.get_anchor(), grid.get_texel_transform(), grid.get_density());
        for sprite in sprites {
            let Target::Control(control) = &sprite.target else { continue };
            let speed = if matches!(sprite.source, SpriteSource::Image(_)) { 1.0 } else { control.speed.max(0.0) };
            let force = (speed * control.force * control.reach * sprite.opacity).abs();
            let is_solid = matches!(control.collision, Collision::Solid { .. });
            if control.layers == 0 || (force == 0.0 && !is_solid) {
                continue;
            }
            let pose = grid.get_world_pose(sprite);
            let (center, diagonal) = ((pose.position - anchor).as_vec2(), pose.size.length());
            let texel = to_texel.transform_point2(center);
            let is_inside = texel.min(grid.size().as_vec2() - texel).min_element() >= diagonal * density / 2.0;
            let bounds = Bounds::from_extent(center, Vec2::splat(diagonal / 2.0));
            if is_inside || !bounds.has_overlap(totals.steered_bounds) {
                continue;
            }
            if force > 0.0 {
                totals.max_force = totals.max_force.max(force);
                totals.total_length += diagonal;
                totals.total_work += force * diagonal;
            }
            if is_solid {
                let seconds = if control.change.is_some() { (control.window[1] - control.window[0]) * dt } else { dt };
                let speed = control.from.map_or(0.0, |start| {
                    let radians =
                        ((sprite.rotation - start.rotation + 180.0).rem_euclid(360.0) - 180.0).abs().to_radians();
                    let outline_distance = (radians * diagonal + sprite.size.distance(start.size)) / 2.0;
                    (start.position.distance(sprite.position) as f32 + outline_distance) / seconds
                });
                totals.max_solid_speed = Some(totals.max_solid_speed.unwrap_or(0.0).max(speed));
            }
        }
        totals
    }
}
