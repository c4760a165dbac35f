//! The level's timeline. It repeats, with faster shots in each round.

use sparkfield_scene::Error;

use super::{Enemy, EnemyKind, World};

#[derive(Clone, Copy)]
enum LevelEvent {
    /// Spawns this many enemies, `SPAWN_INTERVAL_SECONDS` apart, at this y coordinate.
    Spawn(EnemyKind, u32, f64),
    /// Plays an effect for this many seconds.
    Play(&'static str, f64),
    /// Pauses the timeline until the boss is defeated.
    AwaitVictory,
}

use LevelEvent::{AwaitVictory, Play, Spawn};

const SPAWN_INTERVAL_SECONDS: f64 = 0.24;
const LEVEL_SECONDS: f64 = 30.0;
const EVENTS: [(f64, LevelEvent); 23] = [
    (0.3, Spawn(EnemyKind::Drone, 5, 90.0)),
    (2.0, Spawn(EnemyKind::Drone, 5, 180.0)),
    (3.0, Spawn(EnemyKind::Crystal, 1, 120.0)),
    (4.0, Spawn(EnemyKind::Gunship, 1, 70.0)),
    (5.5, Spawn(EnemyKind::Gunship, 1, 180.0)),
    (6.5, Spawn(EnemyKind::Drone, 7, 130.0)),
    (8.0, Play("rain", 9.0)),
    (8.5, Spawn(EnemyKind::ShieldCell, 1, 150.0)),
    (9.5, Spawn(EnemyKind::Drone, 6, 60.0)),
    (10.5, Spawn(EnemyKind::Crystal, 1, 190.0)),
    (11.0, Spawn(EnemyKind::Gunship, 1, 110.0)),
    (12.0, Spawn(EnemyKind::Drone, 6, 200.0)),
    (13.0, Spawn(EnemyKind::Gunship, 1, 60.0)),
    (13.4, Spawn(EnemyKind::Gunship, 1, 170.0)),
    (15.0, Spawn(EnemyKind::Drone, 8, 120.0)),
    (18.0, Spawn(EnemyKind::Boss, 1, 130.0)),
    (21.0, Spawn(EnemyKind::Drone, 5, 70.0)),
    (23.0, Spawn(EnemyKind::Crystal, 1, 200.0)),
    (24.0, Spawn(EnemyKind::Drone, 5, 190.0)),
    (25.2, Spawn(EnemyKind::Gunship, 1, 80.0)),
    (25.5, AwaitVictory),
    (27.2, Play("fireworks", 3.0)),
    (29.0, Play("snow", 7.0)),
];

#[derive(Default)]
pub struct Level {
    time_seconds: f64,
}

impl Level {
    pub fn update_state(&mut self, dt: f64, world: &mut World, enemies: &mut Vec<Enemy>) -> Result<(), Error> {
        let frame_interval = self.time_seconds..self.time_seconds + dt;
        let has_boss = enemies.iter().any(|enemy| enemy.kind == EnemyKind::Boss);
        if has_boss && EVENTS.iter().any(|(time, event)| matches!(event, AwaitVictory) && frame_interval.contains(time))
        {
            return Ok(());
        }
        for (time, event) in EVENTS {
            match event {
                Spawn(kind, count, y) => {
                    for _ in (0..count)
                        .filter(|&index| frame_interval.contains(&(time + f64::from(index) * SPAWN_INTERVAL_SECONDS)))
                    {
                        enemies.push(Enemy::spawn_at(kind, y, world)?);
                    }
                }
                Play(name, seconds) if frame_interval.contains(&time) => {
                    world.play_timed(name, world.to_world_position(320.0, 200.0), seconds)?
                }
                Play(..) | AwaitVictory => {}
            }
        }
        self.time_seconds = frame_interval.end % LEVEL_SECONDS;
        Ok(())
    }
}
