//! Cases for the pool, each look and each type of motion. All are variations of one steered, steady-state workload.

use anyhow::Result;
use sparkfield::glam::{DVec2, UVec2, Vec2, uvec2, vec2};
use sparkfield::{
    Child, ChildTrigger, Collision, Color, Control, Direction, Emission, Flipbook, Gradient, Jitter, Look, Picture,
    Ramp, Scheme, Shape, Sprite, SpriteSource,
};
use sparkfield_scene::import::{encode_direction, encode_signed};

use super::workload::{Case, MEBI, Workload, WorkloadFactory};

pub const FULL_HD: UVec2 = uvec2(1920, 1080);
const CONTROL_SIZE: UVec2 = uvec2(480, 270);
pub const LIFETIME_SECONDS: f32 = 2.0;

const fn create_case(
    name: &'static str,
    description: &'static str,
    count: u32,
    create_workload: WorkloadFactory,
) -> Case {
    Case { name, description, default_count: count, is_particle_count: true, view_size: FULL_HD, create_workload }
}

pub const CASES: &[Case] = &[
    create_case(
        "points",
        "one-pixel particles across the view, steered by a flow image and two zones",
        16 * MEBI,
        |count, size| create_single_ramp_workload(count, size, create_spark_ramp()),
    ),
    create_case("mixed", "the same, with lifetimes from 0.1 to 3.9 s", 16 * MEBI, |count, size| {
        let jitter = Jitter { lifetime: 0.95, ..Default::default() };
        create_single_ramp_workload(count, size, Ramp { jitter, ..create_spark_ramp() })
    }),
    create_case("pulled-4", "points pulled onto 4 pixels", 16 * MEBI, create_sink_workload::<1>),
    create_case("pulled-64", "points pulled onto 64 pixels", 16 * MEBI, create_sink_workload::<4>),
    create_case("pulled-1024", "points pulled onto 1,024 pixels", 16 * MEBI, create_sink_workload::<16>),
    create_case("pulled-16384", "points pulled onto 16,384 pixels", 16 * MEBI, create_sink_workload::<64>),
    create_case("layers", "points on four layers", 16 * MEBI, create_layers_workload),
    create_case("pixels", "opaque pixel-art points", 16 * MEBI, |count, size| {
        create_look_workload(count, size, Look::Pixel, &[1.0])
    }),
    create_case("discs", "soft discs, all 4 px", 16 * MEBI, |count, size| {
        create_look_workload(count, size, Look::Disc { additive: true }, &[4.0])
    }),
    create_case("growing", "soft discs that grow from 2 to 8 px", MEBI, |count, size| {
        create_look_workload(count, size, Look::Disc { additive: true }, &[2.0, 8.0])
    }),
    create_case("streaks", "streaks about 8 px long", MEBI, |count, size| {
        create_look_workload(count, size, Look::Streak { seconds: 0.25 }, &[1.0])
    }),
    create_case("textured", "additive, spinning 4 px images", MEBI, |count, size| {
        create_look_workload(count, size, create_textured_look(true)?, &[4.0])
    }),
    create_case("smoke", "alpha-blended, spinning 24 px images", MEBI / 64, |count, size| {
        create_look_workload(count, size, create_textured_look(false)?, &[24.0])
    }),
    create_case("lenses", "16 px particles that distort the image", MEBI / 64, |count, size| {
        create_single_ramp_workload(count, size, Ramp { distortion: 2.0, size: vec![16.0], ..create_spark_ramp() })
    }),
    create_case("turbulence", "points in curl noise", 16 * MEBI, |count, size| {
        create_single_ramp_workload(count, size, Ramp { turbulence: 20.0, ..create_spark_ramp() })
    }),
    create_case("collisions", "points among 60 solid discs", 16 * MEBI, create_collision_workload),
    create_case("children", "points that each spawn a child", 16 * MEBI, create_child_workload),
];

pub fn create_spark_ramp() -> Ramp {
    let colors = Gradient::even(&[0xffffffff, 0xff8900ff, 0xff890000].map(Color::hex));
    Ramp {
        colors,
        lifetime: LIFETIME_SECONDS,
        speed: 30.0,
        spread: 360.0,
        drag: 0.5,
        gravity: vec2(0.0, 20.0),
        ..Ramp::default()
    }
}

fn create_fullscreen_sprite(size: UVec2, source: impl Into<SpriteSource>, control: Control) -> Sprite {
    Sprite::new(source, size.as_dvec2() / 2.0, size.as_vec2(), control)
}

fn create_emitter(size: UVec2, ramp_id: u8, rate: f32) -> Sprite {
    let emission = Emission::Rate(rate);
    let control = Control { red: ramp_id, speed: 1.0, force: 0.0, emission, ..Default::default() };
    create_fullscreen_sprite(size, Shape::Rect, control)
}

/// Creates a control image whose texel at each position has the force `get_push` returns, of length at most 1.
fn create_flow_field(get_push: impl Fn(Vec2) -> Vec2) -> Result<SpriteSource> {
    let compute_texel = |position: UVec2| {
        let push = get_push(position.as_vec2() + 0.5);
        [0, encode_signed(push.length()), encode_direction(push), u16::MAX]
    };
    Ok(SpriteSource::Image(Picture::from_fn(CONTROL_SIZE, compute_texel)?))
}

/// Creates a workload with a flow field over the whole view, a vortex and a damping zone, but no emitter.
pub fn create_steered_workload(count: u32, size: UVec2) -> Result<Workload> {
    let flow_field = create_flow_field(|position| {
        let (x, y) = (position / 17.0).into();
        0.7 * vec2(x.sin() * y.cos(), -x.cos() * y.sin())
    })?;
    let create_zone = |x_fraction: f64, speed, direction| {
        let control = Control { speed, direction, ..Default::default() };
        let position = size.as_dvec2() * DVec2::new(x_fraction, 0.5);
        Sprite::new(Shape::Disc, position, Vec2::splat(size.y as f32 / 3.0), control)
    };
    let mut workload =
        Workload { expected_live_count: count, settle_seconds: LIFETIME_SECONDS.into(), ..Workload::new(size) };
    workload.view.control_size = Some(CONTROL_SIZE);
    workload.sprites = vec![
        create_fullscreen_sprite(size, flow_field, Control { force: 0.1, ..Default::default() }),
        create_zone(0.3, 0.1, Direction::Clockwise),
        create_zone(0.7, -0.1, Direction::Out),
    ];
    Ok(workload)
}

fn create_single_ramp_workload(count: u32, size: UVec2, ramp: Ramp) -> Result<Workload> {
    let mut workload = create_steered_workload(count, size)?;
    workload.sprites.push(create_emitter(size, ramp.red, count as f32 / ramp.lifetime));
    workload.settle_seconds = (ramp.lifetime * (1.0 + ramp.jitter.lifetime)).into();
    workload.scheme = Scheme { ramps: vec![ramp] };
    Ok(workload)
}

fn create_look_workload(count: u32, size: UVec2, look: Look, widths: &[f32]) -> Result<Workload> {
    create_single_ramp_workload(count, size, Ramp { look, size: widths.to_vec(), ..create_spark_ramp() })
}

fn create_textured_look(additive: bool) -> Result<Look> {
    let compute_texel = |position: UVec2| {
        let offset = (position.as_vec2() - 15.5) / 16.0;
        let opacity = 1.0 - offset.length() * (1.0 + 0.2 * (5.0 * offset.to_angle()).sin());
        [u16::MAX, u16::MAX, u16::MAX, (opacity * 100_000.0) as u16]
    };
    let frames = vec![Picture::from_fn(UVec2::splat(32), compute_texel)?];
    Ok(Look::Quad(Flipbook { frames, fps: 0.0, looping: true, additive, spin: 90.0, align: false }))
}

/// Creates a square grid of sinks. Each lies at a corner between control texels, and holds its particles on the four
/// adjacent pixels. Particles spawn across the view, and travel for about a tenth of their lifetime.
fn create_sink_workload<const COLUMN_COUNT: u32>(count: u32, size: UVec2) -> Result<Workload> {
    const DRAG: f32 = 120.0;
    const CONVERGENCE_RATE: f32 = 15.0;
    let ramp = Ramp { drag: DRAG, gravity: Vec2::ZERO, lifetime: 4.0, ..create_spark_ramp() };
    let mut workload = create_single_ramp_workload(count, size, ramp)?;
    let (spacing, max_distance) =
        (CONTROL_SIZE.as_vec2() / COLUMN_COUNT as f32, CONTROL_SIZE.as_vec2().length() / COLUMN_COUNT as f32);
    let sinks = create_flow_field(|position| {
        ((((position / spacing).floor() + 0.5) * spacing).round() - position) / max_distance
    })?;
    let texel_size = size.x as f32 / CONTROL_SIZE.x as f32;
    let force = CONVERGENCE_RATE * DRAG * max_distance * texel_size / sparkfield::ParticleSettings::default().push;
    workload.sprites.splice(..3, [create_fullscreen_sprite(size, sinks, Control { force, ..Default::default() })]);
    Ok(workload)
}

fn create_layers_workload(count: u32, size: UVec2) -> Result<Workload> {
    let mut workload = create_steered_workload(count, size)?;
    workload.scheme.ramps = (0..4).map(|layer| Ramp { red: layer + 1, layer, ..create_spark_ramp() }).collect();
    let rate = count as f32 / 4.0 / LIFETIME_SECONDS;
    workload.sprites.extend((1..=4).map(|ramp_id| create_emitter(size, ramp_id, rate)));
    Ok(workload)
}

fn create_collision_workload(count: u32, size: UVec2) -> Result<Workload> {
    let mut workload = create_single_ramp_workload(count, size, create_spark_ramp())?;
    let solid = Control { collision: Collision::Solid { bounce: 0.5, friction: 0.2 }, ..Default::default() };
    workload.sprites.extend((0..60).map(|index| {
        let position = (uvec2(index % 10, index / 10).as_dvec2() + 0.5) / DVec2::new(10.0, 6.0) * size.as_dvec2();
        Sprite::new(Shape::Disc, position, Vec2::splat(size.y as f32 / 18.0), solid)
    }));
    Ok(workload)
}

fn create_child_workload(count: u32, size: UVec2) -> Result<Workload> {
    let child = Some(Child { red: 1, count: 1.0, on: ChildTrigger::Death });
    let mut workload = create_single_ramp_workload(count / 2, size, Ramp { child, ..create_spark_ramp() })?;
    workload.scheme.ramps.push(Ramp { red: 1, ..create_spark_ramp() });
    Ok(Workload { expected_live_count: count, settle_seconds: 2.0 * workload.settle_seconds, ..workload })
}
