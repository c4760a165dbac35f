//! `sparkfield generate`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{ValueEnum, value_parser};
use image::DynamicImage;

use super::options::create_range_parser;
use crate::console::print_message;
use crate::output::{Output, is_stream, validate_png_extension};
use crate::starter_image::{ImageKind, StarterImage};

/// Generate control sprites and offset maps that are hard to paint by hand.
#[derive(clap::Args)]
pub struct Args {
    /// The images to generate.
    #[arg(value_name = "IMAGE", ignore_case = true, required_unless_present = "all")]
    kinds: Vec<ImageKind>,
    /// Generate all of the images.
    #[arg(long, conflicts_with = "kinds")]
    all: bool,
    /// A PNG file, or a directory to write IMAGE.png in. Existing files in a directory are never overwritten.
    #[arg(long, short, value_name = "PATH", default_value = ".")]
    out: PathBuf,
    /// The width and height in pixels. The default is 32 for emitters, 256 for the wheel and 128 for the others.
    #[arg(long, value_name = "PIXELS", value_parser = value_parser!(u32).range(4..=4096))]
    size: Option<u32>,
    /// The ramp id (R code) of a control sprite. The default is 255 for emitters, and 0 for sprites that only steer.
    #[arg(long, value_name = "CODE")]
    red: Option<u8>,
    /// A multiplier for the speeds or offsets, from 0 to 1.
    #[arg(long, default_value_t = 1.0, value_parser = create_range_parser(0.0, 1.0), allow_negative_numbers = true)]
    strength: f64,
    /// Write 16 bits per channel, for smoother maps and finer angles.
    #[arg(long)]
    sixteen_bit: bool,
}

/// Writes the images, and prints their paths.
pub fn run_command(args: &Args) -> Result<()> {
    let mut kinds = ImageKind::value_variants().to_vec();
    kinds.retain(|kind| args.all || args.kinds.contains(kind));
    let paths =
        kinds.iter().map(|&kind| resolve_output_path(&args.out, kind, kinds.len())).collect::<Result<Vec<_>>>()?;
    let mut output = Output::default();
    for (&kind, path) in kinds.iter().zip(&paths) {
        let side = args.size.unwrap_or(kind.get_default_side());
        let image = StarterImage { kind, side, ramp_id: args.red, strength: args.strength as f32 }.generate_image();
        match args.sixteen_bit {
            true => output.add_png(path, &image)?,
            false => output.add_png(path, &DynamicImage::from(image).into_rgba8())?,
        }
    }
    output.commit()?;
    paths.iter().for_each(|path| print_message(format_args!("Wrote {}", path.display())));
    Ok(())
}

fn resolve_output_path(output_path: &Path, kind: ImageKind, image_count: usize) -> Result<PathBuf> {
    if output_path.is_dir() || output_path.extension().is_none() && !is_stream(output_path) {
        // The user may have edited the file since it was generated.
        let path = output_path.join(format!("{kind:?}.png").to_lowercase());
        ensure!(!path.exists(), "{} already exists: pass its path to --out to overwrite it", path.display());
        return Ok(path);
    }
    ensure!(
        image_count == 1,
        "--out must be a directory for {image_count} images, got the file {}",
        output_path.display()
    );
    validate_png_extension(output_path).map(|()| output_path.to_owned())
}
