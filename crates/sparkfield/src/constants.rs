// The constants that Rust and the shaders share. `build.rs` includes this file too, and shaders import from `constants`.

shared_constants! {
    // Limits.

    /// The number of particle layers.
    pub const LAYER_COUNT: usize = 4;
    /// The maximum lifetime in seconds. Longer lifetimes are clamped to it.
    pub const MAX_LIFETIME: f32 = 63.0;
    /// The maximum speed along each world axis, in px/s. A faster particle is slowed to it, and keeps its direction.
    pub const MAX_SPEED: f32 = 8191.0;
    /// In pixels from the camera. Positions wrap, so further away they would be ambiguous, and particles are removed.
    pub(crate) const MAX_ANCHOR_DISTANCE: f32 = 30_000.0;
    /// The number of ramp ids, including 0, which has no ramp.
    pub(crate) const RAMP_COUNT: usize = 256;
    /// The number of ages at which the LUT samples a ramp.
    pub(crate) const LUT_AGE_COUNT: usize = 256;

    // Dispatches.

    /// The thread count of a workgroup that processes particles.
    pub(crate) const WORKGROUP_SIZE: u32 = 256;
    /// The thread count along each side of a workgroup that processes an image.
    pub(crate) const KERNEL_SIDE: u32 = 8;
    /// The golden ratio's fractional part in 32 bits. Its multiples are a low-discrepancy sequence.
    pub(crate) const GOLDEN_RATIO_BITS: u32 = 0x9e37_79b9;

    // `Region::kind`: the kind, and an image's flags from `REGION_16_BIT` up. 0 is a rectangle.

    pub(crate) const REGION_LINE: u32 = 1;
    /// A disc is a ring with an inner radius of 0.
    pub(crate) const REGION_RING: u32 = 2;
    pub(crate) const REGION_CONE: u32 = 3;
    /// Premultiplied white. This and the higher kinds are images.
    pub(crate) const REGION_MASK: u32 = 4;
    /// Linear, premultiplied colour.
    pub(crate) const REGION_COLOR: u32 = 5;
    /// Channels as stored.
    pub(crate) const REGION_DATA: u32 = 6;
    /// Each pixel takes two 32-bit words instead of one.
    pub(crate) const REGION_16_BIT: u32 = 1 << 3;
    /// A mip level other than 0: linear, premultiplied colour, with the mask weight as alpha.
    pub(crate) const REGION_MIPMAP: u32 = 1 << 4;
    /// The image is opaque, so its mask weight is its brightness.
    pub(crate) const REGION_OPAQUE: u32 = 1 << 5;
    /// The bits from here up are the base-2 logarithm of the height of the atlas's array layers.
    pub(crate) const REGION_LAYER_SHIFT: u32 = 8;
    /// The width of the atlas, in texels of two 32-bit words.
    pub(crate) const ATLAS_WIDTH: u32 = 1024;

    // Rec. 709 luma weights. They sum to exactly 2^16, so that a grey keeps its value.

    pub(crate) const LUMA_RED: u32 = 13_933;
    pub(crate) const LUMA_GREEN: u32 = 46_871;
    pub(crate) const LUMA_BLUE: u32 = 4732;

    // The discriminants of `Encoding`, `ToneCurve` and `Falloff`.

    pub(crate) const ENCODING_RG: u32 = 0;
    pub(crate) const ENCODING_SPLIT: u32 = 1;
    pub(crate) const ENCODING_ALPHA: u32 = 2;
    pub(crate) const ENCODING_HEIGHT: u32 = 3;
    pub(crate) const TONE_CURVE_NONE: u32 = 0;
    pub(crate) const TONE_CURVE_SOFT: u32 = 1;
    pub(crate) const TONE_CURVE_REINHARD: u32 = 2;
    pub(crate) const TONE_CURVE_FILMIC: u32 = 3;
    pub(crate) const FALLOFF_LINEAR: u32 = 0;
    pub(crate) const FALLOFF_SMOOTH: u32 = 1;
    pub(crate) const FALLOFF_HARD: u32 = 2;

    // `ControlSprite::flags`, above the ramp id in the low byte.

    /// Three bits that hold a `DIRECTION_` constant.
    pub(crate) const CONTROL_DIRECTION_SHIFT: u32 = 8;
    /// A bit for each particle layer that the sprite acts on.
    pub(crate) const CONTROL_LAYERS_SHIFT: u32 = 12;
    pub(crate) const CONTROL_REPLACE: u32 = 1 << 16;
    pub(crate) const CONTROL_KILL: u32 = 1 << 17;
    pub(crate) const CONTROL_SOLID: u32 = 1 << 18;
    /// The sprite samples the host's control texture.
    pub(crate) const CONTROL_PAINTED: u32 = 1 << 19;
    pub(crate) const CONTROL_STEERS: u32 = 1 << 20;
    /// A solid or kill zone that moves, or exists for part of the frame. The step evaluates it itself, and it is drawn only for inspection.
    pub(crate) const CONTROL_MOVES: u32 = 1 << 21;
    /// The remaining bits hold the fraction of the frame in which the sprite exists.
    pub(crate) const CONTROL_FRACTION_SHIFT: u32 = 22;
    pub(crate) const MAX_CONTROL_FRACTION: u32 = u32::MAX >> CONTROL_FRACTION_SHIFT;
    /// In texels. A thinner solid is dilated to this width, or it would have gaps.
    pub(crate) const MIN_SOLID_WIDTH: f32 = 1.5;
    /// In texels. The collision texture is not used this close to its edge, where its normals are wrong.
    pub(crate) const COLLISION_BORDER: f32 = 2.0;
    pub(crate) const DIRECTION_ANGLE: u32 = 0;
    pub(crate) const DIRECTION_OUT: u32 = 1;
    pub(crate) const DIRECTION_IN: u32 = 2;
    pub(crate) const DIRECTION_CLOCKWISE: u32 = 3;
    pub(crate) const DIRECTION_COUNTER_CLOCKWISE: u32 = 4;

    // The particle's encoding, which `simulation/particle.wgsl` describes.

    pub(crate) const TICKS_PER_SECOND: f32 = (1 << 26) as f32;
    /// Half of a spawn time's resolution, in ticks.
    pub(crate) const SPAWN_TIME_HALF_STEP: u32 = 0x8000;
    /// The bits of the x and y words that hold a position.
    pub(crate) const POSITION_MASK: u32 = !255;
    /// Per pixel: of a position, and of the whole word that holds it.
    pub(crate) const POSITION_STEPS: f32 = 256.0;
    pub(crate) const WORD_STEPS: f32 = 256.0 * POSITION_STEPS;
    /// Per px/s.
    pub(crate) const VELOCITY_STEPS: f32 = 64.0;
    /// The x velocity field, beyond `MAX_SPEED`, that marks the y field as a direction and a speed.
    pub(crate) const POLAR_MARKER: u32 = 1 << 19;
    /// Per turn.
    pub(crate) const POLAR_ANGLE_STEPS: u32 = 2048;
    /// Per px/s.
    pub(crate) const POLAR_SPEED_STEPS: f32 = 256.0;
    pub(crate) const POLAR_SPEED_BITS: u32 = 9;
    pub(crate) const LIFETIME_MASK: u32 = 0x7ff;
    /// The bits of the minimum value that a lifetime field encodes.
    pub(crate) const LIFETIME_BIAS: u32 = 0.25_f32.to_bits();

    // `RampRecord::flags` and `RampRecord::look`. Points and pixels need no look: their render paths imply it.

    pub(crate) const RAMP_CHILD_ON_DEATH: u32 = 1;
    pub(crate) const RAMP_CHILD_ON_IMPACT: u32 = 2;
    pub(crate) const RAMP_ADDITIVE: u32 = 4;
    pub(crate) const RAMP_ALIGNED: u32 = 8;
    pub(crate) const RAMP_HAS_COLOR_JITTER: u32 = 16;
    /// Any jitter changes its appearance.
    pub(crate) const RAMP_HAS_POSITION_SEED: u32 = 32;
    /// It is among its own descendants.
    pub(crate) const RAMP_IS_CYCLIC: u32 = 64;
    /// Its flipbook does not loop.
    pub(crate) const RAMP_HOLDS_LAST_FRAME: u32 = 128;
    pub(crate) const LOOK_DISC: u32 = 1;
    pub(crate) const LOOK_STREAK: u32 = 2;
    pub(crate) const LOOK_QUAD: u32 = 3;

    // The step.

    pub(crate) const SUBSTEPS_PER_SECOND: f32 = 50.0;
    /// Of one particle in one dispatch.
    pub(crate) const MAX_SUBSTEP_COUNT: f32 = 64.0;

    // The pool.

    /// In particles.
    pub(crate) const PAGE_SIZE: u32 = 256;
    pub(crate) const PAGES_PER_GROUP: u32 = 8;
    pub(crate) const PAGE_TABLE_SECTION_COUNT: u32 = 4;
    /// The per-group counters by which a gather can filter.
    pub(crate) const COUNTER_LIVE: u32 = 1;
    pub(crate) const COUNTER_CHILDREN: u32 = 2;
    pub(crate) const COUNTER_SELECTED: u32 = 3;

    // `FrameUniforms::flags`.

    pub(crate) const FRAME_HAS_STEERING: u32 = 1;
    pub(crate) const FRAME_HAS_OUTER_STEERING: u32 = 2;
    pub(crate) const FRAME_HAS_COLLISION_TEXTURE: u32 = 4;

    // `Emitter::flags`.

    /// `expected_count` is for the whole emitter. Otherwise it is for each cell that emits at its full rate.
    pub(crate) const EMITTER_TOTAL_COUNT: u32 = 1;
    /// A cell's weight is proportional to its ramp's density.
    pub(crate) const EMITTER_BY_DENSITY: u32 = 2;
    /// A cell covers several pixels, and samples a different one in each frame.
    pub(crate) const EMITTER_COARSE: u32 = 4;
    /// Its cells have equal weights, so they need no prefix sums.
    pub(crate) const EMITTER_UNIFORM: u32 = 8;
    /// Only its cells inside the control target emit.
    pub(crate) const EMITTER_CLIPPED_TO_TARGET: u32 = 16;

    // `RenderPath::kind`. 0 draws nothing.

    /// One atomic add. Discs of one size use it too, and are convolved when they are resolved.
    pub(crate) const PATH_POINT: u32 = 1;
    /// An atomic maximum for each covered pixel.
    pub(crate) const PATH_OPAQUE: u32 = 2;
    /// An atomic add for each covered pixel.
    pub(crate) const PATH_COMPUTE_QUAD: u32 = 3;
    pub(crate) const PATH_HARDWARE_QUAD: u32 = 4;
    /// Added to a kind: the ramp is also drawn into the distortion target.
    pub(crate) const PATH_DISTORTS: u32 = 8;

    // The accumulation buffer.

    pub(crate) const NO_CHANNEL: u32 = u32::MAX;
    /// A band holds this many pixels on each side beyond those that it resolves, for the disc convolution.
    pub(crate) const BAND_PADDING: u32 = 3;
    /// The pixels that one workgroup resolves.
    pub(crate) const RESOLVE_TILE_WIDTH: u32 = 32;
    pub(crate) const RESOLVE_TILE_HEIGHT: u32 = 16;

    // The composite.

    /// The depth of the background, and of anything else that is infinitely far away.
    pub(crate) const FAR_DEPTH: f32 = 1e30;
    /// The side of the tiles into which the canvas is divided, in canvas pixels.
    pub(crate) const TILE_SIDE: u32 = 32;
    /// `Cell::content`, above the encodings: the source's colour times `Cell::values`, sampled sharply or smoothly.
    pub(crate) const CELL_COLOR: u32 = 4;
    pub(crate) const CELL_SMOOTH_COLOR: u32 = 5;
    /// `Layer::source`, above the particle layers' indices.
    pub(crate) const SOURCE_SPRITE: u32 = LAYER_COUNT as u32;
    /// A cell that is mirrored without limit beyond its edges.
    pub(crate) const SOURCE_BACKGROUND: u32 = SOURCE_SPRITE + 1;

    // Post stages.

    /// With more depths than this, adjacent ones share a slice of the distortion target, at the furthest of them.
    pub(crate) const MAX_DISTORTION_SLICES: usize = 8;
    /// The period of the haze's noise, in noise cells.
    pub(crate) const HAZE_PERIOD: u32 = 256;
    pub(crate) const MAX_BLUR_LEVELS: u32 = 4;
    pub(crate) const BLUR_ARRAY_LAYER_COUNT: u32 = 4;
    /// The inspector's modes. 0 shows channels as stored.
    pub(crate) const INSPECT_COLOR: u32 = 1;
    pub(crate) const INSPECT_OFFSETS: u32 = 2;
    pub(crate) const INSPECT_DEPTH: u32 = 3;
    pub(crate) const INSPECT_STEERING: u32 = 4;
    pub(crate) const INSPECT_COLLISION: u32 = 5;
}
