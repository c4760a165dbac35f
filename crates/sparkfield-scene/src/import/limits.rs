//! Size limits of imported files.

/// The maximum number of frames in one animation.
pub const MAX_FRAMES: usize = 4096;
/// The maximum total number of pixels in the frames of one animation.
pub const MAX_PIXELS: u64 = 1 << 27;
/// The maximum number of tags in one animation.
pub const MAX_TAGS: usize = 1024;
/// The maximum number of colours in a palette, or of segments in a gradient.
pub const MAX_COLORS: usize = 8192;
