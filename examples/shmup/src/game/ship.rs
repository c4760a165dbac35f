//! The player's ship.

use sparkfield::glam::DVec2;
use sparkfield_scene::{EffectId, Error, Transform};

use super::{SCROLL_VELOCITY, Shot, Team, World};

const SPEED: f64 = 150.0;
const MUZZLE_OFFSET: DVec2 = DVec2::new(18.0, 1.0);
const SECONDS_PER_SHOT: f64 = 0.13;
const SECONDS_PER_BOMB: f64 = 9.0;
const RESPAWN_SECONDS: f64 = 2.5;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Input {
    /// Each axis is in `-1..=1`, with y down.
    pub steer: DVec2,
    pub fire: bool,
    pub bomb: bool,
}

pub struct Ship {
    pub position: DVec2,
    /// Relative to the camera.
    pub velocity: DVec2,
    /// The number of hits until the ship is destroyed.
    pub hit_points: u32,
    /// In `0..=1`. A bomb is available at 1.
    pub bomb_charge: f64,
    anchor: EffectId,
    exhaust: EffectId,
    /// The shield's effect and its expiry time.
    shield: Option<(EffectId, f64)>,
    cooldown_seconds: f64,
    last_hit_time: f64,
}

impl Ship {
    pub const MAX_HIT_POINTS: u32 = 4;

    pub fn spawn_player(world: &mut World) -> Result<Self, Error> {
        let position = world.to_world_position(80.0, 130.0);
        world.play_timed("portal", position, 0.7)?;
        let anchor = world.effects.anchor(position);
        let exhaust = world.play_attached("exhaust", anchor, [-17.0, 0.5])?;
        let (velocity, hit_points) = (DVec2::ZERO, Self::MAX_HIT_POINTS);
        let mut ship = Self {
            position,
            velocity,
            hit_points,
            bomb_charge: 0.5,
            anchor,
            exhaust,
            shield: None,
            cooldown_seconds: 0.0,
            last_hit_time: 0.0,
        };
        ship.activate_shield(2.0, world).map(|()| ship)
    }

    pub fn update_state(&mut self, dt: f64, input: Input, world: &mut World) -> Result<(), Error> {
        if self.hit_points == 0 {
            return Ok(());
        }
        self.velocity = (input.steer.clamp_length_max(1.0) * SPEED).lerp(self.velocity, (-14.0 * dt).exp());
        self.position += (self.velocity + SCROLL_VELOCITY) * dt;
        self.position = self.position.clamp(world.to_world_position(20.0, 22.0), world.to_world_position(460.0, 244.0));
        world.effects.move_to(self.anchor, self.position);
        world.effects.set_intensity(self.exhaust, (1.0 + 0.6 * self.velocity.x / SPEED) as f32);
        if let Some((shield, _)) = self.shield.take_if(|(_, expiry_time)| *expiry_time <= world.time) {
            world.effects.stop(shield);
        }

        self.cooldown_seconds = self.cooldown_seconds.max(0.0) - dt;
        if input.fire && self.cooldown_seconds <= 0.0 {
            self.cooldown_seconds += SECONDS_PER_SHOT;
            world.play_attached("muzzle_flash", self.anchor, MUZZLE_OFFSET)?;
            Shot::spawn_shot(
                Team::Player,
                self.position + MUZZLE_OFFSET,
                DVec2::new(400.0, 14.0 * world.random.next_signed()),
                world,
            )?;
        }
        self.bomb_charge = (self.bomb_charge + dt / SECONDS_PER_BOMB).min(1.0);
        if input.bomb && self.bomb_charge == 1.0 {
            self.bomb_charge = 0.0;
            world.spawn_black_hole(
                (self.position + DVec2::new(190.0, 0.0)).min(world.to_world_position(440.0, 220.0)),
            )?;
        }
        Ok(())
    }

    pub fn is_colliding(&self, position: DVec2, radius: f64) -> bool {
        self.hit_points > 0
            && self.position.distance(position) < radius + if self.shield.is_some() { 22.0 } else { 6.0 }
    }

    pub fn activate_shield(&mut self, seconds: f64, world: &mut World) -> Result<(), Error> {
        let effect = match self.shield {
            Some((effect, _)) => effect,
            None => world.play_attached("shield", self.anchor, Transform::IDENTITY)?,
        };
        self.shield = Some((effect, world.time + seconds));
        Ok(())
    }

    pub fn attract_coins(&self, world: &mut World) -> Result<(), Error> {
        world.play_attached("magnet", self.anchor, Transform::IDENTITY).map(|magnet| world.schedule_stop(magnet, 2.5))
    }

    pub fn apply_damage(&mut self, world: &mut World) -> Result<(), Error> {
        if self.shield.is_some() || self.hit_points == 0 {
            return Ok(());
        }
        (self.hit_points, self.last_hit_time, world.shake) = (self.hit_points - 1, world.time, 3.0);
        if self.hit_points == 0 {
            world.effects.stop(self.anchor);
            world.effects.play("large_explosion", self.position)?;
            return Ok(());
        }
        world.effects.play("small_explosion", self.position)?;
        if self.hit_points == 1 {
            world.play_attached("smoke", self.anchor, Transform::at(-6.0, -2.0).scaled(0.5))?;
        }
        self.activate_shield(1.5, world)
    }

    pub fn should_respawn(&self, world: &World) -> bool {
        self.hit_points == 0 && world.time > self.last_hit_time + RESPAWN_SECONDS
    }
}
