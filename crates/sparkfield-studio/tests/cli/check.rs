//! `sparkfield check`.

use image::{Rgba, RgbaImage};

use crate::studio::{FOUNTAIN_SCENE, Studio};

#[test]
fn valid_files_of_every_type_pass_from_another_directory() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    std::fs::create_dir(studio.get_path("décor")).unwrap();
    RgbaImage::from_pixel(2, 2, Rgba([255, 200, 0, 255])).save(studio.get_path("décor/my jet.PNG")).unwrap();
    RgbaImage::new(2, 2).save(studio.get_path("clear.png")).unwrap();
    studio.write_file("décor/jet.toml", "\u{feff}[[sprite]]\r\nimage = '.\\my jet.png'\r\n");
    studio.write_file("warm.hex", "ff8000\n");
    assert_eq!(
        studio.run_expecting_success("check scene.toml décor/jet.toml clear.png warm.hex").matches(": ok").count(),
        4
    );
}

#[test]
fn every_invalid_file_is_reported_with_line_number_and_suggestion() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    studio.write_file("typo.toml", "[[sprite]]\nshape = 'disc'\npostion = [1, 2]");
    studio.write_file("bad.hex", "ff8000\nnonsense");
    let report = studio.run_expecting_failure("check typo.toml scene.toml scnee.toml bad.hex");
    let expected_fragments =
        ["typo.toml:3", "`position`?", "scene.toml: ok", "did you mean `scene.toml`?", "bad.hex:2", "3 of 4"];
    assert!(expected_fragments.iter().all(|fragment| report.contains(fragment)), "{report}");
}

#[test]
fn spawn_rate_exceeding_capacity_is_an_error() {
    let studio = Studio::with_scene("[[sprite]]\nshape = 'disc'\nramp = 'spark'\nrate = 2e6");
    assert!(studio.run_expecting_failure("check scene.toml").contains("`capacity` is 1000000"));
}

#[test]
fn directory_argument_is_an_error() {
    assert!(Studio::with_scene(FOUNTAIN_SCENE).run_expecting_failure("check .").contains("a directory"));
}
