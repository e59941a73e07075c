//! What a stranger meets first: the example lab, the help, the schemas and the docs.

#[path = "../common/mod.rs"]
mod common;
mod docs;
mod setup;
