//! Palette chunks, each of which changes a range of the previous frame's palette.

use aseprite_loader::binary::chunks::{old_palette::parse_old_palette_chunk, palette::parse_palette_entry};

use super::chunks::{StoredFrame, read_u32};
use crate::import::error::ImportError;
use crate::import::limits::MAX_COLORS;

const PALETTE: u16 = 0x2019;
/// The types of the chunks that older versions write, each with its maximum channel value.
const OLD_PALETTES: [(u16, u16); 2] = [(0x0004, 255), (0x0011, 63)];

const OPAQUE_BLACK: [u8; 4] = [0, 0, 0, u8::MAX];

/// Applies the changes in `frame` to `palette`. It is truncated after `MAX_COLORS + 1` entries.
pub(super) fn update_palette(frame: &StoredFrame<'_>, palette: &mut Vec<[u8; 4]>) -> Result<(), ImportError> {
    // A file may contain both generations of chunk, and only the newer has alpha.
    let result = match frame.iter_bodies(PALETTE).next() {
        Some(_) => frame.iter_bodies(PALETTE).try_for_each(|body| apply_chunk(body, palette)),
        None => OLD_PALETTES.into_iter().try_for_each(|(chunk_type, max_value)| {
            frame.iter_bodies(chunk_type).try_for_each(|body| apply_old_chunk(body, max_value, palette))
        }),
    };
    result.ok_or_else(|| ImportError::from_corruption("its palette cannot be read"))
}

/// `aseprite-loader`'s parser of this chunk fails unless the range is a whole palette of at most 256 colours.
fn apply_chunk(body: &[u8], palette: &mut Vec<[u8; 4]>) -> Option<()> {
    let (header, mut entries) = body.split_at_checked(20)?;
    let [color_count, first_index, last_index] = [0, 4, 8].map(|offset| read_u32(header, offset) as usize);
    if color_count > 0 {
        palette.resize(color_count.min(MAX_COLORS + 1), OPAQUE_BLACK);
    }
    for index in first_index..=last_index {
        let (rest, entry) = parse_palette_entry(entries).ok()?;
        set_entry(palette, index, [entry.color.red, entry.color.green, entry.color.blue, entry.color.alpha]);
        entries = rest;
    }
    Some(())
}

fn apply_old_chunk(body: &[u8], max_value: u16, palette: &mut Vec<[u8; 4]>) -> Option<()> {
    let expand_channel = |value: u8| ((u16::from(value).min(max_value) * 255 + max_value / 2) / max_value) as u8;
    let mut index = 0;
    for packet in parse_old_palette_chunk(body).ok()?.1.packets {
        index += usize::from(packet.entries_to_skip);
        for color in packet.colors {
            let [r, g, b] = [color.red, color.green, color.blue].map(expand_channel);
            set_entry(palette, index, [r, g, b, u8::MAX]);
            index += 1;
        }
    }
    Some(())
}

fn set_entry(palette: &mut Vec<[u8; 4]>, index: usize, color: [u8; 4]) {
    if index <= MAX_COLORS {
        palette.resize(palette.len().max(index + 1), OPAQUE_BLACK);
        palette[index] = color;
    }
}
