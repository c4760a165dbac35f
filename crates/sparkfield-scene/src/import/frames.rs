//! Frame sequences and their limit checks, shared by the animation decoders.

use sparkfield::{Picture, glam::UVec2};

use super::error::ImportError;
use super::limits::{MAX_FRAMES, MAX_PIXELS, MAX_TAGS};

/// A sequence of frames, with their durations and tags.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Animation {
    /// In playback order. Never empty.
    pub frames: Vec<Picture>,
    /// The duration of each frame in seconds. All are positive.
    pub durations: Vec<f32>,
    /// In file order.
    pub tags: Vec<Tag>,
    /// The name of each frame of an atlas. Empty for other formats.
    pub frame_names: Vec<String>,
}

impl Animation {
    /// The duration in seconds of a frame whose file specifies none.
    pub const DEFAULT_DURATION: f32 = 0.1;

    pub(super) fn from_untimed_frames(frames: Vec<Picture>) -> Self {
        Self {
            durations: vec![Self::DEFAULT_DURATION; frames.len()],
            frames,
            tags: Vec::new(),
            frame_names: Vec::new(),
        }
    }

    /// Returns the index of the atlas frame `name`, whose file extension is optional. If there is none, returns the
    /// indices of the frames whose names are `name` and a number, such as `smoke_01.png` for `smoke`.
    pub fn find_frames(&self, name: &str) -> Vec<usize> {
        let shortened_forms: [fn(&str) -> &str; 3] = [
            |name| name,
            strip_extension,
            |name| split_frame_number(strip_extension(name)).0.trim_end_matches([' ', '_', '-', '.', '/']),
        ];
        let find_matches = |shorten_name: fn(&str) -> &str| -> Vec<usize> {
            (0..self.frame_names.len()).filter(|&index| shorten_name(&self.frame_names[index]) == name).collect()
        };
        shortened_forms.into_iter().map(find_matches).find(|indices| !indices.is_empty()).unwrap_or_default()
    }
}

fn strip_extension(name: &str) -> &str {
    let is_extension = |suffix: &str| suffix.bytes().all(|byte| byte.is_ascii_alphabetic());
    name.rsplit_once('.').filter(|(_, suffix)| is_extension(suffix)).map_or(name, |(stem, _)| stem)
}

/// Returns the text before and after the last run of digits in `name`.
pub(super) fn split_frame_number(name: &str) -> (&str, &str) {
    let is_digit = |character: char| character.is_ascii_digit();
    name.rfind(is_digit).map_or((name, ""), |index| (name[..index].trim_end_matches(is_digit), &name[index + 1..]))
}

/// A named frame sequence of an [`Animation`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tag {
    /// The name as stored in the file.
    pub name: String,
    /// One cycle, as indices into [`Animation::frames`], with reverse and ping-pong expanded. Never empty.
    pub frames: Vec<usize>,
}

/// The playback direction of a tag.
#[derive(Clone, Copy)]
pub(super) struct Playback {
    pub reverse: bool,
    pub ping_pong: bool,
}

impl Tag {
    /// Creates a tag for the frames `from..=to` of an animation with `frame_count` frames.
    pub(super) fn from_range(
        name: &str,
        [from, to]: [usize; 2],
        playback: Playback,
        frame_count: usize,
    ) -> Result<Self, ImportError> {
        if from > to || to >= frame_count {
            let message = format!(
                "the tag `{name}` covers frames {from} to {to}, but the valid range is 0..={}",
                frame_count - 1
            );
            return Err(ImportError::new(message).with_help("export all the frames, or remove the tag"));
        }
        let mut frames: Vec<usize> = (from..=to).collect();
        if playback.reverse {
            frames.reverse();
        }
        if playback.ping_pong {
            let return_frames: Vec<usize> = frames[1..].iter().rev().skip(1).copied().collect();
            frames.extend(return_frames);
        }
        Ok(Self { name: name.to_owned(), frames })
    }
}

/// Splits `sheet` into `columns` by `rows` cells, in row-major order from the top left.
///
/// If the cell size is not an integer (such as 512 / 5), each cell starts at the nearest pixel.
pub fn split_grid(sheet: &Picture, columns: u32, rows: u32) -> Result<Vec<Picture>, ImportError> {
    let (size, grid) = (sheet.size(), UVec2::new(columns, rows));
    if grid.min_element() == 0 || grid.cmpgt(size).any() {
        let message = format!("a {}x{} image cannot be split into {columns} columns and {rows} rows", size.x, size.y);
        return Err(ImportError::new(message).with_help("use [columns, rows], each from 1 to the image's size"));
    }
    let cell_size = size / grid;
    check_frame_limits(grid.element_product() as usize, cell_size)?;
    let extract_cell = |index| {
        let corner = (UVec2::new(index % columns, index / columns) * size + grid / 2) / grid;
        Ok(Picture::from_fn(cell_size, |position| sheet.get_texel(corner + position))?)
    };
    (0..grid.element_product()).map(extract_cell).collect()
}

/// Fails if `frame_count` frames of `size` pixels exceed a limit.
pub(super) fn check_frame_limits(frame_count: usize, size: UVec2) -> Result<(), ImportError> {
    Picture::check_size(size)?;
    check_total_limits(frame_count, frame_count as u64 * u64::from(size.element_product()))
}

pub(super) fn check_total_limits(frame_count: usize, pixel_count: u64) -> Result<(), ImportError> {
    let message = match frame_count {
        0 => return Err(ImportError::new("the animation has no frames").with_help("export at least one frame")),
        _ if frame_count > MAX_FRAMES => {
            format!("the animation has {frame_count} frames, but the limit is {MAX_FRAMES}")
        }
        _ if pixel_count > MAX_PIXELS => {
            format!("the frames contain {pixel_count} pixels in total, but the limit is {MAX_PIXELS}")
        }
        _ => return Ok(()),
    };
    Err(ImportError::new(message).with_help("use fewer or smaller frames"))
}

pub(super) fn check_tag_count(tag_count: usize) -> Result<(), ImportError> {
    if tag_count > MAX_TAGS {
        let message = format!("the animation has {tag_count} tags, but the limit is {MAX_TAGS}");
        return Err(ImportError::new(message).with_help("split it into several files"));
    }
    Ok(())
}

/// Converts a GIF, APNG or WebP delay of `numerator / denominator` ms to seconds. Browsers truncate it to whole
/// milliseconds, and play 10 or fewer at the default duration.
pub(super) fn convert_delay_to_seconds(numerator: u32, denominator: u32) -> f32 {
    convert_ms_to_seconds(if numerator / denominator <= 10 { 0.0 } else { numerator as f32 / denominator as f32 })
}

/// Converts a stored frame duration to seconds. 0 means the default duration.
pub(super) fn convert_ms_to_seconds(duration_ms: f32) -> f32 {
    let seconds = duration_ms / 1000.0;
    if seconds.is_normal() && seconds > 0.0 { seconds } else { Animation::DEFAULT_DURATION }
}
