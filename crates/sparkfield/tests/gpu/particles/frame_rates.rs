//! Scene files must give the same particles at every frame rate.

use fastrand::Rng;
use sparkfield_scene::{Loader, Memory, Player, Scene};

use super::fixture::*;

const RAMP: &str = "[[ramp]]\nname = \"a\"\nlifetime = 5\nspeed = 100\ndrag = 0.5\ngravity = [0, 40]\n";
const EMITTER: &str = "[[sprite]]\nshape = \"rect\"\nsize = 0.001\nramp = \"a\"\nforce = 0\n";

/// Loads a scene that plays an effect with `sprite_keys`, placed with `effect_keys`.
fn load_scene(effect_keys: &str, sprite_keys: &str) -> Scene {
    let scene = format!("[view]\nsize = [160, 120]\n[[effect]]\nname = \"effect.toml\"\n{effect_keys}\n");
    let files =
        Memory::default().with("scene.toml", scene).with("effect.toml", format!("{RAMP}{EMITTER}{sprite_keys}"));
    Loader::new(files).load("scene.toml").unwrap_or_else(|error| panic!("{error}"))
}

/// Returns the particles after `seconds`, the oldest first.
fn play_scene(scene: &Scene, seconds: f64, fps: f64) -> Vec<Particle> {
    let mut fixture = Fixture::with_capacity(get_shared_gpu(), 10_000, scene.scheme.ramps.clone());
    let mut player = Player::new(scene.clone());
    submit_commands(get_shared_gpu(), |encoder| {
        fixture.simulation.step(encoder, &player.get_frame().into());
        for _ in 0..(seconds * fps).round() as u32 {
            fixture.simulation.step(encoder, &player.advance(fps.recip()).into());
        }
    });
    let mut particles = fixture.read_particles();
    particles.sort_by(|left, right| right.age.total_cmp(&left.age));
    particles
}

/// Returns a TOML line that animates `key` through values from `create_value`.
fn create_keyframes(rng: &mut Rng, key: &str, mut create_value: impl FnMut(&mut Rng) -> String) -> String {
    let mut time = 0.0;
    let create_key = |_| {
        let ease =
            rng.choice(["linear", "step", "in", "out", "in-out", "in-cubic", "out-cubic", "sine", "back"]).unwrap();
        let key = format!("[{time}, {}, \"{ease}\"]", create_value(rng));
        time += 0.003 + 0.15 * rng.f64();
        key
    };
    let keys: Vec<_> = (0..4).map(create_key).collect();
    format!(
        "{key} = {{ keys = [{}], loop = \"{}\" }}\n",
        keys.join(", "),
        rng.choice(["once", "repeat", "ping-pong"]).unwrap()
    )
}

fn create_random_scene(rng: &mut Rng) -> Scene {
    let mut animate = |key, min: f64, max: f64, is_pair| {
        create_keyframes(rng, key, |rng| {
            let [x, y] = [(); 2].map(|()| min + (max - min) * rng.f64());
            if is_pair { format!("[{x}, {y}]") } else { x.to_string() }
        })
    };
    let effect_keys = [
        animate("position", 40.0, 100.0, true),
        animate("rotation", -90.0, 90.0, false),
        animate("scale", 0.5, 1.5, false),
        animate("intensity", 0.5, 2.0, false),
    ];
    let sprite_keys = [
        animate("position", -20.0, 20.0, true),
        animate("rate", 200.0, 2000.0, false),
        animate("opacity", 0.3, 1.0, false),
        animate("speed", 0.0, 1.0, false),
        animate("direction", 0.0, 360.0, false),
        animate("lifetime", 0.5, 1.0, false),
    ];
    let (spin, start, end) = (rng.i32(-720..720), 0.1 * rng.f64(), 0.3 + 0.3 * rng.f64());
    load_scene(
        &format!("{}spin = {spin}\nstart = {start}", effect_keys.concat()),
        &format!("{}end = {end}", sprite_keys.concat()),
    )
}

/// Integrates the rate that paused frames show, which are never sliced.
fn integrate_rate(scene: &Scene, seconds: f64) -> f64 {
    let (mut player, step_count) = (Player::new(scene.clone()), 20_000);
    let get_rate = |index| match player.seek(seconds * (f64::from(index) + 0.5) / f64::from(step_count)).sprites[..] {
        [Sprite { opacity, target: Target::Control(Control { emission: Emission::Rate(rate), .. }), .. }] => {
            f64::from(opacity * rate)
        }
        _ => 0.0,
    };
    (0..step_count).map(get_rate).sum::<f64>() * seconds / f64::from(step_count)
}

#[test]
fn random_keyframed_scenes_agree_at_30_60_and_144_fps() {
    for seed in 0..6 {
        let scene = create_random_scene(&mut Rng::with_seed(seed));
        let [slow, medium, fast] = [30.0, 60.0, 144.0].map(|fps| play_scene(&scene, 0.5, fps));
        assert!(fast.len() > 50, "seed {seed}");
        for particles in [&slow, &medium, &fast] {
            assert_near(particles.len() as u32, integrate_rate(&scene, 0.5), 1.1);
            // Ages are rounded, so particles of nearly the same age may be in either order.
            let has_match = |particle: &Particle| {
                fast.iter().any(|other| {
                    (other.age - particle.age).abs() < 0.002
                        && other.position.distance(particle.position) < 0.5
                        && other.velocity.distance(particle.velocity) < 1.0
                        && (other.lifetime - particle.lifetime).abs() < 0.05
                })
            };
            let mismatch_count = count_matching(particles, |particle| !has_match(particle));
            assert!(mismatch_count <= 2, "seed {seed}: {mismatch_count} of {} differ", particles.len());
        }
    }
}

#[test]
fn spike_between_frames_and_short_repetitions_spawn_their_integral() {
    for (sprite_keys, expected) in [
        ("rate = { keys = [[0.11, 0], [0.111, 50000], [0.112, 0]] }", 50),
        ("rate = 30\nend = 0.01\nrepeat = 0.025", 12),
    ] {
        assert_near(play_scene(&load_scene("position = [80, 60]", sprite_keys), 1.0, 10.0).len() as u32, expected, 1);
    }
}

#[test]
fn spinning_parent_leaves_arc() {
    let scene = load_scene("position = [80, 60]\nspin = 3000", "position = [50, 0]\nrate = 5000");
    let particles = play_scene(&scene, 0.1, 30.0);
    assert_eq!(particles.len(), 500);
    for particle in particles {
        let fall = 20.0 * f64::from(particle.age).powi(2);
        assert_near((particle.position - dvec2(0.0, fall)).distance(CENTER), 50.0, 0.1);
    }
}

#[test]
fn negative_start_gives_state_of_earlier_start() {
    let sprite_keys = "rate = { keys = [[0, 100], [2, 400]] }\nspeed = 0.3\nspin = 100";
    let expected = play_scene(&load_scene("position = [80, 60]", sprite_keys), 2.1, 10.0);
    let particles = play_scene(&load_scene("position = [80, 60]\nstart = -2", sprite_keys), 0.1, 10.0);
    assert_eq!(particles.len(), expected.len());
    particles
        .iter()
        .zip(expected)
        .for_each(|(particle, expected)| assert_vector_near(particle.position, expected.position, 0.3));

    // Within an effect, it counts from the effect's own start.
    let scene = load_scene("position = [80, 60]\nstart = 0.25", "rate = 100\nstart = -86400");
    assert_eq!([0.2, 0.3].map(|seconds| play_scene(&scene, seconds, 10.0).len().next_multiple_of(5)), [0, 500]);
}

const SOLID: &str = "[[sprite]]\nshape = \"rect\"\nsize = [4, 200]\ncollision = \"solid\"\nbounce = 0\n";

#[test]
fn animated_emitter_is_already_running_after_camera_cut() {
    for sprite_keys in [
        "rate = 200\nposition = { keys = [[0, [-9, 0]], [0.3, [9, 0]]], loop = \"ping-pong\", ease = \"sine\" }",
        "rate = { keys = [[0, 400], [0.2, 0], [0.4, 0]], ease = \"step\", loop = true }",
        "rate = 200\nspeed = 0.2\nflip_y = true\nspin = 200\nend = 0.5",
        "burst = 20\nrepeat = 0.15",
    ] {
        let [expected, particles] = [80, 9000].map(|x| {
            let camera =
                format!("[camera]\nposition = {{ keys = [[0, [{x}, 60]], [0.95, [80, 60]]], ease = \"step\" }}");
            play_scene(&load_scene(&format!("position = [80, 60]\n{camera}"), sprite_keys), 1.0, 10.0)
        });
        assert_eq!(particles.len(), expected.len(), "{sprite_keys}");
        for (particle, expected) in particles.iter().zip(expected) {
            assert_vector_near(particle.position, expected.position, 0.2);
        }
    }
}

#[test]
fn solid_acts_only_while_it_exists_and_follows_keys_within_frame() {
    for (solid_keys, expected_speed) in [
        ("position = [-40, 0]\nvelocity = [500, 0]\nend = 0.07", 0.0),
        ("position = [3, 0]\nvelocity = [500, 0]\nstart = 0.09", 0.0),
        ("position = { keys = [[0.11, [-20, 0]], [0.13, [20, 0]], [0.15, [-20, 0]]] }", 2000.0),
    ] {
        let scene = load_scene("position = [80, 60]", &format!("burst = 1\n{SOLID}{solid_keys}"));
        for fps in [10.0, 60.0] {
            assert_near(play_scene(&scene, 0.2, fps)[0].velocity.x, expected_speed * 0.96, 1.0 + expected_speed * 0.01);
        }
    }
}

#[test]
fn sprites_fixed_to_view_move_with_camera_but_not_across_cut() {
    let solid = format!("burst = 1\n{SOLID}position = [60, 60]\nfixed_to_view = true");
    let particles = play_scene(
        &load_scene("position = [80, 60]\n[camera]\nposition = [80, 60]\nvelocity = [100, 0]", &solid),
        0.5,
        10.0,
    );
    assert_near(particles[0].velocity.x, 100.0, 1.5);

    let camera =
        "[camera]\nposition = { keys = [[0, [80, 60]], [0.2, [120, 60]], [0.25, [120, 60]], [0.25, [300, 60]]] }";
    let particles = play_scene(&load_scene(camera, "rate = 200\nposition = [80, 60]\nfixed_to_view = true"), 0.3, 10.0);
    for (index, particle) in particles.iter().enumerate() {
        assert_near(particle.position.x, if index < 40 { 80.5 + index as f64 } else { 300.0 }, 0.51);
    }
}

#[test]
fn long_backlog_of_fast_animation_is_complete_and_follows_its_curve() {
    let particles = play_scene(
        &load_scene("position = [80, 60]\nstart = -60", "burst = 1\nrepeat = 0.0125\nlifetime = 8"),
        0.1,
        10.0,
    );
    assert_near(particles.len() as u32, 3200, 15);
    let scene =
        load_scene("position = [80, 60]\nspin = 1500\nstart = -60", "position = [50, 0]\nrate = 1000\nlifetime = 0.02");
    let particles = play_scene(&scene, 0.01, 100.0);
    assert_near(particles.len() as u32, 100, 1);
    particles.iter().for_each(|particle| assert_near(particle.position.distance(CENTER), 50.0, 0.3));
}
