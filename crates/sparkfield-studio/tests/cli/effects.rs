//! `sparkfield effects`.

use sparkfield_scene::Loader;
use sparkfield_studio::headless::Headless;
use sparkfield_studio::recorder::Recorder;

use crate::studio::{FOUNTAIN_SCENE, Studio, get_builtin_effects};

fn get_first_words(text: &str) -> Vec<&str> {
    text.lines().map(|line| line.split(' ').next().unwrap()).collect()
}

#[test]
fn builtins_are_listed_one_per_line_with_the_name_first() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    let expected_names: Vec<_> = get_builtin_effects().iter().map(|effect| effect.name).collect();
    assert_eq!(get_first_words(&studio.capture_stdout("effects")), expected_names);
    assert!(get_first_words(&studio.capture_stdout("effects --schemes")).contains(&"fire"));
}

#[test]
fn every_builtin_effect_spawns_particles_and_renders_changing_frames() {
    let headless = Headless::new().unwrap();
    for effect in get_builtin_effects() {
        let scene = Loader::default().load_effect(effect.name).unwrap();
        let mut recorder = Recorder::new(&headless, scene, 1.0).unwrap();
        let frames = [0.05, 0.25, 0.25].map(|dt| recorder.render_frame(dt).unwrap());
        let bright_pixel_counts = frames
            .iter()
            .map(|frame| frame.pixels().filter(|pixel| pixel.0[..3].iter().any(|&channel| channel > 64)).count());
        assert!(bright_pixel_counts.max() > Some(20), "{} has at most 20 bright pixels", effect.name);
        assert!(frames[0] != frames[1] && frames[1] != frames[2], "{} has identical consecutive frames", effect.name);
        assert_eq!(recorder.get_omissions().format_warnings(), [""; 0], "{}", effect.name);
        let counts = recorder.read_counts().unwrap();
        assert!(counts.born > 0 && counts.dropped == 0, "{}: {counts:?}", effect.name);
    }
}

#[test]
fn printed_effect_source_is_valid() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    for effect in get_builtin_effects() {
        studio.write_file("mine.toml", &studio.capture_stdout(&format!("effects {}", effect.name)));
        studio.run_expecting_success("check mine.toml");
    }
}

#[test]
fn misspelled_effect_name_suggests_the_closest_match() {
    assert!(
        Studio::with_scene(FOUNTAIN_SCENE)
            .run_expecting_failure("effects explosoin")
            .contains("did you mean `explosion`?")
    );
}
