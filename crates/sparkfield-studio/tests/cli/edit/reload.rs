use egui::Key;
use image::{Rgba, RgbaImage};
use sparkfield::SpriteSource;
use sparkfield_scene::Entry;

use super::harness::{SCENE, Window};

#[test]
fn scene_reload_preserves_live_particles() {
    let (studio, mut window) = Window::with_scene(SCENE);
    window.seek_to("0.5");
    let live_count = window.get_editor().get_counts().live;
    let stopped_scene = SCENE.replace("1_200", "0");
    studio.write_file("scene.toml", &stopped_scene);
    window.wait_until("the reload", |window| window.get_text() == stopped_scene);
    // A step makes the counts come from a frame that was simulated after the reload.
    window.press_key(Key::Period);
    window.wait_until_idle();
    assert!(live_count > 500 && window.get_editor().get_counts().live == live_count);
}

#[test]
fn image_reloads_once_file_is_complete() {
    let (studio, mut window) = Window::with_scene(SCENE);
    let get_mask_width = |window: &Window| match window.get_editor().get_scene().evaluate_sprite(1, 0.0).unwrap().source
    {
        SpriteSource::Mask(image) => image.size().x,
        source => panic!("expected a mask, got {source:?}"),
    };
    RgbaImage::from_pixel(4, 4, Rgba([255; 4])).save(studio.get_path("logo.png")).unwrap();
    window.drop_file(studio.get_path("logo.png"));
    std::fs::write(studio.get_path("logo.png"), &studio.read_file("logo.png")[..40]).unwrap();
    window.wait_until("the error", |window| window.has_label("truncated"));
    assert_eq!(get_mask_width(&window), 4);
    RgbaImage::from_pixel(9, 9, Rgba([255; 4])).save(studio.get_path("logo.png")).unwrap();
    window.wait_until("the new image", |window| get_mask_width(window) == 9 && !window.has_label("truncated"));
}

#[test]
fn invalid_file_keeps_last_valid_scene_and_is_not_overwritten() {
    let (studio, mut window) = Window::with_scene(SCENE);
    let invalid_scene = SCENE.replace("shape =", "shap =");
    studio.write_file("scene.toml", &invalid_scene);
    window.wait_until("the error", |window| window.has_label("unknown key `shap`"));
    assert_eq!(window.get_text(), SCENE);
    window.press_shortcut(Key::S);
    window.drag_in_world([40.0, 60.0], [90.0, 50.0]);
    window.press_shortcut(Key::S);
    assert_eq!(studio.read_file("scene.toml"), invalid_scene.as_bytes());
}

#[test]
fn initially_invalid_scene_plays_after_fix() {
    let (studio, mut window) = Window::with_scene("[[sprite]\n");
    assert!(window.has_label("scene.toml:1"));
    studio.write_file("scene.toml", SCENE);
    window.wait_until("particles", |window| window.get_editor().get_counts().live > 0);
}

#[test]
fn scene_conflict_is_resolved_by_user_choice() {
    let (studio, mut window) = Window::with_scene(SCENE);
    window.drag_in_world([40.0, 60.0], [90.0, 50.0]);
    let (local_text, disk_text) = (window.get_text(), SCENE.replace("40, 60", "10, 10"));
    studio.write_file("scene.toml", &disk_text);
    window.press_shortcut(Key::S);
    assert_eq!(
        (window.get_text(), studio.read_file("scene.toml")),
        (local_text.clone(), disk_text.clone().into_bytes())
    );

    window.click_node("Load from disk");
    assert_eq!(window.get_position(Entry::Sprite(0), 0.0), [10.0, 10.0]);
    window.press_shortcut(Key::Z);
    assert_eq!(window.get_text(), local_text);

    studio.write_file("scene.toml", &SCENE.replace("40, 60", "20, 20"));
    window.wait_until("the conflict banner", |window| window.has_label("Keep mine"));
    window.click_node("Keep mine");
    window.press_shortcut(Key::S);
    assert_eq!(studio.read_file("scene.toml"), local_text.as_bytes());
}

#[test]
fn painted_image_changed_on_disk_is_conflict() {
    let (studio, mut window) = Window::with_scene(SCENE);
    window.press_key(Key::B);
    window.drag_in_world([10.0, 10.0], [30.0, 10.0]);
    window.press_shortcut(Key::S);
    window.drag_in_world([10.0, 30.0], [30.0, 30.0]);
    RgbaImage::new(160, 90).save(studio.get_path("scene-paint.png")).unwrap();
    let disk_bytes = studio.read_file("scene-paint.png");
    window.press_shortcut(Key::S);
    assert!(window.has_label("scene-paint.png changed on disk") && studio.read_file("scene-paint.png") == disk_bytes);
}

#[test]
fn truncated_scene_file_keeps_last_valid_scene() {
    let (studio, mut window) = Window::with_scene(SCENE);
    studio.write_file("scene.toml", "");
    window.wait_until("the error", |window| window.has_error_banner());
    assert!(window.has_label("file is empty"));
    assert_eq!(window.get_text(), SCENE);
}

#[test]
fn minimized_editor_keeps_reloading() {
    let (studio, mut window) = Window::with_scene(SCENE);
    window.harness.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default().minimized = Some(true);
    window.harness.set_size(egui::Vec2::ZERO);
    let edited_scene = SCENE.replace("40, 60", "10, 10");
    studio.write_file("scene.toml", &edited_scene);
    window.wait_until("the reload", |window| window.get_text() == edited_scene);
}
