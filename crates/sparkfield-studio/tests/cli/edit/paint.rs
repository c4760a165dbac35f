use egui::Key;
use image::{Rgba, RgbaImage};

use super::harness::{SCENE, Window};

#[test]
fn brushes_paint_control_texels_that_save_as_png() {
    let (studio, mut window) = Window::with_scene(SCENE);
    window.press_key(Key::P);
    window.drag_in_world([130.0, 70.0], [130.0, 25.0]);
    window.press_key(Key::D);
    window.drag_in_world([20.0, 20.0], [22.0, 20.0]);
    window.press_key(Key::B);
    window.drag_in_world([60.0, 10.0], [100.0, 10.0]);
    window.press_key(Key::E);
    window.drag_in_world([60.0, 10.0], [61.0, 10.0]);
    window.press_shortcut(Key::S);

    let image = studio.load_image("scene-paint.png");
    assert_eq!(image.dimensions(), (160, 90));
    assert_eq!(image.get_pixel(130, 50).0, [0, 255, 64, 255], "expected an upward push, along the stroke");
    assert_eq!(image.get_pixel(20, 20).0, [0, 89, 0, 255]);
    assert_eq!(image.get_pixel(90, 10).0, [200, 166, 64, 255]);
    assert_eq!(image.get_pixel(62, 10)[3], 0);
    assert_eq!(window.get_editor().get_scene().iter_entries().count(), 2);
}

#[test]
fn emit_brush_uses_last_selected_ramp() {
    let (studio, mut window) = Window::with_scene(&format!("{SCENE}[[ramp]]\nname = 'ice'\nred = 70\n"));
    window.select_row("ice");
    window.press_key(Key::B);
    window.drag_in_world([60.0, 10.0], [100.0, 10.0]);
    window.press_shortcut(Key::S);
    assert_eq!(studio.load_image("scene-paint.png").get_pixel(80, 10)[0], 70);
}

#[test]
fn unsaved_stroke_spawns_particles_and_undoes_in_one_step() {
    let inactive_scene = SCENE.replace("rate = 1_200", "hidden = true");
    let (studio, mut window) = Window::with_scene(&inactive_scene);
    window.press_key(Key::B);
    window.drag_in_world([60.0, 40.0], [100.0, 40.0]);
    window.wait_until("spawned particles", |window| window.get_editor().get_counts().born > 50);
    window.press_shortcut(Key::Z);
    assert_eq!(window.get_text(), inactive_scene);
    window.press_shortcut(Key::S);
    assert_eq!(studio.list_directory("."), ["scene.toml", "state"]);
}

#[test]
fn undo_restores_original_image_after_save() {
    let (studio, mut window) = Window::with_scene(SCENE);
    RgbaImage::from_pixel(30, 30, Rgba([200, 200, 64, 255])).save(studio.get_path("nozzle.png")).unwrap();
    let original_bytes = studio.read_file("nozzle.png");
    window.drop_file(studio.get_path("nozzle.png"));
    window.press_key(Key::E);
    window.drag_in_world([80.0, 45.0], [81.0, 45.0]);
    assert_eq!(studio.read_file("nozzle.png"), original_bytes);
    window.press_shortcut(Key::S);
    assert_eq!(studio.load_image("nozzle.png").get_pixel(15, 15)[3], 0);
    window.press_shortcut(Key::Z);
    window.press_shortcut(Key::S);
    assert_eq!(studio.read_file("nozzle.png"), original_bytes);
}
