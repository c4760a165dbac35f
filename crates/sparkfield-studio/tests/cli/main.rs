//! End-to-end tests of the `sparkfield` command, with one module for each subcommand or shared option.

mod bake;
mod bench;
mod check;
mod docs;
mod edit;
mod effects;
mod generate;
mod new;
mod output;
mod render;
mod schema;
mod size;
mod studio;
