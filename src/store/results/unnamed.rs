//! Finds the build for reports that come without a name.

use itertools::Itertools;
use jiff::Timestamp;
use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};
use sqlx::SqliteConnection;

use super::held::{Held, Reports};
use super::{Delivery, Recording};
use crate::store::Failure;

/// The unnamed build that has these reports, or the last one if they only add to it, or else a new name.
pub async fn name_for(db: &mut SqliteConnection, recording: &Recording) -> Result<String, Failure> {
    let reports = recording
        .deliveries
        .iter()
        .flat_map(|delivery| delivery.reports.iter().map(|report| (delivery.run_id(), report.digest)));
    let given: FxHashSet<_> = reports.collect();
    let at = recording.at.map(Timestamp::as_microsecond);
    let last = "SELECT id, name FROM builds WHERE NOT named AND at = coalesce(?, at) ORDER BY id DESC LIMIT 1";
    let mut repeated = None;
    if let Some((id, name)) = holder(db, &given, at).await? {
        if at.is_some() || !was_run_anew(db, recording, id).await? {
            return Ok(name);
        }
        repeated = Some(id);
    } else if let Some((id, name)) = sqlx::query_as(last).bind(at).fetch_optional(&mut *db).await?
        && Held::read(db, id).await?.reports().is_subset(&given)
    {
        return Ok(name);
    }
    let digest = Sha256::digest(serde_json::to_vec(&(at, repeated, given.iter().sorted().collect_vec()))?);
    Ok(format!("unnamed-{:02x}", digest[..6].iter().format("")))
}

/// The id and name of the last unnamed build that has all the `given` reports.
async fn holder(
    db: &mut SqliteConnection,
    given: &Reports<'_>,
    at: Option<i64>,
) -> Result<Option<(i64, String)>, Failure> {
    let Some((run, digest)) = given.iter().min() else { return Ok(None) };
    let sharing = "SELECT DISTINCT builds.id, name FROM builds CROSS JOIN attempts ON build = builds.id AND run IS ?
                   WHERE NOT named AND at = coalesce(?, at) AND instr(reports, ?) ORDER BY builds.id DESC";
    for (id, name) in sqlx::query_as(sharing).bind(run).bind(at).bind(&digest[..]).fetch_all(&mut *db).await? {
        if Held::read(db, id).await?.reports().is_superset(given) {
            return Ok(Some((id, name)));
        }
    }
    Ok(None)
}

/// Whether other builds have followed `build`, and a run has written its reports since.
async fn was_run_anew(db: &mut SqliteConnection, recording: &Recording, build: i64) -> Result<bool, Failure> {
    let runs = recording.deliveries.iter().filter(|delivery| delivery.run.is_some());
    let Some(written) = runs.filter_map(Delivery::written).max() else { return Ok(false) };
    let select = "SELECT coalesce(max(build) > ?1 AND max(written) < ?2, 0) FROM attempts WHERE build >= ?1";
    Ok(sqlx::query_scalar(select).bind(build).bind(written).fetch_one(db).await?)
}
