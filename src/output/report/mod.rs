//! `report.html`: one page that works offline. The verdict is written here, and its scripts draw the rest.

mod data;
mod verdict;

use serde::Serialize;
use serde_json::json;

use super::template::{embedded, fill};
use super::{Consumer, escape};
use crate::history::Status;
use crate::plan::gaps::Gaps;
use crate::plan::{Coverage, Plan};
use crate::{Mistake, Result};
use data::Data;
use verdict::Verdict;

/// `report.html`.
pub struct Report<'a> {
    /// What the plan leaves untested.
    pub gaps: &'a Gaps,
    /// The results of one build, if any.
    pub status: Option<&'a Status>,
}

impl<'a> Report<'a> {
    /// What the page is drawn from.
    pub fn data(&self, plan: &'a Plan) -> impl Serialize + use<'a> {
        Data::new(plan, self.gaps, self.status)
    }
}

impl Consumer for Report<'_> {
    fn file_name(&self) -> &str {
        "report.html"
    }

    fn render(&self, plan: &Plan) -> Result<String> {
        let scripts = [
            embedded!("report/table.js"),
            embedded!("report/growth.js"),
            embedded!("report/pairs.js"),
            embedded!("report/page.js"),
        ];
        let context = json!({
            "verdict": Verdict::new(plan, coverage(plan, self.gaps), self.status),
            "data": escape::json(&self.data(plan)).map_err(Mistake::new)?,
            "style": embedded!("report/report.css").text,
            "script": scripts.map(|script| script.text).concat(),
        });
        fill(&embedded!("report/report.html.tera"), &context)
    }
}

/// As counted anew, so that the report of an edited plan does not overstate.
fn coverage(plan: &Plan, gaps: &Gaps) -> Coverage {
    let bound = plan.coverage.bound.filter(|bound| (gaps.covered..=gaps.possible).contains(bound));
    Coverage { covered: gaps.covered, possible: gaps.possible, bound }
}
