//! Compatibility with format 1. The struct literals are exhaustive, so a new library field fails to compile here until
//! a key sets it.

use sparkfield::glam::{dvec2, uvec2, vec2};
use sparkfield::*;
use sparkfield_scene::{Memory, Scene};

use crate::support::{
    BLUE, RED, encode_png, evaluate_sprites, get_control, load_scene, load_with_files, read_pixels, read_sprite_pixels,
};

fn load_fixture() -> Scene {
    load_with_files(
        Memory::default().with("jet.png", encode_png(2, &[RED, BLUE])),
        include_str!("fixtures/format-1.toml"),
    )
    .unwrap()
}

#[test]
fn minimal_file_uses_library_defaults() {
    let scene = load_scene("format = 1");
    assert_eq!((scene.view, scene.particles), (ViewSettings::default(), ParticleSettings::default()));
    assert_eq!((&scene.post, &scene.scheme), (&PostSettings::default(), &Scheme::default()));
    assert_eq!(scene.evaluate_camera(3.0), Camera::at(dvec2(240.0, 135.0)));
}

#[test]
fn settings_convert_to_library_types() {
    let scene = load_fixture();
    let (control_size, distortion_size) = (Some(uvec2(160, 90)), Some(uvec2(80, 45)));
    assert_eq!(scene.view, ViewSettings { size: uvec2(320, 180), margin: 16.0, control_size, distortion_size });
    assert_eq!(scene.particles, ParticleSettings { capacity: 1_000_000, seed: 7, push: 500.0, damping: 20.0 });
    assert_eq!(scene.evaluate_camera(1.0), Camera { position: dvec2(250.0, 135.0), zoom: 2.0, rotation: 15.0 });
    assert_eq!(scene.evaluate_wind(1.0), vec2(5.0, -5.0));
    let blur = DepthOfField { focus: 1.0, range: 2.0, transition: 3.0, falloff: Falloff::Hard, blur: 4.0, levels: 2 };
    let post = PostSettings {
        background: Background::Color(Color::hex(0x102030ff)),
        scaling: Scaling::Integer,
        layer_depths: [0.0, 1.0, 2.0, 3.0],
        stages: Stages::default().with_disabled(Stage::Glass),
        glow: Some(Glow { threshold: 0.5, softness: 0.25, intensity: 2.0, radius: 20.0, tint: Color::from_bytes(RED) }),
        tone_mapping: Some(ToneMapping { curve: ToneCurve::Filmic, exposure: 1.5 }),
        distortion: DistortionSettings { fringe: 0.25, sampling: Sampling::Nearest },
        depth_of_field: Some(blur),
    };
    assert_eq!(scene.post, post);
}

#[test]
fn ramps_convert_to_library_types() {
    let ramps = load_fixture().scheme.ramps;
    assert_eq!(ramps[0], Scheme::default().ramps[0]);
    let Look::Quad(Flipbook { frames, .. }) = ramps[1].look.clone() else { panic!("not a quad") };
    assert_eq!(frames.iter().map(read_pixels).collect::<Vec<_>>(), [[RED], [BLUE]]);
    let leaf = Ramp {
        name: "leaf".into(),
        red: 9,
        private: true,
        colors: Gradient::steps(&[RED, BLUE].map(Color::from_bytes)),
        intensity: 2.0,
        lifetime: 3.0,
        speed: 4.0,
        density: 5.0,
        spread: 6.0,
        drag: 7.0,
        gravity: vec2(8.0, 9.0),
        layer: 2,
        look: Look::Quad(Flipbook { frames, fps: 12.0, looping: true, additive: false, spin: 13.0, align: true }),
        size: vec![10.0, 11.0],
        jitter: Jitter {
            speed: 0.1,
            lifetime: 0.2,
            size: 0.3,
            color: 0.4,
            palette: 0.7,
            frame: 0.8,
            spin: 0.5,
            rotation: 0.6,
        },
        obey: 0.7,
        turn: 14.0,
        turbulence: 15.0,
        turbulence_scale: 16.0,
        inherit: 0.8,
        follow_camera: 0.9,
        wrap: true,
        child: Some(Child { red: 255, count: 17.0, on: ChildTrigger::Impact }),
        distortion: 18.0,
    };
    assert_eq!(ramps[1], leaf);
}

#[test]
fn sprites_convert_to_library_types() {
    let [jet, ring, wave, map, haze, scenery, glass, fragment] =
        evaluate_sprites(&load_fixture(), 1.0).try_into().unwrap();
    assert_eq!((read_sprite_pixels(&jet), get_control(&jet).emission), (vec![RED, BLUE], Emission::Rate(5000.0)));
    let steering = Control {
        reach: 1.0,
        red: 9,
        speed: 0.5,
        direction: Direction::Angle(90.0),
        force: 3.0,
        lifetime: 2.0,
        emission: Emission::Density,
        window: [0.0, 1.0],
        from: None,
        change: None,
        id: get_control(&ring).id,
        blend: Blend::Replace,
        layers: 0b101,
        collision: Collision::Solid { bounce: 0.25, friction: 0.75 },
    };
    let expected = Sprite {
        position: dvec2(100.0, 100.0),
        size: vec2(80.0, 40.0),
        rotation: 30.0,
        flip_x: false,
        flip_y: true,
        opacity: 0.5,
        fixed_to_view: true,
        source: Shape::Ring { hole: 0.5 }.into(),
        target: steering.into(),
    };
    assert_eq!(ring, expected);

    let create_distortion = |warp, strength, depth| Target::from(Distortion { warp, strength, depth });
    assert_eq!(wave.target, create_distortion(Warp::Wave { radius: 60.0, width: 12.0 }, vec2(4.0, 4.0), None));
    assert_eq!(map.target, create_distortion(Warp::Map(Encoding::Alpha), vec2(1.0, -2.0), Some(3.0)));
    assert_eq!(
        haze.target,
        create_distortion(Warp::Haze { scale: 5.0, scroll: vec2(2.0, -4.0) }, vec2(4.0, 4.0), None)
    );

    let SpriteSource::Image(image) = scenery.source else { panic!("not an image") };
    assert_eq!((haze.source, scenery.size), (SpriteSource::Mask(image.clone()), vec2(2.0, 1.0)));
    let tint = Color::hex(0x00ff00ff);
    assert_eq!(
        scenery.target,
        Scenery { tint, intensity: 2.0, additive: true, smooth: false, depth: 5.0, parallax: vec2(0.5, 0.0) }.into()
    );
    let (mask, beauty, tint) = (Some(image.clone()), Some(image), Color::from_bytes(BLUE));
    let expected_glass =
        Glass { encoding: Encoding::Height, strength: vec2(6.0, 6.0), mask, beauty, tint, frost: 2.0, depth: -1.0 };
    assert_eq!(glass.target, expected_glass.into());

    assert!(fragment.position.abs_diff_eq(dvec2(40.0, 20.0), 1e-6));
    let (direction, collision) = (Direction::CounterClockwise, Collision::Kill);
    assert_eq!(*get_control(&fragment), Control { speed: -1.0, direction, collision, ..Control::default() });
}
