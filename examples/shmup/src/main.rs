//! A side-scrolling shooter in which every effect is a sprite. Start reading at `renderer.rs` and `game/enemy.rs`.

mod draw;
mod game;
#[cfg(not(target_family = "wasm"))]
mod headless;
mod hud;
mod images;
#[cfg_attr(not(target_family = "wasm"), path = "desktop.rs")]
#[cfg_attr(target_family = "wasm", path = "browser.rs")]
mod platform;
mod random;
mod renderer;
mod window;

fn main() {
    platform::run_game().unwrap_or_else(platform::report_fatal_error);
}
