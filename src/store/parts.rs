//! The inventory's tables.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use sqlx::SqliteConnection;

use super::{Failure, Store};
use crate::inventory::{Inventory, Part, RULES_FILE};
use crate::{Result, Source};

/// Parts cross to SQLite's thread as JSON arrays of this many, which is several times faster than row by row.
const BATCH: usize = 5_000;

const SELECT_PARTS: &str = "
    SELECT json_object('id', id, 'kind', kind, 'model', model, 'location', location, 'notes', notes,
                       'quantity', quantity, 'status', status, 'built_into', built_into, 'installed_in', installed_in,
                       'seen_with', json(seen_with), 'columns', json(columns))
    FROM parts";

const REPLACE_PARTS: &str = "
    REPLACE INTO parts (id, kind, model, location, notes, quantity, status, built_into, installed_in, seen_with, columns)
    SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5,
           value ->> 6, value ->> 7, value ->> 8, value -> 9, value -> 10
    FROM jsonb_each(?)";

impl Store {
    /// The whole inventory, in the order of kinds and ids.
    pub fn inventory(&mut self) -> Result<Inventory> {
        self.read(load)
    }

    /// Lets `change` edit the inventory while other writers wait, and keeps its edits unless it fails.
    pub fn change_inventory<T>(&mut self, change: impl FnOnce(&mut Inventory) -> Result<T>) -> Result<T> {
        self.write(async |db| {
            let before = load(db).await?;
            let mut after = before.clone();
            let answer = change(&mut after)?;
            save(db, &before, &after).await?;
            Ok(answer)
        })
    }
}

async fn load(db: &mut SqliteConnection) -> Result<Inventory, Failure> {
    let mut kinds = BTreeMap::new();
    let rows: Vec<(String, String)> = sqlx::query_as("SELECT name, columns FROM kinds").fetch_all(&mut *db).await?;
    for (name, columns) in rows {
        kinds.insert(name, serde_json::from_str(&columns)?);
    }
    let rows: Vec<String> = sqlx::query_scalar(SELECT_PARTS).fetch_all(&mut *db).await?;
    let parts = rows.iter().map(|row| serde_json::from_str(row)).try_collect()?;
    let rules: Option<String> = sqlx::query_scalar("SELECT text FROM rules").fetch_optional(db).await?;
    let mut inventory = Inventory { kinds, parts, rules: rules.map(|text| Source::new(RULES_FILE, text)) };
    inventory.sort();
    Ok(inventory)
}

/// Writes only what differs, so that a repeated import leaves the file's bytes alone.
async fn save(db: &mut SqliteConnection, before: &Inventory, after: &Inventory) -> Result<(), Failure> {
    for (name, columns) in after.kinds.iter().filter(|(name, columns)| before.kinds.get(*name) != Some(columns)) {
        let upsert = sqlx::query("INSERT INTO kinds VALUES (?1, ?2) ON CONFLICT DO UPDATE SET columns = ?2");
        upsert.bind(name).bind(serde_json::to_string(columns)?).execute(&mut *db).await?;
    }
    save_parts(db, &before.parts, &after.parts).await?;
    for name in before.kinds.keys().filter(|name| !after.kinds.contains_key(*name)) {
        sqlx::query("DELETE FROM kinds WHERE name = ?").bind(name).execute(&mut *db).await?;
    }
    if before.rules != after.rules {
        let statement = match &after.rules {
            Some(rules) => sqlx::query("REPLACE INTO rules VALUES (1, ?)").bind(&rules.text),
            None => sqlx::query("DELETE FROM rules"),
        };
        statement.execute(db).await?;
    }
    Ok(())
}

async fn save_parts(db: &mut SqliteConnection, before: &[Part], after: &[Part]) -> Result<(), Failure> {
    let kept: FxHashSet<&str> = after.iter().map(|part| part.id.as_str()).collect();
    let gone = before.iter().map(|part| part.id.as_str()).filter(|id| !kept.contains(id)).collect_vec();
    let delete = sqlx::query("DELETE FROM parts WHERE id IN (SELECT value FROM json_each(?))");
    delete.bind(serde_json::to_string(&gone)?).execute(&mut *db).await?;

    let stored: FxHashMap<&str, &Part> = before.iter().map(|part| (part.id.as_str(), part)).collect();
    let changed = after.iter().filter(|part| stored.get(part.id.as_str()) != Some(part)).map(|part| {
        let Part { id, kind, model, location, notes, quantity, status, built_into, installed_in, seen_with, columns } =
            part;
        (id, kind, model, location, notes, quantity, status, built_into, installed_in, seen_with, columns)
    });
    for batch in changed.collect_vec().chunks(BATCH) {
        sqlx::query(REPLACE_PARTS).bind(serde_json::to_string(batch)?).execute(&mut *db).await?;
    }
    Ok(())
}
