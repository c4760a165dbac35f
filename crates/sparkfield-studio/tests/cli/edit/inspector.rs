use egui::{Key, vec2};
use egui_kittest::kittest::Queryable;

use super::harness::{SCENE, Window};

#[test]
fn number_field_and_dial_set_their_keys() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.select_row("jet");
    window.fill_field("Rate", "300");
    let dial = window.get_node("Direction dial").rect().center();
    window.drag_on_screen(dial + vec2(10.0, 0.0), dial + vec2(0.0, 15.0));
    assert_eq!(window.get_text(), SCENE.replace("1_200", "300").replace("135", "270"));
}

#[test]
fn selecting_rows_does_not_modify_document() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    for name in ["Camera", "Particles", "Stages", "jet", "embers", "Scene"] {
        window.select_row(name);
    }
    assert_eq!(window.get_text(), SCENE);
}

#[test]
fn changing_target_removes_inapplicable_keys() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.select_row("jet");
    window.click_node("Target");
    window.click_node("Glass");
    assert!(window.get_text().ends_with("size = 12\ntarget = \"glass\"\n"), "{}", window.get_text());
    assert!(window.has_label("Frost") && !window.has_error_banner());
}

#[test]
fn renaming_or_deleting_ramp_updates_references() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.select_row("embers");
    window.fill_field("Name", "say \"ash\"");
    assert_eq!(window.get_text().matches("say \"ash\"").count(), 2, "{}", window.get_text());
    window.press_key(Key::Delete);
    assert!(!window.get_text().contains("ramp") && !window.has_error_banner(), "{}", window.get_text());
}

#[test]
fn inserting_gradient_stop_preserves_array_comments() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.select_row("embers");
    window.click_node("Add a colour");
    window.fill_field("Stop colour as text", "#00ff00");
    assert_eq!(window.get_text(), SCENE.replace("# hot\n", "# hot\n    \"#00ff00\",\n"));
}

#[test]
fn size_converts_to_curve_with_draggable_points() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.select_row("embers");
    window.click_node("Look");
    window.click_node("Disc");
    window.click_node("Curve");
    let plot = window.get_node("Curve over lifetime").rect().shrink(8.0);
    window.drag_on_screen(plot.right_center(), plot.right_top());
    assert_eq!(window.get_editor().get_scene().scheme.ramps[0].size, [1.0, 1.0, 1.0, 3.0]);
}

#[test]
fn palette_import_sets_ramp_colors() {
    let (studio, mut window) = Window::with_scene(SCENE);
    studio.write_file("sea.hex", "001122\r\n334455\r\n667788\r\n");
    window.select_row("embers");
    window.click_node("Import a palette…");
    window.enter_path(&studio.get_path("sea.hex"));
    let stops = &window.get_editor().get_scene().scheme.ramps[0].colors.stops;
    assert_eq!(stops.iter().map(|stop| stop.color.to_bytes()[0]).collect::<Vec<_>>(), [0x00, 0x33, 0x66]);
}

#[test]
fn adding_first_ramp_preserves_default_ramp() {
    let (_studio, mut window) =
        Window::with_scene("[[sprite]]\nshape = 'disc'\nposition = [99, 99]\nramp = 'spark'\nrate = 9\n");
    window.click_node("Add a ramp");
    window.click_node("fire flame");
    let ramps = &window.get_editor().get_scene().scheme.ramps;
    assert_eq!(ramps.iter().map(|ramp| ramp.name.as_str()).collect::<Vec<_>>(), ["spark", "fire flame"]);
}

#[test]
fn every_schema_key_has_inspector_row() {
    let sprites = [
        "shape = 'ring'\ncollision = 'solid'",
        "target = 'distortion'\nshape = 'wave'",
        "target = 'distortion'\nshape = 'haze'",
        "target = 'scene'\nshape = 'rect'",
        "target = 'glass'\nshape = 'disc'",
    ];
    let ramps = ["look = 'streak'", "look = 'quad'\nimage = 'builtin:art/coin.png'"];
    let format_tables = |array: &str, bodies: &[&str]| -> String {
        bodies
            .iter()
            .enumerate()
            .map(|(index, body)| format!("[[{array}]]\nname = '{array}{index}'\n{body}\n"))
            .collect()
    };
    let stages = "[view]\nsize = [64, 48]\n[glow]\n[tone_mapping]\n[depth_of_field]\n";
    let (_studio, mut window) =
        Window::with_scene(&format!("{stages}{}{}", format_tables("sprite", &sprites), format_tables("ramp", &ramps)));
    window.press_key(Key::Space);
    let panels: [(&[&str], &str); 5] = [
        (&["sprite"], "sprite0 sprite1 sprite2 sprite3 sprite4"),
        (&["ramp"], "ramp0 ramp1"),
        (&["camera"], "Camera"),
        (&["particles"], "Particles"),
        (&["glow", "tone_mapping", "distortion", "depth_of_field"], "Stages"),
    ];
    for (tables, selections) in panels {
        let keys = tables.iter().flat_map(|table| {
            let table = &sparkfield_scene::format::get_schema()["properties"][table];
            table.get("items").unwrap_or(table)["properties"].as_object().unwrap().keys()
        });
        let to_label = |key: &String| (key[..1].to_uppercase() + &key[1..]).replace('_', " ").replace("olor", "olour");
        // The outliner edits `hidden`.
        let mut missing_labels: Vec<String> = keys.filter(|key| *key != "hidden").map(to_label).collect();
        for selection in selections.split(' ') {
            window.select_row(selection);
            missing_labels.retain(|label| window.find_inspector_nodes(egui::Role::Label, label).next().is_none());
        }
        assert!(missing_labels.is_empty(), "{tables:?} lacks {missing_labels:?}");
    }
}

#[test]
fn tooltip_shows_default_and_camera_accepts_keyframes() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.select_row("Particles");
    window.harness.hover_at(window.harness.get_by_role_and_label(egui::Role::Label, "Push").rect().center());
    window.wait_until("the tooltip", |window| window.has_label("push = 600.0 px/s²"));
    window.select_row("Camera");
    window.seek_to("0");
    window.click_node("Keyframe zoom");
    window.seek_to("0.2");
    window.fill_field("Zoom", "2");
    assert_eq!(window.get_editor().get_scene().evaluate_camera(0.1).zoom, 1.5);
}
