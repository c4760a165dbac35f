//! `sparkfield bench`.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser};
use sparkfield::MAX_CAPACITY;
use sparkfield::glam::UVec2;

use crate::bench::{self, BenchOptions, Case, MEBI, Measurement};
use crate::console::{print_message, print_result};
use crate::headless::Headless;
use crate::output::Output;

const ALL_CASES: &str = "all";
const SWEEP_START_COUNT: u32 = MEBI / 16;

/// Measure frame times on this machine's GPU. By default, sweep particle counts to find the maximum at 60 fps.
#[derive(clap::Args)]
pub struct Args {
    /// The cases to measure. Each uses its default count, unless --count or --ladder is given.
    #[arg(long, value_delimiter = ',', value_parser = create_case_parser())]
    case: Vec<String>,
    /// The particle count, such as 250000 or 16M (M is 2^20). Separate several counts with commas.
    #[arg(long, value_delimiter = ',', value_parser = parse_count)]
    count: Vec<u32>,
    /// Increase the count until frames are too slow, and find the maximum that sustains 60 fps.
    #[arg(long, conflicts_with_all = ["count", "capacity"])]
    ladder: bool,
    /// The size of the view and its particle layers [default: 1920x1080 for particles].
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    view: Option<UVec2>,
    /// The size of the output image.
    #[arg(long, value_name = "WxH", value_parser = parse_size, default_value = "1920x1080")]
    output: UVec2,
    /// The pool capacity [default: slightly above the count].
    #[arg(long, value_parser = parse_count)]
    capacity: Option<u32>,
    /// Additional time to simulate before measuring.
    #[arg(long, value_name = "SECONDS", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=3600))]
    churn: u32,
    /// Save each case's last frame in this directory.
    #[arg(long, value_name = "DIR")]
    pictures: Option<PathBuf>,
    /// Print one JSON object per line.
    #[arg(long)]
    json: bool,
}

fn create_case_parser() -> PossibleValuesParser {
    let cases = bench::get_cases().map(|case| PossibleValue::new(case.name).help(case.description));
    PossibleValuesParser::new(cases.chain([PossibleValue::new(ALL_CASES).help("every case")]))
}

fn parse_count(text: &str) -> Result<u32, &'static str> {
    let (digits, multiplier) = text.trim().strip_suffix(['M', 'm']).map_or((text, 1), |digits| (digits, MEBI));
    let count = digits.trim().replace('_', "").parse::<u32>().ok().and_then(|number| number.checked_mul(multiplier));
    count.filter(|count| (1..=MAX_CAPACITY).contains(count)).ok_or("expected an integer in 1..=2048M")
}

fn parse_size(text: &str) -> Result<UVec2, &'static str> {
    let parse_side = |side: &str| side.trim().parse().ok().filter(|&side| side > 0);
    let size = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some(UVec2::new(parse_side(width)?, parse_side(height)?)));
    size.ok_or("expected a positive width and height, such as 1920x1080")
}

/// Runs the selected cases, printing each measurement as it completes.
pub fn run_command(args: &Args) -> Result<()> {
    args.pictures.iter().try_for_each(|directory| Output::default().check_directory(directory))?;
    let headless = Headless::new()?;
    let options = BenchOptions {
        view_size: args.view,
        output_size: args.output,
        capacity: args.capacity,
        churn_seconds: args.churn.into(),
        image_directory: args.pictures.clone(),
    };
    let print_measurement = |measurement: &Measurement| -> Result<()> {
        let line = if args.json { serde_json::to_string(measurement)? } else { bench::format_table_row(measurement) };
        print_result(&format!("{line}\n"))
    };
    if !args.json {
        print_result(&format!(
            "{} ({}), rendering {}x{}\n{}\n",
            headless.adapter.name,
            headless.adapter.backend,
            args.output.x,
            args.output.y,
            bench::format_table_header()
        ))?;
    }
    let is_named = |case: &Case| args.case.iter().any(|name| name == case.name);
    let is_selected = |case: &&Case| is_named(case) || args.case.iter().any(|name| name == ALL_CASES);
    let cases: Vec<_> = if args.case.is_empty() {
        bench::get_cases().take(1).collect()
    } else {
        bench::get_cases().filter(is_selected).collect()
    };
    let is_software = headless.adapter.device_type == wgpu::DeviceType::Cpu;
    for case in cases {
        if args.ladder || (args.case.is_empty() && args.count.is_empty() && args.capacity.is_none()) {
            sweep_counts(&headless, case, &options, print_measurement)?;
            continue;
        }
        let default_counts = [if is_software { case.default_count.min(MEBI / 4) } else { case.default_count }];
        let uses_default_count = args.count.is_empty() || !(case.is_particle_count || is_named(case));
        for &count in if uses_default_count { &default_counts } else { &args.count[..] } {
            print_measurement(&bench::measure_case(&headless, case, count, &options)?)?;
        }
    }
    Ok(())
}

/// Measures `case` at geometrically increasing counts, then searches for the maximum count at 60 fps.
fn sweep_counts(
    headless: &Headless,
    case: &Case,
    options: &BenchOptions,
    print_measurement: impl Fn(&Measurement) -> Result<()>,
) -> Result<()> {
    let mut measurements = Vec::new();
    for count in std::iter::successors(Some(SWEEP_START_COUNT.min(case.default_count)), |count| count.checked_mul(4)) {
        let measurement = match bench::measure_case(headless, case, count, options) {
            Err(error) if bench::is_capacity_error(&error) && !measurements.is_empty() => break,
            measurement => measurement?,
        };
        print_measurement(&measurement)?;
        // Measure at least three counts even on a slow adapter, to show how the cost scales.
        let is_last = measurement.frame_ms > 1000.0 / 60.0 && measurements.len() >= 2;
        measurements.push(measurement);
        if is_last {
            break;
        }
    }
    match bench::find_max_count_at_60_fps(headless, case, &measurements, options)? {
        Some(maximum) => print_measurement(&maximum),
        None => {
            print_message(
                "No measured count sustains 60 fps on this adapter. Try a lower --count, --view or --output.",
            );
            Ok(())
        }
    }
}
