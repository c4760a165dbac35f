use egui::Key;
use sparkfield_scene::Entry;

use super::harness::{SCENE, Window};

#[test]
fn seeking_from_either_direction_gives_same_image() {
    let (_studio, mut window) = Window::with_scene(&SCENE.replace("speed = 140", "speed = 40\nspread = 200"));
    let mut capture_at = |seconds: &str| {
        window.seek_to(seconds);
        window.capture_region(egui::Rect::from_min_max(window.to_screen(0.0, 0.0), window.to_screen(160.0, 90.0)))
    };
    let [first, later, repeated] = ["0.5", "1", "0.5"].map(&mut capture_at);
    assert!(first == repeated && first != later);
}

#[test]
fn drag_interrupts_long_seek() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.fill_field("Time", "3000");
    assert!(window.has_label("Simulating from the seed"));
    window.set_primary_button(window.to_screen(40.0, 60.0), true);
    window.harness.hover_at(window.to_screen(100.0, 30.0));
    window.wait_until("the field at the new position", |window| window.has_label("embers, 140 px/s"));
    // A fast GPU could complete the seek within the timeout, and would then have spawned 3,600,000 particles.
    assert!(window.get_editor().get_counts().born < 1_800_000);
}

#[test]
fn step_advances_one_frame_and_loop_wraps() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.seek_to("0.5");
    window.press_key(Key::Period);
    assert!((window.get_editor().get_time() - 31.0 / 60.0).abs() < 1e-9);
    window.fill_field("Timeline duration", "0.6");
    window.press_key(Key::Space);
    window.harness.run_steps(10);
    assert!(window.get_editor().get_time() < 0.2, "{}", window.get_editor().get_time());
}

#[test]
fn keyframes_are_added_moved_and_deleted() {
    let (_studio, mut window) = Window::with_scene(&SCENE.replace("rate = 1_200", "rate = 10"));
    window.select_row("jet");
    window.seek_to("0");
    window.click_node("Keyframe position");
    window.seek_to("1");
    window.drag_in_world([40.0, 60.0], [100.0, 60.0]);
    assert!(
        window.get_text().contains("position = { keys = [[0, [40, 60]], [1, [100, 60]]] }   # bottom left"),
        "{}",
        window.get_text()
    );

    let [first, second] =
        ["Position keyframe 1", "Position keyframe 2"].map(|label| window.get_node(label).rect().center());
    window.drag_on_screen(second, second + (second - first));
    assert_eq!(window.get_position(Entry::Sprite(0), 1.0), [70.0, 60.0]);
    window.press_key(Key::Delete);
    assert_eq!(window.get_position(Entry::Sprite(0), 2.0), [40.0, 60.0]);
}

#[test]
fn clock_follows_playback_speed_and_pause() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.fill_field("Playback speed", "0.25");
    let measure_elapsed_time = |window: &mut Window| {
        let start_time = window.get_editor().get_time();
        window.harness.run_steps(12);
        window.get_editor().get_time() - start_time
    };
    assert!((measure_elapsed_time(&mut window) - 0.05).abs() < 1e-6);
    window.click_node("Pause (Space)");
    assert_eq!(measure_elapsed_time(&mut window), 0.0);
}

#[test]
fn ruler_scrubs_and_interval_handle_sets_start() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.fill_field("Timeline duration", "1");
    let center = window.get_node("Ruler").rect().center();
    window.drag_on_screen(center - egui::vec2(100.0, 0.0), center);
    window.wait_until_idle();
    assert!(window.get_editor().get_time() == 0.5 && window.get_editor().get_counts().born.abs_diff(600) < 10);
    let start = window.get_node("Start of jet").rect().center();
    window.drag_on_screen(start, egui::pos2(center.x, start.y));
    window.wait_until_idle();
    assert!(
        window.get_text().ends_with("start = 0.5\n") && window.get_editor().get_counts().born == 0,
        "{}",
        window.get_text()
    );
}
