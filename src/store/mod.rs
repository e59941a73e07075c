//! The SQLite database of parts and results.
