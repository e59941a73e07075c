//! How hard to search, and who hears of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How much work follows construction. The amount is counted, not timed, so results repeat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    /// Construct and stop.
    Quick,
    /// Then improve, for about a second on usual inputs.
    #[default]
    Normal,
    /// Improve for ten times as long.
    Thorough,
}

/// The search's view of the clock and the terminal, which it never touches itself.
pub trait Watcher: Sync {
    /// Hears that `done` of `total` steps of `stage` are behind.
    fn progress(&self, _stage: &str, _done: u64, _total: u64) {}

    /// The share of the time limit that is used up, if there is a limit. It then replaces the effort.
    fn spent(&self) -> Option<f64> {
        None
    }

    /// Whether to stop improving and return the best complete result so far.
    fn interrupted(&self) -> bool {
        false
    }
}

/// The watcher that shows nothing and sets no limit.
impl Watcher for () {}

/// Options of a search. Threads come from the current rayon pool.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// How much work follows construction.
    pub effort: Effort,
    /// The same seed gives the same result, unless the watcher sets a time limit.
    pub seed: u64,
    /// Hears of progress, and may end the search.
    pub watcher: &'a dyn Watcher,
}

impl Default for Search<'_> {
    fn default() -> Self {
        Search { effort: Effort::default(), seed: 0, watcher: &() }
    }
}

impl Search<'_> {
    /// Whether there is anything to do after construction.
    pub fn improves(&self) -> bool {
        self.effort != Effort::Quick || self.watcher.spent().is_some()
    }

    /// The share of the allowance that is gone after `work`, where normal effort allows `normal`.
    /// At 1 or more, stop.
    pub fn spent(&self, work: u64, normal: u64) -> f64 {
        if self.watcher.interrupted() {
            return 1.0;
        }
        self.watcher.spent().unwrap_or(match self.effort {
            Effort::Quick => 1.0,
            Effort::Normal => work as f64 / normal as f64,
            Effort::Thorough => work as f64 / normal as f64 / 10.0,
        })
    }
}
