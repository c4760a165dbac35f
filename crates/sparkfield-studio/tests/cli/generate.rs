//! `sparkfield generate`.

use crate::render::read_particle_csv;
use crate::studio::Studio;

const SCENE_HEADER: &str =
    "[view]\nsize = [128, 128]\n[particles]\ncapacity = 20_000\n[[ramp]]\nname = 'a'\nred = 255\nspeed = 50\n";
const STATIONARY_PARTICLES: &str =
    "[[sprite]]\nshape = 'ring'\nposition = [64, 64]\nsize = 80\nramp = 'a'\nburst = 300\n";

/// Simulates the generated image `kind` followed by `extra_toml`. Returns `[x, y, vx, vy]` for each particle, with
/// positions relative to the sprite's centre.
fn simulate_particles(kind: &str, extra_toml: &str) -> Vec<[f64; 4]> {
    let studio = Studio::with_scene(&format!(
        "{SCENE_HEADER}[[sprite]]\nimage = '{kind}.png'\nposition = [64, 64]\n{extra_toml}"
    ));
    studio.run_expecting_success(&format!("generate {kind}"));
    studio.run_expecting_success("render scene.toml --time 0.1 --out a.png --particles a.csv");
    let particles: Vec<_> =
        read_particle_csv(&studio, "a.csv").iter().map(|row| [row[0] - 64.0, row[1] - 64.0, row[2], row[3]]).collect();
    assert!(particles.len() > 100);
    particles
}

#[test]
fn burst_emits_outward_and_jet_emits_to_the_right() {
    assert!(simulate_particles("burst", "").iter().all(|[x, y, vx, vy]| x * vx + y * vy > 0.0));
    assert!(simulate_particles("jet", "").iter().all(|[_, _, vx, vy]| *vx > 3.0 * vy.abs()));
}

#[test]
fn sink_accelerates_inward_and_vortex_counter_clockwise() {
    assert!(simulate_particles("sink", STATIONARY_PARTICLES).iter().all(|[x, y, vx, vy]| x * vx + y * vy < 0.0));
    assert!(simulate_particles("vortex", STATIONARY_PARTICLES).iter().all(|[x, y, vx, vy]| y * vx - x * vy > 0.0));
}

#[test]
fn offset_maps_are_neutral_at_edges_and_wheel_points_outward() {
    let studio = Studio::with_scene("");
    studio.run_expecting_success("generate --all --out images --size 101");
    assert_eq!(studio.list_directory("images").len(), 7);
    let [wave, lens, wheel] =
        ["shockwave", "lens", "wheel"].map(|name| studio.load_image(&format!("images/{name}.png")));
    for map in [&wave, &lens] {
        assert!(
            [(0, 0), (50, 50), (100, 50)]
                .iter()
                .flat_map(|&(x, y)| &map.get_pixel(x, y).0[..2])
                .all(|code| code.abs_diff(128) < 8)
        );
    }
    assert!(wave.get_pixel(85, 50)[0] > 250 && wave.get_pixel(50, 15)[1] < 5 && lens.get_pixel(79, 50)[0] < 5);
    assert_eq!([(80, 50), (50, 20), (20, 50), (50, 80)].map(|(x, y)| wheel.get_pixel(x, y)[2]), [0, 64, 128, 191]);
}

#[test]
fn existing_image_is_overwritten_only_with_an_explicit_path() {
    let studio = Studio::with_scene("");
    studio.write_file("jet.png", "painted");
    assert!(studio.run_expecting_failure("generate burst jet").contains("jet.png already exists"));
    assert_eq!((studio.read_file("jet.png"), studio.list_directory("").len()), (b"painted".to_vec(), 2));
    studio.run_expecting_success("generate jet --out jet.png --red 7 --sixteen-bit");
    assert_eq!(image::open(studio.get_path("jet.png")).unwrap().as_rgba16().unwrap().get_pixel(16, 16)[0], 7 * 257);
}
