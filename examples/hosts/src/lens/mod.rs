//! Only distortion and depth of field, applied to a 3D engine's colour and depth buffers. There are no particles.

mod world;

use anyhow::Result;
use sparkfield::glam::{Vec2, dvec2};
use sparkfield::{
    DepthEncoding, DepthOfField, Distortion, Gpu, HostDepth, HostPicture, PostChain, PostSettings, Presenter, Shape,
    Sprite, Warp,
};
use world::World;

use crate::wgpu_utils::Attachments;
use crate::{Host, OUTPUT_FORMAT, OUTPUT_SIZE};

pub struct Lens {
    world: World,
    chain: PostChain,
    presenter: Presenter,
    pub settings: PostSettings,
    pub sprites: Vec<Sprite>,
}

impl Lens {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        // Distances are in the engine's metres. Sizes and positions are in pixels of its image.
        let depth_of_field = DepthOfField { focus: 8.0, range: 2.0, transition: 4.0, blur: 4.0, ..Default::default() };
        let wave = Warp::Wave { radius: 150.0, width: 36.0 };
        // The wave is at a depth of 10 metres, so nearer crates are neither distorted nor sampled by it.
        let distortion = Distortion { warp: wave, strength: Vec2::splat(22.0), depth: Some(10.0) };
        Ok(Self {
            world: World::new(gpu.device()),
            chain: PostChain::new(gpu),
            presenter: Presenter::new(gpu, OUTPUT_FORMAT)?,
            settings: PostSettings { depth_of_field: Some(depth_of_field), ..Default::default() },
            sprites: vec![Sprite::new(Shape::Disc, dvec2(600.0, 210.0), Vec2::ONE, distortion)],
        })
    }
}

impl Host for Lens {
    fn record_frame(&mut self, encoder: &mut wgpu::CommandEncoder, _: f32, output: &wgpu::TextureView) -> Result<()> {
        self.world.render_scene(encoder);

        let encoding = DepthEncoding::Reversed { near: World::NEAR, far: f32::INFINITY };
        let depth = Some(HostDepth { texture: self.world.depth.texture(), encoding });
        let image = HostPicture { depth, ..HostPicture::new(self.world.color.texture()) };
        let result = self.chain.run(encoder, &image, &self.settings, &self.sprites, &mut [])?;

        self.presenter.prepare(encoder, result, OUTPUT_SIZE);
        self.presenter.render(&mut Attachments::from_color(output).begin_pass(encoder, wgpu::Color::BLACK));
        Ok(())
    }
}
