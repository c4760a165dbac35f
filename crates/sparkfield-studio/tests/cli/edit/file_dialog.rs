use std::path::PathBuf;
use std::task::Poll;

use egui::{Event, Key};
use image::{Rgba, RgbaImage};
use sparkfield_studio::editor::PickerOptions;

use super::harness::{SCENE, Window};
use crate::studio::Studio;

const OTHER_SCENE: &str = "[view]\nsize = [64, 48]\n";

/// Opens an editor whose picker stays open until [`close_picker`].
fn open_with_pending_picker() -> (Studio, Window) {
    let (studio, window) = Window::with_scene(SCENE);
    studio.write_file("other.toml", OTHER_SCENE);
    window.picker.borrow_mut().result = Poll::Pending;
    (studio, window)
}

fn close_picker(window: &mut Window, path: Option<PathBuf>) {
    window.picker.borrow_mut().result = Poll::Ready(path);
    window.harness.run_steps(3);
    window.picker.borrow_mut().result = Poll::Pending;
}

fn open_save_as_dialog(window: &mut Window) {
    window.click_node("File");
    window.click_node("Save as…");
}

#[test]
fn playback_continues_while_picker_is_open_and_picked_file_opens() {
    let (studio, mut window) = open_with_pending_picker();
    window.press_shortcut(Key::O);
    let start_time = window.get_editor().get_time();
    window.harness.run_steps(6);
    assert!(window.get_editor().get_time() > start_time + 0.09);
    close_picker(&mut window, Some(studio.get_path("other.toml")));
    assert_eq!(window.get_text(), OTHER_SCENE);
    assert!(!window.has_label("File path"));
}

#[test]
fn picker_receives_existing_directory_file_name_and_extensions() {
    let studio = Studio::with_scene("");
    let mut window = Window::new(&studio, Some("missing/new.toml"));
    open_save_as_dialog(&mut window);
    let mut requests = window.picker.borrow().requests.clone();
    requests.iter_mut().for_each(|request| request.directory = request.directory.canonicalize().unwrap());
    let (directory, file_name) = (studio.get_path(".").canonicalize().unwrap(), Some("new.toml".into()));
    assert_eq!(requests, [PickerOptions { title: "Save as", directory, extensions: &["toml"], file_name }]);
}

#[test]
fn overwrite_is_confirmed_again_only_if_extension_is_appended_to_picked_path() {
    let (studio, mut window) = open_with_pending_picker();
    open_save_as_dialog(&mut window);
    close_picker(&mut window, Some(studio.get_path("other")));
    assert!(window.has_label("other.toml already exists"));
    assert_eq!(studio.read_file("other.toml"), OTHER_SCENE.as_bytes());
    window.click_node("Replace");
    assert_eq!(studio.read_file("other.toml"), SCENE.as_bytes());

    studio.write_file("third.toml", OTHER_SCENE);
    open_save_as_dialog(&mut window);
    close_picker(&mut window, Some(studio.get_path("third.toml")));
    assert_eq!(studio.read_file("third.toml"), SCENE.as_bytes());
}

#[test]
fn dialog_closes_if_picker_is_canceled_and_stays_if_picker_is_unavailable() {
    let (_studio, mut window) = open_with_pending_picker();
    window.press_shortcut(Key::O);
    close_picker(&mut window, None);
    assert!(window.has_label("File path"));

    window.click_node("Browse…");
    assert_eq!(window.picker.borrow().requests.len(), 2);
    window.harness.event(Event::WindowFocused(false));
    window.harness.step();
    close_picker(&mut window, None);
    assert!(!window.has_label("File path"));
}

#[test]
fn path_field_works_while_picker_is_unresponsive() {
    let (studio, mut window) = open_with_pending_picker();
    RgbaImage::from_pixel(4, 4, Rgba([255; 4])).save(studio.get_path("logo.png")).unwrap();
    window.click_node("Add an image");
    window.fill_field("File path", "logo.png");
    assert!(window.get_text().contains("mask = \"logo.png\""), "{}", window.get_text());
}

#[test]
fn path_field_rejects_directory_and_accepts_quoted_relative_path() {
    let (studio, mut window) = Window::with_scene(SCENE);
    studio.write_file("other.toml", OTHER_SCENE);
    window.press_shortcut(Key::O);
    window.enter_path(&studio.get_path("state"));
    assert!(window.has_label("state is a directory"));
    window.fill_field("File path", " 'other.toml' ");
    assert_eq!(window.get_text(), OTHER_SCENE);
}
