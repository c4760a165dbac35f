//! Times one row in bevy_hanabi.

mod counter;
mod effect;
mod headless;

use std::{
    fs,
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use bevy::{math::UVec2, tasks::block_on};

use crate::{
    measurement::Measurement,
    row::{Row, Workload},
};
use headless::{FRAME_RATE, Headless, LATENCY_FRAMES};

const VIEW_SIZE: UVec2 = UVec2::new(1920, 1080);
/// The first lifetime fills the pool. After the second, every particle occupies a reused slot.
const SETTLING_LIFETIMES: u32 = 2;
const MIN_SAMPLE_DURATION: Duration = Duration::from_secs(1);
const MIN_FRAME_COUNT: u32 = 12;

/// Returns the adapter that Bevy will select.
pub fn select_adapter() -> Result<wgpu::Adapter> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = match std::env::var("WGPU_ADAPTER_NAME") {
        Ok(name) => block_on(instance.enumerate_adapters(wgpu::Backends::all()))
            .into_iter()
            .find(|adapter| adapter.get_info().name.to_lowercase().contains(&name.to_lowercase()))
            .with_context(|| format!("no adapter matches WGPU_ADAPTER_NAME={name}"))?,
        Err(_) => {
            let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
            block_on(instance.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() }))
                .context("no GPU adapter: install a Vulkan driver, such as Mesa's lavapipe")?
        }
    };
    ensure!(
        adapter.features().contains(wgpu::Features::PIPELINE_STATISTICS_QUERY),
        "{} has no pipeline statistics, which counting bevy_hanabi's particles needs",
        adapter.get_info().name
    );
    Ok(adapter)
}

/// Fails if an effect of `row` exceeds the maximum size of the single buffer that bevy_hanabi allocates for it.
pub fn validate_capacity(row: Row, adapter: &wgpu::Adapter) -> Result<()> {
    const PARTICLE_BYTES: u64 = 32;
    let max_capacity = adapter.limits().max_storage_buffer_binding_size / PARTICLE_BYTES;
    let required_capacity = effect::compute_capacity(row);
    ensure!(
        u64::from(required_capacity) <= max_capacity,
        "bevy_hanabi needs a capacity of {required_capacity} for the {} row, but the maximum on {} is {max_capacity}: \
         lower --count",
        row.work.get_name(),
        adapter.get_info().name
    );
    Ok(())
}

/// Runs `row` to its steady state, measures it, and saves the last frame in `image_directory`.
pub fn measure_row(row: Row, image_directory: Option<&Path>) -> Result<Measurement> {
    let mut bevy = Headless::new();
    effect::spawn_effects(bevy.get_world_mut(), row);
    bevy.count_live_particles()?;

    bevy.set_rendering(false);
    bevy.run_frames(SETTLING_LIFETIMES * effect::LIFETIME_SECONDS as u32 * FRAME_RATE)?;

    // The queue is equally full at both ends of the interval, so it covers as many GPU frames as CPU frames.
    bevy.set_rendering(row.work != Workload::Simulation);
    bevy.run_frames(2 * LATENCY_FRAMES)?;
    let (start, mut frame_count) = (Instant::now(), 0);
    while frame_count < MIN_FRAME_COUNT || start.elapsed() < MIN_SAMPLE_DURATION {
        bevy.run_frames(1)?;
        frame_count += 1;
    }
    let frame_ms = start.elapsed().as_secs_f64() * 1000.0 / f64::from(frame_count);

    let live = bevy.count_live_particles()?;
    if let Some(directory) = image_directory {
        let path = directory.join(format!("{}-{}.png", row.work.get_name(), row.count));
        fs::write(&path, encode_png(&bevy.read_image()?)?)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(Measurement { adapter: bevy.get_adapter_name(), live, frame_ms })
}

fn encode_png(rgba: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, VIEW_SIZE.x, VIEW_SIZE.y);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(rgba)?;
    Ok(bytes)
}
