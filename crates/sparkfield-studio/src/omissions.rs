//! Accumulates everything that the library skipped or dropped during a run.

use sparkfield::Counts;

/// The particles, sprites and texels that are missing from a run's frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Omissions {
    dropped_spawn_count: u64,
    max_skipped_sprite_count: u32,
    max_broken_texel_count: u32,
}

impl Omissions {
    /// Adds `counts`. Call it after every frame, because some counts cover only the latest one.
    pub fn record_counts(&mut self, counts: &Counts) {
        self.dropped_spawn_count = counts.dropped;
        self.max_skipped_sprite_count = self.max_skipped_sprite_count.max(counts.skipped_sprites);
        self.max_broken_texel_count = self.max_broken_texel_count.max(counts.broken_texels);
    }

    /// Replaces the number of dropped spawns, for a run that started from a nonzero total.
    pub fn with_dropped_spawn_count(self, dropped_spawn_count: u64) -> Self {
        Self { dropped_spawn_count, ..self }
    }

    /// Returns a message for each kind of omission that occurred.
    pub fn format_warnings(&self) -> Vec<String> {
        let Self { dropped_spawn_count, max_skipped_sprite_count, max_broken_texel_count } = *self;
        let warnings = [
            (dropped_spawn_count > 0).then(|| {
                format!(
                    "the particle pool was full, so {dropped_spawn_count} particles were dropped: \
                     raise `capacity` under [particles]"
                )
            }),
            (max_skipped_sprite_count > 0).then(|| {
                format!(
                    "sprites were skipped, up to {max_skipped_sprite_count} in one frame: \
                     a size or another value was out of range, or the images did not fit in GPU memory"
                )
            }),
            (max_broken_texel_count > 0).then(|| {
                format!(
                    "control texels were ignored, up to {max_broken_texel_count} in one frame: \
                     they held a NaN or an infinity"
                )
            }),
        ];
        warnings.into_iter().flatten().collect()
    }
}
