//! Extracts modules and imports from Rust and WESL source text.
//!
//! The scan works on tokens, so that `use` trees, inline paths and macro arguments are all handled alike. WESL has the
//! same path syntax and comments as Rust, so one lexer serves both.

use syn::buffer::{Cursor, TokenBuffer};

/// Separates a word from its line number. See [`tag_lines`].
const LINE_TAG: &str = "__line_";

pub type ModulePath = Vec<String>;

pub struct Module {
    pub path: ModulePath,
    pub line: usize,
}

pub struct Import {
    /// The module that contains the import.
    pub importer: ModulePath,
    /// The imported path. Its first segment is `crate`, `package` or the name of an external crate.
    pub target: ModulePath,
    /// The line on which the path starts.
    pub line: usize,
}

pub struct SourceFile {
    /// Relative to the source directory, with `/` as the separator.
    pub path: String,
    /// The file's own module, followed by its inline modules.
    pub modules: Vec<Module>,
    pub imports: Vec<Import>,
}

impl SourceFile {
    /// Scans `text` for paths into its own crate or shader package, and for uses of `external_crates`.
    pub fn from_text(path: &str, text: &str, external_crates: &[&str]) -> Self {
        let (stem, extension) = path.rsplit_once('.').unwrap();
        let root = if extension == "rs" { "crate" } else { "package" };
        let stem = if matches!(stem, "lib" | "main") { "" } else { stem.trim_end_matches("/mod") };
        let module: ModulePath = [root].into_iter().chain(stem.split_terminator('/')).map(String::from).collect();
        let text = tag_lines(text, &[&[root, "super", "self", "mod"], external_crates].concat());
        let tokens = text.parse().unwrap_or_else(|error| panic!("cannot tokenize {path}: {error}"));
        let modules = vec![Module { path: module.clone(), line: 1 }];
        let mut file = Self { path: path.into(), modules, imports: Vec::new() };
        file.scan_tokens(TokenBuffer::new2(tokens).begin(), &module);
        file
    }

    fn scan_tokens(&mut self, mut cursor: Cursor<'_>, module: &ModulePath) {
        while let Some((_, next)) = cursor.token_tree() {
            if let Some((contents, ..)) = cursor.any_group() {
                // `pub(in path)` restricts visibility and imports nothing.
                if parse_word(contents).is_none_or(|(word, ..)| word != "in") {
                    self.scan_tokens(contents, module);
                }
            }
            cursor = match parse_word(cursor) {
                Some((word, Some(line), _)) if word == "mod" => self.scan_inline_module(next, module, line),
                Some((word, Some(line), _)) if is_path_start(&word, next) => self.scan_path(cursor, module, &[], line),
                _ => next,
            };
        }
    }

    /// Scans `NAME { ... }` at `cursor`, if present, and returns the position after it.
    fn scan_inline_module<'a>(&mut self, cursor: Cursor<'a>, parent: &ModulePath, line: usize) -> Cursor<'a> {
        let Some((name, _, next)) = parse_word(cursor) else { return cursor };
        let Some((contents, _, _, end)) = next.any_group() else { return next };
        let path = [&parent[..], &[name]].concat();
        self.scan_tokens(contents, &path);
        self.modules.push(Module { path, line });
        end
    }

    /// Records each leaf of the path or `use` tree at `cursor`, appended to `prefix`. Returns the position after it.
    fn scan_path<'a>(
        &mut self,
        mut cursor: Cursor<'a>,
        module: &ModulePath,
        prefix: &[String],
        line: usize,
    ) -> Cursor<'a> {
        let mut target = prefix.to_vec();
        loop {
            if let Some((mut branch, _, _, end)) = cursor.any_group() {
                while !branch.eof() {
                    branch = skip_past_comma(self.scan_path(branch, module, &target, line));
                }
                return end;
            }
            let Some((segment, _, next)) = parse_word(cursor) else {
                target.extend(skip_punctuation(cursor, '*').map(|_| "*".into()));
                break;
            };
            if target.is_empty() && matches!(&*segment, "self" | "super") {
                target.clone_from(module);
            }
            match &*segment {
                "self" => {}
                "super" => target.truncate(target.len() - 1),
                _ => target.push(segment),
            }
            cursor = next;
            let Some(next) = skip_path_separator(cursor) else { break };
            cursor = next;
        }
        self.imports.push(Import { importer: module.clone(), target, line });
        cursor
    }
}

/// Appends [`LINE_TAG`] and the line number to each occurrence of `words`. Tokens have no line numbers unless
/// `proc-macro2` is built with its `span-locations` feature.
fn tag_lines(text: &str, words: &[&str]) -> String {
    let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
    let mut tagged = String::new();
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        for chunk in line.split_inclusive(is_separator) {
            let (word, separator) = chunk.split_at(chunk.trim_end_matches(is_separator).len());
            tagged.push_str(word);
            if words.contains(&word) {
                tagged.push_str(&format!("{LINE_TAG}{number}"));
            }
            tagged.push_str(separator);
        }
    }
    tagged
}

/// Returns the identifier or keyword at `cursor`, its line number if it is tagged, and the position after it.
fn parse_word(cursor: Cursor<'_>) -> Option<(String, Option<usize>, Cursor<'_>)> {
    let (identifier, next) = cursor.ident()?;
    let text = identifier.to_string();
    let (word, line) = text.split_once(LINE_TAG).unwrap_or((&text, ""));
    Some((word.into(), line.parse().ok(), next))
}

/// Returns whether the tagged `word` before `next` starts a path, unlike those in `self.field` and `pub(crate)`.
fn is_path_start(word: &str, next: Cursor<'_>) -> bool {
    !matches!(word, "crate" | "package" | "super" | "self")
        || skip_path_separator(next).is_some()
        || parse_word(next).is_some_and(|(word, ..)| word == "as")
}

fn skip_punctuation(cursor: Cursor<'_>, character: char) -> Option<Cursor<'_>> {
    cursor.punct().and_then(|(punctuation, next)| (punctuation.as_char() == character).then_some(next))
}

fn skip_path_separator(cursor: Cursor<'_>) -> Option<Cursor<'_>> {
    skip_punctuation(skip_punctuation(cursor, ':')?, ':')
}

fn skip_past_comma(mut cursor: Cursor<'_>) -> Cursor<'_> {
    while let Some((_, next)) = cursor.token_tree() {
        if skip_punctuation(cursor, ',').is_some() {
            return next;
        }
        cursor = next;
    }
    cursor
}
