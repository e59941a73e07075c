//! rigplan at quick effort, beside its peers.

use itertools::Itertools;
use rigplan::Result;
use rigplan::words::counted;

use crate::cases::Case;
use crate::notation::Notation;
use crate::programs::{Programs, Run};
use crate::table::{self, DASH, geometric_mean};

/// The runs of one case.
struct Race {
    name: String,
    rigplan: Option<Run>,
    peers: Vec<(Notation, Option<Run>)>,
}

impl Race {
    /// How many times as fast rigplan is as the fastest program of a peer, and its rows over that program's.
    fn ratios(&self, peer: Notation) -> Option<(f64, f64)> {
        let runs = self.peers.iter().filter(|(notation, _)| *notation == peer).filter_map(|(_, run)| *run);
        let (ours, theirs) = self.rigplan.zip(runs.min_by(|a, b| a.seconds.total_cmp(&b.seconds)))?;
        Some((theirs.seconds / ours.seconds, ours.rows as f64 / theirs.rows as f64))
    }
}

/// Prints the table, and returns the cases on which rigplan failed.
pub fn report(title: &str, cases: &[Case], programs: &Programs, repeats: u32) -> Result<Vec<String>> {
    let has_libreca = programs.peers.iter().any(|peer| peer.notation == Notation::Libreca);
    let mut columns = vec!["Case".to_string()];
    columns.extend(table::run_columns("rigplan"));
    columns.extend(programs.peers.iter().flat_map(|peer| table::run_columns(&peer.name())));
    columns.extend(has_libreca.then(|| "Times as fast as LibreCA".into()));
    table::header(&format!("{title}, at quick effort"), &columns);
    let mut races = Vec::new();
    for case in cases {
        let rigplan = programs.rigplan(case, &["--effort", "quick"], repeats)?;
        let peers =
            programs.peers.iter().map(|peer| programs.peer(peer, case, repeats).map(|run| (peer.notation, run)));
        let race = Race { name: case.name(), rigplan, peers: peers.try_collect()? };
        let mut cells = vec![case.name()];
        cells.extend(table::run_cells(rigplan));
        cells.extend(race.peers.iter().flat_map(|&(_, run)| table::run_cells(run)));
        let ratio = race.ratios(Notation::Libreca).map_or(DASH.into(), |(speed, _)| format!("{speed:.2}"));
        cells.extend(has_libreca.then_some(ratio));
        table::row(&cells);
        races.push(race);
    }
    println!();
    summarise(&races, Notation::Libreca, "the faster LibreCA program");
    summarise(&races, Notation::Pict, "PICT");
    let times = races.iter().filter_map(|race| Some((race.rigplan?.seconds, &race.name)));
    if let Some((seconds, name)) = times.max_by(|a, b| a.0.total_cmp(&b.0)) {
        println!("- Longest finished run of rigplan: {name}, {seconds:.3} s.");
    }
    Ok(races.into_iter().filter(|race| race.rigplan.is_none()).map(|race| race.name).collect())
}

fn summarise(races: &[Race], peer: Notation, label: &str) {
    let both = races.iter().filter_map(|race| race.ratios(peer).map(|(speed, rows)| (speed, rows, &race.name)));
    let both = both.collect_vec();
    let Some((least, _, worst)) = both.iter().min_by(|a, b| a.0.total_cmp(&b.0)) else { return };
    let speed = geometric_mean(both.iter().map(|(speed, ..)| *speed));
    let rows = geometric_mean(both.iter().map(|(_, rows, _)| *rows));
    println!(
        "- Against {label}, in the geometric mean of {} that both finish: {speed:.2} times as fast, \
         with {rows:.3} times the rows. Worst case: {worst}, {least:.2} times as fast.",
        counted(both.len(), "case")
    );
}
