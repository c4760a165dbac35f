//! Shared fixtures and assertions.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, RgbaImage};
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestRunner};
use sparkfield::{Control, Emission, Picture, Sprite, SpriteSource, Target};
use sparkfield_scene::{Error, Frame, Loader, Memory, Player, Problem, Scene};

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const TRANSPARENT: [u8; 4] = [0; 4];

pub fn create_proptest_config() -> Config {
    Config { cases: 64, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}

/// Runs `test` on `cases` values of `strategy`, and returns the sum of its results.
///
/// A property that accepts both success and failure uses the sum to prove that its assertions were reached.
pub fn sum_over_cases<S: Strategy>(
    cases: u32,
    strategy: S,
    test: impl Fn(S::Value) -> Result<u32, TestCaseError>,
) -> u32 {
    let sum = std::cell::Cell::new(0);
    let mut runner = TestRunner::new(Config { cases, ..create_proptest_config() });
    runner.run(&strategy, |value| test(value).map(|count| sum.set(sum.get() + count))).unwrap();
    sum.get()
}

pub fn create_image(width: usize, pixels: &[[u8; 4]]) -> RgbaImage {
    RgbaImage::from_raw(width as u32, (pixels.len() / width) as u32, pixels.concat()).unwrap()
}

pub fn encode_image(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

pub fn read_pixels(image: &Picture) -> Vec<[u8; 4]> {
    image.iter_texels().map(|texel| texel.map(Picture::narrow_channel)).collect()
}

pub fn encode_png(width: usize, pixels: &[[u8; 4]]) -> Vec<u8> {
    encode_image(create_image(width, pixels), ImageFormat::Png)
}

/// A sprite that emits the default ramp. Further keys can be appended.
pub const EMITTER: &str = "[[sprite]]\nshape = 'disc'\nramp = 'spark'\n";

pub fn load_with_files(files: Memory, text: &str) -> Result<Scene, Error> {
    Loader::new(files.with("scene.toml", text)).load("scene.toml")
}

#[track_caller]
pub fn load_scene(text: &str) -> Scene {
    load_with_files(Memory::default(), text).unwrap()
}

pub fn play_frames(scene: &Scene, fps: f64, seconds: f64) -> Vec<Frame> {
    let mut player = Player::new(scene.clone());
    (0..(fps * seconds).round() as usize).map(|_| player.advance(1.0 / fps).clone()).collect()
}

pub fn evaluate_sprites(scene: &Scene, time: f64) -> Vec<Sprite> {
    Player::new(scene.clone()).seek(time).sprites.clone()
}

#[track_caller]
pub fn get_control(sprite: &Sprite) -> &Control {
    let Target::Control(control) = &sprite.target else { panic!("{sprite:?} is not a control sprite") };
    control
}

#[track_caller]
pub fn read_sprite_pixels(sprite: &Sprite) -> Vec<[u8; 4]> {
    let (SpriteSource::Image(image) | SpriteSource::Mask(image)) = &sprite.source else {
        panic!("{sprite:?} has no image")
    };
    read_pixels(image)
}

/// Returns the number of particles that the rates and bursts of `sprites` spawn in a frame of `dt` seconds.
pub fn count_spawns(sprites: &[Sprite], dt: f32) -> f64 {
    let count_sprite_spawns = |sprite: &Sprite| match sprite.target {
        Target::Control(Control { emission: Emission::Rate(rate), window: [window_start, window_end], .. }) => {
            rate * (window_end - window_start) * dt * sprite.opacity
        }
        Target::Control(Control { emission: Emission::Burst(count), .. }) => count * sprite.opacity,
        _ => 0.0,
    };
    sprites.iter().map(|sprite| f64::from(count_sprite_spawns(sprite))).sum()
}

pub fn count_total_spawns(scene: &Scene, fps: f64, seconds: f64) -> f64 {
    play_frames(scene, fps, seconds).iter().map(|frame| count_spawns(&frame.sprites, frame.dt)).sum()
}

#[track_caller]
pub fn assert_near(actual: impl Into<f64>, expected: f64, tolerance: f64) {
    let actual = actual.into();
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

/// Asserts that there is exactly one problem, that it is on `line`, has a hint, and contains `expected_text`.
#[track_caller]
pub fn assert_problem(problems: &[Problem], line: usize, expected_text: &str) {
    let [problem] = problems else { panic!("expected one problem containing {expected_text:?}, found {problems:#?}") };
    let help = problem.help.as_deref().filter(|help| !help.is_empty()).expect("the problem has no hint");
    assert!(
        problem.message.contains(expected_text) || help.contains(expected_text),
        "{problem}\ndoes not contain {expected_text:?}"
    );
    assert_eq!(problem.line, Some(line), "{problem}");
}
