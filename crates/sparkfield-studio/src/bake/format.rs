//! The supported file formats, and the selection of their writers.

use std::path::Path;

use anyhow::{Result, bail};

use super::apng::ApngWriter;
use super::gif::GifWriter;
use super::sequence::{SequenceWriter, is_sequence_pattern};
use super::sheet::SheetWriter;
use super::writer::{Clip, FrameWriter};
use crate::output::{Output, get_lowercase_extension, is_stream};

/// The file format of an exported animation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// An animated GIF.
    Gif,
    /// An animated PNG.
    Apng,
    /// One PNG with a grid of frames, and a JSON file in the format of Aseprite and TexturePacker.
    Sheet,
    /// One numbered PNG per frame.
    Sequence,
}

impl Format {
    /// Infers the format from the extension of `path`. A directory or a file name pattern is a sequence.
    pub fn from_path(path: &Path) -> Result<Self> {
        Ok(match get_lowercase_extension(path).as_deref() {
            _ if path.is_dir() || is_sequence_pattern(path) => Self::Sequence,
            Some("gif") => Self::Gif,
            Some("apng") => Self::Apng,
            Some("png" | "json") => Self::Sheet,
            None if is_stream(path) => bail!("{} has no extension: pass --format gif or --format apng", path.display()),
            None => Self::Sequence,
            Some(other) => bail!(
                "the output extension must be .gif, .apng, or .png or .json for a sprite sheet, got .{other}; \
                 for a PNG sequence, pass a directory"
            ),
        })
    }

    /// Creates a writer that encodes `clip` to `path` through `output`.
    pub fn create_writer(self, output: Output, path: &Path, clip: Clip) -> Result<Box<dyn FrameWriter>> {
        Ok(match self {
            Self::Gif => Box::new(GifWriter::new(output, path, clip)?),
            Self::Apng => Box::new(ApngWriter::new(output, path, clip)?),
            Self::Sheet | Self::Sequence if is_stream(path) => {
                bail!(
                    "a sheet or a sequence has several files, so it cannot be written to the stream {}",
                    path.display()
                )
            }
            Self::Sheet => Box::new(SheetWriter::new(output, path, clip)?),
            Self::Sequence => Box::new(SequenceWriter::new(output, path, clip.frame_count)?),
        })
    }
}
