//! Sparks that follow the mouse, in a winit window: `cargo run --example first_sparks`.

use std::{error::Error, sync::Arc, time::Instant};

use sparkfield::glam::{DVec2, UVec2, Vec2};
use sparkfield::{Camera, Control, Direction, Emission, Frame, Gpu, Shape, Sparkfield, Sprite, ViewSettings};
use wgpu::CurrentSurfaceTexture::{Outdated, Suboptimal, Success};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

/// The Sparkfield integration. The rest of this file is standard winit and wgpu setup.
struct Sparks {
    field: Sparkfield,
    camera: Camera,
    emitter: Sprite,
}

impl Sparks {
    fn new(gpu: &Gpu, format: impl Into<sparkfield::OutputFormat>) -> Result<Self, sparkfield::SetupError> {
        let view = ViewSettings::default();
        let camera = Camera::showing(view.size);
        let emission = Emission::Rate(30_000.0);
        let control = Control { red: 255, speed: 0.6, direction: Direction::Out, emission, ..Default::default() };
        let emitter = Sprite::new(Shape::Disc, camera.position, Vec2::splat(8.0), control);
        Ok(Self { field: Sparkfield::new(gpu, Default::default(), view, format)?, camera, emitter })
    }

    fn render_frame(&mut self, gpu: &Gpu, dt: f32, output: &wgpu::TextureView, output_size: UVec2) {
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        self.field.prepare(
            &mut encoder,
            &Frame::new(dt, self.camera, std::slice::from_ref(&self.emitter)),
            output_size,
        );
        // Any render pass works: `render_pass` is only shorthand for beginning one.
        self.field.render(&mut gpu.render_pass(&mut encoder, "game", [output], Some(wgpu::Color::BLACK)));
        gpu.queue().submit([encoder.finish()]);
    }

    fn move_emitter(&mut self, cursor_position: Vec2) {
        self.emitter.position = self.field.view().framing().output_to_world(cursor_position);
    }
}

struct Game {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    sparks: Sparks,
    last_frame_time: Instant,
}

impl Game {
    async fn new(event_loop: &ActiveEventLoop) -> Result<Self, Box<dyn Error>> {
        let attributes = Window::default_attributes().with_inner_size(winit::dpi::LogicalSize::new(960, 540));
        let window = Arc::new(event_loop.create_window(attributes.with_title("First sparks"))?);
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(window.clone())?;
        let adapter = wgpu::util::initialize_adapter_from_env_or_default(&instance, Some(&surface)).await?;
        let (device, queue) = adapter.request_device(&Default::default()).await?;
        let mut config =
            surface.get_default_config(&adapter, 1, 1).ok_or("the adapter does not support this window's surface")?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let gpu = Gpu::new(&device, &queue)?;
        let sparks = Sparks::new(&gpu, &config)?;
        let mut game = Self { window, surface, config, gpu, sparks, last_frame_time: Instant::now() };
        game.configure_surface();
        game.window.request_redraw();
        Ok(game)
    }

    fn configure_surface(&mut self) {
        let window_size = self.window.inner_size();
        (self.config.width, self.config.height) = (window_size.width.max(1), window_size.height.max(1));
        self.surface.configure(self.gpu.device(), &self.config);
    }

    fn present_frame(&mut self) {
        self.window.request_redraw();
        match self.surface.get_current_texture() {
            Success(output) | Suboptimal(output) => {
                let dt = std::mem::replace(&mut self.last_frame_time, Instant::now()).elapsed().as_secs_f32();
                let output_size = UVec2::new(self.config.width, self.config.height);
                self.sparks.render_frame(&self.gpu, dt, &output.texture.create_view(&Default::default()), output_size);
                self.gpu.queue().present(output);
            }
            Outdated => self.configure_surface(),
            _ => {}
        }
    }
}

struct App(Option<Game>);

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.0 = Some(pollster::block_on(Game::new(event_loop)).unwrap_or_else(|error| {
            eprintln!("cannot start: {error}");
            std::process::exit(1)
        }));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(game) = &mut self.0 else { return };
        match event {
            WindowEvent::CursorMoved { position, .. } => {
                game.sparks.move_emitter(DVec2::new(position.x, position.y).as_vec2())
            }
            WindowEvent::Resized(_) => game.configure_surface(),
            WindowEvent::RedrawRequested => game.present_frame(),
            WindowEvent::CloseRequested => event_loop.exit(),
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must be dropped before the display connection.
        self.0 = None;
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    Ok(EventLoop::new()?.run_app(&mut App(None))?)
}
