//! Converts a document to a validated [`SceneFile`].

use std::path::Path;

use super::declare::Table;
use super::document::{Document, SpannedValue};
use super::file::SceneFile;
use super::validate::validate_document;
use crate::diagnostics::limits::{FORMAT_VERSION, MAX_SPRITES};
use crate::diagnostics::{Error, MAX_PROBLEMS, Problem};

impl SceneFile {
    /// Parses and validates `text`, without opening the files that it refers to. `path` is used only in messages.
    pub fn parse(path: impl AsRef<Path>, text: &str) -> Result<Self, Error> {
        Self::from_document(&Document::parse(path.as_ref(), text)?)
    }

    pub(crate) fn from_document(document: &Document<'_>) -> Result<Self, Error> {
        let root = document.get_root();
        // Checked first, because the new keys of a later format would be reported as unknown and hide the cause.
        if let Some(format) = root.get("format")
            && let Some(version) = format.to_number().filter(|&version| version > f64::from(FORMAT_VERSION))
        {
            let message =
                format!("`format` must be at most {FORMAT_VERSION} in this version of Sparkfield, got {version}");
            return Err(format.create_error(message, "upgrade to a newer Sparkfield"));
        }
        if let Some(first_excess) = root.get_or_self("sprite").iter_items().nth(MAX_SPRITES) {
            let message = format!(
                "this file has {} sprites, but the limit is {MAX_SPRITES}",
                root.get_or_self("sprite").iter_items().count()
            );
            return Err(first_excess.create_error(message, "combine small sprites into one image"));
        }
        let file: Self = serde_json::from_value(validate_document(root)?)
            .map_err(|error| root.create_error(error.to_string(), "compare it with the reference"))?;

        let mut problems = Vec::new();
        find_inapplicable_keys(&file.sprite, root.get_or_self("sprite").iter_items(), &mut problems);
        find_inapplicable_keys(&file.ramp, root.get_or_self("ramp").iter_items(), &mut problems);
        find_inapplicable_keys(
            file.particles.physics.as_slice(),
            root.get_or_self("particles").get("physics"),
            &mut problems,
        );
        for (emitter, node) in file.emitter.iter().zip(root.get_or_self("emitter").iter_items()) {
            find_inapplicable_keys(&emitter.sprite, node.get_or_self("sprite").iter_items(), &mut problems);
        }
        problems.sort_by_key(|problem| problem.line);
        if problems.is_empty() { Ok(file) } else { Err(Error { problems }) }
    }
}

fn find_inapplicable_keys<'a>(
    tables: &[impl Table],
    nodes: impl IntoIterator<Item = SpannedValue<'a>>,
    problems: &mut Vec<Problem>,
) {
    for (table, node) in tables.iter().zip(nodes) {
        for (key, span, _) in node.iter_entries() {
            if let Some(condition) = table.get_unmet_condition(key).filter(|_| problems.len() < MAX_PROBLEMS) {
                let problem = node.create_problem_at(span, format!("`{key}` does not apply to this entry"));
                problems.push(
                    problem.with_help(format!("it applies to {condition}; remove it, or change this entry to match")),
                );
            }
        }
    }
}
