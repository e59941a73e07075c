//! `inventory import` and `inventory export`.

use std::path::PathBuf;

use super::{Origin, Settings, Target, terminal};
use crate::import::{Batch, export};
use crate::words::counted;
use crate::{Mistake, Result};

/// Adds and updates parts from sheets, lshw's JSON or another database
#[derive(clap::Args)]
#[command(after_help = "Examples:
  rigplan inventory import parts.xlsx --db lab.db --dry-run
  sudo lshw -json > rig-07.json && rigplan inventory import rig-07.json --db lab.db")]
pub struct Import {
    /// CSV, TSV, xlsx or ods files, lshw's JSON, rules.txt, or folders of them
    #[arg(value_name = "FILE|DIR", required_unless_present = "from_database")]
    paths: Vec<PathBuf>,
    /// Run the queries under [database] in rigplan.toml
    #[arg(long)]
    from_database: bool,
    /// Delete the parts and columns of the imported kinds that the files do not list
    #[arg(long)]
    prune: bool,
    #[command(flatten)]
    target: Target,
}

impl Import {
    pub(super) fn run(self, settings: &Settings) -> Result<()> {
        let mut batch = Batch::ignoring(&settings.ignore_columns);
        for path in &self.paths {
            batch.add_path(super::not_a_url(path)?);
        }
        if self.from_database {
            let lacking = || Mistake::new("rigplan.toml has no `[database]`").help("add one, with `url` and `queries`");
            batch.add_database(settings.database.as_ref().ok_or_else(lacking)?);
        }
        self.target.change(settings, true, |inventory| {
            let rules = inventory.rules.clone();
            let mut warnings = batch.update(inventory, self.prune)?;
            // Rules may name kinds that come with a later import, so here their mistakes only warn.
            if inventory.rules != rules {
                warnings.extend(super::check::rule_mistakes(inventory, settings));
            }
            Ok(warnings)
        })
    }
}

/// Writes a folder with one CSV file for each kind
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rigplan inventory export sheets --db lab.db")]
pub struct Export {
    /// The folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Also replace files that were edited, or that no export wrote
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    origin: Origin,
}

impl Export {
    pub(super) fn run(self, settings: &Settings) -> Result<()> {
        let inventory = super::read(self.origin.db.as_deref(), settings, super::warn)?;
        let names = export::write(&inventory, &self.folder, self.force)?.join(", ");
        let parts = counted(inventory.parts.len(), "part");
        terminal::print(format!("wrote {parts} to {}: {names}\n", self.folder.display()))
    }
}
