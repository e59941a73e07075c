//! How alike two sets of tests are, from a small sample of each (one-permutation MinHash).
//!
//! Builds that run the same tests tend to be the same job, such as the nightly or the smoke test,
//! and a test may fail in one job only.

const BUCKETS: usize = 128;

/// The least hash in each bucket.
pub struct Sketch([u32; BUCKETS]);

impl Sketch {
    pub fn new(tests: impl IntoIterator<Item = usize>) -> Sketch {
        let mut least = [u32::MAX; BUCKETS];
        for test in tests {
            let mixed = (test as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let hash = (mixed ^ mixed >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let bucket = &mut least[(hash >> 57) as usize];
            *bucket = (*bucket).min((hash >> 24) as u32);
        }
        Sketch(least)
    }

    /// An estimate of the share of all their tests that both have.
    pub fn likeness(&self, other: &Sketch) -> f64 {
        let (mut both, mut either) = (0u32, 0u32);
        for (a, b) in self.0.iter().zip(&other.0) {
            let used = u32::from(a & b != u32::MAX);
            (both, either) = (both + (used & u32::from(a == b)), either + used);
        }
        f64::from(both) / f64::from(either.max(1))
    }
}
