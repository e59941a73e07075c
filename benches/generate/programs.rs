//! Runs rigplan and its peers on a case.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use clap::ValueEnum;
use rigplan::{Mistake, Result, files};

use crate::cases::Case;
use crate::common::measure_within;
use crate::notation::Notation;

/// A case is run again only while its runs have taken less than this in all.
const REPEAT_SECONDS: f64 = 2.0;

pub struct Peer {
    pub notation: Notation,
    pub path: PathBuf,
}

impl Peer {
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().display().to_string()
    }
}

/// The fastest run of a program that wrote a suite.
#[derive(Clone, Copy)]
pub struct Run {
    pub seconds: f64,
    pub peak_megabytes: f64,
    pub rows: usize,
}

pub struct Programs<'a> {
    pub rigplan: PathBuf,
    pub peers: Vec<Peer>,
    pub cap: Duration,
    pub peer_cap: Duration,
    /// Where the programs run, so that no settings file reaches them.
    pub scratch: &'a Path,
    /// Where rigplan's suites are kept.
    pub suites: Option<PathBuf>,
}

impl Programs<'_> {
    pub fn rigplan(&self, case: &Case, flags: &[&str], repeats: u32) -> Result<Option<Run>> {
        let mut command = Command::new(&self.rigplan);
        command.arg("generate").arg(&case.path).args(["--strength", &case.strength.to_string()]).args(flags);
        let Some((run, suite)) = self.fastest(&mut command, self.cap, repeats) else { return Ok(None) };
        if let Some(folder) = &self.suites {
            files::write(&folder.join(format!("{}.csv", case.name())), suite)?;
        }
        Ok(Some(run))
    }

    pub fn peer(&self, peer: &Peer, case: &Case, repeats: u32) -> Result<Option<Run>> {
        let Some(text) = self.convert(&case.path, peer.notation)? else { return Ok(None) };
        let (model, suite) = (self.scratch.join("model.txt"), self.scratch.join("suite.txt"));
        files::write(&model, text)?;
        let mut command = Command::new(&peer.path);
        command.arg(model);
        match peer.notation {
            Notation::Libreca => command.args(["-c", "-s", &case.strength.to_string(), "-o"]).arg(&suite),
            Notation::Pict => command.arg(format!("/o:{}", case.strength)),
        };
        let Some((mut run, _)) = self.fastest(&mut command, self.peer_cap, repeats) else { return Ok(None) };
        if peer.notation == Notation::Libreca {
            run.rows = rows(&files::read_text(&suite)?.text);
        }
        Ok(Some(run))
    }

    /// Converts in a process of its own, since on Linux a program's peak memory starts at its parent's.
    fn convert(&self, model: &Path, notation: Notation) -> Result<Option<String>> {
        let mut command = Command::new(std::env::current_exe().map_err(Mistake::new)?);
        let peer = notation.to_possible_value().expect("each notation has a name");
        let measured = measure_within(command.arg("--convert").arg(model).args(["--to", peer.get_name()]), self.cap);
        Ok(measured.succeeded.then_some(measured.stdout))
    }

    /// The fastest run and what it printed, unless a run fails or passes `cap`.
    fn fastest(&self, command: &mut Command, cap: Duration, repeats: u32) -> Option<(Run, String)> {
        command.current_dir(self.scratch);
        let (mut best, mut spent) = (None::<(Run, String)>, 0.0);
        for _ in 0..repeats {
            let measured = Some(measure_within(command, cap)).filter(|measured| measured.succeeded)?;
            let (seconds, peak_megabytes) = (measured.seconds, measured.peak_megabytes);
            if best.as_ref().is_none_or(|(run, _)| seconds < run.seconds) {
                best = Some((Run { seconds, peak_megabytes, rows: rows(&measured.stdout) }, measured.stdout));
            }
            spent += seconds;
            if spent > REPEAT_SECONDS {
                break;
            }
        }
        best
    }
}

/// The lines that follow the comments and the header.
fn rows(suite: &str) -> usize {
    suite.lines().skip_while(|line| line.starts_with('#')).skip(1).count()
}
