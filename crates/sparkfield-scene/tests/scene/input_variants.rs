//! Variations in encoding, spelling and path syntax load as the canonical file does.

use sparkfield_scene::{Memory, Scene};

use crate::support::*;

#[test]
fn line_endings_bom_case_and_number_syntax_are_equivalent() {
    let canonical = "[particles]\ncapacity = 1000000\n[[ramp]]\nname = 'spark'\ncolors = ['#ff0000', '#ffaa00ff']\n\
                 lifetime = 2.0\n[[sprite]]\nshape = 'disc'\nramp = 'spark'\ndirection = 'out'\n";
    let summarize_scene = |scene: Scene| (evaluate_sprites(&scene, 0.0), scene.scheme, scene.particles);
    for (from, to) in [
        ("[particles]", "\u{feff}[particles]"),
        ("\n", "\r\n"),
        ("\n", " \t\n\n\t"),
        ("1000000", "1e6"),
        ("2.0", "2"),
        ("#ff0000", "Red"),
        ("#ffaa00ff", "#FA0"),
        ("'disc'", "'Disc'"),
        ("'out'", "\"OUT\""),
    ] {
        assert!(canonical.contains(from), "the canonical text does not contain {from:?}");
        assert_eq!(
            summarize_scene(load_scene(&canonical.replace(from, to))),
            summarize_scene(load_scene(canonical)),
            "with {to:?}"
        );
    }
}

#[test]
fn path_resolves_with_either_separator_and_any_case() {
    let files = Memory::default().with("Mon Art/tête.PNG", encode_png(1, &[RED]));
    for path in [r"'Mon Art/tête.PNG'", r"'.\Mon Art\tête.PNG'", r#""Mon Art\tête.PNG""#, r"'mon art/TÊTE.png'"] {
        let scene = load_with_files(files.clone(), &format!("[[sprite]]\nimage = {path}")).unwrap();
        assert_eq!(read_sprite_pixels(&evaluate_sprites(&scene, 0.0)[0]), [RED], "{path}");
    }
}

#[test]
fn ambiguous_case_insensitive_path_is_rejected() {
    let files = Memory::default().with("A.png", encode_png(1, &[RED])).with("a.PNG", encode_png(1, &[BLUE]));
    assert_problem(&load_with_files(files, "[[sprite]]\nimage = 'a.png'").unwrap_err().problems, 2, "did you mean");
}
