//! Enemies and pickups, which spawn at the right edge of the view.

use std::f64::consts::TAU;

use sparkfield::glam::DVec2;
use sparkfield_scene::{EffectId, Error, Transform};

use super::{SCROLL_VELOCITY, Shot, Team, World};

/// The time that a gunship takes to emerge from its portal.
const ARRIVAL_SECONDS: f64 = 0.7;
/// The time between the boss's defeat and its final explosion.
const DEATH_SECONDS: f64 = 0.8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EnemyKind {
    Drone,
    Gunship,
    Crystal,
    ShieldCell,
    Boss,
}

impl EnemyKind {
    pub fn get_radius(self) -> f64 {
        match self {
            Self::Drone | Self::ShieldCell => 9.0,
            Self::Gunship | Self::Crystal => 15.0,
            Self::Boss => 28.0,
        }
    }

    pub fn get_score(self) -> u32 {
        self.get_max_health() as u32 * 100
    }

    fn get_max_health(self) -> f64 {
        match self {
            Self::Drone | Self::ShieldCell => 1.0,
            Self::Crystal => 3.0,
            Self::Gunship => 5.0,
            Self::Boss => 45.0,
        }
    }
}

pub struct Enemy {
    pub kind: EnemyKind,
    pub position: DVec2,
    pub age: f64,
    /// The intensity of the hit flash, which decays from 1 to 0.
    pub hit_flash: f64,
    /// The parent of its attached effects, which move and stop with it.
    pub anchor: EffectId,
    health: f64,
    is_burning: bool,
    seconds_dead: f64,
}

impl Enemy {
    pub fn spawn_at(kind: EnemyKind, y: f64, world: &mut World) -> Result<Self, Error> {
        let position =
            world.to_world_position(if kind == EnemyKind::Gunship { 440.0 } else { 490.0 + kind.get_radius() }, y);
        let anchor = world.effects.anchor(position);
        match kind {
            EnemyKind::Gunship => world.play_timed("portal", position, ARRIVAL_SECONDS + 0.3)?,
            EnemyKind::Boss => {
                for [x, y] in [[41.0, 0.0], [35.0, -11.0], [35.0, 11.0]] {
                    world.play_attached("exhaust", anchor, Transform::at(x, y).rotated(180.0))?;
                }
            }
            EnemyKind::Drone | EnemyKind::Crystal | EnemyKind::ShieldCell => {}
        }
        Ok(Self {
            kind,
            position,
            age: 0.0,
            hit_flash: 0.0,
            anchor,
            health: kind.get_max_health(),
            is_burning: false,
            seconds_dead: 0.0,
        })
    }

    pub fn update_state(&mut self, dt: f64, target: DVec2, world: &mut World) -> Result<(), Error> {
        self.age += dt;
        self.hit_flash = (self.hit_flash - 14.0 * dt).max(0.0);
        self.position += (self.compute_velocity(world) + SCROLL_VELOCITY) * dt;
        world.effects.move_to(self.anchor, self.position);
        if self.health <= 0.0 {
            self.seconds_dead += dt;
        }
        if !self.is_burning && self.health < self.kind.get_max_health() / 2.0 {
            self.is_burning = true;
            match self.kind {
                EnemyKind::Gunship => {
                    _ = world.play_attached("smoke", self.anchor, Transform::at(4.0, -4.0).scaled(0.6))?
                }
                EnemyKind::Boss => {
                    _ = world.play_attached("fire", self.anchor, Transform::at(14.0, -20.0).scaled(0.7))?
                }
                EnemyKind::Drone | EnemyKind::Crystal | EnemyKind::ShieldCell => {}
            }
        }
        self.update_attacks(dt, target, world)
    }

    /// Returns the velocity relative to the camera.
    fn compute_velocity(&self, world: &World) -> DVec2 {
        match self.kind {
            EnemyKind::Drone => DVec2::new(-105.0, 60.0 * (self.age * 2.6).cos()),
            EnemyKind::Gunship if self.age < ARRIVAL_SECONDS => -SCROLL_VELOCITY,
            EnemyKind::Gunship => DVec2::new(-70.0 + 50.0 * (self.age * 0.7).sin(), 18.0 * (self.age * 1.5).sin()),
            EnemyKind::Crystal | EnemyKind::ShieldCell => DVec2::new(-55.0, 8.0 * (self.age * 2.0).cos()),
            EnemyKind::Boss if self.health <= 0.0 => DVec2::new(-18.0, 12.0),
            EnemyKind::Boss => {
                (world.to_world_position(370.0, 130.0 + 48.0 * (self.age * 0.8).sin()) - self.position) * 1.3
            }
        }
    }

    fn update_attacks(&self, dt: f64, target: DVec2, world: &mut World) -> Result<(), Error> {
        let is_due = |period: f64, phase: f64| (self.age - phase).rem_euclid(period) < dt && self.age >= phase;
        let speed = 85.0 + 12.0 * f64::from(world.round.min(6));
        let aim_velocity = |origin: DVec2| (target - origin).normalize_or(DVec2::NEG_X) * speed;
        match self.kind {
            EnemyKind::Gunship if is_due(1.3, 1.0) => {
                for muzzle in [-9.0, 9.0].map(|y| self.position + DVec2::new(-18.0, y)) {
                    Shot::spawn_shot(Team::Enemy, muzzle, aim_velocity(self.position), world)?;
                }
            }
            EnemyKind::Boss if self.health <= 0.0 && is_due(0.17, 0.0) => {
                let offset = DVec2::new(34.0 * world.random.next_signed(), 22.0 * world.random.next_signed());
                world.effects.play("small_explosion", self.position + offset)?;
            }
            EnemyKind::Boss if self.health > 0.0 => {
                if is_due(1.1, 1.5) {
                    for muzzle in [-12.0, 12.0].map(|y| self.position + DVec2::new(-31.0, y)) {
                        Shot::spawn_shot(Team::Enemy, muzzle, aim_velocity(muzzle) * 1.3, world)?;
                    }
                }
                if is_due(4.0, 2.2) {
                    world.play_attached("charge", self.anchor, Transform::IDENTITY)?;
                }
                if is_due(4.0, 3.2) {
                    world.effects.play("shockwave", self.position)?;
                    for direction in (0..20).map(|index| DVec2::from_angle(f64::from(index) * TAU / 20.0 + self.age)) {
                        Shot::spawn_shot(Team::Enemy, self.position + direction * 12.0, direction * speed, world)?;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub fn play_death_effect(&self, world: &mut World) -> Result<(), Error> {
        match self.kind {
            EnemyKind::Drone => _ = world.effects.play("small_explosion", self.position)?,
            EnemyKind::Gunship => _ = world.effects.play("explosion", self.position)?,
            EnemyKind::Boss => _ = world.effects.play("large_explosion", self.position)?,
            EnemyKind::Crystal => _ = world.effects.play("dissolve", self.position)?,
            EnemyKind::ShieldCell => world.play_timed("vortex", self.position, 0.5)?,
        }
        if self.kind == EnemyKind::Boss {
            (world.shake, world.round) = (2.5, world.round + 1);
            world.shots.iter_mut().for_each(|shot| shot.is_expired |= shot.team == Team::Enemy);
        }
        Ok(())
    }

    pub fn apply_damage(&mut self, damage: f64) {
        (self.health, self.hit_flash) = (self.health - damage, damage.min(1.0).max(self.hit_flash));
    }

    /// Returns the progress of emerging from the portal, in `0..=1`.
    pub fn get_arrival_fraction(&self) -> f64 {
        if self.kind == EnemyKind::Gunship { (self.age / ARRIVAL_SECONDS).min(1.0) } else { 1.0 }
    }

    pub fn get_health_fraction(&self) -> f64 {
        self.health.max(0.0) / self.kind.get_max_health()
    }

    pub fn is_solid(&self) -> bool {
        self.get_arrival_fraction() == 1.0 && self.health > 0.0
    }

    pub fn is_hit_by(&self, shot_position: DVec2) -> bool {
        self.is_solid()
            && self.kind != EnemyKind::ShieldCell
            && self.position.distance(shot_position) < self.kind.get_radius() + 2.0
    }

    pub fn is_destroyed(&self) -> bool {
        self.health <= 0.0 && (self.kind != EnemyKind::Boss || self.seconds_dead > DEATH_SECONDS)
    }
}
