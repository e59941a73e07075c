//! `inventory list`.

use comfy_table::{Table, presets};
use itertools::Itertools;

use super::{Origin, Settings, select, terminal};
use crate::Result;
use crate::import::export;
use crate::words::counted;

/// Lists the parts that pass every filter
#[derive(clap::Args)]
#[command(after_help = "Examples:
  rigplan inventory list storage interface=nvme 'size_GB>=500' --db lab.db
  rigplan inventory list 'status=failed|reserved' --db lab.db --json")]
pub struct List {
    /// A kind, an id, or COLUMN=VALUE; also != < <= > >=. `a|b` is either, `*` is any text, and nothing is blank
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// Print the parts as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    origin: Origin,
}

impl List {
    pub(super) fn run(self, settings: &Settings) -> Result<()> {
        let inventory = super::read(self.origin.db.as_deref(), settings, super::warn)?;
        let parts =
            select::by_filters(&inventory, &self.filters)?.into_iter().map(|at| &inventory.parts[at]).collect_vec();
        if self.json {
            return terminal::print_json(&parts);
        }
        if parts.is_empty() {
            terminal::note("no part matches");
        }
        let mut tables = parts.chunk_by(|a, b| a.kind == b.kind).map(|parts| {
            let mut table = Table::new();
            table.load_style(presets::NOTHING);
            let rows = export::rows(&inventory, &parts[0].kind, parts);
            table.add_rows(rows.iter().map(|row| row.iter().map(|cell| one_line(cell))));
            table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
            format!("{}: {}\n{}\n", parts[0].kind, counted(parts.len(), "part"), table.trim_fmt())
        });
        terminal::print(tables.join("\n"))
    }
}

/// A cell without the line breaks and escape codes that would garble a terminal.
pub(super) fn one_line(cell: &str) -> String {
    cell.replace(char::is_control, " ")
}
