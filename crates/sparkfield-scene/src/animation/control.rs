//! Converts an animated control sprite's frame into sprites whose values change linearly.
//!
//! An emitter's frame is split at its keys, and wherever its values are not linear. Each slice is a sprite, so
//! every particle takes the values of its own spawn time at any frame rate. A solid's frame is split likewise.

use sparkfield::glam::Vec3;
use sparkfield::{Change, Collision, Control, Direction, Emission, Pose, Shape, Sprite, SpriteSource, Target};

use super::context::{EvaluationContext, TIME_EPSILON, derive_seed};
use super::sprite::{AnimatedSprite, BURST_DURATION, set_pose, transform_pose};
use super::transform::{Transform, compute_angle_difference};
use crate::diagnostics::limits::MAX_SPRITES;

/// How far a slice's values may be from the curves, in pixels, in degrees, and as a fraction of the value.
const POSITION_TOLERANCE: f32 = 0.05;
const ANGLE_TOLERANCE: f32 = 0.1;
const RELATIVE_TOLERANCE: f32 = 0.002;
/// Of the diameter of a ring's hole within one slice, in pixels.
const MAX_HOLE_CHANGE: f32 = 1.0;
/// A slice is not split below this length, nor below this fraction of its time before the frame's end.
const MIN_SLICE_SECONDS: f64 = 1.0 / 4096.0;
const MIN_SLICE_FRACTION: f64 = 1.0 / 512.0;
/// After this many slices, keys that are closer than that are passed over too.
const MAX_EXACT_SLICE_COUNT: u32 = 512;
/// The nodes of two-point Gauss quadrature. They are irrational, so no periodic motion looks linear at them.
const PROBE_FRACTIONS: [f64; 2] = [0.211_324_865_405_187_13, 0.788_675_134_594_812_9];

/// An emitter's values at one time.
#[derive(Clone, Copy)]
struct Sample {
    pose: Pose,
    degrees: f32,
    /// The speed, the lifetime and the reach.
    values: Vec3,
    hole: f32,
    /// Its spawn rate, apart from the ramp's density and its area.
    weight: f64,
}

impl Sample {
    fn get_area(&self) -> f64 {
        self.pose.size.as_dvec2().element_product()
    }

    fn lerp(&self, end: &Self, fraction: f64) -> Self {
        let pose = Pose {
            position: self.pose.position.lerp(end.pose.position, fraction),
            size: self.pose.size.lerp(end.pose.size, fraction as f32),
            rotation: self.pose.rotation
                + compute_angle_difference(self.pose.rotation, end.pose.rotation) * fraction as f32,
        };
        let degrees = self.degrees + (end.degrees - self.degrees) * fraction as f32;
        let weight = self.weight + (end.weight - self.weight) * fraction;
        Self { pose, degrees, values: self.values.lerp(end.values, fraction as f32), weight, ..*self }
    }

    fn has_same_pose(&self, other: &Self) -> bool {
        let (pose, other) = (self.pose, other.pose);
        pose.position.distance_squared(other.position) <= f64::from(POSITION_TOLERANCE).powi(2)
            && pose.size.abs_diff_eq(other.size, POSITION_TOLERANCE)
            && compute_angle_difference(pose.rotation, other.rotation).abs() <= ANGLE_TOLERANCE
    }

    fn is_near(&self, other: &Self) -> bool {
        let tolerances = RELATIVE_TOLERANCE * self.values.abs().max(Vec3::ONE);
        self.has_same_pose(other)
            && (self.degrees - other.degrees).abs() <= ANGLE_TOLERANCE
            && (self.values - other.values).abs().cmple(tolerances).all()
            && (self.weight - other.weight).abs() <= f64::from(RELATIVE_TOLERANCE) * self.weight.max(other.weight)
    }
}

/// An interval over which an emitter's values are linear.
#[derive(Clone, Copy)]
struct Slice {
    times: [f64; 2],
    ends: [Sample; 2],
    probes: [Sample; 2],
}

/// Appends the sprites of `animated`, the entry at `entry_index` of its group, for a frame that is not paused.
#[inline]
pub(super) fn append_control_sprites(
    animated: &AnimatedSprite,
    context: &EvaluationContext<'_>,
    entry_index: usize,
    sprites: &mut Vec<Sprite>,
) {
    let Target::Control(control) = &animated.template.target else { return };
    let (start, end) = (animated.timing.start, animated.get_end_time(context));
    let times = [context.emission_time.max(start), context.end_time.min(end)];
    if times[0] >= times[1] {
        return;
    }
    let id = derive_seed(context.id, !(entry_index as u64)).max(1);
    let is_burst = matches!(control.emission, Emission::Burst(_));
    let is_burst_frame = is_burst && times[0] == start;
    let is_static = animated.constant_pose.is_some() && animated.tracks.is_empty() && animated.flipbooks.is_empty();
    let collides = control.collision != Collision::None;
    let mut writer =
        SliceWriter { animated, context, id, collides, sprites, scratch: None, first_slice: None, slice_count: 0 };
    if is_static && context.constant_state.is_some() {
        writer.append_sprite(times, times[0], is_burst_frame);
        return;
    }
    let emits = control.red != 0 || matches!(animated.template.source, SpriteSource::Image(_));
    if is_burst_frame {
        // It has a short duration, so that a velocity can be measured over it.
        let burst_times = [start, end.min(start + BURST_DURATION)];
        let ends = writer.sample_ends(burst_times);
        let is_whole = times[1] <= burst_times[1];
        if let Some(sprite) = writer.append_sprite(burst_times, start + TIME_EPSILON, true) {
            let is_smooth =
                animated.find_next_key(start + TIME_EPSILON).min(context.find_next_key(start + TIME_EPSILON))
                    >= burst_times[1];
            set_motion(sprite, if is_smooth { ends } else { [ends[0]; 2] }, Change::default());
            get_control_mut(sprite).layers &= if is_whole { u8::MAX } else { 0 };
        }
        if is_whole {
            return;
        }
    }
    let frame_times = [times[0].max(context.start_time), times[1]];
    let has_fields = match emits && !is_burst {
        true => writer.append_slices(times),
        false => collides && writer.append_slices(frame_times),
    };
    if !has_fields {
        writer.append_steering_sprite(frame_times);
    }
}

struct SliceWriter<'a> {
    animated: &'a AnimatedSprite,
    context: &'a EvaluationContext<'a>,
    id: u64,
    collides: bool,
    sprites: &'a mut Vec<Sprite>,
    /// The sprite on which tracks are evaluated.
    scratch: Option<Sprite>,
    /// It is held back, because it also steers if it is the only one.
    first_slice: Option<Slice>,
    slice_count: u32,
}

impl SliceWriter<'_> {
    fn sample_values(&mut self, time: f64) -> Sample {
        let (animated, state) = (self.animated, self.context.get_state(time));
        let mut sprite = &animated.template;
        if !animated.tracks.is_empty() {
            let scratch = self.scratch.get_or_insert_with(|| animated.template.clone());
            animated.tracks.iter().for_each(|(curve, setter)| setter(scratch, curve.evaluate(time)));
            sprite = scratch;
        }
        let Target::Control(control) = &sprite.target else { unreachable!("the template is a control sprite") };
        let transform = if sprite.fixed_to_view { &Transform::IDENTITY } else { &state.transform };
        let pose = transform_pose(transform, animated.evaluate_pose(time));
        let hole = if let SpriteSource::Shape(Shape::Ring { hole }) = sprite.source { hole } else { 0.0 };
        Sample {
            pose,
            degrees: if let Direction::Angle(degrees) = control.direction { degrees } else { 0.0 },
            values: Vec3::new(control.speed, control.lifetime, transform.scale),
            hole,
            weight: compute_weight(sprite) * f64::from(state.intensity.max(0.0)),
        }
    }

    fn sample_ends(&mut self, [start, end]: [f64; 2]) -> [Sample; 2] {
        [self.sample_values(start + TIME_EPSILON), self.sample_values((end - TIME_EPSILON).max(start + TIME_EPSILON))]
    }

    /// Returns the end of the smooth interval that begins at `time`, up to `end`.
    fn find_smooth_end(&self, time: f64, end: f64) -> f64 {
        let after = time + 2.0 * TIME_EPSILON;
        let key = self.animated.find_next_key(after).min(self.context.find_next_key(after)).max(after);
        if key < end - 2.0 * TIME_EPSILON { key } else { end }
    }

    /// A frame that already has the maximum number of sprites gets no more slices.
    fn get_min_slice_seconds(&self, time: f64) -> f64 {
        if self.sprites.len() >= MAX_SPRITES {
            return f64::INFINITY;
        }
        MIN_SLICE_SECONDS.max((self.context.end_time - time) * MIN_SLICE_FRACTION)
    }

    /// Returns true if the slices also steer and collide: if they are a solid's, or if there is only one.
    fn append_slices(&mut self, times: [f64; 2]) -> bool {
        let mut start = times[0];
        while start < times[1] {
            let mut end = self.find_smooth_end(start, times[1]);
            if self.slice_count >= MAX_EXACT_SLICE_COUNT || self.sprites.len() >= MAX_SPRITES {
                end = end.max(start + self.get_min_slice_seconds(start)).min(times[1]);
            }
            let ends = self.sample_ends([start, end]);
            self.bisect_interval([start, end], ends);
            start = end;
        }
        self.first_slice.take().inspect(|slice| self.append_slice(slice, true)).is_some() || self.collides
    }

    fn bisect_interval(&mut self, times: [f64; 2], ends: [Sample; 2]) {
        let [start, end] = times;
        let probes = PROBE_FRACTIONS.map(|fraction| self.sample_values(start + (end - start) * fraction));
        let is_linear = (0..2).all(|index| probes[index].is_near(&ends[0].lerp(&ends[1], PROBE_FRACTIONS[index])));
        // The library does not interpolate a ring's hole.
        let hole_change = (ends[1].hole - ends[0].hole).abs() * ends[1].pose.size.max_element();
        if (!is_linear || hole_change > MAX_HOLE_CHANGE) && end - start > self.get_min_slice_seconds(end) {
            let middle_time = start.midpoint(end);
            let middle = self.sample_values(middle_time);
            self.bisect_interval([start, middle_time], [ends[0], middle]);
            return self.bisect_interval([middle_time, end], [middle, ends[1]]);
        }
        let slice = Slice { times, ends, probes };
        self.slice_count += 1;
        if self.slice_count == 1 {
            self.first_slice = Some(slice);
        } else {
            self.first_slice
                .take()
                .into_iter()
                .chain([slice])
                .for_each(|slice| self.append_slice(&slice, self.collides));
        }
    }

    fn append_slice(&mut self, &Slice { times, ends, probes }: &Slice, steers: bool) {
        let Some(sprite) = self.append_sprite(times, times[0].midpoint(times[1]), false) else { return };
        // The library takes the area to be that of a linearly changing size, so the opacity makes up the difference.
        let has_density = get_control_mut(sprite).emission == Emission::Density;
        let get_area = |sample: &Sample| if has_density { sample.get_area() } else { 1.0 };
        let total: f64 = probes.iter().map(|probe| probe.weight * get_area(probe)).sum();
        let linear_area: f64 =
            PROBE_FRACTIONS.iter().map(|&fraction| get_area(&ends[0].lerp(&ends[1], fraction))).sum();
        let correction = total / linear_area / compute_weight(sprite);
        if correction.is_finite() && (correction - 1.0).abs() > 1e-7 {
            match &mut get_control_mut(sprite).emission {
                Emission::Rate(rate) => *rate *= correction as f32,
                _ => sprite.opacity *= correction as f32,
            }
        }
        let (value_change, weight_sum) = (ends[1].values - ends[0].values, ends[0].weight + ends[1].weight);
        let change = Change {
            rate: if weight_sum > 0.0 { (2.0 * (ends[1].weight - ends[0].weight) / weight_sum) as f32 } else { 0.0 },
            speed: value_change.x,
            direction: ends[1].degrees - ends[0].degrees,
            lifetime: value_change.y,
            reach: value_change.z,
        };
        set_motion(sprite, ends, change);
        get_control_mut(sprite).layers &= if steers { u8::MAX } else { 0 };
    }

    /// Appends a sprite that steers over `times` from its last pose, and does not emit.
    fn append_steering_sprite(&mut self, times: [f64; 2]) {
        let end = self.sample_values(times[1] - TIME_EPSILON);
        if let Some(sprite) = self.append_sprite(times, times[0].midpoint(times[1]), false) {
            set_motion(sprite, [end; 2], Change::default());
            get_control_mut(sprite).emission = Emission::Rate(0.0);
        }
    }

    /// Appends the sprite with its values at `sample_time`, and a window of `times`.
    #[inline]
    fn append_sprite(&mut self, times: [f64; 2], sample_time: f64, is_burst_frame: bool) -> Option<&mut Sprite> {
        let context = self.context;
        let to_frame_fraction =
            |time: f64| ((time - context.start_time) / (context.end_time - context.start_time)) as f32;
        let mut window = times.map(to_frame_fraction);
        if is_burst_frame {
            // Rounding must not make a burst's window empty.
            window[0] = window[0].min(0.9999);
            window[1] = window[1].max(window[0] + 1e-5);
        } else if window[0] >= window[1] {
            return None;
        }
        let sprite = self.animated.append_sprite(
            context,
            sample_time,
            &context.get_state(sample_time),
            is_burst_frame,
            self.sprites,
        )?;
        let pose_in_view = sprite.fixed_to_view.then(|| sprite.get_pose());
        let control = get_control_mut(sprite);
        (control.window, control.id) = (window, self.id);
        // It moves through the world with the camera.
        control.from = pose_in_view;
        Some(sprite)
    }
}

fn get_control_mut(sprite: &mut Sprite) -> &mut Control {
    let Target::Control(control) = &mut sprite.target else { unreachable!("the template is a control sprite") };
    control
}

/// Returns the factor of a sprite's spawn rate that its animation can change, apart from its area.
fn compute_weight(sprite: &Sprite) -> f64 {
    let factor = match (&sprite.target, &sprite.source) {
        (Target::Control(Control { emission: Emission::Rate(rate), .. }), _) => *rate,
        (_, SpriteSource::Shape(shape)) => shape.get_coverage(),
        _ => 1.0,
    };
    f64::from(sprite.opacity) * f64::from(factor)
}

/// Gives `sprite` the poses of `ends` at the ends of its window.
fn set_motion(sprite: &mut Sprite, ends: [Sample; 2], change: Change) {
    // The library skips a sprite whose size is 0.
    let min_size = 1e-3 * sprite.size;
    let [start, end] = ends.map(|Sample { pose, .. }| Pose { size: pose.size.max(min_size), ..pose });
    set_pose(sprite, end);
    let is_moving = start != end || sprite.fixed_to_view;
    let control = get_control_mut(sprite);
    control.from = is_moving.then_some(start);
    control.change = (is_moving || change != Change::default()).then_some(change);
}
