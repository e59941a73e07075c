//! Planning, checked with code that shares nothing with the planner.

#[path = "../common/mod.rs"]
mod common;

mod brute_force;
mod budgets;
mod command;
mod lab;
mod library;
mod oracle;
mod priorities;
mod replanning;
