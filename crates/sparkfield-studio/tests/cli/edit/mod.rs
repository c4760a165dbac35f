//! The editor, driven by simulated pointer and keyboard input.

mod control_field;
mod file_dialog;
mod files;
mod harness;
mod inspector;
mod paint;
mod reload;
mod statistics;
mod timeline;
mod viewport;
