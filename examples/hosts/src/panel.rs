//! Sparkfield inside an unmodified third-party host: an eframe paint callback.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use eframe::egui;
use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait, ScreenDescriptor};
use eframe::egui_wgpu::{WgpuConfiguration, WgpuSetup, WgpuSetupCreateNew};
use sparkfield::glam::{DVec2, UVec2, Vec2};
use sparkfield::{Camera, Control, Direction, Emission, Frame, Gpu, PostSettings, Scaling, Shape, Sparkfield, Sprite};

pub fn open_window() -> Result<()> {
    let wgpu_options = WgpuConfiguration { wgpu_setup: create_wgpu_setup(), ..Default::default() };
    let options = eframe::NativeOptions { wgpu_options, ..Default::default() };
    eframe::run_native("Sparkfield in eframe", options, Box::new(|context| Ok(Box::new(Panel::new(context)?))))
        .map_err(|error| anyhow!("{error}"))
}

/// Requests WebGPU's default limits, because egui's own limits on GL exclude compute shaders.
pub fn create_wgpu_setup() -> WgpuSetup {
    let device_descriptor = Arc::new(|_: &wgpu::Adapter| wgpu::DeviceDescriptor::default());
    WgpuSetup::CreateNew(WgpuSetupCreateNew { device_descriptor, ..WgpuSetupCreateNew::without_display_handle() })
}

pub struct Panel {
    pub rate: f32,
    /// The pointer position relative to the canvas's top left corner, in physical pixels.
    pointer: Option<Vec2>,
}

impl Panel {
    pub fn new(context: &eframe::CreationContext<'_>) -> Result<Self> {
        let state = context.wgpu_render_state.as_ref().context("eframe is not using the wgpu renderer")?;
        let gpu = Gpu::new(&state.device, &state.queue)?;
        let mut field = Sparkfield::new(&gpu, Default::default(), Default::default(), state.target_format)?;
        field.set_post(PostSettings { scaling: Scaling::Fill, ..Default::default() })?;
        // Callbacks access it through egui's resource map, which requires `Send + Sync`.
        state.renderer.write().callback_resources.insert(field);
        Ok(Self { rate: 20_000.0, pointer: None })
    }
}

impl eframe::App for Panel {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        egui::CentralPanel::default().show(ui, |ui| {
            ui.add(egui::Slider::new(&mut self.rate, 0.0..=200_000.0).text("sparks per second"));
            let (canvas, response) = ui.allocate_exact_size(ui.available_size(), egui::Sense::hover());
            let to_pixels = |points: egui::Vec2| Vec2::new(points.x, points.y) * ui.pixels_per_point();
            self.pointer = response.hover_pos().map(|position| to_pixels(position - canvas.min)).or(self.pointer);
            let dt = ui.input(|input| input.stable_dt);
            let size = to_pixels(canvas.size()).round().as_uvec2();
            let callback = SparksCallback { dt, size, rate: self.rate, pointer: self.pointer };
            ui.painter().add(Callback::new_paint_callback(canvas, callback));
        });
        ui.request_repaint();
    }
}

/// The paint callback for one frame.
struct SparksCallback {
    dt: f32,
    size: UVec2,
    rate: f32,
    pointer: Option<Vec2>,
}

impl CallbackTrait for SparksCallback {
    fn prepare(
        &self,
        _: &wgpu::Device,
        _: &wgpu::Queue,
        _: &ScreenDescriptor,
        encoder: &mut wgpu::CommandEncoder,
        resources: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        let field: &mut Sparkfield = resources.get_mut().expect("`Panel::new` inserts the `Sparkfield` resource");
        let position = self.pointer.map_or(DVec2::ZERO, |pointer| field.view().framing().output_to_world(pointer));
        let emission = Emission::Rate(self.rate);
        let control = Control { red: 255, speed: 0.5, direction: Direction::Out, emission, ..Default::default() };
        let sprites = [Sprite::new(Shape::Disc, position, Vec2::splat(12.0), control)];
        field.prepare(encoder, &Frame::new(self.dt, Camera::at(DVec2::ZERO), &sprites), self.size);
        Vec::new()
    }

    /// egui has already set the viewport to the canvas.
    fn paint(&self, _: egui::PaintCallbackInfo, pass: &mut wgpu::RenderPass<'static>, resources: &CallbackResources) {
        resources.get::<Sparkfield>().expect("`Panel::new` inserts the `Sparkfield` resource").render(pass);
    }
}
