//! Asynchronous readback of the control target, for the field overlay and the status bar.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use half::f16;
use sparkfield::glam::{DVec2, UVec2, Vec2, Vec4};
use sparkfield::{Camera, Gpu, Grid, LAYER_COUNT, Simulation, Sprite, Texture, decode_speed, heading};
use sparkfield_scene::Scene;

use crate::editor::state::ramps::format_ramp_label;
use crate::readback::record_texture_readback;

/// An animated control target is read back once in this many frames.
const READBACK_INTERVAL_FRAMES: u32 = 3;

/// The texels of an RGBA half-float texture. They are unpacked on access, because most are zero.
#[derive(Default)]
struct PackedImage {
    size: UVec2,
    row_pitch_texels: usize,
    texels: Vec<u64>,
}

impl PackedImage {
    /// Returns `None` if the texel is zero or out of bounds.
    fn get_texel(&self, x: u32, y: u32) -> Option<Vec4> {
        let packed = *self.texels.get(y as usize * self.row_pitch_texels + x as usize).filter(|_| x < self.size.x)?;
        (packed != 0).then(|| bytemuck::cast::<u64, [f16; 4]>(packed).map(f16::to_f32).into())
    }
}

/// The combined emission, steering and collision values of one texel.
#[derive(Default)]
pub struct Texel {
    /// R, G, B and A, in 0..=1.
    pub control: Vec4,
    /// In world axes, as a fraction of the scene's `push`.
    pub push: Vec2,
    pub damping: f32,
    pub is_solid: bool,
    pub is_kill_zone: bool,
}

impl Texel {
    /// Returns the ramp id, if the texel spawns particles.
    pub fn get_ramp_id(&self) -> Option<u8> {
        Some((self.control.x * 255.0).round() as u8).filter(|&ramp_id| ramp_id > 0 && self.control.w > 0.0)
    }

    /// Returns the spawn velocity in the target's axes, as a fraction of the ramp's speed.
    pub fn get_spawn_velocity(&self) -> Vec2 {
        heading(self.control.z * 360.0) * decode_speed(self.control.y).max(0.0)
    }

    /// Returns a description such as "embers, 140 px/s up-left, lifetime 0.8 s".
    pub fn format_description(&self, scene: &Scene, camera: &Camera) -> String {
        let mut parts = Vec::new();
        if let Some(ramp) = self.get_ramp_id().and_then(|ramp_id| scene.scheme.find_ramp(ramp_id)) {
            let velocity = self.get_spawn_velocity();
            let (speed, lifetime) = (velocity.length() * ramp.speed, self.control.w * ramp.lifetime);
            let motion = if speed < 0.5 {
                "at rest".into()
            } else {
                format!("{speed:.0} px/s {}", get_direction_name(velocity))
            };
            parts.push(format!(
                "{}, {motion}, lifetime {} s",
                format_ramp_label(ramp),
                (lifetime * 100.0).round() / 100.0
            ));
        }
        let push = heading(-camera.rotation).rotate(self.push) * scene.particles.push;
        parts.extend(
            (push.length() >= 0.5).then(|| format!("pushes {:.0} px/s² {}", push.length(), get_direction_name(push))),
        );
        parts.extend(match self.damping {
            0.999.. => Some("stops particles".into()),
            0.005.. => Some(format!("damps {:.0}%", self.damping * 100.0)),
            _ => None,
        });
        parts.extend(self.is_solid.then(|| "solid".into()));
        parts.extend(self.is_kill_zone.then(|| "kills particles".into()));
        parts.join("  ·  ")
    }
}

fn get_direction_name(direction: Vec2) -> &'static str {
    const NAMES: [&str; 8] = ["right", "up-right", "up", "up-left", "left", "down-left", "down", "down-right"];
    NAMES[((-direction.to_angle().to_degrees() / 45.0).round() as i32).rem_euclid(8) as usize]
}

/// A CPU copy of the control target with its steering and collision layers.
pub struct ControlField {
    pub grid: Grid,
    control: PackedImage,
    steering_layers: Vec<PackedImage>,
    steering_scale: f32,
    collision_layers: Vec<PackedImage>,
}

impl ControlField {
    /// Returns the texel with the maximum steering over all particle layers, or `None` if it is empty.
    pub fn get_texel(&self, x: u32, y: u32) -> Option<Texel> {
        let mut texel = self.control.get_texel(x, y).map(|control| Texel { control, ..Texel::default() });
        for steering in self.steering_layers.iter().filter_map(|layer| layer.get_texel(x, y)) {
            let (texel, push) =
                (texel.get_or_insert_default(), Vec2::new(steering.x, steering.y) * self.steering_scale);
            texel.push = if push.length() > texel.push.length() { push } else { texel.push };
            texel.damping = texel.damping.max(steering.z);
        }
        for collision in self.collision_layers.iter().filter_map(|layer| layer.get_texel(x, y)) {
            let texel = texel.get_or_insert_default();
            texel.is_solid |= collision.x >= 0.5;
            texel.is_kill_zone |= collision.y >= 0.5;
        }
        texel
    }

    pub fn sample_texel(&self, world_position: DVec2) -> Option<Texel> {
        let position = self.grid.world_to_texel(world_position);
        self.get_texel(position.x as u32, position.y as u32).filter(|_| position.min_element() >= 0.0)
    }
}

/// Keeps a [`ControlField`] up to date. Each readback redraws the control target, so it runs only after a change.
#[derive(Default)]
pub(super) struct ControlReader {
    pub field: Option<Arc<ControlField>>,
    readback: Option<Readback>,
    /// The inputs of the last rendered frame.
    last_frame: Option<(Camera, Vec<Sprite>)>,
    /// `None` while `field` is up to date.
    frames_until_readback: Option<u32>,
}

impl ControlReader {
    /// Schedules a readback if `camera` or `sprites` differ from the previous frame's.
    pub fn record_frame(&mut self, camera: Camera, sprites: Vec<Sprite>) {
        let frame = Some((camera, sprites));
        if frame != self.last_frame {
            self.frames_until_readback.get_or_insert(if self.last_frame.is_some() {
                READBACK_INTERVAL_FRAMES - 1
            } else {
                0
            });
            self.last_frame = frame;
        }
    }

    /// Makes the next frame read back without delay.
    pub fn invalidate_field(&mut self) {
        (self.last_frame, self.frames_until_readback) = (None, None);
    }

    /// Collects a completed readback, and starts the next one if it is due.
    pub fn poll_readback(&mut self, gpu: &Gpu, simulation: &mut Simulation) {
        if let Some(field) = self.readback.as_mut().and_then(Readback::try_take_field) {
            (self.field, self.readback) = (Some(Arc::new(field)), None);
        }
        match (self.frames_until_readback, &self.last_frame) {
            (Some(0), Some((camera, _))) if self.readback.is_none() => {
                let mut encoder = gpu.device().create_command_encoder(&Default::default());
                self.readback = Some(Readback::new(gpu.device(), &mut encoder, simulation, camera));
                gpu.queue().submit([encoder.finish()]);
                self.frames_until_readback = None;
            }
            _ => self.frames_until_readback = self.frames_until_readback.map(|count| count.saturating_sub(1)),
        }
    }

    pub fn has_pending_work(&self) -> bool {
        self.readback.is_some() || self.frames_until_readback.is_some()
    }
}

/// A readback of a [`ControlField`] in flight.
struct Readback {
    grid: Grid,
    /// The control target, then the steering layers, then the collision layers.
    images: Vec<(Receiver<PackedImage>, Option<PackedImage>)>,
    steering_layer_count: usize,
    steering_scale: f32,
}

impl Readback {
    fn new(
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        simulation: &mut Simulation,
        camera: &Camera,
    ) -> Self {
        let control = simulation.draw_control(encoder);
        let mut steering: Vec<Texture> =
            (0..LAYER_COUNT).filter_map(|layer| simulation.get_steering_texture(layer)).collect();
        let mut collision: Vec<Texture> =
            (0..LAYER_COUNT).filter_map(|layer| simulation.get_collision_texture(layer)).collect();
        steering.dedup();
        collision.dedup();
        let textures = [&control].into_iter().chain(&steering).chain(&collision);
        Self {
            grid: simulation.control_grid(camera),
            images: textures.map(|texture| (read_texture_async(device, encoder, texture), None)).collect(),
            steering_layer_count: steering.len(),
            steering_scale: simulation.get_steering_scale(),
        }
    }

    /// Returns the field if every image has arrived. Does not block.
    fn try_take_field(&mut self) -> Option<ControlField> {
        for (receiver, image) in &mut self.images {
            if image.is_none() {
                *image = Some(receiver.try_recv().ok()?);
            }
        }
        let mut images = self.images.drain(..).filter_map(|(_, image)| image);
        let (control, steering_layers) = (images.next()?, images.by_ref().take(self.steering_layer_count).collect());
        Some(ControlField {
            grid: self.grid,
            control,
            steering_layers,
            steering_scale: self.steering_scale,
            collision_layers: images.collect(),
        })
    }
}

fn read_texture_async(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    texture: &Texture,
) -> Receiver<PackedImage> {
    let (size, (sender, receiver)) = (texture.size(), channel());
    let (buffer, row_pitch_bytes) = record_texture_readback(
        device,
        encoder,
        texture.texture(),
        [UVec2::ZERO, size],
        size.x * size_of::<u64>() as u32,
    );
    encoder.map_buffer_on_submit(&buffer.clone(), wgpu::MapMode::Read, .., move |_| {
        let texels = buffer.get_mapped_range(..).map(|bytes| bytemuck::cast_slice(&bytes).to_vec()).unwrap_or_default();
        _ = sender.send(PackedImage { size, row_pitch_texels: row_pitch_bytes / size_of::<u64>(), texels });
    });
    receiver
}
