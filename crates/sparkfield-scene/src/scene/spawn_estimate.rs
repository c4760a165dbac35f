//! Estimates when a scene spawns particles, without playing it.
//!
//! Each entry receives a part of a fixed budget of intervals. Repetitions and fragments beyond it are averaged, so the
//! cost follows the number of entries, whatever their times.

use std::collections::HashMap;
use std::ops::Range;

use sparkfield::{
    ChildTrigger, Collision, Emission, MAX_LIFETIME, Picture, Ramp, Scheme, Sprite, SpriteSource, Target,
};

use crate::animation::{AnimatedSprite, Curve, Emitter, Entry, Group, NestedEffect, Timing};

/// The approximate number of intervals for a whole scene. Every sprite has at least one.
const SCENE_BUDGET: usize = 100_000;
/// The maximum number of samples of one interval, and of copies of one repetition.
const MAX_SUBDIVISION_COUNT: usize = 768;
/// The number of particle generations that are counted, including the first.
const GENERATION_COUNT: usize = 3;

/// Particles that spawn at a constant rate during an interval.
#[derive(Clone, Copy)]
pub(super) struct Spawns {
    pub entry: Entry,
    pub start: f64,
    /// 0 for a burst.
    pub duration: f64,
    pub count: f64,
    pub generations: [Generation; GENERATION_COUNT],
    /// The quantity that `count` is proportional to.
    unit: Unit,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Unit {
    Burst,
    Second,
    SquarePixelSecond,
}

/// The descendants of one spawned particle at one depth, averaged over the sprite's ramps.
#[derive(Clone, Copy, Default)]
pub(super) struct Generation {
    pub count: f64,
    /// Seconds from the spawn of the first generation.
    pub delay: f64,
    pub lifetime: f64,
}

impl Spawns {
    fn get_end(&self) -> f64 {
        self.start + self.duration
    }

    /// Returns the part before `stop_time`, if any.
    fn truncate_at(self, stop_time: f64) -> Option<Self> {
        let fraction = if self.get_end() > stop_time { (stop_time - self.start) / self.duration } else { 1.0 };
        (self.start < stop_time).then_some(Self {
            duration: self.duration * fraction,
            count: self.count * fraction,
            ..self
        })
    }
}

/// Returns the spawns of `group` until its particle count has settled. Returns `None` if it has a kill zone, because
/// the time until particles reach it is unknown without simulation.
pub(super) fn estimate_spawns(group: &Group, scheme: &Scheme) -> Option<Vec<Spawns>> {
    let max_lifetime = scheme.ramps.iter().map(|ramp| f64::from(ramp.lifetime)).fold(0.0, f64::max);
    let mut estimator = Estimator {
        ramps: (0..=255).map(|ramp_id| scheme.find_ramp(ramp_id)).collect(),
        settling_duration: 4.0 * max_lifetime + 1.0,
        image_cache: HashMap::new(),
        has_kill_zone: false,
    };
    let spawns =
        estimator.estimate_group(group, compute_last_event_time(group) + estimator.settling_duration, SCENE_BUDGET);
    (!estimator.has_kill_zone).then_some(spawns)
}

/// Returns the time by which every entry has started, every keyframe has passed and every finite entry has ended.
fn compute_last_event_time(group: &Group) -> f64 {
    let get_last_time = |timing: &Timing| if timing.finish.is_finite() { timing.finish } else { timing.start };
    let sprites = group
        .sprites
        .iter()
        .map(|sprite| iter_curves(sprite).map(Curve::get_last_key_time).fold(get_last_time(&sprite.timing), f64::max));
    let effects = group.effects.iter().map(|effect| {
        let nested_time = effect.timing.start + compute_last_event_time(&effect.group) / effect.time_scale;
        nested_time.max(effect.intensity.get_last_key_time()).max(effect.scale.get_last_key_time())
    });
    let emitters = group.emitters.iter().map(|emitter| emitter.timing.start + emitter.max_fragment_duration);
    sprites.chain(effects).chain(emitters).fold(0.0, f64::max)
}

fn iter_curves(sprite: &AnimatedSprite) -> impl Iterator<Item = &Curve> {
    sprite.tracks.iter().map(|(curve, _)| curve).chain([&sprite.size, &sprite.scale])
}

/// Returns the last key time of `curves`, or `None` if all are constant.
fn find_last_key_time<'a>(curves: impl IntoIterator<Item = &'a Curve>) -> Option<f64> {
    curves.into_iter().filter(|curve| !curve.is_constant()).map(Curve::get_last_key_time).reduce(f64::max)
}

struct Estimator<'a> {
    /// Indexed by ramp id.
    ramps: Vec<Option<&'a Ramp>>,
    /// The time that the particle count needs to settle after a change, in seconds.
    settling_duration: f64,
    /// The result of `average_generations` for each control image.
    image_cache: HashMap<(usize, Unit), [Generation; GENERATION_COUNT]>,
    has_kill_zone: bool,
}

impl Estimator<'_> {
    /// Returns about `budget` intervals at most, in the local time of `group`, which is stopped at `stop_time`.
    fn estimate_group(&mut self, group: &Group, stop_time: f64, budget: usize) -> Vec<Spawns> {
        let entry_count = group.sprites.len() + group.effects.len() + group.emitters.len();
        let budget = (budget / entry_count.max(1)).max(1);
        let mut all_spawns = Vec::new();
        let mut add_entry = |entry, timing: &Timing, estimate_once: &mut dyn FnMut(f64, usize) -> Vec<Spawns>| {
            if timing.hidden || timing.start >= stop_time {
                return;
            }
            let end = timing.end.min(stop_time);
            let spawns = match timing.repeat_interval {
                None => estimate_once(end, budget),
                Some(interval) => {
                    let repetition_count = ((stop_time - timing.start) / interval).ceil();
                    let spawns = repeat_spawns(
                        &estimate_once(end, divide_budget(budget, repetition_count)),
                        interval,
                        repetition_count,
                        budget,
                    );
                    spawns.into_iter().filter_map(|spawns| spawns.truncate_at(stop_time)).collect()
                }
            };
            all_spawns.extend(spawns.into_iter().map(|spawns| Spawns { entry, ..spawns }));
        };
        for (index, sprite) in group.sprites.iter().enumerate() {
            let entry = Entry::Sprite(index);
            add_entry(entry, &sprite.timing, &mut |end, budget| self.estimate_sprite(entry, sprite, end, budget));
        }
        for (index, effect) in group.effects.iter().enumerate() {
            add_entry(Entry::Effect(index), &effect.timing, &mut |end, budget| {
                self.estimate_effect(effect, end, budget)
            });
        }
        for (index, emitter) in group.emitters.iter().enumerate() {
            add_entry(Entry::Emitter(index), &emitter.timing, &mut |end, budget| {
                self.estimate_emitter(emitter, end, budget)
            });
        }
        all_spawns
    }

    fn estimate_sprite(&mut self, entry: Entry, animated: &AnimatedSprite, end: f64, budget: usize) -> Vec<Spawns> {
        let (start, Target::Control(control)) = (animated.timing.start, &animated.template.target) else {
            return Vec::new();
        };
        self.has_kill_zone |= control.collision == Collision::Kill;
        if start >= end {
            return Vec::new();
        }
        let flipbook_end =
            animated.flipbooks.first().and_then(|flipbook| flipbook.end_times.last()).map(|time| start + time);
        let last_key_time = find_last_key_time(iter_curves(animated)).into_iter().chain(flipbook_end).reduce(f64::max);
        let end = if matches!(control.emission, Emission::Burst(_)) { start } else { end };
        let samples = distribute_samples(start..end, last_key_time, self.settling_duration, budget);
        let estimate_sample = |Sample { time, interval, weight }| {
            let sprite = animated.evaluate(time);
            let Target::Control(control) = &sprite.target else { return None };
            let (unit, count) = match control.emission {
                Emission::Burst(count) => (Unit::Burst, f64::from(count)),
                Emission::Rate(rate) => (Unit::Second, f64::from(rate) * (end - start)),
                Emission::Density => {
                    (Unit::SquarePixelSecond, f64::from(sprite.size.element_product()) * (end - start))
                }
            };
            let mut generations = self.get_generations(&sprite, control.red, unit);
            let lifetime = (generations[0].lifetime * f64::from(control.lifetime)).min(MAX_LIFETIME.into());
            let extension = lifetime - std::mem::replace(&mut generations[0].lifetime, lifetime);
            generations[1..].iter_mut().for_each(|generation| generation.delay += extension);
            let (count, duration) = (count * weight * f64::from(sprite.opacity), interval.end - interval.start);
            (count * generations[0].count > 0.0).then_some(Spawns {
                entry,
                start: interval.start,
                duration,
                count,
                generations,
                unit,
            })
        };
        samples.into_iter().filter_map(estimate_sample).collect()
    }

    fn estimate_effect(&mut self, effect: &NestedEffect, end: f64, budget: usize) -> Vec<Spawns> {
        let NestedEffect { timing: Timing { start, .. }, time_scale, .. } = *effect;
        let last_key_time = find_last_key_time([&effect.intensity, &effect.scale]);
        let nested_budget = if last_key_time.is_some() { budget.isqrt() } else { budget };
        let nested_spawns = self.estimate_group(&effect.group, (end - start) * time_scale, nested_budget);
        let (sample_budget, settling_duration) = (budget / nested_spawns.len().max(1), self.settling_duration);
        let transform_spawns = |spawns: Spawns| {
            let interval = start + spawns.start / time_scale..start + spawns.get_end() / time_scale;
            let samples = distribute_samples(interval, last_key_time, settling_duration, sample_budget);
            samples.into_iter().map(move |Sample { time, interval, weight }| {
                // A rate is per second of the scene, whatever the effect's `time_scale`.
                let factor = match spawns.unit {
                    Unit::Burst => 1.0,
                    Unit::Second => 1.0 / time_scale,
                    Unit::SquarePixelSecond => effect.scale.evaluate_scalar(time).powi(2) / time_scale,
                };
                let count = spawns.count * weight * factor * effect.intensity.evaluate_scalar(time).max(0.0);
                Spawns { start: interval.start, duration: interval.end - interval.start, count, ..spawns }
            })
        };
        nested_spawns.into_iter().flat_map(transform_spawns).collect()
    }

    fn estimate_emitter(&mut self, emitter: &Emitter, end: f64, budget: usize) -> Vec<Spawns> {
        let (settings, start) = (&emitter.settings, emitter.timing.start);
        let fragment_count = ((end - start) * settings.rate - 0.5).ceil().max(0.0);
        let mut fragment_spawns =
            self.estimate_group(&emitter.child_group, settings.lifetime, divide_budget(budget, fragment_count + 1.0));
        for spawns in &mut fragment_spawns {
            // Lifetime jitter scales each fragment's clock.
            let jitter = settings.jitter.lifetime * spawns.start.abs();
            (spawns.start, spawns.duration) = (start + spawns.start - jitter, spawns.duration + 2.0 * jitter);
        }
        let bursts = fragment_spawns.iter().filter(|_| settings.burst > 0);
        let mut all_spawns: Vec<_> =
            bursts.map(|&spawns| Spawns { count: spawns.count * f64::from(settings.burst), ..spawns }).collect();
        if settings.rate > 0.0 {
            fragment_spawns.iter_mut().for_each(|spawns| spawns.start += 0.5 / settings.rate);
            all_spawns.extend(repeat_spawns(&fragment_spawns, 1.0 / settings.rate, fragment_count, budget));
        }
        all_spawns
    }

    /// Returns the particles that `sprite` spawns per `unit`. `ramp_id` applies unless it is a painted image.
    fn get_generations(&mut self, sprite: &Sprite, ramp_id: u8, unit: Unit) -> [Generation; GENERATION_COUNT] {
        let coverage = match &sprite.source {
            SpriteSource::Shape(shape) => shape.get_coverage(),
            SpriteSource::Mask(mask) => mask.get_mask_mean(),
            SpriteSource::Image(image) => {
                return *self.image_cache.entry((image.get_id(), unit)).or_insert_with(|| {
                    let mut sums = [(0.0, 0.0); 256];
                    let texel_area = 1.0 / f64::from(image.size().element_product());
                    for [red, _, _, alpha] in image.iter_texels().filter(|texel| texel[3] > 0) {
                        let (area, alpha_sum) = &mut sums[usize::from(Picture::narrow_channel(red))];
                        (*area, *alpha_sum) =
                            (*area + texel_area, *alpha_sum + texel_area * f64::from(alpha) / 65535.0);
                    }
                    let regions =
                        (0..=255).zip(sums).map(|(ramp_id, (area, alpha_sum))| (ramp_id, area, alpha_sum / area));
                    average_generations(&self.ramps, regions, unit)
                });
            }
        };
        average_generations(&self.ramps, [(ramp_id, coverage.into(), 1.0)], unit)
    }
}

/// Averages over `regions`, each a ramp id, the fraction of the sprite's box that has it, and the mean A there.
fn average_generations(
    ramps: &[Option<&Ramp>],
    regions: impl IntoIterator<Item = (u8, f64, f64)>,
    unit: Unit,
) -> [Generation; GENERATION_COUNT] {
    let mut sums = [Generation::default(); GENERATION_COUNT];
    for (ramp_id, area, alpha) in regions.into_iter().filter(|&(_, area, _)| area > 0.0) {
        let Some(mut ramp) = ramps[usize::from(ramp_id)] else { continue };
        let density = if unit == Unit::SquarePixelSecond { ramp.density.into() } else { 1.0 };
        let (mut count, mut delay, mut lifetime) = (area * density, 0.0, alpha * f64::from(ramp.lifetime));
        for sum in &mut sums {
            (sum.count, sum.delay, sum.lifetime) =
                (sum.count + count, sum.delay + count * delay, sum.lifetime + count * lifetime);
            let Some(child) = ramp.child.filter(|child| child.on == ChildTrigger::Death) else { break };
            let Some(child_ramp) = ramps[usize::from(child.red)] else { break };
            (ramp, count, delay, lifetime) =
                (child_ramp, count * f64::from(child.count), delay + lifetime, child_ramp.lifetime.into());
        }
    }
    // A rate or a burst is divided among the regions.
    let divisor = if unit == Unit::SquarePixelSecond { 1.0 } else { sums[0].count };
    sums.map(|Generation { count, delay, lifetime }| match count > 0.0 {
        true => Generation { count: count / divisor, delay: delay / count, lifetime: lifetime / count },
        false => Generation::default(),
    })
}

/// The animated values at `time` stand for the fraction `weight` of an interval, distributed over `interval`.
struct Sample {
    time: f64,
    interval: Range<f64>,
    weight: f64,
}

/// Samples `interval` evenly until `last_key_time`, and again for `settling_duration` after it. The mean of the second
/// set stands for the remainder, which suits both a loop and a held value.
fn distribute_samples(
    interval: Range<f64>,
    last_key_time: Option<f64>,
    settling_duration: f64,
    budget: usize,
) -> Vec<Sample> {
    let Range { start, end } = interval;
    let Some(last_key_time) = last_key_time.filter(|_| end > start && budget >= 3) else {
        return vec![Sample { time: start.midpoint(end), interval, weight: 1.0 }];
    };
    let keys_end = last_key_time.clamp(start, end);
    let settling_end = (keys_end + settling_duration).min(end);
    let sample_count = budget.min(MAX_SUBDIVISION_COUNT) / 3;
    let sample_evenly = |from: f64, to: f64| {
        let step = (to - from) / sample_count as f64;
        (0..sample_count).map(move |index| from + index as f64 * step).map(move |time| Sample {
            time: time + step / 2.0,
            interval: time..time + step,
            weight: step / (end - start),
        })
    };
    let weight = (end - settling_end) / (end - start) / sample_count as f64;
    let remainder =
        sample_evenly(keys_end, settling_end).map(|sample| Sample { interval: settling_end..end, weight, ..sample });
    let samples = sample_evenly(start, keys_end).chain(sample_evenly(keys_end, settling_end)).chain(remainder);
    samples.filter(|sample| sample.weight > 0.0).collect()
}

/// Returns the budget of something that is repeated `copy_count` times.
fn divide_budget(budget: usize, copy_count: f64) -> usize {
    budget / (2.0 * copy_count).min(budget.isqrt() as f64).max(1.0) as usize
}

/// Returns `repetition_count` copies of `spawns`, `period` seconds apart. Half of `budget` is used for exact copies,
/// and the other half for batches of the remainder, each distributed evenly over its time.
fn repeat_spawns(spawns: &[Spawns], period: f64, repetition_count: f64, budget: usize) -> Vec<Spawns> {
    let copy_count = (budget / spawns.len().max(1)).clamp(1, MAX_SUBDIVISION_COUNT);
    let exact_count = (copy_count / 2) as f64;
    let max_batch_size = ((repetition_count - exact_count) / copy_count.div_ceil(2) as f64).ceil();
    let (mut copies, mut index) = (Vec::new(), 0.0);
    while index < repetition_count && !spawns.is_empty() {
        let batch_size = if index < exact_count { 1.0 } else { max_batch_size.min(repetition_count - index) };
        let batch_duration = batch_size * period;
        copies.extend(spawns.iter().map(|&spawns| Spawns {
            start: spawns.start + index * period,
            // With a multiple of the batch's duration, overlapping batches add up to a constant rate.
            duration: if batch_size > 1.0 {
                batch_duration * (spawns.duration / batch_duration).ceil().max(1.0)
            } else {
                spawns.duration
            },
            count: spawns.count * batch_size,
            ..spawns
        }));
        index += batch_size;
    }
    copies
}
