//! A fixture that runs the `sparkfield` binary in a temporary directory, and image comparison functions.

use std::path::PathBuf;
use std::process::{Command, Output};

use image::RgbaImage;
use sparkfield_scene::builtin::{self, Builtin};

pub const FOUNTAIN_SCENE: &str = r##"
[view]
size = [64, 48]

[particles]
capacity = 20_000

[[ramp]]
name = "spark"
red = 200
colors = ["#ffe0a0", "#ff600000"]
lifetime = 0.5
speed = 60
spread = 60

[[sprite]]
shape = "disc"
position = [32, 40]
size = 4
ramp = "spark"
speed = 1
direction = 90
force = 0
rate = 1200
"##;

/// Returns the TOML of a sprite that loads, but that the library skips for its size during the first 0.2 s.
pub fn format_oversized_sprite(target: &str) -> String {
    let keys = if target == "control" { "speed = 1" } else { "" };
    format!("\n[[sprite]]\ntarget = '{target}'\nshape = 'rect'\nsize = 1e6\nscale = 1000\nend = 0.2\n{keys}\n")
}

pub struct Studio(tempfile::TempDir);

impl Studio {
    /// Creates a temporary directory whose `scene.toml` contains `scene`.
    pub fn with_scene(scene: &str) -> Self {
        let studio = Self(tempfile::tempdir().unwrap());
        studio.write_file("scene.toml", scene);
        studio
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write_file(&self, name: &str, text: &str) {
        std::fs::write(self.get_path(name), text).unwrap();
    }

    pub fn read_file(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.get_path(name)).unwrap()
    }

    pub fn load_image(&self, name: &str) -> RgbaImage {
        image::open(self.get_path(name)).unwrap().into_rgba8()
    }

    pub fn list_directory(&self, directory: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.get_path(directory)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn create_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sparkfield"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// Runs the binary with `arguments`, asserts that it succeeds, and returns its stderr.
    pub fn run_expecting_success(&self, arguments: &str) -> String {
        check_exit_status(self.create_command(arguments).output().unwrap(), true)
    }

    /// Runs the binary with `arguments`, asserts that it succeeds, and returns its stdout.
    pub fn capture_stdout(&self, arguments: &str) -> String {
        let output = self.create_command(arguments).output().unwrap();
        check_exit_status(output.clone(), true);
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs the binary with `arguments`, asserts that it reports an error, and returns its stderr.
    pub fn run_expecting_failure(&self, arguments: &str) -> String {
        check_exit_status(self.create_command(arguments).output().unwrap(), false)
    }
}

/// Asserts that the process exited with the expected status, without a panic or a signal, and returns its stderr.
pub fn check_exit_status(output: Output, should_succeed: bool) -> String {
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code().map(|code| code == 0), Some(should_succeed), "{}: {stderr}", output.status);
    assert!(!stderr.contains("panicked"), "{stderr}");
    stderr
}

/// Returns the built-in effects, asserting that there are some so that a loop over them cannot pass vacuously.
pub fn get_builtin_effects() -> Vec<Builtin> {
    let effects: Vec<_> = builtin::list_effects().collect();
    assert!(!effects.is_empty(), "there are no built-in effects");
    effects
}

/// Returns the maximum absolute difference between corresponding channels of two images.
pub fn compute_max_difference(first: &RgbaImage, second: &RgbaImage) -> u8 {
    assert_eq!(first.dimensions(), second.dimensions());
    first.iter().zip(second.iter()).map(|(first, second)| first.abs_diff(*second)).max().unwrap()
}

/// Returns the sum of the R, G and B channels over all pixels.
pub fn sum_color_channels(image: &RgbaImage) -> u32 {
    image.pixels().flat_map(|pixel| &pixel.0[..3]).map(|&channel| u32::from(channel)).sum()
}
