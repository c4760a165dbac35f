//! Microsoft's binary `.pal` palettes.

use super::error::ImportError;

pub(super) fn has_signature(bytes: &[u8]) -> bool {
    bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"PAL ")
}

/// Returns the colours of the file's `data` chunk.
pub(super) fn decode_colors(bytes: &[u8]) -> Result<impl Iterator<Item = [u8; 4]>, ImportError> {
    let entries = find_entries(bytes).ok_or_else(|| ImportError::from_corruption("its `data` chunk is incomplete"))?;
    // The fourth byte holds flags, not alpha.
    Ok(entries.iter().map(|&[r, g, b, _]| [r, g, b, u8::MAX]))
}

fn find_entries(bytes: &[u8]) -> Option<&[[u8; 4]]> {
    let mut chunks = bytes.get(12..)?;
    loop {
        let (chunk_type, rest) = chunks.split_first_chunk::<4>()?;
        let (length, body) = rest.split_first_chunk()?;
        if chunk_type == b"data" {
            // Several editors write a wrong chunk length, so only the entry count is used.
            let (&[_, _, count_low, count_high], entries) = body.split_first_chunk()?;
            return entries.as_chunks().0.get(..usize::from(u16::from_le_bytes([count_low, count_high])));
        }
        chunks = body.get(u32::from_le_bytes(*length).checked_next_multiple_of(2)? as usize..)?;
    }
}
