//! Projectiles and their trail effects.

use sparkfield::glam::DVec2;
use sparkfield_scene::{EffectId, Effects, Error, Transform};

use super::{SCROLL_VELOCITY, VIEW_SIZE, World};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Team {
    Player,
    Enemy,
}

pub struct Shot {
    pub team: Team,
    pub position: DVec2,
    /// Relative to the camera.
    pub velocity: DVec2,
    pub trail: EffectId,
    pub is_expired: bool,
}

impl Shot {
    pub fn spawn_shot(team: Team, position: DVec2, velocity: DVec2, world: &mut World) -> Result<(), Error> {
        let name = if team == Team::Player { "bullet_trail" } else { "plasma.toml" };
        let trail = world.effects.play(name, create_transform(position, velocity))?;
        world.shots.push(Self { team, position, velocity, trail, is_expired: false });
        Ok(())
    }

    pub fn update_state(&mut self, dt: f64, effects: &mut Effects) {
        self.position += (self.velocity + SCROLL_VELOCITY) * dt;
        effects.move_to(self.trail, self.get_transform());
    }

    pub fn get_transform(&self) -> Transform {
        create_transform(self.position, self.velocity)
    }

    pub fn is_in_view(&self, view_left: f64) -> bool {
        let view_position = self.position - DVec2::new(view_left, 0.0);
        view_position.cmpgt(DVec2::splat(-8.0)).all() && view_position.cmplt(VIEW_SIZE.as_dvec2() + 8.0).all()
    }
}

/// Returns a transform at `position` that faces along `velocity`. The angle is negated, because y points down.
fn create_transform(position: DVec2, velocity: DVec2) -> Transform {
    Transform::from(position).rotated(-velocity.to_angle().to_degrees() as f32)
}
