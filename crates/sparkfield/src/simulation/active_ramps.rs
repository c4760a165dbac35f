//! A conservative set of the ramp ids that have live particles, derived on the CPU from what was emitted.
//!
//! Render paths and step features that no active ramp uses cost nothing. Only the end of a cycle of child ramps depends on
//! a readback. That applies after a fixed number of frames, so the set is the same in every run.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::live_bound::LiveCountBound;
use super::ramp_table::{RampRecord, RampTable};
use super::state::CycleReport;
use crate::constants::RAMP_COUNT;

const NANOSECONDS_PER_SECOND: f64 = 1e9;
/// A cycle of child ramps ends this many frames after its last particle, if readbacks take at most half as many.
const CYCLE_TIMEOUT_FRAMES: u32 = 16;

#[derive(Clone, Copy)]
struct SpawnBounds {
    last_spawn_time: f64,
    max_lifetime_fraction: f32,
}

pub(crate) struct ActiveRampSet {
    bounds_by_ramp_id: [Option<SpawnBounds>; RAMP_COUNT],
    /// These count only the frames that the GPU has executed or may still execute.
    frame_start_time: f64,
    frame_end_time: f64,
    recorded_seconds: f64,
    /// Counts the frames that were not paused.
    frame_number: u32,
    /// The last frame in which an emitter, or a parent outside the cycle, could spawn a cyclic ramp.
    last_cycle_entry_frame: u32,
    live_bound: LiveCountBound,
    /// Until this time children may be alive, and `live_bound` does not count them.
    child_expiry_time: f64,
    /// The total length of the frames that were recorded and never submitted.
    discarded_nanoseconds: Arc<AtomicU64>,
}

/// Adds a frame's length to the discarded time when it is dropped, unless the frame has executed.
struct DiscardGuard {
    discarded_nanoseconds: Arc<AtomicU64>,
    frame_nanoseconds: u64,
}

impl Drop for DiscardGuard {
    fn drop(&mut self) {
        self.discarded_nanoseconds.fetch_add(self.frame_nanoseconds, Ordering::Relaxed);
    }
}

impl DiscardGuard {
    fn mark_executed(mut self) {
        self.frame_nanoseconds = 0;
    }
}

impl ActiveRampSet {
    pub fn new() -> Self {
        let discarded_nanoseconds = Arc::default();
        Self {
            bounds_by_ramp_id: [None; RAMP_COUNT],
            frame_start_time: 0.0,
            frame_end_time: 0.0,
            recorded_seconds: 0.0,
            frame_number: 0,
            last_cycle_entry_frame: 0,
            live_bound: LiveCountBound::new(),
            child_expiry_time: 0.0,
            discarded_nanoseconds,
        }
    }

    /// Removes the ids whose particles have all died before this frame.
    pub fn begin_frame(&mut self, encoder: &wgpu::CommandEncoder, ramps: &RampTable, dt: f64) {
        let discarded_seconds = self.discarded_nanoseconds.load(Ordering::Relaxed) as f64 / NANOSECONDS_PER_SECOND;
        let start_time = self.recorded_seconds - discarded_seconds;
        for (bounds, record) in self.bounds_by_ramp_id.iter_mut().zip(&ramps.records) {
            bounds.take_if(|bounds| {
                start_time > bounds.last_spawn_time + f64::from(record.get_max_lifetime(bounds.max_lifetime_fraction))
            });
        }
        self.live_bound.advance_time(start_time);
        self.frame_number = self.frame_number.wrapping_add(u32::from(dt > 0.0));
        self.recorded_seconds += dt;
        (self.frame_start_time, self.frame_end_time) = (start_time, start_time + dt);
        let guard = DiscardGuard {
            discarded_nanoseconds: self.discarded_nanoseconds.clone(),
            frame_nanoseconds: (dt * NANOSECONDS_PER_SECOND) as u64,
        };
        encoder.on_submitted_work_done(move || guard.mark_executed());
    }

    /// Records that `ramp_id` may spawn in this frame, other than from its own cycle.
    #[inline]
    pub fn insert_ramp(&mut self, ramps: &RampTable, ramp_id: u8, lifetime_fraction: f32) {
        if ramps.get_record(ramp_id).is_cyclic() {
            self.last_cycle_entry_frame = self.frame_number;
        }
        self.extend_bounds(ramp_id, lifetime_fraction);
    }

    #[inline]
    fn extend_bounds(&mut self, ramp_id: u8, lifetime_fraction: f32) {
        let bounds = &mut self.bounds_by_ramp_id[usize::from(ramp_id)];
        let max_lifetime_fraction =
            bounds.map_or(lifetime_fraction, |bounds| bounds.max_lifetime_fraction.max(lifetime_fraction));
        *bounds = Some(SpawnBounds { last_spawn_time: self.frame_end_time, max_lifetime_fraction });
    }

    /// Records that at most `count` particles spawn in this frame, and live for at most `max_lifetime` seconds.
    #[inline]
    pub(super) fn add_spawn_bound(&mut self, count: u32, max_lifetime: f32) {
        self.live_bound.add_particles(count, self.frame_end_time + f64::from(max_lifetime));
    }

    /// Inserts the ramps of the children that this frame's deaths may spawn.
    pub fn insert_children(&mut self, ramps: &RampTable, report: CycleReport) {
        let count_frames_since = |frame_number| self.frame_number.wrapping_sub(frame_number);
        let has_live_cycle = count_frames_since(report.frame_number) > CYCLE_TIMEOUT_FRAMES / 2
            || count_frames_since(report.last_cyclic_frame) <= CYCLE_TIMEOUT_FRAMES
            || count_frames_since(self.last_cycle_entry_frame) <= CYCLE_TIMEOUT_FRAMES;
        let parent_bounds = self.bounds_by_ramp_id;
        let parents = parent_bounds.iter().zip(&ramps.records).filter_map(|(bounds, record)| bounds.and(Some(record)));
        for parent in parents.filter(|parent| parent.has_children()) {
            let child_id = parent.child_ramp_id as u8;
            if !parent.is_cyclic() {
                self.insert_ramp(ramps, child_id, 1.0);
            } else if has_live_cycle {
                self.extend_bounds(child_id, 1.0);
            }
            let expiry_time = self.frame_end_time + f64::from(ramps.get_record(child_id).get_max_lifetime(1.0));
            self.child_expiry_time = self.child_expiry_time.max(expiry_time);
        }
    }

    /// Returns true if the live particles and this frame's spawns may exceed `capacity`.
    pub fn may_exceed(&self, capacity: u32) -> bool {
        self.frame_start_time < self.child_expiry_time || self.live_bound.get_total() > capacity.into()
    }

    /// Returns the number of generations, up to `maximum`, that can follow an active ramp within `seconds`.
    pub fn count_generations(&self, ramps: &RampTable, seconds: f32, maximum: usize) -> usize {
        let count_descendants = |ramp_id| {
            let mut spawn_time = 0.0;
            let spawns_in_time = |record: &&RampRecord| {
                let is_in_time = spawn_time <= seconds;
                spawn_time += record.get_min_lifetime();
                is_in_time
            };
            ramps.iter_generations(ramp_id).skip(1).take(maximum).take_while(spawns_in_time).count()
        };
        self.iter_ramp_ids().map(count_descendants).max().unwrap_or(0)
    }

    pub fn get_frame_number(&self) -> u32 {
        self.frame_number
    }

    pub fn iter_ramp_ids(&self) -> impl Iterator<Item = u8> {
        (0..=u8::MAX).filter(|&ramp_id| self.bounds_by_ramp_id[usize::from(ramp_id)].is_some())
    }

    pub fn is_empty(&self) -> bool {
        self.iter_ramp_ids().next().is_none()
    }

    pub fn clear_ramps(&mut self) {
        self.bounds_by_ramp_id = [None; RAMP_COUNT];
        self.live_bound.clear_particles();
        self.child_expiry_time = 0.0;
    }
}
