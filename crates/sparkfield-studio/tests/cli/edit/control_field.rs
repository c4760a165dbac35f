use egui::{Key, Rect};
use image::RgbaImage;

use super::harness::{SCENE, Window};

#[test]
fn status_bar_describes_hovered_texel() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.harness.hover_at(window.to_screen(40.0, 60.0));
    window.wait_until("the description", |window| window.has_label("embers, 140 px/s up-left, lifetime 0.8 s"));
}

#[test]
fn texel_description_updates_with_animated_field() {
    let (_studio, mut window) =
        Window::with_scene(&SCENE.replace("135", "{ keys = [[0, 135], [0.5, 270]], ease = 'step' }"));
    window.harness.hover_at(window.to_screen(40.0, 60.0));
    window.wait_until("the first description", |window| window.has_label("px/s up-left"));
    window.wait_until("the second description", |window| window.has_label("px/s down"));
}

#[test]
fn control_channel_displays_as_grayscale() {
    let (_studio, mut window) = Window::with_scene(SCENE);
    window.press_key(Key::Space);
    window.click_node("Displayed target");
    window.click_node("Control R: ramp");
    window.wait_until_idle();
    let point = window.to_screen(42.0, 62.0);
    assert_eq!(window.harness.render().unwrap().get_pixel(point.x as u32, point.y as u32).0, [200, 200, 200, 255]);
}

/// Opens [`SCENE`] with `sprites` appended, paused at 0.2 s.
fn open_paused_scene(sprites: &str) -> (crate::studio::Studio, Window) {
    let (studio, mut window) = Window::with_scene(&format!("{SCENE}{sprites}"));
    window.seek_to("0.2");
    (studio, window)
}

fn capture_world_region(window: &mut Window, [left, top, right, bottom]: [f64; 4]) -> RgbaImage {
    window.wait_until_idle();
    window.capture_region(Rect::from_min_max(window.to_screen(left, top), window.to_screen(right, bottom)))
}

#[test]
fn overlay_tints_emitters_hatches_damping_and_draws_arrows() {
    let (_studio, mut window) = open_paused_scene(
        "[[sprite]]\nshape = 'rect'\nposition = [120, 20]\nspeed = -0.5\n\
         [[sprite]]\nshape = 'rect'\nposition = [120, 70]\nspeed = 1\n",
    );
    window.seek_to("0");
    let regions =
        [[37.0, 57.0, 43.0, 63.0], [110.0, 10.0, 130.0, 30.0], [110.0, 60.0, 130.0, 80.0], [70.0, 10.0, 90.0, 30.0]];
    let get_fraction = |image: &RgbaImage, predicate: fn([u8; 4]) -> bool| {
        image.pixels().filter(|pixel| predicate(pixel.0)).count() as f32 / image.pixels().len() as f32
    };
    let is_black: fn([u8; 4]) -> bool = |pixel| pixel == [0, 0, 0, 255];
    assert!(regions.iter().all(|&region| get_fraction(&capture_world_region(&mut window, region), is_black) == 1.0));

    window.press_key(Key::O);
    let [emitter, brake, wind, background] = regions.map(|region| capture_world_region(&mut window, region));
    assert!(get_fraction(&emitter, |[r, g, b, _]| r > g && g > b) > 0.8, "expected the ramp's orange tint");
    assert!((0.1..0.3).contains(&get_fraction(&brake, |[r, g, b, _]| b > r && r > g)), "expected violet hatching");
    assert!((0.01..0.2).contains(&get_fraction(&wind, |[r, _, b, _]| b > 100 && r < b / 2)), "expected blue arrows");
    assert_eq!(get_fraction(&background, is_black), 1.0);
}

#[test]
fn each_display_target_shows_distinct_image() {
    let (_studio, mut window) = open_paused_scene(
        "[[sprite]]\ntarget = 'distortion'\nshape = 'wave'\nposition = [50, 50]\nradius = 20\n\
         [[sprite]]\ntarget = 'scene'\nshape = 'rect'\nposition = [70, 50]\ndepth = 5\n\
         [[sprite]]\nshape = 'rect'\nposition = [80, 80]\nspeed = 0.5\n[depth_of_field]\n",
    );
    let targets = "Final image,Control,Control R: ramp,Control G: speed,Control B: direction,Control A: lifetime,\
                   Distortion,Depth,Before the post stages,Particle layer 0";
    let mut previous_images = Vec::new();
    for target in targets.split(',') {
        window.click_node("Displayed target");
        window.click_node(target);
        // The region excludes the centre, where an unused target displays a hint.
        let image = capture_world_region(&mut window, [10.0, 48.0, 100.0, 88.0]);
        assert!(image.pixels().any(|pixel| pixel != image.get_pixel(0, 0)), "{target} is blank");
        assert!(!previous_images.contains(&image), "{target} equals another target");
        previous_images.push(image);
    }
}
