//! Benchmarks of inventory.

fn main() {}
