use egui::Key;
use sparkfield::Stage;

use super::harness::{SCENE, Window};
use crate::studio::format_oversized_sprite;

#[test]
fn full_pool_displays_dropped_count() {
    let (_studio, mut window) = Window::with_scene(&SCENE.replace("20_000", "256"));
    window.seek_to("0.5");
    let counts = window.get_editor().get_counts();
    assert!(counts.live == 256 && (counts.born + counts.dropped).abs_diff(600) < 10, "{counts:?}");
    for (caption, count) in [("LIVE", 256), ("SPAWNED", counts.born), ("DROPPED", counts.dropped)] {
        let (left, text) = (window.get_node(caption).rect().left(), count.to_string());
        let mut labels = window.find_inspector_nodes(egui::Role::Label, &text);
        assert!(labels.any(|label| label.rect().left() == left), "expected {count} under {caption}");
    }
}

#[test]
fn skipped_sprite_is_reported_until_the_scene_is_fixed() {
    let (studio, mut window) = Window::with_scene(&format!("{SCENE}{}", format_oversized_sprite("control")));
    window.seek_to("0.5");
    assert!(window.get_editor().get_counts().skipped_sprites == 0 && window.has_label("sprites were skipped"));
    studio.write_file("scene.toml", SCENE);
    window.wait_until("the warning to clear", |window| !window.has_label("sprites were skipped"));
}

#[test]
fn plot_tooltip_lists_pass_times() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.wait_until("particles", |window| window.get_editor().get_counts().live > 100);
    window.press_key(Key::Space);
    window.harness.hover_at(window.get_node("GPU time").rect().center());
    window.wait_until("the times", |window| window.has_label("Present: "));
}

#[test]
fn stage_toggles_enable_and_disable_stages() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    let post = &window.get_editor().get_scene().post;
    assert!(post.glow.is_none() && post.stages.is_on(Stage::Distortion));
    window.click_node("Glow stage");
    window.click_node("Distortion stage");
    let post = &window.get_editor().get_scene().post;
    assert!(post.glow.is_some() && !post.stages.is_on(Stage::Distortion));
}
