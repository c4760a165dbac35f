//! Converts a `[[sprite]]` to an [`AnimatedSprite`].

use sparkfield::glam::{DVec2, DVec4, Vec2};
use sparkfield::{
    Collision, Color, Control, Direction, Distortion, Emission, Glass, Picture, Scenery, Shape, Sprite, SpriteSource,
    Target, Warp,
};

use super::clips::{ChannelUsage, Clip};
use super::context::LoadContext;
use super::ramp_ids::{RampMapper, resolve_ramp_id};
use crate::animation::{AnimatedSprite, BURST_DURATION, Curve, FlipbookTrack, Interpolable, Motion, Setter, Timing};
use crate::diagnostics::Error;
use crate::format::{
    Animated, CollisionName, DirectionDef, EncodingName, Pair, ShapeName, SpannedValue, SpriteDef, TargetName,
};

/// The side length of a shape with no `size`, in pixels.
const DEFAULT_SHAPE_SIZE: f32 = 32.0;
/// The offset of a distortion sprite with no `strength`, in pixels.
const DEFAULT_STRENGTH: f32 = 4.0;

/// Creates a [`Setter`] that applies if the sprite's `field` matches `pattern`.
macro_rules! create_setter {
    ($field:ident: $pattern:pat, |$value:ident| $assignment:expr) => {
        |sprite, $value| {
            if let $pattern = &mut sprite.$field {
                $assignment
            }
        }
    };
}

impl LoadContext<'_> {
    pub(super) fn load_sprite(
        &mut self,
        def: &SpriteDef,
        node: SpannedValue<'_>,
        ramps: &mut RampMapper<'_>,
    ) -> Result<AnimatedSprite, Error> {
        check_conflicting_keys(def, node)?;
        let local_id =
            def.ramp.as_ref().map_or(Ok(0), |ramp| resolve_ramp_id(ramp, ramps.scheme, node.get_or_self("ramp")))?;
        let red = ramps.map_id(local_id, &mut self.cache.allocator, node.get_or_self("ramp"))?;
        let mut flipbooks = Vec::new();
        let source = self.load_source(def, node, local_id, ramps, &mut flipbooks)?;
        let target = match def.target {
            TargetName::Control => create_control(def, red).into(),
            TargetName::Distortion => create_distortion(def).into(),
            TargetName::Scene => Scenery { additive: def.additive, smooth: def.smooth, ..Scenery::default() }.into(),
            TargetName::Glass => Target::from(self.load_glass(def, node, &source, &mut flipbooks)?),
        };
        let default_size = match (&source, &target) {
            (SpriteSource::Image(image) | SpriteSource::Mask(image), _)
            | (_, Target::Glass(Glass { mask: Some(image), .. } | Glass { beauty: Some(image), .. })) => {
                image.size().as_vec2()
            }
            _ => Vec2::splat(DEFAULT_SHAPE_SIZE),
        };
        let (flip_x, flip_y, fixed_to_view) = (def.flip_x, def.flip_y, def.fixed_to_view);
        let duration =
            def.fade.or(def.burst.filter(|_| def.end.is_none()).map(|_| BURST_DURATION)).unwrap_or(f64::INFINITY);
        let mut animated = AnimatedSprite {
            timing: Timing::new(def.start, def.end, def.repeat, def.hidden, duration, 0.0),
            template: Sprite {
                flip_x,
                flip_y,
                fixed_to_view,
                ..Sprite::new(source, DVec2::ZERO, default_size, target)
            },
            motion: Motion {
                position: (&def.position).into(),
                rotation: (&def.rotation).into(),
                velocity: def.velocity.into(),
                spin: def.spin,
                start: def.start,
            },
            size: def
                .size
                .as_ref()
                .map_or(Curve::from_constant(default_size.as_dvec2().to_array().to_vector()), Curve::from),
            scale: (&def.scale).into(),
            constant_pose: None,
            tracks: Vec::new(),
            flipbooks,
            expansion_rate: def.expand,
            fade_rate: def.fade.map_or(0.0, f64::recip),
            scroll: def.scroll.into(),
        };
        let is_static = animated.motion.is_constant() && animated.size.is_constant() && animated.scale.is_constant();
        animated.constant_pose = is_static.then(|| animated.evaluate_pose(0.0));
        add_tracks(&mut animated, def);
        Ok(animated)
    }

    fn load_source(
        &mut self,
        def: &SpriteDef,
        node: SpannedValue<'_>,
        local_id: u8,
        ramps: &mut RampMapper<'_>,
        flipbooks: &mut Vec<FlipbookTrack>,
    ) -> Result<SpriteSource, Error> {
        let has_offsets = matches!(def.target, TargetName::Distortion | TargetName::Glass);
        let image_usage =
            if has_offsets && def.encoding == EncodingName::Rg { ChannelUsage::Offsets } else { ChannelUsage::Raw };
        let channel_images = [(&def.image, "image", image_usage), (&def.flow, "flow", ChannelUsage::Flow)];
        if let Some((Some(image), key, usage)) = channel_images.into_iter().find(|(image, ..)| image.is_some()) {
            let node = node.get_or_self(key);
            let clip = self.load_mapped_clip(image, usage, node, |context, frames| match def.target {
                TargetName::Control => ramps.remap_frames(frames, local_id, &mut context.cache.allocator, node),
                _ => Ok(frames.clone()),
            })?;
            return Ok(SpriteSource::Image(add_flipbook(clip, FlipbookTrack::get_main_image, flipbooks)));
        }
        if let (Some(mask), None | Some(ShapeName::Haze)) = (&def.mask, def.shape) {
            let clip = self.load_clip(mask, ChannelUsage::Raw, node.get_or_self("mask"))?;
            return Ok(SpriteSource::Mask(add_flipbook(clip, FlipbookTrack::get_main_image, flipbooks)));
        }
        Ok(SpriteSource::Shape(match def.shape {
            Some(ShapeName::Rect | ShapeName::Wave | ShapeName::Haze) => Shape::Rect,
            Some(ShapeName::Disc) => Shape::Disc,
            Some(ShapeName::Ring) => Shape::Ring { hole: 0.0 },
            Some(ShapeName::Cone) => Shape::Cone,
            Some(ShapeName::Line) => Shape::Line,
            None => {
                let help = "add a `shape` such as \"disc\", an `image` or a `mask`";
                return Err(node.create_error("this sprite has neither an image nor a shape", help));
            }
        }))
    }

    fn load_glass(
        &mut self,
        def: &SpriteDef,
        node: SpannedValue<'_>,
        source: &SpriteSource,
        flipbooks: &mut Vec<FlipbookTrack>,
    ) -> Result<Glass, Error> {
        let mut glass = Glass { encoding: def.encoding.into(), ..Glass::default() };
        if let Some(mask) = def.mask.as_ref().filter(|_| !matches!(source, SpriteSource::Mask(_))) {
            let clip = self.load_clip(mask, ChannelUsage::Raw, node.get_or_self("mask"))?;
            glass.mask = Some(add_flipbook(clip, |sprite| get_glass_mut(sprite)?.mask.as_mut(), flipbooks));
        }
        if let Some(beauty) = &def.beauty {
            let clip = self.load_clip(beauty, ChannelUsage::Raw, node.get_or_self("beauty"))?;
            glass.beauty = Some(add_flipbook(clip, |sprite| get_glass_mut(sprite)?.beauty.as_mut(), flipbooks));
        }
        Ok(glass)
    }
}

fn get_glass_mut(sprite: &mut Sprite) -> Option<&mut Glass> {
    if let Target::Glass(glass) = &mut sprite.target { Some(glass) } else { None }
}

/// Returns the first frame of `clip`. If it has more, adds a track that animates the image chosen by `select_image`.
fn add_flipbook(
    clip: Clip,
    select_image: fn(&mut Sprite) -> Option<&mut Picture>,
    flipbooks: &mut Vec<FlipbookTrack>,
) -> Picture {
    let (first, Clip { frames, end_times, looping }) = (clip.frames[0].clone(), clip);
    if frames.len() > 1 {
        flipbooks.push(FlipbookTrack { frames, end_times, looping, select_image });
    }
    first
}

fn check_conflicting_keys(def: &SpriteDef, node: SpannedValue<'_>) -> Result<(), Error> {
    if matches!(def.shape, Some(ShapeName::Wave | ShapeName::Haze)) && def.target != TargetName::Distortion {
        return Err(node.get_or_self("shape").create_error(
            "the shapes \"wave\" and \"haze\" require the distortion target",
            "set `target = \"distortion\"`",
        ));
    }
    let has_separate_mask = def.target == TargetName::Glass || def.shape == Some(ShapeName::Haze);
    let source_keys: &[&str] =
        if has_separate_mask { &["shape", "image"] } else { &["shape", "image", "mask", "flow"] };
    for exclusive_keys in [source_keys, &["rate", "burst"]] {
        let mut present_keys = exclusive_keys.iter().filter(|key| node.get(key).is_some());
        if let (Some(first), Some(second)) = (present_keys.next(), present_keys.next()) {
            let message = format!("this sprite has both `{first}` and `{second}`");
            return Err(node.get_or_self(second).create_error(message, "remove one of them, or use two sprites"));
        }
    }
    Ok(())
}

fn create_control(def: &SpriteDef, red: u8) -> Control {
    Control {
        red,
        direction: match def.direction {
            DirectionDef::Named(word) => word.into(),
            DirectionDef::Angle(_) => Direction::Angle(0.0),
        },
        emission: def.burst.map_or(Emission::Density, |count| Emission::Burst(count as f32)),
        blend: def.blend.into(),
        layers: def.layers.iter().fold(0, |bits, layer| bits | 1 << layer),
        collision: match def.collision {
            CollisionName::None => Collision::None,
            CollisionName::Kill => Collision::Kill,
            CollisionName::Solid => Collision::Solid { bounce: 0.0, friction: 0.0 },
        },
        ..Control::default()
    }
}

fn create_distortion(def: &SpriteDef) -> Distortion {
    let warp = match def.shape {
        Some(ShapeName::Wave) => Warp::Wave { radius: 0.0, width: 0.0 },
        Some(ShapeName::Haze) => Warp::Haze { scale: 0.0, scroll: Vec2::ZERO },
        _ => Warp::Map(def.encoding.into()),
    };
    Distortion { warp, strength: Vec2::splat(DEFAULT_STRENGTH), depth: None }
}

/// Writes the initial value of every animatable key into the template, and adds a track for each that is keyframed.
///
/// Values are clamped to their ranges here, because an easing may overshoot its keys.
#[rustfmt::skip] // Laid out as a table of keys.
fn add_tracks(animated: &mut AnimatedSprite, def: &SpriteDef) {
    use Collision::Solid;
    let angle = if let DirectionDef::Angle(angle) = &def.direction { Some(angle) } else { None };
    let numbers: [(Option<&Animated<f64>>, Setter); 16] = [
        (Some(&def.opacity), |sprite, value| sprite.opacity = to_fraction(value)),
        (Some(&def.hole), create_setter!(source: SpriteSource::Shape(Shape::Ring { hole }),
            |value| *hole = to_fraction(value).min(0.999))),
        (Some(&def.speed), create_setter!(target: Target::Control(control),
            |value| control.speed = to_scalar(value).clamp(-1.0, 1.0))),
        (angle, create_setter!(target: Target::Control(control),
            |value| control.direction = Direction::Angle(to_scalar(value)))),
        (Some(&def.force), create_setter!(target: Target::Control(control),
            |value| control.force = to_non_negative(value))),
        (Some(&def.lifetime), create_setter!(target: Target::Control(control),
            |value| control.lifetime = to_non_negative(value).min(32.0))),
        (def.rate.as_ref(), create_setter!(target: Target::Control(control),
            |value| control.emission = Emission::Rate(to_non_negative(value)))),
        (Some(&def.bounce), create_setter!(target: Target::Control(Control { collision: Solid { bounce, .. }, .. }),
            |value| *bounce = to_fraction(value))),
        (Some(&def.friction), create_setter!(target: Target::Control(Control { collision: Solid { friction, .. }, .. }),
            |value| *friction = to_fraction(value))),
        (Some(&def.radius), create_setter!(
            target: Target::Distortion(Distortion { warp: Warp::Wave { radius, .. }, .. }),
            |value| *radius = to_non_negative(value))),
        (Some(&def.width), create_setter!(target: Target::Distortion(Distortion { warp: Warp::Wave { width, .. }, .. }),
            |value| *width = to_non_negative(value))),
        (Some(&def.ripple), create_setter!(
            target: Target::Distortion(Distortion { warp: Warp::Haze { scale, .. }, .. }),
            |value| *scale = to_scalar(value).max(0.1))),
        (def.depth.as_ref(), create_setter!(target: Target::Distortion(distortion),
            |value| distortion.depth = Some(to_scalar(value)))),
        (def.depth.as_ref(), create_setter!(
            target: Target::Scene(Scenery { depth, .. }) | Target::Glass(Glass { depth, .. }),
            |value| *depth = to_scalar(value))),
        (Some(&def.intensity), create_setter!(target: Target::Scene(scenery),
            |value| scenery.intensity = to_non_negative(value))),
        (Some(&def.frost), create_setter!(target: Target::Glass(glass), |value| glass.frost = to_non_negative(value))),
    ];
    let pairs: [(Option<&Animated<Pair>>, Setter); 2] = [
        (def.strength.as_ref(), create_setter!(
            target: Target::Distortion(Distortion { strength, .. }) | Target::Glass(Glass { strength, .. }),
            |value| *strength = to_vec2(value))),
        (Some(&def.parallax), create_setter!(target: Target::Scene(scenery),
            |value| scenery.parallax = to_vec2(value))),
    ];
    let tint: Setter = create_setter!(target: Target::Scene(Scenery { tint, .. }) | Target::Glass(Glass { tint, .. }),
        |value| *tint = to_color(value));

    let numbers = numbers.into_iter().filter_map(|(value, setter)| Some((Curve::from(value?), setter)));
    let pairs = pairs.into_iter().filter_map(|(value, setter)| Some((Curve::from(value?), setter)));
    for (curve, setter) in numbers.chain(pairs).chain([((&def.tint).into(), tint)]) {
        setter(&mut animated.template, curve.evaluate(0.0));
        if !curve.is_constant() {
            animated.tracks.push((curve, setter));
        }
    }
}

fn to_scalar(value: DVec4) -> f32 {
    value.x as f32
}

fn to_non_negative(value: DVec4) -> f32 {
    to_scalar(value).max(0.0)
}

fn to_fraction(value: DVec4) -> f32 {
    to_scalar(value).clamp(0.0, 1.0)
}

fn to_vec2(value: DVec4) -> Vec2 {
    Vec2::new(value.x as f32, value.y as f32)
}

fn to_color(value: DVec4) -> Color {
    Color(value.clamp(DVec4::ZERO, DVec4::ONE).as_vec4().into())
}
