//! The desktop editor. Like a game, it uses only the public API of the library and the scene crate.
//!
//! Each module imports only those listed before it:
//!
//! | module | contents |
//! |---|---|
//! | `schema` | schema queries, JSON values and keyframes |
//! | `document` | text edits, undo history, saving and recovery files |
//! | `state` | selection, playback, commands and editing operations |
//! | `preview` | simulation, control readback and thumbnails |
//! | `widgets` | theme, icons and input fields; imports only `schema` |
//! | `panels` | one module per panel; they do not import each other |
//! | `dialogs` | file commands and modal dialogs; does not import `panels` |
//! | `app` | layout and command dispatch |

mod app;
mod dialogs;
mod document;
mod panels;
mod preview;
mod schema;
mod state;
mod widgets;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use egui_wgpu::{WgpuSetup, WgpuSetupCreateNew};
use etcetera::BaseStrategy;

use crate::headless::create_device_descriptor;
pub use app::Editor;
pub use dialogs::file_dialog::{FilePicker, PickerOptions};

/// Opens the editor on `file`, or on the demo if it is `None`. Returns when the window closes.
pub fn run_editor(file: Option<&Path>) -> Result<()> {
    let document = app::open_initial_document(file)?;
    let directories = etcetera::choose_base_strategy()?;
    let state_directory = directories.state_dir().unwrap_or_else(|| directories.data_dir()).join("sparkfield");
    let window = egui::ViewportBuilder::default().with_app_id("sparkfield").with_inner_size([1560.0, 880.0]);
    let options = eframe::NativeOptions {
        viewport: window.with_min_inner_size([800.0, 520.0]),
        wgpu_options: egui_wgpu::WgpuConfiguration {
            wgpu_setup: create_wgpu_setup(),
            surface: egui_wgpu::SurfaceConfig::LOW_LATENCY,
            ..Default::default()
        },
        // Dithering would add noise to the preview's pixels.
        dithering: false,
        ..Default::default()
    };
    let create_app: eframe::AppCreator<'_> = Box::new(|creation| {
        let picker = dialogs::file_dialog::create_native_picker(creation);
        Ok(Box::new(Editor::with_document(creation, document, &state_directory, picker)?))
    });
    eframe::run_native("Sparkfield", options, create_app).map_err(|error| {
        anyhow!(
            "cannot open the editor: {error}\nIt needs a display and a GPU. With no display, see `sparkfield --help`."
        )
    })
}

/// Creates the device configuration. egui's default has low limits and no timestamp queries.
pub fn create_wgpu_setup() -> WgpuSetup {
    WgpuSetup::CreateNew(WgpuSetupCreateNew {
        device_descriptor: Arc::new(create_device_descriptor),
        ..WgpuSetupCreateNew::without_display_handle()
    })
}
