//! Removes old builds.

use futures_util::TryStreamExt;
use jiff::Timestamp;
use rustc_hash::FxHashSet;
use sqlx::{Row, SqliteConnection};

use super::unpack;
use crate::Result;
use crate::store::{Failure, Store};

/// Which builds stay. With both limits, a build stays if either keeps it.
#[derive(Clone, Copy, Debug)]
pub struct Keep {
    /// The latest so many.
    pub latest: usize,
    /// Those from this time on.
    pub since: Option<Timestamp>,
}

impl Store {
    /// Removes the other builds, and the tests and runs that only they had. Returns how many builds went.
    pub fn prune(&mut self, keep: Keep) -> Result<usize> {
        let removed = self.write(async |db| {
            let select = "SELECT json_group_array(id) FROM
                          (SELECT id, at FROM builds ORDER BY at DESC, id DESC LIMIT -1 OFFSET ?) WHERE at < ?";
            let select = sqlx::query_scalar(select).bind(i64::try_from(keep.latest).unwrap_or(i64::MAX));
            let old: String =
                select.bind(keep.since.map_or(i64::MAX, Timestamp::as_microsecond)).fetch_one(&mut *db).await?;
            let attempts = "DELETE FROM attempts WHERE build IN (SELECT value FROM json_each(?))";
            sqlx::query(attempts).bind(&old).execute(&mut *db).await?;
            let builds = "DELETE FROM builds WHERE id IN (SELECT value FROM json_each(?))";
            let removed = sqlx::query(builds).bind(&old).execute(&mut *db).await?.rows_affected();
            forget_unused(db).await?;
            Ok(removed as usize)
        })?;
        if removed > 0 {
            // This only shrinks the file. If it cannot, later builds reuse the space.
            let _ = self.block_on(async |db| Ok(sqlx::query("VACUUM").execute(db).await?));
        }
        Ok(removed)
    }
}

async fn forget_unused(db: &mut SqliteConnection) -> Result<(), Failure> {
    let mut used = FxHashSet::default();
    let mut rows = sqlx::query("SELECT results FROM attempts").fetch(&mut *db);
    while let Some(row) = rows.try_next().await? {
        used.extend(unpack(row.try_get(0)?).map(|result| result.test()));
    }
    drop(rows);
    let tests = sqlx::query("DELETE FROM tests WHERE id NOT IN (SELECT value FROM json_each(?))");
    tests.bind(serde_json::to_string(&used)?).execute(&mut *db).await?;
    sqlx::query("DELETE FROM runs WHERE id NOT IN (SELECT run FROM attempts WHERE run IS NOT NULL)")
        .execute(db)
        .await?;
    Ok(())
}
