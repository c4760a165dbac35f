//! Selects, splits and converts the frames of a decoded file. Clips share every frame that has the same pixels.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use sparkfield::{ImageSet, Picture};

use super::files::Referrer;
use crate::diagnostics::{Error, Problem, suggest_name};
use crate::format::{ImageDef, SpannedValue};
use crate::import::{Animation, ImportError, MapOptions, flow_to_control, recentre_offsets, split_grid};

/// The meaning of an image's channels, which selects the conversion applied on load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum ChannelUsage {
    Raw,
    Offsets,
    Flow,
}

/// The frames that an image reference selects, in playback order.
#[derive(Clone)]
pub(super) struct Clip {
    /// Never empty.
    pub frames: Arc<[Picture]>,
    /// The end time of each frame, in seconds.
    pub end_times: Arc<[f64]>,
    pub looping: bool,
}

/// Everything that determines a frame's pixels.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct FrameKey {
    /// Among the file's frames.
    index: usize,
    /// The grid, and the index of the cell in it.
    cell: Option<([u32; 2], usize)>,
    /// The usage, the flipped axes, and the bits of the neutral value.
    conversion: Option<(ChannelUsage, [bool; 2], Option<u32>)>,
}

/// The frames of one file, and those derived from them.
pub(super) struct FrameStore {
    /// The durations, tags and names. Its frames are moved to `frames`, so that each can be released.
    animation: Animation,
    frames: HashMap<FrameKey, Picture>,
    /// The size of the frames created since the cache last reset this.
    pub new_bytes: u64,
}

impl FrameStore {
    pub fn new(mut animation: Animation) -> Self {
        let frames = std::mem::take(&mut animation.frames);
        let mut store = Self { animation, frames: HashMap::new(), new_bytes: 0 };
        for (index, frame) in frames.into_iter().enumerate() {
            store.insert_frame(FrameKey { index, cell: None, conversion: None }, frame);
        }
        store
    }

    /// Takes the frames of `previous`, which was decoded from the same contents, so that they keep their identity.
    pub fn reuse_frames(&mut self, previous: Self) {
        self.frames.extend(previous.frames);
    }

    /// Releases every frame that is not in `used_images`.
    pub fn release_frames(&mut self, used_images: &ImageSet) {
        self.frames.retain(|_, frame| used_images.contains_image(frame));
    }

    /// Returns `None` if it needs a frame that was released, so that the file must be decoded again.
    pub fn create_clip(
        &mut self,
        def: &ImageDef,
        usage: ChannelUsage,
        node: SpannedValue<'_>,
    ) -> Result<Option<Clip>, Error> {
        let has_options = def.invert_x || def.invert_y || def.neutral.is_some();
        if has_options && usage == ChannelUsage::Raw {
            let help = "they apply to a `flow` map, and to an `image` with `encoding = \"rg\"`; remove them";
            return Err(node.create_error("`neutral`, `invert_x` and `invert_y` do not apply to this image", help));
        }
        let conversion = (has_options || usage == ChannelUsage::Flow)
            .then(|| (usage, [def.invert_x, def.invert_y], def.neutral.map(f32::to_bits)));
        let indices = select_named_frames(&self.animation, def, node)?;
        if def.grid.is_some() && indices.len() > 1 {
            let message = format!("`{}` is already an animation of {} frames", def.file, indices.len());
            return Err(node.get_or_self("grid").create_error(message, "remove `grid`"));
        }
        let frame_count = def.grid.map_or(indices.len(), |[columns, rows]| columns as usize * rows as usize);
        let (mut frames, mut end_times) = (Vec::new(), Vec::new());
        for position in select_range(frame_count, def, node)? {
            let (index, duration) = match def.grid {
                Some(_) => (indices[0], Animation::DEFAULT_DURATION),
                None => (indices[position], self.animation.durations[indices[position]]),
            };
            let key = FrameKey { index, cell: def.grid.map(|grid| (grid, position)), conversion };
            let frame = self
                .get_or_derive_frame(key)
                .map_err(|error| create_import_error(Some(node.get_or_self("grid")), def.file.as_ref(), error))?;
            let Some(frame) = frame else { return Ok(None) };
            frames.push(frame);
            // Files store integer milliseconds. Rounding removes the f32 error, which would delay a frame change.
            let seconds = (f64::from(duration) * 1e6).round().max(1.0) / 1e6;
            end_times.push(end_times.last().unwrap_or(&0.0) + def.fps.map_or(seconds, |fps| 1.0 / f64::from(fps)));
        }
        Ok(Some(Clip { frames: frames.into(), end_times: end_times.into(), looping: def.r#loop }))
    }

    /// Returns `None` if the frame of the file that it derives from was released.
    fn get_or_derive_frame(&mut self, key: FrameKey) -> Result<Option<Picture>, ImportError> {
        if let Some(frame) = self.frames.get(&key) {
            return Ok(Some(frame.clone()));
        }
        if let Some((usage, [flip_x, flip_y], neutral)) = key.conversion {
            let Some(source) = self.get_or_derive_frame(FrameKey { conversion: None, ..key })? else { return Ok(None) };
            let convert = if usage == ChannelUsage::Flow { flow_to_control } else { recentre_offsets };
            self.insert_frame(
                key,
                convert(&source, &MapOptions { flip_x, flip_y, neutral: neutral.map(f32::from_bits) }),
            );
        } else if let Some((grid @ [columns, rows], _)) = key.cell
            && let Some(sheet) = self.frames.get(&FrameKey { cell: None, ..key })
        {
            for (position, cell) in split_grid(sheet, columns, rows)?.into_iter().enumerate() {
                self.insert_frame(FrameKey { cell: Some((grid, position)), ..key }, cell);
            }
        }
        Ok(self.frames.get(&key).cloned())
    }

    fn insert_frame(&mut self, key: FrameKey, frame: Picture) {
        self.new_bytes += frame.get_memory_bytes();
        self.frames.entry(key).or_insert(frame);
    }
}

/// Returns the indices of the frames that `tag` and `frame` select.
fn select_named_frames(animation: &Animation, def: &ImageDef, node: SpannedValue<'_>) -> Result<Vec<usize>, Error> {
    match (&def.tag, &def.frame) {
        (None, None) => Ok((0..animation.durations.len()).collect()),
        (Some(_), Some(_)) => Err(node
            .get_or_self("frame")
            .create_error("`tag` and `frame` are mutually exclusive", "remove one of them")),
        (Some(name), None) => {
            animation.tags.iter().find(|tag| tag.name == *name).map(|tag| tag.frames.clone()).ok_or_else(|| {
                let help = match animation.find_frames(name).is_empty() {
                    true => suggest_name(name, animation.tags.iter().map(|tag| tag.name.as_str())),
                    false => format!("to select frames by name, use `frame = {name:?}`"),
                };
                node.get_or_self("tag").create_error(format!("`{}` has no tag named `{name}`", def.file), help)
            })
        }
        (None, Some(name)) => {
            Some(animation.find_frames(name)).filter(|indices| !indices.is_empty()).ok_or_else(|| {
                let help = match animation.frame_names.is_empty() {
                    true => "only the frames of a JSON atlas have names; use `tag` or `frames`".into(),
                    false => suggest_name(name, animation.frame_names.iter().map(String::as_str)),
                };
                node.get_or_self("frame").create_error(format!("`{}` has no frame named `{name}`", def.file), help)
            })
        }
    }
}

/// Returns the positions that `frames` selects in a sequence of `frame_count`, in playback order.
fn select_range(
    frame_count: usize,
    def: &ImageDef,
    node: SpannedValue<'_>,
) -> Result<impl Iterator<Item = usize> + use<>, Error> {
    let [first, last] = def.frames.map_or([1, frame_count], |range| range.map(|number| number as usize));
    if first.max(last) > frame_count {
        let message = format!("there is no frame {} in `{}`", first.max(last), def.file);
        return Err(node
            .get_or_self("frames")
            .create_error(message, format!("use [first, last], from 1 to {frame_count}")));
    }
    Ok((0..=first.abs_diff(last)).map(move |step| if first > last { first - 1 - step } else { first - 1 + step }))
}

/// Converts `error` to a report at `referrer` or, without one, in the file at `path`.
pub(super) fn create_import_error(referrer: Referrer<'_>, path: &Path, error: ImportError) -> Error {
    let help = error.help.as_deref().unwrap_or("save or export it again");
    match referrer {
        Some(node) => node.create_error(format!("cannot use `{}`: {error}", path.display()), help),
        None => Problem::for_file(path, &error.message).with_line(error.line).with_help(help).into(),
    }
}
