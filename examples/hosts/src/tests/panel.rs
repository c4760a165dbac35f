use eframe::egui;
use sparkfield::glam::uvec2;

use super::*;
use crate::panel::{Panel, create_wgpu_setup};

#[test]
fn particles_spawn_at_the_pointer_and_are_clipped_to_the_callback_rectangle() {
    let builder = egui_kittest::Harness::builder().with_size([320.0, 220.0]).with_pixels_per_point(2.0);
    let builder = builder.with_step_dt(0.2).with_render_cursor(false).wgpu_setup(create_wgpu_setup());
    let mut harness = builder.build_eframe(|context| Panel::new(context).unwrap());
    let render_frames = |harness: &mut egui_kittest::Harness<'_, Panel>| {
        (0..7).map(|_| (harness.step(), harness.render().unwrap()).1).last().unwrap()
    };
    harness.state_mut().rate = 0.0;
    let idle = render_frames(&mut harness);
    assert_eq!(compute_mean(&get_neighborhood(&idle, uvec2(320, 240), 100)), Vec3::ZERO);

    harness.state_mut().rate = 20_000.0;
    harness.hover_at(egui::pos2(60.0, 70.0));
    let emitting = render_frames(&mut harness);
    assert!(compute_mean(&get_neighborhood(&emitting, uvec2(120, 140), 8)).min_element() > 200.0);
    assert_eq!(compute_mean(&get_neighborhood(&emitting, uvec2(520, 340), 40)), Vec3::ZERO);
    // The sparks travel far enough to reach the panel's margin, so only clipping keeps the margin unchanged.
    assert!(compute_mean(&get_region(&emitting, 44..50, 120..160)).x > 50.0);
    assert_eq!(get_region(&emitting, 0..14, 0..440), get_region(&idle, 0..14, 0..440));
}
