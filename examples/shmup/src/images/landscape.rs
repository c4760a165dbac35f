//! The background and foreground, as parallax layers that repeat every view width.

use sparkfield::Picture;
use sparkfield::glam::{IVec2, Vec2};

use super::{create_image, to_opaque};
use crate::game::VIEW_SIZE;
use crate::random::compute_hash;

const WIDTH: i32 = VIEW_SIZE.x as i32;

pub struct ParallaxLayer {
    pub image: Picture,
    /// The y coordinate of the top edge, in view pixels.
    pub top: f64,
    pub parallax: f32,
    pub depth: f32,
}

pub(super) fn create_layers() -> Vec<ParallaxLayer> {
    let create_layer =
        |top: i32, bottom: i32, parallax: f32, depth: f32, sample_color: fn(IVec2) -> Option<u32>| ParallaxLayer {
            image: create_image([VIEW_SIZE.x, (bottom - top) as u32], |position| {
                to_opaque(sample_color(position + IVec2::new(0, top)))
            }),
            top: top.into(),
            parallax,
            depth,
        };
    // The bottom layers extend below the view, so that camera shake does not reveal their edges.
    vec![
        create_layer(0, 270, 0.0, 9.0, sample_sky),
        create_layer(110, 210, 0.05, 8.0, sample_clouds),
        create_layer(150, 280, 0.12, 7.0, sample_mountains),
        create_layer(170, 280, 0.35, 6.0, sample_city),
        create_layer(226, 280, 1.0, 5.0, sample_ridge),
        create_layer(216, 290, 2.6, -20.0, sample_boulders),
    ]
}

fn sample_sky(position: IVec2) -> Option<u32> {
    const BANDS: [u32; 12] = [
        0x060716, 0x08091c, 0x0b0b23, 0x0f0d2a, 0x150f32, 0x1d123a, 0x281542, 0x371848, 0x4b1c4d, 0x66224f, 0x8a2e4f,
        0xb4454c,
    ];
    let band = (position.y as f32 / 222.0).powf(1.7) * BANDS.len() as f32;
    let sky_color = BANDS[(apply_dither(band, position, 0.3) as usize).min(BANDS.len() - 1)];
    sample_planet(position).or_else(|| sample_star(position)).or(Some(sky_color))
}

fn sample_star(position: IVec2) -> Option<u32> {
    let get_star_value = |position: IVec2| {
        compute_hash(position.x + position.y * WIDTH) * 400.0 / (1.0 - position.y as f32 / 190.0).max(0.0)
    };
    let has_bright_neighbor = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y]
        .iter()
        .any(|direction| get_star_value(position + *direction) < 0.08);
    match get_star_value(position) {
        ..0.3 => Some(0xc4ccf0),
        ..0.9 => Some(0x6a6ea8),
        ..2.4 => Some(0x38386a),
        _ => has_bright_neighbor.then_some(0x4a4e8c),
    }
}

/// Returns the colour of a ringed gas giant, lit from below.
fn sample_planet(position: IVec2) -> Option<u32> {
    const SHADES: [u32; 7] = [0x0d0c26, 0x161238, 0x22194c, 0x35205e, 0x52286a, 0x7c3670, 0xb05470];
    let point = Vec2::from_angle(0.32).rotate((position.as_vec2() - Vec2::new(196.0, 76.0)) / 46.0);
    let ring = match (point * Vec2::new(1.0, 4.6)).length() {
        1.35..1.52 | 1.92..2.02 => Some(0x2a1e52),
        1.52..1.72 => Some(0x4a2c68),
        1.72..1.84 => Some(0x38255e),
        _ => None,
    };
    let globe = (point.length() < 1.0).then(|| {
        let height = (1.0 - point.length_squared()).sqrt();
        let latitude = point.y - 0.2 * height;
        let stripes = 0.07 * (latitude * 17.0).sin() + 0.05 * (latitude * 41.0 + point.x * 2.0).sin();
        let light = (0.22 - 0.68 * point.x + 0.36 * point.y - 0.05 * height).max(0.0) * (1.0 + 2.0 * stripes);
        SHADES[(apply_dither((light + stripes * 0.6) * 6.4 + 0.6, position, 0.5) as usize).min(SHADES.len() - 1)]
    });
    if point.y > 0.0 { ring.or(globe) } else { globe.or(ring) }
}

fn sample_clouds(position: IVec2) -> Option<u32> {
    let cloud_layers = [(128, 0x24163f, 0x3c1d4e), (156, 0x34194a, 0x632856), (180, 0x4c1e50, 0x9a3c58)];
    cloud_layers.into_iter().find_map(|(base, body, underside)| {
        let thickness = (sample_noise(position.x, 96, base) + 0.35 * sample_noise(position.x, 20, base) - 0.62) * 15.0;
        let height_above_base = (base - position.y) as f32 + (thickness * 0.25).floor();
        (0.0..thickness).contains(&height_above_base).then_some(if height_above_base < 1.0 { underside } else { body })
    })
}

fn sample_mountains(position: IVec2) -> Option<u32> {
    let peaks = [(20, 178), (92, 194), (150, 166), (214, 198), (276, 186), (352, 200), (412, 174)];
    let sample_peak = |(x, y): (i32, i32)| {
        let offset_x = (position.x - x + WIDTH * 3 / 2).rem_euclid(WIDTH) - WIDTH / 2;
        let offset_y = position.y - y;
        let is_inside = offset_y as f32 > offset_x.abs() as f32 * 0.62 + 5.0 * sample_noise(position.x, 8, x) - 2.0;
        let ridge_offset = (sample_noise(position.y, 6, x) - 0.6) * offset_y as f32 * 0.7;
        is_inside.then_some((y, (offset_x as f32) < ridge_offset))
    };
    let is_lit = peaks.into_iter().filter_map(sample_peak).max()?.1;
    Some(match apply_dither((position.y - 196) as f32 / 12.0, position, 0.4) {
        ..2.0 if is_lit => 0x391a48,
        ..1.0 => 0x21133a,
        ..2.0 => 0x2c1741,
        ..3.0 => 0x391a48,
        _ => 0x4e2150,
    })
}

fn sample_city(position: IVec2) -> Option<u32> {
    let sample_tower = |width: i32, seed: i32, max_height: f32| {
        let (index, offset_x) = (position.x / width, position.x % width);
        let height_scale = sample_noise(index * width, 120, 7);
        let roof = 248 - (max_height * height_scale * (0.3 + compute_hash(index + seed).powi(2))) as i32;
        let is_mast = offset_x == width / 2 && compute_hash(index + seed + 99) > 0.6 && position.y > roof - 9;
        let roof_inset = if offset_x < 2 || offset_x > width - 4 { 4 } else { 0 };
        (is_mast || offset_x < width - 1 && position.y >= roof + roof_inset || position.y > 248)
            .then_some((offset_x, position.y - roof))
    };
    let Some((offset_x, offset_y)) = sample_tower(16, 0, 44.0) else {
        return sample_tower(10, 500, 56.0).map(|_| 0x24153c);
    };
    let is_window = offset_y > 5 && offset_x % 3 == 1 && (3..13).contains(&offset_x) && offset_y % 4 == 0;
    Some(match compute_hash(position.x + position.y * WIDTH) {
        _ if offset_y == -8 => 0xe04050,
        ..0.22 if is_window => 0xd08850,
        ..0.32 if is_window => 0x4890b0,
        _ if offset_x == 0 && position.y <= 248 => 0x2e1a48,
        _ => 0x160f2c,
    })
}

fn sample_ridge(position: IVec2) -> Option<u32> {
    let crest = 246.0 + 14.0 * sample_noise(position.x, 80, 1) + 4.0 * sample_noise(position.x, 12, 2);
    match position.y - crest as i32 {
        ..0 => None,
        0 => Some(0x33204e),
        _ => Some(0x0a0819),
    }
}

fn sample_boulders(position: IVec2) -> Option<u32> {
    let crest = 300.0
        - 62.0 * sample_noise(position.x, 60, 5).powi(2)
        - 12.0 * sample_noise(position.x, 15, 6)
        - 7.0 * sample_noise(position.x, 5, 8);
    (position.y as f32 > crest).then_some(0x030309)
}

/// Returns smooth value noise in `0..1`. It tiles with the layers if `cell_width` divides their width.
fn sample_noise(x: i32, cell_width: i32, seed: i32) -> f32 {
    let get_lattice_value = |index: i32| compute_hash(index % (WIDTH / cell_width) + seed * 1000);
    let fraction = (x % cell_width) as f32 / cell_width as f32;
    let (left, right) = (get_lattice_value(x / cell_width), get_lattice_value(x / cell_width + 1));
    left + (right - left) * fraction * fraction * (3.0 - 2.0 * fraction)
}

/// Offsets `level` in a checkerboard pattern, which dithers transitions between shades over a range of `width`.
fn apply_dither(level: f32, position: IVec2, width: f32) -> f32 {
    level + (((position.x + position.y) & 1) as f32 - 0.5) * width
}
