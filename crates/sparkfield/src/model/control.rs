//! How a control sprite emits and steers particles.

use glam::{DVec2, Vec2};

use crate::constants::LAYER_COUNT;

/// Returns the signed speed `s` that a G channel in 0..=1 encodes. Codes 127 and 128 are both exactly 0.
pub fn decode_speed(green: f32) -> f32 {
    let code = green * 255.0;
    ((code - 128.0).max(0.0) + (code - 127.0).min(0.0)) / 127.0
}

/// A control sprite's settings. A painted image supplies its own `red`, `speed` and `direction`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Control {
    /// R: the id of the ramp to emit. 0 only steers.
    pub red: u8,
    /// G as `s`, from -1 (stop) to 1 (full speed).
    pub speed: f32,
    /// B, in the sprite's axes.
    pub direction: Direction,
    /// Multiplies the push. 0 emits without pushing.
    pub force: f32,
    /// Multiplies both the initial speed and the push, so that a scaled effect's particles travel further.
    pub reach: f32,
    /// Multiplies A, the fraction of the ramp's lifetime. The maximum is 32.
    pub lifetime: f32,
    /// How many particles spawn.
    pub emission: Emission,
    /// The interval of this frame in which the sprite exists, as fractions of `dt`. `[0, 1]` is the whole frame. With a
    /// start below 0, it also emits what it would have emitted in that earlier time.
    pub window: [f32; 2],
    /// The sprite's pose at the start of this frame, if it moved. It emits along its path, and a solid pushes and
    /// carries particles. Omit it after a teleport.
    pub from: Option<Pose>,
    /// How its values change during `window`. If this is set, `from` and the sprite's pose are those at the start and
    /// the end of `window`, instead of the frame.
    pub change: Option<Change>,
    /// Identifies an emitter from frame to frame, so that its fractions of a spawn add up. Emitters whose id is 0 are
    /// identified by their order.
    pub id: u64,
    /// How its steering combines with that of earlier sprites.
    pub blend: Blend,
    /// If bit `n` is set, it steers, kills or blocks the particles of layer `n`.
    pub layers: u8,
    /// What happens to particles that reach it.
    pub collision: Collision,
}

impl Default for Control {
    fn default() -> Self {
        Self {
            red: 0,
            speed: 0.0,
            direction: Direction::Angle(0.0),
            force: 1.0,
            reach: 1.0,
            lifetime: 1.0,
            emission: Emission::Density,
            window: [0.0, 1.0],
            from: None,
            change: None,
            id: 0,
            blend: Blend::Add,
            layers: Self::ALL_LAYERS,
            collision: Collision::None,
        }
    }
}

impl Control {
    /// The value of [`Control::layers`] that acts on every particle.
    pub const ALL_LAYERS: u8 = (1 << LAYER_COUNT) - 1;
}

/// The linear change of an emitter's values from the start of its window to the end. The values in its [`Control`] are
/// those at the middle, and each particle takes those of its own spawn time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Change {
    /// Of its rate times its opacity, as a multiple of the mean, in -2..=2.
    pub rate: f32,
    /// Of [`Control::speed`].
    pub speed: f32,
    /// Of a [`Direction::Angle`], in degrees.
    pub direction: f32,
    /// Of [`Control::lifetime`].
    pub lifetime: f32,
    /// Of [`Control::reach`].
    pub reach: f32,
}

/// A sprite's position, size and rotation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// The position of its centre.
    pub position: DVec2,
    /// Width and height.
    pub size: Vec2,
    /// Degrees counter-clockwise.
    pub rotation: f32,
}

/// The direction in which a shape or mask emits and pushes particles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    /// Degrees counter-clockwise from the sprite's x axis.
    Angle(f32),
    /// Away from the centre.
    Out,
    /// Toward the centre.
    In,
    /// Clockwise around the centre.
    Clockwise,
    /// Counter-clockwise around the centre.
    CounterClockwise,
}

/// How many particles an emitter spawns. The sprite's opacity multiplies each of these.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Emission {
    /// The ramp's density, per square world pixel per second.
    Density,
    /// This many per second, independent of the sprite's size.
    Rate(f32),
    /// This many at the start of the sprite's `window`. Pass it for one frame only.
    Burst(f32),
}

/// How a sprite's steering combines with that of earlier sprites.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Blend {
    /// Pushes add as vectors, and damping adds up to a full stop.
    #[default]
    Add,
    /// Replaces the steering of earlier sprites, but not their emission.
    Replace,
}

/// What happens to particles that reach the part of a sprite whose opacity is at least 0.5.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Collision {
    /// They pass through.
    #[default]
    None,
    /// They die.
    Kill,
    /// They bounce or slide.
    Solid {
        /// The coefficient of restitution, from 0 (slide) to 1.
        bounce: f32,
        /// The coefficient of sliding friction, in 0..=1.
        friction: f32,
    },
}
