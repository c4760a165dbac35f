//! `sparkfield new`.

use std::io::Cursor;
use std::path::PathBuf;

use anyhow::Result;
use image::{ImageFormat, Rgba, RgbaImage};

use crate::console::print_result;
use crate::output::Output;

/// Create a starter project: a scene, an effect and a painted control sprite.
#[derive(clap::Args)]
pub struct Args {
    /// The project directory. Existing files are never overwritten.
    dir: PathBuf,
}

/// Writes the project's files. Writes none if any of them exists.
pub fn run_command(args: &Args) -> Result<()> {
    let files = [
        ("scene.toml", include_bytes!("../../starter/scene.toml").to_vec()),
        ("effects/pop.toml", include_bytes!("../../starter/pop.toml").to_vec()),
        ("art/jet.png", create_jet_png()?),
        ("sparkfield.schema.json", sparkfield_scene::format::generate_schema_text().into_bytes()),
    ]
    .map(|(name, bytes)| (args.dir.join(name), bytes));
    let mut output = Output::for_new_files();
    files.iter().try_for_each(|(path, bytes)| output.add_file(path, bytes))?;
    output.commit()?;
    let scene_path = files[0].0.display();
    // The project is complete even if nothing reads this hint.
    _ = print_result(&format!(
        "Wrote {scene_path}. Next:\n  sparkfield edit \"{scene_path}\"\n  \
         sparkfield render \"{scene_path}\" --time 2 --out first.png\n"
    ));
    Ok(())
}

/// Returns the PNG of a disc that emits ramp id 255 upward in a cone, with maximum speed and lifetime at its centre.
fn create_jet_png() -> Result<Vec<u8>> {
    let image = RgbaImage::from_fn(16, 16, |x, y| {
        let (x, y) = ((x as f32 - 7.5) / 8.0, (y as f32 - 7.5) / 8.0);
        let edge_distance = 1.0 - x.hypot(y);
        let texel = [1.0, 0.8 + 0.2 * edge_distance, 0.25 - 0.04 * x, 0.6 + 0.4 * edge_distance];
        Rgba(if edge_distance > 0.0 { texel.map(|channel| (channel * 255.0).round() as u8) } else { [0, 128, 0, 0] })
    });
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png)?;
    Ok(png.into_inner())
}
