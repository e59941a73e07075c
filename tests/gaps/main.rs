//! `audit` of a plan, `explain` and `advise`.

#[path = "../common/mod.rs"]
mod common;
#[allow(dead_code, reason = "the planner's tests use the rest")]
#[path = "../plan/lab.rs"]
mod lab;
#[allow(dead_code, reason = "the planner's tests use the rest")]
#[path = "../plan/oracle.rs"]
mod oracle;

mod advise;
mod audit;
mod brute_force;
mod explain;
