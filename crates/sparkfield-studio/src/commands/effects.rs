//! `sparkfield effects`.

use std::path::PathBuf;

use anyhow::Result;
use sparkfield_scene::Loader;
use sparkfield_scene::builtin::{self, Builtin};

use crate::console::print_result;
use crate::subject::load_effect;

/// List the built-in effects.
#[derive(clap::Args)]
pub struct Args {
    /// Print the TOML source of this effect, as a template for your own.
    name: Option<PathBuf>,
    /// List the built-in colour schemes instead.
    #[arg(long, conflicts_with = "name")]
    schemes: bool,
}

/// Prints one name and description per line, or the source of the named effect.
pub fn run_command(args: &Args) -> Result<()> {
    if let Some(name) = &args.name {
        let effect = load_effect(&mut Loader::default(), name)?;
        return print_result(name.to_str().and_then(builtin::copy_effect_text).as_deref().unwrap_or(effect.get_text()));
    }
    let builtins: Vec<Builtin> =
        if args.schemes { builtin::list_schemes().collect() } else { builtin::list_effects().collect() };
    let name_width = builtins.iter().map(|builtin| builtin.name.len()).max().unwrap_or(0);
    let format_line = |builtin: &Builtin| format!("{:name_width$}  {}\n", builtin.name, builtin.parse_description());
    print_result(&builtins.iter().map(format_line).collect::<String>())
}
