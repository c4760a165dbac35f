//! End-to-end tests of the commands in the game's README.

use std::process::Command;

fn run_shmup(arguments: &str, directory: &tempfile::TempDir) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_shmup"));
    let output = command.args(arguments.split(' ')).current_dir(directory).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn recording_has_changing_frames_with_bright_effects() {
    let directory = tempfile::tempdir().unwrap();
    run_shmup("record frames --start 0.3 --time 0.2 --fps 10", &directory);
    let frames = [0, 1].map(|index| image::open(directory.path().join(format!("frames/frame_000{index}.png"))));
    let [first, second] = frames.map(|frame| frame.unwrap().into_rgb8());
    assert_eq!(first.dimensions(), (480, 270));
    assert_ne!(first, second);
    // The ship alone has fewer bright pixels than this, so the portal and shield effects must be rendered.
    let is_bright = |&(x, y, pixel): &(u32, u32, &image::Rgb<u8>)| x < 160 && (80..180).contains(&y) && pixel[2] > 140;
    assert!(first.enumerate_pixels().filter(is_bright).count() > 500);
}

#[test]
fn bench_reports_stage_and_total_frame_times() {
    let report = run_shmup("bench --time 0.05 --runs 1", &tempfile::tempdir().unwrap());
    for name in ["glow", "GPU, all stages", "wall, to finish"] {
        let row = report.lines().find_map(|row| row.strip_prefix(name)).expect(&report);
        let values: Vec<f32> = row.split_whitespace().map(|value| value.parse().unwrap()).collect();
        assert!(matches!(values[..], [3.0, mean, _, maximum] if mean > 0.0 && maximum >= mean), "{report}");
    }
}
