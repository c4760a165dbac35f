//! A corrupted file is either rejected with a hint or decoded to a valid value.

use proptest::{prelude::*, sample::Index};
use sparkfield_scene::import::{Palette, decode_palette};

use super::*;
use crate::support::sum_over_cases;

const CASE_COUNT: u32 = 512;

fn generate_corrupted(files: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), prop::sample::select(&b"0129-. \n"[..])];
    (prop::sample::select(files), prop::collection::vec((any::<Index>(), byte), 1..4)).prop_map(|(mut file, edits)| {
        edits.into_iter().for_each(|(position, byte)| *position.get_mut(&mut file) = byte);
        file
    })
}

fn create_palette_files() -> Vec<Vec<u8>> {
    let gradient = "GIMP Gradient\n2\n0 0.2 0.5 1 0 0 1 0 1 0 1 1 1\n0.5 0.6 1 0 0 1 1 1 1 1 0 4 0";
    let lists = palettes::create_text_files(&[RED, BLUE]).map(|(_, text)| text.into_bytes());
    lists
        .into_iter()
        .chain([gradient.into(), aseprite::encode_three_frames(), palettes::encode_riff(&[RED, BLUE])])
        .collect()
}

fn create_animation_files() -> Vec<Vec<u8>> {
    vec![
        aseprite::encode_three_frames(),
        aseprite::encode_two_tiles(),
        atlases::ASEPRITE_JSON.into(),
        animations::encode_gif(&[(RED, 10), (BLUE, 20)]),
    ]
}

/// Asserts that the cases reached both the accepting and the rejecting branch.
#[track_caller]
fn assert_both_outcomes(accepted_count: u32) {
    assert!((32..=CASE_COUNT - 32).contains(&accepted_count), "{accepted_count} of {CASE_COUNT} files were accepted");
}

#[test]
fn corrupted_palette_is_rejected_or_valid() {
    assert_both_outcomes(sum_over_cases(CASE_COUNT, generate_corrupted(create_palette_files()), |file| {
        let colors = match decode_palette("a.hex", &file) {
            Ok(Palette::Colors(colors)) => colors,
            Ok(Palette::Gradient(gradient)) => {
                (0..=20_u8).map(|index| gradient.sample_color(f32::from(index) / 20.0)).collect()
            }
            Err(error) => {
                prop_assert!(error.help.is_some());
                return Ok(0);
            }
        };
        prop_assert!(!colors.is_empty());
        prop_assert!(colors.iter().flat_map(|color| color.0).all(|channel| (0.0..=1.0).contains(&channel)));
        Ok(1)
    }));
}

#[test]
fn corrupted_animation_is_rejected_or_valid() {
    assert_both_outcomes(sum_over_cases(CASE_COUNT, generate_corrupted(create_animation_files()), |file| {
        let Animation { frames, durations, tags, .. } =
            match atlases::decode_atlas(&file, &create_image(3, &[RED, GREEN, BLUE])) {
                Ok(animation) => animation,
                Err(error) => {
                    prop_assert!(error.help.is_some());
                    return Ok(0);
                }
            };
        prop_assert!(!frames.is_empty() && frames.len() == durations.len());
        prop_assert!(durations.iter().all(|&seconds| seconds > 0.0));
        prop_assert!(tags.iter().all(|tag| tag.frames.iter().max().is_some_and(|&last| last < frames.len())));
        Ok(1)
    }));
}
