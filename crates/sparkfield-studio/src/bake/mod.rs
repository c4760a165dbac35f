//! Animation export for engines and pages that cannot run the library: GIF, APNG, sprite sheet and PNG sequence.

mod apng;
mod format;
mod gif;
mod quantize;
mod sequence;
mod sheet;
mod writer;

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
pub use format::Format;
use sequence::FramePattern;
use sparkfield::glam::UVec2;
use sparkfield::{Background, MAX_LIFETIME};
use sparkfield_scene::Scene;
pub use writer::{Clip, FrameWriter};

use crate::color::{blend_images, convert_to_straight_alpha};
use crate::headless::Headless;
use crate::omissions::Omissions;
use crate::output::Output;
use crate::recorder::{Recorder, compute_frame_count};

/// The maximum duration of the cross-fade from the end of a loop to its start.
const MAX_FADE_SECONDS: f64 = 1.0;
/// The maximum total size of the cross-fade's frames, which are held in memory. Large frames get a shorter fade.
const MAX_FADE_PIXEL_COUNT: u32 = 1 << 28;

/// The settings of an animation export. The output is transparent if the scene's background is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bake {
    /// The file format.
    pub format: Format,
    /// The duration of the animation in seconds.
    pub duration_seconds: f64,
    /// Frames per second.
    pub fps: f64,
    /// The scene time of the first frame, in seconds.
    pub start_seconds: f64,
    /// The output size as a multiple of the view size.
    pub scale: f64,
    /// The view pixels to show about the view's centre. The default is the whole view.
    pub size: Option<UVec2>,
    /// Cross-fades the last frames with those before the start. An endless scene first runs to its steady state.
    pub is_seamless: bool,
}

impl Default for Bake {
    fn default() -> Self {
        Self {
            format: Format::Gif,
            duration_seconds: 2.0,
            fps: 30.0,
            start_seconds: 0.0,
            scale: 1.0,
            size: None,
            is_seamless: false,
        }
    }
}

impl Bake {
    /// Writes the animation of `scene` to `path` through `output`, and returns what its frames omit.
    ///
    /// `on_progress` receives the completed and total frame counts. If it returns `Break`, the result is `None`.
    /// Cancellation and errors leave every file unchanged.
    pub fn write_animation(
        &self,
        headless: &Headless,
        scene: impl Into<Arc<Scene>>,
        output: Output,
        path: &Path,
        mut on_progress: impl FnMut(u32, u32) -> ControlFlow<()>,
    ) -> Result<Option<Omissions>> {
        let (duration_seconds, fps) = (self.duration_seconds, self.fps);
        let (scene, dt) = (scene.into(), 1.0 / fps);
        let frame_count = compute_frame_count(duration_seconds, fps)?;
        ensure!(
            frame_count > 0,
            "--time and --fps must give at least one frame, got {duration_seconds} s at {fps} fps"
        );
        let warm_up_seconds = self.compute_warm_up_seconds(&scene, f64::from(frame_count) * dt);
        let skipped_count = compute_frame_count(self.start_seconds + warm_up_seconds, fps)?;
        let is_transparent = match &scene.post.background {
            Background::Color(color) => color.0[3] < 1.0,
            Background::Picture(image) => !image.is_opaque(),
        };
        let mut recorder = Recorder::with_size(headless, scene, self.scale, self.size)?;
        let clip = Clip { size: recorder.get_output_size(), frame_count, fps, is_transparent };
        let mut writer = self.format.create_writer(output, path, clip)?;

        // A scene is static before time 0, so the initial image stands in for any earlier frames.
        let fade_count = self.compute_fade_frame_count(clip);
        let mut lead_in_frames = VecDeque::new();
        if fade_count > skipped_count {
            lead_in_frames.resize((fade_count - skipped_count) as usize, recorder.render_frame(0.0)?);
        }
        for scene_frame_index in 0..skipped_count + frame_count {
            if let Some(frame_index) = scene_frame_index.checked_sub(skipped_count) {
                let mut image = recorder.render_frame(dt)?;
                if let Some(target) = lead_in_frames.pop_front_if(|_| frame_index + fade_count >= frame_count) {
                    let fraction = (fade_count - lead_in_frames.len() as u32) as f32 / fade_count as f32;
                    blend_images(&mut image, &target, fraction);
                }
                convert_to_straight_alpha(&mut image);
                writer.write_frame(frame_index, image)?;
            } else if scene_frame_index + fade_count >= skipped_count {
                lead_in_frames.push_back(recorder.render_frame(dt)?);
            } else {
                recorder.skip_frame(dt)?;
            }
            if on_progress(scene_frame_index + 1, skipped_count + frame_count).is_break() {
                return Ok(None);
            }
        }
        writer.commit_files()?;
        Ok(Some(recorder.get_omissions()))
    }

    /// Returns the existing files that an export to `path` replaces, other than the sidecar of an earlier export.
    pub fn find_replaced_files(&self, path: &Path) -> Vec<PathBuf> {
        if self.format != Format::Sequence {
            return Vec::from_iter(path.exists().then(|| path.to_owned()));
        }
        let frame_count = compute_frame_count(self.duration_seconds, self.fps).unwrap_or(0);
        FramePattern::from_path(path).map_or_default(|pattern| pattern.find_replaced_frames(frame_count).collect())
    }

    /// Returns the time to reach a steady state, rounded up to whole loops so that periodic effects keep their phase.
    fn compute_warm_up_seconds(&self, scene: &Scene, loop_seconds: f64) -> f64 {
        if !self.is_seamless || scene.get_duration().is_some() {
            return 0.0;
        }
        let get_max_lifetime = |ramp_id: u8| {
            scene.scheme.find_ramp(ramp_id).map_or(0.0, |ramp| ramp.lifetime * (1.0 + ramp.jitter.lifetime))
        };
        let ramps = scene.scheme.ramps.iter();
        let lifetimes =
            ramps.map(|ramp| get_max_lifetime(ramp.red) + ramp.child.map_or(0.0, |child| get_max_lifetime(child.red)));
        let settle_seconds =
            f64::from(lifetimes.fold(0.0, f32::max).min(MAX_LIFETIME)) + MAX_FADE_SECONDS.min(loop_seconds / 2.0);
        (settle_seconds / loop_seconds).ceil() * loop_seconds
    }

    fn compute_fade_frame_count(&self, clip: Clip) -> u32 {
        let max_count = ((MAX_FADE_SECONDS * self.fps) as u32).min(MAX_FADE_PIXEL_COUNT / clip.size.element_product());
        if self.is_seamless { max_count.max(1).min(clip.frame_count / 2) } else { 0 }
    }
}
