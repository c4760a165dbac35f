//! The `sparkfield` command.

fn main() -> std::process::ExitCode {
    sparkfield_studio::run_cli()
}
