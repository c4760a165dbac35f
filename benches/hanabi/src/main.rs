//! Times bevy_hanabi and Sparkfield on the same workloads, and prints the ratios.

mod measurement;
mod peer;
mod report;
mod row;

use std::{
    collections::{HashMap, hash_map::Entry},
    fs,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use measurement::{Measurement, SparkfieldMeasurement};
use report::Comparison;
use row::{Row, Workload};

/// Times bevy_hanabi and Sparkfield on the same workloads, and prints the ratios.
#[derive(Parser)]
struct Options {
    /// The rows to time, separated by commas [default: all, or simulation and points on a software adapter]
    #[arg(long, value_delimiter = ',')]
    rows: Vec<Workload>,
    /// Live particles in every row, such as 250000 or 4M (M is 2^20) [default: depends on the row]
    #[arg(long, value_parser = row::parse_count)]
    count: Option<u32>,
    /// A release build of the sparkfield executable [default: ../../target/release/sparkfield from this crate]
    #[arg(long, value_name = "PATH")]
    sparkfield: Option<PathBuf>,
    /// Time bevy_hanabi alone
    #[arg(long, conflicts_with = "sparkfield")]
    peer_only: bool,
    /// Print one JSON object per row instead of the table
    #[arg(long)]
    json: bool,
    /// Save bevy_hanabi's last frame of each row in this directory
    #[arg(long, value_name = "DIR")]
    pictures: Option<PathBuf>,
    /// Time one row of bevy_hanabi in this process. Each row has its own process, so that no allocations carry over.
    #[arg(long, hide = true, requires = "count")]
    measure_peer: Option<Workload>,
}

fn main() -> ExitCode {
    match run_comparison(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run_comparison(options: Options) -> Result<()> {
    if let (Some(work), Some(count)) = (options.measure_peer, options.count) {
        let measurement = peer::measure_row(Row { work, count }, options.pictures.as_deref())?;
        println!("{}", serde_json::to_string(&measurement)?);
        return Ok(());
    }

    let sparkfield = (!options.peer_only).then(|| find_sparkfield(options.sparkfield)).transpose()?;
    let adapter = peer::select_adapter()?;
    let rows = row::select_rows(&options.rows, options.count, adapter.get_info().device_type == wgpu::DeviceType::Cpu);
    rows.iter().try_for_each(|&row| peer::validate_capacity(row, &adapter))?;
    drop(adapter);
    if let Some(directory) = &options.pictures {
        fs::create_dir_all(directory).with_context(|| format!("cannot create {}", directory.display()))?;
    }

    // One Sparkfield run reports both the frame time and the step time, so two rows may reuse it.
    let mut sparkfield_cache = HashMap::new();
    for (index, &row) in rows.iter().enumerate() {
        let sparkfield_result = match (&sparkfield, sparkfield_cache.entry((row.work.get_sparkfield_case(), row.count)))
        {
            (None, _) => None,
            (_, Entry::Occupied(entry)) => Some(&*entry.into_mut()),
            (Some(executable), Entry::Vacant(entry)) => Some(&*entry.insert(measure_sparkfield(executable, row)?)),
        };
        let comparison = Comparison::new(row, measure_peer(row, options.pictures.as_deref())?, sparkfield_result)?;
        if options.json {
            println!("{}", serde_json::to_string(&comparison)?);
        } else {
            if index == 0 {
                println!("{}", comparison.format_table_header());
            }
            println!("{}", comparison.format_table_row());
        }
    }
    Ok(())
}

fn find_sparkfield(explicit_path: Option<PathBuf>) -> Result<PathBuf> {
    let get_default_path = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/release/sparkfield");
    let path = explicit_path.unwrap_or_else(|| get_default_path().with_extension(std::env::consts::EXE_EXTENSION));
    ensure!(
        path.is_file(),
        "no sparkfield executable at {}\nBuild it with `cargo build --release` in the repository's root, pass \
         --sparkfield PATH, or skip it with --peer-only.",
        path.display()
    );
    // A bare name would be looked up on PATH.
    Ok(std::path::absolute(path)?)
}

fn measure_sparkfield(executable: &Path, row: Row) -> Result<SparkfieldMeasurement> {
    let count = row.count.to_string();
    let arguments = ["bench", "--case", row.work.get_sparkfield_case(), "--count", &count, "--json"];
    measurement::run_json_command(Command::new(executable).args(arguments))
}

fn measure_peer(row: Row, image_directory: Option<&Path>) -> Result<Measurement> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["--measure-peer", row.work.get_name(), "--count", &row.count.to_string()]);
    if let Some(directory) = image_directory {
        command.arg("--pictures").arg(directory);
    }
    measurement::run_json_command(&mut command)
}
