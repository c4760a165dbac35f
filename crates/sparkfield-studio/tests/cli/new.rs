//! `sparkfield new`.

use crate::studio::{FOUNTAIN_SCENE, Studio, sum_color_channels};

#[test]
fn starter_project_is_valid_and_renders_particles() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    studio.run_expecting_success("new games/first");
    studio.run_expecting_success("check games/first/scene.toml games/first/effects/pop.toml");
    studio.run_expecting_success("render games/first/scene.toml --time 0 --out before.png");
    studio.run_expecting_success("render games/first/scene.toml --time 0.5 --fps 10 --out after.png");
    assert!(
        sum_color_channels(&studio.load_image("after.png"))
            > sum_color_channels(&studio.load_image("before.png")) + 100_000
    );
}

#[test]
fn directory_with_an_existing_scene_is_left_unchanged() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    assert!(studio.run_expecting_failure("new .").contains("already exists"));
    assert_eq!(
        (studio.list_directory("."), studio.read_file("scene.toml")),
        (vec!["scene.toml".into()], FOUNTAIN_SCENE.into())
    );
}
