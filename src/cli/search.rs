//! The flags of commands that search, and the clock, progress line and Ctrl-C behind them.

use std::num::NonZeroU16;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use schemars::JsonSchema;
use serde::Deserialize;

use super::settings::Settings;
use super::terminal;
use crate::suite::{Effort, Search, Watcher};
use crate::{Mistake, Result};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// A number of seconds above zero.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Seconds(f64);

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Seconds, Self::Error> {
        (seconds.is_finite() && seconds > 0.0)
            .then_some(Seconds(seconds))
            .ok_or("expected a number of seconds above zero")
    }
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Search")]
pub struct SearchFlags {
    /// How much work follows construction [default: normal]
    #[arg(long)]
    pub effort: Option<Effort>,
    /// Improve until this time is up, or the result is provably best
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| Seconds::try_from(text.parse().unwrap_or(f64::NAN)))]
    pub time_limit: Option<Seconds>,
    /// Another seed gives another result [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How many cores to use; the result does not depend on it [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

impl SearchFlags {
    /// Runs `job` with the search that these flags ask for. Call it once in a process.
    pub fn run<T>(&self, settings: &Settings, job: impl FnOnce(&Search) -> Result<T>) -> Result<T> {
        if let Some(threads) = self.threads.or(settings.threads.map(NonZeroU16::get)) {
            rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global().map_err(Mistake::new)?;
        }
        // An effort on the command line wins over a time limit in the settings.
        let limit = self.time_limit.or(settings.time_limit.filter(|_| self.effort.is_none()));
        let clock = Clock { start: Instant::now(), limit, line: Mutex::new((Duration::from_secs(1), None)) };
        let effort = self.effort.or(settings.effort).unwrap_or_default();
        let search = Search { effort, seed: self.seed.or(settings.seed).unwrap_or(0), watcher: &clock };
        if search.improves() {
            ctrlc::set_handler(interrupt).map_err(Mistake::new)?;
        }
        job(&search)
    }
}

fn interrupt() {
    if INTERRUPTED.swap(true, Ordering::Relaxed) {
        std::process::exit(130);
    }
    terminal::note("Stopping at the best complete result. Press Ctrl-C again to quit without one.");
}

struct Clock {
    start: Instant,
    limit: Option<Seconds>,
    /// When progress is next due, and the line that shows it. Work of under a second shows none.
    line: Mutex<(Duration, Option<ProgressBar>)>,
}

impl Watcher for Clock {
    fn progress(&self, stage: &str, done: u64, total: u64) {
        let Ok(mut guard) = self.line.try_lock() else { return };
        let (due, line) = &mut *guard;
        let now = self.start.elapsed();
        if now < *due {
            return;
        }
        let message = format!("{stage}: {}%", done.min(total) * 100 / total.max(1));
        let line = line.get_or_insert_with(ProgressBar::new_spinner);
        if line.is_hidden() {
            // A log gets plain lines, and few of them.
            terminal::note(message);
            *due = now + Duration::from_secs(5);
        } else {
            line.set_message(message);
            *due = now + Duration::from_millis(100);
        }
    }

    fn spent(&self) -> Option<f64> {
        self.limit.map(|Seconds(limit)| self.start.elapsed().as_secs_f64() / limit)
    }

    fn interrupted(&self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
    }
}
