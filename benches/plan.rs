//! Benchmarks of plan.

fn main() {}
