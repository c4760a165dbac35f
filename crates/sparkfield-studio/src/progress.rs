//! The progress bar of the commands that run many frames.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// The time before the bar appears, so that short runs print nothing.
const DISPLAY_DELAY: Duration = Duration::from_millis(500);

/// A progress bar on stderr, if that is a terminal. It is cleared on drop.
pub struct FrameProgress(ProgressBar);

impl Default for FrameProgress {
    fn default() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} frame {pos} of {len}, {eta} left");
        let bar = ProgressBar::hidden().with_style(style.expect("the template is valid"));
        Self(bar.with_finish(ProgressFinish::AndClear))
    }
}

impl FrameProgress {
    /// Reports that `completed_count` of `frame_count` frames have run.
    pub fn set_progress(&self, completed_count: u32, frame_count: u32) {
        self.0.set_length(frame_count.into());
        self.0.set_position(completed_count.into());
        if self.0.is_hidden() && self.0.elapsed() > DISPLAY_DELAY {
            self.0.set_draw_target(ProgressDrawTarget::stderr());
        }
    }
}
