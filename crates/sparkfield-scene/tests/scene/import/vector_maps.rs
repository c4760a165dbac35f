use proptest::prelude::*;
use sparkfield::{
    decode_speed,
    glam::{UVec2, Vec2},
};
use sparkfield_scene::import::{MapOptions, flow_to_control, recentre_offsets};

use super::*;

fn create_texel_image(red: u8, green: u8) -> Picture {
    Picture::from_rgba8(UVec2::ONE, &[red, green, 77, 200]).unwrap()
}

#[test]
fn flow_map_converts_to_steering_without_emission() {
    let convert_flow =
        |red, green, options| read_pixels(&flow_to_control(&create_texel_image(red, green), &options))[0];
    let defaults = MapOptions::default();
    assert_eq!(convert_flow(255, 128, defaults), [0, 255, 0, 200]);
    assert_eq!(convert_flow(127, 0, defaults), [0, 255, 64, 200]);
    assert_eq!(convert_flow(127, 0, MapOptions { flip_y: true, ..defaults }), [0, 255, 191, 200]);
    assert_eq!(convert_flow(127, 128, defaults), [0, 128, 0, 200]);
}

#[test]
fn custom_neutral_converts_to_zero_offset() {
    let options = MapOptions { flip_x: true, neutral: Some(100.0), ..MapOptions::default() };
    assert_eq!(read_pixels(&recentre_offsets(&create_texel_image(100, 100), &options)), [[128, 128, 77, 200]]);
    assert_eq!(read_pixels(&recentre_offsets(&create_texel_image(255, 255), &options)), [[0, 255, 77, 200]]);
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn conversion_preserves_the_vector(red: u8, green: u8) {
        let flow = Vec2::from([red, green].map(|value| decode_speed(f32::from(value) / 255.0)));
        let convert_texel = |convert: fn(&Picture, &MapOptions) -> Picture| {
            let image = convert(&create_texel_image(red, green), &MapOptions::default());
            image.get_texel(UVec2::ZERO).map(|channel| f32::from(channel) / 65535.0)
        };
        let [_, speed, turn_fraction, _] = convert_texel(flow_to_control);
        let acceleration = decode_speed(speed) * Vec2::from_angle(-turn_fraction * std::f32::consts::TAU);
        prop_assert!(acceleration.abs_diff_eq(flow.clamp_length_max(1.0), 1e-3));
        let [x, y, ..] = convert_texel(recentre_offsets).map(decode_speed);
        prop_assert!(flow.abs_diff_eq(Vec2::new(x, y), 1e-4));
    }
}
