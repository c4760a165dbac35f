//! Set-up errors.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// Why a device or a setting cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// The device has no compute shaders, as on WebGL 2.
    #[error("this device has no compute shaders: use Vulkan, Metal, Direct3D 12, WebGPU or OpenGL 4.3")]
    NoCompute,
    /// One of the device's limits is too low.
    #[error("the device limit {name} must be at least {required}, got {actual}: request wgpu::Limits::default()")]
    Limit {
        /// The field of `wgpu::Limits`.
        name: &'static str,
        /// The device's value.
        actual: u64,
        /// The minimum value.
        required: u64,
    },
    /// The adapter lacks a capability that WebGPU guarantees, as some OpenGL ES drivers do.
    #[error("this adapter does not support {0}: use Vulkan, Metal, Direct3D 12 or WebGPU")]
    Capability(String),
    /// The capacity is 0, or exceeds what the device's limits allow.
    #[error("capacity must be in 1..={maximum} with this device's limits, got {requested}")]
    Capacity {
        /// The requested capacity.
        requested: u32,
        /// The maximum capacity on this device.
        maximum: u32,
    },
    /// The device ran out of memory for anything but the pool.
    #[error("the device is out of memory")]
    OutOfMemory,
    /// The device ran out of memory for the pool.
    #[error("the device is out of memory for a capacity of {capacity} particles, at 17 bytes each")]
    Memory {
        /// The requested capacity.
        capacity: u32,
    },
    /// The total size of the images exceeds [`ImageSet::MAX_BYTES`](crate::ImageSet::MAX_BYTES).
    #[error(
        "the images need at least {} MiB of GPU memory with their mipmaps, but the limit is {} MiB",
        requested.div_ceil(1 << 20),
        maximum >> 20
    )]
    ImageMemory {
        /// The total in bytes, up to the first image that exceeds the limit.
        requested: u64,
        /// The limit in bytes.
        maximum: u64,
    },
    /// A target exceeds the device's maximum texture size.
    #[error("a target of {width}x{height} texels, including its margin, exceeds the device's maximum texture size")]
    TargetSize {
        /// In texels.
        width: u32,
        /// In texels.
        height: u32,
    },
    /// A setting is NaN, infinite or out of range.
    #[error("{0}")]
    Setting(String),
    /// A host's texture or texture format is unsuitable for its purpose.
    #[error("{0}")]
    Texture(String),
}

pub(super) fn validate_range(name: impl Display, value: f32, range: RangeInclusive<f32>) -> Result<(), SetupError> {
    if range.contains(&value) {
        return Ok(());
    }
    let format_number = |number: f32| {
        if number == 0.0 || (1e-4..1e5).contains(&number.abs()) { format!("{number}") } else { format!("{number:e}") }
    };
    let [min, max, value] = [*range.start(), *range.end(), value].map(format_number);
    Err(SetupError::Setting(format!("{name} must be in {min}..={max}, got {value}")))
}
