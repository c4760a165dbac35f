//! State shared by all entities: the effects, the shots, the time and the camera.

use sparkfield::glam::DVec2;
use sparkfield::{Camera, Units};
use sparkfield_scene::{EffectId, Effects, Error, Loader, Memory, Transform};

use super::{SCROLL_VELOCITY, Shot, VIEW_SIZE};
use crate::random::Random;

/// Preloaded, so that no effect is parsed during play.
const PRELOADED_EFFECTS: [&str; 22] = [
    "black_hole",
    "bullet_trail",
    "charge",
    "coins",
    "dissolve",
    "exhaust",
    "explosion",
    "fire",
    "fireworks",
    "hit_sparks",
    "large_explosion",
    "magnet",
    "muzzle_flash",
    "plasma.toml",
    "portal",
    "rain",
    "shield",
    "shockwave",
    "small_explosion",
    "smoke",
    "snow",
    "vortex",
];
const BLACK_HOLE_SECONDS: f64 = 2.2;

pub struct BlackHole {
    pub position: DVec2,
    effect: EffectId,
    expiry_time: f64,
}

pub struct World {
    pub effects: Effects,
    pub shots: Vec<Shot>,
    pub black_hole: Option<BlackHole>,
    pub random: Random,
    pub time: f64,
    /// The number of bosses defeated.
    pub round: u32,
    /// The amplitude of the camera shake, in pixels.
    pub shake: f64,
    /// Effects to stop, with their stop times.
    timers: Vec<(EffectId, f64)>,
}

impl World {
    pub fn new() -> Result<Self, Error> {
        let files = Memory::default().with("plasma.toml", include_str!("../../assets/plasma.toml"));
        let mut effects = Effects::new(Loader::new(files), Units::PIXELS);
        PRELOADED_EFFECTS.into_iter().try_for_each(|name| effects.load(name))?;
        Ok(Self {
            effects,
            shots: Vec::new(),
            black_hole: None,
            random: Random::default(),
            time: 0.0,
            round: 0,
            shake: 0.0,
            timers: Vec::new(),
        })
    }

    pub fn update_state(&mut self, dt: f64) -> Result<(), Error> {
        self.time += dt;
        self.shake = (self.shake - 9.0 * dt).max(0.0);
        for (effect, _) in self.timers.extract_if(.., |(_, stop_time)| *stop_time <= self.time) {
            self.effects.stop(effect);
        }

        if let Some(hole) = self.black_hole.take_if(|hole| hole.expiry_time <= self.time) {
            self.effects.stop(hole.effect);
            self.effects.play("shockwave", hole.position)?;
        }
        Ok(())
    }

    /// Returns the world x coordinate of the view's left edge.
    pub fn get_view_left(&self) -> f64 {
        SCROLL_VELOCITY.x * self.time
    }

    /// Converts the view position (`x`, `y`) to world space.
    pub fn to_world_position(&self, x: f64, y: f64) -> DVec2 {
        DVec2::new(self.get_view_left() + x, y)
    }

    pub fn get_view_center(&self) -> DVec2 {
        self.to_world_position(0.0, 0.0) + VIEW_SIZE.as_dvec2() / 2.0
    }

    pub fn get_camera(&self) -> Camera {
        Camera::at(self.get_view_center() + DVec2::new((self.time * 71.0).sin(), (self.time * 53.0).sin()) * self.shake)
    }

    /// Plays the effect `name` attached to `parent` at `offset`. It stops when `parent` does.
    pub fn play_attached(
        &mut self,
        name: &str,
        parent: EffectId,
        offset: impl Into<Transform>,
    ) -> Result<EffectId, Error> {
        let effect = self.effects.play(name, Transform::IDENTITY)?;
        self.effects.attach(effect, parent, offset);
        Ok(effect)
    }

    /// Plays the looping effect `name` at `position`, and stops it after `seconds`.
    pub fn play_timed(&mut self, name: &str, position: DVec2, seconds: f64) -> Result<(), Error> {
        self.effects.play(name, position).map(|effect| self.schedule_stop(effect, seconds))
    }

    pub fn schedule_stop(&mut self, effect: EffectId, seconds: f64) {
        self.timers.push((effect, self.time + seconds));
    }

    pub fn spawn_black_hole(&mut self, position: DVec2) -> Result<(), Error> {
        let effect = self.effects.play("black_hole", position)?;
        if let Some(previous) =
            self.black_hole.replace(BlackHole { position, effect, expiry_time: self.time + BLACK_HOLE_SECONDS })
        {
            self.effects.stop(previous.effect);
        }
        Ok(())
    }
}
