//! Paths in the editor's JSON files, which need not be valid UTF-8.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

/// Starts the encoding of a path that is not UTF-8. No path contains it.
const ESCAPE: char = '\0';

/// A path that serializes to a string, so that it can be a JSON key: the path itself if that is UTF-8, and otherwise
/// [`ESCAPE`] followed by the JSON of its `OsString`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct StoredPath(pub PathBuf);

impl StoredPath {
    pub fn from_path(path: impl AsRef<Path>) -> Self {
        Self(path.as_ref().into())
    }
}

impl Serialize for StoredPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Some(text) = self.0.to_str() {
            return serializer.serialize_str(text);
        }
        let json = serde_json::to_string(self.0.as_os_str()).map_err(ser::Error::custom)?;
        serializer.serialize_str(&format!("{ESCAPE}{json}"))
    }
}

impl<'de> Deserialize<'de> for StoredPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        match text.strip_prefix(ESCAPE) {
            Some(json) => serde_json::from_str::<OsString>(json).map(Self::from_path).map_err(de::Error::custom),
            None => Ok(Self(text.into())),
        }
    }
}
