//! For each tile of the canvas, the layers that overlap it.

use super::screen_quad::TileRange;

/// 16 MiB, which bounds the lists' memory however many layers a frame has.
const MAX_TOTAL_LENGTH: usize = 1 << 22;
/// lavapipe silently ends a shader's loops after 65,535 iterations.
const MAX_LIST_LENGTH: u32 = 1 << 14;

/// Replaces `lists` with `tile_lists` of `composite/layers.wgsl`, for as many of `layers` as fit `max_length`, and at
/// least one. Returns their number. `canvas` is the range of all tiles.
pub(super) fn build_tile_lists<T>(
    lists: &mut Vec<u32>,
    max_length: usize,
    canvas: TileRange,
    layers: &[T],
    compute_tiles: impl Fn(&T) -> TileRange,
) -> usize {
    // A counting sort.
    let header_length = canvas.count_tiles() + 1;
    lists.clear();
    lists.resize(header_length, 0);
    let (mut total_length, mut layer_count, mut has_full_list) = (header_length, 0, false);
    for tiles in layers.iter().map(&compute_tiles) {
        total_length += tiles.count_tiles();
        if layer_count > 0 && (has_full_list || total_length > max_length.min(MAX_TOTAL_LENGTH)) {
            break;
        }
        for tile_index in tiles.iter_indices() {
            lists[tile_index] += 1;
            has_full_list |= lists[tile_index] == MAX_LIST_LENGTH;
        }
        layer_count += 1;
    }
    let mut list_end = header_length as u32;
    for count in lists.iter_mut() {
        list_end += *count;
        *count = list_end;
    }
    lists.resize(list_end as usize, 0);
    // Filling each list from its end leaves each tile's offset at the start of its list.
    for (layer_index, layer) in layers[..layer_count].iter().enumerate().rev() {
        for tile_index in compute_tiles(layer).iter_indices() {
            lists[tile_index] -= 1;
            let list_index = lists[tile_index] as usize;
            lists[list_index] = layer_index as u32;
        }
    }
    layer_count
}
