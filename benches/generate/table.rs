//! Prints Markdown tables a row at a time, so that a long benchmark shows its progress.

use rigplan::words::grouped;

use crate::programs::Run;

/// Stands for a run that failed, passed its cap or could not be made.
pub const DASH: &str = "-";

pub fn header(title: &str, columns: &[String]) {
    println!("\n## {title}\n");
    row(columns);
    println!("|---{}|", "|--:".repeat(columns.len() - 1));
}

pub fn row(cells: &[String]) {
    println!("| {} |", cells.join(" | "));
}

pub fn run_columns(program: &str) -> [String; 3] {
    [format!("{program}: s"), "MB".into(), "rows".into()]
}

pub fn run_cells(run: Option<Run>) -> [String; 3] {
    run.map_or([DASH; 3].map(String::from), |run| {
        [format!("{:.3}", run.seconds), format!("{:.0}", run.peak_megabytes), grouped(run.rows)]
    })
}

pub fn geometric_mean(ratios: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = ratios.len() as f64;
    (ratios.map(f64::ln).sum::<f64>() / count).exp()
}
