//! The benchmark's particles as a bevy_hanabi effect. One world unit is one pixel.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_hanabi::{self as hanabi, prelude::*};

use super::VIEW_SIZE;
use crate::row::Row;

/// The particle lifetime.
pub const LIFETIME_SECONDS: f32 = 2.0;
const SPEED: f32 = 30.0;
const DRAG: f32 = 0.5;
const GRAVITY: Vec3 = Vec3::new(0.0, -20.0, 0.0);

/// Returns the capacity of each effect. A frame spawns before it retires, so this exceeds the live count.
pub fn compute_capacity(row: Row) -> u32 {
    let count_per_effect = row.count.div_ceil(row.work.get_effect_count());
    count_per_effect + count_per_effect / 50 + 1
}

/// Adds the row's effects. They share one asset, which is bevy_hanabi's best case.
pub fn spawn_effects(world: &mut World, row: Row) {
    let handle = world.resource_mut::<Assets<EffectAsset>>().add(create_asset(row));
    for index in 0..row.work.get_effect_count() {
        // With a common seed, all effects would spawn particles at identical positions.
        world.spawn(ParticleEffect { handle: handle.clone(), prng_seed: Some(index + 1) });
    }
}

fn create_asset(row: Row) -> EffectAsset {
    let writer = ExprWriter::new();
    let half_extent = (VIEW_SIZE.as_vec2() / 2.0).extend(0.0);
    let position = writer.lit(-half_extent).uniform(writer.lit(half_extent));
    let angle = writer.lit(0.0).uniform(writer.lit(TAU));
    let velocity = angle.clone().cos().vec3(angle.sin(), writer.lit(0.0)) * writer.lit(SPEED);
    let initializers = [
        (Attribute::POSITION, position),
        (Attribute::VELOCITY, velocity),
        (Attribute::AGE, writer.lit(0.0)),
        (Attribute::LIFETIME, writer.lit(LIFETIME_SECONDS)),
    ]
    .map(|(attribute, value)| SetAttributeModifier::new(attribute, value.expr()));
    let gravity = AccelModifier::new(writer.lit(GRAVITY).expr());
    let drag = LinearDragModifier::new(writer.lit(DRAG).expr());
    let color_gradient = hanabi::Gradient::from_keys([
        (0.0, Vec4::ONE),
        (0.5, Vec4::new(1.0, 0.25, 0.0, 1.0)),
        (1.0, Vec4::new(1.0, 0.25, 0.0, 0.0)),
    ]);

    let rate = row.count as f32 / row.work.get_effect_count() as f32 / LIFETIME_SECONDS;
    let base_asset = EffectAsset::new(compute_capacity(row), SpawnerSettings::rate(rate.into()), writer.finish());
    initializers
        .into_iter()
        .fold(base_asset, EffectAsset::init)
        .update(gravity)
        .update(drag)
        .render(ColorOverLifetimeModifier::new(color_gradient))
        .render(SetSizeModifier { size: Vec3::splat(row.work.get_particle_size()).into() })
        .with_alpha_mode(hanabi::AlphaMode::Add)
        .with_simulation_condition(SimulationCondition::Always)
}
