//! Cases with many effect instances or sprites, where CPU time is significant.

use anyhow::Result;
use sparkfield::glam::{UVec2, Vec2};
use sparkfield::{Control, Direction, Emission, Scheme, Shape, Sprite, Target, Units, heading};
use sparkfield_scene::{Effects, Loader, Memory};

use super::particles::{FULL_HD, LIFETIME_SECONDS, create_spark_ramp, create_steered_workload};
use super::workload::{Case, FRAME_SECONDS, MEBI, Workload, get_scatter_position};

pub const CASES: &[Case] = &[
    Case {
        name: "effects",
        description: "points from 1,000 playing effects, each covering the view",
        default_count: MEBI,
        is_particle_count: true,
        view_size: FULL_HD,
        create_workload: create_effects_workload,
    },
    Case {
        name: "sprites",
        description: "COUNT moving 16 px sprites that emit and push",
        default_count: 100_000,
        is_particle_count: false,
        view_size: FULL_HD,
        create_workload: create_sprites_workload,
    },
];

const EFFECT_COUNT: u32 = 1000;

fn create_effects_workload(count: u32, size: UVec2) -> Result<Workload> {
    let rate = count as f32 / EFFECT_COUNT as f32 / LIFETIME_SECONDS;
    let effect_source = format!(
        "[[ramp]]\nname = 'spark'\n[[sprite]]\nshape = 'rect'\nsize = [{}, {}]\n\
         ramp = 'spark'\nspeed = 1\nforce = 0\nrate = {rate}",
        size.x, size.y
    );
    let mut effects = Effects::new(Loader::new(Memory::default().with("field.toml", effect_source)), Units::PIXELS);
    for _ in 0..EFFECT_COUNT {
        effects.play("field.toml", size.as_dvec2() / 2.0)?;
    }
    let workload = create_steered_workload(count, size)?;
    let steering_sprite_count = workload.sprites.len();
    let animate = move |_, sprites: &mut Vec<Sprite>| {
        sprites.truncate(steering_sprite_count);
        sprites.extend_from_slice(effects.advance(FRAME_SECONDS).sprites);
    };
    Ok(Workload { scheme: Scheme { ramps: vec![create_spark_ramp()] }, animate: Some(Box::new(animate)), ..workload })
}

fn create_sprites_workload(count: u32, size: UVec2) -> Result<Workload> {
    const RATE: f32 = 5.0;
    let control = Control {
        red: 255,
        speed: 0.1,
        direction: Direction::Out,
        emission: Emission::Rate(RATE),
        ..Default::default()
    };
    let mut workload = create_steered_workload((count as f32 * RATE * LIFETIME_SECONDS) as u32, size)?;
    let steering_sprite_count = workload.sprites.len();
    workload.sprites.extend(
        (0..count).map(|index| Sprite::new(Shape::Disc, get_scatter_position(index, size), Vec2::splat(16.0), control)),
    );
    let animate = move |time: f64, sprites: &mut Vec<Sprite>| {
        let displacement = heading(time as f32 * 180.0).as_dvec2();
        for sprite in &mut sprites[steering_sprite_count..] {
            let previous_pose = Some(sprite.get_pose());
            if let Target::Control(control) = &mut sprite.target {
                control.from = previous_pose;
            }
            sprite.position += displacement;
        }
    };
    Ok(Workload { scheme: Scheme { ramps: vec![create_spark_ramp()] }, animate: Some(Box::new(animate)), ..workload })
}
