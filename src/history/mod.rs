//! Ordering, sharding and suspects, from test results.
