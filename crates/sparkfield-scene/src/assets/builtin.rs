//! The built-in effects and schemes.

use std::path::{Path, PathBuf};

use sparkfield::BUILTIN_SCHEMES;

use super::path::normalize_path;
use crate::format::{SceneFile, normalize_name};

pub(crate) const EFFECTS: BuiltinSet =
    BuiltinSet { kind: "effect", directory: "<built-in effects>", collect_builtins: || list_effects().collect() };
pub(crate) const SCHEMES: BuiltinSet =
    BuiltinSet { kind: "scheme", directory: "<built-in schemes>", collect_builtins: || list_schemes().collect() };

/// The path prefix that selects a file of the built-in effects.
const PREFIX: &str = "builtin:";

/// The relative path and contents of each file under `effects/`.
const EFFECT_FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/effects.rs"));

/// A built-in effect or scheme.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Builtin {
    /// The name that scenes and code refer to it by.
    pub name: &'static str,
    /// Its TOML source.
    pub text: &'static str,
}

impl Builtin {
    /// Parses the source and returns its one-line `description`.
    pub fn parse_description(&self) -> String {
        SceneFile::parse(self.name, self.text).map(|file| file.description).unwrap_or_default()
    }
}

/// Returns the built-in effects, sorted by name. There are none without the `builtin-effects` feature.
pub fn list_effects() -> impl Iterator<Item = Builtin> {
    EFFECT_FILES.iter().filter_map(|(file, bytes)| {
        let name = file.strip_suffix(".toml").filter(|name| !name.contains('/'))?;
        Some(Builtin { name, text: str::from_utf8(bytes).ok()? })
    })
}

/// Returns the built-in schemes.
pub fn list_schemes() -> impl Iterator<Item = Builtin> {
    BUILTIN_SCHEMES.iter().map(|&(name, text)| Builtin { name, text })
}

/// Returns the source of the built-in effect `name`, with its image paths prefixed so that they resolve from any
/// directory.
pub fn copy_effect_text(name: &str) -> Option<String> {
    let text = String::from_utf8_lossy(read_file(&EFFECTS.find_path(name)?)?).into_owned();
    let quoted = EFFECT_FILES.iter().flat_map(|(file, _)| ['"', '\''].map(|quote| (file, quote)));
    Some(quoted.fold(text, |text, (file, quote)| {
        text.replace(&format!("{quote}{file}{quote}"), &format!("{quote}{PREFIX}{file}{quote}"))
    }))
}

/// Returns the virtual path for `name` if it starts with [`PREFIX`].
pub(crate) fn resolve_prefixed_name(name: &str) -> Option<PathBuf> {
    name.strip_prefix(PREFIX).map(|file| Path::new(EFFECTS.directory).join(file))
}

/// All built-ins of one kind.
pub(crate) struct BuiltinSet {
    pub kind: &'static str,
    /// A virtual directory, so that built-in files refer to their images by relative path like any other file.
    pub directory: &'static str,
    collect_builtins: fn() -> Vec<Builtin>,
}

impl BuiltinSet {
    pub fn list_builtins(&self) -> impl Iterator<Item = Builtin> {
        (self.collect_builtins)().into_iter()
    }

    pub fn find_path(&self, name: &str) -> Option<PathBuf> {
        let name = normalize_name(name);
        let found = self.list_builtins().find(|builtin| normalize_name(builtin.name) == name)?;
        Some(Path::new(self.directory).join(format!("{}.toml", found.name)))
    }
}

/// Returns an explanation if `path` is a file of the built-in effects and those are not compiled in.
pub(crate) fn explain_disabled_file(path: &Path) -> Option<&'static str> {
    (!cfg!(feature = "builtin-effects") && path.starts_with(EFFECTS.directory))
        .then_some("built-in effects require the `builtin-effects` feature of sparkfield-scene")
}

pub(crate) fn contains_path(path: &Path) -> bool {
    path.starts_with(EFFECTS.directory) || path.starts_with(SCHEMES.directory)
}

pub(crate) fn read_file(path: &Path) -> Option<&'static [u8]> {
    let path = normalize_path(path);
    if let Ok(name) = path.strip_prefix(EFFECTS.directory) {
        return EFFECT_FILES.iter().find(|(file, _)| Path::new(file) == name).map(|&(_, bytes)| bytes);
    }
    let name = path.strip_prefix(SCHEMES.directory).ok()?.file_stem()?;
    list_schemes().find(|scheme| scheme.name == name).map(|scheme| scheme.text.as_bytes())
}
