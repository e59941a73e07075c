//! Changes a database, and says what changed.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{Settings, list, not_a_url, terminal, warn};
use crate::import::is_database;
use crate::inventory::{Changes, Inventory};
use crate::store::Store;
use crate::words::{counted, first_few, grouped};
use crate::{Mistake, Result};

/// How many changed or removed parts are listed one by one.
const MOST_CHANGES_SHOWN: usize = 200;

/// The database that a command changes.
#[derive(clap::Args)]
pub struct Target {
    /// The database [default: from rigplan.toml]
    #[arg(long, value_name = "FILE.db")]
    db: Option<PathBuf>,
    /// Print what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Target {
    fn path<'a>(&'a self, settings: &'a Settings) -> Result<&'a Path> {
        let planned = settings.inventory.as_deref().filter(|path| is_database(path));
        let path = self.db.as_deref().or(planned).or(settings.db.as_deref());
        not_a_url(path.ok_or_else(|| Mistake::new("no database is given").help("add --db lab.db"))?)
    }

    /// Applies `change` in one transaction, and prints its warnings and what it did.
    pub(super) fn change(
        &self,
        settings: &Settings,
        create: bool,
        change: impl Fn(&mut Inventory) -> Result<Vec<Mistake>>,
    ) -> Result<()> {
        let path = self.path(settings)?;
        let (changes, warnings) = apply(path, create, self.dry_run, change)?;
        warn(warnings);
        let source = settings.inventory.as_deref().map(|source| source.display().to_string());
        let source = source.or_else(|| settings.database.as_ref().map(|_| "[database]".to_owned()));
        if let Some(source) = source.filter(|source| self.db.is_none() && Path::new(source) != path) {
            terminal::warn(format_args!("plans read {source}, not {}", path.display()));
        }
        terminal::print(describe(&changes, self.dry_run))
    }
}

/// Applies `edit` to the database at `path`. A database that is to be created appears only if `edit` succeeds.
fn apply(
    path: &Path,
    create: bool,
    dry_run: bool,
    edit: impl Fn(&mut Inventory) -> Result<Vec<Mistake>>,
) -> Result<(Changes, Vec<Mistake>)> {
    let attempt = |before: &Inventory| {
        let mut after = before.clone();
        edit(&mut after).map(|warnings| ((Changes::between(before, &after), warnings), after))
    };
    let first = (create && !path.exists()).then(|| attempt(&Inventory::default())).transpose()?;
    let open = || if create { Store::open_or_create(path) } else { Store::open(path) };
    if dry_run {
        return Ok(first.map_or_else(|| attempt(&open()?.inventory()?), Ok)?.0);
    }
    open()?.change_inventory(|inventory| {
        // Another import may have created it meanwhile.
        let (report, after) =
            first.filter(|_| *inventory == Inventory::default()).map_or_else(|| attempt(inventory), Ok)?;
        *inventory = after;
        Ok(report)
    })
}

fn describe(changes: &Changes, dry_run: bool) -> String {
    let shown = |cell: &str| if cell.is_empty() { "(blank)".to_owned() } else { list::one_line(cell) };
    let mut lines = Vec::new();
    for (label, ids, most) in [("added", &changes.added, 20), ("removed", &changes.removed, MOST_CHANGES_SHOWN)] {
        lines.extend((!ids.is_empty()).then(|| format!("{label}: {}", first_few(ids, most))));
    }
    for (id, cells) in changes.changed.iter().take(MOST_CHANGES_SHOWN) {
        let mut cells =
            cells.iter().map(|cell| format!("{} {} -> {}", cell.column, shown(&cell.before), shown(&cell.after)));
        lines.push(format!("changed {id}: {}", cells.join(", ")));
    }
    let rest = changes.changed.len().saturating_sub(MOST_CHANGES_SHOWN);
    lines.extend((rest > 0).then(|| format!("changed {}", counted(rest, "more part"))));
    lines.extend(changes.rules.then(|| "changed the rules".to_owned()));
    let [added, changed, removed, unchanged] =
        [changes.added.len(), changes.changed.len(), changes.removed.len(), changes.unchanged].map(grouped);
    let ending = if dry_run { " (dry run: nothing was written)" } else { "" };
    lines.push(format!("{added} added, {changed} changed, {removed} removed, {unchanged} unchanged{ending}\n"));
    lines.join("\n")
}
