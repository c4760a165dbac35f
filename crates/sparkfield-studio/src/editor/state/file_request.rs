//! Requests for a file dialog, which panels raise and `dialogs` serves.

use std::path::{Path, PathBuf};

use crate::bake::{Bake, Format};

const IMAGE_EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "gif", "webp", "tga", "apng", "ase", "aseprite", "json"];
const SCHEME_EXTENSIONS: &[&str] = &["toml", "hex", "gpl", "pal", "txt", "ggr", "png", "ase", "aseprite"];
const PALETTE_EXTENSIONS: &[&str] = SCHEME_EXTENSIONS.split_at(1).1;
/// The palette extensions that are not also image extensions.
pub const PALETTE_ONLY_EXTENSIONS: &[&str] = PALETTE_EXTENSIONS.split_at(5).0;

/// The operation that needs a file path.
#[derive(Clone)]
pub enum FileRequest {
    Open,
    SaveAs,
    Export(Bake),
    /// The image of a new sprite.
    SpriteImage,
    /// The value of the key at a pointer.
    KeyValue(String),
    /// The image of the ramp at a pointer, whose `look` becomes `quad`.
    QuadImage(String),
    /// A palette for the `colors` at a pointer, or for a new ramp.
    Palette(Option<String>),
}

impl FileRequest {
    pub fn get_title(&self) -> &'static str {
        match self {
            Self::Open => "Open a scene or an effect",
            Self::SaveAs => "Save as",
            Self::Export(_) => "Export to",
            Self::Palette(_) => "Import a palette",
            _ if self.get_extensions() == IMAGE_EXTENSIONS => "Choose an image",
            _ => "Choose a file",
        }
    }

    /// Returns the accepted file extensions. The first is the default for a new file.
    pub fn get_extensions(&self) -> &'static [&'static str] {
        match self {
            Self::Open | Self::SaveAs => &["toml"],
            Self::Export(Bake { format: Format::Gif, .. }) => &["gif"],
            Self::Export(Bake { format: Format::Apng, .. }) => &["apng", "png"],
            Self::Export(_) => &["png"],
            Self::Palette(_) => PALETTE_EXTENSIONS,
            Self::KeyValue(pointer) if pointer.ends_with("/name") => &["toml"],
            Self::KeyValue(pointer) if pointer.ends_with("/scheme") => SCHEME_EXTENSIONS,
            _ => IMAGE_EXTENSIONS,
        }
    }

    /// Returns the existing files that the operation replaces if it is given `path`.
    pub fn find_replaced_files(&self, path: &Path) -> Vec<PathBuf> {
        match self {
            Self::Export(bake) => bake.find_replaced_files(path),
            Self::SaveAs if path.exists() => vec![path.into()],
            _ => Vec::new(),
        }
    }

    /// Returns true if the file will be written.
    pub fn is_write(&self) -> bool {
        matches!(self, Self::SaveAs | Self::Export(_))
    }
}
