//! `rigplan history`

use jiff::Timestamp;

use super::{Database, time};
use crate::Result;
use crate::cli::settings::Settings;
use crate::cli::terminal;
use crate::history::{self, Trends};
use crate::store::Store;
use crate::store::results::{Keep, Span};
use crate::words::{counted, grouped};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("kept").multiple(true).requires("prune"))]
pub struct Flags {
    #[command(flatten)]
    database: Database,
    /// How many entries each list has
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Look only at the latest so many builds
    #[arg(long, value_name = "N", conflicts_with = "prune")]
    last: Option<usize>,
    /// Print JSON
    #[arg(long, conflicts_with = "prune")]
    json: bool,
    /// Delete the builds that neither --keep nor --keep-since keeps
    #[arg(long, requires = "kept")]
    prune: bool,
    /// Keep the latest so many builds
    #[arg(long, value_name = "N", group = "kept")]
    keep: Option<usize>,
    /// Keep the builds from this time on
    #[arg(long, value_name = "TIME", value_parser = time::moment, group = "kept")]
    keep_since: Option<Timestamp>,
}

pub fn run(flags: &Flags, settings: &Settings) -> Result<()> {
    let mut store = Store::open(flags.database.path(settings)?)?;
    if flags.prune {
        let removed = store.prune(Keep { latest: flags.keep.unwrap_or(0), since: flags.keep_since })?;
        return terminal::print(format!("Deleted {}.\n", counted(removed, "build")));
    }
    let trends = history::trends(&store.history(flags.last.map_or(Span::All, Span::Last))?, flags.top);
    if flags.json { terminal::print_json(&trends) } else { terminal::print(text(&trends)) }
}

fn text(trends: &Trends) -> String {
    let of = |part: usize, whole: usize| format!("{} of {}", grouped(part), grouped(whole));
    let failing = trends
        .failing
        .iter()
        .map(|test| [test.test.clone(), of(test.failed, test.builds), test.last_failed.clone().unwrap_or_default()]);
    let flaky =
        trends.flaky.iter().map(|test| [test.test.clone(), of(test.retried, test.builds), grouped(test.flipped)]);
    let slow = trends.slow.iter().map(|test| [test.test.clone(), time::spelled(test.seconds.unwrap_or_default())]);
    let risky =
        trends.risky_files.iter().map(|file| [file.file.clone(), of(file.broke, file.changes), file.test.clone()]);
    [
        format!(
            "{}, {}, {}\n",
            counted(trends.builds, "build"),
            counted(trends.tests, "test"),
            counted(trends.results, "result")
        ),
        table(["Most failing", "Builds", "Last in"], failing),
        table(["Most flaky", "Passed on a retry", "Failed between passes"], flaky),
        table(["Slowest", "Usually"], slow),
        table(["Risky files", "Changes with a new failure", "Most often of"], risky),
    ]
    .concat()
}

/// Nothing, if there are no rows.
fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING).set_header(header).add_rows(rows);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    if table.is_empty() { String::new() } else { format!("\n{}\n", table.trim_fmt()) }
}
