//! Converts the game state to sprites, which use the same renderer as the effects' sprites.

use sparkfield::glam::{DVec2, Vec2};
use sparkfield::{Glass, Picture, Scenery, Sprite, SpriteSource, Target};

use crate::game::{Enemy, EnemyKind, Game, Team, VIEW_SIZE};
use crate::images::{GameImages, GlassImages, ModelImages, ParallaxLayer};

/// Just behind the particles, which are at depth 0.
const SHIP_DEPTH: f32 = 0.5;
/// In front of the particles, so that effects never hide a shot.
const SHOT_DEPTH: f32 = -0.5;
const EMISSIVE_INTENSITY: f32 = 2.2;

pub fn add_game_sprites(game: &Game, images: &GameImages, sprites: &mut Vec<Sprite>) {
    sprites.extend(images.landscape.iter().flat_map(|layer| create_tile_sprites(layer, game.world.get_view_left())));
    for enemy in &game.enemies {
        add_enemy_sprites(enemy, images, sprites);
    }
    if game.ship.hit_points > 0 {
        sprites.extend(create_model_sprites(&images.ship, game.ship.position, SHIP_DEPTH));
    }
    for shot in &game.world.shots {
        let model = if shot.team == Team::Player { &images.bolt } else { &images.orb };
        sprites.extend(create_model_sprites(model, shot.position, SHOT_DEPTH));
    }
}

fn add_enemy_sprites(enemy: &Enemy, images: &GameImages, sprites: &mut Vec<Sprite>) {
    let model = match enemy.kind {
        EnemyKind::Drone => &images.drone,
        EnemyKind::Gunship => &images.gunship,
        EnemyKind::Boss => &images.boss,
        EnemyKind::ShieldCell => {
            sprites.push(create_glass_sprite(&images.bubble, enemy.position, 4.0));
            &images.cell
        }
        EnemyKind::Crystal => return sprites.push(create_glass_sprite(&images.crystal, enemy.position, 10.0)),
    };
    let opacity = enemy.get_arrival_fraction().powi(3) as f32;
    sprites.extend(create_model_sprites(model, enemy.position, SHIP_DEPTH).map(|sprite| Sprite { opacity, ..sprite }));
    if enemy.hit_flash > 0.0 {
        let flash_scenery = Scenery {
            additive: true,
            intensity: (20.0 * enemy.hit_flash / enemy.kind.get_radius()) as f32,
            depth: SHIP_DEPTH,
            ..Scenery::default()
        };
        sprites.push(create_image_sprite(&model.base, enemy.position, flash_scenery));
    }
}

/// Returns the tiles of `layer` that cover the view, whose left edge is at world x `view_left`.
fn create_tile_sprites(layer: &ParallaxLayer, view_left: f64) -> impl Iterator<Item = Sprite> {
    let (width, height) = (f64::from(VIEW_SIZE.x), f64::from(layer.image.size().y));
    let nearest_tile_index = (view_left * f64::from(layer.parallax) / width).round();
    let scenery = Scenery { depth: layer.depth, parallax: Vec2::splat(layer.parallax), ..Scenery::default() };
    [-0.5, 0.5, 1.5].into_iter().map(move |tile_offset| {
        let position = DVec2::new((nearest_tile_index + tile_offset) * width, layer.top + height / 2.0);
        create_image_sprite(&layer.image, position, scenery)
    })
}

fn create_model_sprites(model: &ModelImages, position: DVec2, depth: f32) -> [Sprite; 2] {
    let scenery = Scenery { depth, ..Scenery::default() };
    [
        create_image_sprite(&model.base, position, scenery),
        create_image_sprite(&model.emissive, position, Scenery { intensity: EMISSIVE_INTENSITY, ..scenery }),
    ]
}

fn create_glass_sprite(images: &GlassImages, position: DVec2, strength: f32) -> Sprite {
    let glass = Glass { strength: Vec2::splat(strength), beauty: Some(images.highlights.clone()), ..Glass::default() };
    create_image_sprite(&images.offsets, position, glass)
}

pub fn create_image_sprite(image: &Picture, position: DVec2, target: impl Into<Target>) -> Sprite {
    Sprite::new(SpriteSource::Image(image.clone()), position, image.size().as_vec2(), target)
}
