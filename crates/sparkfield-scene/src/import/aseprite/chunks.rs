//! Splits a file into frames and chunks. Only chunks that affect the image are parsed, so others cannot cause an error.

use aseprite_loader::binary::{
    chunk::{Chunk, parse_chunk},
    chunks::cel::{CelChunk, CelContent},
    header::{Header, parse_header},
};

use crate::import::error::ImportError;
use crate::import::frames::check_total_limits;

const LAYER: u16 = 0x2004;
const CEL: u16 = 0x2005;
const TAGS: u16 = 0x2018;
const TILESET: u16 = 0x2023;

const FRAME_HEADER_BYTES: usize = 16;
const CHUNK_HEADER_BYTES: usize = 6;

/// A frame whose chunks are not parsed yet.
pub(super) struct StoredFrame<'a> {
    pub duration_ms: u16,
    chunks: Vec<&'a [u8]>,
}

/// Returns the header and at least one frame.
pub(super) fn split_frames(bytes: &[u8]) -> Result<(Header, Vec<StoredFrame<'_>>), ImportError> {
    let (mut rest, header) =
        parse_header(bytes).map_err(|_| ImportError::from_corruption("its header cannot be read"))?;
    check_total_limits(header.frames.into(), 0)?;
    let mut frames = Vec::new();
    for _ in 0..header.frames {
        let (frame_header, mut body) = take_block(&mut rest, FRAME_HEADER_BYTES)?.split_at(FRAME_HEADER_BYTES);
        let mut chunks = Vec::new();
        while !body.is_empty() {
            chunks.push(take_block(&mut body, CHUNK_HEADER_BYTES)?);
        }
        frames.push(StoredFrame { duration_ms: read_u16(frame_header, 8), chunks });
    }
    Ok((header, frames))
}

/// Removes a length-prefixed frame or chunk of at least `min_length` bytes from the start of `bytes`.
fn take_block<'a>(bytes: &mut &'a [u8], min_length: usize) -> Result<&'a [u8], ImportError> {
    let length = bytes.first_chunk().map(|&length| u32::from_le_bytes(length) as usize);
    let block = length.filter(|&length| length >= min_length).and_then(|length| bytes.split_off(..length));
    block.ok_or_else(|| ImportError::from_corruption("a frame is incomplete"))
}

fn read_u16(bytes: &[u8], offset: usize) -> u16 {
    u16::from_le_bytes([bytes[offset], bytes[offset + 1]])
}

pub(super) fn read_u32(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(std::array::from_fn(|index| bytes[offset + index]))
}

impl<'a> StoredFrame<'a> {
    /// Parses the frame's layer, cel, tag and tileset chunks.
    pub fn parse_content(&self) -> impl Iterator<Item = Result<Chunk<'a>, ImportError>> {
        let selected = self.chunks.iter().filter(|bytes| [LAYER, CEL, TAGS, TILESET].contains(&read_u16(bytes, 4)));
        selected.map(|bytes| {
            let (_, mut chunk) = parse_chunk(bytes)
                .map_err(|_| ImportError::from_corruption("a layer, cel, tag or tileset cannot be read"))?;
            // `aseprite-loader` 0.4.2 swaps these two fields.
            if let Chunk::Cel(CelChunk { content, .. }) = &mut chunk
                && let CelContent::CompressedTilemap { bitmask_x_flip, bitmask_y_flip, .. } = content
            {
                (*bitmask_x_flip, *bitmask_y_flip) = (read_u32(bytes, 32), read_u32(bytes, 36));
            }
            Ok(chunk)
        })
    }

    /// Returns the bytes after the header of each chunk of `chunk_type`.
    pub fn iter_bodies(&self, chunk_type: u16) -> impl Iterator<Item = &'a [u8]> {
        let selected = self.chunks.iter().filter(move |bytes| read_u16(bytes, 4) == chunk_type);
        selected.map(|bytes| &bytes[CHUNK_HEADER_BYTES..])
    }
}
