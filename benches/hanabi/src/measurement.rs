//! The results that a child process prints as JSON.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// The fields common to both systems.
#[derive(Deserialize, Serialize)]
pub struct Measurement {
    /// The adapter's name.
    pub adapter: String,
    /// Live particles, as counted on the GPU.
    pub live: u64,
    /// The time per frame.
    pub frame_ms: f64,
}

/// A line of `sparkfield bench --json`.
#[derive(Deserialize)]
pub struct SparkfieldMeasurement {
    /// The results for complete frames.
    #[serde(flatten)]
    pub frame: Measurement,
    /// Time to spawn and step, without rendering.
    pub step_ms: f64,
    /// Time to read and write the occupied particle pages without processing them.
    pub floor_ms: f64,
    /// CPU time per frame.
    pub cpu_ms: f64,
}

/// Runs `command`, and parses its stdout as one JSON object.
pub fn run_json_command<T: DeserializeOwned>(command: &mut Command) -> Result<T> {
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed ({})", output.status);
    serde_json::from_slice(&output.stdout).with_context(|| format!("{command:?} did not print one measurement"))
}
