//! Schemes from palettes, LUTs, other files and `[[ramp]]` entries.

use sparkfield::{Color, Gradient, Scheme};
use sparkfield_scene::Memory;

use crate::support::*;

fn sample_color(scheme: &Scheme, ramp_id: u8, age_fraction: f32) -> [u8; 4] {
    scheme.find_ramp(ramp_id).unwrap().colors.sample_color(age_fraction).to_bytes()
}

fn create_files() -> Memory {
    Memory::default()
        .with("rgb.hex", "ff0000\n00ff00\n0000ff\n")
        .with("rgb.gpl", "GIMP Palette\n255 0 0\n0 255 0\n0 0 255\n")
        .with("rgb.png", encode_png(3, &[RED, GREEN, BLUE]))
        .with("lut.png", encode_png(2, &[RED, GREEN, BLUE, TRANSPARENT]))
}

fn load_scheme(text: &str) -> Scheme {
    load_with_files(create_files(), text).unwrap().scheme
}

#[test]
fn palette_maps_to_same_ramp_ids_in_every_format() {
    let [hex, gpl, strip] =
        ["hex", "gpl", "png"].map(|kind| load_scheme(&format!("[particles]\nscheme = 'rgb.{kind}'")));
    assert_eq!([1, 60, 70, 128, 255].map(|ramp_id| sample_color(&hex, ramp_id, 0.9)), [RED, RED, GREEN, GREEN, BLUE]);
    assert!(hex == gpl && hex == strip);
}

#[test]
fn palette_of_any_length_has_unique_ramp_ids() {
    for color_count in [1, 2, 254, 255, 256, 1000] {
        let palette: String = (0..color_count).map(|index| format!("{index:06x}\n")).collect();
        let scheme =
            load_with_files(create_files().with("p.hex", palette), "[particles]\nscheme = 'p.hex'").unwrap().scheme;
        assert_eq!(scheme.ramps.len(), color_count.min(255));
        assert!(scheme.ramps.is_sorted_by(|one, next| one.red < next.red));
        assert_eq!(sample_color(&scheme, 255, 0.0), Color::hex((color_count as u32 - 1) << 8 | 255).to_bytes());
    }
}

#[test]
fn lut_maps_id_to_x_and_age_to_y_and_applies_physics() {
    let scheme = load_scheme("[particles]\nlut = 'lut.png'\nphysics = { lifetime = 3, child = { ramp = 7 } }");
    assert_eq!(
        [sample_color(&scheme, 1, 0.0), sample_color(&scheme, 255, 0.0), sample_color(&scheme, 1, 1.0)],
        [RED, GREEN, BLUE]
    );
    assert!(scheme.ramps.iter().all(|ramp| ramp.lifetime == 3.0 && ramp.child.unwrap().red == 7));
}

#[test]
fn ramp_colors_accept_palette_file_or_single_color() {
    let load_colors = |value: &str| load_scheme(&format!("[[ramp]]\ncolors = {value}")).ramps.remove(0).colors;
    assert_eq!(load_colors("'rgb.hex'"), load_colors("['red', '#0f0', '#0000FF']"));
    assert_eq!(load_colors("'rgb.hex'\nhard = true"), Gradient::steps(&[RED, GREEN, BLUE].map(Color::from_bytes)));
    assert_eq!(load_colors("'red'"), load_colors("['red']"));
}

#[test]
fn stops_without_position_are_spaced_evenly() {
    let scheme =
        load_scheme("[[ramp]]\ncolors = ['red', 'red', [0.5, 'red'], 'red', 'red']\n[[ramp]]\ncolors = [[0.2, 'red']]");
    let get_positions =
        |ramp: usize| scheme.ramps[ramp].colors.stops.iter().map(|stop| stop.position).collect::<Vec<_>>();
    assert_eq!((get_positions(0), get_positions(1)), (vec![0.0, 0.25, 0.5, 0.75, 1.0], vec![0.2]));
}

#[test]
fn ramps_without_id_take_highest_free_ids() {
    let scheme = load_scheme("[[ramp]]\n[[ramp]]\nred = 254\n[[ramp]]");
    assert_eq!(scheme.ramps.iter().map(|ramp| ramp.red).collect::<Vec<_>>(), [255, 254, 253]);
}

#[test]
fn ramp_replaces_base_ramp_with_same_name_or_id() {
    let base = "[[ramp]]\nname = 'a'\nred = 10\nchild = { ramp = 'b' }\n[[ramp]]\nname = 'b'\nred = 20\n\
                [[ramp]]\nname = 'c'\nred = 30\n[[ramp]]\nname = 'd'\nred = 40";
    let text = "[particles]\nscheme = 'in/base.toml'\n[[ramp]]\nname = 'b'\nred = 25\n[[ramp]]\nname = 'c'\n\
                [[ramp]]\nname = 'e'\nred = 40";
    let ramps = load_with_files(create_files().with("in/base.toml", base), text).unwrap().scheme.ramps;
    let names_and_ids: Vec<_> = ramps.iter().map(|ramp| (ramp.name.as_str(), ramp.red)).collect();
    assert_eq!(names_and_ids, [("a", 10), ("b", 25), ("c", 30), ("e", 40)]);
    assert_eq!(ramps[0].child.unwrap().red, 25);
}
