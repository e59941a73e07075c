//! Adds reports to a build.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use itertools::Itertools;
use jiff::Timestamp;
use rustc_hash::{FxBuildHasher, FxHashMap};
use sqlx::SqliteConnection;

use super::held::Held;
use super::unnamed::name_for;
use crate::Result;
use crate::history::{Configuration, Test, TestResult};
use crate::import::reports::Report;
use crate::store::{Failure, Store};

/// How many tests go to the database in one statement.
const BATCH: usize = 50_000;

/// The reports of one run, or of none.
#[derive(Clone, Debug, Default)]
pub struct Delivery {
    /// The run's id and values.
    pub run: Option<(String, Configuration)>,
    /// Its reports.
    pub reports: Vec<Report>,
}

/// Reports that belong to one build.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    /// The build's name. Without one, the reports are a build of their own.
    pub build: Option<String>,
    /// When the build was made, if not now. The first recording of a build sets it.
    pub at: Option<Timestamp>,
    /// The files that changed for it.
    pub changed: Vec<String>,
    /// By run.
    pub deliveries: Vec<Delivery>,
}

/// What a recording did.
#[derive(Clone, Debug)]
pub struct Recorded {
    /// The build's name.
    pub build: String,
    /// The build's time.
    pub at: Timestamp,
    /// How many of the reports it did not have before.
    pub new_reports: usize,
}

impl Delivery {
    pub(super) fn run_id(&self) -> Option<&str> {
        self.run.as_ref().map(|(id, _)| id.as_str())
    }

    /// When its newest report was written.
    pub(super) fn written(&self) -> Option<i64> {
        self.reports.iter().filter_map(|report| report.written).max().map(Timestamp::as_microsecond)
    }
}

impl Store {
    /// Stores the reports that the build does not have yet.
    pub fn record(&mut self, recording: &Recording) -> Result<Recorded> {
        self.write(async |db| {
            let name = match &recording.build {
                Some(name) => name.clone(),
                None => name_for(db, recording).await?,
            };
            let (build, at) = open_build(db, &name, recording).await?;
            let held = Held::read(db, build).await?;
            let (new, stored): (Vec<_>, Vec<_>) =
                recording.deliveries.iter().map(|delivery| held.news(delivery)).unzip();
            let cases = stored.iter().flatten().flat_map(|report| &report.cases);
            let numbers = number(db, cases.map(|case| &case.test)).await?;
            for (delivery, reports) in
                recording.deliveries.iter().zip(&stored).filter(|(_, reports)| !reports.is_empty())
            {
                add_attempt(db, build, delivery, reports, &numbers).await?;
            }
            Ok(Recorded { build: name, at, new_reports: new.iter().sum() })
        })
    }
}

async fn open_build(db: &mut SqliteConnection, name: &str, recording: &Recording) -> Result<(i64, Timestamp), Failure> {
    let insert = sqlx::query("INSERT INTO builds (name, named, at) VALUES (?, ?, ?) ON CONFLICT (name) DO NOTHING");
    let at = recording.at.unwrap_or_else(Timestamp::now).as_microsecond();
    insert.bind(name).bind(recording.build.is_some()).bind(at).execute(&mut *db).await?;
    let (id, at, changed): (i64, i64, String) =
        sqlx::query_as("SELECT id, at, changed FROM builds WHERE name = ?").bind(name).fetch_one(&mut *db).await?;
    let mut changed: BTreeSet<String> = serde_json::from_str(&changed)?;
    changed.extend(recording.changed.iter().cloned());
    let update = sqlx::query("UPDATE builds SET changed = ?1 WHERE id = ?2 AND changed != ?1");
    update.bind(serde_json::to_string(&changed)?).bind(id).execute(db).await?;
    Ok((id, Timestamp::from_microsecond(at).map_err(sqlx::Error::decode)?))
}

/// The number of each test in the database, which gains those that it lacks.
async fn number<'a>(
    db: &mut SqliteConnection,
    tests: impl Iterator<Item = &'a Test>,
) -> Result<FxHashMap<&'a str, usize>, Failure> {
    let mut lengths = IndexMap::<&str, usize, FxBuildHasher>::default();
    lengths.extend(tests.map(|test| (test.id(), test.class_length)));
    let mut numbers = FxHashMap::with_capacity_and_hasher(lengths.len(), FxBuildHasher);
    let last: Option<i64> = sqlx::query_scalar("SELECT max(id) FROM tests").fetch_one(&mut *db).await?;
    let mut next = last.map_or(0, |last| last as usize + 1);
    for batch in lengths.into_iter().collect_vec().chunks(BATCH) {
        let names = serde_json::to_string(&batch.iter().map(|(name, _)| name).collect_vec())?;
        let look_up = "SELECT json_group_array(key), json_group_array(tests.id)
                       FROM json_each(?) CROSS JOIN tests ON tests.name = value";
        let (places, ids): (String, String) = sqlx::query_as(look_up).bind(names).fetch_one(&mut *db).await?;
        let (places, ids): (Vec<usize>, Vec<usize>) = (serde_json::from_str(&places)?, serde_json::from_str(&ids)?);
        numbers.extend(places.into_iter().map(|place| batch[place].0).zip(ids));
        let new = batch.iter().filter(|(name, _)| !numbers.contains_key(name)).collect_vec();
        let insert = "INSERT INTO tests SELECT ? + key, value ->> 0, value ->> 1 FROM jsonb_each(?)";
        sqlx::query(insert).bind(next as i64).bind(serde_json::to_string(&new)?).execute(&mut *db).await?;
        numbers.extend(new.iter().map(|(name, _)| *name).zip(next..));
        next += new.len();
    }
    Ok(numbers)
}

async fn add_attempt(
    db: &mut SqliteConnection,
    build: i64,
    delivery: &Delivery,
    reports: &[&Report],
    numbers: &FxHashMap<&str, usize>,
) -> Result<(), Failure> {
    if let Some((id, configuration)) = &delivery.run {
        let upsert = sqlx::query("INSERT OR REPLACE INTO runs VALUES (?, ?)");
        upsert.bind(id).bind(serde_json::to_string(configuration)?).execute(&mut *db).await?;
    }
    let results =
        reports.iter().flat_map(|report| results(report, numbers)).flat_map(TestResult::to_bytes).collect_vec();
    let digests = delivery.reports.iter().flat_map(|report| report.digest).collect_vec();
    let count = sqlx::query("UPDATE builds SET attempts = attempts + 1, results = results + ? WHERE id = ?");
    count.bind(results.len() as i64 / 8).bind(build).execute(&mut *db).await?;
    let insert = sqlx::query("INSERT INTO attempts (build, run, written, reports, results) VALUES (?, ?, ?, ?, ?)");
    insert.bind(build).bind(delivery.run_id()).bind(delivery.written()).bind(digests).bind(results).execute(db).await?;
    Ok(())
}

/// Cases that share an id are one test, with their worst verdict and their total time.
fn results(report: &Report, numbers: &FxHashMap<&str, usize>) -> Vec<TestResult> {
    let results = report.cases.iter().map(|case| TestResult::new(numbers[case.test.id()], case.verdict, case.seconds));
    let joined = results.sorted_by_key(|result| result.test()).coalesce(|a, b| {
        let seconds = a.seconds().into_iter().chain(b.seconds()).reduce(|a, b| a + b);
        if a.test() == b.test() {
            Ok(TestResult::new(a.test(), a.verdict().max(b.verdict()), seconds))
        } else {
            Err((a, b))
        }
    });
    joined.collect()
}
