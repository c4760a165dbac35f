//! Generates player input automatically.

use sparkfield::glam::DVec2;

use super::{EnemyKind, Game, Input, Team};

/// Returns input that aligns the ship with the nearest enemy, and avoids threats predicted to pass close to it.
pub fn compute_input(game: &Game) -> Input {
    let (ship_position, world) = (game.ship.position, &game.world);
    let view_right = world.to_world_position(480.0, 0.0).x;
    let get_enemies_ahead = || {
        game.enemies
            .iter()
            .filter(|enemy| enemy.is_solid() && (ship_position.x + 20.0..view_right - 30.0).contains(&enemy.position.x))
    };
    let nearest = get_enemies_ahead().min_by(|a, b| a.position.x.total_cmp(&b.position.x));
    let target_position = world
        .to_world_position(105.0 + 35.0 * (world.time * 0.7).sin(), nearest.map_or(130.0, |enemy| enemy.position.y));

    let get_enemy_shots = || world.shots.iter().filter(|shot| shot.team == Team::Enemy);
    let obstacles = game.enemies.iter().filter(|enemy| enemy.kind != EnemyKind::ShieldCell);
    let threats = get_enemy_shots()
        .map(|shot| (shot.position, shot.velocity, 20.0))
        .chain(obstacles.map(|enemy| (enemy.position, DVec2::new(-80.0, 0.0), enemy.kind.get_radius() + 16.0)));
    let compute_avoidance = |(position, velocity, clearance): (DVec2, DVec2, f64)| {
        let closest_approach_seconds =
            ((ship_position - position).dot(velocity) / velocity.length_squared().max(1.0)).clamp(0.0, 0.5);
        let separation = ship_position - (position + velocity * closest_approach_seconds);
        separation.normalize_or(DVec2::Y) * (1.0 - separation.length() / clearance).max(0.0) * 6.0
    };
    Input {
        steer: ((target_position - ship_position) / 24.0).clamp_length_max(0.9)
            + threats.map(compute_avoidance).sum::<DVec2>(),
        fire: get_enemies_ahead().any(|enemy| (enemy.position.y - ship_position.y).abs() < 50.0),
        bomb: get_enemy_shots().count() + get_enemies_ahead().count() > 9,
    }
}
