//! Evaluation of one `[[sprite]]`.

use std::sync::Arc;

use sparkfield::glam::{DVec2, DVec4, Vec2};
use sparkfield::{Emission, Picture, Pose, Sprite, SpriteSource, Target, Warp};

use super::context::{EvaluationContext, GroupState, TIME_EPSILON};
use super::curve::{Curve, Motion};
use super::timing::Timing;
use super::transform::Transform;

/// The duration of a burst that has no `end`, in seconds.
pub(crate) const BURST_DURATION: f64 = 1e-4;
/// An upper bound, in seconds, on the rounding error of a time accumulated from frame durations.
const TIME_TOLERANCE: f64 = 1e-6;
/// The haze scroll offset wraps after this many ripples, to stay precise as an f32.
const HAZE_PERIOD: f64 = 4096.0;

/// Writes an animated value into a sprite.
pub(crate) type Setter = fn(&mut Sprite, DVec4);

/// Animates one image of a sprite.
#[derive(Clone, Debug)]
pub(crate) struct FlipbookTrack {
    pub frames: Arc<[Picture]>,
    /// The end time of each frame, in seconds.
    pub end_times: Arc<[f64]>,
    pub looping: bool,
    pub select_image: fn(&mut Sprite) -> Option<&mut Picture>,
}

impl FlipbookTrack {
    /// Returns the sprite's main image or mask.
    pub fn get_main_image(sprite: &mut Sprite) -> Option<&mut Picture> {
        match &mut sprite.source {
            SpriteSource::Image(image) | SpriteSource::Mask(image) => Some(image),
            SpriteSource::Shape(_) => None,
        }
    }

    /// Returns the age at which the frame that it shows at `age` ends, or infinity.
    fn find_frame_end(&self, age: f64) -> f64 {
        let time = if self.looping { age % self.end_times[self.frames.len() - 1] } else { age };
        self.end_times
            .get(self.end_times.partition_point(|&end| end <= time))
            .map_or(f64::INFINITY, |end| age - time + end)
    }

    fn apply_frame(&self, sprite: &mut Sprite, age: f64) {
        let last_index = self.frames.len() - 1;
        let time = age + TIME_TOLERANCE;
        let time = if self.looping { time % self.end_times[last_index] } else { time };
        if let Some(image) = (self.select_image)(sprite) {
            image.clone_from(&self.frames[self.end_times.partition_point(|&end| end <= time).min(last_index)]);
        }
    }
}

/// A sprite with its animation.
#[derive(Clone, Debug)]
pub(crate) struct AnimatedSprite {
    pub timing: Timing,
    /// Holds every value that is not animated.
    pub template: Sprite,
    pub motion: Motion,
    pub size: Curve,
    pub scale: Curve,
    /// The pose, if it is constant.
    pub constant_pose: Option<Pose>,
    pub tracks: Vec<(Curve, Setter)>,
    pub flipbooks: Vec<FlipbookTrack>,
    /// The growth rate of a wave's radius, in px/s.
    pub expansion_rate: f64,
    /// The fraction of a wave's strength that is lost per second.
    pub fade_rate: f64,
    /// The scroll velocity of haze, in px/s.
    pub scroll: DVec2,
}

impl AnimatedSprite {
    /// Returns true if stopping its group ends it. Otherwise it is a flash or a wave, which runs to completion.
    pub fn ends_on_stop(&self) -> bool {
        matches!(self.template.target, Target::Control(_)) || self.timing.finish.is_infinite()
    }

    /// Returns the maximum time that it continues after its group is stopped.
    pub fn get_post_stop_duration(&self) -> f64 {
        if self.ends_on_stop() { 0.0 } else { self.timing.finish - self.timing.start }
    }

    /// Returns the time at which it ends in `context`.
    #[inline]
    pub(super) fn get_end_time(&self, context: &EvaluationContext<'_>) -> f64 {
        if self.ends_on_stop() { self.timing.finish.min(context.stop_time) } else { self.timing.finish }
    }

    /// Appends it as it is at the frame's end.
    #[inline]
    pub(super) fn append_final_sprite(&self, context: &EvaluationContext<'_>, sprites: &mut Vec<Sprite>) {
        if (self.timing.start..self.get_end_time(context)).contains(&(context.end_time + TIME_TOLERANCE)) {
            self.append_sprite(
                context,
                context.end_time + TIME_EPSILON,
                &context.get_state(context.end_time),
                false,
                sprites,
            );
        }
    }

    /// Returns the first time after `time` at which any of its values may not be smooth.
    #[inline]
    pub(super) fn find_next_key(&self, time: f64) -> f64 {
        let curves = [&self.size, &self.scale].into_iter().chain(self.tracks.iter().map(|(curve, _)| curve));
        let frame_ends =
            self.flipbooks.iter().map(|flipbook| self.timing.start + flipbook.find_frame_end(time - self.timing.start));
        curves.map(|curve| curve.find_next_key(time)).chain(frame_ends).fold(self.motion.find_next_key(time), f64::min)
    }

    /// Returns the pose at `time`, in the group's coordinate space.
    #[inline]
    pub fn evaluate_pose(&self, time: f64) -> Pose {
        self.constant_pose.unwrap_or_else(|| {
            let Transform { position, rotation, .. } = self.motion.evaluate(time);
            Pose {
                position,
                rotation,
                size: (self.size.evaluate_pair(time) * self.scale.evaluate_pair(time)).as_vec2(),
            }
        })
    }

    /// Returns the sprite at `time`, in the group's coordinate space.
    pub fn evaluate(&self, time: f64) -> Sprite {
        let mut sprite = self.template.clone();
        self.apply_animation(&mut sprite, time);
        sprite
    }

    #[inline]
    fn apply_animation(&self, sprite: &mut Sprite, time: f64) {
        let age = (time - self.timing.start).max(0.0);
        set_pose(sprite, self.evaluate_pose(time));
        self.tracks.iter().for_each(|(curve, setter)| setter(sprite, curve.evaluate(time)));
        self.flipbooks.iter().for_each(|flipbook| flipbook.apply_frame(sprite, age));
        if let Target::Distortion(distortion) = &mut sprite.target {
            match &mut distortion.warp {
                Warp::Wave { radius, width } => {
                    *radius = (*radius + (self.expansion_rate * age) as f32).max(0.0);
                    distortion.strength *= (1.0 - self.fade_rate * age).max(0.0) as f32;
                    sprite.size = Vec2::splat(if *width > 0.0 { 2.0 * (*radius + *width) } else { 0.0 });
                }
                Warp::Haze { scale, scroll } => {
                    *scroll = ((self.scroll * age) % (HAZE_PERIOD * f64::from(*scale))).as_vec2();
                }
                Warp::Map(_) => {}
            }
        }
    }

    /// Appends the sprite as of `time` and returns it, unless its size or opacity is 0.
    #[inline]
    pub(super) fn append_sprite<'a>(
        &self,
        context: &EvaluationContext<'_>,
        time: f64,
        state: &GroupState,
        is_burst_frame: bool,
        sprites: &'a mut Vec<Sprite>,
    ) -> Option<&'a mut Sprite> {
        let sprite = sprites.push_mut(self.template.clone());
        self.apply_animation(sprite, time);
        let transform = if sprite.fixed_to_view { &Transform::IDENTITY } else { &state.transform };
        set_pose(sprite, transform_pose(transform, sprite.get_pose()));
        sprite.flip_x ^= transform.flip_x;
        sprite.fixed_to_view |= context.fixed_to_view;
        sprite.opacity *= state.intensity;
        match &mut sprite.target {
            Target::Control(control) => {
                control.reach = transform.scale;
                if !is_burst_frame && matches!(control.emission, Emission::Burst(_)) {
                    control.emission = Emission::Rate(0.0);
                }
            }
            Target::Distortion(distortion) => {
                distortion.strength *= transform.scale * sprite.opacity.max(1.0);
                sprite.opacity = sprite.opacity.min(1.0);
                match &mut distortion.warp {
                    Warp::Wave { radius, width } => {
                        (*radius, *width) = (*radius * transform.scale, *width * transform.scale)
                    }
                    Warp::Haze { scale, scroll } => {
                        (*scale, *scroll) = (*scale * transform.scale, *scroll * transform.scale)
                    }
                    Warp::Map(_) => {}
                }
            }
            Target::Scene(scenery) => {
                scenery.intensity *= sprite.opacity.max(1.0);
                sprite.opacity = sprite.opacity.min(1.0);
            }
            Target::Glass(glass) => {
                glass.strength *= transform.scale * sprite.opacity.max(1.0);
                glass.frost *= transform.scale;
                sprite.opacity = sprite.opacity.min(1.0);
            }
            _ => {}
        }
        if sprite.opacity > 0.0 && sprite.size.min_element() > 0.0 {
            return sprites.last_mut();
        }
        sprites.pop();
        None
    }
}

#[inline]
pub(super) fn set_pose(sprite: &mut Sprite, pose: Pose) {
    (sprite.position, sprite.size, sprite.rotation) = (pose.position, pose.size, pose.rotation);
}

#[inline]
pub(super) fn transform_pose(transform: &Transform, pose: Pose) -> Pose {
    let position = transform.position + transform.transform_vector(pose.position);
    Pose { position, size: pose.size * transform.scale, rotation: transform.transform_angle(pose.rotation) }
}
