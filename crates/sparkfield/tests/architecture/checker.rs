//! Checks the imports of a module tree against its table of layers.

use crate::source::{Import, SourceFile};

/// The layers that a layer may import. In every case they must precede it in the table.
#[derive(Clone, Copy)]
pub enum Imports {
    Any,
    Only(&'static [&'static str]),
    Except(&'static [&'static str]),
}

/// The import rules for the direct children of one module.
pub struct LayerTable {
    /// The parent of the layers, such as `crate`, `crate::editor` or `package`. It may import every layer, and no layer
    /// may import from it.
    pub root: &'static str,
    /// Each layer's module name and allowed imports, lowest layer first.
    pub layers: &'static [(&'static str, Imports)],
    /// Pairs of a layer and an external crate that it must not use.
    pub forbidden_crates: &'static [(&'static str, &'static str)],
}

impl LayerTable {
    /// Returns one message per violation in `sources`, which are pairs of a relative file path and its text.
    pub fn find_violations(&self, sources: &[(impl AsRef<str>, impl AsRef<str>)]) -> Vec<String> {
        let external_crates: Vec<_> = self.forbidden_crates.iter().map(|&(_, name)| name).collect();
        let files: Vec<_> = sources
            .iter()
            .map(|(path, text)| SourceFile::from_text(path.as_ref(), text.as_ref(), &external_crates))
            .collect();
        let mut violations = self.find_table_errors(&files);
        for file in &files {
            for module in &file.modules {
                if self.get_child_name(&module.path).is_some_and(|name| self.find_layer_index(name).is_none()) {
                    let name = module.path.join("::");
                    violations.push(format!("{}:{}: module `{name}` is in no layer", file.path, module.line));
                }
            }
            for import in &file.imports {
                if let Some(reason) = self.find_import_error(import) {
                    violations.push(format!("{}:{}: `{}`: {reason}", file.path, import.line, import.target.join("::")));
                }
            }
        }
        violations
    }

    fn find_table_errors(&self, files: &[SourceFile]) -> Vec<String> {
        let mut errors = Vec::new();
        for (index, &(layer, imports)) in self.layers.iter().enumerate() {
            let mut modules = files.iter().flat_map(|file| &file.modules);
            if !modules.any(|module| self.get_child_name(&module.path) == Some(layer)) {
                errors.push(format!("table: layer `{}::{layer}` does not exist", self.root));
            }
            if let Imports::Only(names) | Imports::Except(names) = imports {
                for name in names.iter().filter(|name| self.find_layer_index(name).is_none_or(|other| other >= index)) {
                    errors.push(format!("table: `{layer}` lists `{name}`, which is not an earlier layer"));
                }
            }
        }
        for (layer, name) in self.forbidden_crates.iter().filter(|(layer, _)| self.find_layer_index(layer).is_none()) {
            errors.push(format!("table: `{name}` is forbidden in `{layer}`, which is not a layer"));
        }
        errors
    }

    /// Returns the reason why `import` is not allowed, if any.
    fn find_import_error(&self, import: &Import) -> Option<String> {
        let layer = self.get_child_name(&import.importer)?;
        let layer_index = self.find_layer_index(layer)?;
        if self.forbidden_crates.contains(&(layer, import.target.first()?)) {
            return Some(format!("`{layer}` must not use `{}`", import.target[0]));
        }
        // A target outside the root is subject to the table of an enclosing module.
        let target = self.strip_root(&import.target)?.first();
        let Some(target_index) = target.and_then(|name| self.find_layer_index(name)) else {
            return Some(format!("import from the defining layer, not through `{}`", self.root));
        };
        let target = self.layers[target_index].0;
        let is_allowed = match self.layers[layer_index].1 {
            Imports::Any => true,
            Imports::Only(names) => names.contains(&target),
            Imports::Except(names) => !names.contains(&target),
        };
        if target_index > layer_index {
            Some(format!("`{layer}` must not import the later layer `{target}`"))
        } else {
            (target_index < layer_index && !is_allowed).then(|| format!("`{layer}` must not import `{target}`"))
        }
    }

    fn strip_root<'a>(&self, path: &'a [String]) -> Option<&'a [String]> {
        let (prefix, rest) = path.split_at_checked(self.root.split("::").count())?;
        self.root.split("::").eq(prefix).then_some(rest)
    }

    /// Returns the name of the root's direct child that contains `path`.
    fn get_child_name<'a>(&self, path: &'a [String]) -> Option<&'a str> {
        self.strip_root(path)?.first().map(String::as_str)
    }

    fn find_layer_index(&self, name: &str) -> Option<usize> {
        self.layers.iter().position(|&(layer, _)| layer == name)
    }
}
