//! Effects nested in scenes and in other effects.

use sparkfield::glam::{dvec2, vec2};
use sparkfield_scene::{Loader, Memory, Scene};

use crate::support::*;

fn create_colored_effect(color: &str) -> String {
    format!("[[ramp]]\nname = 'spark'\nred = 255\ncolors = '{color}'\n[[sprite]]\nimage = 'dot.png'\n{EMITTER}")
}

fn create_files() -> Memory {
    let dot = encode_png(2, &[[250, 200, 7, 99], [0, 10, 20, 30]]);
    Memory::default().with("fx/dot.png", dot.clone()).with("dot.png", dot)
}

fn load_nested_effect(effect: &str, keys: &str) -> Scene {
    load_with_files(create_files().with("fx/a.toml", effect), &format!("[[effect]]\nname = 'fx/a.toml'\n{keys}"))
        .unwrap()
}

#[test]
fn scene_and_effects_keep_separate_ramp_colors() {
    let files = create_files()
        .with("fx/a.toml", create_colored_effect("lime"))
        .with("fx/b.toml", create_colored_effect("blue"));
    let text =
        format!("{}[[effect]]\nname = 'fx/a.toml'\n[[effect]]\nname = 'fx/b.toml'", create_colored_effect("red"));
    let scene = load_with_files(files, &text).unwrap();
    let get_color = |ramp_id| scene.scheme.find_ramp(ramp_id).unwrap().colors.sample_color(0.0).to_bytes();
    let sprites = evaluate_sprites(&scene, 0.0);
    assert_eq!(sprites.len(), 6);
    for (pair, expected) in sprites.chunks(2).zip([RED, GREEN, BLUE]) {
        let texels = read_sprite_pixels(&pair[0]);
        assert_eq!([get_color(texels[0][0]), get_color(get_control(&pair[1]).red)], [expected; 2]);
        assert_eq!((&texels[0][1..], texels[1]), (&[200, 7, 99][..], [0, 10, 20, 30]));
    }
}

#[test]
fn effect_avoids_ramp_ids_used_by_scene() {
    let text = "[[sprite]]\nimage = 'one.png'\n[[effect]]\nname = 'fx/a.toml'\n\
                [[emitter]]\nburst = 1\n[[emitter.sprite]]\nshape = 'disc'\nramp = 2";
    let files = create_files()
        .with("one.png", encode_png(1, &[[1, 0, 0, 255]]))
        .with("fx/a.toml", create_colored_effect("lime"));
    let scheme = load_with_files(files, text).unwrap().scheme;
    assert!([1, 2, 4].into_iter().all(|ramp_id| !scheme.find_ramp(ramp_id).unwrap().private));
    assert_eq!(scheme.ramps.len(), 2);
}

#[test]
fn cyclic_child_ramps_stay_private_to_effect() {
    let ramps = "[[ramp]]\nname = 'spark'\nchild = { ramp = 'b' }\n[[ramp]]\nname = 'b'\nchild = { ramp = 'spark' }\n";
    let scene = load_nested_effect(&format!("{ramps}{EMITTER}"), "");
    let first = scene.scheme.find_ramp(get_control(&evaluate_sprites(&scene, 0.0)[0]).red).unwrap();
    let second = scene.scheme.find_ramp(first.child.unwrap().red).unwrap();
    assert_eq!((second.name.as_str(), second.private, second.child.unwrap().red), ("b", true, first.red));
}

#[test]
fn equal_ramps_share_an_id_and_id_exhaustion_is_rejected() {
    let load_effects = |speed: fn(usize) -> usize| {
        let format_effect = |index| format!("[[ramp]]\nname = 'spark'\nspeed = {}\n{EMITTER}", speed(index));
        let files =
            (0..255).fold(Memory::default(), |files, index| files.with(format!("{index}.toml"), format_effect(index)));
        load_with_files(
            files,
            &(0..255).map(|index| format!("[[effect]]\nname = '{index}.toml'\n")).collect::<String>(),
        )
    };
    assert_eq!(load_effects(|_| 5).unwrap().scheme.ramps.len(), 2);
    assert_problem(&load_effects(|index| index).unwrap_err().problems, 6, "255 available ramp ids");
}

#[test]
fn effect_transform_applies_to_its_sprites() {
    let effect = format!("{EMITTER}position = [10, 0]\nsize = [4, 2]\nrotation = 10");
    let sprite =
        |keys| evaluate_sprites(&load_nested_effect(&effect, &format!("position = [100, 100]\n{keys}")), 0.0).remove(0);
    let rotated = sprite("rotation = 90\nscale = 2");
    assert!(rotated.position.abs_diff_eq(dvec2(100.0, 80.0), 1e-4));
    assert_eq!((rotated.size, rotated.rotation), (vec2(8.0, 4.0), 100.0));
    let flipped = sprite("flip_x = true");
    assert_eq!((flipped.position, flipped.rotation, flipped.flip_x), (dvec2(90.0, 100.0), -10.0, true));
}

#[test]
fn effect_applies_its_timing_and_intensity() {
    let effect = format!("{EMITTER}burst = 100\n{EMITTER}rate = 1000\nend = 0.1");
    for fps in [1.0, 30.0, 500.0] {
        let count_spawns = |keys| count_total_spawns(&load_nested_effect(&effect, keys), fps, 2.0);
        assert_near(count_spawns("start = 0.5\nintensity = 3"), 600.0, 0.01);
        assert_near(count_spawns("start = 0.1\nrepeat = 0.5"), 800.0, 0.01);
        assert_near(count_spawns("start = 0.5\nend = 0.55"), 150.0, 0.01);
        assert_near(count_spawns("time_scale = 0.5"), 300.0, 0.01);
    }
}

#[test]
fn standalone_effect_is_centered_in_view() {
    assert_eq!(Loader::default().load_effect("explosion").unwrap().evaluate_camera(0.0).position, dvec2(0.0, 0.0));
}

#[test]
fn include_cycle_is_rejected_with_its_path() {
    let files = create_files()
        .with("a.toml", "[[effect]]\nname = 'fx/b.toml'")
        .with("fx/b.toml", "\n[[effect]]\nname = '../a.toml'");
    let problems = load_with_files(files, "[[effect]]\nname = 'a.toml'").unwrap_err().problems;
    assert_problem(&problems, 3, "a.toml -> b.toml -> a.toml");
    assert!(problems[0].file.ends_with("fx/b.toml"));
}

/// Loads a chain of `depth` files, each with `width` instances of the next. The last file contains `leaf`.
fn load_effect_chain(depth: usize, width: usize, leaf: &str) -> Result<Scene, sparkfield_scene::Error> {
    let create_level = |next: usize| format!("[[effect]]\nname = '{next}.toml'\n").repeat(width);
    let files =
        (1..depth).fold(Memory::default(), |files, index| files.with(format!("{index}.toml"), create_level(index + 1)));
    load_with_files(files.with(format!("{depth}.toml"), leaf), &create_level(1))
}

#[test]
fn nesting_depth_is_limited() {
    assert_eq!(evaluate_sprites(&load_effect_chain(16, 1, EMITTER).unwrap(), 0.0).len(), 1);
    assert_problem(&load_effect_chain(17, 1, EMITTER).unwrap_err().problems, 2, "more than 16 levels deep");
}

#[test]
fn exponential_nesting_is_rejected_without_expansion() {
    assert_problem(&load_effect_chain(16, 10, EMITTER).unwrap_err().problems, 19, "the limit is 250000");
    assert_problem(&load_effect_chain(16, 10, "oops = 1").unwrap_err().problems, 1, "unknown key `oops`");
}
