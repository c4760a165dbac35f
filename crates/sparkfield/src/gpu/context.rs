//! The state that exists once per device.

use std::sync::{Arc, Mutex};

use glam::UVec2;

use super::allocation::{has_allocation_failed, try_allocate};
use super::lock_mutex;
use super::pipeline::PipelineCache;
use super::resources::SharedResources;
use super::timer::{StageTime, Timer};
use crate::model::SetupError;

/// Clones share everything.
#[derive(Clone)]
pub(crate) struct DeviceContext(Arc<DeviceState>);

pub(crate) struct DeviceState {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub pipelines: PipelineCache,
    pub resources: SharedResources,
    timer: Mutex<Option<Timer>>,
}

impl std::ops::Deref for DeviceContext {
    type Target = DeviceState;

    fn deref(&self) -> &DeviceState {
        &self.0
    }
}

impl DeviceContext {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self(Arc::new(DeviceState {
            device: device.clone(),
            queue: queue.clone(),
            pipelines: PipelineCache::new(device),
            resources: SharedResources::new(device),
            timer: Mutex::new(None),
        }))
    }

    pub fn get_max_texture_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    pub fn check_target_size(&self, size: UVec2) -> Result<(), SetupError> {
        let fits = size.max_element() <= self.get_max_texture_side();
        if fits { Ok(()) } else { Err(SetupError::TargetSize { width: size.x, height: size.y }) }
    }

    /// Returns true if passes are now timed.
    pub fn set_timing(&self, is_requested: bool) -> bool {
        let is_enabled = is_requested && self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        *lock_mutex(&self.timer) = is_enabled.then(|| Timer::new(&self.device, &self.queue));
        is_enabled
    }

    pub fn resolve_timing(&self, encoder: &mut wgpu::CommandEncoder) {
        if let Some(timer) = lock_mutex(&self.timer).as_mut() {
            try_allocate(&self.device, || timer.resolve_queries(&self.device, encoder));
        }
    }

    pub fn get_stage_times(&self) -> Vec<StageTime> {
        lock_mutex(&self.timer).as_ref().map(Timer::get_latest_times).unwrap_or_default()
    }

    /// The pass is timed as part of `stage`.
    pub fn begin_compute_pass<'e>(
        &self,
        encoder: &'e mut wgpu::CommandEncoder,
        stage: &'static str,
    ) -> wgpu::ComputePass<'e> {
        if has_allocation_failed() {
            return self.create_discarded_encoder().begin_compute_pass(&Default::default()).forget_lifetime();
        }
        let mut timer = lock_mutex(&self.timer);
        let queries = timer.as_mut().and_then(|timer| timer.allocate_queries(stage));
        let timestamp_writes = queries.map(|(query_set, first_index)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first_index),
            end_of_pass_write_index: Some(first_index + 1),
        });
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(stage), timestamp_writes })
    }

    /// The pass is timed as part of `stage`. It clears its targets to `clear_color`, or loads them.
    pub fn begin_render_pass<'e, const N: usize>(
        &self,
        encoder: &'e mut wgpu::CommandEncoder,
        stage: &'static str,
        targets: [&wgpu::TextureView; N],
        clear_color: Option<wgpu::Color>,
    ) -> wgpu::RenderPass<'e> {
        if has_allocation_failed() {
            return self.create_discarded_encoder().begin_render_pass(&Default::default()).forget_lifetime();
        }
        let mut timer = lock_mutex(&self.timer);
        let queries = timer.as_mut().and_then(|timer| timer.allocate_queries(stage));
        let timestamp_writes = queries.map(|(query_set, first_index)| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first_index),
            end_of_pass_write_index: Some(first_index + 1),
        });
        let load = clear_color.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear);
        let ops = wgpu::Operations { load, ..Default::default() };
        let to_attachment =
            |view| Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(stage),
            color_attachments: &targets.map(to_attachment),
            timestamp_writes,
            ..Default::default()
        })
    }

    /// wgpu reports a pass's errors when its encoder is finished, which this one never is.
    fn create_discarded_encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }
}
