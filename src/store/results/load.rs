//! Reads builds back.

use futures_util::TryStreamExt;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use sqlx::{Row, SqliteConnection};

use super::{damaged, unpack};
use crate::history::{Attempt, Build, History, Test};
use crate::store::{Failure, Store};
use crate::{Mistake, Result, words};

/// [`Span::Recent`] ends with the build that brings it to this many results, or this many attempts.
const RECENT_RESULTS: i64 = 5_000_000;
const RECENT_ATTEMPTS: i64 = 20_000;
/// How many builds [`Span::Runs`] takes at most.
const BUILDS_WITH_RUNS: i64 = 10;
/// How many tests come from the database in one row.
const BATCH: i64 = 200_000;

/// Which builds to read.
#[derive(Clone, Copy, Debug)]
pub enum Span<'a> {
    /// All of them.
    All,
    /// The latest so many.
    Last(usize),
    /// The latest, as many as can be read and learned from in well under a second.
    Recent,
    /// The latest few that hold runs of a plan.
    Runs,
    /// The one of this name, or else the latest.
    Build(Option<&'a str>),
}

impl Store {
    /// These builds, oldest first.
    pub fn history(&mut self, span: Span) -> Result<History> {
        self.read(async |db| {
            let ids = serde_json::to_string(&choose(db, span).await?)?;
            let (builds, tests) = (builds(db, &ids).await?, tests(db).await?);
            let attempts = builds.iter().flat_map(|build| &build.attempts);
            if attempts.clone().any(|attempt| attempt.results.iter().any(|result| result.test() >= tests.len())) {
                return Err(damaged().into());
            }
            let runs = attempts.filter_map(|attempt| attempt.run.as_deref()).unique().collect_vec();
            let select = "SELECT json_group_object(id, json(configuration)) FROM runs WHERE id IN (SELECT value FROM json_each(?))";
            let runs: String = sqlx::query_scalar(select).bind(serde_json::to_string(&runs)?).fetch_one(db).await?;
            Ok(History { tests, builds, runs: serde_json::from_str(&runs)? })
        })
    }
}

/// The ids of the builds, in no particular order.
async fn choose(db: &mut SqliteConnection, span: Span<'_>) -> Result<Vec<i64>, Failure> {
    let (most, bounded) = match span {
        Span::Build(Some(name)) => return Ok(vec![named(db, name).await?]),
        Span::Build(None) => (1, false),
        Span::All => (i64::MAX, false),
        Span::Last(most) => (most.try_into().unwrap_or(i64::MAX), false),
        Span::Recent => (RECENT_ATTEMPTS, true),
        Span::Runs => (BUILDS_WITH_RUNS, true),
    };
    let select = "SELECT id, attempts, results FROM builds
                  WHERE NOT ? OR EXISTS (SELECT 1 FROM attempts WHERE build = builds.id AND run IS NOT NULL)
                  ORDER BY at DESC, id DESC LIMIT ?";
    let latest: Vec<(i64, i64, i64)> =
        sqlx::query_as(select).bind(matches!(span, Span::Runs)).bind(most).fetch_all(db).await?;
    let (mut all_attempts, mut all_results) = (0, 0);
    let chosen = latest.into_iter().take_while_inclusive(|(_, attempts, results)| {
        (all_attempts, all_results) = (all_attempts + attempts, all_results + results);
        !bounded || all_attempts < RECENT_ATTEMPTS && all_results < RECENT_RESULTS
    });
    Ok(chosen.map(|(id, ..)| id).collect())
}

async fn named(db: &mut SqliteConnection, name: &str) -> Result<i64, Failure> {
    if let Some(id) =
        sqlx::query_scalar("SELECT id FROM builds WHERE name = ?").bind(name).fetch_optional(&mut *db).await?
    {
        return Ok(id);
    }
    let names: Vec<String> =
        sqlx::query_scalar("SELECT name FROM builds ORDER BY at DESC, id DESC").fetch_all(db).await?;
    Err(Mistake::new(format_args!("there is no build `{name}`")).help(words::suggest(name, names)).into())
}

async fn builds(db: &mut SqliteConnection, ids: &str) -> Result<Vec<Build>, Failure> {
    let select = "SELECT id, name, changed FROM builds WHERE id IN (SELECT value FROM json_each(?)) ORDER BY at, id";
    let (mut builds, mut places) = (Vec::new(), FxHashMap::default());
    for (id, name, changed) in sqlx::query_as::<_, (i64, String, String)>(select).bind(ids).fetch_all(&mut *db).await? {
        places.insert(id, builds.len());
        builds.push(Build { name, changed: serde_json::from_str(&changed)?, attempts: Vec::new() });
    }
    // The index gives this order without a sort, and within a run it is the order of recording.
    let select = "SELECT build, run, results FROM attempts WHERE build IN (SELECT value FROM json_each(?))
                  ORDER BY build, run, id";
    let mut rows = sqlx::query(select).bind(ids).fetch(db);
    while let Some(row) = rows.try_next().await? {
        let attempt = Attempt { run: row.try_get(1)?, results: unpack(row.try_get(2)?).collect() };
        builds[places[&row.try_get::<i64, _>(0)?]].attempts.push(attempt);
    }
    Ok(builds)
}

/// Each test at the position of its id. Pruning leaves gaps, which no result points to.
async fn tests(db: &mut SqliteConnection) -> Result<Vec<Test>, Failure> {
    let mut tests = Vec::new();
    loop {
        let select = "SELECT json_group_array(id), json_group_array(name), json_group_array(class_length)
                      FROM (SELECT * FROM tests WHERE id >= ? ORDER BY id LIMIT ?)";
        let row = sqlx::query(select).bind(tests.len() as i64).bind(BATCH).fetch_one(&mut *db).await?;
        let ids: Vec<usize> = serde_json::from_str(row.try_get(0)?)?;
        let names: Vec<String> = serde_json::from_str(row.try_get(1)?)?;
        let lengths: Vec<usize> = serde_json::from_str(row.try_get(2)?)?;
        let Some(last) = ids.iter().max() else { return Ok(tests) };
        tests.resize(last + 1, Test::default());
        for (position, id, class_length) in itertools::izip!(ids, names, lengths) {
            tests[position] = Test { id, class_length };
        }
    }
}
