//! An engine with its own sprite renderer, MSAA, depth buffer and HDR target, whose units are metres with y up.
//!
//! It renders two particle layers inside its own pass: one behind its ship and one in front.

mod renderer;

use anyhow::Result;
use renderer::{Renderer, ShipInstance};
use sparkfield::glam::{DVec2, Vec2, dvec2};
use sparkfield::{Camera, Frame, Gpu, OutputFormat, Sparkfield, Units};
use sparkfield_scene::{EffectId, Effects, Loader, Memory, Transform};

use crate::{Host, OUTPUT_SIZE, wgpu_utils};

/// At this scale, the default view of 480x270 pixels is 30 metres wide.
const METERS: Units = Units { pixels_per_unit: 16.0, y_up: true };
const VIEW_HALF_SIZE: Vec2 = Vec2::new(15.0, 8.4375);

pub struct Engine {
    renderer: Renderer,
    pub field: Sparkfield,
    effects: Effects,
    /// In metres.
    camera_position: DVec2,
    ship_position: DVec2,
    pub throttle: f32,
    pub damage: f32,
    /// Tracks the ship's position, and is the parent of its effects.
    ship_anchor: EffectId,
    exhaust: EffectId,
    sparks: EffectId,
}

impl Engine {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let output_format = OutputFormat {
            samples: Renderer::SAMPLE_COUNT,
            depth: Some(wgpu_utils::DEPTH_FORMAT),
            ..Renderer::HDR_FORMAT.into()
        };
        let field = Sparkfield::new(gpu, Default::default(), Default::default(), output_format)?;

        // `Effects` converts the units: the positions below are in metres, while the effect files remain in pixels.
        let files = Memory::default()
            .with("exhaust.toml", include_str!("exhaust.toml"))
            .with("sparks.toml", include_str!("sparks.toml"));
        let mut effects = Effects::new(Loader::new(files), METERS);
        let ship_position = dvec2(3.0, 2.0);
        let ship_anchor = effects.anchor(ship_position);
        let (exhaust, sparks) =
            (effects.play("exhaust.toml", ship_position)?, effects.play("sparks.toml", ship_position)?);
        effects.attach(exhaust, ship_anchor, Transform::at(-1.5, 0.0).rotated(180.0));
        effects.attach(sparks, ship_anchor, Transform::at(1.5, 0.4).rotated(150.0));
        let renderer = Renderer::new(gpu.device(), gpu.queue());
        Ok(Self {
            renderer,
            field,
            effects,
            camera_position: DVec2::ZERO,
            ship_position,
            throttle: 1.0,
            damage: 1.0,
            ship_anchor,
            exhaust,
            sparks,
        })
    }
}

impl Host for Engine {
    fn record_frame(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32, output: &wgpu::TextureView) -> Result<()> {
        let displacement = dvec2(4.0, 0.0) * f64::from(dt);
        (self.ship_position, self.camera_position) =
            (self.ship_position + displacement, self.camera_position + displacement);
        self.effects.move_to(self.ship_anchor, self.ship_position);
        self.effects.set_intensity(self.exhaust, self.throttle);
        self.effects.set_intensity(self.sparks, self.damage);

        let effects_frame = self.effects.advance(dt.into());
        if let Some(scheme) = effects_frame.scheme {
            self.field.set_scheme(scheme)?;
        }
        let frame =
            Frame::new(effects_frame.dt, METERS.camera(Camera::at(self.camera_position)), effects_frame.sprites);
        self.field.prepare_layers(encoder, &frame, OUTPUT_SIZE);

        let create_ship = |offset: DVec2, length: f32, depth| ShipInstance {
            center: (self.ship_position + offset - self.camera_position).as_vec2() / VIEW_HALF_SIZE,
            half_size: Vec2::new(length, length * 0.55) / 2.0 / VIEW_HALF_SIZE,
            depth,
            padding: 0.0,
        };
        let ships = [
            create_ship(DVec2::ZERO, 7.5, 0.5),
            create_ship(dvec2(-10.0, -0.9), 3.0, 0.9),
            create_ship(dvec2(-3.0, -6.5), 3.0, 0.9),
        ];
        let mut pass = self.renderer.begin_pass(encoder);
        self.renderer.draw_ships(&mut pass, &ships);
        // The ship occludes the exhaust through the depth test, but its more distant escorts do not.
        self.field.render_layer(&mut pass, 0, 0.7);
        self.field.render_layer(&mut pass, 1, 0.3);
        drop(pass);
        self.renderer.apply_tone_mapping(encoder, output);
        Ok(())
    }
}
