//! Locates and reads the files of a load, and tracks their versions.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::assets::builtin::{self, BuiltinSet};
use crate::assets::{Resolver, resolve_reference};
use crate::diagnostics::{Error, Problem, find_closest_name, suggest_name};
use crate::format::SpannedValue;

/// The value that refers to a file, or `None` if the path came from code or the command line.
pub(super) type Referrer<'a> = Option<SpannedValue<'a>>;

pub(super) struct FileReader {
    resolver: Box<dyn Resolver>,
    /// Each path that this load accessed, with its version at that time.
    versions: BTreeMap<PathBuf, u64>,
    /// Caches the resolver's result, because many sprites may refer to one file.
    canonical_paths: HashMap<PathBuf, PathBuf>,
}

/// A file's contents, with the path and version that they were read from.
pub(super) struct FileContents {
    pub bytes: Vec<u8>,
    pub path: PathBuf,
    pub version: u64,
}

impl FileReader {
    pub fn new(resolver: Box<dyn Resolver>) -> Self {
        Self { resolver, versions: BTreeMap::new(), canonical_paths: HashMap::new() }
    }

    pub fn begin_load(&mut self) {
        self.versions.clear();
        self.canonical_paths.clear();
    }

    pub fn get_tracked_paths(&self) -> impl Iterator<Item = &Path> {
        self.versions.keys().map(PathBuf::as_path)
    }

    pub fn get_outdated_paths(&self) -> impl Iterator<Item = &Path> {
        self.get_tracked_paths().filter(|path| self.get_version(path) != self.versions[*path])
    }

    /// Records `path` as a dependency of this load, and returns its version.
    pub fn track_file(&mut self, path: &Path) -> u64 {
        let version = self.get_version(path);
        if !builtin::contains_path(path) {
            self.versions.insert(path.into(), version);
        }
        version
    }

    pub fn canonicalize_path(&mut self, path: &Path) -> PathBuf {
        self.canonical_paths.entry(path.into()).or_insert_with(|| self.resolver.identify(path)).clone()
    }

    pub fn get_version(&self, path: &Path) -> u64 {
        if builtin::contains_path(path) { 0 } else { self.resolver.version(path) }
    }

    /// Returns the path of the built-in `name` in `builtins` if there is one, and otherwise of the file `name`.
    pub fn find_path(&mut self, name: &str, referrer: Referrer<'_>, builtins: &BuiltinSet) -> Result<PathBuf, Error> {
        if let Some(path) = builtins.find_path(name) {
            return Ok(path);
        }
        let path = resolve_reference(referrer.map_or(Path::new(""), SpannedValue::get_file), name);
        if name.contains(['.', '/', '\\']) {
            return Ok(path);
        }
        let file = format!("{name}.toml");
        let help = match self.resolver.list(path.parent().unwrap_or(&path)).contains(&file) {
            true => format!("did you mean `{file}`?"),
            false => builtin::explain_disabled_file(Path::new(builtins.directory))
                .map_or_else(|| suggest_name(name, builtins.list_builtins().map(|builtin| builtin.name)), String::from),
        };
        let message = format!("there is no built-in {} named `{name}`", builtins.kind);
        Err(referrer
            .map_or_else(|| Problem::for_file(&path, &message), |node| node.create_problem(&message, ""))
            .with_help(help)
            .into())
    }

    pub fn read_file(&mut self, path: &Path) -> io::Result<FileContents> {
        if let Some(explanation) = builtin::explain_disabled_file(path) {
            return Err(io::Error::other(explanation));
        }
        if builtin::contains_path(path) {
            let bytes = builtin::read_file(path).ok_or(io::ErrorKind::NotFound)?;
            return Ok(FileContents { bytes: bytes.into(), path: path.into(), version: 0 });
        }
        self.read_exact_path(path).or_else(|error| match self.find_case_insensitive(path) {
            Some(matched_path) if error.kind() == io::ErrorKind::NotFound => self.read_exact_path(&matched_path),
            _ => Err(error),
        })
    }

    fn read_exact_path(&mut self, path: &Path) -> io::Result<FileContents> {
        // The version is taken before the read, so that a save during the read is detected as a change.
        let version = self.track_file(path);
        Ok(FileContents { bytes: self.resolver.read(path)?, path: path.into(), version })
    }

    /// Returns the path that a case-insensitive file system would open, so that projects from Windows or macOS load
    /// everywhere. Ambiguous components are left unchanged.
    fn find_case_insensitive(&self, path: &Path) -> Option<PathBuf> {
        path.components().try_fold(PathBuf::new(), |directory, component| {
            let Component::Normal(name) = component else { return Some(directory.join(component)) };
            let (name, mut names) = (name.to_str()?, self.resolver.list(&directory));
            names.retain(|other| other.to_lowercase() == name.to_lowercase());
            Some(directory.join(if let [unique_name] = names.as_slice() { unique_name } else { name }))
        })
    }

    /// Like [`Self::read_file`], but reports a failure at `referrer`.
    pub fn read_or_report(&mut self, path: &Path, referrer: Referrer<'_>) -> Result<FileContents, Error> {
        self.read_file(path).map_err(|error| {
            let (cause, help) = match error.kind() {
                io::ErrorKind::NotFound => ("there is no such file".into(), self.suggest_missing_file(path, referrer)),
                _ => (error.to_string(), "specify a readable file".into()),
            };
            match referrer {
                Some(node) => node.create_error(format!("cannot read `{}`: {cause}", path.display()), help),
                None => Problem::for_file(path, cause).with_help(help).into(),
            }
        })
    }

    fn suggest_missing_file(&self, path: &Path, referrer: Referrer<'_>) -> String {
        let sibling_names = self.resolver.list(path.parent().unwrap_or(path));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name_with_extension = sibling_names.iter().find(|other| Path::new(other).file_stem() == path.file_name());
        match name_with_extension
            .map(String::as_str)
            .or_else(|| find_closest_name(&name, sibling_names.iter().map(String::as_str)))
        {
            Some(closest) => format!("did you mean `{closest}`?"),
            None if referrer.is_some() => "paths are relative to the file that contains them".into(),
            None => "check the path".into(),
        }
    }

    pub fn read_text(&mut self, path: &Path, referrer: Referrer<'_>) -> Result<String, Error> {
        String::from_utf8(self.read_or_report(path, referrer)?.bytes).map_err(|error| {
            let (bytes, valid_length) = (error.as_bytes(), error.utf8_error().valid_up_to());
            let line = bytes[..valid_length].iter().filter(|&&byte| byte == b'\n').count() + 1;
            let problem = Problem::for_file(path, "the file is not valid UTF-8").with_line(Some(line));
            problem.with_help("a scene, effect or scheme is a TOML file; save it with UTF-8 encoding").into()
        })
    }
}
