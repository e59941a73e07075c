//! Benchmarks of history.

fn main() {}
