//! Sprite sheets described by Aseprite's or TexturePacker's JSON.

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
};

use serde::{Deserialize, Deserializer, de};
use sparkfield::{
    Picture,
    glam::{IVec2, UVec2},
};

use super::error::ImportError;
use super::frames::{
    Animation, Playback, Tag, check_tag_count, check_total_limits, convert_ms_to_seconds, split_frame_number,
};
use super::still_image::decode_picture;
use super::text::{self, has_extension};

#[derive(Deserialize)]
struct Atlas {
    #[serde(deserialize_with = "deserialize_frames")]
    frames: Vec<Frame>,
    #[serde(default)]
    meta: Meta,
    /// TexturePacker's named frame sequences.
    #[serde(default)]
    animations: BTreeMap<String, Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    image: Option<String>,
    frame_tags: Vec<FrameTag>,
}

#[derive(Deserialize)]
struct FrameTag {
    name: String,
    #[serde(deserialize_with = "deserialize_integer")]
    from: usize,
    #[serde(deserialize_with = "deserialize_integer")]
    to: usize,
    #[serde(default)]
    direction: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    #[serde(default)]
    filename: String,
    /// The top-left position in the sheet, and the trimmed size before rotation.
    frame: Rect,
    /// Stored rotated by 90° clockwise.
    #[serde(default)]
    rotated: bool,
    /// The position of the trimmed rectangle in the untrimmed frame.
    sprite_source_size: Option<Rect>,
    source_size: Option<Rect>,
    duration: Option<f32>,
}

#[derive(Clone, Copy, Deserialize)]
struct Rect {
    #[serde(default, deserialize_with = "deserialize_integer")]
    x: i32,
    #[serde(default, deserialize_with = "deserialize_integer")]
    y: i32,
    #[serde(deserialize_with = "deserialize_integer")]
    w: i32,
    #[serde(deserialize_with = "deserialize_integer")]
    h: i32,
}

impl Rect {
    fn get_position(self) -> IVec2 {
        IVec2::new(self.x, self.y)
    }

    fn get_size(self) -> IVec2 {
        IVec2::new(self.w, self.h)
    }
}

pub(super) fn is_atlas(name: &str, bytes: &[u8]) -> bool {
    has_extension(name, "json") || text::decode_utf8(bytes).trim_start().starts_with('{')
}

pub(super) fn decode_atlas(
    name: &str,
    bytes: &[u8],
    read_sibling: &mut dyn FnMut(&str) -> Result<Vec<u8>, String>,
) -> Result<Animation, ImportError> {
    let mut atlas: Atlas = serde_json::from_str(&text::decode_utf8(bytes)).map_err(|error| {
        let message = error.to_string().replace(&format!(" at line {} column", error.line()), " at column");
        let help = "export it from Aseprite or TexturePacker as JSON (hash or array), in UTF-8";
        ImportError::new(format!("not a JSON atlas: {message}")).with_line(error.line()).with_help(help)
    })?;
    let pixel_counts = atlas.frames.iter().map(|frame| frame.get_untrimmed_size().as_u64vec2().element_product());
    check_total_limits(atlas.frames.len(), pixel_counts.fold(0, u64::saturating_add))?;
    check_tag_count(atlas.meta.frame_tags.len() + atlas.animations.len())?;
    atlas.sort_frames();

    let tags = atlas.create_tags()?;
    let sheet = atlas.read_sheet(name, read_sibling)?;
    Ok(Animation {
        frames: atlas.frames.iter().map(|frame| frame.extract_image(&sheet)).collect::<Result<_, _>>()?,
        durations: atlas.frames.iter().map(|frame| convert_ms_to_seconds(frame.duration.unwrap_or(0.0))).collect(),
        tags,
        frame_names: atlas.frames.into_iter().map(|frame| frame.filename).collect(),
    })
}

impl Atlas {
    /// Sorts the frames in natural order: "smoke 2" before "smoke 10".
    ///
    /// A packer's order is arbitrary. Aseprite's tags index its own order, which a tool that rewrites the JSON may have
    /// lost, so there a frame is moved only as far as its name justifies.
    fn sort_frames(&mut self) {
        let tags = &self.meta.frame_tags;
        let is_in_sheet_order = self.frames.is_sorted_by_key(|frame| (frame.frame.y, frame.frame.x))
            || self.frames.is_sorted_by_key(|frame| (frame.frame.x, frame.frame.y));
        if !tags.is_empty() && is_in_sheet_order {
            return;
        }
        let mut tagged_frames: Vec<_> =
            self.frames.drain(..).map(|frame| (frame.find_named_tag(tags), frame)).collect();
        let has_all_frames = |tag: &FrameTag| {
            let named_frames =
                tagged_frames.iter().filter(|(other, _)| other.is_some_and(|other| other.from == tag.from));
            tag.from + named_frames.count() == tag.to + 1
        };
        let names_give_order = tagged_frames.iter().all(|(tag, _)| tag.is_some()) && tags.iter().all(has_all_frames);
        let is_from_packer = tags.is_empty() && tagged_frames.iter().all(|(_, frame)| frame.duration.is_none());

        // The frames of one series are sorted among the indices that the series has in the file.
        let get_series = |(tag, frame): &(Option<&FrameTag>, Frame)| {
            let (prefix, suffix) = split_frame_number(&frame.filename);
            (!is_from_packer && !names_give_order)
                .then(|| (tag.map(|tag| tag.from), prefix.to_owned(), suffix.to_owned()))
        };
        let mut indices: Vec<usize> = (0..tagged_frames.len()).collect();
        indices.sort_by_cached_key(|&index| get_series(&tagged_frames[index]));
        tagged_frames.sort_by_cached_key(|entry @ (tag, frame)| {
            (get_series(entry), tag.map(|tag| tag.from), compute_natural_key(&frame.filename))
        });
        let mut indexed_frames: Vec<_> = indices.into_iter().zip(tagged_frames).collect();
        indexed_frames.sort_by_key(|&(index, _)| index);
        self.frames.extend(indexed_frames.into_iter().map(|(_, (_, frame))| frame));
    }

    fn create_tags(&self) -> Result<Vec<Tag>, ImportError> {
        let range_tags = self.meta.frame_tags.iter().map(|tag| {
            let (reverse, ping_pong) = match &*tag.direction.to_lowercase() {
                "" | "forward" => (false, false),
                "reverse" => (true, false),
                "pingpong" => (false, true),
                "pingpong_reverse" => (true, true),
                other => {
                    return Err(ImportError::new(format!(
                        "the tag `{}` has the unknown direction {other:?}",
                        tag.name
                    ))
                    .with_help("write forward, reverse, pingpong or pingpong_reverse"));
                }
            };
            Tag::from_range(&tag.name, [tag.from, tag.to], Playback { reverse, ping_pong }, self.frames.len())
        });
        let indices: HashMap<_, _> = self.frames.iter().map(|frame| &frame.filename).zip(0..).collect();
        let list_tags = self.animations.iter().filter(|(_, members)| !members.is_empty()).map(|(name, members)| {
            let find_index = |member| {
                indices.get(member).copied().ok_or_else(|| {
                    ImportError::new(format!(
                        "the animation `{name}` refers to the frame `{member}`, which is not in `frames`"
                    ))
                    .with_help("pack all of its frames into one sheet")
                })
            };
            Ok(Tag { name: name.clone(), frames: members.iter().map(find_index).collect::<Result<_, _>>()? })
        });
        range_tags.chain(list_tags).collect()
    }

    fn read_sheet(
        &self,
        name: &str,
        read_sibling: &mut dyn FnMut(&str) -> Result<Vec<u8>, String>,
    ) -> Result<Picture, ImportError> {
        let create_default_name =
            || format!("{}.png", get_file_name(name.rsplit_once('.').map_or(name, |(stem, _)| stem)));
        let declared_path = self.meta.image.clone().unwrap_or_else(create_default_name);
        // Aseprite may store an absolute path from the machine that exported it.
        let is_absolute = declared_path.starts_with(['/', '\\']) || declared_path.get(1..2) == Some(":");
        let path = if is_absolute { get_file_name(&declared_path) } else { &declared_path };
        let bytes = read_sibling(path).map_err(|cause| {
            ImportError::new(format!("cannot read the sheet `{path}`: {cause}"))
                .with_help("store the sheet in the JSON file's directory, under the name in `meta.image`")
        })?;
        decode_picture(path, &bytes)
            .map_err(|error| ImportError { message: format!("in the sheet `{path}`: {}", error.message), ..error })
    }
}

impl Frame {
    /// Returns the tag with the longest name that this frame's name contains.
    fn find_named_tag<'a>(&self, tags: &'a [FrameTag]) -> Option<&'a FrameTag> {
        tags.iter().filter(|tag| self.filename.contains(&tag.name)).max_by_key(|tag| tag.name.len())
    }

    fn get_untrimmed_size(&self) -> UVec2 {
        self.source_size.unwrap_or(self.frame).get_size().max(IVec2::ZERO).as_uvec2()
    }

    fn extract_image(&self, sheet: &Picture) -> Result<Picture, ImportError> {
        let (corner, size) = (self.frame.get_position(), self.frame.get_size());
        let stored_size = if self.rotated { IVec2::new(size.y, size.x) } else { size };
        if corner.min(size).min_element() < 0 || (corner + stored_size).cmpgt(sheet.size().as_ivec2()).any() {
            let UVec2 { x, y } = sheet.size();
            return Err(ImportError::new(format!("the frame `{}` lies outside the {x}x{y} sheet", self.filename))
                .with_help("export the JSON file and its sheet together"));
        }
        let trim_offset = self.source_size.and(self.sprite_source_size).map_or(IVec2::ZERO, Rect::get_position);
        Ok(Picture::from_fn(self.get_untrimmed_size(), |position| {
            let position = position.as_ivec2() - trim_offset;
            if position.min_element() < 0 || position.cmpge(size).any() {
                return [0; 4];
            }
            let stored = if self.rotated { IVec2::new(size.y - 1 - position.y, position.x) } else { position };
            sheet.get_texel((corner + stored).as_uvec2())
        })?)
    }
}

fn get_file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Returns a sort key that orders digit runs numerically, and other text case-insensitively.
fn compute_natural_key(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| {
        if !run[0].is_ascii_digit() {
            return (usize::MAX, run.to_ascii_lowercase());
        }
        let digits: Vec<u8> = run.iter().copied().skip_while(|&digit| digit == b'0').collect();
        (digits.len(), digits)
    })
    .collect()
}

/// Deserializes a length, coordinate or index, which some packers write as `12.0`.
fn deserialize_integer<'de, D: Deserializer<'de>, T: TryFrom<i32>>(deserializer: D) -> Result<T, D::Error> {
    let value = f64::deserialize(deserializer)?;
    let integer = T::try_from(value as i32).ok().filter(|_| value.fract() == 0.0 && value.abs() <= 1e6);
    integer.ok_or_else(|| de::Error::invalid_value(de::Unexpected::Float(value), &"an integer of at most 1e6"))
}

/// Deserializes an object or array of frames. Unlike an untagged enum, it preserves the order and the error position.
fn deserialize_frames<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Frame>, D::Error> {
    struct FramesVisitor;

    impl<'de> de::Visitor<'de> for FramesVisitor {
        type Value = Vec<Frame>;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("a hash or an array of frames")
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, array: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(de::value::SeqAccessDeserializer::new(array))
        }

        fn visit_map<A: de::MapAccess<'de>>(self, mut hash: A) -> Result<Self::Value, A::Error> {
            let mut frames = Vec::new();
            while let Some((filename, frame)) = hash.next_entry()? {
                frames.push(Frame { filename, ..frame });
            }
            Ok(frames)
        }
    }

    deserializer.deserialize_any(FramesVisitor)
}
