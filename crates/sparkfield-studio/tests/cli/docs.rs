//! Validates the scenes in `examples` and `docs`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::studio::{Studio, check_exit_status, get_builtin_effects, sum_color_channels};

fn get_project_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name)
}

fn read_text(path: &Path) -> String {
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

fn find_scene_files(path: PathBuf) -> Vec<PathBuf> {
    match path.file_name().unwrap().to_str().unwrap() {
        "Cargo.toml" | "target" => Vec::new(),
        name if name.ends_with(".toml") => vec![path],
        _ if path.is_dir() => {
            path.read_dir().unwrap().flat_map(|entry| find_scene_files(entry.unwrap().path())).collect()
        }
        _ => Vec::new(),
    }
}

fn read_guide_examples() -> Vec<String> {
    let guide = read_text(&get_project_path("docs/guide.md"));
    guide.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

#[test]
fn every_scene_in_examples_and_docs_is_valid() {
    for directory in ["examples", "docs"] {
        let scenes = find_scene_files(get_project_path(directory));
        let report =
            check_exit_status(Studio::with_scene("").create_command("check").args(&scenes).output().unwrap(), true);
        assert_eq!(report.matches(": ok").count(), scenes.len());
    }
}

#[test]
fn every_guide_example_is_valid_and_renders_particles() {
    let (studio, examples) = (Studio::with_scene(""), read_guide_examples());
    fs::create_dir(studio.get_path("art")).unwrap();
    fs::copy(get_project_path("docs/scenes/art/jet.png"), studio.get_path("art/jet.png")).unwrap();
    assert!(examples.len() >= 10);
    for example in examples {
        studio.write_file("scene.toml", &example);
        studio.run_expecting_success("check scene.toml");
        // Without scene sprites and on black, only particles contribute to the sum.
        let arguments = "render scene.toml --time 0.3 --fps 10 --off scene --background black --out a.png";
        studio.run_expecting_success(arguments);
        let brightness = sum_color_channels(&studio.load_image("a.png"));
        assert!(brightness > 2000, "this example renders almost no particles:\n{example}");
    }
}

#[test]
fn guide_listings_match_the_recipe_files() {
    let (recipes, examples) = (find_scene_files(get_project_path("docs/scenes/recipes")), read_guide_examples());
    assert!(!recipes.is_empty(), "docs/scenes/recipes contains no scene");
    for recipe in recipes {
        assert!(examples.contains(&read_text(&recipe)), "the guide differs from {}", recipe.display());
    }
}

#[test]
fn gallery_has_an_image_of_every_builtin_effect() {
    let gallery = read_text(&get_project_path("docs/gallery.md"));
    for effect in get_builtin_effects() {
        let image_path = format!("pictures/effects/{}.gif", effect.name);
        assert!(gallery.contains(&image_path), "gallery.md does not link {image_path}");
        assert!(get_project_path("docs").join(&image_path).is_file(), "{image_path} is missing");
    }
}
