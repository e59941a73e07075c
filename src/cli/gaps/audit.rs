//! `rigplan audit PLAN.json`.

use std::path::Path;

use serde::Serialize;

use super::read_plan;
use crate::Result;
use crate::cli::{Outcome, terminal};
use crate::output::GapsText;
use crate::plan::gaps::Gaps;
use crate::plan::{Plan, Uncovered, Unmet};
use crate::words::{counted, grouped};

/// The longest list in the text, unless `--list` says otherwise.
const LISTED: usize = 20;

/// The flags of `audit` that apply to a plan.
pub struct Audit<'a> {
    pub plan: &'a Path,
    pub strength: Option<usize>,
    pub json: bool,
    pub fail_under: Option<f64>,
    pub list: Option<usize>,
}

#[derive(Serialize)]
struct Answer<'a> {
    rows: usize,
    invalid_rows: Vec<usize>,
    #[serde(flatten)]
    gaps: &'a Gaps,
    lacking: &'a [Uncovered],
    unmet: &'a [Unmet],
}

/// Whether coverage reaches the threshold, or is full if there is none.
pub fn is_enough(covered: u64, possible: u64, fail_under: Option<f64>) -> bool {
    match fail_under {
        Some(percent) if percent < 100.0 => covered as f64 * 100.0 >= percent * possible as f64,
        _ => covered == possible,
    }
}

impl Audit<'_> {
    pub fn run(&self) -> Result<Outcome> {
        let plan = &read_plan(self.plan)?;
        let gaps = &self.count(plan)?;
        let (rows, invalid_rows) = (plan.runs().count(), gaps.invalid.iter().map(|run| run.row).collect());
        if self.json {
            terminal::print_json(&Answer { rows, invalid_rows, gaps, lacking: &plan.lacking, unmet: &plan.unmet })?;
        } else {
            let (machines, text) = (plan.machines.len(), GapsText { plan, gaps, most: self.list.unwrap_or(LISTED) });
            let (runs, invalid) = (counted(rows, "run"), grouped(gaps.invalid.len()));
            terminal::print(format!("{}, {runs}, {invalid} invalid\n{text}", counted(machines, "machine")))?;
        }
        let is_met = plan.unmet.is_empty() || self.fail_under.is_some();
        let passes = is_met && gaps.invalid.is_empty() && is_enough(gaps.covered, gaps.possible, self.fail_under);
        Ok(if passes { Outcome::Done } else { Outcome::Finding })
    }

    fn count(&self, plan: &Plan) -> Result<Gaps> {
        if let Some(strength) = self.strength.filter(|&strength| strength != plan.strength) {
            return Gaps::at_strength(plan, strength);
        }
        let (gaps, stated) = (Gaps::new(plan)?, plan.coverage);
        if (stated.covered, stated.possible) != (gaps.covered, gaps.possible) {
            let [said, of, covered, possible] =
                [stated.covered, stated.possible, gaps.covered, gaps.possible].map(grouped);
            terminal::warn(format_args!(
                "the plan states {said} of {of} tuples, but its runs hold {covered} of {possible}"
            ));
        }
        Ok(gaps)
    }
}
