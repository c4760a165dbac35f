//! GPU time per stage, from timestamp queries.

use std::sync::{Arc, Mutex};

use super::buffer::create_buffer;
use super::lock_mutex;
use super::readback::Readback;

const MAX_PASS_COUNT: u32 = 256;
const RESULT_BYTES: u64 = 2 * MAX_PASS_COUNT as u64 * wgpu::QUERY_SIZE as u64;

/// The GPU time of one stage.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StageTime {
    /// The stage's name.
    pub stage: &'static str,
    /// The sum over its passes.
    pub milliseconds: f32,
}

pub(super) struct Timer {
    query_set: wgpu::QuerySet,
    result_buffer: wgpu::Buffer,
    readback: Readback,
    milliseconds_per_tick: f32,
    /// Lavapipe may write a compute pass's start time after executing it, so the previous pass's end is used instead.
    ignores_start_times: bool,
    /// The stage of each of this frame's passes.
    pass_stages: Vec<&'static str>,
    latest_times: Arc<Mutex<Vec<StageTime>>>,
}

impl Timer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let (ty, count) = (wgpu::QueryType::Timestamp, 2 * MAX_PASS_COUNT);
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        Self {
            query_set: device.create_query_set(&wgpu::QuerySetDescriptor { label: Some("stage times"), ty, count }),
            result_buffer: create_buffer(device, "stage times", RESULT_BYTES, usage),
            readback: Readback::new(RESULT_BYTES),
            milliseconds_per_tick: queue.get_timestamp_period() / 1e6,
            ignores_start_times: device.adapter_info().device_type == wgpu::DeviceType::Cpu,
            pass_stages: Vec::new(),
            latest_times: Arc::default(),
        }
    }

    /// Returns the index of the first of a pass's two queries, or `None` if the frame has used them all.
    pub fn allocate_queries(&mut self, stage: &'static str) -> Option<(&wgpu::QuerySet, u32)> {
        let pass_index = self.pass_stages.len() as u32;
        (pass_index < MAX_PASS_COUNT).then(|| {
            self.pass_stages.push(stage);
            (&self.query_set, 2 * pass_index)
        })
    }

    pub fn resolve_queries(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder) {
        let pass_stages = std::mem::take(&mut self.pass_stages);
        encoder.resolve_query_set(&self.query_set, 0..2 * pass_stages.len() as u32, &self.result_buffer, 0);
        let Self { milliseconds_per_tick, ignores_start_times, .. } = *self;
        let latest_times = self.latest_times.clone();
        self.readback.request_read(device, encoder, &self.result_buffer, move |bytes| {
            let mut times = lock_mutex(&latest_times);
            times.clear();
            let mut previous_end = None;
            for (stage, timestamps) in pass_stages.into_iter().zip(bytes.as_chunks::<16>().0) {
                let [start, end]: [u64; 2] = bytemuck::cast(*timestamps);
                let start = previous_end.replace(end).filter(|_| ignores_start_times).unwrap_or(start);
                let milliseconds = end.saturating_sub(start) as f32 * milliseconds_per_tick;
                match times.iter_mut().find(|time| time.stage == stage) {
                    Some(time) => time.milliseconds += milliseconds,
                    None => times.push(StageTime { stage, milliseconds }),
                }
            }
        });
    }

    pub fn get_latest_times(&self) -> Vec<StageTime> {
        lock_mutex(&self.latest_times).clone()
    }
}
