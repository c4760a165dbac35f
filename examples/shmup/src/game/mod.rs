//! The game logic. It has no GPU code: playing an effect is one call to [`Effects`](sparkfield_scene::Effects).

mod autopilot;
mod enemy;
mod level;
mod ship;
mod shot;
mod world;

pub use enemy::{Enemy, EnemyKind};
use level::Level;
pub use ship::{Input, Ship};
pub use shot::{Shot, Team};
use sparkfield::glam::{DVec2, UVec2};
use sparkfield_scene::Error;
pub use world::World;

pub const VIEW_SIZE: UVec2 = UVec2::new(480, 270);
/// The camera's velocity, which is also added to the velocities of ships and shots.
const SCROLL_VELOCITY: DVec2 = DVec2::new(50.0, 0.0);
const BLACK_HOLE_RADIUS: f64 = 110.0;

pub struct Game {
    pub world: World,
    pub ship: Ship,
    pub enemies: Vec<Enemy>,
    pub score: u32,
    level: Level,
}

impl Game {
    pub fn new() -> Result<Self, Error> {
        let mut world = World::new()?;
        Ok(Self {
            ship: Ship::spawn_player(&mut world)?,
            world,
            enemies: Vec::new(),
            score: 0,
            level: Level::default(),
        })
    }

    /// Advances the game by `dt` seconds. If `input` is `None`, the autopilot supplies it.
    pub fn update_state(&mut self, dt: f64, input: Option<Input>) -> Result<(), Error> {
        let input = input.unwrap_or_else(|| autopilot::compute_input(self));
        let world = &mut self.world;
        world.update_state(dt)?;
        self.level.update_state(dt, world, &mut self.enemies)?;
        self.ship.update_state(dt, input, world)?;
        for enemy in &mut self.enemies {
            enemy.update_state(dt, self.ship.position, world)?;
        }
        for shot in &mut world.shots {
            shot.update_state(dt, &mut world.effects);
        }
        self.apply_black_hole(dt);
        self.resolve_collisions()?;
        self.remove_expired_entities()
    }

    fn apply_black_hole(&mut self, dt: f64) {
        let Some(black_hole) = self.world.black_hole.as_ref().map(|black_hole| black_hole.position) else { return };
        let get_pull_direction = |position: DVec2| {
            (black_hole - position).normalize_or_zero() * f64::from(position.distance(black_hole) < BLACK_HOLE_RADIUS)
        };
        for shot in self.world.shots.iter_mut().filter(|shot| shot.team == Team::Enemy) {
            shot.velocity += get_pull_direction(shot.position) * 900.0 * dt;
            shot.is_expired |= shot.position.distance(black_hole) < 14.0;
        }
        for enemy in &mut self.enemies {
            enemy.position += get_pull_direction(enemy.position) * 900.0 * dt / enemy.kind.get_radius();
            if enemy.position.distance(black_hole) < enemy.kind.get_radius() + 14.0 {
                enemy.apply_damage(12.0 * dt);
            }
        }
    }

    fn resolve_collisions(&mut self) -> Result<(), Error> {
        let Self { world, ship, enemies, .. } = self;
        let mut is_ship_hit = false;
        for shot in world.shots.iter_mut().filter(|shot| !shot.is_expired) {
            match shot.team {
                Team::Player => {
                    let Some(enemy) = enemies.iter_mut().find(|enemy| enemy.is_hit_by(shot.position)) else { continue };
                    enemy.apply_damage(1.0);
                }
                Team::Enemy if ship.is_colliding(shot.position, 2.0) => is_ship_hit = true,
                Team::Enemy => continue,
            }
            shot.is_expired = true;
            world.effects.play("hit_sparks", shot.get_transform())?;
        }
        for enemy in enemies.iter_mut().filter(|enemy| enemy.is_solid()) {
            if !ship.is_colliding(enemy.position, enemy.kind.get_radius()) {
                continue;
            } else if enemy.kind == EnemyKind::ShieldCell {
                ship.activate_shield(8.0, world)?;
            } else {
                is_ship_hit = true;
            }
            if enemy.kind != EnemyKind::Boss {
                enemy.apply_damage(f64::INFINITY);
            }
        }
        if is_ship_hit { ship.apply_damage(world) } else { Ok(()) }
    }

    fn remove_expired_entities(&mut self) -> Result<(), Error> {
        let (view_left, world) = (self.world.get_view_left(), &mut self.world);
        for shot in world.shots.extract_if(.., |shot| shot.is_expired || !shot.is_in_view(view_left)) {
            world.effects.stop(shot.trail);
        }
        for enemy in self.enemies.extract_if(.., |enemy| enemy.is_destroyed() || enemy.position.x < view_left - 60.0) {
            world.effects.stop(enemy.anchor);
            if enemy.is_destroyed() {
                enemy.play_death_effect(world)?;
                self.score += enemy.kind.get_score();
                if matches!(enemy.kind, EnemyKind::Gunship | EnemyKind::Boss) && self.ship.hit_points > 0 {
                    world.effects.play("coins", enemy.position)?;
                    self.ship.attract_coins(world)?;
                }
            }
        }
        if self.ship.should_respawn(world) {
            (self.ship, self.score) = (Ship::spawn_player(world)?, 0);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run_game(game: &mut Game, seconds: u32, input: Option<Input>, mut on_frame: impl FnMut(&Game)) {
        for _ in 0..seconds * 30 {
            game.update_state(1.0 / 30.0, input).unwrap();
            game.world.effects.advance(1.0 / 30.0);
            on_frame(game);
        }
    }

    #[test]
    fn autopilot_defeats_bosses_without_leaking_effects() {
        let (mut game, mut min_playing_count) = (Game::new().unwrap(), usize::MAX);
        run_game(&mut game, 90, None, |_| {});
        run_game(&mut game, 45, None, |game| {
            min_playing_count = min_playing_count.min(game.world.effects.get_playing_count())
        });
        assert!(game.world.round >= 2, "defeated {} bosses", game.world.round);
        assert!(min_playing_count < 20, "at least {min_playing_count} effects were playing throughout");
    }

    #[test]
    fn idle_player_is_destroyed_and_respawns() {
        let (mut game, mut hit_point_history) = (Game::new().unwrap(), Vec::new());
        run_game(&mut game, 60, Some(Input::default()), |game| hit_point_history.push(game.ship.hit_points));
        assert!(hit_point_history.windows(2).any(|pair| pair == [0, Ship::MAX_HIT_POINTS]));
    }
}
