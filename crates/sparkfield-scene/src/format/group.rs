//! `[[effect]]` and `[[emitter]]`: entries that expand to other sprites.

use super::animated::Animated;
use super::sprite::SpriteDef;
use crate::diagnostics::limits::{MAX_POSITION, MAX_SIZE, MAX_TIME};

table! {
    /// An instance of a reusable group of sprites.
    #[schemars(extend("required" = ["name"]))]
    pub struct EffectDef {
        /// A built-in effect's name, or the path of an effect file.
        name: String = String::new();
        /// Disables this entry.
        hidden: bool = false;
        /// The position of its origin.
        position: Animated<[f64; 2]> = [0.0; 2].into(), unit("px"), symmetric_range(MAX_POSITION);
        /// Counter-clockwise.
        rotation: Animated<f64> = 0.0.into(), unit("°"), symmetric_range(1e6);
        /// Multiplies its sprites' positions, sizes and distortion offsets, and the spawn speed and acceleration that
        /// they give particles. Particle size and gravity are not scaled.
        scale: Animated<f64> = 1.0.into(), range(0, 1e4);
        /// Added to `position` per second since `start`.
        velocity: [f64; 2] = [0.0; 2], unit("px/s"), symmetric_range(1e5);
        /// Added to `rotation` per second since `start`.
        spin: f64 = 0.0, unit("°/s"), symmetric_range(1e5);
        /// Mirrors it horizontally.
        flip_x: bool = false;
        /// Interprets its position in view pixels, ignoring the camera.
        fixed_to_view: bool = false;
        /// Multiplies its emission, steering, distortion and brightness.
        intensity: Animated<f64> = 1.0.into(), range(0, 1000);
        /// The start time.
        start: f64 = 0.0, unit("s"), symmetric_range(MAX_TIME);
        /// The time at which it is stopped. Flashes, waves and fragments that have started run to completion.
        end: Option<f64> = None, unit("s"), symmetric_range(MAX_TIME);
        /// Repeats it, including its keyframes, at this interval.
        repeat: Option<f64> = None, unit("s"), range(0.01, MAX_TIME);
        /// Multiplies the rate at which its sprites' time advances.
        time_scale: f64 = 1.0, range(0.001, 1000);
    }
}

table! {
    /// Spawns fragments on the CPU, each with attached sprites and effects.
    pub struct EmitterDef {
        /// A label, shown in the editor.
        name: String = String::new();
        /// Disables this entry.
        hidden: bool = false;
        /// The centre of the spawn area.
        position: Animated<[f64; 2]> = [0.0; 2].into(), unit("px"), symmetric_range(MAX_POSITION);
        /// The width and height of the rectangle in which fragments spawn.
        size: [f64; 2] = [0.0; 2], unit("px"), range(0, MAX_SIZE);
        /// Rotates the spawn area and the direction, counter-clockwise.
        rotation: Animated<f64> = 0.0.into(), unit("°"), symmetric_range(1e6);
        /// The start time.
        start: f64 = 0.0, unit("s"), symmetric_range(MAX_TIME);
        /// The time at which `rate` stops spawning.
        end: Option<f64> = None, unit("s"), symmetric_range(MAX_TIME);
        /// Repeats it at this interval.
        repeat: Option<f64> = None, unit("s"), range(0.01, MAX_TIME);
        /// The number of fragments spawned at `start`.
        burst: u32 = 0, range(0, 10_000);
        /// The number of fragments spawned per second.
        rate: f64 = 0.0, unit("1/s"), range(0, 10_000);
        /// A fragment's lifetime. The times of its sprites and effects are relative to its spawn.
        lifetime: f64 = 1.0, unit("s"), range(0.001, 600);
        /// A fragment's initial speed.
        speed: Animated<f64> = 100.0.into(), unit("px/s"), symmetric_range(1e5);
        /// A fragment's initial direction, counter-clockwise from the emitter's +x axis.
        direction: Animated<f64> = 0.0.into(), unit("°"), symmetric_range(1e6);
        /// The full angle over which initial directions are distributed.
        spread: Animated<f64> = 360.0.into(), unit("°"), range(0, 360);
        /// Slows fragments: `dv/dt -= drag * v`.
        drag: f64 = 0.0, unit("1/s"), range(0, 1000);
        /// A constant acceleration in world space, with y down.
        gravity: [f64; 2] = [0.0; 2], unit("px/s²"), symmetric_range(1e6);
        /// A fragment's angular velocity, counter-clockwise.
        spin: f64 = 0.0, unit("°/s"), symmetric_range(1e5);
        /// Aligns a fragment's +x axis with its velocity.
        align: bool = false;
        /// Fragments move with the emitter instead of staying in world space.
        attached: bool = false;
        /// Random variation between fragments.
        jitter: FragmentJitterDef = FragmentJitterDef::default();
        /// A sprite attached to each fragment.
        sprite: Vec<SpriteDef> = Vec::new();
        /// An effect attached to each fragment.
        effect: Vec<EffectDef> = Vec::new();
    }
}

table! {
    /// Random variation between fragments.
    pub struct FragmentJitterDef {
        /// The speed is multiplied by 1 ± this.
        speed: f64 = 0.0, range(0, 1);
        /// The lifetime is multiplied by 1 ± this. Keyframe times scale with it.
        lifetime: f64 = 0.0, range(0, 1);
        /// The size is multiplied by 1 ± this.
        size: f64 = 0.0, range(0, 1);
        /// Varies the spin. At 1, both directions are equally likely.
        spin: f64 = 0.0, range(0, 1);
        /// The initial rotation varies by ± this fraction of 180°.
        rotation: f64 = 0.0, range(0, 1);
    }
}
