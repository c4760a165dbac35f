//! Composites cels into frames.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use aseprite_loader::binary::chunks::cel::{CelChunk, CelContent};
use sparkfield::{
    Picture,
    glam::{I64Vec2, UVec2},
};

use super::blend::{blend_pixel, scale_value};
use super::cel::CelSource;
use super::document::{Document, Frame, Layer};
use crate::import::error::ImportError;
use crate::import::limits::MAX_PIXELS;

/// Linked cels, tiles and groups let a small file request unbounded compositing work, so its total has its own limit.
const MAX_CEL_PIXELS: u64 = 4 * MAX_PIXELS;

/// A visible cel or composited group of one frame.
struct Node<'a> {
    layer_index: usize,
    z_index: i16,
    /// The part of the frame that it covers.
    bounds: Bounds,
    /// The number of pixels that drawing it decompresses or blends.
    cost: u64,
    content: NodeContent<'a>,
}

enum NodeContent<'a> {
    Cel(&'a CelChunk<'a>, CelSource<'a>),
    /// From bottom to top.
    Group(Vec<Node<'a>>),
}

/// A rectangle of pixels, excluding `max`.
#[derive(Clone, Copy, Default)]
struct Bounds {
    min: UVec2,
    max: UVec2,
}

impl Bounds {
    fn count_pixels(self) -> u32 {
        (self.max - self.min).element_product()
    }

    fn get_pixel_index(self, position: UVec2) -> usize {
        let offset = position - self.min;
        (offset.y * (self.max.x - self.min.x) + offset.x) as usize
    }
}

impl Document<'_> {
    pub(super) fn render_frames(&self, range: Range<usize>) -> Result<Vec<Picture>, ImportError> {
        let frames = &self.frames[range];
        let nodes_by_frame: Vec<_> = frames.iter().map(|frame| self.collect_nodes(frame)).collect::<Result<_, _>>()?;
        let pixel_count = nodes_by_frame.iter().flatten().map(|node| node.cost).sum::<u64>();
        let pixel_count = pixel_count.saturating_add(self.count_tileset_pixels());
        if pixel_count > MAX_CEL_PIXELS {
            let message =
                format!("the visible layers contain {pixel_count} pixels in total, but the limit is {MAX_CEL_PIXELS}");
            return Err(ImportError::new(message).with_help("flatten the layers"));
        }
        let bounds = Bounds { min: UVec2::ZERO, max: self.get_size() };
        let render_frame = |(frame, nodes): (&Frame<'_>, Vec<Node<'_>>)| {
            // As in Aseprite's exports, the empty pixels of an indexed sprite keep the transparent index's colour.
            let [r, g, b, _] = *frame.palette.get(usize::from(self.header.transparent_index)).unwrap_or(&[0; 4]);
            let canvas = self.composite_nodes(&nodes, &frame.palette, bounds, [r, g, b, 0])?;
            Ok(Picture::from_rgba8(self.get_size(), canvas.as_flattened())?)
        };
        frames.iter().zip(nodes_by_frame).map(render_frame).collect()
    }

    /// Returns the total size of the tilesets that visible layers use.
    fn count_tileset_pixels(&self) -> u64 {
        let visible_layers = self.layers.iter().filter(|layer| layer.is_visible);
        let ids: BTreeSet<u32> = visible_layers.filter_map(|layer| layer.chunk.tileset_index).collect();
        let tilesets = ids.iter().filter_map(|id| self.tilesets.get(id));
        tilesets.map(|tileset| tileset.count_pixels()).fold(0, u64::saturating_add)
    }

    /// Returns the top-level nodes of `frame`, from bottom to top.
    fn collect_nodes<'a>(&'a self, frame: &'a Frame<'a>) -> Result<Vec<Node<'a>>, ImportError> {
        let mut nodes_by_group: BTreeMap<Option<usize>, Vec<Node<'a>>> = BTreeMap::new();
        for cel in &frame.cels {
            let layer = self.layers.get(usize::from(cel.layer_index));
            let layer = layer.ok_or_else(|| ImportError::from_corruption("a cel has no layer"))?;
            if layer.is_visible {
                nodes_by_group.entry(layer.composited_group).or_default().push(self.create_cel_node(layer, cel)?);
            }
        }
        // A group has a higher index than its ancestors, so its members are complete when it is removed.
        while let Some((group, mut nodes)) = nodes_by_group.pop_last() {
            nodes.sort_by_key(|node| {
                let order = node.layer_index as i64 + i64::from(node.z_index);
                (!self.layers[node.layer_index].is_background(), order, node.z_index)
            });
            let Some(layer_index) = group else { return Ok(nodes) };
            let bounds = nodes.iter().map(|node| node.bounds);
            let bounds =
                bounds.reduce(|a, b| Bounds { min: a.min.min(b.min), max: a.max.max(b.max) }).unwrap_or_default();
            let cost = nodes.iter().map(|node| node.cost).sum::<u64>() + u64::from(bounds.count_pixels());
            let node = Node { layer_index, z_index: 0, bounds, cost, content: NodeContent::Group(nodes) };
            nodes_by_group.entry(self.layers[layer_index].composited_group).or_default().push(node);
        }
        Ok(Vec::new())
    }

    fn create_cel_node<'a>(&'a self, layer: &Layer<'_>, cel: &'a CelChunk<'a>) -> Result<Node<'a>, ImportError> {
        let source = CelSource::new(self, layer, &self.resolve_link(cel).unwrap_or(cel).content)?;
        let [min, max] = [UVec2::ZERO, source.get_size()].map(|offset| {
            (get_cel_corner(cel) + offset.as_i64vec2()).clamp(I64Vec2::ZERO, self.get_size().as_i64vec2()).as_uvec2()
        });
        let bounds = Bounds { min, max };
        Ok(Node {
            layer_index: cel.layer_index.into(),
            z_index: cel.z_index,
            bounds,
            cost: source.get_stored_size().element_product().max(bounds.count_pixels()).into(),
            content: NodeContent::Cel(cel, source),
        })
    }

    /// Returns the cel that `cel` is linked to, if any.
    fn resolve_link<'a>(&'a self, cel: &CelChunk<'_>) -> Option<&'a CelChunk<'a>> {
        let CelContent::LinkedCel { frame_position } = cel.content else { return None };
        let cels = &self.frames.get(usize::from(frame_position))?.cels;
        Some(&cels[cels.binary_search_by_key(&cel.layer_index, |other| other.layer_index).ok()?])
    }

    /// Returns the pixels of `bounds`, which contains all of `nodes`, with the nodes drawn over `clear_color`.
    fn composite_nodes(
        &self,
        nodes: &[Node<'_>],
        palette: &[[u8; 4]],
        bounds: Bounds,
        clear_color: [u8; 4],
    ) -> Result<Vec<[u8; 4]>, ImportError> {
        let bytes_per_pixel =
            self.header.color_depth.pixel_size().ok_or_else(|| ImportError::from_corruption("unknown colour mode"))?;
        let mut canvas = vec![clear_color; bounds.count_pixels() as usize];
        for node in nodes {
            let layer = &self.layers[node.layer_index];
            let mut draw_node = |opacity: i32, get_color: &dyn Fn(UVec2) -> [u8; 4]| {
                let Bounds { min, max } = node.bounds;
                for position in (min.y..max.y).flat_map(|y| (min.x..max.x).map(move |x| UVec2::new(x, y))) {
                    let backdrop = &mut canvas[bounds.get_pixel_index(position)];
                    *backdrop = blend_pixel(layer.chunk.blend_mode, *backdrop, get_color(position), opacity);
                }
            };
            match &node.content {
                NodeContent::Group(members) => {
                    let pixels = self.composite_nodes(members, palette, node.bounds, [0; 4])?;
                    draw_node(layer.chunk.opacity.into(), &|position| pixels[node.bounds.get_pixel_index(position)]);
                }
                NodeContent::Cel(cel, source) => {
                    let pixels = source.decompress_pixels(bytes_per_pixel)?;
                    let is_drawn = |index: u8| layer.is_background() || index != self.header.transparent_index;
                    draw_node(scale_value(cel.opacity.into(), layer.chunk.opacity.into()), &|position| match pixels
                        .get_pixel((position.as_i64vec2() - get_cel_corner(cel)).as_uvec2())
                    {
                        Some(&[r, g, b, a]) => [r, g, b, a],
                        Some(&[gray, alpha]) => [gray, gray, gray, alpha],
                        Some(&[index]) if is_drawn(index) => *palette.get(usize::from(index)).unwrap_or(&[0; 4]),
                        _ => [0; 4],
                    });
                }
            }
        }
        Ok(canvas)
    }
}

fn get_cel_corner(cel: &CelChunk<'_>) -> I64Vec2 {
    I64Vec2::new(cel.x.into(), cel.y.into())
}
