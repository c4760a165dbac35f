//! The limit on a load's images, and the sharing of their pixels.

use image::{GrayImage, ImageFormat};
use sparkfield::{SchemeSource, SpriteSource};
use sparkfield_scene::{Effects, Loader, Memory};

use crate::support::*;

fn create_sprite(image: &str) -> String {
    format!("[[sprite]]\ntarget = 'scene'\nimage = {image}\n")
}

fn create_cell_sprite(options: &str) -> String {
    create_sprite(&format!("{{ file = 'sheet.png', grid = [3, 1], {options} }}"))
}

fn create_files() -> Memory {
    Memory::default().with("sheet.png", encode_png(3, &[RED, GREEN, BLUE]))
}

#[test]
fn images_past_the_total_limit_are_refused_before_later_files_are_read() {
    let file = encode_image(GrayImage::new(8192, 8192), ImageFormat::Png);
    let files =
        ["a.png", "b.png", "c.png"].iter().fold(Memory::default(), |files, name| files.with(name, file.clone()));
    // A repeated file counts once, and the last one does not exist.
    let text = ["'a.png'", "'b.png'", "'a.png'", "'c.png'", "'d.png'"].map(create_sprite).concat();
    let problems = load_with_files(files, &text).unwrap_err().problems;
    assert_eq!(problems.len(), 1);
    assert_problem(&problems, 12, "at least 1280 MiB of GPU memory with their mipmaps, but the limit is 1024 MiB");
}

#[test]
fn clips_of_one_sheet_share_their_frames_and_the_sheet_is_not_kept() {
    let text = ["fps = 5, frames = [1, 2]", "fps = 9, frames = [2, 1]", "frames = [2, 2]"].map(create_cell_sprite);
    let scene = load_with_files(create_files(), &text.concat()).unwrap();
    assert_eq!(scene.get_images().iter().map(read_pixels).collect::<Vec<_>>(), [[RED], [GREEN]]);
}

#[test]
fn released_frames_are_decoded_again_and_kept_frames_keep_their_identity() {
    let mut loader = Loader::new(create_files());
    let first = loader.load_text("scene.toml", &create_cell_sprite("frames = [2, 2]")).unwrap();
    let second = loader.load_text("scene.toml", &create_cell_sprite("frames = [3, 2]")).unwrap();
    assert_eq!(read_sprite_pixels(&evaluate_sprites(&second, 0.0)[0]), [BLUE]);
    assert_eq!(evaluate_sprites(&second, 0.15)[0].source, SpriteSource::Image(first.get_images()[0].clone()));
}

#[test]
fn effects_that_are_loaded_separately_share_their_frames() {
    let files = create_files()
        .with("a.toml", create_cell_sprite("frames = [1, 2]"))
        .with("b.toml", create_cell_sprite("frames = [2, 3]"));
    let mut effects = Effects::new(Loader::new(files), Default::default());
    ["a.toml", "b.toml"].iter().for_each(|name| effects.load(name).unwrap());
    assert_eq!(effects.get_scheme().get_images().iter().map(read_pixels).collect::<Vec<_>>(), [[RED], [GREEN], [BLUE]]);
}
