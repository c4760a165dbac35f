use egui::{Key, vec2};
use egui_kittest::kittest::NodeT;
use image::{Rgba, RgbaImage};
use sparkfield_scene::Entry;

use super::harness::{SCENE, Window};
use crate::studio::Studio;

#[test]
fn demo_plays_without_file_argument() {
    let mut window = Window::new(&Studio::with_scene(""), None);
    window.wait_until("particles", |window| window.get_editor().get_counts().live > 1000);
    assert_eq!(window.get_editor().get_scene().find_problems(), []);
}

#[test]
fn dragged_asset_is_added_at_pointer_with_scene_ramp() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.drag_on_screen(window.get_node("Add fountain").rect().center(), window.to_screen(100.0, 30.0));
    assert_eq!(window.get_position(Entry::Sprite(1), 0.0), [100.0, 30.0]);
    let text = window.get_text();
    assert!(text.strip_prefix(SCENE).unwrap().contains("ramp = \"embers\""), "{text}");
}

#[test]
fn every_shape_and_an_effect_can_be_added() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.press_key(Key::Space);
    let shapes = "fountain burst ring cone line wind vortex sink repel brake wall drain wave haze lens block debris";
    shapes.split(' ').for_each(|shape| window.click_node(&format!("Add {shape}")));
    window.click_node("Effects");
    let effect = sparkfield_scene::builtin::list_effects().next().unwrap().name;
    window.click_node(&format!("Add {effect}"));
    assert_eq!(window.get_editor().get_scene().iter_entries().count(), 19);
    assert!(!window.has_error_banner());
}

#[test]
fn dragging_sprite_changes_only_position_and_undoes_in_one_step() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.drag_in_world([40.0, 60.0], [90.0, 50.0]);
    let expected_text = SCENE.replace("[ 40, 60 ]", "[ 90, 50 ]");
    assert_eq!(window.get_text(), expected_text);
    window.press_shortcut(Key::Z);
    assert_eq!(window.get_text(), SCENE);
    window.press_shortcut(Key::Y);
    assert_eq!(window.get_text(), expected_text);
}

#[test]
fn emitter_dragged_in_one_frame_spawns_along_path() {
    let (_studio, mut window) =
        Window::with_scene(&SCENE.replace("speed = 1\n", "").replace("1_200", "100_000").replace("20_000", "200_000"));
    let (start, end, midpoint) =
        (window.to_screen(40.0, 60.0), window.to_screen(130.0, 60.0), window.to_screen(85.0, 62.0));
    window.drag_on_screen(start, start);
    window.set_primary_button(start, true);
    window.set_primary_button(end, false);
    window.harness.remove_cursor();
    window.harness.step();
    let image = window.harness.render().unwrap();
    let lit_count =
        (0..40).filter(|step| image.get_pixel(midpoint.x as u32 + step * 4, midpoint.y as u32)[0] > 150).count();
    assert!(lit_count > 20, "{lit_count} of 40 pixels are lit");
}

#[test]
fn handles_resize_and_rotate_selection() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.select_row("jet");
    window.drag_in_world([46.0, 66.0], [52.0, 72.0]);
    assert!(window.get_text().contains("size = 24\n"), "{}", window.get_text());
    window.drag_in_world([52.0, 60.0], [60.0, 60.0]);
    assert!(window.get_text().contains("size = [40, 24]\n"), "{}", window.get_text());
    let (center, handle) = (window.to_screen(40.0, 60.0), window.to_screen(60.0, 48.0) + vec2(14.4, -14.4));
    window.drag_on_screen(handle, center + (handle - center).rot90());
    assert!(window.get_text().contains("rotation = 90\n"), "{}", window.get_text());
}

#[test]
fn sprite_is_duplicated_soloed_hidden_and_deleted() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.select_row("jet");
    window.press_shortcut(Key::D);
    assert_eq!(window.get_position(Entry::Sprite(1), 0.0), [52.0, 72.0]);
    window.seek_to("0.5");
    let total_count = window.get_editor().get_counts().born;
    assert!(total_count.abs_diff(1200) < 20, "two emitters spawned {total_count} particles");
    window.click_node("Solo jet 2");
    window.wait_until_idle();
    assert!(
        (total_count / 2).abs_diff(window.get_editor().get_counts().born) < 10,
        "{total_count} then {:?}",
        window.get_editor().get_counts()
    );
    window.click_node("Hide jet 2");
    window.wait_until_idle();
    assert_eq!(window.get_editor().get_counts().live, 0);
    window.press_key(Key::Delete);
    assert_eq!(window.get_text(), SCENE);
}

#[test]
fn dropped_image_is_classified_as_mask_or_control_image() {
    let (studio, mut window) = Window::with_scene(SCENE);
    RgbaImage::from_fn(8, 8, |x, _| Rgba([x as u8 * 30, 9, 9, 255])).save(studio.get_path("logo.png")).unwrap();
    RgbaImage::from_pixel(8, 8, Rgba([200, 255, 64, 255])).save(studio.get_path("nozzle.png")).unwrap();
    window.drop_file(studio.get_path("logo.png"));
    window.drop_file(studio.get_path("nozzle.png"));
    assert!(window.get_text().contains("mask = \"logo.png\"") && window.get_text().contains("image = \"nozzle.png\""));
    window.find_inspector_nodes(egui::Role::Button, "Scene").next().unwrap().click();
    window.harness.run_steps(3);
    assert!(window.get_text().contains("target = \"scene\"") && !window.has_error_banner());

    let expected_text = window.get_text();
    studio.write_file("notes.png", "not an image");
    window.drop_file(studio.get_path("notes.png"));
    assert!(window.get_text() == expected_text && window.has_label("notes.png"));
}

#[test]
fn pan_and_zoom_do_not_modify_scene() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    let (corner, anchor) = (window.to_screen(0.0, 0.0), window.to_screen(120.0, 20.0));
    window.drag_on_screen(anchor, anchor + vec2(30.0, 40.0));
    assert_eq!(window.to_screen(0.0, 0.0), corner + vec2(30.0, 40.0));

    window.harness.event(egui::Event::Zoom(2.0));
    window.harness.run_steps(2);
    assert!(
        window.to_screen(120.0, 20.0).distance(anchor + vec2(30.0, 40.0)) <= 1.0,
        "the zoom must be anchored at the pointer"
    );
    assert!((window.to_screen(120.0, 20.0) - window.to_screen(0.0, 0.0) - (anchor - corner) * 2.0).length() < 0.1);
    window.press_key(Key::F);
    assert_eq!((window.to_screen(0.0, 0.0), window.get_text()), (corner, SCENE.into()));
}

#[test]
fn asset_browser_renders_effect_thumbnail() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.press_key(Key::Space);
    window.click_node("Effects");
    let tile =
        window.get_node(&format!("Add {}", sparkfield_scene::builtin::list_effects().next().unwrap().name)).rect();
    let image_rect = tile.with_max_y(tile.bottom() - 18.0);
    window.wait_until("the thumbnail", |window| {
        window.capture_region(image_rect).pixels().any(|pixel| pixel.0[..3].iter().any(|&channel| channel > 150))
    });
}

#[test]
fn controls_stay_visible_at_minimum_window_size() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.harness.set_size(vec2(800.0, 520.0)).run_steps(3);
    let (viewport, speed_field) = (window.get_node("Viewport").rect(), window.get_node("Playback speed").rect());
    assert!(viewport.width() > 320.0 && viewport.height() > 180.0, "{viewport}");
    assert!(
        egui::Rect::from_min_size(egui::Pos2::ZERO, vec2(800.0, 520.0)).contains_rect(speed_field),
        "{speed_field}"
    );
    window.fill_field("Playback speed", "2");
    assert_eq!(window.get_node("Playback speed").accesskit_node().numeric_value(), Some(2.0));
}

#[test]
fn editing_works_after_zero_size_and_high_dpi() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    for side in [0.0, 1.0, 90.0] {
        window.harness.set_size(vec2(side, side)).run_steps(2);
    }
    window.harness.set_pixels_per_point(2.0).run_steps(2);
    window.harness.set_size(vec2(1200.0, 800.0)).run_steps(3);
    window.drag_in_world([40.0, 60.0], [70.0, 40.0]);
    assert_eq!(window.get_position(Entry::Sprite(0), 0.0), [70.0, 40.0]);
}
