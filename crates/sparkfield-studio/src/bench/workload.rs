//! Benchmark cases and the workloads that they create.

use anyhow::Result;
use sparkfield::glam::{DVec2, UVec2};
use sparkfield::{PostSettings, Scheme, Sprite, ViewSettings};

/// The multiplier of the `M` suffix in counts: 2^20.
pub const MEBI: u32 = 1 << 20;
/// The simulated duration of one frame.
pub const FRAME_SECONDS: f64 = 1.0 / 60.0;

/// A benchmark whose workload scales with a count.
pub struct Case {
    /// The name that `--case` accepts.
    pub name: &'static str,
    /// The help text: what the case renders, and what its count refers to.
    pub description: &'static str,
    /// The default count on a hardware adapter. On a software adapter it is limited to [`MEBI`] / 4.
    pub default_count: u32,
    /// Whether the count refers to particles rather than sprites.
    pub is_particle_count: bool,
    /// The default view size.
    pub view_size: UVec2,
    /// Creates the workload.
    pub create_workload: WorkloadFactory,
}

/// Creates the workload for a count and a view size.
pub type WorkloadFactory = fn(u32, UVec2) -> Result<Workload>;

/// Updates the sprites for the frame that ends at the given time in seconds. Included in the measured CPU time.
pub type SpriteAnimator = Box<dyn FnMut(f64, &mut Vec<Sprite>)>;

/// The library's input for one case at one count.
pub struct Workload {
    /// The sizes of the view and of its targets.
    pub view: ViewSettings,
    /// The ramps.
    pub scheme: Scheme,
    /// The post stages.
    pub post: PostSettings,
    /// The initial sprites.
    pub sprites: Vec<Sprite>,
    /// The per-frame update of `sprites`, if they move.
    pub animate: Option<SpriteAnimator>,
    /// The expected number of live particles in the steady state.
    pub expected_live_count: u32,
    /// The simulated time until the steady state.
    pub settle_seconds: f64,
}

impl Workload {
    /// Creates an empty workload with a view of `size` pixels.
    pub fn new(size: UVec2) -> Self {
        Self {
            view: ViewSettings { size, ..Default::default() },
            scheme: Scheme::default(),
            post: PostSettings::default(),
            sprites: Vec::new(),
            animate: None,
            expected_live_count: 0,
            settle_seconds: 0.0,
        }
    }
}

/// Returns point `index` of the R2 low-discrepancy sequence, scaled to lie within `view_size`.
pub fn get_scatter_position(index: u32, view_size: UVec2) -> DVec2 {
    ((DVec2::new(0.754_877_666, 0.569_840_291) * f64::from(index)).fract() * 0.9 + 0.05) * view_size.as_dvec2()
}
