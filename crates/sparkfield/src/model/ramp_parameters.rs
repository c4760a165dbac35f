//! The one declaration of each ramp parameter that is a plain value.
//!
//! From it come the fields, defaults and validation of `Ramp` and `Jitter`, their GPU structs in Rust and WGSL, and the
//! scene format's keys with their schema, reference and editor fields. `build.rs` includes this file too.

/// Invokes the macro `$callback` with the ramp parameters, in three groups, in the order in which they are shown.
///
/// Each is `name: type = default, unit(..), range(..), api_range(..);`, where the last three are optional. Files must
/// respect `range`. So must Rust code, unless `api_range` allows more. The GPU receives degrees as turns.
#[doc(hidden)]
#[macro_export]
macro_rules! expand_ramp_parameters {
    ($callback:ident) => {
        $callback! {
            basic {
                /// Multiplies the colours in linear light. Above 1 is HDR.
                intensity: f32 = 1.0, range(0, 1000), api_range(0, 1e9);
                /// A particle's lifetime at A = 1.
                lifetime: f32 = 1.0, unit("s"), range(0, $crate::constants::MAX_LIFETIME), api_range(f32::MIN_POSITIVE, 1e9);
                /// The spawn speed at G = 1.
                speed: f32 = 200.0, unit("px/s"), range(0, $crate::constants::MAX_SPEED), api_range(-1e9, 1e9);
                /// Particles spawned per square pixel per second, by sprites with no `rate` or `burst`.
                density: f32 = 4.0, unit("1/px²/s"), range(0, 1e6), api_range(0, 1e9);
                /// The full angle over which spawn directions are distributed.
                spread: f32 = 0.0, unit("°"), range(0, 360), api_range(-1e9, 1e9);
                /// Slows particles: `dv/dt -= drag * v`.
                drag: f32 = 0.0, unit("1/s"), range(0, 1000), api_range(0, 1e9);
                /// A constant acceleration, with y down.
                gravity: Vec2 = Vec2::ZERO, unit("px/s²"), range(-1e6, 1e6), api_range(-1e9, 1e9);
                /// The index of the particle layer.
                layer: u8 = 0, range(0, $crate::constants::LAYER_COUNT as u8 - 1);
            }
            advanced {
                /// Multiplies the steering from sprites and the wind: 0 ignores it, 1 applies it in full.
                obey: f32 = 1.0, range(0, 100), api_range(-1e9, 1e9);
                /// Above 0, sprites rotate a particle's velocity toward their direction at this rate (at G = 1) instead
                /// of accelerating it.
                turn: f32 = 0.0, unit("°/s"), range(0, 1e5), api_range(0, 1e9);
                /// The typical speed of the swirling noise field that moves a particle.
                turbulence: f32 = 0.0, unit("px/s"), range(0, $crate::constants::MAX_SPEED), api_range(-1e9, 1e9);
                /// The width of an eddy in that field.
                turbulence_scale: f32 = 32.0, unit("px"), range(1, 1e4), api_range(0.01, 1e9);
                /// The fraction of its emitter's or parent's velocity that a particle inherits at spawn.
                inherit: f32 = 0.0, range(-10, 10), api_range(-1e9, 1e9);
                /// The fraction of the camera's motion that is added to a particle's position.
                follow_camera: f32 = 0.0, range(-10, 10), api_range(-1e9, 1e9);
                /// A particle that leaves the view and its margin re-enters at the opposite side.
                wrap: bool = false;
                /// The distortion offset of a particle, which acts as a lens of its `size`, weighted by its alpha.
                distortion: f32 = 0.0, unit("px"), range(-1000, 1000), api_range(-1e9, 1e9);
            }
            jitter {
                /// The spawn speed is multiplied by 1 ± this.
                speed: f32 = 0.0, range(0, 1);
                /// The lifetime is multiplied by 1 ± this.
                lifetime: f32 = 0.0, range(0, 1);
                /// The size is multiplied by 1 ± this.
                size: f32 = 0.0, range(0, 1);
                /// The age at which the colour is sampled varies by ± this fraction of the lifetime.
                color: f32 = 0.0, range(0, 1);
                /// Moves the colour's sample position this far toward a random position in the gradient. At 1, each
                /// particle keeps one colour.
                palette: f32 = 0.0, range(0, 1);
                /// A flipbook starts at a random offset of up to this fraction of its frames.
                frame: f32 = 0.0, range(0, 1);
                /// Varies a quad's spin. At 1, both directions are equally likely.
                spin: f32 = 0.0, range(0, 1);
                /// A quad's initial rotation varies by ± this fraction of 180°.
                rotation: f32 = 0.0, range(0, 1);
            }
        }
    };
}
