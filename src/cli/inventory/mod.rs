//! The inventory commands.

mod check;
mod edit;
mod list;
mod select;
mod target;
mod transfer;

use std::path::{Path, PathBuf};

use super::settings::Settings;
use super::{Outcome, terminal};
use crate::import::Batch;
use crate::inventory::Inventory;
use crate::{Mistake, Result};
use target::Target;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Imports, exports, lists, edits and checks the lab's parts
    #[command(subcommand, after_help = "Example:\n  rigplan inventory import parts.xlsx --db lab.db")]
    Inventory(Action),
}

#[derive(clap::Subcommand)]
pub enum Action {
    Import(transfer::Import),
    Export(transfer::Export),
    List(list::List),
    Set(edit::Set),
    Remove(edit::Remove),
    Check(check::Check),
}

pub fn run(Command::Inventory(action): Command) -> Result<Outcome> {
    let settings = Settings::load()?;
    match action {
        Action::Import(import) => import.run(&settings)?,
        Action::Export(export) => export.run(&settings)?,
        Action::List(list) => list.run(&settings)?,
        Action::Set(set) => set.run(&settings)?,
        Action::Remove(remove) => remove.run(&settings)?,
        Action::Check(check) => return check.run(&settings),
    }
    Ok(Outcome::Done)
}

/// The inventory to plan with: the flag's, or else that of the settings. Prints the warnings about it.
pub fn load(flag: Option<&Path>, settings: &Settings) -> Result<Inventory> {
    let mut inventory = read(flag, settings, warn)?;
    inventory.ignore_columns(&settings.ignore_columns)?;
    Ok(inventory)
}

/// The same with all of its columns.
fn read(flag: Option<&Path>, settings: &Settings, on_warnings: impl FnOnce(Vec<Mistake>)) -> Result<Inventory> {
    let (inventory, warnings) = match (flag.or(settings.inventory.as_deref()), &settings.database, &settings.db) {
        (Some(path), ..) => Batch::load(not_a_url(path)?, &settings.ignore_columns)?,
        (None, Some(database), _) => {
            let mut batch = Batch::ignoring(&settings.ignore_columns);
            batch.add_database(database);
            batch.to_inventory()?
        }
        (None, None, Some(db)) => Batch::load(not_a_url(db)?, &settings.ignore_columns)?,
        (None, None, None) => {
            let help = "name a folder, a sheet or a database with --inventory, or as `inventory` in rigplan.toml";
            return Err(Mistake::new("no inventory is given").help(help).into());
        }
    };
    on_warnings(warnings);
    Ok(inventory)
}

/// Stops a URL before a message about a missing file repeats its password.
fn not_a_url(path: &Path) -> Result<&Path> {
    let help = "put a database's URL under `[database]` in rigplan.toml";
    let is_url = path.to_string_lossy().contains("://");
    if is_url { Err(Mistake::new("a URL stands where a path belongs").help(help).into()) } else { Ok(path) }
}

fn warn(warnings: Vec<Mistake>) {
    warnings.iter().for_each(terminal::warn);
}

/// The inventory that a command reads.
#[derive(clap::Args)]
struct Origin {
    /// A database, a folder or a sheet [default: as for `plan`]
    #[arg(long, visible_alias = "inventory", value_name = "FILE|DIR")]
    db: Option<PathBuf>,
}
