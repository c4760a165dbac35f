//! An upper bound of the live count, derived on the CPU from what was emitted. A pool that cannot be full needs no
//! sweeps.

const BUCKETS_PER_SECOND: f64 = 64.0;
/// Covers the maximum lifetime after the longest frame.
const BUCKET_COUNT: u64 = 8192;

pub(super) struct LiveCountBound {
    /// A ring of the counts that have expired by the start of each bucket.
    expiry_counts: Vec<u64>,
    /// The first bucket that has not expired.
    first_bucket: u64,
    total: u64,
}

impl LiveCountBound {
    pub fn new() -> Self {
        Self { expiry_counts: vec![0; BUCKET_COUNT as usize], first_bucket: 0, total: 0 }
    }

    /// Removes the particles that have died by `time`.
    pub fn advance_time(&mut self, time: f64) {
        while self.first_bucket <= (time * BUCKETS_PER_SECOND) as u64 {
            self.total -= std::mem::take(&mut self.expiry_counts[(self.first_bucket % BUCKET_COUNT) as usize]);
            self.first_bucket += 1;
        }
    }

    #[inline]
    pub fn add_particles(&mut self, count: u32, expiry_time: f64) {
        let bucket = ((expiry_time * BUCKETS_PER_SECOND) as u64 + 1).max(self.first_bucket);
        self.expiry_counts[(bucket % BUCKET_COUNT) as usize] += u64::from(count);
        self.total += u64::from(count);
    }

    pub fn get_total(&self) -> u64 {
        self.total
    }

    pub fn clear_particles(&mut self) {
        self.expiry_counts.fill(0);
        self.total = 0;
    }
}
