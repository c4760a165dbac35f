//! Validates and compares the two measurements of a row.

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::{
    measurement::{Measurement, SparkfieldMeasurement},
    row::{Row, Workload},
};

/// One frame spawns 0.8% of the live count, and the two systems count at different points in the frame.
const LIVE_TOLERANCE: f64 = 0.02;

/// One row's results.
#[derive(Serialize)]
pub struct Comparison {
    adapter: String,
    #[serde(flatten)]
    row: Row,
    hanabi_live: u64,
    hanabi_ms: f64,
    #[serde(flatten)]
    sparkfield: Option<SparkfieldResults>,
}

#[derive(Serialize)]
struct SparkfieldResults {
    sparkfield_live: u64,
    sparkfield_ms: f64,
    sparkfield_cpu_ms: f64,
    speedup: f64,
    floor_ms: f64,
    over_floor: f64,
}

impl Comparison {
    /// Fails unless both systems reached the row's live count on the same adapter.
    pub fn new(row: Row, peer: Measurement, sparkfield: Option<&SparkfieldMeasurement>) -> Result<Self> {
        validate_live_count("bevy_hanabi", peer.live, row)?;
        let sparkfield = sparkfield.map(|sparkfield| SparkfieldResults::new(row, &peer, sparkfield)).transpose()?;
        Ok(Self { adapter: peer.adapter, row, hanabi_live: peer.live, hanabi_ms: peer.frame_ms, sparkfield })
    }

    /// Returns the adapter's name and the column titles.
    pub fn format_table_header(&self) -> String {
        let mut titles = vec!["count", "hanabi live", "hanabi ms"];
        if self.sparkfield.is_some() {
            titles.extend(["our live", "our ms", "speed-up", "floor ms", "over floor"]);
        }
        format!("{}\n\n{}", self.adapter, format_columns("row", &titles))
    }

    /// Returns this row, aligned with [`Self::format_table_header`].
    pub fn format_table_row(&self) -> String {
        let mut cells =
            vec![self.row.count.to_string(), self.hanabi_live.to_string(), format!("{:.3}", self.hanabi_ms)];
        if let Some(sparkfield) = &self.sparkfield {
            cells.extend([
                sparkfield.sparkfield_live.to_string(),
                format!("{:.3}", sparkfield.sparkfield_ms),
                format!("{:.1}x", sparkfield.speedup),
                format!("{:.3}", sparkfield.floor_ms),
                format!("{:.2}x", sparkfield.over_floor),
            ]);
        }
        format_columns(self.row.work.get_name(), &cells)
    }
}

impl SparkfieldResults {
    fn new(row: Row, peer: &Measurement, sparkfield: &SparkfieldMeasurement) -> Result<Self> {
        validate_live_count("Sparkfield", sparkfield.frame.live, row)?;
        // Sparkfield may append the backend or the driver to the name.
        ensure!(
            sparkfield.frame.adapter.contains(&peer.adapter),
            "Sparkfield ran on {} but bevy_hanabi on {}: choose one with WGPU_ADAPTER_NAME",
            sparkfield.frame.adapter,
            peer.adapter
        );
        let sparkfield_ms =
            if row.work == Workload::Simulation { sparkfield.step_ms } else { sparkfield.frame.frame_ms };
        Ok(Self {
            sparkfield_live: sparkfield.frame.live,
            sparkfield_ms,
            sparkfield_cpu_ms: sparkfield.cpu_ms,
            speedup: peer.frame_ms / sparkfield_ms,
            floor_ms: sparkfield.floor_ms,
            over_floor: sparkfield_ms / sparkfield.floor_ms,
        })
    }
}

fn validate_live_count(system: &str, live_count: u64, row: Row) -> Result<()> {
    // Each effect rounds its particle count to an integer.
    let tolerance = f64::from(row.count) * LIVE_TOLERANCE + f64::from(row.work.get_effect_count());
    ensure!(
        live_count.abs_diff(row.count.into()) as f64 <= tolerance,
        "expected {} live particles from {system} in the {} row, got {live_count}, so its time is not comparable",
        row.count,
        row.work.get_name()
    );
    Ok(())
}

fn format_columns(first: &str, rest: &[impl AsRef<str>]) -> String {
    rest.iter().fold(format!("{first:<10}"), |line, cell| format!("{line}{:>13}", cell.as_ref()))
}
