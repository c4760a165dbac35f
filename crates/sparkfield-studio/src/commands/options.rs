//! Arguments and value parsers shared by the rendering subcommands.

use std::path::PathBuf;

use anyhow::Result;
use sparkfield::glam::UVec2;
use sparkfield::{Background, Color, MAX_VIEW_SIDE, Stage};
use sparkfield_scene::import::parse_color;
use sparkfield_scene::limits::MAX_TIME;
use sparkfield_scene::{Loader, Scene};

use crate::output::Inputs;
use crate::subject::load_scene_or_effect;

/// The scene to render, and overrides of its settings.
#[derive(clap::Args)]
pub struct SceneArgs {
    /// A scene file, an effect file or a built-in effect's name.
    scene: PathBuf,
    /// The output size as a multiple of the view size.
    #[arg(long, value_name = "N", default_value_t = 1.0, value_parser = create_range_parser(0.01, 256.0))]
    #[arg(allow_negative_numbers = true)]
    pub scale: f64,
    /// Stages to disable: particles, scene, glow, tone_mapping, glass, distortion, depth_of_field.
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    off: Vec<Stage>,
    /// Crop the view to this size about its centre, or show more around it.
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = parse_size)]
    pub size: Option<UVec2>,
    /// Override the scene's background with this colour.
    #[arg(long, value_name = "COLOR", value_parser = parse_color)]
    background: Option<Color>,
    /// Make the background transparent.
    #[arg(long, conflicts_with = "background")]
    transparent: bool,
}

impl SceneArgs {
    /// Loads the scene and applies the overrides. Also returns its source files.
    pub fn load_scene(&self) -> Result<(Scene, Inputs)> {
        let mut loader = Loader::default();
        let mut scene = load_scene_or_effect(&mut loader, &self.scene)?;
        self.off.iter().for_each(|&stage| scene.post.stages.set_enabled(stage, false));
        if let Some(color) = self.background.or(self.transparent.then_some(Color::CLEAR)) {
            scene.post.background = Background::Color(color);
        }
        Ok((scene, loader.get_files().collect()))
    }
}

/// Parses a duration in seconds, with an optional `s` suffix.
pub fn parse_seconds(text: &str) -> Result<f64, String> {
    create_range_parser(0.0, MAX_TIME)(text.trim().trim_end_matches('s'))
}

/// Parses a frame rate in frames per second.
pub fn parse_frame_rate(text: &str) -> Result<f64, String> {
    create_range_parser(0.01, 10_000.0)(text)
}

/// Creates a parser for numbers in `minimum..=maximum`.
pub fn create_range_parser(minimum: f64, maximum: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.trim().parse().ok().filter(|number| (minimum..=maximum).contains(number));
        number.ok_or_else(|| format!("expected a number in {minimum}..={maximum}"))
    }
}

fn parse_size(text: &str) -> Result<UVec2, String> {
    let (width, height) = text.split_once(['x', 'X', '×', ',']).unwrap_or((text, text));
    let parse_side = |side: &str| side.trim().parse().ok().filter(|side| (1..=MAX_VIEW_SIDE).contains(side));
    let size = parse_side(width).zip(parse_side(height)).map(UVec2::from);
    size.ok_or_else(|| format!("expected a size such as 128x96, with width and height in 1..={MAX_VIEW_SIDE}"))
}
