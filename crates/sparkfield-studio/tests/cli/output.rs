//! The guarantees that all subcommands give about the files and streams that they write.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use image::{Rgba, RgbaImage};

use crate::studio::{FOUNTAIN_SCENE, Studio};

const RENDER: &str = "render scene.toml --time 0.2 --fps 10";
const BAKE: &str = "bake scene.toml --time 0.2 --fps 10";

/// Returns the contents of every file under `directory`. A subdirectory's contents are empty.
fn read_tree(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut tree = BTreeMap::new();
    for path in fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            tree.extend(read_tree(&path));
        }
        tree.insert(path.clone(), fs::read(path).unwrap_or_default());
    }
    tree
}

/// Asserts that `run_command` returns a message with `expected_fragment`, and changes nothing in the directory.
fn assert_nothing_written(studio: &Studio, expected_fragment: &str, run_command: impl FnOnce() -> String) {
    let original_tree = read_tree(&studio.get_path(""));
    let message = run_command();
    assert!(message.contains(expected_fragment), "expected `{expected_fragment}` in: {message}");
    assert!(read_tree(&studio.get_path("")) == original_tree, "files changed after: {message}");
}

fn assert_refused(studio: &Studio, arguments: &str, expected_fragment: &str) {
    assert_nothing_written(studio, expected_fragment, || studio.run_expecting_failure(arguments));
}

fn create_studio_with_images(names: &[&str]) -> Studio {
    let sprites: String =
        names.iter().map(|name| format!("[[sprite]]\ntarget = 'scene'\nimage = '{name}'\n")).collect();
    let studio = Studio::with_scene(&format!("{FOUNTAIN_SCENE}{sprites}"));
    for name in names {
        RgbaImage::from_pixel(2, 2, Rgba([255; 4])).save(studio.get_path(name)).unwrap();
    }
    studio
}

#[test]
fn sources_are_neither_replaced_nor_deleted() {
    let studio = create_studio_with_images(&["puff_1.png", "control.png", "tail_2.png"]);
    studio.write_file("tail_1.png", "an earlier frame");
    fs::hard_link(studio.get_path("control.png"), studio.get_path("linked.png")).unwrap();
    for arguments in [
        format!("{BAKE} --out puff_#.png"),
        format!("{BAKE} --out tail_%d.png"),
        format!("{BAKE} --out scene.toml --format gif"),
        format!("{BAKE} --out linked.json"),
        format!("{RENDER} --out a.png --stages ."),
        format!("{RENDER} --out missing/../control.png"),
        format!("{RENDER} --out a.png --particles scene.toml"),
    ] {
        assert_refused(&studio, &arguments, "is a source file");
    }
}

#[test]
fn two_outputs_cannot_be_the_same_file() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    for options in ["--out a.png --particles ./a.png", "--out new/composed.png --stages new"] {
        assert_refused(&studio, &format!("{RENDER} {options}"), "another output is the same file");
    }
}

#[test]
fn read_only_files_are_neither_replaced_nor_deleted() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    studio.write_file("stale_1.png", "old");
    for (name, arguments) in [
        ("a.png", format!("{RENDER} --out a.png")),
        ("a.csv", format!("{RENDER} --out b.png --particles a.csv")),
        ("composed.png", format!("{RENDER} --out b.png --stages .")),
        ("a.gif", format!("{BAKE} --out a.gif")),
        ("f1.png", format!("{BAKE} --out f#.png")),
        ("stale_2.png", format!("{BAKE} --out stale_#.png")),
        ("jet.png", "generate jet --out jet.png".into()),
    ] {
        studio.write_file(name, "old");
        let mut permissions = fs::metadata(studio.get_path(name)).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(studio.get_path(name), permissions).unwrap();
        assert_refused(&studio, &arguments, &format!("{name}: it is read-only"));
    }
}

#[test]
fn sidecar_replaces_only_an_earlier_export_of_the_same_sheet() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    studio.write_file("map.json", r#"{"meta": {"app": "a tile editor", "image": "map.png"}}"#);
    studio.write_file("photo.png", "old");
    assert_refused(&studio, &format!("{BAKE} --out map.png"), "map.json: it exists");
    assert_refused(&studio, &format!("{BAKE} --out photo.json"), "photo.png: it exists");
    for name in ["sheet.png", "sheet.png", "sheet.json"] {
        studio.run_expecting_success(&format!("{BAKE} --out {name}"));
    }
}

#[test]
fn numbered_files_after_a_gap_are_not_stale_frames() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    studio.write_file("photo_2.png", "old");
    studio.run_expecting_success(&format!("{BAKE} --out photo_#.png"));
    assert_eq!(studio.list_directory(""), ["photo_0.png", "photo_1.png", "photo_2.png", "scene.toml"]);
}

#[test]
fn one_unwritable_file_prevents_all_others() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    studio.write_file("f0.png", "old");
    fs::create_dir_all(studio.get_path("f1.png")).unwrap();
    assert_refused(&studio, &format!("{BAKE} --out f#.png"), "f1.png: it is a directory");
    studio.write_file("f1.png/art", "not a directory");
    assert_refused(&studio, "new f1.png", "cannot write");
}

#[test]
fn closed_pipe_fails_only_the_commands_whose_result_it_loses() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    for (arguments, expected_code) in [
        ("new project", 0),
        ("check scene.toml", 0),
        ("check missing.toml", 1),
        ("generate jet", 0),
        ("schema", 1),
        ("effects", 1),
        ("bench --count 1000 --pictures images", 1),
    ] {
        let (_, writer) = std::io::pipe().unwrap();
        let status = studio.create_command(arguments).stdout(writer.try_clone().unwrap()).stderr(writer).status();
        assert_eq!(status.unwrap().code(), Some(expected_code), "{arguments}");
    }
    assert_eq!(studio.list_directory(""), ["jet.png", "project", "scene.toml"]);
}

#[cfg(unix)]
mod unix {
    use std::io::Read;
    use std::os::unix::{fs::symlink, process::ExitStatusExt};
    use std::process::{Child, Command, Stdio};
    use std::time::{Duration, Instant};

    use super::*;
    use crate::studio::check_exit_status;

    /// Creates a command that runs the shell `script`, in which `$0` is the binary.
    fn create_shell_command(studio: &Studio, script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script, env!("CARGO_BIN_EXE_sparkfield")]).current_dir(studio.get_path(""));
        command
    }

    /// Polls `predicate` until it holds, then sends `signal_name` to `child`. Returns the signal that terminated it.
    fn signal_when(mut child: Child, signal_name: &str, predicate: impl Fn() -> bool) -> Option<i32> {
        let start_time = Instant::now();
        while !predicate() && child.try_wait().unwrap().is_none() {
            assert!(start_time.elapsed() < Duration::from_secs(300), "timed out before sending {signal_name}");
            std::thread::sleep(Duration::from_millis(1));
        }
        if child.try_wait().unwrap().is_none() {
            Command::new("sh").args(["-c", &format!("kill -{signal_name} {}", child.id())]).status().unwrap();
        }
        child.wait().unwrap().signal()
    }

    #[test]
    fn symbolic_link_to_a_source_is_refused_and_any_other_is_followed() {
        let studio = create_studio_with_images(&["logo.png"]);
        symlink("logo.png", studio.get_path("f1.png")).unwrap();
        assert_refused(&studio, &format!("{BAKE} --out f#.png"), "is a source file");
        symlink("cycle.png", studio.get_path("cycle.png")).unwrap();
        assert_refused(&studio, &format!("{RENDER} --out cycle.png"), "cycle of symbolic links");

        symlink("target.png", studio.get_path("g1.png")).unwrap();
        studio.run_expecting_success(&format!("{BAKE} --out g#.png"));
        assert!(studio.get_path("g1.png").is_symlink());
        assert_eq!(studio.load_image("target.png").dimensions(), (64, 48));
    }

    #[test]
    fn failed_write_changes_no_file() {
        let studio = Studio::with_scene(FOUNTAIN_SCENE);
        for name in ["a.gif", "a.apng", "a.png", "f0.png", "f1.png", "f2.png"] {
            studio.write_file(name, "old");
        }
        let bakes = ["a.gif", "a.apng", "a.png", "f#.png", "new/frames"].map(|path| format!("{BAKE} --out {path}"));
        let others = [&format!("{RENDER} --out a.png --particles a.csv"), "generate wheel --out a.png", "new project"];
        for arguments in bakes.iter().map(String::as_str).chain(others) {
            // A file size limit of 0 makes every write fail, as a full disk does.
            let mut command =
                create_shell_command(&studio, &format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {arguments}"));
            assert_nothing_written(&studio, "cannot write", || check_exit_status(command.output().unwrap(), false));
        }
    }

    #[test]
    fn descriptors_are_appended_to() {
        let studio = Studio::with_scene(FOUNTAIN_SCENE);
        studio.run_expecting_success(&format!("{RENDER} --out a.png --particles a.csv"));
        let rows = String::from_utf8(studio.read_file("a.csv")).unwrap();
        let render = format!("\"$0\" {RENDER} --out a.png --particles");
        let script = format!(
            "{{ echo first; {render} /dev/stdout; echo last; }} > all.csv && \
             {render} /dev/stdout >> all.csv && {render} /dev/fd/3 3>> all.csv"
        );
        check_exit_status(create_shell_command(&studio, &script).output().unwrap(), true);
        assert!(studio.read_file("all.csv") == format!("first\n{rows}last\n{rows}{rows}").as_bytes());

        let mut command = create_shell_command(&studio, &format!("{render} /dev/stdout >> scene.toml"));
        assert_nothing_written(&studio, "is a source file", || check_exit_status(command.output().unwrap(), false));
    }

    #[test]
    fn single_file_outputs_can_be_piped() {
        let studio = Studio::with_scene(FOUNTAIN_SCENE);
        // The link keeps a faulty build from creating files beside the device.
        symlink("/dev/stdout", studio.get_path("pipe")).unwrap();
        for arguments in [RENDER, &format!("{BAKE} --format gif"), &format!("{BAKE} --format apng"), "generate jet"] {
            let output = studio.create_command(&format!("{arguments} --out pipe")).output().unwrap();
            assert!(image::load_from_memory(&output.stdout).is_ok(), "{arguments}");
            check_exit_status(output, true);
        }
        for (options, expected_fragment) in [("", "pass --format"), ("--format sheet", "several files")] {
            assert!(studio.run_expecting_failure(&format!("{BAKE} --out pipe {options}")).contains(expected_fragment));
        }
        assert_eq!(studio.list_directory(""), ["pipe", "scene.toml"]);
    }

    #[test]
    fn closed_particle_pipe_fails_but_keeps_the_image() {
        let studio = Studio::with_scene(&FOUNTAIN_SCENE.replace("1200", "80_000"));
        let mut command = studio.create_command(&format!("{RENDER} --out a.png --particles /dev/stdout"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // The rows exceed the pipe's capacity, so the command is still writing when the reader closes.
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        assert!(check_exit_status(child.wait_with_output().unwrap(), false).contains("cannot write /dev/stdout"));
        assert_eq!(studio.load_image("a.png").dimensions(), (64, 48));
    }

    #[test]
    fn signal_leaves_no_temporary_files() {
        const FRAME_COUNT: usize = 400;
        for (signal_name, signal_number) in [("INT", 2), ("TERM", 15)] {
            let studio = Studio::with_scene("view.size = [8, 8]");
            let child = studio.create_command("bake scene.toml --time 4 --fps 100 --out f#.png").spawn().unwrap();
            let signal = signal_when(child, signal_name, || studio.list_directory("").len() > 1);
            let names = studio.list_directory("");
            assert!(names.iter().all(|name| !name.starts_with('.')), "{names:?}");
            // A signal that arrives after the renames have begun lets them finish.
            assert!(names.len() == FRAME_COUNT + 1 || names.len() == 1 && signal == Some(signal_number), "{names:?}");
        }
    }

    /// macOS does not allow such names.
    #[cfg(target_os = "linux")]
    #[test]
    fn paths_need_not_be_utf8() {
        use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
        let studio = Studio::with_scene("");
        let script = "set -e; n=$(printf 'caf\\351'); \"$0\" new $n; cd $n; cp effects/pop.toml $n.toml
            \"$0\" check $n.toml; \"$0\" effects $n.toml; \"$0\" generate jet --out ${n}_jet.png
            \"$0\" render ../$n/$n.toml --time 0.1 --out ${n}_a.png --particles $n.csv --stages $n
            for out in $n.gif $n.png $n.png ${n}_##.png; do \"$0\" bake $n.toml --time 0.1 --fps 10 --out $out; done
            \"$0\" check $n.json";
        let output = create_shell_command(&studio, script).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        for suffix in ["_jet.png", "_a.png", ".csv", "/composed.png", ".gif", ".png", ".json", "_00.png"] {
            let name = [b"caf\xe9/caf\xe9", suffix.as_bytes()].concat();
            assert!(studio.get_path("").join(OsStr::from_bytes(&name)).is_file(), "{suffix}");
        }
    }
}
