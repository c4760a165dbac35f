//! The decoder's entry points.

use aseprite_loader::binary::chunks::tags::{self, AnimationDirection};
use sparkfield::Picture;

use super::chunks;
use super::document::Document;
use super::palette::update_palette;
use crate::import::error::ImportError;
use crate::import::frames::{Animation, Playback, Tag, check_frame_limits, check_tag_count, convert_ms_to_seconds};

/// Returns the palette of the first frame.
pub fn decode_palette(bytes: &[u8]) -> Result<Vec<[u8; 4]>, ImportError> {
    let (_, frames) = chunks::split_frames(bytes)?;
    let mut palette = Vec::new();
    update_palette(&frames[0], &mut palette)?;
    Ok(palette)
}

/// Renders the first frame.
pub fn decode_first_frame(bytes: &[u8]) -> Result<Picture, ImportError> {
    let document = Document::parse(bytes)?;
    check_frame_limits(1, document.get_size())?;
    Ok(document.render_frames(0..1)?.remove(0))
}

/// Renders every frame, and reads the durations and tags.
pub fn decode_animation(bytes: &[u8]) -> Result<Animation, ImportError> {
    use AnimationDirection::{PingPong, PingPongReverse, Reverse};
    let document = Document::parse(bytes)?;
    let frame_count = document.frames.len();
    check_frame_limits(frame_count, document.get_size())?;
    check_tag_count(document.tags.len())?;
    let convert_tag = |tag: &tags::Tag<'_>| {
        let playback = Playback {
            reverse: matches!(tag.animation_direction, Reverse | PingPongReverse),
            ping_pong: matches!(tag.animation_direction, PingPong | PingPongReverse),
        };
        // Aseprite accepts a tag that extends past the last frame.
        let range = [tag.frames.start(), tag.frames.end()].map(|&frame| usize::from(frame).min(frame_count - 1));
        Tag::from_range(tag.name, range, playback, frame_count)
    };
    Ok(Animation {
        tags: document.tags.iter().map(convert_tag).collect::<Result<_, _>>()?,
        durations: document.frames.iter().map(|frame| convert_ms_to_seconds(frame.duration_ms.into())).collect(),
        frames: document.render_frames(0..frame_count)?,
        frame_names: Vec::new(),
    })
}
