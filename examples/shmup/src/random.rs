//! Deterministic pseudo-random numbers, so that recordings are reproducible.

/// Hashes `key` to a number in `0..1`.
pub fn compute_hash(key: i32) -> f32 {
    let mixed = (0..3).fold(key as u32 ^ 0x9e37_79b9, |bits, _| (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d));
    (mixed >> 8) as f32 / (1 << 24) as f32
}

#[derive(Default)]
pub struct Random(i32);

impl Random {
    /// Returns the next number, in `-1..1`.
    pub fn next_signed(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(1);
        f64::from(compute_hash(self.0)) * 2.0 - 1.0
    }
}
