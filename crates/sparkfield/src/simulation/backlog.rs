//! Tracks for how long each tile of a large, stationary emitter has been out of reach, so that its density is uniform
//! wherever the camera goes.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use glam::{DVec2, IVec2, Vec2};

use super::emission_area::EmissionArea;
use super::history::EmitterHistory;
use crate::control::{Bounds, FrameSprite};

/// In world pixels.
const TILE_SIDE: f32 = 64.0;
const MAX_TILE_COUNT: f32 = 8192.0;

/// Adds `seconds` to the backlog of the tiles outside `area`, and moves the backlog of those inside it to
/// `history.due_backlogs`. Returns `area`, extended to whole tiles. `anchor` is that of `CameraRange`.
///
/// `previous_area` is the area under the previous frame's camera. A tile that was already in it came into reach
/// because a speed, the wind or a push rose. Its earlier particles did not have those, so its backlog is dropped.
pub(super) fn settle_tile_backlogs(
    history: &mut EmitterHistory,
    sprite: &FrameSprite<'_, '_>,
    anchor: DVec2,
    seconds: f32,
    [previous_area, area]: [Option<EmissionArea>; 2],
) -> Option<EmissionArea> {
    // Its position identifies it, even in a list whose order changes.
    let position = (sprite.pose.position + (anchor - sprite.builder.grid.get_anchor())).round().as_i64vec2();
    let key = FixedState::default().hash_one((position, sprite.control.red, sprite.control.id));
    let ages = history.advance_age(key, seconds);
    let tile_size = TILE_SIDE / sprite.pose.size;
    let to_tiles =
        |area: EmissionArea| [(area.local_bounds.min / tile_size).floor(), (area.local_bounds.max / tile_size).ceil()];
    let to_area = |min: Vec2, max: Vec2| EmissionArea::new(Bounds { min: min * tile_size, max: max * tile_size });
    let [first, end] = to_tiles(area?);
    // With a longer reach than this, the camera's movement changes little of what emits.
    if (end - first).element_product() > MAX_TILE_COUNT {
        return area;
    }
    let [previous_first, previous_end] = previous_area.map_or([Vec2::ZERO; 2], to_tiles);
    for y in first.y as i32..end.y as i32 {
        for tile in (first.x as i32..end.x as i32).map(|x| IVec2::new(x, y)) {
            let (seconds, corner) =
                (history.take_tile_backlog(FixedState::default().hash_one((key, tile)), ages), tile.as_vec2());
            if seconds > 0.0 && !(corner.cmpge(previous_first) & corner.cmplt(previous_end)).all() {
                history.due_backlogs.push((seconds, to_area(corner, corner + 1.0)));
            }
        }
    }
    Some(to_area(first, end))
}
