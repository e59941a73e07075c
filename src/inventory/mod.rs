//! Parts, and which fit together.
