//! `sparkfield bench`.

use crate::studio::Studio;

const SMALL_SIZE_FLAGS: &str = "--view 160x90 --output 160x90";

#[test]
fn each_count_prints_a_json_line_with_live_count_and_timings() {
    let stdout = Studio::with_scene("").capture_stdout(&format!("bench --count 2000,4000 {SMALL_SIZE_FLAGS} --json"));
    let lines: Vec<serde_json::Value> = stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.len(), 2);
    for (line, count) in lines.iter().zip([2000, 4000]) {
        assert!(line["live"].as_u64().unwrap().abs_diff(count) < 5 && line["adapter"].is_string(), "{line}");
        assert!(
            ["frame_ms", "cpu_ms", "step_ms", "floor_ms"].iter().all(|key| line[key].as_f64() > Some(0.0)),
            "{line}"
        );
    }
}

#[test]
fn count_above_capacity_is_an_error() {
    let stderr =
        Studio::with_scene("").run_expecting_failure(&format!("bench --count 4000 --capacity 1000 {SMALL_SIZE_FLAGS}"));
    assert!(stderr.contains("expected 4000 live particles"), "{stderr}");
}
