//! Invalid files are rejected with a line number, a cause and a hint.

use sparkfield_scene::{Loader, Memory, Problem, limits};

use crate::support::*;

fn collect_problems(text: &str) -> Vec<Problem> {
    let image = encode_png(2, &[RED, BLUE]);
    let files = Memory::default()
        .with("truncated.png", &image[..image.len() / 2])
        .with("jet.png", image)
        .with("bad.hex", "ff0000\nnonsense")
        .with("plain.toml", EMITTER);
    load_with_files(files, text).expect_err(text).problems
}

#[test]
fn invalid_setting_reports_line_and_cause() {
    for (text, line, expected_text) in [
        ("format = 2\nnew_key = 1", 1, "newer Sparkfield"),
        ("[veiw]", 1, "did you mean `view`?"),
        ("capacity = 5", 1, "belongs under [particles]"),
        ("[sprite]\nshape = 'disc'", 1, "[[sprite]]"),
        ("[view]\nsize = [0, 270]", 2, "from 1 to 7680"),
        ("[view]\nsize = [480]", 2, "[x, y]"),
        ("[view]\nsize = [480, 270", 2, "arrays as [1, 2]"),
        ("[view]\nbackground = 'bleck'", 2, "did you mean \"black\"?"),
        ("[view]\nbackground = “black”", 2, "straight quotes"),
        ("[view]\nmargin\u{a0}= 1", 2, "non-breaking"),
        ("[view]\rmargin = 1\r", 1, "CR alone"),
        ("```toml\n[view]\n```", 1, "remove the ```"),
        ("[particles]\ncapacity = 1.5", 2, "`capacity` must be an integer, got 1.5"),
        (
            "[particles]\ncapacity = 99999999999999999999999",
            2,
            "`capacity` must be in 1..=2147483648, got 99999999999999999999999",
        ),
        ("[particles]\nscheme = 'fier'", 2, "did you mean `fire`?"),
        ("[particles]\nscheme = 'bad.hex'", 2, "bad.hex`: line 2"),
        ("[particles]\nscheme = 'scene.toml'", 2, "include cycle"),
        ("[particles]\nscheme = 'plain.toml'", 2, "has no ramps"),
        ("[particles]\nscheme = 'fire'\nlut = 'jet.png'", 3, "mutually exclusive"),
        ("[particles]\nscheme = 'fire'\nphysics = { drag = 1 }", 3, "a `lut` or a palette"),
        ("[[ramp]]\nred = 9\n[[ramp]]\nred = 9", 4, "two ramps have"),
        ("[[ramp]]\nname = 'a'\n[[ramp]]\nname = 'a'", 4, "two ramps are named"),
        ("[[ramp]]\ncolours = ['red']", 2, "did you mean `colors`?"),
        ("[[ramp]]\ncolors = ['#12345']", 2, "not a colour"),
        ("[[ramp]]\ncolors = [[0.5, 'red'],\n[0.2, 'red']]", 3, "position 0.2 is less than"),
        ("[[ramp]]\nlook = 'quad'", 2, "requires an `image`"),
        ("[[ramp]]\nsize = 4", 2, "a `look` other than"),
        ("[[ramp]]\nname = 'star'\nchild = { ramp = 'stars' }", 3, "did you mean `star`?"),
        ("[[effect]]\nposition = [1, 2]", 1, "missing the required key `name`"),
        ("[[effect]]\nname = 'explosoin'", 2, "did you mean `explosion`?"),
        ("[[effect]]\nname = 'plain'", 2, "did you mean `plain.toml`?"),
        ("[[emitter]]\nrate = 10000\nlifetime = 600\nsprite = [{ shape = 'disc' }]", 1, "the limit is 250000"),
    ] {
        assert_problem(&collect_problems(text), line, expected_text);
    }
}

#[test]
fn invalid_sprite_key_reports_line_and_cause() {
    for (keys, expected_text) in [
        ("", "neither an image nor a shape"),
        ("shape = 'disk'", "did you mean `disc`?"),
        ("shape = 'wave'", "target = \"distortion\""),
        ("shape = 'disc'\nramp = 'sprak'", "did you mean `spark`?"),
        ("shape = 'disc'\npostion = [1, 2]", "did you mean `position`?"),
        ("shape = 'disc'\nrate = nan", "`rate` must be a finite number, got nan"),
        ("shape = 'disc'\nposition = [0, -inf]", "`position` must be a finite number, got -inf"),
        ("shape = 'disc'\nspeed = 200", "`speed` must be in -1..=1, got 200"),
        ("shape = 'disc'\nrate = '5000'", "`rate`: got a string"),
        ("shape = 'disc'\nopacity = { keys = [[0, 1], [1, 2]] }", "`opacity` must be in 0..=1, got 2"),
        ("shape = 'disc'\nopacity = { keys = [[1, 1], [0, 0]] }", "must not decrease, got 0 after 1"),
        ("shape = 'disc'\nrate = 1\nburst = 1", "both `rate` and `burst`"),
        ("shape = 'disc'\nimage = 'jet.png'", "both `shape` and `image`"),
        ("shape = 'disc'\ntint = 'red'", "scene and glass sprites"),
        ("image = 'jet.png'\nramp = 'spark'", "with no `image`"),
        ("image = 'jte.png'", "did you mean `jet.png`?"),
        ("image = 'jet'", "did you mean `jet.png`?"),
        ("image = 'truncated.png'", "truncated"),
        ("image = { file = 'jet.png', grid = [3, 1] }", "cannot be split"),
        ("image = { file = 'jet.png', frames = [1, 2] }", "no frame 2"),
        ("mask = { file = 'jet.png', neutral = 127 }", "do not apply to this image"),
    ] {
        assert_problem(&collect_problems(&format!("[[sprite]]\n{keys}")), 1 + keys.lines().count(), expected_text);
    }
}

#[test]
fn up_to_twenty_problems_are_reported_together() {
    assert_eq!(
        collect_problems("[[sprite]]\nimage = 'a.png'\n[[effect]]\nname = 'b.toml'\n[view]\nbackground = 'c.png'")
            .len(),
        3
    );
    assert_eq!(collect_problems(&"[[sprite]]\nbad = 1\n".repeat(100)).len(), 20);
    assert_eq!(collect_problems(&"[[sprite]]\n".repeat(100)).len(), 20);
}

#[test]
fn message_contains_file_position_and_source_line() {
    let message = collect_problems("# Café\n[view]\nsise = [1, 1]")[0].to_string();
    assert!(
        ["scene.toml:3:1", "sise = [1, 1]", "^^^^", "did you mean `size`?"].iter().all(|part| message.contains(part))
    );
}

#[test]
fn empty_non_utf8_and_oversized_files_are_rejected() {
    let oversized = vec![b' '; limits::MAX_TEXT_BYTES + 1];
    for (bytes, expected_text) in
        [(&b" \n"[..], "empty"), (b"\xff\xfef\0", "UTF-8"), (b"\n# caf\xe9", ":2: "), (&oversized, "16 MiB")]
    {
        let error = Loader::new(Memory::default().with("a.toml", bytes)).load("a.toml").unwrap_err().to_string();
        assert!(error.contains("a.toml") && error.contains(expected_text), "{error}");
    }
}
