//! Runs the game in a native window or a browser canvas.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use sparkfield::glam::{DVec2, UVec2};
use sparkfield::{Gpu, Stage};
use web_time::Instant;
use wgpu::CurrentSurfaceTexture;
use winit::application::ApplicationHandler;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Window, WindowId};

use crate::game::{Game, Input};
use crate::platform;
use crate::renderer::{HelpLevel, Renderer};

/// The maximum time step. After a longer frame, the game slows down instead of skipping ahead.
const MAX_FRAME_SECONDS: f64 = 1.0 / 15.0;
const STAGE_KEYS: [KeyCode; Stage::ALL.len()] = [
    KeyCode::Digit1,
    KeyCode::Digit2,
    KeyCode::Digit3,
    KeyCode::Digit4,
    KeyCode::Digit5,
    KeyCode::Digit6,
    KeyCode::Digit7,
];

pub fn open_window(is_autoplay: bool) -> Result<()> {
    let event_loop = EventLoop::with_user_event().build().context("cannot open a window")?;
    let app = App { is_autoplay, setup_proxy: Some(event_loop.create_proxy()), game_window: None };
    platform::run_event_loop(event_loop, app)
}

pub struct App {
    is_autoplay: bool,
    /// Delivers the result of the asynchronous setup as a user event.
    setup_proxy: Option<EventLoopProxy<Result<GameWindow>>>,
    game_window: Option<GameWindow>,
}

impl ApplicationHandler<Result<GameWindow>> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(setup_proxy) = self.setup_proxy.take() else { return };
        let (window, is_autoplay) = (event_loop.create_window(platform::create_window_attributes()), self.is_autoplay);
        let descriptor =
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(event_loop.owned_display_handle()));
        let setup =
            async move { GameWindow::new(wgpu::Instance::new(descriptor), Arc::new(window?), is_autoplay).await };
        platform::run_future(async move { _ = setup_proxy.send_event(setup.await) });
    }

    fn user_event(&mut self, _: &ActiveEventLoop, game_window: Result<GameWindow>) {
        self.game_window = game_window.map_err(platform::report_fatal_error).ok();
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(game_window) = &mut self.game_window else { return };
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::Focused(false) => game_window.held_keys.clear(),
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, .. }, ..
            } => {
                if key == KeyCode::Escape && cfg!(not(target_family = "wasm")) {
                    event_loop.exit();
                } else if !state.is_pressed() {
                    game_window.held_keys.remove(&key);
                } else if game_window.held_keys.insert(key) {
                    game_window.handle_key_press(key);
                }
            }
            WindowEvent::RedrawRequested => game_window.render_frame().unwrap_or_else(platform::report_fatal_error),
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must be dropped before the display connection.
        self.game_window = None;
    }
}

pub struct GameWindow {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    gpu: Gpu,
    renderer: Renderer,
    game: Game,
    held_keys: HashSet<KeyCode>,
    is_autoplay: bool,
    is_paused: bool,
    last_frame_time: Instant,
}

impl GameWindow {
    async fn new(instance: wgpu::Instance, window: Arc<Window>, is_autoplay: bool) -> Result<Self> {
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await.context("found no GPU adapter")?;
        let (device, queue) = adapter.request_device(&Default::default()).await?;
        let mut config =
            surface.get_default_config(&adapter, 1, 1).context("the adapter does not support this window's surface")?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let gpu = Gpu::new(&device, &queue)?;
        window.request_redraw();
        Ok(Self {
            renderer: Renderer::new(&gpu, &config)?,
            game: Game::new()?,
            window,
            surface,
            config,
            is_configured: false,
            gpu,
            held_keys: HashSet::new(),
            is_autoplay,
            is_paused: false,
            last_frame_time: Instant::now(),
        })
    }

    fn handle_key_press(&mut self, key: KeyCode) {
        let field = &mut self.renderer.field;
        match (key, STAGE_KEYS.into_iter().zip(Stage::ALL).find(|(stage_key, _)| *stage_key == key)) {
            (_, Some((_, stage))) => field.set_stage(stage, !field.view().post().stages.is_on(stage)),
            (KeyCode::Tab, _) if !self.held_keys.contains(&KeyCode::AltLeft) => self.is_autoplay ^= true,
            (KeyCode::KeyP, _) => self.is_paused ^= true,
            _ => self.is_autoplay &= self.read_input() == Input::default(),
        }
    }

    fn read_input(&self) -> Input {
        use KeyCode::{
            ArrowDown, ArrowLeft, ArrowRight, ArrowUp, KeyA, KeyD, KeyS, KeyW, KeyX, KeyZ, ShiftLeft, Space,
        };
        let is_held = |keys: [KeyCode; 2]| keys.iter().any(|key| self.held_keys.contains(key));
        let read_axis =
            |negative_keys, positive_keys| f64::from(is_held(positive_keys)) - f64::from(is_held(negative_keys));
        let steer =
            DVec2::new(read_axis([ArrowLeft, KeyA], [ArrowRight, KeyD]), read_axis([ArrowUp, KeyW], [ArrowDown, KeyS]));
        Input { steer, fire: is_held([Space, KeyZ]), bomb: is_held([KeyX, ShiftLeft]) }
    }

    fn render_frame(&mut self) -> Result<()> {
        self.window.request_redraw();
        let elapsed = std::mem::replace(&mut self.last_frame_time, Instant::now()).elapsed().as_secs_f64();
        let Some(output) = self.acquire_surface_texture()? else { return Ok(()) };
        let dt = if self.is_paused { 0.0 } else { elapsed.min(MAX_FRAME_SECONDS) };
        if dt > 0.0 {
            self.game.update_state(dt, (!self.is_autoplay).then(|| self.read_input()))?;
        }

        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        let size = UVec2::new(self.config.width, self.config.height);
        let help = if self.is_autoplay || self.is_paused || self.game.world.time < 5.0 {
            HelpLevel::All
        } else {
            HelpLevel::Stages
        };
        self.renderer.prepare_frame(&mut encoder, &mut self.game, dt, size, help)?;
        let view = output.texture.create_view(&Default::default());
        self.renderer.field.render(&mut self.gpu.render_pass(
            &mut encoder,
            "present",
            [&view],
            Some(wgpu::Color::BLACK),
        ));
        self.gpu.queue().submit([encoder.finish()]);
        self.window.pre_present_notify();
        self.gpu.queue().present(output);
        Ok(())
    }

    /// Returns the next surface texture, or `None` while the window is occluded or needs reconfiguration.
    fn acquire_surface_texture(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let max_side = self.gpu.device().limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.clamp(1, max_side));
        if !self.is_configured || size != [self.config.width, self.config.height] {
            ([self.config.width, self.config.height], self.is_configured) = (size, true);
            self.surface.configure(self.gpu.device(), &self.config);
        }
        let current = self.surface.get_current_texture();
        self.is_configured = !matches!(current, CurrentSurfaceTexture::Suboptimal(_) | CurrentSurfaceTexture::Outdated);
        match current {
            CurrentSurfaceTexture::Success(output) | CurrentSurfaceTexture::Suboptimal(output) => Ok(Some(output)),
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => bail!("the window's surface was lost"),
            _ => Ok(None),
        }
    }
}
