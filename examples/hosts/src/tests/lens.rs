use sparkfield::Stage;
use sparkfield::glam::uvec2;

use super::*;
use crate::lens::Lens;

/// On the wave's crest in screen space, and in front of the wave in depth.
const CRATE_IN_FOCUS: UVec2 = uvec2(470, 280);
const NEAR_CRATE: UVec2 = uvec2(90, 430);
const FAR_CRATE: UVec2 = uvec2(170, 220);
/// On the wave's crest in screen space, and behind the wave in depth.
const CRATE_BEHIND_THE_WAVE: UVec2 = uvec2(750, 220);

/// Returns the maximum colour distance between horizontally adjacent pixels around `position`.
fn measure_sharpness(image: &RgbaImage, position: UVec2) -> f32 {
    let get_max_gradient = |row: &[Vec3]| row.windows(2).map(|pair| pair[0].distance(pair[1])).fold(0.0, f32::max);
    get_neighborhood(image, position, 30).chunks(60).map(get_max_gradient).fold(0.0, f32::max)
}

#[test]
fn each_stage_processes_the_host_image_using_its_depth_buffer() {
    let headless = lock_headless();
    let mut lens = Lens::new(&headless.gpu).unwrap();
    let [baseline, blurred, distorted] =
        [(false, false), (true, false), (false, true)].map(|(has_blur, has_distortion)| {
            lens.settings.stages.set_enabled(Stage::DepthOfField, has_blur);
            lens.settings.stages.set_enabled(Stage::Distortion, has_distortion);
            run_host(&headless, &mut lens, 1, 0.0).unwrap()
        });
    let is_unchanged =
        |image, position| get_neighborhood(image, position, 30) == get_neighborhood(&baseline, position, 30);

    assert!(measure_sharpness(&baseline, CRATE_IN_FOCUS) > 40.0 && is_unchanged(&blurred, CRATE_IN_FOCUS));
    for position in [NEAR_CRATE, FAR_CRATE] {
        assert!(measure_sharpness(&blurred, position) < measure_sharpness(&baseline, position) / 3.0, "{position}");
    }
    assert!(is_unchanged(&distorted, CRATE_IN_FOCUS) && is_unchanged(&distorted, FAR_CRATE));
    assert!(!is_unchanged(&distorted, CRATE_BEHIND_THE_WAVE));
    // The crest samples the image 22 pixels further out, where the colour differs from the undistorted pixel's.
    let expected = compute_mean(&get_region(&baseline, 771..773, 209..211));
    assert!(compute_mean(&get_region(&baseline, 749..751, 209..211)).distance(expected) > 20.0);
    assert!(compute_mean(&get_region(&distorted, 749..751, 209..211)).distance(expected) < 4.0);
}
