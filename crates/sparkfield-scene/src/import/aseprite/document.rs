//! The parsed layers, frames, tags and tilesets of a file.

use std::{cell::OnceCell, collections::HashMap};

use aseprite_loader::binary::{
    blend_mode::BlendMode,
    chunk::Chunk,
    chunks::{
        cel::CelChunk,
        layer::{LayerChunk, LayerFlags},
        tags,
        tileset::TilesetChunk,
    },
    color_depth::ColorDepth,
    header::Header,
};
use sparkfield::glam::UVec2;

use super::chunks;
use super::palette::update_palette;
use crate::import::error::ImportError;

/// Composited groups are drawn recursively, so their nesting is limited.
const MAX_GROUP_DEPTH: usize = 64;

pub(super) struct Document<'a> {
    pub header: Header,
    /// From bottom to top, with each group before its members.
    pub layers: Vec<Layer<'a>>,
    pub frames: Vec<Frame<'a>>,
    pub tags: Vec<tags::Tag<'a>>,
    /// Keyed by id.
    pub tilesets: HashMap<u32, Tileset<'a>>,
}

pub(super) struct Layer<'a> {
    /// Its `opacity` and `blend_mode` are the values that apply.
    pub chunk: LayerChunk<'a>,
    /// True if the layer and all its ancestor groups are visible.
    pub is_visible: bool,
    /// The index of its group, if the file composites each group separately before blending it.
    pub composited_group: Option<usize>,
}

impl Layer<'_> {
    pub fn is_background(&self) -> bool {
        self.chunk.flags.contains(LayerFlags::BACKGROUND)
    }
}

pub(super) struct Tileset<'a> {
    pub chunk: TilesetChunk<'a>,
    /// The tiles from top to bottom, decompressed at their first use.
    pub pixels: OnceCell<Vec<u8>>,
}

impl Tileset<'_> {
    pub fn get_tile_size(&self) -> UVec2 {
        UVec2::new(self.chunk.width.into(), self.chunk.height.into())
    }

    pub fn count_pixels(&self) -> u64 {
        u64::from(self.get_tile_size().element_product()) * u64::from(self.chunk.number_of_tiles)
    }
}

pub(super) struct Frame<'a> {
    pub duration_ms: u16,
    /// Ordered by layer.
    pub cels: Vec<CelChunk<'a>>,
    /// Empty unless the file is indexed.
    pub palette: Vec<[u8; 4]>,
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, ImportError> {
        let (header, stored_frames) = chunks::split_frames(bytes)?;
        let mut document =
            Self { header, layers: Vec::new(), frames: Vec::new(), tags: Vec::new(), tilesets: HashMap::new() };
        let (mut palette, mut groups) = (Vec::new(), Vec::new());
        for stored in stored_frames {
            if header.color_depth == ColorDepth::Indexed {
                update_palette(&stored, &mut palette)?;
                // A pixel's index is one byte.
                palette.truncate(256);
            }
            let mut cels = Vec::new();
            for chunk in stored.parse_content() {
                match chunk? {
                    Chunk::Layer(layer) => document.add_layer(layer, &mut groups)?,
                    Chunk::Cel(cel) => cels.push(cel),
                    Chunk::Tags(chunk) => document.tags.extend(chunk.tags),
                    Chunk::Tileset(chunk) => {
                        document.tilesets.insert(chunk.id, Tileset { chunk, pixels: OnceCell::new() });
                    }
                    _ => {}
                }
            }
            cels.sort_by_key(|cel| cel.layer_index);
            document.frames.push(Frame { duration_ms: stored.duration_ms, cels, palette: palette.clone() });
        }
        Ok(document)
    }

    /// Appends a layer. `groups` holds the index of the most recent layer at each nesting level.
    fn add_layer(&mut self, mut chunk: LayerChunk<'a>, groups: &mut Vec<usize>) -> Result<(), ImportError> {
        use BlendMode::{Color, Hue, Luminosity, Saturation};
        const VISIBLE: u16 = 1;
        const REFERENCE: u16 = 64;
        const LAYERS_HAVE_OPACITY: u32 = 1;
        const GROUPS_ARE_COMPOSITED: u32 = 2;
        groups.truncate(chunk.child_level.into());
        let group = groups.last().map(|&index| &self.layers[index]);
        let is_visible =
            chunk.flags.bits() & (VISIBLE | REFERENCE) == VISIBLE && group.is_none_or(|group| group.is_visible);
        let composited_group = groups.last().copied().filter(|_| self.header.flags & GROUPS_ARE_COMPOSITED != 0);
        if composited_group.is_some() && groups.len() > MAX_GROUP_DEPTH {
            let message = format!("the layer `{}` is in more than {MAX_GROUP_DEPTH} nested groups", chunk.name);
            return Err(ImportError::new(message).with_help("flatten the layers"));
        }
        if self.header.flags & LAYERS_HAVE_OPACITY == 0 {
            chunk.opacity = u8::MAX;
        }
        if self.header.color_depth == ColorDepth::Grayscale
            && matches!(chunk.blend_mode, Hue | Saturation | Color | Luminosity)
        {
            chunk.blend_mode = BlendMode::Normal;
        }
        groups.push(self.layers.len());
        self.layers.push(Layer { chunk, is_visible, composited_group });
        Ok(())
    }

    /// Returns the tileset of a tilemap layer, or an error if this file does not contain its pixels.
    pub fn find_tileset(&self, layer: &Layer<'_>) -> Result<&Tileset<'a>, ImportError> {
        match layer.chunk.tileset_index.and_then(|id| self.tilesets.get(&id)) {
            Some(tileset) if tileset.chunk.tiles.is_some() => Ok(tileset),
            Some(_) => {
                Err(ImportError::new(format!("the tileset of the layer `{}` is in another file", layer.chunk.name))
                    .with_help("convert the tilemap to a regular layer, or hide it"))
            }
            None => Err(ImportError::from_corruption("a tilemap has no tileset")),
        }
    }

    pub fn get_size(&self) -> UVec2 {
        UVec2::new(self.header.width.into(), self.header.height.into())
    }
}
