//! The PNG sequence writer: one numbered file per frame.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap_lex::OsStrExt;
use image::RgbaImage;

use super::writer::FrameWriter;
use crate::output::{Output, get_lowercase_extension, get_parent_directory, validate_png_extension};

/// The paths of a sequence's frames.
pub(super) struct FramePattern {
    directory: PathBuf,
    prefix: OsString,
    /// The minimum number of digits in the frame index.
    digit_count: usize,
    suffix: OsString,
}

/// Returns true if `path` is a PNG file name with a `#` or `%d` placeholder for the frame index.
pub(super) fn is_sequence_pattern(path: &Path) -> bool {
    get_lowercase_extension(path).as_deref() == Some("png") && normalize_placeholders(path).contains("#")
}

/// Returns the file name of `path`, with printf placeholders such as `%04d` converted to `####`.
fn normalize_placeholders(path: &Path) -> OsString {
    let replace_placeholder = |name: &OsStr, placeholder: &str, digit_count: usize| {
        name.split(placeholder).collect::<Vec<_>>().join(OsStr::new(&"#".repeat(digit_count)))
    };
    let name = replace_placeholder(path.file_name().unwrap_or_default(), "%d", 1);
    (1..10).fold(name, |name, digit_count| replace_placeholder(&name, &format!("%0{digit_count}d"), digit_count))
}

impl FramePattern {
    /// `path` is a directory, a PNG file name, or one whose last run of `#` is the placeholder for the frame index.
    pub fn from_path(path: &Path) -> Result<Self> {
        let (directory, file_name) = if is_sequence_pattern(path) && !path.is_dir() {
            (get_parent_directory(path), normalize_placeholders(path))
        } else if path.is_dir() || path.extension().is_none() {
            (path, "frame_####.png".into())
        } else {
            validate_png_extension(path)?;
            (
                get_parent_directory(path),
                [path.file_stem().unwrap_or_default(), "####.png".as_ref()].join(OsStr::new("_")),
            )
        };
        let parts: Vec<&OsStr> = file_name.split("#").collect();
        let suffix_index = parts.len() - 1;
        let prefix_end_index = parts[..suffix_index].iter().rposition(|part| !part.is_empty()).unwrap_or(0);
        Ok(Self {
            directory: directory.into(),
            prefix: parts[..=prefix_end_index].join(OsStr::new("#")),
            digit_count: suffix_index - prefix_end_index,
            suffix: parts[suffix_index].into(),
        })
    }

    fn format_path(&self, frame_index: u32) -> PathBuf {
        let digits = format!("{frame_index:0width$}", width = self.digit_count);
        self.directory.join(OsString::from_iter([&*self.prefix, digits.as_ref(), &self.suffix]))
    }

    /// Returns the existing files that a sequence of `frame_count` frames replaces.
    pub fn find_replaced_frames(&self, frame_count: u32) -> impl Iterator<Item = PathBuf> {
        (0..frame_count).map(|frame_index| self.format_path(frame_index)).filter(|path| path.exists())
    }

    /// Returns the trailing frames of an earlier, longer sequence, which would otherwise play as part of this one.
    /// Files after a gap in the numbering do not belong to that sequence.
    fn find_stale_frames(&self, frame_count: u32) -> impl Iterator<Item = PathBuf> {
        let paths = (frame_count.saturating_sub(1)..).map(|frame_index| self.format_path(frame_index));
        paths.take_while(|path| path.is_file()).skip(1)
    }
}

pub(super) struct SequenceWriter {
    pattern: FramePattern,
    output: Output,
}

impl SequenceWriter {
    pub fn new(mut output: Output, path: &Path, frame_count: u32) -> Result<Self> {
        let pattern = FramePattern::from_path(path)?;
        output.check_directory(&pattern.directory)?;
        output.check_paths(pattern.find_replaced_frames(frame_count))?;
        pattern.find_stale_frames(frame_count).try_for_each(|stale_path| output.add_deletion(&stale_path))?;
        Ok(Self { pattern, output })
    }
}

impl FrameWriter for SequenceWriter {
    fn write_frame(&mut self, frame_index: u32, frame: RgbaImage) -> Result<()> {
        self.output.add_png(&self.pattern.format_path(frame_index), &frame)
    }

    fn commit_files(self: Box<Self>) -> Result<()> {
        self.output.commit()
    }
}
