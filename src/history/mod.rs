//! Ordering, sharding and suspects, from test results.
//!
//! Everything here works on a [`History`], which [`Store::history`](crate::store::Store::history) reads.

mod experience;
mod odds;
mod order;
mod record;
mod shard;
mod status;
mod suspects;
mod timing;
mod trends;

pub use experience::experience;
pub use order::{Backtest, Cut, Occasion, Order, Ranked, Trial, backtest, order, score};
pub(crate) use record::HOOK_CLASS;
pub use record::{Attempt, Build, Case, Configuration, History, Test, TestResult, Verdict};
pub use shard::{Class, Shard, Split, classes, latest_tests, shard};
pub use status::{Achieved, Cause, Counts, Failure, Proposal, RunState, RunStatus, Status, Suspect, status};
pub use trends::{RiskyFile, TestTrend, Trends, trends};
