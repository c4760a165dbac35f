//! Runs a case to its steady state and measures it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::Serialize;
use sparkfield::glam::UVec2;
use sparkfield::{Camera, Frame, MAX_CAPACITY, ParticleSettings, SetupError, Sparkfield, Texture};

use super::workload::{Case, FRAME_SECONDS, Workload};
use crate::headless::{Headless, check_allocations};
use crate::output::Output;

/// Sampling stops after this duration, subject to the minimum and maximum sample counts.
const SAMPLE_DURATION: Duration = Duration::from_millis(250);
const MIN_SAMPLE_COUNT: usize = 5;
const MAX_SAMPLE_COUNT: usize = 500;
/// The ratio of pool capacity to live count, which leaves room for one frame's spawns and partly filled pages.
const CAPACITY_FACTOR: f64 = 1.08;

/// Settings that apply to every case.
#[derive(Clone, Debug)]
pub struct BenchOptions {
    /// Overrides the case's size for the view and its particle layers.
    pub view_size: Option<UVec2>,
    /// The output size in pixels.
    pub output_size: UVec2,
    /// Overrides the pool capacity, which is by default slightly above the live count.
    pub capacity: Option<u32>,
    /// Additional simulated time between reaching the steady state and measuring.
    pub churn_seconds: f64,
    /// The directory in which to save each case's last frame.
    pub image_directory: Option<PathBuf>,
}

/// The results of one case at one count. The field names are the keys of `--json`.
#[derive(Clone, Debug, Serialize)]
pub struct Measurement {
    /// The case's name.
    pub case: &'static str,
    /// The adapter's name.
    pub adapter: String,
    /// The requested count.
    pub count: u32,
    /// Live particles, as counted on the GPU.
    pub live: u32,
    /// The pool's capacity.
    pub capacity: u32,
    /// The view size in pixels.
    pub view: [u32; 2],
    /// The output size in pixels.
    pub output: [u32; 2],
    /// Wall-clock time per complete frame, with several frames in flight as in a game.
    pub frame_ms: f64,
    /// CPU time per frame: sprite animation, command encoding and submission.
    pub cpu_ms: f64,
    /// Time to spawn and step the particles, without rendering.
    pub step_ms: f64,
    /// Time to read and write the same particles without processing them.
    pub floor_ms: f64,
    /// GPU time per stage of a complete frame, in execution order. Empty without timestamp queries.
    #[serde(serialize_with = "serialize_as_map")]
    pub stages_ms: Vec<(&'static str, f64)>,
    /// GPU memory, excluding the atlas.
    pub bytes: u64,
    /// The particle pool's part of `bytes`.
    pub pool_bytes: u64,
    /// Whether `count` is the maximum found to sustain 60 fps.
    pub most_at_60_fps: bool,
}

fn serialize_as_map<S: serde::Serializer>(stages: &[(&str, f64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(stages.iter().copied())
}

#[derive(Clone, Copy)]
enum FrameMode {
    Complete,
    StepOnly,
    ReadWriteOnly,
}

struct CaseRunner<'a> {
    headless: &'a Headless,
    workload: Workload,
    sparkfield: Sparkfield,
    output: Texture,
    time: f64,
}

impl CaseRunner<'_> {
    fn run_frame(&mut self, mode: FrameMode) -> Result<()> {
        let Self { headless, workload, sparkfield, output, time } = self;
        if !matches!(mode, FrameMode::ReadWriteOnly) {
            *time += FRAME_SECONDS;
            workload.animate.iter_mut().for_each(|animate| animate(*time, &mut workload.sprites));
        }
        let frame = Frame::new(FRAME_SECONDS as f32, Camera::showing(workload.view.size), &workload.sprites);
        headless.submit_commands(|encoder| {
            match mode {
                FrameMode::Complete => {
                    sparkfield.prepare(encoder, &frame, output.size());
                    sparkfield.render(&mut headless.begin_output_pass(encoder, output));
                }
                FrameMode::StepOnly => sparkfield.advance(encoder, &frame),
                FrameMode::ReadWriteOnly => sparkfield.simulation_mut().rewrite_particles(encoder),
            }
            headless.gpu.resolve_timing(encoder);
        })?;
        check_allocations(&sparkfield.counts())
    }

    /// Calls `sample` repeatedly for about `SAMPLE_DURATION`, and returns its results.
    fn collect_samples<T>(&mut self, mut sample: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let (start, mut samples) = (Instant::now(), Vec::new());
        while samples.len() < MIN_SAMPLE_COUNT
            || (start.elapsed() < SAMPLE_DURATION && samples.len() < MAX_SAMPLE_COUNT)
        {
            samples.push(sample(self)?);
        }
        Ok(samples)
    }

    fn measure_wall_ms(&mut self, mode: FrameMode) -> Result<f64> {
        self.headless.wait_until_idle()?;
        let start = Instant::now();
        let frame_count = self.collect_samples(|runner| runner.run_frame(mode))?.len();
        self.headless.wait_until_idle()?;
        Ok(get_elapsed_ms(start) / frame_count as f64)
    }

    fn measure_cpu_ms(&mut self) -> Result<f64> {
        let samples = self.collect_samples(|runner| {
            runner.headless.wait_until_idle()?;
            let start = Instant::now();
            runner.run_frame(FrameMode::Complete).map(|()| get_elapsed_ms(start))
        })?;
        Ok(compute_median(samples))
    }

    /// Returns the median GPU time of each stage. Empty without timestamp queries.
    fn measure_stages_ms(&mut self, mode: FrameMode) -> Result<Vec<(&'static str, f64)>> {
        if !self.headless.gpu.set_timing(true) {
            return Ok(Vec::new());
        }
        let frames = self.collect_samples(|runner| {
            runner.run_frame(mode)?;
            runner.headless.wait_until_idle().map(|()| runner.headless.gpu.stage_times())
        })?;
        self.headless.gpu.set_timing(false);
        let get_stage_samples = |stage| {
            frames.iter().flatten().filter(move |time| time.stage == stage).map(|time| time.milliseconds.into())
        };
        Ok(frames[0].iter().map(|time| (time.stage, compute_median(get_stage_samples(time.stage).collect()))).collect())
    }

    /// Returns the GPU time of all stages except `control`, or the wall-clock time without hardware timestamps.
    fn measure_gpu_ms(&mut self, mode: FrameMode) -> Result<f64> {
        let stages = self.measure_stages_ms(mode)?;
        if stages.is_empty() || self.headless.adapter.device_type == wgpu::DeviceType::Cpu {
            return self.measure_wall_ms(mode);
        }
        Ok(stages.iter().filter(|(stage, _)| *stage != "control").map(|(_, milliseconds)| milliseconds).sum())
    }
}

fn get_elapsed_ms(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

fn compute_median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Measures `case` at `count`. Fails if the live count on the GPU differs from the expected one by more than about 2%.
pub fn measure_case(headless: &Headless, case: &Case, count: u32, options: &BenchOptions) -> Result<Measurement> {
    let workload = (case.create_workload)(count, options.view_size.unwrap_or(case.view_size))?;
    let default_capacity =
        (f64::from(workload.expected_live_count) * CAPACITY_FACTOR + 4096.0).min(MAX_CAPACITY.into()) as u32;
    let settings = ParticleSettings { capacity: options.capacity.unwrap_or(default_capacity), ..Default::default() };
    let mut sparkfield = Sparkfield::new(&headless.gpu, settings, workload.view, Headless::FORMAT)?;
    sparkfield.set_scheme(&workload.scheme)?;
    sparkfield.set_post(workload.post.clone())?;
    let output = headless.create_output_texture(options.output_size)?;
    let mut runner = CaseRunner { headless, workload, sparkfield, output, time: 0.0 };
    while runner.time < runner.workload.settle_seconds + options.churn_seconds {
        runner.run_frame(FrameMode::StepOnly)?;
    }
    for mode in [FrameMode::Complete, FrameMode::ReadWriteOnly, FrameMode::StepOnly, FrameMode::Complete] {
        runner.run_frame(mode)?;
    }

    let frame_ms = runner.measure_wall_ms(FrameMode::Complete)?;
    let (live_count, expected_count) = (runner.sparkfield.counts().live, runner.workload.expected_live_count);
    ensure!(
        f64::from(live_count.abs_diff(expected_count)) <= 0.02 * f64::from(expected_count) + 4.0,
        "case `{}` expected {expected_count} live particles, got {live_count}: is the capacity of {} too small?",
        case.name,
        settings.capacity
    );
    let measurement = Measurement {
        case: case.name,
        adapter: headless.adapter.name.clone(),
        count,
        live: live_count,
        capacity: settings.capacity,
        view: runner.workload.view.size.into(),
        output: options.output_size.into(),
        frame_ms,
        cpu_ms: runner.measure_cpu_ms()?,
        stages_ms: runner.measure_stages_ms(FrameMode::Complete)?,
        step_ms: runner.measure_gpu_ms(FrameMode::StepOnly)?,
        floor_ms: runner.measure_gpu_ms(FrameMode::ReadWriteOnly)?,
        bytes: runner.sparkfield.bytes(),
        pool_bytes: runner.sparkfield.simulation().get_pool_bytes(),
        most_at_60_fps: false,
    };
    if let Some(directory) = &options.image_directory {
        let mut output = Output::default();
        output.add_png(&directory.join(format!("{}.png", case.name)), &headless.read_image(&runner.output)?)?;
        output.commit()?;
    }
    Ok(measurement)
}

/// Returns the measurement with the maximum count that sustains 60 fps, or `None` if no count does.
///
/// Refines the bracket in `measurements`, which are sorted by count, by linear interpolation.
pub fn find_max_count_at_60_fps(
    headless: &Headless,
    case: &Case,
    measurements: &[Measurement],
    options: &BenchOptions,
) -> Result<Option<Measurement>> {
    const BUDGET_MS: f64 = 1000.0 * FRAME_SECONDS;
    let is_within_budget = |measurement: &Measurement| measurement.frame_ms <= BUDGET_MS;
    let Some(mut lower_bound) = measurements.iter().rfind(|&row| is_within_budget(row)).cloned() else {
        return Ok(None);
    };
    let (mut upper_count, mut upper_ms) = match measurements.iter().find(|row| row.count > lower_bound.count) {
        Some(row) => (row.count.into(), row.frame_ms),
        // The sweep ran out of memory before it exceeded the budget: assume that time is proportional to count.
        None => (4.0 * f64::from(lower_bound.count), (4.0 * lower_bound.frame_ms).max(BUDGET_MS)),
    };
    for _ in 0..4 {
        let fraction = ((0.99 * BUDGET_MS - lower_bound.frame_ms) / (upper_ms - lower_bound.frame_ms)).min(0.9);
        let count = f64::from(lower_bound.count) + fraction * (upper_count - f64::from(lower_bound.count));
        if count < 1.02 * f64::from(lower_bound.count) {
            break;
        }
        match measure_case(headless, case, count as u32, options) {
            Ok(candidate) if is_within_budget(&candidate) => lower_bound = candidate,
            Ok(candidate) => (upper_count, upper_ms) = (count, candidate.frame_ms),
            Err(error) if is_capacity_error(&error) => {
                (upper_count, upper_ms) = (count, 2.0 * BUDGET_MS - lower_bound.frame_ms)
            }
            Err(error) => return Err(error),
        }
    }
    Ok(Some(Measurement { most_at_60_fps: true, ..lower_bound }))
}

/// Returns true if `error` reports that the particle pool does not fit the device.
pub fn is_capacity_error(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(SetupError::Memory { .. } | SetupError::Capacity { .. }))
}
