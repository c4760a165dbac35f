//! A parsed TOML file that retains the source span of each value.

use std::ops::Range;
use std::path::Path;

use sparkfield::Color;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::value::parse_color_or_file;
use crate::diagnostics::limits::MAX_TEXT_BYTES;
use crate::diagnostics::{Error, Problem};

pub(crate) struct Document<'a> {
    path: &'a Path,
    text: &'a str,
    root: Spanned<DeValue<'a>>,
}

impl<'a> Document<'a> {
    pub fn parse(path: &'a Path, text: &'a str) -> Result<Self, Error> {
        if text.len() > MAX_TEXT_BYTES {
            let problem = Problem::for_file(
                path,
                format!("file size must be at most {} MiB, got {} bytes", MAX_TEXT_BYTES >> 20, text.len()),
            );
            return Err(problem.with_help("move repeated sprites into an effect file").into());
        }
        let root = DeTable::parse(text).map_err(|error| {
            let problem = Problem::for_span(path, text, error.span().unwrap_or(0..0), error.message());
            let line = text.lines().nth(problem.line.unwrap_or(1) - 1).unwrap_or_default();
            problem.with_help(suggest_syntax_fix(line, error.message()))
        })?;
        // A file that is truncated during a save must not load as an empty scene.
        if text.trim_start_matches('\u{feff}').trim().is_empty() {
            return Err(Problem::for_file(path, "the file is empty").with_help("start it with `format = 1`").into());
        }
        Ok(Self { path, text, root: Spanned::new(0..0, DeValue::Table(root.into_inner())) })
    }

    pub fn get_root(&'a self) -> SpannedValue<'a> {
        SpannedValue { document: self, value: &self.root }
    }
}

fn suggest_syntax_fix(line: &str, message: &str) -> &'static str {
    if line.contains('\\') {
        r"write a path with / or in single quotes: 'images\jet.png'"
    } else if line.contains(['“', '”', '‘', '’']) {
        "use straight quotes (\") instead of curly quotes"
    } else if line.contains(|character: char| character.is_whitespace() && !character.is_ascii()) {
        "this line contains a non-breaking or other Unicode space; replace it with an ASCII space"
    } else if line.contains('\r') {
        "lines end in CR alone; save the file with LF or CRLF line endings"
    } else if line.starts_with("```") {
        "remove the ``` lines that were copied with the text"
    } else if message.contains("duplicate") {
        "define each key once; ramps, sprites and effects each start with double brackets: [[sprite]]"
    } else {
        "a line is `key = value`, with strings and colours in quotes, decimals as 0.5, and arrays as [1, 2]"
    }
}

/// A value in a document, with the span at which its problems are reported.
#[derive(Clone, Copy)]
pub(crate) struct SpannedValue<'a> {
    document: &'a Document<'a>,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> SpannedValue<'a> {
    pub fn get_file(self) -> &'a Path {
        self.document.path
    }

    pub fn get_source_text(self) -> &'a str {
        self.document.text.get(self.get_span()).unwrap_or_default()
    }

    pub fn get_span(self) -> Range<usize> {
        self.value.span()
    }

    pub fn get_value(self) -> &'a DeValue<'a> {
        self.value.get_ref()
    }

    pub fn to_number(self) -> Option<f64> {
        match self.get_value() {
            DeValue::Float(float) => float.as_str().parse().ok(),
            DeValue::Integer(integer) => Some(
                i128::from_str_radix(integer.as_str(), integer.radix()).map_or(f64::INFINITY, |value| value as f64),
            ),
            _ => None,
        }
    }

    /// Parses this value's `text` as a colour. Returns `None` if it is a file name.
    pub fn parse_color_or_file(self, text: &str) -> Result<Option<Color>, Error> {
        parse_color_or_file(text).map_err(|error| self.create_error(error.message, error.help.unwrap_or_default()))
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.get_value().get(key).map(|value| Self { value, ..self })
    }

    /// Returns the value of `key`, or this table if the key is absent.
    pub fn get_or_self(self, key: &str) -> Self {
        self.get(key).unwrap_or(self)
    }

    /// Returns the items of an array. Other values have none.
    pub fn iter_items(self) -> impl Iterator<Item = Self> {
        self.get_value().as_array().into_iter().flat_map(|array| array.iter()).map(move |value| Self { value, ..self })
    }

    /// Returns each key of a table, with the key's span and its value.
    pub fn iter_entries(self) -> impl Iterator<Item = (&'a str, Range<usize>, Self)> {
        let entries = self.get_value().as_table().into_iter().flatten();
        entries.map(move |(key, value)| (key.get_ref().as_ref(), key.span(), Self { value, ..self }))
    }

    pub fn create_problem_at(self, span: Range<usize>, message: impl Into<String>) -> Problem {
        Problem::for_span(self.document.path, self.document.text, span, message)
    }

    pub fn create_problem(self, message: impl Into<String>, help: impl Into<String>) -> Problem {
        self.create_problem_at(self.get_span(), message).with_help(help)
    }

    pub fn create_error(self, message: impl Into<String>, help: impl Into<String>) -> Error {
        self.create_problem(message, help).into()
    }
}
