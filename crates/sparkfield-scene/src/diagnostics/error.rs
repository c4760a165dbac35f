//! Problems in a file, each with a location, a cause and a suggested fix.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// The maximum number of problems in one report.
pub(crate) const MAX_PROBLEMS: usize = 20;

/// One problem in a file. Displays as a compiler diagnostic, with the source line quoted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The file that contains the problem.
    pub file: PathBuf,
    /// The 1-based line number, or `None` if the problem concerns the whole file.
    pub line: Option<usize>,
    /// The cause.
    pub message: String,
    /// The suggested fix.
    pub help: Option<String>,
    /// The source line, and the byte range to underline in it.
    excerpt: Option<(String, Range<usize>)>,
}

impl Problem {
    pub(crate) fn for_file(file: &Path, message: impl Into<String>) -> Self {
        let mut message: String = message.into();
        // The message may quote a value of any length.
        message.truncate(message.floor_char_boundary(2000));
        Self { file: file.into(), line: None, message, help: None, excerpt: None }
    }

    pub(crate) fn for_span(file: &Path, text: &str, span: Range<usize>, message: impl Into<String>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line = text[line_start..].lines().next().unwrap_or_default();
        let to_column = |offset: usize| line.floor_char_boundary(offset.max(start) - line_start);
        Self {
            line: Some(text[..start].matches('\n').count() + 1),
            excerpt: Some((line.to_owned(), to_column(start)..to_column(span.end))),
            ..Self::for_file(file, message)
        }
    }

    pub(crate) fn with_line(self, line: Option<usize>) -> Self {
        Self { line, ..self }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.display().to_string();
        let mut report = match (&self.excerpt, self.line) {
            (Some((text, span)), Some(line)) => {
                let snippet = Snippet::source(text).path(&file).line_start(line);
                let title = Level::ERROR.no_name().primary_title(&self.message);
                title.element(snippet.annotation(AnnotationKind::Primary.span(span.clone())))
            }
            _ => {
                let title =
                    format!("{file}{}: {}", self.line.map_or(String::new(), |line| format!(":{line}")), self.message);
                annotate_snippets::Group::with_title(Level::ERROR.no_name().primary_title(title))
            }
        };
        if let Some(help) = &self.help {
            report = report.element(Level::HELP.message(help));
        }
        formatter.write_str(&Renderer::plain().render(&[report]))
    }
}

/// The problems that prevented a file from loading.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// Never empty.
    pub problems: Vec<Problem>,
}

impl Error {
    /// Keeps the first [`MAX_PROBLEMS`] distinct problems, so that an invalid effect with many instances is reported
    /// once.
    pub(crate) fn from_problems(candidates: Vec<Problem>) -> Self {
        let mut problems = Vec::new();
        for problem in candidates {
            if problems.len() < MAX_PROBLEMS && !problems.contains(&problem) {
                problems.push(problem);
            }
        }
        Self { problems }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self { problems: vec![problem] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let problems: Vec<String> = self.problems.iter().map(Problem::to_string).collect();
        formatter.write_str(&problems.join("\n\n"))
    }
}

/// Same as `Display`, because `unwrap` and `fn main() -> Result` print this format.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}

/// Returns all the values or, if any result is an error, the combined problems.
pub(crate) fn collect_results<T>(results: impl Iterator<Item = Result<T, Error>>) -> Result<Vec<T>, Error> {
    let (mut values, mut problems) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(error) => problems.extend(error.problems),
        }
        if problems.len() >= MAX_PROBLEMS {
            break;
        }
    }
    if problems.is_empty() { Ok(values) } else { Err(Error::from_problems(problems)) }
}

/// Returns both values or, if either result is an error, the combined problems.
pub(crate) fn join_results<A, B>(first: Result<A, Error>, second: Result<B, Error>) -> Result<(A, B), Error> {
    match (first, second) {
        (Err(first), Err(second)) => Err(Error::from_problems([first.problems, second.problems].concat())),
        (first, second) => Ok((first?, second?)),
    }
}
