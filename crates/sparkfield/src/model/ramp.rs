//! A ramp: the appearance and motion of the particles of one ramp id.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::color::{Color, Gradient};
use super::error::{SetupError, validate_range};
use super::image::Picture;

/// The maximum number of children that one particle spawns.
pub const MAX_CHILDREN: f32 = 4096.0;
/// In world pixels.
const MAX_SIZE: f32 = 30_000.0;

/// A type that a ramp parameter can have. `build.rs` maps each to its WGSL type.
pub(crate) trait ParameterValue: Copy {
    /// Has an alignment of 4, so that generated structs need no padding.
    type Gpu: Pod + Default;

    fn to_gpu(self, unit: &str) -> Self::Gpu;

    fn iter_components(self) -> impl Iterator<Item = f32>;
}

impl ParameterValue for f32 {
    type Gpu = f32;

    fn to_gpu(self, unit: &str) -> f32 {
        if unit.starts_with('°') { self / 360.0 } else { self }
    }

    fn iter_components(self) -> impl Iterator<Item = f32> {
        std::iter::once(self)
    }
}

impl ParameterValue for Vec2 {
    type Gpu = [f32; 2];

    fn to_gpu(self, unit: &str) -> [f32; 2] {
        self.to_array().map(|component| component.to_gpu(unit))
    }

    fn iter_components(self) -> impl Iterator<Item = f32> {
        self.to_array().into_iter()
    }
}

macro_rules! impl_integer_parameter {
    ($($type:ty),*) => {$(
        impl ParameterValue for $type {
            type Gpu = u32;

            fn to_gpu(self, _: &str) -> u32 {
                self.into()
            }

            fn iter_components(self) -> impl Iterator<Item = f32> {
                std::iter::once(self.into())
            }
        }
    )*};
}
impl_integer_parameter!(u8, bool);

/// Declares the struct `$name` with the given fields and parameters, and `$gpu_name` with the parameters' GPU values.
macro_rules! parameter_struct {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident, $gpu_name:ident { $($(#[doc = $field_doc:literal])+ $field:ident: $field_type:ty = $field_default:expr;)* }
        $({$(
            $(#[doc = $doc:literal])+
            $key:ident: $type:ident = $default:expr $(, unit($unit:literal))?
                $(, range($min:expr, $max:expr))? $(, api_range($api_min:expr, $api_max:expr))?;
        )*})*
    ) => {
        $(#[$attribute])*
        pub struct $name {
            $($(#[doc = $field_doc])+ pub $field: $field_type,)*
            $($($(#[doc = $doc])+ $(#[doc = concat!("In ", $unit, ".")])? pub $key: $type,)*)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $field_default,)* $($($key: $default,)*)* }
            }
        }

        impl $name {
            /// `prefix` precedes a parameter's name in an error.
            fn validate_parameters(&self, prefix: &str) -> Result<(), SetupError> {
                $($(
                    let ranges = [f32::MIN..=f32::MAX $(, $min as f32..=$max as f32)? $(, $api_min as f32..=$api_max as f32)?];
                    let [.., range] = ranges;
                    for value in self.$key.iter_components() {
                        validate_range(format_args!("{prefix}{}", stringify!($key)), value, range.clone())?;
                    }
                )*)*
                Ok(())
            }
        }

        #[repr(C)]
        #[derive(Clone, Copy, Default, Pod, Zeroable)]
        pub(crate) struct $gpu_name {
            $($(pub $key: <$type as ParameterValue>::Gpu,)*)*
        }

        impl From<&$name> for $gpu_name {
            fn from(value: &$name) -> Self {
                Self { $($($key: value.$key.to_gpu(concat!($($unit)?)),)*)* }
            }
        }

        #[cfg(test)]
        impl $gpu_name {
            pub const FIELD_OFFSETS: &[(&str, usize)] = &[$($((stringify!($key), std::mem::offset_of!(Self, $key)),)*)*];
        }
    };
}

macro_rules! ramp_structs {
    (basic $basic:tt advanced $advanced:tt jitter $jitter:tt) => {
        parameter_struct! {
            /// The appearance and motion of the particles of one ramp id.
            #[derive(Clone, Debug, PartialEq)]
            pub struct Ramp, GpuRampParameters {
                /// A label for error messages and tools.
                name: String = String::new();
                /// Its ramp id, in 1..=255: the value of a control texel's R. An id with no ramp uses the nearest.
                red: u8 = 255;
                /// If true, only the id `red` itself uses it. Effects' ramps are private.
                private: bool = false;
                /// The colours over its lifetime.
                colors: Gradient = Gradient::even(&[Color::WHITE]);
                /// How a particle is drawn.
                look: Look = Look::Point;
                /// Its width in world pixels, at uniformly spaced ages. [`Look::Point`] ignores it.
                size: Vec<f32> = vec![1.0];
                /// Random variation between particles.
                jitter: Jitter = Jitter::default();
                /// The particles that it spawns when it dies.
                child: Option<Child> = None;
            }
            $basic $advanced
        }

        parameter_struct! {
            /// Random variation between particles. Each value is in 0..=1.
            #[derive(Clone, Copy, Debug, PartialEq)]
            pub struct Jitter, GpuJitter {}
            $jitter
        }
    };
}
expand_ramp_parameters!(ramp_structs);

impl Ramp {
    /// Returns the width at `normalized_age`, from 0 (spawn) to 1 (death).
    pub fn sample_size(&self, normalized_age: f32) -> f32 {
        let Some(last_index) = self.size.len().checked_sub(1) else { return 1.0 };
        let position = normalized_age.clamp(0.0, 1.0) * last_index as f32;
        let (from, to) = (self.size[position as usize], self.size[(position as usize + 1).min(last_index)]);
        from + (to - from) * position.fract()
    }

    /// Returns an error that names the ramp and its first invalid value.
    pub(crate) fn validate(&self) -> Result<(), SetupError> {
        self.validate_values()
            .map_err(|error| SetupError::Setting(format!("ramp {:?} (red = {}): {error}", self.name, self.red)))
    }

    fn validate_values(&self) -> Result<(), SetupError> {
        self.validate_parameters("")?;
        self.jitter.validate_parameters("jitter.")?;
        self.size.iter().try_for_each(|&size| validate_range("size", size, 0.0..=MAX_SIZE))?;
        if let Some(child) = self.child {
            validate_range("child.count", child.count, 0.0..=MAX_CHILDREN)?;
        }
        for stop in &self.colors.stops {
            validate_range("a color stop's position", stop.position, f32::MIN..=f32::MAX)?;
            stop.color.validate("colors")?;
        }
        match &self.look {
            Look::Streak { seconds } => validate_range("a streak's seconds", *seconds, 0.0..=1e9),
            Look::Quad(flipbook) if flipbook.frames.is_empty() => {
                Err(SetupError::Setting("a quad's frames must hold at least one image, got none".into()))
            }
            Look::Quad(flipbook) => {
                validate_range("fps", flipbook.fps, 0.0..=1e9).and(validate_range("spin", flipbook.spin, -1e9..=1e9))
            }
            Look::Point | Look::Pixel | Look::Disc { .. } => Ok(()),
        }
    }
}

/// How a particle is drawn. The cheapest render path for each is selected automatically.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Look {
    /// One additive view pixel.
    #[default]
    Point,
    /// An opaque square of whole view pixels (at most 16 wide) in the ramp's exact colour. The newest particle is on
    /// top. It is hidden while its alpha is below 0.5.
    Pixel,
    /// A soft disc.
    Disc {
        /// Selects additive blending instead of alpha blending.
        additive: bool,
    },
    /// An additive line behind the particle.
    Streak {
        /// The line's length is the distance that the particle travels in this time.
        seconds: f32,
    },
    /// An image, tinted by the ramp's colours.
    Quad(Flipbook),
}

/// The images and rotation of a [`Look::Quad`].
#[derive(Clone, Debug, PartialEq)]
pub struct Flipbook {
    /// One or more colour images. All are drawn with the first one's aspect ratio.
    pub frames: Vec<Picture>,
    /// Frames per second. At 0 they play once over the particle's lifetime.
    pub fps: f32,
    /// If false, it holds its last frame instead of returning to the first.
    pub looping: bool,
    /// Selects additive blending instead of alpha blending, in which later spawns are on top.
    pub additive: bool,
    /// Degrees per second, counter-clockwise.
    pub spin: f32,
    /// Aligns the image's x axis with the velocity.
    pub align: bool,
}

/// Particles that spawn where another dies. They start along its direction of travel (after an impact, along the
/// surface normal) with their own ramp's speed and spread.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Child {
    /// Their ramp id.
    pub red: u8,
    /// Their number. The fractional part is a probability.
    pub count: f32,
    /// Which deaths spawn them.
    pub on: ChildTrigger,
}

/// When a [`Child`] spawns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ChildTrigger {
    /// When the parent dies, of age or in a kill zone.
    #[default]
    Death,
    /// When the parent hits a solid or a kill zone, which kills it.
    Impact,
}
