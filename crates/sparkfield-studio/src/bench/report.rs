//! Formats measurements as a text table.

use indicatif::{HumanBytes, HumanCount};

use super::measure::Measurement;

/// Returns the table's header row.
pub fn format_table_header() -> String {
    format!(
        "{:<16}{:>14}{:>10}{:>9}{:>9}{:>9}{:>12}  GPU ms by stage",
        "case", "live", "frame ms", "CPU ms", "step ms", "floor ms", "memory"
    )
}

/// Returns the row for `measurement`, aligned with [`format_table_header`].
pub fn format_table_row(measurement: &Measurement) -> String {
    let stages: Vec<_> =
        measurement.stages_ms.iter().map(|(stage, milliseconds)| format!("{stage} {milliseconds:.3}")).collect();
    format!(
        "{:<16}{:>14}{:>10.3}{:>9.3}{:>9.3}{:>9.3}{:>12}  {}",
        if measurement.most_at_60_fps { "most at 60 fps" } else { measurement.case },
        HumanCount(measurement.live.into()).to_string(),
        measurement.frame_ms,
        measurement.cpu_ms,
        measurement.step_ms,
        measurement.floor_ms,
        HumanBytes(measurement.bytes).to_string(),
        stages.join(", ")
    )
}
