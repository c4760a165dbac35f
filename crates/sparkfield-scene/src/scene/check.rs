//! Warnings for a scene that loads successfully.

use std::collections::BTreeMap;

use super::loaded::Scene;
use super::spawn_estimate::{Spawns, estimate_spawns};
use crate::animation::Entry;
use crate::diagnostics::Problem;

/// Spawns in a shorter interval, in seconds, count as simultaneous.
const MIN_SPAWN_DURATION: f64 = 1e-3;

impl Scene {
    /// Returns the problems that do not prevent loading: entries with no visible result, and a particle count above
    /// `capacity`.
    pub fn find_problems(&self) -> Vec<Problem> {
        self.warnings.iter().cloned().chain(self.check_capacity()).collect()
    }

    /// Estimates the peak particle count, and compares it with the capacity.
    fn check_capacity(&self) -> Option<Problem> {
        let spawns = estimate_spawns(&self.group, &self.scheme)?;
        let ((peak_count, peak_time), capacity) = (find_peak(&spawns), self.particles.capacity);
        if peak_count <= f64::from(capacity) * 1.001 {
            return None;
        }
        let mut live_counts = BTreeMap::<Entry, f64>::new();
        for spawns in &spawns {
            let breakpoints = iter_breakpoints(spawns).filter(|breakpoint| breakpoint.time <= peak_time);
            *live_counts.entry(spawns.entry).or_default() +=
                breakpoints.map(|Breakpoint { time, jump, slope }| jump + slope * (peak_time - time)).sum::<f64>();
        }
        let (entry, _) = live_counts.into_iter().rev().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let (_, span) = self.spans.iter().find(|(other, _)| *other == entry)?;
        let message = format!("about {peak_count:.0} particles would be alive at once, but `capacity` is {capacity}");
        let help = "this entry emits the most: reduce its rate or lifetime, or increase `particles.capacity`";
        Some(Problem::for_span(&self.path, &self.text, span.clone(), message).with_help(help))
    }
}

/// A change of the live particle count, which is piecewise linear in time.
#[derive(Default)]
struct Breakpoint {
    time: f64,
    jump: f64,
    /// Added to the count's rate of change, in 1/s.
    slope: f64,
}

fn iter_breakpoints(spawns: &Spawns) -> impl Iterator<Item = Breakpoint> {
    let generations = spawns.generations.iter().filter(|generation| generation.count > 0.0);
    // The lifetime is shortened by more than its rounding error, so that a burst ends before its replacement begins.
    let edges = generations.flat_map(|generation| {
        let (time, count) = (spawns.start + generation.delay, spawns.count * generation.count);
        [(time, count), (time + generation.lifetime * (1.0 - 1e-5), -count)]
    });
    edges.flat_map(|(time, count)| {
        let (jump, slope) =
            if spawns.duration < MIN_SPAWN_DURATION { (count, 0.0) } else { (0.0, count / spawns.duration) };
        [Breakpoint { time, jump, slope }, Breakpoint { time: time + spawns.duration, jump: 0.0, slope: -slope }]
    })
}

/// Returns the highest live count from time 0 onward, and its time.
fn find_peak(spawns: &[Spawns]) -> (f64, f64) {
    let mut breakpoints: Vec<_> = spawns.iter().flat_map(iter_breakpoints).chain([Breakpoint::default()]).collect();
    breakpoints.sort_unstable_by(|a, b| a.time.total_cmp(&b.time));
    let (mut count, mut slope, mut previous_time, mut peak) = (0.0, 0.0, 0.0, (0.0, 0.0));
    for simultaneous in breakpoints.chunk_by(|a, b| a.time == b.time) {
        let time = simultaneous[0].time;
        count += slope * (time - previous_time) + simultaneous.iter().map(|breakpoint| breakpoint.jump).sum::<f64>();
        slope += simultaneous.iter().map(|breakpoint| breakpoint.slope).sum::<f64>();
        previous_time = time;
        if time >= 0.0 && count > peak.0 {
            peak = (count, time);
        }
    }
    peak
}
