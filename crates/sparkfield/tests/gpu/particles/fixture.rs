//! A simulation with a camera and particle layers, and constructors for test sprites and ramps.

pub use sparkfield::glam::{DVec2, UVec2, Vec2, Vec3, Vec4, dvec2, uvec2, vec2};
pub use sparkfield::*;

pub use crate::common::harness::{Image, assert_near, create_device, get_shared_gpu, submit_commands};

pub const VIEW_SIZE: UVec2 = uvec2(160, 120);
pub const CENTER: DVec2 = dvec2(80.0, 60.0);

pub struct Fixture {
    pub gpu: Gpu,
    pub simulation: Simulation,
    pub layers: ParticleLayers,
    pub camera: Camera,
    pub wind: Vec2,
    pub painted: Option<PaintedControl>,
}

impl Fixture {
    pub fn new(ramps: impl Into<Vec<Ramp>>) -> Self {
        Self::with_capacity(get_shared_gpu(), 50_000, ramps)
    }

    pub fn with_capacity(gpu: &Gpu, capacity: u32, ramps: impl Into<Vec<Ramp>>) -> Self {
        let view = ViewSettings { size: VIEW_SIZE, ..Default::default() };
        let mut simulation = Simulation::new(gpu, ParticleSettings { capacity, ..Default::default() }, view).unwrap();
        simulation.set_scheme(&Scheme { ramps: ramps.into() }).unwrap();
        let layers = ParticleLayers::new(gpu, VIEW_SIZE).unwrap();
        Self {
            gpu: gpu.clone(),
            simulation,
            layers,
            camera: Camera::showing(VIEW_SIZE),
            wind: Vec2::ZERO,
            painted: None,
        }
    }

    pub fn record_step(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32, sprites: &[Sprite]) {
        let frame = Frame { wind: self.wind, painted: self.painted.as_ref(), ..Frame::new(dt, self.camera, sprites) };
        self.simulation.step(encoder, &frame);
    }

    pub fn step_frame(&mut self, dt: f32, sprites: &[Sprite]) -> &mut Self {
        submit_commands(&self.gpu.clone(), |encoder| self.record_step(encoder, dt, sprites));
        self
    }

    /// Steps `round(seconds * fps)` frames, in batches of 50 per submission.
    pub fn run_for(&mut self, seconds: f32, fps: f32, sprites: &[Sprite]) -> &mut Self {
        let frame_count = (seconds * fps).round() as u32;
        for first_index in (1..frame_count).step_by(50) {
            submit_commands(&self.gpu.clone(), |encoder| {
                (first_index..frame_count.min(first_index + 50))
                    .for_each(|_| self.record_step(encoder, 1.0 / fps, sprites));
            });
        }
        // The number of pending readbacks is bounded, so the last frame is submitted separately to receive its counts.
        self.step_frame(1.0 / fps, sprites)
    }

    /// Steps `round(seconds * fps)` frames. `create_sprite` takes a time, and each frame's sprite has its `from`.
    pub fn run_moving(
        &mut self,
        seconds: f32,
        fps: f32,
        others: &[Sprite],
        create_sprite: impl Fn(f32) -> Sprite,
    ) -> &mut Self {
        submit_commands(&self.gpu.clone(), |encoder| {
            for frame_index in 0..(seconds * fps).round() as u32 {
                let [start, mut sprite] = [frame_index, frame_index + 1].map(|index| create_sprite(index as f32 / fps));
                let Target::Control(control) = &mut sprite.target else { panic!("not a control sprite") };
                control.from = Some(start.get_pose());
                self.record_step(encoder, 1.0 / fps, &[others, &[sprite]].concat());
            }
        });
        self
    }

    /// Steps and splats one frame, and returns layer 0. View pixel (x, y) is texel (x + 1, y + 1).
    pub fn render_frame(&mut self, dt: f32, sprites: &[Sprite]) -> Image {
        let frame = Frame::new(dt, self.camera, sprites);
        submit_commands(&self.gpu, |encoder| self.simulation.step_and_splat(encoder, &frame, &mut self.layers));
        self.read_layer(0)
    }

    pub fn read_layer(&self, layer_index: usize) -> Image {
        Image::from_texture(&self.gpu, self.layers.get_texture(layer_index).expect("the layer has no texture"))
    }

    pub fn read_particles(&mut self) -> Vec<Particle> {
        let (sender, receiver) = std::sync::mpsc::channel();
        submit_commands(&self.gpu, |encoder| {
            self.simulation.read_particles(encoder, move |particles| sender.send(particles).unwrap())
        });
        receiver.recv().unwrap()
    }

    pub fn read_single_particle(&mut self) -> Particle {
        let particles = self.read_particles();
        assert_eq!(particles.len(), 1);
        particles[0]
    }

    /// Returns the counts, after asserting that `born == died + live`.
    #[track_caller]
    pub fn get_counts(&self) -> Counts {
        let counts = self.simulation.counts();
        assert_eq!(counts.born, counts.died + u64::from(counts.live), "{counts:?}");
        counts
    }
}

/// Creates a white ramp with a lifetime of 20 s and no forces.
pub fn create_ramp(ramp_id: u8) -> Ramp {
    Ramp { red: ramp_id, lifetime: 20.0, ..Default::default() }
}

pub fn create_colored_ramp(ramp_id: u8, rgba: u32) -> Ramp {
    Ramp { colors: Gradient::even(&[Color::hex(rgba)]), ..create_ramp(ramp_id) }
}

/// Creates a control that spawns particles and applies no push.
pub fn create_emission(ramp_id: u8, emission: Emission) -> Control {
    Control { red: ramp_id, emission, force: 0.0, ..Default::default() }
}

pub fn create_steering(speed: f32, degrees: f32) -> Control {
    Control { speed, direction: Direction::Angle(degrees), ..Default::default() }
}

pub fn create_solid(bounce: f32, friction: f32) -> Control {
    Control { collision: Collision::Solid { bounce, friction }, ..Default::default() }
}

pub fn create_rect(position: DVec2, size: Vec2, control: Control) -> Sprite {
    Sprite::new(Shape::Rect, position, size, control)
}

/// Creates a control sprite that covers the whole control target.
pub fn create_global_sprite(control: Control) -> Sprite {
    create_rect(CENTER, Vec2::splat(1000.0), control)
}

/// Creates a burst of `count` particles at `position`. `speed` is a fraction of the ramp's speed.
pub fn create_point_burst(ramp_id: u8, count: f32, position: DVec2, speed: f32, degrees: f32) -> Sprite {
    let control =
        Control { red: ramp_id, emission: Emission::Burst(count), force: 0.0, ..create_steering(speed, degrees) };
    create_rect(position, Vec2::splat(0.001), control)
}

pub fn create_image(width: u32, pixels: &[[u8; 4]]) -> Picture {
    Picture::from_rgba8(uvec2(width, pixels.len() as u32 / width), pixels.as_flattened()).unwrap()
}

pub fn compute_mean(particles: &[Particle], get_value: impl Fn(&Particle) -> f64) -> f64 {
    particles.iter().map(get_value).sum::<f64>() / particles.len() as f64
}

pub fn count_matching(particles: &[Particle], predicate: impl Fn(&Particle) -> bool) -> u32 {
    particles.iter().filter(|particle| predicate(particle)).count() as u32
}

#[track_caller]
pub fn assert_vector_near(actual: impl Into<DVec2>, expected: impl Into<DVec2>, tolerance: f64) {
    let (actual, expected) = (actual.into(), expected.into());
    assert!(actual.distance(expected) <= tolerance, "expected {expected} ± {tolerance}, got {actual}");
}
