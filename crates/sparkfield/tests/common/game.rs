//! A minimal game: the facade with every stage enabled, playing effects loaded from their files.

use sparkfield::glam::{DVec2, UVec2, Vec2, dvec2, uvec2};
use sparkfield::*;
use sparkfield_scene::Effects;

use super::harness::{Image, submit_commands};

pub const VIEW_SIZE: UVec2 = uvec2(96, 54);
pub const CENTER: DVec2 = dvec2(48.0, 27.0);
/// The id of the game's own ramp, whose particles are static and live for 60 s.
const PERSISTENT_RAMP_ID: u8 = 255;

pub fn create_image(size: UVec2, green: u16) -> Picture {
    Picture::from_fn(size, |pixel| [0xffff, green, (pixel.x * 997 + pixel.y * 4999) as u16, 0xffff]).unwrap()
}

pub fn create_persistent_ramp() -> Ramp {
    Ramp { red: PERSISTENT_RAMP_ID, lifetime: 60.0, speed: 0.0, obey: 0.0, ..Default::default() }
}

pub fn create_persistent_burst(count: f32) -> Sprite {
    let control = Control { red: PERSISTENT_RAMP_ID, emission: Emission::Burst(count), ..Default::default() };
    Sprite::new(Shape::Rect, CENTER, Vec2::splat(40.0), control)
}

/// Creates one sprite of `image` for each of the control, scene, distortion and glass targets.
pub fn create_sprite_per_target(image: &Picture) -> [Sprite; 4] {
    let distortion = Distortion { warp: Warp::Map(Encoding::Rg), strength: Vec2::ONE, depth: Some(2.0) };
    let glass = Glass { frost: 1.0, beauty: Some(image.clone()), ..Default::default() };
    let create_sprite = |source, x, target| Sprite::new(source, dvec2(x, 12.0), Vec2::splat(14.0), target);
    [
        create_sprite(
            SpriteSource::Mask(image.clone()),
            15.0,
            Target::Control(Control { speed: 0.5, ..Default::default() }),
        ),
        create_sprite(SpriteSource::Image(image.clone()), 35.0, Scenery { depth: 5.0, ..Default::default() }.into()),
        create_sprite(SpriteSource::Image(image.clone()), 55.0, distortion.into()),
        create_sprite(SpriteSource::Image(image.clone()), 75.0, glass.into()),
    ]
}

/// The CPU-side state of a game, which outlives a lost device.
pub struct World {
    pub effects: Effects,
    post: PostSettings,
    pub camera: Camera,
    /// Drawn in every frame.
    pub static_sprites: Vec<Sprite>,
    /// Reused between frames, so that a frame does not allocate.
    sprites: Vec<Sprite>,
}

impl World {
    pub fn new() -> Self {
        let mut effects = Effects::default();
        effects.set_scheme(Scheme { ramps: vec![create_persistent_ramp()] }, &[]).unwrap();
        let post = PostSettings {
            background: Background::Color(Color::hex(0x101020ff)),
            glow: Some(Glow { radius: 8.0, ..Default::default() }),
            tone_mapping: Some(ToneMapping::default()),
            depth_of_field: Some(DepthOfField { levels: 1, blur: 1.0, ..Default::default() }),
            ..Default::default()
        };
        let static_sprites = create_sprite_per_target(&create_image(uvec2(8, 8), 0x8000)).into();
        Self { effects, post, camera: Camera::at(CENTER), static_sprites, sprites: Vec::new() }
    }
}

pub struct Game {
    pub gpu: Gpu,
    pub sparkfield: Sparkfield,
    output: Texture,
    output_size: UVec2,
    pub world: World,
}

impl Game {
    pub fn new(gpu: &Gpu, world: World) -> Self {
        let particles = ParticleSettings { capacity: 30_000, ..Default::default() };
        let view = ViewSettings { size: VIEW_SIZE, margin: 8.0, ..Default::default() };
        let mut sparkfield = Sparkfield::new(gpu, particles, view, Texture::HDR).unwrap();
        sparkfield.set_scheme(world.effects.get_scheme()).unwrap();
        sparkfield.set_post(world.post.clone()).unwrap();
        Self {
            gpu: gpu.clone(),
            sparkfield,
            output: Texture::new_hdr(gpu.device(), "output", VIEW_SIZE),
            output_size: VIEW_SIZE,
            world,
        }
    }

    pub fn resize_output(&mut self, output_size: UVec2) {
        (self.output, self.output_size) = (Texture::new_hdr(self.gpu.device(), "output", output_size), output_size);
    }

    pub fn record_frame(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        dt: f64,
        extra_sprites: &[Sprite],
        should_render: bool,
    ) {
        let World { effects, camera, static_sprites, sprites, .. } = &mut self.world;
        let effects_frame = effects.advance(dt);
        if let Some(scheme) = effects_frame.scheme {
            self.sparkfield.set_scheme(scheme).unwrap();
        }
        sprites.extend([static_sprites, effects_frame.sprites, extra_sprites].into_iter().flatten().cloned());
        let frame = Frame::new(effects_frame.dt, *camera, sprites);
        if should_render {
            self.sparkfield.prepare(encoder, &frame, self.output_size);
            self.sparkfield.render(&mut self.gpu.render_pass(
                encoder,
                "game",
                [self.output.view()],
                Some(wgpu::Color::BLACK),
            ));
        } else {
            self.sparkfield.advance(encoder, &frame);
        }
        sprites.clear();
    }

    pub fn run_frame(&mut self, dt: f64, extra_sprites: &[Sprite]) -> &mut Self {
        submit_commands(&self.gpu.clone(), |encoder| self.record_frame(encoder, dt, extra_sprites, true));
        self
    }

    pub fn shift_origin(&mut self, origin: DVec2) -> &mut Self {
        self.world.effects.shift_origin(origin);
        self.sparkfield.simulation_mut().shift_origin(origin);
        self.world.camera.position -= origin;
        self.world.static_sprites.iter_mut().for_each(|sprite| sprite.position -= origin);
        self
    }

    pub fn read_output(&self) -> Image {
        Image::from_texture(&self.gpu, &self.output)
    }

    pub fn read_particles(&mut self) -> Vec<Particle> {
        let (sender, receiver) = std::sync::mpsc::channel();
        let simulation = self.sparkfield.simulation_mut();
        submit_commands(&self.gpu, |encoder| {
            simulation.read_particles(encoder, move |particles| sender.send(particles).unwrap())
        });
        receiver.recv().unwrap()
    }

    /// Returns the counts, after asserting that `born == died + live`.
    #[track_caller]
    pub fn get_counts(&self) -> Counts {
        let counts = self.sparkfield.counts();
        assert_eq!(counts.born, counts.died + u64::from(counts.live), "{counts:?}");
        counts
    }
}
