//! Counts bevy_hanabi's live particles on the GPU.
//!
//! Its buffers are private, so an untimed frame repeats its draws inside a query that counts triangles before clipping.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use anyhow::Result;
use bevy::{
    core_pipeline::{Core2d, Core2dSystems, core_2d::Transparent2d},
    prelude::*,
    render::{
        RenderApp,
        render_phase::ViewSortedRenderPhases,
        renderer::{RenderContext, RenderDevice, ViewQuery},
        view::{ExtractedView, ViewDepthTexture, ViewTarget},
    },
};
use wgpu::BufferUsages;

const TRIANGLES_PER_PARTICLE: u64 = 2;
const RESULT_BYTES: u64 = wgpu::QUERY_SIZE as u64;

/// A handle shared by the main and render threads.
#[derive(Clone, Resource)]
pub struct ParticleCounter {
    is_requested: Arc<AtomicBool>,
    device: wgpu::Device,
    query: wgpu::QuerySet,
    resolve_buffer: wgpu::Buffer,
    readback_buffer: wgpu::Buffer,
}

impl ParticleCounter {
    /// Adds the counting pass to `app`. It runs only after [`request_count`](Self::request_count).
    pub fn add_to_app(app: &mut App) -> Self {
        let device = app.world().resource::<RenderDevice>().wgpu_device().clone();
        let label = Some("particle counter");
        let create_buffer = |usage| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label,
                size: RESULT_BYTES,
                usage,
                mapped_at_creation: false,
            })
        };
        let ty = wgpu::QueryType::PipelineStatistics(wgpu::PipelineStatisticsTypes::CLIPPER_INVOCATIONS);
        let counter = Self {
            is_requested: default(),
            query: device.create_query_set(&wgpu::QuerySetDescriptor { label, ty, count: 1 }),
            resolve_buffer: create_buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readback_buffer: create_buffer(BufferUsages::COPY_DST | BufferUsages::MAP_READ),
            device,
        };
        app.sub_app_mut(RenderApp)
            .insert_resource(counter.clone())
            .add_systems(Core2d, count_triangles.after(Core2dSystems::MainPass).before(Core2dSystems::PostProcess));
        counter
    }

    /// Requests a count from the next rendered frame.
    pub fn request_count(&self) {
        self.is_requested.store(true, Ordering::SeqCst);
    }

    /// Returns the count after that frame's submission. If no frame handled the request, cancels it and returns `None`.
    pub fn read_count(&self) -> Result<Option<u64>> {
        if self.is_requested.swap(false, Ordering::SeqCst) {
            return Ok(None);
        }
        let (sender, receiver) = std::sync::mpsc::channel();
        self.readback_buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        receiver.recv()??;
        let triangle_count: u64 = bytemuck::pod_read_unaligned(&self.readback_buffer.get_mapped_range(..));
        self.readback_buffer.unmap();
        Ok(Some(triangle_count / TRIANGLES_PER_PARTICLE))
    }
}

fn count_triangles(
    world: &World,
    counter: Res<ParticleCounter>,
    view: ViewQuery<(&ExtractedView, &ViewTarget, &ViewDepthTexture)>,
    phases: Res<ViewSortedRenderPhases<Transparent2d>>,
    mut context: RenderContext,
) {
    let entity = view.entity();
    let (view, target, depth) = view.into_inner();
    let Some(phase) = phases.get(&view.retained_view_entity) else { return };
    if !counter.is_requested.swap(false, Ordering::SeqCst) {
        return;
    }

    let mut pass = context.begin_tracked_render_pass(wgpu::RenderPassDescriptor {
        color_attachments: &[Some(target.get_color_attachment())],
        depth_stencil_attachment: Some(depth.get_attachment(wgpu::StoreOp::Store)),
        ..default()
    });
    pass.wgpu_pass().begin_pipeline_statistics_query(&counter.query, 0);
    if let Err(error) = phase.render(&mut pass, world, entity) {
        error!("cannot draw the particles to count them: {error}");
    }
    pass.wgpu_pass().end_pipeline_statistics_query();
    drop(pass);

    let encoder = context.command_encoder();
    encoder.resolve_query_set(&counter.query, 0..1, &counter.resolve_buffer, 0);
    encoder.copy_buffer_to_buffer(&counter.resolve_buffer, 0, &counter.readback_buffer, 0, RESULT_BYTES);
}
