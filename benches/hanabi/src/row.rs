//! The benchmark's workloads and their particle counts.

use clap::ValueEnum;
use serde::Serialize;

const MEBI: u32 = 1 << 20;
const COUNT_RANGE: std::ops::RangeInclusive<u32> = 10_000..=1024 * MEBI;

/// A workload that both systems support.
#[derive(Clone, Copy, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Workload {
    /// Spawn and step, without rendering
    Simulation,
    /// One effect of one-pixel particles
    Points,
    /// One-pixel particles divided among 1,000 effects
    Effects,
    /// 4 px particles, textured in Sparkfield and plain in bevy_hanabi
    Textured,
}

impl Workload {
    /// Returns the name that `--rows` accepts.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Simulation => "simulation",
            Self::Points => "points",
            Self::Effects => "effects",
            Self::Textured => "textured",
        }
    }

    /// Returns the equivalent case of `sparkfield bench`.
    pub fn get_sparkfield_case(self) -> &'static str {
        if self == Self::Simulation { Self::Points.get_name() } else { self.get_name() }
    }

    /// Returns the number of effects among which the particles are divided.
    pub fn get_effect_count(self) -> u32 {
        if self == Self::Effects { 1000 } else { 1 }
    }

    /// Returns the particle width in pixels.
    pub fn get_particle_size(self) -> f32 {
        if self == Self::Textured { 4.0 } else { 1.0 }
    }

    fn get_default_counts(self, is_software: bool) -> &'static [u32] {
        match self {
            Self::Simulation if !is_software => &[16 * MEBI],
            Self::Points if !is_software => &[MEBI, 16 * MEBI],
            _ => &[MEBI],
        }
    }
}

/// One row of the comparison.
#[derive(Clone, Copy, Serialize)]
pub struct Row {
    /// The workload. The field names are keys of `--json`.
    pub work: Workload,
    /// The expected number of live particles.
    pub count: u32,
}

/// Returns the rows to measure. The defaults for `requested` and `count` are smaller on a software adapter.
pub fn select_rows(requested: &[Workload], count: Option<u32>, is_software: bool) -> Vec<Row> {
    let workloads = match requested {
        [] if is_software => &[Workload::Simulation, Workload::Points],
        [] => Workload::value_variants(),
        requested => requested,
    };
    let create_rows = |&work: &Workload| {
        let counts = count.map_or_else(|| work.get_default_counts(is_software).to_vec(), |count| vec![count]);
        counts.into_iter().map(move |count| Row { work, count })
    };
    workloads.iter().flat_map(create_rows).collect()
}

/// Parses a count such as `250000` or `4M`.
pub fn parse_count(text: &str) -> Result<u32, &'static str> {
    let (digits, multiplier) = text.strip_suffix(['M', 'm']).map_or((text, 1), |digits| (digits, MEBI));
    let count = digits.trim().parse::<u32>().ok().and_then(|number| number.checked_mul(multiplier));
    count.filter(|count| COUNT_RANGE.contains(count)).ok_or("expected an integer in 10000..=1024M")
}
