//! Decides which sprites emit in this frame, over which interval and area, and how many particles.

use glam::{DVec2, UVec2, Vec2};

use super::active_ramps::ActiveRampSet;
use super::backlog::settle_tile_backlogs;
use super::deferred::DeferredEmissions;
use super::emission_area::{EmissionArea, LOCAL_BOUNDS, clip_to_target, divide_into_cells, find_emission_area};
use super::emitters::{Emitter, EmitterList, MAX_CELL_COUNT};
use super::history::EmitterHistory;
use super::ramp_table::RampTable;
use super::reach::{Environment, SpawnLimits};
use crate::constants::{EMITTER_BY_DENSITY, EMITTER_TOTAL_COUNT, GOLDEN_RATIO_BITS, MAX_LIFETIME};
use crate::control::{Bounds, ControlSprite, EmitterSink, FrameSprite, SpriteMotion, Surroundings};
use crate::model::{Change, Emission, Shape, SpriteSource};
use crate::sprite::Overlap;

/// In seconds. In a longer frame, particles that would die before its end do not spawn, so they cannot fill the pool.
const MAX_FULLY_SPAWNED_DT: f64 = 1.0;
const MAX_SPAWN_COUNT: f64 = 4e9;

/// The time and the random state of one frame.
#[derive(Clone, Copy)]
pub(crate) struct FrameClock {
    pub dt: f64,
    pub seed: u32,
    /// Counts only frames whose `dt` is above 0.
    pub frame_index: u32,
}

impl FrameClock {
    /// Returns a value in 0..1 that differs between emitters, and is a low-discrepancy sequence over `sequence_index`.
    #[inline]
    fn compute_phase(&self, emitter_key: u32, sequence_index: u32) -> f32 {
        let offset =
            emitter_key.wrapping_add(1).wrapping_mul(0xc13f_a9a9).wrapping_add(self.seed.wrapping_mul(0x91e1_0da5));
        (offset.wrapping_add(sequence_index.wrapping_mul(GOLDEN_RATIO_BITS)) >> 8) as f32 / (1 << 24) as f32
    }

    /// Returns the age, at the frame's end, of the earliest spawn that is not skipped.
    #[inline]
    fn get_max_spawn_age(&self, ramps: &RampSummary) -> f64 {
        let max_age = f64::from(ramps.max_lineage_seconds.min(MAX_LIFETIME + 0.5));
        if self.dt > MAX_FULLY_SPAWNED_DT { max_age } else { max_age.max(self.dt) }
    }
}

/// Describes the ramps that one sprite emits.
#[derive(Clone, Copy, Default)]
struct RampSummary {
    max_density: f32,
    /// The means, over the sprite's rectangle, of its emission weight and of that times the density.
    coverage: f32,
    mean_density: f32,
    max_lifetime: f32,
    /// From a spawn to the death of its last descendant.
    max_lineage_seconds: f32,
    has_wrap: bool,
}

impl RampSummary {
    /// Each of `fractions` is a ramp id, with the fraction of the sprite's rectangle that emits it.
    #[inline]
    fn new(table: &RampTable, fractions: impl Iterator<Item = (u8, f32)>, lifetime_fraction: f32) -> Self {
        let mut summary = Self::default();
        for (ramp_id, fraction) in fractions {
            let record = table.get_record(ramp_id);
            if record.parameters.lifetime > 0.0 {
                let lifetime = record.get_max_lifetime(lifetime_fraction);
                summary.max_density = summary.max_density.max(record.parameters.density);
                summary.coverage += fraction;
                summary.mean_density += fraction * record.parameters.density;
                summary.max_lifetime = summary.max_lifetime.max(lifetime);
                summary.max_lineage_seconds = summary.max_lineage_seconds.max(lifetime + record.descendant_seconds);
                summary.has_wrap |= record.parameters.wrap != 0;
            }
        }
        summary
    }
}

/// Part of a sprite's emission.
#[derive(Clone, Copy)]
struct EmissionInterval {
    /// Its start and its end, in seconds before the frame's end.
    ages: DVec2,
    motion: SpriteMotion,
    change: Change,
}

/// Fills an [`EmitterList`], and marks the ramps that it spawns as active.
pub(crate) struct EmitterCollector<'a> {
    pub list: &'a mut EmitterList,
    pub history: &'a mut EmitterHistory,
    pub deferred: &'a mut DeferredEmissions,
    pub ramps: &'a RampTable,
    pub active_ramps: &'a mut ActiveRampSet,
    pub environment: &'a Environment,
    pub clock: FrameClock,
}

impl EmitterSink for EmitterCollector<'_> {
    fn begin_traversal(&mut self) {
        self.list.clear_emitters();
        self.history.begin_traversal();
        self.deferred.begin_traversal();
    }

    fn add_painted_emitter(&mut self, sprite: &ControlSprite, texture_size: UVec2) {
        let ramps = RampSummary::new(self.ramps, (1..=u8::MAX).map(|ramp_id| (ramp_id, 0.0)), 1.0);
        self.activate_ramps(1..=u8::MAX, 1.0);
        if ramps.max_density <= 0.0 || self.clock.dt <= 0.0 {
            return;
        }
        let seconds = self.clock.get_max_spawn_age(&ramps).min(self.clock.dt) as f32;
        let mut emitter = Emitter {
            ages: Vec2::new(seconds, 0.0),
            flags: EMITTER_BY_DENSITY,
            phase: self.clock.compute_phase(0, self.clock.frame_index),
            max_density: ramps.max_density,
            speed_scale: 1.0,
            ..Emitter::default()
        };
        emitter.set_cells(texture_size.as_vec2(), LOCAL_BOUNDS);
        let max_count = ramps.max_density * sprite.instance.size.element_product() * seconds;
        emitter.expected_count = max_count * emitter.cell_size.element_product();
        self.list.max_cell_count =
            (2 * emitter.get_stored_cell_count()).clamp(MAX_CELL_COUNT.into(), 4 * u64::from(MAX_CELL_COUNT)) as u32;
        self.push_emitter(emitter, max_count + 1.0, &ramps);
    }

    #[inline]
    fn add_emitter(
        &mut self,
        sprite: &mut FrameSprite<'_, '_>,
        anonymous_index: usize,
        get_surroundings: impl Fn() -> Surroundings,
    ) {
        let (control, dt) = (sprite.control, self.clock.dt);
        let change = control.change.unwrap_or_default();
        let lifetime_fraction = sprite.encoded.lifetime + change.lifetime.abs() / 2.0;
        let is_idle = matches!(control.emission, Emission::Rate(..=0.0) | Emission::Burst(..=0.0));
        if dt == 0.0 || lifetime_fraction <= 0.0 || is_idle {
            return;
        }
        let (ramp_ids, fractions): (&[u8], &[f32]) = match sprite.source {
            SpriteSource::Image(image) => (image.get_ramp_ids(), image.get_ramp_fractions()),
            SpriteSource::Mask(image) => (&[control.red], &[image.get_mask_mean()]),
            SpriteSource::Shape(shape) => (&[control.red], &[shape.get_coverage()]),
        };
        let ramps =
            RampSummary::new(self.ramps, ramp_ids.iter().copied().zip(fractions.iter().copied()), lifetime_fraction);
        if ramps.coverage <= 0.0 {
            return;
        }
        let ages = (1.0 - Vec2::from(control.window).as_dvec2()) * dt;
        let interval = EmissionInterval { ages, motion: sprite.motion, change };
        let target_width = self.environment.camera.target_bounds.get_size().max_element();
        let is_large = sprite.encoded.instance.size.abs().max_element() > target_width;
        // The past of a stationary emitter is known, so each of its tiles can emit when the camera comes near.
        let has_tiles = is_large
            && sprite.motion.velocity == Vec2::ZERO
            && !(sprite.is_replayed || ramps.has_wrap || matches!(control.emission, Emission::Burst(_)));
        let (table, environment) = (self.ramps, self.environment);
        let get_limits = |sprite: &FrameSprite<'_, '_>| SpawnLimits {
            speed_fraction: get_max_speed_fraction(sprite, &change),
            lifetime_fraction,
            emitter_speed: sprite.motion.compute_max_speed(&sprite.encoded.instance),
            anticipates_camera: !has_tiles,
        };
        let area = if sprite.overlap == Overlap::Inside || (sprite.is_replayed && !is_large) {
            Some(EmissionArea::new(LOCAL_BOUNDS))
        } else if ramps.has_wrap {
            clip_to_target(sprite)
        } else if has_tiles {
            let find_area = |camera| {
                let compute_bounds = |&ramp_id: &u8| {
                    environment.compute_source_bounds(camera, &get_surroundings(), table, ramp_id, get_limits(sprite))
                };
                find_emission_area(
                    sprite,
                    ages.as_vec2(),
                    ramp_ids.iter().map(compute_bounds).fold(Bounds::EMPTY, Bounds::to_union),
                    true,
                )
            };
            let seconds = (ages.x - ages.y.max(0.0)).max(0.0) as f32;
            let areas = [&environment.previous_camera, &environment.camera].map(find_area);
            let area = settle_tile_backlogs(self.history, sprite, environment.camera.anchor, seconds, areas);
            while let Some((seconds, area)) = self.history.due_backlogs.pop() {
                let backlog = EmissionInterval {
                    ages: DVec2::new(ages.x + f64::from(seconds), ages.x),
                    motion: SpriteMotion { growth: Vec2::ZERO, ..sprite.motion },
                    change: Change::default(),
                };
                self.add_interval(sprite, anonymous_index, &ramps, backlog, area);
            }
            area
        } else {
            let limits = get_limits(sprite);
            let find_bounds = |&ramp_id: &u8| environment.find_source_bounds(&get_surroundings, table, ramp_id, limits);
            let source_bounds = ramp_ids.iter().map(find_bounds).fold(Bounds::EMPTY, Bounds::to_union);
            let area = find_emission_area(sprite, ages.as_vec2(), source_bounds, is_large);
            if area.is_none() && !sprite.is_replayed {
                let lineage_seconds = ramps.max_lineage_seconds.min(MAX_LIFETIME);
                self.deferred.defer_emission(
                    sprite,
                    anonymous_index,
                    (ages, lineage_seconds),
                    (&environment.camera, source_bounds),
                );
            }
            area
        };
        if let Some(area) = area {
            self.activate_ramps(ramp_ids.iter().copied(), lifetime_fraction);
            self.add_interval(sprite, anonymous_index, &ramps, interval, area);
        }
    }
}

impl EmitterCollector<'_> {
    #[inline]
    fn activate_ramps(&mut self, ramp_ids: impl Iterator<Item = u8>, lifetime_fraction: f32) {
        for ramp_id in ramp_ids.filter(|&ramp_id| self.ramps.get_record(ramp_id).parameters.lifetime > 0.0) {
            self.active_ramps.insert_ramp(self.ramps, ramp_id, lifetime_fraction);
        }
    }

    #[inline]
    fn push_emitter(&mut self, emitter: Emitter, max_count: f32, ramps: &RampSummary) {
        self.active_ramps.add_spawn_bound(max_count as u32, ramps.max_lifetime);
        self.list.max_spawn_count += f64::from(max_count);
        self.list.max_age = self.list.max_age.max(emitter.ages.x);
        self.list.emitters.push(emitter);
    }

    #[inline(always)]
    fn add_interval(
        &mut self,
        sprite: &mut FrameSprite<'_, '_>,
        anonymous_index: usize,
        ramps: &RampSummary,
        interval: EmissionInterval,
        area: EmissionArea,
    ) {
        let (clock, control) = (self.clock, sprite.control);
        let Some((ages, total_count, rate_change)) =
            integrate_rate(sprite, ramps, &interval, clock.get_max_spawn_age(ramps))
        else {
            return;
        };
        let is_whole = area.local_bounds == LOCAL_BOUNDS;
        let is_rectangle = matches!(sprite.source, SpriteSource::Shape(Shape::Rect | Shape::Line));
        let is_count_known = !area.is_clipped_to_target && (is_whole || is_rectangle);
        let area_fraction = area.local_bounds.get_size().element_product();
        let mut emitter = Emitter::default();
        let max_count;
        if is_count_known {
            let expected_count = (total_count * f64::from(area_fraction)).min(MAX_SPAWN_COUNT);
            let phase = self.history.get_phase_mut(control.id, anonymous_index, |key| clock.compute_phase(key, 0));
            // Most slow emitters spawn nothing in a frame.
            if *phase + (expected_count as f32) < 0.999 {
                *phase += expected_count as f32;
                return;
            }
            (emitter.expected_count, emitter.phase) = (expected_count as f32, phase.clamp(0.0, 1.0 - f32::EPSILON));
            // As in `get_spawn_count`. Its rounding errors are carried over too.
            let whole_count = emitter.expected_count as u32;
            let count = whole_count + (emitter.expected_count - whole_count as f32 + emitter.phase) as u32;
            *phase = (f64::from(*phase) + expected_count - f64::from(count)).clamp(-1.0, 2.0) as f32;
            if count == 0 {
                return;
            }
            (max_count, emitter.flags) = (count as f32, EMITTER_TOTAL_COUNT);
        } else {
            emitter.phase = clock.compute_phase(self.list.emitters.len() as u32, clock.frame_index);
            max_count =
                (total_count as f32 * (area_fraction / ramps.coverage).min(1.0)).min(MAX_SPAWN_COUNT as f32) + 1.0;
        }
        let Some(sprite_index) = sprite.upload_instance() else { return };
        divide_into_cells(&mut emitter, sprite, area, is_count_known);
        let is_by_density = control.emission == Emission::Density;
        if !is_count_known {
            let mean_weight = if is_by_density { ramps.mean_density / ramps.max_density } else { ramps.coverage };
            emitter.expected_count = (total_count.min(1e30) as f32) * emitter.cell_size.element_product() / mean_weight;
        }

        let (change, seconds) = (interval.change, (interval.ages.x - interval.ages.y) as f32);
        // A painted image supplies its own speed and direction.
        let word_scale = if matches!(sprite.source, SpriteSource::Image(_)) { 0.0 } else { 1.0 };
        let changes = [change.speed * word_scale, change.direction / 360.0 * word_scale, change.lifetime, change.reach];
        let emitter = Emitter {
            motion: interval.motion,
            ages,
            sprite_index,
            flags: emitter.flags | if is_by_density { EMITTER_BY_DENSITY } else { 0 },
            max_density: ramps.max_density,
            rate_change,
            speed_scale: control.reach.clamp(0.0, 1e6),
            value_age: (interval.ages.element_sum() / 2.0) as f32,
            value_rates: if seconds > 1e-12 { changes.map(|change| change / seconds) } else { [0.0; 4] },
            ..emitter
        };
        self.push_emitter(emitter, max_count, ramps);
    }
}

fn get_max_speed_fraction(sprite: &FrameSprite<'_, '_>, change: &Change) -> f32 {
    let is_image = matches!(sprite.source, SpriteSource::Image(_));
    let speed = if is_image { 1.0 } else { (sprite.encoded.speed + change.speed.abs() / 2.0).clamp(0.0, 1.0) };
    speed * (sprite.control.reach + change.reach.abs() / 2.0).clamp(0.0, 1e6)
}

/// Limits `interval` to the ages in `0..=max_age`. Returns those ages, the whole sprite's expected spawn count between
/// them, and the change of its rate as a multiple of the mean. Returns `None` if it spawns nothing.
#[inline(always)]
fn integrate_rate(
    sprite: &FrameSprite<'_, '_>,
    ramps: &RampSummary,
    interval: &EmissionInterval,
    max_age: f64,
) -> Option<(Vec2, f64, f32)> {
    let (instance, opacity) = (&sprite.encoded.instance, f64::from(sprite.encoded.instance.opacity));
    let ages = interval.ages.clamp(DVec2::ZERO, DVec2::splat(max_age));
    let (seconds, middle_age) = (ages.x - ages.y, ages.element_sum() / 2.0);
    let (rate, area_change) = match sprite.control.emission {
        Emission::Burst(count) => {
            return (interval.ages.x <= max_age).then(|| (Vec2::splat(ages.x as f32), f64::from(count) * opacity, 0.0));
        }
        _ if seconds <= 0.0 => return None,
        Emission::Rate(rate) => (f64::from(rate), 0.0),
        Emission::Density => {
            let size = SpriteMotion { spin: 0.0, ..interval.motion }
                .rewind_instance(instance, middle_age as f32)
                .size
                .as_dvec2();
            let size_change = interval.motion.growth.as_dvec2() * seconds;
            let mean_area = size.element_product() + size_change.element_product() / 12.0;
            (
                f64::from(ramps.mean_density) * mean_area.abs(),
                (size.x * size_change.y + size.y * size_change.x) / mean_area,
            )
        }
    };
    if interval.change.rate == 0.0 {
        let count = rate * opacity * seconds;
        return (count > 0.0).then(|| (ages.as_vec2(), count, area_change.clamp(-2.0, 2.0) as f32));
    }
    let slope = f64::from(interval.change.rate.clamp(-2.0, 2.0)) / (interval.ages.x - interval.ages.y);
    let middle_factor = 1.0 + slope * (interval.ages.element_sum() / 2.0 - middle_age);
    let count = rate * opacity * middle_factor * seconds;
    (count > 0.0)
        .then(|| (ages.as_vec2(), count, (slope * seconds / middle_factor + area_change).clamp(-2.0, 2.0) as f32))
}
