//! The solids and kill zones that the collision texture cannot stand for: those that change within the frame, and those beyond its edge.
//! The step finds them in a bounding volume hierarchy, and evaluates their sprites itself.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::bounds::Bounds;
use super::motion::SpriteMotion;
use super::sprite::{ALL_LAYER_FLAGS, ControlSprite, FrameSprite};
use crate::constants::{CONTROL_MOVES, MAX_ANCHOR_DISTANCE, MIN_SOLID_WIDTH};
use crate::gpu::buffer::{DynamicBuffer, get_max_element_count};
use crate::sprite::SpriteInstance;

const MAX_SOLIDS_PER_BRANCH: usize = 8;
/// So that the first solids to cross the target's edge allocate nothing.
const INITIAL_NODE_COUNT: usize = 64;

/// `SolidNode` in `simulation/solids.wgsl`, which documents the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct SolidNode {
    bounds: Bounds,
    next_index: u32,
    flags: u32,
    material: u32,
    padding: u32,
    ages: Vec2,
    instance: SpriteInstance,
    motion: SpriteMotion,
}

pub(super) struct SolidTree {
    solids: Vec<SolidNode>,
    /// The centre and the index of each solid.
    order: Vec<(Vec2, u32)>,
    nodes: Vec<SolidNode>,
    max_solid_count: usize,
    pub moving_node_count: u32,
    pub buffer: DynamicBuffer,
}

impl SolidTree {
    pub fn new(device: &wgpu::Device) -> Self {
        let mut buffer = DynamicBuffer::new_storage(device, "solid tree");
        buffer.reserve_bytes((INITIAL_NODE_COUNT * size_of::<SolidNode>()) as u64);
        Self {
            solids: Vec::with_capacity(INITIAL_NODE_COUNT),
            order: Vec::with_capacity(INITIAL_NODE_COUNT),
            nodes: Vec::with_capacity(INITIAL_NODE_COUNT),
            max_solid_count: get_max_element_count::<SolidNode>(device) / 2,
            moving_node_count: 0,
            buffer,
        }
    }

    pub fn clear_solids(&mut self) {
        self.solids.clear();
    }

    pub fn add_solid(&mut self, sprite: &mut FrameSprite<'_, '_>, dt: f32) {
        let window = Vec2::from(sprite.control.window);
        // One that exists at an end of the frame also exists beyond it.
        let ages = Vec2::select(
            Vec2::new(window.x, 1.0 - window.y).cmpgt(Vec2::ZERO),
            (1.0 - window) * dt,
            Vec2::new(1e9, -1e9),
        );
        let padding = MIN_SOLID_WIDTH * sprite.builder.grid.get_texel_side();
        let bounds = sprite
            .motion
            .compute_swept_bounds(&sprite.encoded.instance, (1.0 - window.clamp(Vec2::ZERO, Vec2::ONE)) * dt)
            .to_dilated(padding);
        if bounds.has_overlap(Bounds::from_extent(Vec2::ZERO, Vec2::splat(MAX_ANCHOR_DISTANCE)))
            && sprite.builder.skip_unless(self.solids.len() < self.max_solid_count).is_some()
            && sprite.resolve_region().is_some()
        {
            let (ControlSprite { instance, flags, material, .. }, motion) = (sprite.encoded, sprite.motion);
            self.solids.push(SolidNode { bounds, next_index: 0, flags, material, padding: 0, ages, instance, motion });
        }
    }

    /// Builds a tree of the moving solids, followed by one of the others.
    pub fn upload_nodes(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.nodes.clear();
        for motion_flag in [CONTROL_MOVES, 0] {
            self.moving_node_count = self.nodes.len() as u32;
            let solids = self.solids.iter().zip(0..).filter(|(solid, _)| solid.flags & CONTROL_MOVES == motion_flag);
            self.order.clear();
            self.order.extend(solids.map(|(solid, index)| (solid.instance.center, index)));
            if !self.order.is_empty() {
                append_branch(&mut self.nodes, &self.solids, &mut self.order);
            }
        }
        self.buffer.write_items(encoder, &self.nodes);
    }

    pub fn get_node_count(&self) -> u32 {
        self.nodes.len() as u32
    }
}

/// Appends a branch and its descendants in depth-first order, and returns its bounds.
fn append_branch(nodes: &mut Vec<SolidNode>, solids: &[SolidNode], order: &mut [(Vec2, u32)]) -> Bounds {
    let branch_index = nodes.len();
    nodes.push(SolidNode { flags: ALL_LAYER_FLAGS, ..SolidNode::default() });
    let mut bounds = Bounds::EMPTY;
    if order.len() <= MAX_SOLIDS_PER_BRANCH {
        for &(_, index) in &*order {
            let solid = SolidNode { next_index: nodes.len() as u32 + 1, ..solids[index as usize] };
            bounds = bounds.to_union(solid.bounds);
            nodes.push(solid);
        }
    } else {
        let axis = Bounds::from_points(order.iter().map(|&(center, _)| center)).get_size().max_position();
        let middle = order.len() / 2;
        order.select_nth_unstable_by(middle, |(left, _), (right, _)| left[axis].total_cmp(&right[axis]));
        let halves: [_; 2] = order.split_at_mut(middle).into();
        bounds = halves.into_iter().map(|half| append_branch(nodes, solids, half)).fold(bounds, Bounds::to_union);
    }
    (nodes[branch_index].bounds, nodes[branch_index].next_index) = (bounds, nodes.len() as u32);
    bounds
}

#[test]
fn struct_layout_matches_wgsl() {
    use crate::gpu::{include_shader, shader_tests::assert_same_layout};
    let shader = include_shader!("simulation/step");
    assert_same_layout!(shader, SolidNode, SolidNode: bounds next_index flags material padding ages instance motion);
}
