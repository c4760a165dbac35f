//! Warnings for entries that load but have no visible result.

use sparkfield::{Look, Picture, Ramp, SpriteSource, decode_speed};

use super::active_interval::ActiveInterval;
use crate::animation::{AnimatedSprite, NestedEffect, Timing};
use crate::format::{Animated, BlendName, CollisionName, EffectDef, EmitterDef, RampRef, SpriteDef, TargetName};

/// The key to report at, the message and the hint.
pub(super) type Warning = (&'static str, &'static str, &'static str);

const EMPTY_INTERVAL: Warning =
    ("end", "`end` is not greater than `start`", "`end` is a time, not a duration: set it after `start`");

const AFTER_FRAGMENT: Warning =
    ("start", "`start` is not less than the emitter's `lifetime`", "times are relative to the fragment's spawn");
const ZERO_LIFETIME: Warning =
    ("lifetime", "this ramp's `lifetime` is 0, so its particles die at spawn", "use a `lifetime` above 0");

/// Each is reported if `particles.physics` has its key.
pub(super) const IGNORED_PHYSICS_KEYS: [Warning; 3] = [
    ("name", "`name` has no effect in `physics`", "remove it; these ramps are named by their ids"),
    ("red", "`red` has no effect in `physics`", "remove it; `physics` applies to every id"),
    ("colors", "`colors` has no effect in `physics`", "remove it; the colours come from the `lut` or the palette"),
];

/// Creates the warning for a key that is 0 throughout an [`ActiveInterval`].
macro_rules! zero_warning {
    ($key:literal, $subject:literal) => {
        (
            $key,
            concat!($subject, " for as long as it plays"),
            "increase it; keyframe times are not relative to `start`, so use `delay` to shift them",
        )
    };
}

fn find_first_warning(checks: impl IntoIterator<Item = (bool, Warning)>) -> Option<Warning> {
    checks.into_iter().find_map(|(is_triggered, warning)| is_triggered.then_some(warning))
}

pub(super) fn check_physics(ramp: &Ramp) -> Option<Warning> {
    (ramp.lifetime == 0.0).then_some(ZERO_LIFETIME)
}

pub(super) fn check_ramp(ramp: &Ramp) -> Option<Warning> {
    let occludes = match &ramp.look {
        Look::Pixel => true,
        Look::Disc { additive } => !additive,
        Look::Quad(flipbook) => !flipbook.additive,
        _ => false,
    };
    let iter_colors = || ramp.colors.stops.iter().map(|stop| stop.color.0);
    let is_transparent = iter_colors().all(|[.., alpha]| alpha == 0.0);
    let is_black = ramp.intensity == 0.0 || iter_colors().all(|[red, green, blue, _]| red + green + blue == 0.0);
    let black_help = "blending is additive, so use a brighter colour, or `look = \"pixel\"` for opaque particles";
    // An invisible particle can still spawn children or distort the image.
    let is_visual_only = ramp.child.is_none() && ramp.distortion == 0.0;
    find_first_warning([
        (ramp.lifetime == 0.0, ZERO_LIFETIME),
        (
            is_visual_only && is_transparent,
            ("colors", "every colour of this ramp is transparent", "alpha is the last component: #rrggbbaa"),
        ),
        (
            is_visual_only && is_black && !occludes,
            ("colors", "this ramp adds only black, which is invisible", black_help),
        ),
    ])
}

/// `stop_time` is the time at which the sprite's group is stopped.
pub(super) fn check_sprite(def: &SpriteDef, sprite: &AnimatedSprite, stop_time: f64) -> Option<Warning> {
    let frames = match &sprite.template.source {
        SpriteSource::Shape(_) => &[],
        SpriteSource::Image(first_frame) | SpriteSource::Mask(first_frame) => {
            let flipbook = sprite.flipbooks.iter().find(|flipbook| flipbook.frames[0] == *first_frame);
            flipbook.map_or(std::slice::from_ref(first_frame), |flipbook| &flipbook.frames)
        }
    };
    let is_mask = matches!(sprite.template.source, SpriteSource::Mask(_));
    let is_blank = is_mask && frames.iter().all(|frame| frame.get_mask_mean() == 0.0);
    let (is_control, Timing { start, finish, .. }) = (def.target == TargetName::Control, sprite.timing);
    // Before time 0, only a control sprite has a lasting effect.
    let start = if is_control || def.repeat.is_some() { start } else { start.max(0.0) };
    let end = match def.burst {
        Some(_) if def.end.is_none() => start,
        _ if sprite.ends_on_stop() => finish.min(stop_time),
        _ => finish,
    };
    let interval = ActiveInterval { start, end: end.max(start) };
    let is_scene = def.target == TargetName::Scene;
    let has_zero_strength = def
        .strength
        .as_ref()
        .is_some_and(|strength| interval.holds_throughout(strength, |value| value.x == 0.0 && value.y == 0.0));
    let warning = find_first_warning([
        (def.end.is_some_and(|end| end <= def.start), EMPTY_INTERVAL),
        (def.start >= stop_time, AFTER_FRAGMENT),
        (finish <= start, ("start", "this sprite ends before time 0", "increase its `start` and `end`")),
        (interval.has_zero_component(&def.opacity), zero_warning!("opacity", "this sprite's `opacity` is 0")),
        (
            def.size.as_ref().is_some_and(|size| interval.has_zero_component(size)),
            zero_warning!("size", "this sprite's `size` has zero area"),
        ),
        (interval.has_zero_component(&def.scale), zero_warning!("scale", "this sprite's `scale` is 0")),
        (interval.has_zero_component(&def.width), zero_warning!("width", "this wave's `width` is 0")),
        (
            def.target == TargetName::Distortion && has_zero_strength,
            zero_warning!("strength", "this sprite's `strength` is 0"),
        ),
        (
            is_scene && interval.holds_throughout(&def.tint, |tint| tint.w == 0.0),
            zero_warning!("tint", "this sprite's `tint` has alpha 0"),
        ),
        (
            def.additive && interval.holds_throughout(&def.tint, |tint| tint.truncate().max_element() == 0.0),
            zero_warning!("tint", "this additive sprite's `tint` is black"),
        ),
        (
            def.additive && interval.has_zero_component(&def.intensity),
            zero_warning!("intensity", "this additive sprite's `intensity` is 0"),
        ),
        (is_blank, ("mask", "this mask is all transparent or all black", "paint the region that it should affect")),
    ]);
    let control_images = if is_mask { &[] } else { frames };
    warning.or_else(|| is_control.then(|| check_control(def, control_images, interval))?).filter(|_| !def.hidden)
}

fn check_control(def: &SpriteDef, control_images: &[Picture], interval: ActiveInterval) -> Option<Warning> {
    let has_count = def.rate.is_some() || def.burst.is_some();
    let has_side_effect = def.collision != CollisionName::None || def.blend == BlendName::Replace;
    let emits = match control_images {
        [] => def.ramp.as_ref().is_some_and(|ramp| *ramp != RampRef::Id(0)),
        frames => frames.iter().any(|frame| frame.get_emitting_fraction() > 0.0),
    };
    if emits {
        // A burst spawns only at its start, even if the sprite steers for longer.
        let interval = if def.burst.is_some() { ActiveInterval { end: interval.start, ..interval } } else { interval };
        return find_first_warning([
            (
                def.burst == Some(0.0),
                ("burst", "this emitter's particle count is 0", "use a count above 0, or set `hidden = true`"),
            ),
            (
                def.rate.as_ref().is_some_and(|rate| interval.has_zero_component(rate)),
                zero_warning!("rate", "this emitter's particle count is 0"),
            ),
            (
                interval.has_zero_component(&def.opacity),
                ("opacity", "this burst's `opacity` is 0 at its `start`", "a burst spawns only then, so increase it"),
            ),
            (interval.has_zero_component(&def.lifetime), zero_warning!("lifetime", "this sprite's `lifetime` is 0")),
        ]);
    }
    let has_zero_force = interval.has_zero_component(&def.force);
    let zero_force_warning = zero_warning!("force", "this sprite only accelerates particles, and its `force` is 0");
    if control_images.is_empty() {
        let help = "add a `ramp` to emit, or a `speed` to steer";
        return find_first_warning([
            (has_count, ("ramp", "this emitter has no ramp, so it emits nothing", "add `ramp = \"name\"`")),
            (
                !has_side_effect && interval.has_zero_component(&def.speed),
                ("shape", "this sprite neither emits nor steers", help),
            ),
            (!has_side_effect && has_zero_force && !can_damp(&def.speed), zero_force_warning),
        ]);
    }
    let mut texels = control_images.iter().flat_map(Picture::iter_texels).filter(|texel| texel[3] > 0).peekable();
    let key = if def.flow.is_some() { "flow" } else { "image" };
    if texels.peek().is_none() {
        return Some((
            key,
            "this image's alpha is 0 everywhere, so it has no effect",
            "paint the region that it should affect opaque",
        ));
    }
    let speeds = texels.map(|texel| decode_speed(f32::from(texel[1]) / 65535.0));
    let (damps, accelerates) = speeds
        .fold((false, false), |(damps, accelerates), speed| (damps || speed < -1e-4, accelerates || speed > 1e-4));
    let help = "paint R above 0 where it should emit, or use the image as a `mask` with a `ramp`";
    find_first_warning([
        (
            has_count || !(has_side_effect || damps || accelerates),
            (key, "this image's R is 0 everywhere, so it emits nothing", help),
        ),
        (!has_side_effect && !damps && has_zero_force, zero_force_warning),
    ])
}

fn can_damp(speed: &Animated<f64>) -> bool {
    match speed {
        Animated::Fixed(speed) => *speed < 0.0,
        Animated::Keyed(keyframes) => keyframes.keys.iter().any(|key| key.1 < 0.0),
    }
}

/// `stop_time` is the time at which the effect's parent group is stopped.
pub(super) fn check_effect(def: &EffectDef, effect: &NestedEffect, stop_time: f64) -> Option<Warning> {
    let (timing, group) = (effect.timing, &effect.group);
    let end = timing.finish.min(stop_time + group.post_stop_duration / def.time_scale);
    let interval = ActiveInterval { start: timing.start, end: end.max(timing.start) };
    let mut nested_timings = (group.sprites.iter().map(|sprite| sprite.timing))
        .chain(group.effects.iter().map(|effect| effect.timing))
        .chain(group.emitters.iter().map(|emitter| emitter.timing));
    let local_stop_time = (timing.end.min(stop_time) - timing.start) * def.time_scale;
    find_first_warning([
        (def.end.is_some_and(|end| end <= def.start), EMPTY_INTERVAL),
        (def.start >= stop_time, AFTER_FRAGMENT),
        (group.max_sprite_count == 0.0, ("name", "this effect has no sprites", "add a [[sprite]] to its file")),
        (
            nested_timings.all(|nested| nested.start >= local_stop_time),
            ("end", "this effect is stopped before any of its entries starts", "increase `end`, or start them earlier"),
        ),
        (interval.has_zero_component(&def.scale), zero_warning!("scale", "this effect's `scale` is 0")),
        (interval.has_zero_component(&def.intensity), zero_warning!("intensity", "this effect's `intensity` is 0")),
    ])
    .filter(|_| !def.hidden)
}

pub(super) fn check_emitter(def: &EmitterDef) -> Option<Warning> {
    let is_empty = def.sprite.is_empty() && def.effect.is_empty();
    // The first fragment of a `rate` spawns after half an interval.
    let duration = def.end.or(def.repeat.map(|interval| def.start + interval)).map_or(f64::MAX, |end| end - def.start);
    find_first_warning([
        (def.end.is_some_and(|end| end <= def.start), EMPTY_INTERVAL),
        (
            def.burst == 0 && def.rate * duration <= 0.5,
            ("rate", "this emitter spawns no fragments", "increase `burst` or `rate`"),
        ),
        (
            is_empty,
            ("sprite", "this emitter's fragments have no sprites or effects", "add an [[emitter.sprite]] below it"),
        ),
    ])
    .filter(|_| !def.hidden)
}
