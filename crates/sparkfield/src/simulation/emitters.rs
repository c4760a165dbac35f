//! One frame's emitters, and their cells in the emission layer.

use bytemuck::{Pod, Zeroable};
use glam::{U16Vec2, Vec2};

use crate::constants::{EMITTER_COARSE, EMITTER_TOTAL_COUNT, EMITTER_UNIFORM};
use crate::control::{Bounds, SpriteMotion};

/// Above this many cells in a frame, or twice the texels of a host's texture, every emitter's cells are coarsened.
pub(super) const MAX_CELL_COUNT: u32 = 1 << 22;

/// `Emitter` in `simulation/emission.wgsl`, which documents the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct Emitter {
    pub corner: Vec2,
    pub cell_size: Vec2,
    pub motion: SpriteMotion,
    pub ages: Vec2,
    pub sprite_index: u32,
    pub first_cell: u32,
    pub cell_counts: [u16; 2],
    pub flags: u32,
    pub expected_count: f32,
    pub phase: f32,
    pub max_density: f32,
    pub rate_change: f32,
    pub speed_scale: f32,
    pub value_age: f32,
    pub value_rates: [f32; 4],
}

impl Emitter {
    /// Returns the number of cells that it occupies in the emission layer.
    pub fn get_stored_cell_count(&self) -> u64 {
        if self.flags & EMITTER_UNIFORM == 0 {
            u64::from(self.cell_counts[0]) * u64::from(self.cell_counts[1])
        } else {
            0
        }
    }

    /// Divides the whole sprite into `resolution` cells, and keeps those that overlap the local bounds.
    #[inline]
    pub fn set_cells(&mut self, resolution: Vec2, Bounds { min, max }: Bounds) {
        let first = ((min + 0.5) * resolution).floor();
        let counts = (((max + 0.5) * resolution).ceil() - first).clamp(Vec2::ONE, Vec2::splat(u16::MAX.into()));
        self.corner = first / resolution - 0.5;
        self.cell_size = resolution.recip();
        self.cell_counts = counts.as_u16vec2().into();
    }

    /// Multiplies the number of cells along each axis by `scale`, which is below 1.
    fn coarsen_cells(&mut self, scale: f32) {
        let old_counts = U16Vec2::from(self.cell_counts).as_vec2();
        let counts = (old_counts * scale).floor().max(Vec2::ONE);
        self.cell_size *= old_counts / counts;
        self.cell_counts = counts.as_u16vec2().into();
        if self.flags & EMITTER_TOTAL_COUNT == 0 {
            self.expected_count *= (old_counts / counts).element_product();
        }
        self.flags |= if counts == old_counts { 0 } else { EMITTER_COARSE };
    }
}

/// One frame's emitters.
#[derive(Default)]
pub(crate) struct EmitterList {
    pub(super) emitters: Vec<Emitter>,
    /// An upper bound of the number that they spawn.
    pub max_spawn_count: f64,
    pub(super) max_cell_count: u32,
    /// The earliest spawn, in seconds before the frame's end.
    pub max_age: f32,
    /// Those that did not fit.
    pub skipped_count: u32,
}

impl EmitterList {
    pub fn clear_emitters(&mut self) {
        self.emitters.clear();
        (self.max_spawn_count, self.max_cell_count) = (0.0, MAX_CELL_COUNT);
        (self.max_age, self.skipped_count) = (0.0, 0);
    }

    /// Drops the emitters beyond `max_emitter_count`, assigns the others their first cell, and returns the cell count.
    pub(super) fn assign_cells(&mut self, max_emitter_count: usize) -> u32 {
        let max_emitter_count = max_emitter_count.min(self.max_cell_count as usize / 2);
        self.skipped_count += self.emitters.len().saturating_sub(max_emitter_count) as u32;
        self.emitters.truncate(max_emitter_count);
        loop {
            let mut cell_count = 0;
            for emitter in &mut self.emitters {
                emitter.first_cell = cell_count as u32;
                cell_count += emitter.get_stored_cell_count();
            }
            if cell_count <= u64::from(self.max_cell_count) {
                return cell_count as u32;
            }
            let scale = 0.9 * (self.max_cell_count as f32 / cell_count as f32).sqrt();
            let weighted = self.emitters.iter_mut().filter(|emitter| emitter.flags & EMITTER_UNIFORM == 0);
            weighted.for_each(|emitter| emitter.coarsen_cells(scale));
        }
    }
}

#[test]
fn struct_layout_matches_wgsl() {
    use crate::gpu::{include_shader, shader_tests::assert_same_layout};
    assert_same_layout!(include_shader!("simulation/spawn"), Emitter, Emitter:
        corner cell_size motion ages sprite_index first_cell cell_counts flags expected_count phase max_density
        rate_change speed_scale value_age value_rates);
}
