//! Simulates and renders the document's scene on the window's device, following the playback state.

pub mod control_readback;
pub mod thumbnails;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use egui_wgpu::RenderState;
use sparkfield::glam::{DVec2, UVec2};
use sparkfield::{Camera, Counts, Gpu, StagePicture, StageTime, Target, Texture};
use sparkfield_scene::{Entry, Runner, Scene};

use crate::editor::schema::keyframes::FRAME_SECONDS;
use crate::editor::state::EditorState;
use crate::editor::state::playback::ClockRequest;
use crate::headless::OUT_OF_MEMORY_MESSAGE;
use crate::omissions::Omissions;
use control_readback::{ControlField, ControlReader};

/// egui expects sRGB-encoded values in a non-sRGB texture format.
const OUTPUT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// The maximum time step, so that one slow frame does not make the next one slower.
const MAX_FRAME_SECONDS: f64 = 0.1;
/// The time that a seek may simulate for in one UI frame.
const SEEK_TIME_BUDGET: Duration = Duration::from_millis(100);
/// The number of frames per simulation step for a seek during playback, which need not be exact.
const APPROXIMATE_SEEK_STRIDE: u64 = 6;
/// A seek with fewer frames remaining completes before the next request, or scrubbing would never show a result.
const MIN_INTERRUPTIBLE_FRAME_COUNT: u64 = 600;

/// The outputs that the viewport requests for a frame.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct RenderOptions {
    /// Output pixels per view pixel.
    pub output_scale: u32,
    pub reads_control_field: bool,
    pub captures_stages: bool,
}

pub struct Preview {
    render_state: RenderState,
    gpu: Gpu,
    runner: Box<Runner>,
    /// The counts at the last restart from the seed.
    baseline_counts: Counts,
    /// Accumulated since the last restart or scene change.
    omissions: Omissions,
    output: Texture,
    texture_id: egui::TextureId,
    /// The last scene passed to the runner, even if the runner rejected it.
    requested_scene: Arc<Scene>,
    scene_error: Option<String>,
    device_error: Arc<Mutex<Option<String>>>,
    /// The number of fixed-length frames simulated since the seed. `None` after an edit or real-time playback.
    simulated_frame_count: Option<u64>,
    /// True if any of those frames were merged into longer steps.
    is_approximate: bool,
    /// The target frame index of the seek in progress.
    seek_target: Option<u64>,
    /// The selected entry's position in the previous frame, where a drag's swept path starts.
    previous_position: Option<(Entry, DVec2)>,
    /// The options that `output` was rendered with. `None` if it is out of date.
    rendered_options: Option<RenderOptions>,
    control_reader: ControlReader,
    pub has_timestamps: bool,
}

impl Preview {
    pub fn new(render_state: &RenderState, initial_scene: Arc<Scene>) -> Result<Self> {
        let device_error = Arc::new(Mutex::new(None));
        let handler_error = device_error.clone();
        // wgpu's default handler panics, which would lose unsaved edits.
        render_state.device.on_uncaptured_error(Arc::new(move |error| {
            handler_error
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .get_or_insert_with(|| format!("GPU error: {error}"));
        }));
        let gpu = Gpu::new(&render_state.device, &render_state.queue)?;
        let output = create_output_texture(&gpu, UVec2::ONE);
        let texture_id = render_state.renderer.write().register_native_texture(
            gpu.device(),
            output.view(),
            wgpu::FilterMode::Nearest,
        );
        Ok(Self {
            render_state: render_state.clone(),
            runner: Runner::new(&gpu, initial_scene.clone(), OUTPUT_FORMAT)?.into(),
            baseline_counts: Counts::default(),
            omissions: Omissions::default(),
            has_timestamps: gpu.set_timing(true),
            gpu,
            output,
            texture_id,
            requested_scene: initial_scene,
            scene_error: None,
            device_error,
            simulated_frame_count: None,
            is_approximate: false,
            seek_target: None,
            previous_position: None,
            rendered_options: None,
            control_reader: ControlReader::default(),
        })
    }

    /// Advances the simulation and renders it if needed. `elapsed_seconds` is the time since the previous call.
    pub fn update_frame(&mut self, state: &mut EditorState, options: RenderOptions, elapsed_seconds: f64) {
        _ = self.gpu.device().poll(wgpu::PollType::Poll);
        self.set_scene(state.document.get_scene());
        // A drag or a stroke cancels a seek to get immediate feedback. Closing its undo step seeks again.
        if state.document.is_undo_step_open() && self.seek_target.take().is_some() {
            self.runner.player.seek(state.playback.time);
        }
        if let Some(dt) = self.advance_clock(state, elapsed_seconds)
            && (dt > 0.0 || self.rendered_options != Some(options))
        {
            self.render_frame(state, options, dt);
        }
        if !options.reads_control_field {
            self.control_reader = ControlReader::default();
        } else if self.seek_target.is_none() {
            self.control_reader.poll_readback(&self.gpu, self.runner.field.simulation_mut());
        }
    }

    pub fn get_control_field(&self) -> Option<&Arc<ControlField>> {
        self.control_reader.field.as_ref()
    }

    fn set_scene(&mut self, scene: &Arc<Scene>) {
        if !Arc::ptr_eq(scene, &self.requested_scene) {
            *self.device_error.lock().unwrap_or_else(PoisonError::into_inner) = None;
            self.scene_error = self.runner.set_scene(scene.clone()).err().map(|error| error.to_string());
            (self.requested_scene, self.simulated_frame_count, self.rendered_options) = (scene.clone(), None, None);
            self.omissions = Omissions::default();
            self.control_reader.invalidate_field();
        }
    }

    /// Returns the time step of the frame to render, or `None` while a seek is in progress.
    fn advance_clock(&mut self, state: &mut EditorState, elapsed_seconds: f64) -> Option<f64> {
        let playback = &mut state.playback;
        let progress = self.seek_target.zip(self.simulated_frame_count);
        let is_interruptible = progress.is_none_or(|(target, count)| target - count >= MIN_INTERRUPTIBLE_FRAME_COUNT);
        let playhead_frame_index = (playback.time / FRAME_SECONDS).round() as u64;
        match playback.request.take_if(|_| is_interruptible) {
            Some(ClockRequest::Seek) => self.seek_target = Some(playhead_frame_index),
            Some(ClockRequest::Resimulate) => {
                (self.seek_target, self.simulated_frame_count) = (Some(playhead_frame_index), None)
            }
            Some(ClockRequest::Step) if self.seek_target.is_none() => {
                playback.time += FRAME_SECONDS;
                self.simulated_frame_count = self.simulated_frame_count.map(|count| count + 1);
                return Some(FRAME_SECONDS);
            }
            _ => {}
        }
        if let Some(target) = self.seek_target {
            return self.advance_seek(target, state);
        }
        if !playback.is_playing {
            return Some(0.0);
        }
        if playback.is_looping && playback.time >= playback.get_duration() {
            // Only the sprites rewind. Live particles persist, so that continuous effects loop without a gap.
            playback.time = self.runner.player.seek(0.0).time;
        }
        let dt = elapsed_seconds.min(MAX_FRAME_SECONDS) * playback.speed;
        playback.time += dt;
        self.simulated_frame_count = None;
        Some(dt)
    }

    /// Simulates toward frame `target`. Returns the final time step, or `None` if the time budget runs out first.
    fn advance_seek(&mut self, target: u64, state: &EditorState) -> Option<f64> {
        let stride = if state.playback.is_playing { APPROXIMATE_SEEK_STRIDE } else { 1 };
        let can_resume = |frame_count: &u64| *frame_count <= target && (stride > 1 || !self.is_approximate);
        let mut frame_count = self.simulated_frame_count.filter(can_resume).unwrap_or_else(|| {
            self.is_approximate = false;
            _ = self.gpu.device().poll(wgpu::PollType::wait_indefinitely());
            self.baseline_counts = self.runner.field.counts();
            self.omissions = Omissions::default();
            self.runner.restart();
            0
        });
        let start_time = Instant::now();
        while frame_count + 1 < target {
            if start_time.elapsed() > SEEK_TIME_BUDGET {
                self.simulated_frame_count = Some(frame_count);
                return None;
            }
            let mut encoder = self.create_encoder();
            let step_frame_count = stride.min(target - frame_count - 1);
            let frame = self.advance_player(state, step_frame_count as f64 * FRAME_SECONDS);
            self.runner.field.advance(&mut encoder, &(&frame).into());
            // The view's count is that of the last rendered frame, which precedes the seek.
            self.omissions.record_counts(&self.runner.field.simulation().counts());
            frame_count += step_frame_count;
            self.is_approximate |= step_frame_count > 1;
            self.gpu.resolve_timing(&mut encoder);
            self.gpu.queue().submit([encoder.finish()]);
            _ = self.gpu.device().poll(wgpu::PollType::wait_indefinitely());
        }
        (self.seek_target, self.simulated_frame_count) = (None, Some(target));
        (self.rendered_options, self.previous_position) = (None, None);
        Some((target - frame_count) as f64 * FRAME_SECONDS)
    }

    /// Returns the next frame, filtered to the solo entry's sprites if there is one.
    fn advance_player(&mut self, state: &EditorState, dt: f64) -> sparkfield_scene::Frame {
        let mut frame = self.runner.player.advance(dt).clone();
        if let Some(solo_entry) = state.solo_entry {
            let mut entries = frame.entries.iter();
            frame.sprites.retain(|_| entries.next() == Some(&solo_entry));
            frame.entries.retain(|&entry| entry == solo_entry);
        }
        frame
    }

    fn render_frame(&mut self, state: &EditorState, options: RenderOptions, dt: f64) {
        let (scene, start_time) = (self.runner.player.get_scene().clone(), self.runner.player.get_time());
        let mut frame = self.advance_player(state, dt);
        let get_position = |time: f64| {
            state.selection.as_entry().and_then(|entry| Some((entry, scene.evaluate_pose(entry, time)?.position)))
        };
        if let Some((entry, position)) = get_position(start_time)
            && let Some((previous_entry, previous_position)) = self.previous_position
            && entry == previous_entry
            && state.is_dragging
        {
            offset_start_positions(&mut frame, entry, previous_position - position);
        }
        self.previous_position = get_position(frame.time);

        let max_dimension = self.gpu.device().limits().max_texture_dimension_2d;
        let size = scene.view.size * options.output_scale.min(max_dimension / scene.view.size.max_element()).max(1);
        if self.output.size() != size {
            self.output = create_output_texture(&self.gpu, size);
        }
        let (mut encoder, renderer) = (self.create_encoder(), &mut self.runner.field);
        renderer.set_inspecting(options.captures_stages);
        renderer.prepare(&mut encoder, &(&frame).into(), size);
        let clear_color = Some(wgpu::Color::TRANSPARENT);
        renderer.render(&mut self.gpu.render_pass(&mut encoder, "present", [self.output.view()], clear_color));
        self.gpu.resolve_timing(&mut encoder);
        self.gpu.queue().submit([encoder.finish()]);
        self.omissions.record_counts(&self.runner.field.counts());
        self.rendered_options = Some(options);
        self.control_reader.record_frame(frame.camera, frame.sprites);
    }

    fn create_encoder(&self) -> wgpu::CommandEncoder {
        self.gpu.device().create_command_encoder(&Default::default())
    }

    /// Binds the texture of `stage`, or the final output if that is `None`, for egui to draw in this frame.
    pub fn bind_texture(&self, stage: Option<&StagePicture>, filter: wgpu::FilterMode) -> egui::TextureId {
        let view = stage.map_or(&self.output, |stage| &stage.texture).view();
        let mut renderer = self.render_state.renderer.write();
        renderer.update_egui_texture_from_wgpu_texture(self.gpu.device(), view, filter, self.texture_id);
        self.texture_id
    }

    /// Returns true if a seek, a render with `options` or a readback is pending.
    pub fn has_pending_work(&self, options: RenderOptions) -> bool {
        self.seek_target.is_some() || self.rendered_options != Some(options) || self.control_reader.has_pending_work()
    }

    /// Returns the simulated time in seconds while a seek is in progress.
    pub fn get_seek_progress(&self) -> Option<f64> {
        self.seek_target.map(|_| self.runner.player.get_time())
    }

    pub fn get_camera(&self) -> Camera {
        self.runner.player.get_frame().camera
    }

    pub fn get_stage_textures(&self) -> &[StagePicture] {
        self.runner.field.stage_pictures()
    }

    /// Returns the particle counts since the last restart from the seed.
    pub fn get_counts(&self) -> Counts {
        let mut counts = self.runner.field.counts();
        counts.born = counts.born.saturating_sub(self.baseline_counts.born);
        counts.died = counts.born.saturating_sub(counts.live.into());
        counts.dropped = counts.dropped.saturating_sub(self.baseline_counts.dropped);
        counts.failed_allocations = counts.failed_allocations.saturating_sub(self.baseline_counts.failed_allocations);
        counts
    }

    /// Returns a message for each kind of thing that was skipped or dropped.
    pub fn format_warnings(&self) -> Vec<String> {
        let Counts { dropped, failed_allocations, .. } = self.get_counts();
        let mut warnings = self.omissions.with_dropped_spawn_count(dropped).format_warnings();
        if failed_allocations > 0 {
            warnings
                .push(format!("{failed_allocations} steps or images were skipped, because {OUT_OF_MEMORY_MESSAGE}"));
        }
        warnings
    }

    pub fn get_stage_times(&self) -> Vec<StageTime> {
        self.gpu.stage_times()
    }

    pub fn get_error(&self) -> Option<String> {
        self.scene_error.clone().or_else(|| self.device_error.lock().unwrap_or_else(PoisonError::into_inner).clone())
    }
}

/// Adds `offset` to the start-of-frame position of each control sprite of `entry`.
fn offset_start_positions(frame: &mut sparkfield_scene::Frame, entry: Entry, offset: DVec2) {
    for (sprite, _) in frame.sprites.iter_mut().zip(&frame.entries).filter(|(_, owner)| **owner == entry) {
        let pose = sprite.get_pose();
        if let Target::Control(control) = &mut sprite.target {
            control.from.get_or_insert(pose).position += offset;
        }
    }
}

fn create_output_texture(gpu: &Gpu, size: UVec2) -> Texture {
    Texture::new(gpu.device(), "preview", size, OUTPUT_FORMAT, wgpu::TextureUsages::RENDER_ATTACHMENT)
}
