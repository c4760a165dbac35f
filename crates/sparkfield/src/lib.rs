//! 2D GPU effects on wgpu: one particle system, steered by sprites drawn into a control texture.
//!
//! In each frame you pass a list of [`Sprite`]s. Those with a [`Control`] spawn and steer particles. Others are drawn
//! as colour ([`Scenery`]), distort the image ([`Distortion`]) or refract it ([`Glass`]). A new effect is a new sprite,
//! never a new shader.
//!
//! The library records into your encoder and your pass, on your device. It never submits or polls, selects no backend,
//! reads no files, and needs only WebGPU's default limits. Errors occur at set-up, as a [`SetupError`]; a frame cannot
//! fail.
//!
//! ```
//! use sparkfield::glam::Vec2;
//! use sparkfield::{Camera, Control, Direction, Emission, Frame, Gpu, Shape, Sparkfield, Sprite, ViewSettings};
//! # let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
//! # let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
//! # let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
//! # let (size, format) = (sparkfield::glam::uvec2(480, 270), wgpu::TextureFormat::Rgba8UnormSrgb);
//! # let target = sparkfield::Texture::new(&device, "output", size, format, wgpu::TextureUsages::RENDER_ATTACHMENT);
//! # let output = target.view();
//!
//! // At set-up, with your own device and the format of your pass.
//! let gpu = Gpu::new(&device, &queue)?;
//! let view = ViewSettings::default();
//! let mut field = Sparkfield::new(&gpu, Default::default(), view, format)?;
//!
//! // A disc that spawns 6,000 sparks per second, moving outward.
//! let camera = Camera::showing(view.size);
//! let emission = Emission::Rate(6000.0);
//! let outward = Control { red: 255, speed: 1.0, direction: Direction::Out, emission, ..Default::default() };
//! let sprites = [Sprite::new(Shape::Disc, camera.position, Vec2::splat(24.0), outward)];
//!
//! // Each frame: prepare, then render inside any pass.
//! let mut encoder = device.create_command_encoder(&Default::default());
//! field.prepare(&mut encoder, &Frame::new(1.0 / 60.0, camera, &sprites), size);
//! field.render(&mut gpu.render_pass(&mut encoder, "game", [output], Some(wgpu::Color::BLACK)));
//! queue.submit([encoder.finish()]);
//!
//! // Counts are read back a frame or two later. A game need not wait for them.
//! device.poll(wgpu::PollType::wait_indefinitely())?;
//! assert_eq!(field.counts().live, 100);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The objects
//!
//! | One for each | Type | Owns |
//! |---|---|---|
//! | device | [`Gpu`] | the pipeline cache, and the atlas of every [`Picture`] |
//! | world of particles | [`Simulation`] | the pool, its [`Scheme`] of ramps, and the control target |
//! | camera | [`View`] | the particle layers, the composite and the [post stages](PostSettings) |
//!
//! [`Sparkfield`] is one simulation with one view, which is all that most games need. A [`PostChain`] runs only the
//! post stages, over your own image, and a [`PaintedControl`] is a control texture that you paint yourself.
//!
//! Units are world pixels and seconds, with y down; [`Units`] converts from yours. Angles are degrees,
//! counter-clockwise on screen.
//!
//! The `sparkfield-scene` crate plays effects and scenes from files. [`wgpu`] and [`glam`] are re-exported.

/// `build.rs` has its own definition, which passes the same constants to the shaders.
macro_rules! shared_constants {
    ($($constant:item)*) => { $($constant)* };
}

// The layers, in order. Each imports only from those before it.
#[doc(hidden)] // Public only for `expand_ramp_parameters!`.
pub mod constants;

mod model;

mod gpu;

mod sprite;

mod control;

mod simulation;

mod splat;

mod composite;

mod post;

mod renderer;

pub use composite::{DepthEncoding, Framing, HostDepth, HostPicture, OutputFormat};
pub use constants::{LAYER_COUNT, MAX_LIFETIME, MAX_SPEED};
pub use control::{CONTROL_WGSL, PaintedControl};
pub use glam;
pub use gpu::{StageTime, Texture};
pub use model::*;
pub use post::{HostStage, StagePicture, StageTextures};
pub use renderer::{Frame, Gpu, PostChain, Presenter, Simulation, Sparkfield, View};
pub use simulation::{Counts, Particle};
pub use splat::ParticleLayers;
pub use wgpu;
