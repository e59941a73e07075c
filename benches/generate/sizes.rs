//! rigplan's rows beside the fewest published.

use std::collections::BTreeMap;
use std::time::Duration;

use rigplan::words::{counted, grouped};
use rigplan::{Mistake, Result};

use crate::cases::Case;
use crate::programs::Programs;
use crate::table::{self, DASH, geometric_mean};

/// Prints the table, and returns the cases on which rigplan failed.
pub fn report(title: &str, cases: &[Case], programs: &Programs, time_limit: Option<Duration>) -> Result<Vec<String>> {
    let limit = time_limit.map(|limit| limit.as_secs_f64().to_string());
    let (flags, title) = match &limit {
        Some(seconds) => (vec!["--time-limit", seconds], format!("{title}, with a time limit of {seconds} s")),
        None => (vec![], format!("{title}, at default effort")),
    };
    let [seconds, memory, rows] = table::run_columns("rigplan");
    table::header(&title, &["Case".into(), seconds, memory, rows, "Best published".into(), "Ratio".into()]);
    let mut ratios = BTreeMap::<usize, Vec<(f64, String)>>::new();
    let (mut records, mut failed) = (Vec::new(), Vec::new());
    for case in cases {
        let best = case.best_published_rows.ok_or_else(|| Mistake::new("no `best_published_rows`").at(case.name()))?;
        let run = programs.rigplan(case, &flags, 1)?;
        let ratio = run.map(|run| run.rows as f64 / best as f64);
        let [seconds, memory, rows] = table::run_cells(run);
        match ratio {
            Some(ratio) => ratios.entry(case.strength).or_default().push((ratio, case.name())),
            None => failed.push(case.name()),
        }
        if run.is_some_and(|run| run.rows < best) {
            records.push(format!("{} ({rows} against {})", case.name(), grouped(best)));
        }
        let ratio = ratio.map_or(DASH.into(), |ratio| format!("{ratio:.3}"));
        table::row(&[case.name(), seconds, memory, rows, grouped(best), ratio]);
    }
    println!();
    for (strength, ratios) in ratios {
        let (most, worst) = ratios.iter().max_by(|a, b| a.0.total_cmp(&b.0)).expect("a listed strength has a case");
        let (mean, count) = (geometric_mean(ratios.iter().map(|(ratio, _)| *ratio)), counted(ratios.len(), "case"));
        println!("- Strength {strength}: {mean:.4} in the geometric mean of {count}. Worst case: {worst}, {most:.3}.");
    }
    if !records.is_empty() {
        println!("- Fewer rows than the best published, to be confirmed by a checker: {}.", records.join(", "));
    }
    Ok(failed)
}
