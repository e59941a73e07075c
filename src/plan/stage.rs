//! Shares a time limit among the steps of planning.

use crate::suite::{Search, Watcher};

/// A search that gets part of the time that another has left.
pub struct Stage<'a> {
    whole: &'a Search<'a>,
    start: f64,
    length: f64,
}

impl<'a> Stage<'a> {
    /// From now, for `share` of what is left.
    pub fn new(whole: &'a Search<'a>, share: f64) -> Stage<'a> {
        let start = whole.watcher.spent().unwrap_or(0.0);
        Stage { whole, start, length: (1.0 - start) * share }
    }

    pub fn search(&self) -> Search<'_> {
        Search { watcher: self, ..*self.whole }
    }
}

impl Watcher for Stage<'_> {
    fn progress(&self, stage: &str, done: u64, total: u64) {
        self.whole.watcher.progress(stage, done, total);
    }

    fn spent(&self) -> Option<f64> {
        let spent = self.whole.watcher.spent()?;
        Some(if self.length > 0.0 { (spent - self.start) / self.length } else { 1.0 })
    }

    fn interrupted(&self) -> bool {
        self.whole.watcher.interrupted()
    }
}
