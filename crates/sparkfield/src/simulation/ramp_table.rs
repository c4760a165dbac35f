//! A scheme on the GPU: a record for each ramp id, and the LUT of colours and sizes over age.

use std::f32::consts::SQRT_2;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec3, Vec2, Vec4};
use half::f16;

use crate::constants::{
    LOOK_DISC, LOOK_QUAD, LOOK_STREAK, LUT_AGE_COUNT, MAX_LIFETIME, MAX_SPEED, RAMP_ADDITIVE, RAMP_ALIGNED,
    RAMP_CHILD_ON_DEATH, RAMP_CHILD_ON_IMPACT, RAMP_COUNT, RAMP_HAS_COLOR_JITTER, RAMP_HAS_POSITION_SEED,
    RAMP_HOLDS_LAST_FRAME, RAMP_IS_CYCLIC,
};
use crate::gpu::buffer::create_constant_buffer;
use crate::gpu::{DeviceContext, Texture};
use crate::model::{ChildTrigger, GpuJitter, GpuRampParameters, Jitter, Look, Ramp, Scheme, SetupError};

/// WGSL rounds the record's size up to 16 bytes. The fields before the generated structs are 8 more than a multiple.
const PADDING_WORD_COUNT: usize = (8 + size_of::<GpuRampParameters>() + size_of::<GpuJitter>()).wrapping_neg() % 16 / 4;

/// `RampRecord` in `simulation/ramp.wgsl`, which documents the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct RampRecord {
    physics: [f32; 4],
    flags: u32,
    look: u32,
    pub(super) child_ramp_id: u32,
    child_count: f32,
    streak_seconds: f32,
    frames_per_second: f32,
    spin: f32,
    pub aspect_ratio: f32,
    pub(super) max_size: f32,
    /// An upper bound of the time from its death to that of its last descendant.
    pub(super) descendant_seconds: f32,
    pub(super) parameters: GpuRampParameters,
    jitter: GpuJitter,
    padding: [u32; PADDING_WORD_COUNT],
}

impl RampRecord {
    pub fn new(ramp: &Ramp, scheme: &Scheme) -> Self {
        let select_flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
        let Jitter { size, color, palette, frame, spin, rotation, .. } = ramp.jitter;
        let shape_jitter = match ramp.look {
            Look::Point => 0.0,
            Look::Quad(_) => size + frame + spin + rotation,
            _ => size,
        };
        let mut record = Self {
            physics: [ramp.gravity.x, ramp.gravity.y, ramp.drag, ramp.lifetime],
            flags: select_flag(color + palette > 0.0, RAMP_HAS_COLOR_JITTER)
                | select_flag(color + palette + shape_jitter > 0.0, RAMP_HAS_POSITION_SEED),
            aspect_ratio: 1.0,
            max_size: ramp.size.iter().copied().fold(1.0, f32::max) * (1.0 + size),
            parameters: ramp.into(),
            jitter: (&ramp.jitter).into(),
            ..Self::default()
        };
        record.flags |= match &ramp.look {
            Look::Point => RAMP_ADDITIVE,
            Look::Pixel => 0,
            Look::Disc { additive } => {
                record.look = LOOK_DISC;
                select_flag(*additive, RAMP_ADDITIVE)
            }
            Look::Streak { seconds } => {
                (record.look, record.streak_seconds) = (LOOK_STREAK, *seconds);
                RAMP_ADDITIVE
            }
            Look::Quad(flipbook) => {
                let size = flipbook.frames.first().map_or(Vec2::ONE, |frame| frame.size().as_vec2());
                (record.look, record.frames_per_second) = (LOOK_QUAD, flipbook.fps);
                (record.spin, record.aspect_ratio) = (flipbook.spin / 360.0, size.y / size.x);
                select_flag(flipbook.additive, RAMP_ADDITIVE)
                    | select_flag(flipbook.align, RAMP_ALIGNED)
                    | select_flag(!flipbook.looping, RAMP_HOLDS_LAST_FRAME)
            }
        };
        if let Some(child) = ramp.child.filter(|child| scheme.find_ramp_index(child.red).is_some()) {
            (record.child_ramp_id, record.child_count) = (child.red.into(), child.count);
            record.flags |= match child.on {
                ChildTrigger::Death => RAMP_CHILD_ON_DEATH,
                ChildTrigger::Impact => RAMP_CHILD_ON_IMPACT,
            };
        }
        record
    }

    /// Returns an upper bound, including rounding, of the lifetime of a particle spawned with `lifetime_fraction`.
    pub(super) fn get_max_lifetime(&self, lifetime_fraction: f32) -> f32 {
        let lifetime = lifetime_fraction.max(0.001) * (1.0 + self.jitter.lifetime) * self.parameters.lifetime;
        (lifetime * 1.01).min(MAX_LIFETIME) + 0.002
    }

    /// Returns the shortest lifetime that a child of this ramp can have.
    pub(super) fn get_min_lifetime(&self) -> f32 {
        (1.0 - self.jitter.lifetime) * self.parameters.lifetime
    }

    pub(super) fn get_max_speed(&self, speed_fraction: f32) -> f32 {
        (speed_fraction * self.parameters.speed.abs() * (1.0 + self.jitter.speed)).min(SQRT_2 * MAX_SPEED)
    }

    pub fn has_children(&self) -> bool {
        self.child_ramp_id != 0
    }

    pub(super) fn is_cyclic(&self) -> bool {
        self.flags & RAMP_IS_CYCLIC != 0
    }

    pub fn is_aligned(&self) -> bool {
        self.flags & RAMP_ALIGNED != 0
    }

    pub fn is_additive(&self) -> bool {
        self.flags & RAMP_ADDITIVE != 0
    }

    pub fn has_color_jitter(&self) -> bool {
        self.flags & RAMP_HAS_COLOR_JITTER != 0
    }

    /// Returns true if stepping it reads anything that is behind `EXTENDED_FEATURES`.
    pub(super) fn has_extended_motion(&self) -> bool {
        let GpuRampParameters { wrap, obey, turn, turbulence, follow_camera, .. } = self.parameters;
        self.has_children()
            || self.flags & (RAMP_ALIGNED | RAMP_HAS_POSITION_SEED) != 0
            || wrap != 0
            || obey != 1.0
            || turn > 0.0
            || turbulence != 0.0
            || follow_camera != 0.0
    }
}

pub(crate) struct RampTable {
    pub scheme: Scheme,
    /// One for each ramp id. On the heap, because a debug build copies a simulation several times on a small stack.
    pub(super) records: Vec<RampRecord>,
    /// For each ramp id, the index into `scheme.ramps`.
    ramp_indices: Vec<Option<usize>>,
    pub buffer: wgpu::Buffer,
    pub lut: Texture,
}

impl RampTable {
    /// Creates new GPU objects, so frames that are already recorded keep their scheme.
    pub fn new(context: &DeviceContext, scheme: &Scheme) -> Result<Self, SetupError> {
        scheme.ramps.iter().try_for_each(Ramp::validate)?;
        let ramp_indices: Vec<_> = (0..=u8::MAX).map(|ramp_id| scheme.find_ramp_index(ramp_id)).collect();
        let to_record = |index: &Option<usize>| index.map(|index| RampRecord::new(&scheme.ramps[index], scheme));
        let mut records: Vec<_> = ramp_indices.iter().map(|index| to_record(index).unwrap_or_default()).collect();
        for ramp_id in 1..=u8::MAX {
            let is_cyclic =
                iter_generations(&records, ramp_id).any(|record| record.child_ramp_id == u32::from(ramp_id));
            let seconds = iter_generations(&records, ramp_id).skip(1).map(|record| record.get_max_lifetime(1.0)).sum();
            let record = &mut records[usize::from(ramp_id)];
            record.flags |= if is_cyclic { RAMP_IS_CYCLIC } else { 0 };
            record.descendant_seconds = seconds;
        }
        let buffer = create_constant_buffer(&context.device, "ramps", &records, wgpu::BufferUsages::STORAGE);
        let lut = create_lut(context, scheme, &ramp_indices);
        Ok(Self { scheme: scheme.clone(), records, ramp_indices, buffer, lut })
    }

    pub fn get_record(&self, ramp_id: u8) -> &RampRecord {
        &self.records[usize::from(ramp_id)]
    }

    pub(super) fn iter_generations(&self, ramp_id: u8) -> impl Iterator<Item = &RampRecord> {
        iter_generations(&self.records, ramp_id)
    }

    pub fn get_ramp(&self, ramp_id: u8) -> Option<&Ramp> {
        self.ramp_indices[usize::from(ramp_id)].map(|index| &self.scheme.ramps[index])
    }
}

/// Returns the records of `ramp_id`, of its child, and so on. A cycle is cut after `RAMP_COUNT` generations.
fn iter_generations(records: &[RampRecord], ramp_id: u8) -> impl Iterator<Item = &RampRecord> {
    let get_child = |parent: &&RampRecord| parent.has_children().then(|| &records[parent.child_ramp_id as usize]);
    std::iter::successors(records.get(usize::from(ramp_id)), get_child).take(RAMP_COUNT)
}

/// Creates a row of colours for each ramp id, followed by a row of sizes for each.
fn create_lut(context: &DeviceContext, scheme: &Scheme, ramp_indices: &[Option<usize>]) -> Texture {
    let mut rows = vec![[[f16::ZERO; 4]; LUT_AGE_COUNT]; 2 * RAMP_COUNT];
    let samplers: [fn(&Ramp, usize) -> Vec4; 2] = [sample_color_texel, sample_size_texel];
    for (rows, sample_texel) in rows.chunks_mut(RAMP_COUNT).zip(samplers) {
        for (ramp_id, &ramp_index) in ramp_indices.iter().enumerate() {
            let Some(ramp) = ramp_index.map(|index| &scheme.ramps[index]) else { continue };
            let to_half =
                |column| sample_texel(ramp, column).min(Vec4::splat(f16::MAX.into())).to_array().map(f16::from_f32);
            rows[ramp_id] = match ramp_indices[..ramp_id].iter().position(|&other| other == ramp_index) {
                Some(earlier_id) => rows[earlier_id],
                None => std::array::from_fn(to_half),
            };
        }
    }
    let size = UVec2::new(LUT_AGE_COUNT as u32, rows.len() as u32);
    let lut = Texture::new(&context.device, "LUT", size, Texture::HDR, wgpu::TextureUsages::empty());
    lut.write_texels(&context.queue, UVec3::ZERO, size, rows.as_flattened());
    lut
}

fn to_normalized_age(column: usize) -> f32 {
    column as f32 / (LUT_AGE_COUNT - 1) as f32
}

fn sample_color_texel(ramp: &Ramp, column: usize) -> Vec4 {
    let color = ramp.colors.sample_color(to_normalized_age(column)).to_linear();
    (color.truncate() * ramp.intensity).extend(color.w)
}

/// Holds this column's size and the next, so that the shader interpolates with one load.
fn sample_size_texel(ramp: &Ramp, column: usize) -> Vec4 {
    Vec4::new(ramp.sample_size(to_normalized_age(column)), ramp.sample_size(to_normalized_age(column + 1)), 0.0, 0.0)
}

#[test]
fn struct_layouts_match_wgsl() {
    use crate::gpu::include_shader;
    use crate::gpu::shader_tests::{assert_same_fields, assert_same_layout};
    let shader = include_shader!("simulation/step");
    assert_same_layout!(shader, RampRecord, RampRecord:
        physics flags look child_ramp_id child_count streak_seconds frames_per_second spin aspect_ratio max_size
        descendant_seconds parameters jitter);
    assert_same_fields(shader, "RampParameters", GpuRampParameters::FIELD_OFFSETS);
    assert_same_fields(shader, "Jitter", GpuJitter::FIELD_OFFSETS);
}
