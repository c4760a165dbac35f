//! Helpers for text formats and file names.

use std::borrow::Cow;

use super::error::ImportError;

/// Decodes `bytes` without any byte order mark. Invalid UTF-8 is replaced, because it occurs only in names and
/// comments.
pub(super) fn decode_utf8(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
}

/// A trimmed, non-blank line with its 1-based number.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

impl Line<'_> {
    /// Creates an error stating that this line is not `expected`.
    pub fn create_error(self, expected: &str, help: &str) -> ImportError {
        let excerpt: String = self.text.chars().take(40).collect();
        ImportError::new(format!("expected {expected}, found {excerpt:?}")).with_line(self.number).with_help(help)
    }

    /// Returns true if the line starts with `prefix`, ignoring ASCII case.
    pub fn has_prefix(self, prefix: &str) -> bool {
        self.text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    }

    /// Parses the line as the number of `item_name` that follow, and compares it with `actual_count`.
    pub fn check_count(self, actual_count: usize, item_name: &str) -> Result<(), ImportError> {
        let help = format!("write {actual_count} here, or export the file again");
        let declared_count: usize =
            self.text.parse().map_err(|_| self.create_error(&format!("the number of {item_name}"), &help))?;
        if declared_count != actual_count {
            let message = format!("the file declares {declared_count} {item_name} but contains {actual_count}");
            return Err(ImportError::new(message).with_line(self.number).with_help(help));
        }
        Ok(())
    }
}

/// Returns the non-blank lines of `text`. Lines may end in LF, CRLF or CR.
pub(super) fn split_lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let lines = text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')).zip(1..);
    lines.map(|(text, number)| Line { number, text: text.trim() }).filter(|line| !line.text.is_empty())
}

/// Returns true if `name` ends in `.extension`, ignoring ASCII case.
pub(super) fn has_extension(name: &str, extension: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, suffix)| suffix.eq_ignore_ascii_case(extension))
}
