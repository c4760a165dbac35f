//! Translucent and additive layers in focus, over a blurred background.

use super::*;

const FOCUS: f32 = 10.0;
const DEPTH_OF_FIELD: DepthOfField =
    DepthOfField { focus: FOCUS, range: 1.0, transition: 8.0, falloff: Falloff::Linear, blur: 4.0, levels: 4 };
const STRIPE_AREA_SIZE: UVec2 = uvec2(48, VIEW_SIZE.y);

/// Its red and green vary from row to row, so hiding columns does not change its blur. It has no blue.
fn create_background() -> Background {
    Background::Picture(create_image(VIEW_SIZE, |pixel| {
        let [red, green, ..] = compute_noise(pixel.with_x(0));
        [red, green, 0, 255]
    }))
}

fn create_settings(depth_of_field: Option<DepthOfField>) -> PostSettings {
    PostSettings { background: create_background(), depth_of_field, ..Default::default() }
}

/// Blue vertical stripes, two pixels wide.
fn create_stripe_image() -> Picture {
    create_image(STRIPE_AREA_SIZE, |pixel| [0, 0, 255, if pixel.x % 4 < 2 { 255 } else { 0 }])
}

fn create_stripes(opacity: f32, additive: bool, depth: f32) -> Sprite {
    let (source, scenery) =
        (SpriteSource::Image(create_stripe_image()), Scenery { depth, additive, ..Default::default() });
    Sprite { opacity, ..Sprite::new(source, CENTER, STRIPE_AREA_SIZE.as_vec2(), scenery) }
}

/// Returns the premultiplied colour and coverage of `sprites` alone.
fn render_alone(sprites: &[Sprite]) -> Image {
    render_scene(PostSettings { background: Background::Color(Color::hex(0)), ..Default::default() }, sprites)
}

fn blend_over(front: &Image, back: &Image) -> Image {
    let texels = front.texels.iter().zip(&back.texels).map(|(&front, &back)| front + back * (1.0 - front.w));
    Image { size: front.size, texels: texels.collect() }
}

#[track_caller]
fn assert_same_blue(actual: &Image, expected: &Image, tolerance: f32) {
    let keep_blue =
        |image: &Image| Image { size: image.size, texels: image.texels.iter().map(|&texel| texel * Vec4::Z).collect() };
    assert_images_near(&keep_blue(actual), &keep_blue(expected), tolerance);
}

/// Returns the mean difference in red between vertical neighbours, along a stripe.
fn measure_background_detail(image: &Image) -> f32 {
    (20..44).map(|y| (image.get_texel(48, y).x - image.get_texel(48, y + 1).x).abs()).sum::<f32>() / 24.0
}

#[test]
fn sprite_in_focus_is_sharp_over_blurred_layer_at_any_opacity() {
    let Background::Picture(noise) = create_background() else { unreachable!() };
    // Behind the stripes is a layer that has the maximum blur, or half of it.
    for layer_depth in [100.0, FOCUS + 5.0] {
        let scenery = Scenery { depth: layer_depth, ..Default::default() };
        let layer = Sprite::new(SpriteSource::Image(noise.clone()), CENTER, VIEW_SIZE.as_vec2(), scenery);
        let blurred = render_scene(create_settings(Some(DEPTH_OF_FIELD)), std::slice::from_ref(&layer));
        for (opacity, additive) in
            [(0.05, false), (0.4, false), (0.6, false), (1.0, false), (0.02, true), (900.0, true)]
        {
            let stripes = create_stripes(opacity, additive, FOCUS);
            let image = render_scene(create_settings(Some(DEPTH_OF_FIELD)), &[layer.clone(), stripes.clone()]);
            let expected = blend_over(&render_alone(&[stripes]), &blurred);
            assert_images_near(&image, &expected, 0.003 * opacity.max(1.0));
        }
    }
}

#[test]
fn translucent_particle_in_focus_is_sharp() {
    let frames = vec![create_stripe_image()];
    let look = Look::Quad(Flipbook { frames, fps: 0.0, additive: false, spin: 0.0, align: false, looping: true });
    let ramp = Ramp { look, size: vec![48.0], colors: Gradient::even(&[Color::hex(0xffffff4d)]), ..Default::default() };
    let control = Control { red: 255, emission: Emission::Burst(1.0), ..Default::default() };
    let [sharp, blurred] = [None, Some(DEPTH_OF_FIELD)].map(|depth_of_field| {
        let particles = ParticleSettings { capacity: 100, ..Default::default() };
        let mut field = Sparkfield::new(get_shared_gpu(), particles, get_view_settings(), Texture::HDR).unwrap();
        field.set_scheme(&Scheme { ramps: vec![ramp.clone()] }).unwrap();
        field.set_post(PostSettings { layer_depths: [FOCUS; 4], ..create_settings(depth_of_field) }).unwrap();
        let sprites = [Sprite::new(Shape::Rect, CENTER, Vec2::splat(0.01), control)];
        let frame = Frame::new(0.01, Camera::showing(VIEW_SIZE), &sprites);
        submit_commands(get_shared_gpu(), |encoder| field.prepare(encoder, &frame, VIEW_SIZE));
        render_to_image(wgpu::Color::BLACK, VIEW_SIZE, Texture::HDR, |pass| field.render(pass))
    });
    assert!(sharp.get_texel(48, 32).z > 0.25 && measure_background_detail(&sharp) > 0.1);
    assert_same_blue(&blurred, &sharp, 0.001);
    assert!(measure_background_detail(&blurred) < 0.3 * measure_background_detail(&sharp));
}

#[test]
fn translucent_layer_stays_sharp_through_every_earlier_stage() {
    let stripes = create_stripes(0.4, false, FOCUS);
    let create_pane = |beauty, opacity| {
        let glass = Glass { beauty, depth: FOCUS, strength: Vec2::ZERO, ..Default::default() };
        Sprite { opacity, ..Sprite::new(Shape::Rect, CENTER, STRIPE_AREA_SIZE.as_vec2(), glass) }
    };
    // Yellow, because the glow of the stripes is blurred with the background.
    let glow = Some(Glow { threshold: 0.5, tint: Color::hex(0xffff00ff), ..Default::default() });
    let tone_mapping = Some(ToneMapping { curve: ToneCurve::Reinhard, exposure: 2.0 });
    let cases = [
        (PostSettings { glow, ..create_settings(None) }, vec![stripes.clone()]),
        (PostSettings { tone_mapping, ..create_settings(None) }, vec![stripes.clone()]),
        (create_settings(None), vec![stripes.clone(), create_wave(CENTER + 15.0, 6.0, 5.0, 2.5)]),
        (create_settings(None), vec![stripes, create_pane(None, 0.05)]),
        (create_settings(None), vec![create_pane(Some(create_stripe_image()), 0.05)]),
    ];
    for (index, (settings, sprites)) in cases.into_iter().enumerate() {
        let sharp = render_scene(settings.clone(), &sprites);
        let image = render_scene(PostSettings { depth_of_field: Some(DEPTH_OF_FIELD), ..settings }, &sprites);
        assert_same_blue(&image, &sharp, 0.002);
        assert!(measure_background_detail(&image) < 0.4 * measure_background_detail(&sharp), "case {index}");
    }
}

#[test]
fn light_that_saturates_tone_curve_shows_no_trace_of_background() {
    let light = Sprite::new(
        Shape::Rect,
        CENTER,
        Vec2::splat(40.0),
        Scenery { depth: FOCUS, additive: true, intensity: 200.0, ..Default::default() },
    );
    let settings = PostSettings { tone_mapping: Some(ToneMapping::default()), ..create_settings(Some(DEPTH_OF_FIELD)) };
    let image = render_scene(settings, &[light]);
    assert!(image.get_texel(48, 32).x > 0.99 && measure_background_detail(&image) < 0.002);
}

#[test]
fn faint_sprite_blurs_gradually_as_it_leaves_focus() {
    let contrasts = [0.0, 1.0, 1.5, 2.0, 2.5, 3.0, 9.0].map(|offset| {
        let image = render_scene(create_settings(Some(DEPTH_OF_FIELD)), &[create_stripes(0.4, false, FOCUS + offset)]);
        image.get_texel(48, 32).z - image.get_texel(50, 32).z
    });
    assert!(contrasts[1] > 0.39 && contrasts[6] < 0.01, "{contrasts:?}");
    assert!(contrasts.windows(2).all(|pair| (-0.001..0.15).contains(&(pair[0] - pair[1]))), "{contrasts:?}");
}
