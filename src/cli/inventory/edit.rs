//! `inventory set` and `inventory remove`.

use itertools::Itertools;

use super::{Settings, Target, select};
use crate::import::{cleaned_name, set_cell};
use crate::inventory::{Field, Inventory};
use crate::words::{fold, suggest};
use crate::{Error, Mistake, Result};

/// Changes cells of parts
#[derive(clap::Args)]
#[command(after_help = "Examples:
  rigplan inventory set DSK-014 status=failed --db lab.db
  rigplan inventory set --where 'model=*EPYC 7502*' uarch=zen2 --db lab.db")]
pub struct Set {
    /// The parts' ids, and what to set; `COLUMN=` makes a cell blank
    #[arg(value_name = "ID|COLUMN=VALUE", required = true)]
    words: Vec<String>,
    /// Change the parts that pass this filter, as in `list`; may be repeated
    #[arg(long = "where", value_name = "FILTER")]
    filters: Vec<String>,
    /// Create columns that the parts' kind does not have yet
    #[arg(long)]
    new_column: bool,
    #[command(flatten)]
    target: Target,
}

impl Set {
    pub(super) fn run(self, settings: &Settings) -> Result<()> {
        self.target.change(settings, false, |inventory| self.apply(inventory).map(|()| Vec::new()))
    }

    fn apply(&self, inventory: &mut Inventory) -> Result<()> {
        let before = inventory.clone();
        let (ids, cells): (Vec<_>, Vec<_>) =
            self.words.iter().partition(|word| !word.contains('=') || before.part(word).is_some());
        if cells.is_empty() || ids.is_empty() == self.filters.is_empty() {
            let help = "give ids or --where, and COLUMN=VALUE: rigplan inventory set DSK-014 status=failed";
            return Err(Mistake::new("say which parts to change, and what to set").help(help).into());
        }
        let parts = match ids.is_empty() {
            true => select::by_filters(inventory, &self.filters)?,
            false => select::by_id(inventory, &ids)?.into_iter().sorted().collect(),
        };
        (!parts.is_empty())
            .ok_or_else(|| Mistake::new("no part matches").help("try the filter with `inventory list`"))?;
        let mut mistakes = Vec::new();
        for (kind, parts) in &parts.into_iter().chunk_by(|&part| &before.parts[part].kind) {
            let parts = parts.collect_vec();
            for (name, cell) in cells.iter().filter_map(|cell| cell.split_once('=')) {
                let result = self.column(inventory, kind, name).and_then(|column| {
                    parts.iter().try_for_each(|&part| set_cell(&mut inventory.parts[part], &column, cell.trim()))
                });
                mistakes.extend(result.err().map(|mistake| mistake.at(kind)));
            }
        }
        let old = before.flaws().into_iter().map(|flaw| flaw.mistake.cause).collect_vec();
        mistakes.extend(inventory.flaws().into_iter().map(|flaw| flaw.mistake).filter(|new| !old.contains(&new.cause)));
        inventory.respell(&before);
        Error::check(mistakes)
    }

    fn column(&self, inventory: &mut Inventory, kind: &str, name: &str) -> Result<String, Mistake> {
        let name = cleaned_name(name);
        if matches!(Field::named(&name), Some(Field::Id | Field::Kind)) {
            return Err(Mistake::new(format_args!("a part keeps its {name}")).help("remove it, and import it anew"));
        }
        match select::column_of(inventory, kind, &name) {
            Some(column) => Ok(column.to_owned()),
            None if self.new_column && !name.is_empty() => Ok(inventory.add_column(kind, &name)),
            None => {
                let mistake = select::unknown_column(&name, inventory.kinds[kind].iter().map(String::as_str));
                let help = format!("{} (--new-column creates it)", mistake.help);
                Err(mistake.help(help))
            }
        }
    }
}

/// Deletes parts, whole kinds, columns or the rules
#[derive(clap::Args)]
#[command(after_help = "Examples:
  rigplan inventory remove DSK-014 DSK-015 --db lab.db
  rigplan inventory remove --column storage_price --db lab.db")]
pub struct Remove {
    /// The parts' ids
    #[arg(value_name = "ID", required_unless_present_any = ["kind", "column", "rules"])]
    ids: Vec<String>,
    /// Delete this kind and all of its parts, so that machines no longer need one
    #[arg(long)]
    kind: Vec<String>,
    /// Delete this column, named `<kind>_<column>`
    #[arg(long)]
    column: Vec<String>,
    /// Delete the rules of fit
    #[arg(long)]
    rules: bool,
    #[command(flatten)]
    target: Target,
}

impl Remove {
    pub(super) fn run(self, settings: &Settings) -> Result<()> {
        self.target.change(settings, false, |inventory| self.apply(inventory))
    }

    fn apply(&self, inventory: &mut Inventory) -> Result<Vec<Mistake>> {
        let unknown = |what: &str, name: &str, known: Vec<String>| {
            Mistake::new(format_args!("there is no {what} `{name}`")).help(suggest(name, known))
        };
        let kind = |name: &String| {
            let known = || inventory.kinds.keys().cloned().collect();
            inventory.kind_named(name).map(str::to_owned).ok_or_else(|| unknown("kind", name, known()))
        };
        let kinds: Vec<String> = self.kind.iter().map(kind).try_collect()?;
        let columns = inventory.columns().map(|(kind, column)| format!("{kind}_{column}")).collect_vec();
        if let Some(name) = self.column.iter().find(|name| columns.iter().all(|column| fold(column) != fold(name))) {
            return Err(unknown("column", name, columns).into());
        }
        let mut parts = select::by_id(inventory, &self.ids)?;
        parts.extend(inventory.parts.iter().positions(|part| kinds.contains(&part.kind)));
        inventory.remove(&parts)?;
        inventory.kinds.retain(|kind, _| !kinds.contains(kind));
        inventory
            .retain_columns(|kind, column| self.column.iter().all(|name| fold(name) != fold(kind) + &fold(column)));
        inventory.rules.take_if(|_| self.rules);
        let dangling = inventory.flaws().into_iter().map(|flaw| {
            flaw.mistake
                .help(format_args!("before planning: rigplan inventory remove --column {}_{}", flaw.kind, flaw.column))
        });
        Ok(dangling.collect())
    }
}
