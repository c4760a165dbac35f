//! The browser platform: the page's canvas, its event loop and its error message.

use anyhow::{Error, Result, anyhow};
use wasm_bindgen::JsCast;
pub use wasm_bindgen_futures::spawn_local as run_future;
use web_sys::Element;
use winit::event_loop::EventLoop;
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::{Window, WindowAttributes};

use crate::window::{App, GameWindow, open_window};

pub fn run_game() -> Result<()> {
    std::panic::set_hook(Box::new(|panic| report_fatal_error(anyhow!("{panic}"))));
    open_window(true)
}

pub fn create_window_attributes() -> WindowAttributes {
    Window::default_attributes().with_canvas(get_element("game").map(JsCast::unchecked_into))
}

pub fn run_event_loop(event_loop: EventLoop<Result<GameWindow>>, app: App) -> Result<()> {
    event_loop.spawn_app(app);
    Ok(())
}

pub fn report_fatal_error(error: Error) {
    if let Some(message) = get_element("message") {
        message.set_text_content(Some(&format!("The game stopped: {error:#}")));
    }
}

fn get_element(id: &str) -> Option<Element> {
    web_sys::window()?.document()?.get_element_by_id(id)
}
