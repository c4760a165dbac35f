//! Cases for composition and each post stage. The per-stage GPU times are the relevant results.

use anyhow::{Result, ensure};
use sparkfield::glam::{DVec2, UVec2, Vec2};
use sparkfield::{
    Background, DepthOfField, Distortion, Glass, Glow, Picture, Scenery, Shape, Sprite, SpriteSource, Target,
    ToneMapping, Warp,
};

use super::particles::FULL_HD;
use super::workload::{Case, Workload, WorkloadFactory, get_scatter_position};

const SMALL_VIEW: UVec2 = UVec2::new(480, 270);
/// Rejects counts intended for particle cases, which would take hours here.
const MAX_SPRITE_COUNT: u32 = 250_000;

const fn create_case(
    name: &'static str,
    description: &'static str,
    default_count: u32,
    view_size: UVec2,
    create_workload: WorkloadFactory,
) -> Case {
    Case { name, description, default_count, is_particle_count: false, view_size, create_workload }
}

pub const CASES: &[Case] = &[
    create_case("copy", "a background image, with only a full-screen copy", 1, SMALL_VIEW, create_background_workload),
    create_case("scene", "COUNT rotating 16 px scene sprites", 2000, SMALL_VIEW, create_scene_workload),
    create_case(
        "waves",
        "COUNT waves of radius 60, in a half-size distortion target",
        100,
        SMALL_VIEW,
        create_wave_workload,
    ),
    create_case(
        "glass",
        "COUNT 128 px glass objects with a map, a mask and a beauty image",
        20,
        FULL_HD,
        create_glass_workload,
    ),
    create_case(
        "glass-stacked",
        "the same in a small view, where they cover it two and a half times",
        20,
        SMALL_VIEW,
        create_glass_workload,
    ),
    create_case("glow", "glow and tone mapping over COUNT scene sprites", 100, SMALL_VIEW, create_glow_workload),
    create_case(
        "depth-of-field",
        "depth of field over COUNT scene sprites",
        100,
        SMALL_VIEW,
        create_depth_of_field_workload,
    ),
    create_case(
        "post",
        "every post stage: COUNT waves and scene sprites, and COUNT / 5 glass objects",
        100,
        SMALL_VIEW,
        create_all_stages_workload,
    ),
];

/// Creates an image by evaluating `compute_texel` at each pixel centre, in coordinates from -1 to 1.
fn create_image(size: UVec2, compute_texel: impl Fn(Vec2) -> [f32; 4]) -> Result<Picture> {
    let normalize_position = |pixel: UVec2| (2 * pixel + 1).as_vec2() / size.as_vec2() - 1.0;
    Ok(Picture::from_fn(size, |pixel| {
        compute_texel(normalize_position(pixel)).map(|channel| (channel * 65535.0) as u16)
    })?)
}

/// Creates a disc image that serves as a colour image, a mask and an offset map.
fn create_disc_image(side: u32, opacity: f32) -> Result<Picture> {
    create_image(UVec2::splat(side), |position| {
        [0.5 - position.x / 2.0, 0.5 - position.y / 2.0, 1.0, opacity * f32::from(position.length() < 1.0)]
    })
}

fn scatter_sprites(count: u32, view_size: UVec2, sprite: Sprite) -> Result<impl Iterator<Item = Sprite>> {
    ensure!(
        count <= MAX_SPRITE_COUNT,
        "--count is a sprite count in this case and must be at most {MAX_SPRITE_COUNT}, got {count}"
    );
    Ok((0..count).map(move |index| Sprite { position: get_scatter_position(index, view_size), ..sprite.clone() }))
}

fn create_background_workload(_: u32, size: UVec2) -> Result<Workload> {
    let checkerboard = create_image(size, |position| {
        [0.1, 0.2, 0.3 + 0.2 * ((position.x * 50.0).sin() * (position.y * 28.0).sin()).signum(), 1.0]
    })?;
    let mut workload = Workload::new(size);
    workload.post.background = Background::Picture(checkerboard);
    Ok(workload)
}

fn create_scene_workload(count: u32, size: UVec2) -> Result<Workload> {
    let mut workload = create_background_workload(count, size)?;
    let sprite = Sprite::new(
        SpriteSource::Image(create_disc_image(16, 1.0)?),
        DVec2::ZERO,
        Vec2::splat(16.0),
        Scenery::default(),
    );
    let set_depth = |(sprite, depth): (Sprite, i8)| Sprite {
        target: Scenery { depth: depth.into(), ..Default::default() }.into(),
        ..sprite
    };
    workload.sprites.extend(scatter_sprites(count, size, sprite)?.zip((-10..=10).cycle()).map(set_depth));
    let animate = |time: f64, sprites: &mut Vec<Sprite>| {
        for sprite in sprites.iter_mut().filter(|sprite| matches!(sprite.target, Target::Scene(_))) {
            sprite.rotation = (time * 90.0 + sprite.position.x) as f32;
        }
    };
    Ok(Workload { animate: Some(Box::new(animate)), ..workload })
}

fn create_wave_workload(count: u32, size: UVec2) -> Result<Workload> {
    let mut workload = create_background_workload(count, size)?;
    let distortion =
        Distortion { warp: Warp::Wave { radius: 60.0, width: 12.0 }, strength: Vec2::splat(4.0), depth: None };
    let sprite = Sprite::new(Shape::Rect, DVec2::ZERO, Vec2::ONE, distortion);
    workload.sprites.extend(scatter_sprites(count, size, sprite)?);
    workload.view.distortion_size = Some(size / 2);
    Ok(workload)
}

fn create_glass_workload(count: u32, size: UVec2) -> Result<Workload> {
    let (mut workload, map) = (create_background_workload(count, size)?, create_disc_image(128, 1.0)?);
    let glass = Glass { mask: Some(map.clone()), beauty: Some(create_disc_image(128, 0.1)?), ..Default::default() };
    let sprite = Sprite::new(SpriteSource::Image(map), DVec2::ZERO, Vec2::splat(128.0), glass);
    workload.sprites.extend(scatter_sprites(count, size, sprite)?);
    Ok(workload)
}

fn create_glow_workload(count: u32, size: UVec2) -> Result<Workload> {
    let mut workload = create_scene_workload(count, size)?;
    (workload.post.glow, workload.post.tone_mapping) = (Some(Glow::default()), Some(ToneMapping::default()));
    Ok(workload)
}

fn create_depth_of_field_workload(count: u32, size: UVec2) -> Result<Workload> {
    let mut workload = create_scene_workload(count, size)?;
    workload.post.depth_of_field = Some(DepthOfField::default());
    Ok(workload)
}

fn create_all_stages_workload(count: u32, size: UVec2) -> Result<Workload> {
    let (mut workload, wave_workload) = (create_glow_workload(count, size)?, create_wave_workload(count, size)?);
    workload.sprites.extend(wave_workload.sprites.into_iter().chain(create_glass_workload(count / 5, size)?.sprites));
    workload.post.depth_of_field = Some(DepthOfField::default());
    Ok(Workload { view: wave_workload.view, ..workload })
}
