//! An engine that renders the control texture with its own pipeline, using a rotated camera. It submits no sprites.

use anyhow::Result;
use sparkfield::glam::{DVec2, Mat2, Mat4, Vec2, dvec2, vec2};
use sparkfield::{CONTROL_WGSL, Camera, Color, Frame, Gpu, Gradient, Jitter, PaintedControl, Ramp, Scheme, Sparkfield};

use crate::wgpu_utils::{Attachments, bind_resources, create_pipeline, create_render_target, create_storage_buffer};
use crate::{Host, OUTPUT_FORMAT, OUTPUT_SIZE};

/// The origin of the zones' coordinates. At this distance, `f32` world positions would have a precision of 0.25 px.
pub const ZONE_ORIGIN: DVec2 = dvec2(3_000_000.0, -40_000.0);

/// Matches `Zone` in `zones.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Zone {
    /// Relative to [`ZONE_ORIGIN`], in world pixels.
    pub center: Vec2,
    pub size: Vec2,
    /// In world space.
    pub direction: Vec2,
    pub ramp_id: u32,
    pub speed: f32,
}

/// Matches `GridTransforms` in `zones.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct GridTransforms {
    world_to_clip: Mat4,
    world_to_axes: Mat2,
}

pub struct Painter {
    device: wgpu::Device,
    pipeline: wgpu::RenderPipeline,
    target: wgpu::TextureView,
    painted: PaintedControl,
    pub field: Sparkfield,
    pub camera: Camera,
    pub zones: Vec<Zone>,
}

impl Painter {
    /// Creates the host with a control texture of `format`, which must be `Rgba8Unorm` or a float format.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Self> {
        let mut field = Sparkfield::new(gpu, Default::default(), Default::default(), OUTPUT_FORMAT)?;
        let ramps = vec![
            create_water_ramp(100, [0xd0f8ffff, 0x30a0ffff, 0x2020a000]),
            create_water_ramp(200, [0xfff0c0ff, 0xff7030ff, 0xa0106000]),
        ];
        field.set_scheme(&Scheme { ramps })?;

        let camera = Camera { rotation: 20.0, ..Camera::at(ZONE_ORIGIN) };
        let target =
            create_render_target(gpu.device(), field.simulation().control_grid(&camera).size().into(), format, 1);
        let painted = PaintedControl::new(&target)?;
        let wgsl = [CONTROL_WGSL, include_str!("zones.wgsl")].concat();
        let pipeline = create_pipeline(gpu.device(), &wgsl, format, 1, None);

        let create_nozzle = |x, ramp_id| Zone {
            center: vec2(x, 70.0),
            size: vec2(24.0, 10.0),
            direction: Vec2::NEG_Y,
            ramp_id,
            speed: 1.0,
        };
        let wind =
            Zone { center: vec2(0.0, -60.0), size: vec2(400.0, 70.0), direction: Vec2::X, ramp_id: 0, speed: 0.15 };
        let zones = vec![create_nozzle(-110.0, 100), create_nozzle(-10.0, 200), wind];
        Ok(Self { device: gpu.device().clone(), pipeline, target, painted, field, camera, zones })
    }

    fn render_control_texture(&self, encoder: &mut wgpu::CommandEncoder) {
        let grid = self.field.simulation().control_grid(&self.camera);
        let transforms =
            GridTransforms { world_to_clip: grid.world_to_clip(ZONE_ORIGIN), world_to_axes: grid.world_to_axes() };
        let buffers =
            [create_storage_buffer(&self.device, &[transforms]), create_storage_buffer(&self.device, &self.zones)];
        // Texels with alpha 0 have no effect. Blending is disabled, because R is a ramp id and B is an angle.
        let mut pass = Attachments::from_color(&self.target).begin_pass(encoder, wgpu::Color::TRANSPARENT);
        bind_resources(
            &self.device,
            &mut pass,
            &self.pipeline,
            buffers.each_ref().map(wgpu::Buffer::as_entire_binding),
        );
        pass.draw(0..4, 0..self.zones.len() as u32);
    }
}

impl Host for Painter {
    fn record_frame(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32, output: &wgpu::TextureView) -> Result<()> {
        self.render_control_texture(encoder);
        let frame = Frame { painted: Some(&self.painted), ..Frame::new(dt, self.camera, &[]) };
        self.field.prepare(encoder, &frame, OUTPUT_SIZE);
        self.field.render(&mut Attachments::from_color(output).begin_pass(encoder, wgpu::Color::BLACK));
        Ok(())
    }
}

fn create_water_ramp(ramp_id: u8, colors: [u32; 3]) -> Ramp {
    Ramp {
        red: ramp_id,
        colors: Gradient::even(&colors.map(Color::hex)),
        intensity: 0.3,
        lifetime: 3.0,
        speed: 190.0,
        density: 60.0,
        spread: 12.0,
        gravity: vec2(0.0, 140.0),
        jitter: Jitter { speed: 0.12, ..Default::default() },
        ..Default::default()
    }
}
