//! The consumers: pipelines, which are tested by running them, and the files for people.

#[path = "../common/mod.rs"]
mod common;

mod bench;
mod folder;
mod hooks;
mod jenkins;
mod lab;
mod report;
mod runners;
mod templates;
