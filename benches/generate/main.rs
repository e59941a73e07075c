//! Times `rigplan generate` and its peers as whole processes, and prints Markdown tables.

mod cases;
#[path = "../common/mod.rs"]
mod common;
mod hard;
mod notation;
mod programs;
mod sizes;
mod speed;
mod table;

use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use rigplan::{Mistake, Result, files};

use notation::Notation;
use programs::{Peer, Programs};

const EXAMPLES: &str = "Examples:
  cargo bench --bench generate
  cargo bench --bench generate -- speed --data DIR --libreca libreca-s --libreca libreca-m --pict pict
  cargo bench --bench generate -- sizes --data DIR --time-limit 10 --only t3 --suites suites

A dash is a run that failed or passed its cap, or a model that the peer cannot take.
On Linux, peak memory never reads lower than that of this benchmark, which starts the programs.";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mode {
    /// The project's models that need no lab, at quick effort
    Own,
    /// Generated models with hard constraints, pairwise, at quick effort
    Hard,
    /// The cases of speed.tsv, and apache and gcc at strength 4, at quick effort
    Speed,
    /// The cases of sizes.tsv, but for apache and gcc at strength 4
    Sizes,
}

/// Times `rigplan generate` and its peers as whole processes
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench generate --", after_help = EXAMPLES)]
struct Options {
    /// What to run [default: own and hard; with --data, speed and sizes too]
    modes: Vec<Mode>,
    /// A folder that has models/, speed.tsv and sizes.tsv
    #[arg(long, value_name = "DIR", value_parser = existing)]
    data: Option<PathBuf>,
    /// Run only the cases whose names, such as gcc-t3, contain one of these
    #[arg(long, value_name = "TEXT", value_delimiter = ',')]
    only: Vec<String>,
    /// A program of LibreCA to time as well; may be repeated
    #[arg(long, value_name = "PATH", value_parser = existing)]
    libreca: Vec<PathBuf>,
    /// PICT, to time as well
    #[arg(long, value_name = "PATH", value_parser = existing)]
    pict: Option<PathBuf>,
    /// Another build of rigplan to time in place of this one
    #[arg(long, value_name = "PATH", value_parser = existing)]
    rigplan: Option<PathBuf>,
    /// Stop a run of a peer after this long
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    peer_cap: Duration,
    /// Stop a run of rigplan this long after its time limit, or its start if it has none
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds)]
    cap: Duration,
    /// Take the fastest of up to this many runs of a short case
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// Measure sizes with this time limit, not at default effort
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Keep rigplan's suites, as DIR/MODE/CASE.csv
    #[arg(long, value_name = "DIR")]
    suites: Option<PathBuf>,
    /// The seed of the hard models
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write the hard models to a folder, and time nothing
    #[arg(long, value_name = "DIR")]
    write_hard: Option<PathBuf>,
    /// Print this model as a peer is given it, and time nothing
    #[arg(long, value_name = "MODEL", requires = "to")]
    convert: Option<PathBuf>,
    /// The peer to convert it for
    #[arg(long, value_name = "PEER", requires = "convert")]
    to: Option<Notation>,
    /// Cargo passes this
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

/// Made absolute, as the programs run in another folder.
fn existing(text: &str) -> std::io::Result<PathBuf> {
    fs::metadata(text).and(path::absolute(text))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above zero")
}

fn main() -> ExitCode {
    run(&Options::parse()).inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(options: &Options) -> Result<()> {
    if let Some(folder) = &options.write_hard {
        return cases::hard(&created(folder)?, options.seed).map(drop);
    }
    if let (Some(path), Some(notation)) = (&options.convert, options.to) {
        let text = notation.write(&cases::read_model(path)?);
        print!("{}", text.ok_or_else(|| Mistake::new("the peer cannot take this model").at(path.display()))?);
        return Ok(());
    }
    let modes = match (&options.modes[..], &options.data) {
        ([], None) => &[Mode::Own, Mode::Hard][..],
        ([], Some(_)) => &[Mode::Own, Mode::Hard, Mode::Speed, Mode::Sizes],
        (modes, _) => modes,
    };
    let scratch = tempfile::tempdir().map_err(Mistake::new)?;
    let mut lists = Vec::new();
    for &mode in modes {
        let cases = options.cases(mode, scratch.path())?;
        lists.extend((!cases.is_empty()).then_some((mode, cases)));
    }
    if lists.is_empty() {
        return Err(Mistake::new("no case matches --only").help("cases have names such as gcc-t3").into());
    }
    let mut failed = Vec::new();
    for (mode, cases) in lists {
        failed.extend(options.report(mode, &cases, scratch.path())?);
    }
    failed.is_empty().ok_or_else(|| Mistake::new(format!("rigplan did not finish {}", failed.join(", "))).into())
}

impl Options {
    fn cases(&self, mode: Mode, scratch: &Path) -> Result<Vec<cases::Case>> {
        let data = self.data.as_deref().ok_or_else(|| Mistake::new("speed and sizes need --data DIR"));
        let mut cases = match mode {
            Mode::Own => cases::own()?,
            Mode::Hard => cases::hard(scratch, self.seed)?,
            Mode::Speed => cases::speed(data?)?,
            Mode::Sizes => cases::sizes(data?)?,
        };
        cases.retain(|case| self.only.is_empty() || self.only.iter().any(|text| case.name().contains(text)));
        Ok(cases)
    }

    /// Prints the table of one mode, and returns the cases on which rigplan failed.
    fn report(&self, mode: Mode, cases: &[cases::Case], scratch: &Path) -> Result<Vec<String>> {
        let (name, title) = match mode {
            Mode::Own => ("own", "The project's models"),
            Mode::Hard => ("hard", "Hard constraints"),
            Mode::Speed => ("speed", "Speed"),
            Mode::Sizes => ("sizes", "Sizes"),
        };
        let libreca = self.libreca.iter().map(|path| Peer { notation: Notation::Libreca, path: path.clone() });
        let programs = Programs {
            rigplan: self.rigplan.clone().unwrap_or_else(|| common::rigplan().get_program().into()),
            peers: libreca.chain(self.pict.clone().map(|path| Peer { notation: Notation::Pict, path })).collect(),
            cap: self.cap.saturating_add(self.time_limit.unwrap_or_default()),
            peer_cap: self.peer_cap,
            scratch,
            suites: self.suites.as_ref().map(|folder| created(&folder.join(name))).transpose()?,
        };
        match mode {
            Mode::Sizes => sizes::report(title, cases, &programs, self.time_limit),
            _ => speed::report(title, cases, &programs, self.repeats),
        }
    }
}

fn created(folder: &Path) -> Result<PathBuf> {
    fs::create_dir_all(folder).map(|()| folder.into()).map_err(|error| files::failure("create", folder, &error))
}
