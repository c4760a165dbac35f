use sparkfield::Camera;
use sparkfield::glam::uvec2;

use super::*;
use crate::split_screen::{INSET_VIEWPORT, PLAYER_VIEWPORTS, SplitScreen};

#[test]
fn distant_players_have_independent_particles_in_one_submission() {
    let headless = lock_headless();
    let mut host = SplitScreen::new(&headless.gpu).unwrap();
    let image = run_host(&headless, &mut host, 5, 0.2).unwrap();
    for (player, ramp_id) in host.players.iter_mut().zip([100, 200]) {
        let particles = read_particles(&headless, &mut player.field);
        assert!(particles.len().abs_diff(16_000) <= 2, "{}", particles.len());
        assert!(
            particles
                .iter()
                .all(|particle| particle.red == ramp_id && particle.position.distance(player.camera.position) < 150.0)
        );
    }
    let [left_color, right_color] =
        PLAYER_VIEWPORTS.map(|(origin, size)| compute_mean(&get_neighborhood(&image, origin + size / 2, 90)));
    assert!(
        left_color.x > left_color.z + 10.0 && right_color.z > right_color.x + 10.0,
        "{left_color} and {right_color}"
    );
}

#[test]
fn second_view_renders_the_same_particles_without_stepping_them() {
    let headless = lock_headless();
    let mut host = SplitScreen::new(&headless.gpu).unwrap();
    // At the player's zoom, the close-up equals a crop of the player's image, on a lighter background.
    host.players[0].camera.position.x = 0.5;
    host.close_up_camera = Camera::at([30.0, 10.0].into());
    let image = run_host(&headless, &mut host, 5, 0.2).unwrap();
    let crop = get_neighborhood(&image, uvec2(238 + 60, 270 + 20), 80);
    let close_up = get_neighborhood(&image, INSET_VIEWPORT.0 + INSET_VIEWPORT.1 / 2, 80);
    let background = *close_up.iter().min_by(|first, second| first.x.total_cmp(&second.x)).unwrap();
    assert!(crop.iter().filter(|color| color.x > 0.0).count() > 3000);
    assert!(crop.iter().zip(&close_up).all(|(expected, actual)| (expected.x > 0.0) == (*actual != background)));

    let max_age =
        read_particles(&headless, &mut host.players[0].field).iter().map(|particle| particle.age).fold(0.0, f32::max);
    assert!((max_age - 1.0).abs() < 0.005, "{max_age}");
}
