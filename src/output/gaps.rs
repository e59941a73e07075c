//! `uncovered.txt`: what no run holds, and why.

use std::fmt::{self, Display};

use indexmap::IndexMap;

use super::{Consumer, MARK};
use crate::Result;
use crate::plan::Plan;
use crate::plan::gaps::{Gaps, worded};
use crate::words::{first_few, grouped, percent};

/// `uncovered.txt`, from the gaps of the plan that it is given.
pub struct Uncovered<'a>(pub &'a Gaps);

impl Consumer for Uncovered<'_> {
    fn file_name(&self) -> &str {
        "uncovered.txt"
    }

    fn render(&self, plan: &Plan) -> Result<String> {
        Ok(format!("# {MARK}\n\n{}", GapsText { plan, gaps: self.0, most: usize::MAX }))
    }
}

/// Coverage, causes, values and spare parts, in words.
pub(crate) struct GapsText<'a> {
    pub plan: &'a Plan,
    pub gaps: &'a Gaps,
    /// The longest list.
    pub most: usize,
}

impl Display for GapsText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (plan, Gaps { strength, covered, possible, invalid, spare, .. }) = (self.plan, self.gaps);
        let share = percent(*covered, *possible);
        writeln!(f, "Strength {strength}: {} of {} ({share})", grouped(covered), grouped(possible))?;
        let runs = invalid.iter().map(|it| format!("row {} ({} on {}): {}", it.row, it.run, it.machine, it.reason));
        self.section(f, "Invalid runs, which cover nothing", invalid.len(), runs)?;
        self.causes(f)?;
        let unmet = plan.unmet.iter().map(|unmet| format!("{}: {}", worded(&unmet.values), unmet.reason));
        self.section(f, "Required combinations that no run holds", plan.unmet.len(), unmet)?;
        for (title, values) in [
            ("Values that no run holds", &self.gaps.uncovered),
            ("Values that the model names and the lab lacks", &plan.lacking),
        ] {
            let lines = values.iter().map(|gap| format!("{} = {}: {}", gap.parameter, gap.value, gap.reason));
            self.section(f, title, values.len(), lines)?;
        }
        let mut by_reason = IndexMap::<&str, Vec<&str>>::new();
        spare.iter().for_each(|spare| by_reason.entry(&spare.reason).or_default().push(&spare.part));
        by_reason.sort_by(|_, a, _, b| b.len().cmp(&a.len()));
        let lines = by_reason.iter().map(|(reason, parts)| format!("{}: {reason}", first_few(parts, self.most)));
        self.section(f, "Parts on the shelf", spare.len(), lines)
    }
}

impl GapsText<'_> {
    fn causes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Gaps { covered, possible, causes, .. } = self.gaps;
        let Some(largest) = causes.first() else { return writeln!(f, "No possible tuple is missing.") };
        let width = grouped(largest.tuples).len();
        writeln!(f, "\nMissing tuples, by cause: {}", grouped(possible - covered))?;
        for (at, cause) in causes.iter().enumerate() {
            writeln!(f, "  {:>width$}  {}", grouped(cause.tuples), cause.summary)?;
            cause.examples.iter().try_for_each(|example| writeln!(f, "  {:width$}    such as {example}", ""))?;
            if causes[..at].iter().all(|earlier| earlier.help != cause.help) {
                writeln!(f, "  {:width$}    {}", "", cause.help)?;
            }
        }
        Ok(())
    }

    fn section(
        &self,
        f: &mut fmt::Formatter<'_>,
        title: &str,
        count: usize,
        mut lines: impl ExactSizeIterator<Item = String>,
    ) -> fmt::Result {
        if count > 0 {
            writeln!(f, "\n{title}: {}", grouped(count))?;
        }
        lines.by_ref().take(self.most).try_for_each(|line| writeln!(f, "  {line}"))?;
        match lines.len() {
            0 => Ok(()),
            rest => writeln!(f, "  and {} more; --list N shows them", grouped(rest)),
        }
    }
}
