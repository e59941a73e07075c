//! `uncovered.txt`: what no run holds, and why.

use super::{Consumer, MARK};
use crate::Result;
use crate::plan::Plan;

/// `uncovered.txt`.
pub struct Uncovered;

impl Consumer for Uncovered {
    fn file_name(&self) -> &str {
        "uncovered.txt"
    }

    fn render(&self, plan: &Plan) -> Result<String> {
        let mut text = format!("# {MARK}\n");
        for (title, values) in
            [("Values that no run holds", &plan.uncovered), ("Values that the lab lacks", &plan.lacking)]
        {
            text += &format!("\n{title}: {}\n", values.len());
            text.extend(values.iter().map(|gap| format!("  {} = {}: {}\n", gap.parameter, gap.value, gap.reason)));
        }
        Ok(text)
    }
}
