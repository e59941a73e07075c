//! Tells the reports that a build already has from those that are news.
//!
//! Content alone cannot: a run that is made again may write the very same bytes, and a report that
//! is downloaded again has a new time. So a known report is news only if it was written anew, and
//! its run has had other results in between.

use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};
use sqlx::SqliteConnection;

use super::Delivery;
use crate::import::reports::Report;
use crate::store::Failure;

type Digest = [u8; 16];

/// Reports, each with its run.
pub type Reports<'a> = FxHashSet<(Option<&'a str>, Digest)>;

/// The reports of one build, by run.
pub struct Held(FxHashMap<Option<String>, Past>);

#[derive(Default)]
struct Past {
    /// For each report, a time after which it had not been written when it was last recorded.
    written: FxHashMap<Digest, Option<i64>>,
    newest: Option<i64>,
    /// Those of the latest attempt.
    latest: FxHashSet<Digest>,
}

impl Held {
    pub async fn read(db: &mut SqliteConnection, build: i64) -> Result<Held, Failure> {
        let select = "SELECT run, written, reports FROM attempts WHERE build = ? ORDER BY run, id";
        let attempts: Vec<(Option<String>, Option<i64>, Vec<u8>)> =
            sqlx::query_as(select).bind(build).fetch_all(db).await?;
        let mut held = FxHashMap::<_, Past>::default();
        for (run, written, reports) in attempts {
            let past = held.entry(run).or_default();
            past.newest = past.newest.max(written);
            past.latest = reports.as_chunks().0.iter().copied().collect();
            for &digest in &past.latest {
                let known = past.written.entry(digest).or_default();
                *known = written.max(*known);
            }
        }
        Ok(Held(held))
    }

    pub fn reports(&self) -> Reports<'_> {
        self.0.iter().flat_map(|(run, past)| past.written.keys().map(|&digest| (run.as_deref(), digest))).collect()
    }

    /// How many of the reports are news, and those to store. A new attempt at a run may clear its
    /// failures, so a report that still shows one is stored again.
    pub fn news<'a>(&self, delivery: &'a Delivery) -> (usize, Vec<&'a Report>) {
        let Some(past) = self.0.get(&delivery.run_id().map(str::to_owned)) else {
            return (delivery.reports.len(), delivery.reports.iter().collect());
        };
        let has_run = delivery.run.is_some();
        let differs = has_run && past.latest != delivery.reports.iter().map(|report| report.digest).collect();
        let is_new = |report: &&Report| {
            past.written.get(&report.digest).is_none_or(|&own| {
                // A pass has to be newer than whatever it would clear.
                let known = if report.has_failure() { own } else { past.newest };
                differs && report.written.map(Timestamp::as_microsecond) > known
            })
        };
        let new = delivery.reports.iter().filter(is_new).count();
        let stored =
            delivery.reports.iter().filter(|report| is_new(report) || new > 0 && has_run && report.has_failure());
        (new, stored.collect())
    }
}
