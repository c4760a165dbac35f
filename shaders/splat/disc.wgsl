// The soft disc.

// In pixels. A narrower disc could fall between pixel centres, so it is drawn this wide and dimmer.
const MIN_DISC_WIDTH: f32 = 2.5;

fn get_disc_radius(width: f32) -> f32 {
    return 0.5 * max(width, MIN_DISC_WIDTH);
}

fn get_disc_brightness(width: f32) -> f32 {
    let ratio = min(width / MIN_DISC_WIDTH, 1.0);
    return ratio * ratio;
}

// `offset` is in radii.
fn evaluate_disc(offset: vec2f) -> f32 {
    let falloff = saturate(1.0 - dot(offset, offset));
    return falloff * falloff;
}
