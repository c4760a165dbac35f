//! Bevy without a window, advanced by a fixed time step.

use std::{collections::VecDeque, sync::mpsc, time::Duration};

use anyhow::{Result, bail, ensure};
use bevy::{
    camera::RenderTarget,
    log::{Level, LogPlugin},
    prelude::*,
    render::{
        Render, RenderApp, RenderPlugin, RenderSystems,
        gpu_readback::{Readback, ReadbackComplete},
        renderer::{RenderAdapterInfo, RenderDevice, RenderQueue},
        settings::WgpuSettings,
    },
    time::TimeUpdateStrategy,
    window::ExitCondition,
    winit::WinitPlugin,
};
use bevy_hanabi::HanabiPlugin;

use super::{VIEW_SIZE, counter::ParticleCounter};

/// Frames per simulated second.
pub const FRAME_RATE: u32 = 60;
/// The maximum number of frames queued on the GPU, as with a swap chain.
const FRAMES_IN_FLIGHT: usize = 2;
/// The number of frames that a frame takes to pass through the render thread and the GPU.
pub const LATENCY_FRAMES: u32 = FRAMES_IN_FLIGHT as u32 + 2;

/// The Bevy app and its camera.
pub struct Headless {
    app: App,
    camera: Entity,
    target: Handle<Image>,
    counter: ParticleCounter,
}

impl Headless {
    /// Starts Bevy, with multisampling, tone mapping and dithering off.
    pub fn new() -> Self {
        let mut settings = WgpuSettings::default();
        // This validation silently drops dispatches above 65,535 workgroups, and adds a dispatch per checked one.
        settings.instance_flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { render_creation: settings.into(), synchronous_pipeline_compilation: true, ..default() })
            .set(LogPlugin { level: Level::ERROR, filter: String::new(), ..default() })
            .disable::<bevy::app::TerminalCtrlCHandlerPlugin>()
            .disable::<WinitPlugin>();

        let mut app = App::new();
        app.add_plugins((plugins, HanabiPlugin))
            .insert_resource(ClearColor(Color::BLACK))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / FRAME_RATE));
        app.sub_app_mut(RenderApp).add_systems(Render, cap_frames_in_flight.in_set(RenderSystems::Cleanup));
        app.finish();
        let counter = ParticleCounter::add_to_app(&mut app);
        app.cleanup();

        let world = app.world_mut();
        let mut image = Image::new_target_texture(VIEW_SIZE.x, VIEW_SIZE.y, wgpu::TextureFormat::Rgba8UnormSrgb, None);
        image.texture_descriptor.usage |= wgpu::TextureUsages::COPY_SRC;
        let target = world.resource_mut::<Assets<Image>>().add(image);
        let camera = world.spawn((Camera2d, Msaa::Off, RenderTarget::Image(target.clone().into()))).id();
        Self { app, camera, target, counter }
    }

    /// Returns the main world.
    pub fn get_world_mut(&mut self) -> &mut World {
        self.app.world_mut()
    }

    /// Returns the name of the adapter that Bevy selected.
    pub fn get_adapter_name(&self) -> String {
        self.app.world().resource::<RenderAdapterInfo>().name.clone()
    }

    /// Enables or disables rendering. Without it, a frame only spawns and steps.
    pub fn set_rendering(&mut self, is_enabled: bool) {
        let camera = self.camera;
        self.get_world_mut().get_mut::<Camera>(camera).expect("the camera is never removed").is_active = is_enabled;
    }

    /// Runs `frame_count` frames. The last [`LATENCY_FRAMES`] may be incomplete on return.
    pub fn run_frames(&mut self, frame_count: u32) -> Result<()> {
        for _ in 0..frame_count {
            self.app.update();
            ensure!(self.app.should_exit().is_none(), "Bevy stopped on a rendering error");
        }
        Ok(())
    }

    /// Renders until the live count is non-zero, which implies that every pipeline is compiled, and returns that count.
    pub fn count_live_particles(&mut self) -> Result<u64> {
        const MAX_ATTEMPTS: u32 = 100;
        self.set_rendering(true);
        for _ in 0..MAX_ATTEMPTS {
            self.run_frames(1)?;
            self.counter.request_count();
            // The second update returns only once the first has been submitted.
            self.run_frames(2)?;
            if let Some(live_count @ 1..) = self.counter.read_count()? {
                return Ok(live_count);
            }
        }
        bail!("bevy_hanabi drew no particles")
    }

    /// Renders a frame and returns its RGBA bytes.
    pub fn read_image(&mut self) -> Result<Vec<u8>> {
        self.set_rendering(true);
        let (sender, pixels) = mpsc::channel();
        let readback = Readback::texture(self.target.clone());
        self.get_world_mut()
            .spawn(readback)
            .observe(move |event: On<ReadbackComplete>| drop(sender.send(event.data.clone())));
        for _ in 0..4 * LATENCY_FRAMES {
            self.run_frames(1)?;
            if let Ok(pixels) = pixels.try_recv() {
                return Ok(pixels);
            }
        }
        bail!("Bevy did not complete the image readback")
    }
}

/// Without a swap chain to throttle it, Bevy would queue frames without limit, and only the CPU would be timed.
fn cap_frames_in_flight(
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    mut in_flight: Local<VecDeque<wgpu::SubmissionIndex>>,
) {
    in_flight.push_back(queue.submit([]));
    if in_flight.len() > FRAMES_IN_FLIGHT {
        let oldest = wgpu::PollType::Wait { submission_index: in_flight.pop_front(), timeout: None };
        device.poll(oldest).expect("a wait with no timeout, for a frame of this queue, succeeds");
    }
}
