//! `rigplan shard`

use std::path::PathBuf;

use itertools::Itertools;

use super::{Database, lines, order, time};
use crate::cli::settings::Settings;
use crate::cli::terminal;
use crate::history::{self, Shard, Split};
use crate::words::{counted, first_few};
use crate::{Mistake, Result};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Classes, one a line
    #[default]
    List,
    /// `-only-testing:` arguments, one shard a line
    Xcodebuild,
    /// The same as --json
    Json,
}

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    database: Database,
    /// How many workers there are in all
    #[arg(long, value_name = "N")]
    workers: usize,
    /// Targets or packages that get workers of their own; repeat it for each set
    #[arg(long = "set", value_name = "A,B", value_parser = targets)]
    sets: Vec<Vec<String>>,
    /// The current tests: one `classname::name` or class a line, a report or a folder of them; - for standard input [default: the latest build's]
    #[arg(long, value_name = "FILE")]
    tests: Option<PathBuf>,
    /// Print only this worker's share, counting from 1
    #[arg(long, value_name = "K")]
    worker: Option<usize>,
    /// How to print the shards
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Print JSON
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

fn targets(text: &str) -> Result<Vec<String>, &'static str> {
    let targets = text.split(',').map(str::trim).filter(|target| !target.is_empty()).map(String::from).collect_vec();
    if targets.is_empty() { Err("expected targets with commas between them") } else { Ok(targets) }
}

pub fn run(flags: &Flags, settings: &Settings) -> Result<()> {
    if let Some(worker) = flags.worker.filter(|worker| flags.workers > 0 && !(1..=flags.workers).contains(worker)) {
        return Err(Mistake::new(format_args!("there is no worker {worker}"))
            .help(format_args!("give 1 to {}", flags.workers))
            .into());
    }
    let (history, tests) = order::with_tests(&flags.database, settings, flags.tests.as_deref())?;
    let classes = history::classes(&history, &tests);
    let mut split = history::shard(&classes, flags.workers, &flags.sets)?;
    comment(&split, classes.len());
    if let Some(worker) = flags.worker {
        split.shards = vec![split.shards.swap_remove(worker - 1)];
    }
    match if flags.json { Format::Json } else { flags.format } {
        Format::Json => terminal::print_json(&split),
        Format::Xcodebuild => terminal::print(lines(split.shards.iter().map(arguments))),
        Format::List if flags.worker.is_some() => terminal::print(lines(&split.shards[0].classes)),
        Format::List => terminal::print(split.shards.iter().enumerate().map(listed).join("\n")),
    }
}

fn comment(split: &Split, classes: usize) {
    let (slowest, bound) = (time::spelled(split.slowest), time::spelled(split.bound));
    let imbalance = (split.imbalance - 1.0) * 100.0;
    terminal::note(format_args!(
        "Slowest shard {slowest}; lower bound {bound}; imbalance {imbalance:.1}% over the mean."
    ));
    if !split.limiting.is_empty() {
        terminal::note(format_args!("{} alone sets the limit: split it to end sooner.", first_few(&split.limiting, 3)));
    }
    match split.estimated.len() {
        0 => {}
        count if count + split.left_out.len() == classes => {
            terminal::note("None of these classes has a history, so this split is a guess.")
        }
        _ => terminal::note(format_args!("Estimated, for lack of history: {}.", first_few(&split.estimated, 3))),
    }
    if !split.left_out.is_empty() {
        terminal::warn(format_args!("in no set, and so in no shard: {}", first_few(&split.left_out, 3)));
    }
    let idle = split.shards.iter().filter(|shard| shard.classes.is_empty()).count();
    if idle > 0 {
        terminal::warn(format_args!(
            "no class is left for {}; a test runner that is given no filter runs everything",
            counted(idle, "worker")
        ));
    }
}

fn listed((number, shard): (usize, &Shard)) -> String {
    let set = if shard.set.is_empty() { String::new() } else { format!(" for {}", shard.set) };
    format!("# Worker {}{set}: {}\n{}", number + 1, time::spelled(shard.seconds), lines(&shard.classes))
}

/// A shell command's words. JUnit reports of Xcode spell a class `Target.Class`.
fn arguments(shard: &Shard) -> String {
    let argument = |class: &String| {
        let word =
            format!("-only-testing:{}", if class.contains('/') { class.clone() } else { class.replacen('.', "/", 1) });
        let plain = word.chars().all(|c| c.is_alphanumeric() || "-_:/.".contains(c));
        if plain { word } else { format!("'{}'", word.replace('\'', r"'\''")) }
    };
    shard.classes.iter().map(argument).join(" ")
}
