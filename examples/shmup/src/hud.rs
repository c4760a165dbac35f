//! The head-up display: score, gauges and key bindings.

use sparkfield::glam::{DVec2, Vec2};
use sparkfield::{Color, Scenery, Shape, Sprite, Stage, Stages};

use crate::draw::create_image_sprite;
use crate::game::{EnemyKind, Game, Ship};
use crate::images::Font;

const BRIGHT_COLOR: u32 = 0xb8c4e8ff;
const DIM_COLOR: u32 = 0x6a6ea8ff;
const DISABLED_COLOR: u32 = 0x2c2850ff;
const CYAN: u32 = 0x40c8f0ff;
const PINK: u32 = 0xf04080ff;

pub struct Hud<'a> {
    pub font: &'a Font,
    pub sprites: &'a mut Vec<Sprite>,
}

impl Hud<'_> {
    /// In front of the ships and particles, but within the focus range.
    pub const DEPTH: f32 = -5.0;

    pub fn draw_status(&mut self, game: &Game, particle_count: u32) {
        self.draw_text(&format!("{:06}", game.score), 8.0, 7.0, BRIGHT_COLOR);
        self.draw_text("hull", 44.0, 7.0, DIM_COLOR);
        self.draw_gauge(f64::from(game.ship.hit_points) / f64::from(Ship::MAX_HIT_POINTS), 63.0, 32.0, CYAN);
        self.draw_text("bomb", 106.0, 7.0, DIM_COLOR);
        let bomb_color = if game.ship.bomb_charge == 1.0 { CYAN } else { DIM_COLOR };
        self.draw_gauge(game.ship.bomb_charge, 125.0, 32.0, bomb_color);
        if let Some(boss) = game.enemies.iter().find(|enemy| enemy.kind == EnemyKind::Boss) {
            self.draw_gauge(boss.get_health_fraction(), 190.0, 160.0, PINK);
        }
        self.draw_text(&format!("{particle_count:>7}"), 400.0, 7.0, BRIGHT_COLOR);
        self.draw_text("particles", 436.0, 7.0, DIM_COLOR);
        if game.ship.hit_points == 0 {
            self.draw_text("shot down", 222.0, 120.0, BRIGHT_COLOR);
        }
    }

    pub fn draw_key_bindings(&mut self, stages: Stages, is_autoplay: bool) {
        let mut x = 8.0;
        for (key, stage) in (1..).zip(Stage::ALL) {
            let color = if stages.is_on(stage) { DIM_COLOR } else { DISABLED_COLOR };
            x = self.draw_text(&format!("{key} {stage}  "), x, 17.0, color);
        }
        if is_autoplay {
            self.draw_text("arrows fly   space fires   x bombs   tab autoplay", 8.0, 27.0, BRIGHT_COLOR);
        }
    }

    /// Draws `text` with its top left corner at (`x`, `y`), and returns the x coordinate after it.
    fn draw_text(&mut self, text: &str, x: f64, y: f64, color: u32) -> f64 {
        text.chars().fold(x, |x, character| {
            let (position, scenery) = (DVec2::new(x + 1.5, y + 2.5), create_hud_scenery(color));
            let glyph = self.font.get_glyph(character).map(|glyph| create_image_sprite(glyph, position, scenery));
            self.sprites.extend(glyph.map(fix_to_view));
            x + Font::ADVANCE
        })
    }

    fn draw_gauge(&mut self, fraction: f64, x: f64, width: f64, color: u32) {
        for (width, color) in
            [(width, DISABLED_COLOR), ((width * fraction).ceil(), color)].into_iter().filter(|bar| bar.0 > 0.0)
        {
            let (center, size) = (DVec2::new(x + width / 2.0, 9.5), Vec2::new(width as f32, 3.0));
            self.sprites.push(fix_to_view(Sprite::new(Shape::Rect, center, size, create_hud_scenery(color))));
        }
    }
}

fn create_hud_scenery(color: u32) -> Scenery {
    Scenery { tint: Color::hex(color), depth: Hud::DEPTH, ..Scenery::default() }
}

fn fix_to_view(sprite: Sprite) -> Sprite {
    Sprite { fixed_to_view: true, ..sprite }
}
