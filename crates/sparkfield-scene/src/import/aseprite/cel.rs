//! The stored pixels of a cel, which is an image or a tilemap.

use std::{borrow::Cow, io::Read};

use aseprite_loader::binary::{
    chunks::{cel::CelContent, tileset::TilesetFlags},
    image::Image,
};
use sparkfield::{Picture, glam::UVec2};

use super::document::{Document, Layer, Tileset};
use crate::import::error::ImportError;

/// The compressed content of a cel.
pub(super) enum CelSource<'a> {
    Image(&'a Image<'a>),
    Tilemap(Tilemap<'a>),
}

pub(super) struct Tilemap<'a> {
    tileset: &'a Tileset<'a>,
    /// The number of columns and rows.
    grid_size: UVec2,
    bytes_per_tile: usize,
    id_mask: u32,
    /// The masks of the x, y and diagonal flips.
    flip_masks: [u32; 3],
    data: &'a [u8],
}

/// The decompressed content of a cel.
pub(super) struct CelPixels<'a> {
    source: &'a CelSource<'a>,
    bytes_per_pixel: usize,
    /// The image's pixels, or the map's tiles.
    bytes: Cow<'a, [u8]>,
}

impl<'a> CelSource<'a> {
    pub fn new(
        document: &'a Document<'a>,
        layer: &Layer<'_>,
        content: &'a CelContent<'a>,
    ) -> Result<Self, ImportError> {
        match *content {
            CelContent::Image(ref image) => Ok(Self::Image(image)),
            CelContent::CompressedTilemap {
                width,
                height,
                bits_per_tile: bits_per_tile @ (8 | 16 | 32),
                bitmask_tile_id,
                bitmask_x_flip,
                bitmask_y_flip,
                bitmask_diagonal_flip,
                data,
            } => Ok(Self::Tilemap(Tilemap {
                tileset: document.find_tileset(layer)?,
                grid_size: UVec2::new(width.into(), height.into()),
                bytes_per_tile: usize::from(bits_per_tile / 8),
                id_mask: bitmask_tile_id,
                flip_masks: [bitmask_x_flip, bitmask_y_flip, bitmask_diagonal_flip],
                data,
            })),
            _ => Err(ImportError::from_corruption("a cel has no image")),
        }
    }

    /// Returns the number of columns and rows of stored pixels or tiles.
    pub fn get_stored_size(&self) -> UVec2 {
        match self {
            Self::Image(image) => UVec2::new(image.width.into(), image.height.into()),
            Self::Tilemap(tilemap) => tilemap.grid_size,
        }
    }

    /// Returns the size in pixels.
    pub fn get_size(&self) -> UVec2 {
        match self {
            Self::Image(_) => self.get_stored_size(),
            Self::Tilemap(tilemap) => tilemap.grid_size * tilemap.tileset.get_tile_size(),
        }
    }

    pub fn decompress_pixels(&self, bytes_per_pixel: usize) -> Result<CelPixels<'_>, ImportError> {
        Picture::check_size(self.get_stored_size())?;
        let item_count = self.get_stored_size().element_product() as usize;
        let bytes = match self {
            Self::Image(image) => read_bytes(image.data, image.compressed, item_count * bytes_per_pixel)?,
            Self::Tilemap(Tilemap { tileset, bytes_per_tile, data, .. }) => {
                if tileset.pixels.get().is_none() {
                    let length = tileset.count_pixels() as usize * bytes_per_pixel;
                    let pixels =
                        read_bytes(tileset.chunk.tiles.as_ref().map_or(&[], |tiles| tiles.data), true, length)?;
                    tileset.pixels.get_or_init(|| pixels.into_owned());
                }
                read_bytes(data, true, item_count * bytes_per_tile)?
            }
        };
        Ok(CelPixels { source: self, bytes_per_pixel, bytes })
    }
}

impl CelPixels<'_> {
    /// Returns the stored bytes of the pixel at `position`, which must be inside the cel, or `None` in an empty tile.
    pub fn get_pixel(&self, position: UVec2) -> Option<&[u8]> {
        let (bytes, index) = match self.source {
            CelSource::Image(image) => (&*self.bytes, position.y * u32::from(image.width) + position.x),
            CelSource::Tilemap(tilemap) => {
                (tilemap.tileset.pixels.get()?.as_slice(), tilemap.find_tileset_pixel(&self.bytes, position)?)
            }
        };
        Some(&bytes[index as usize * self.bytes_per_pixel..][..self.bytes_per_pixel])
    }
}

impl Tilemap<'_> {
    /// Returns the index of the tileset's pixel that `tiles` shows at `position`.
    fn find_tileset_pixel(&self, tiles: &[u8], position: UVec2) -> Option<u32> {
        let tile_size = self.tileset.get_tile_size();
        let cell = position / tile_size;
        let stored =
            &tiles[(cell.y * self.grid_size.x + cell.x) as usize * self.bytes_per_tile..][..self.bytes_per_tile];
        let tile = stored.iter().rfold(0, |tile, &byte| tile << 8 | u32::from(byte));
        let tile_id = tile & self.id_mask;
        // Without this flag, an empty cell has an id past the last tile.
        let first_id = u32::from(self.tileset.chunk.flags.contains(TilesetFlags::TILE_0_EMPTY));

        let [flips_x, flips_y, transposes] = self.flip_masks.map(|mask| tile & mask != 0);
        let offset = position % tile_size;
        let offset = UVec2::select([flips_x, flips_y].into(), tile_size - 1 - offset, offset);
        let offset = if transposes { UVec2::new(offset.y, offset.x) } else { offset };
        ((first_id..self.tileset.chunk.number_of_tiles).contains(&tile_id) && offset.cmplt(tile_size).all())
            .then(|| (tile_id * tile_size.y + offset.y) * tile_size.x + offset.x)
    }
}

/// Returns the decompressed `data`, or an error if it has fewer than `length` bytes.
fn read_bytes(data: &[u8], is_compressed: bool, length: usize) -> Result<Cow<'_, [u8]>, ImportError> {
    let mut bytes = Cow::Borrowed(data);
    if is_compressed {
        let mut inflated = Vec::new();
        // Requesting one extra byte makes the decoder verify the checksum.
        let mut decoder = flate2::bufread::ZlibDecoder::new(data).take(length as u64 + 1);
        decoder.read_to_end(&mut inflated).map_err(ImportError::from_corruption)?;
        bytes = Cow::Owned(inflated);
    }
    if bytes.len() < length { Err(ImportError::from_corruption("a cel's pixel data is incomplete")) } else { Ok(bytes) }
}
