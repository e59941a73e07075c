//! `rigplan explain`.

use std::path::PathBuf;

use itertools::Itertools;

use super::read_plan;
use crate::Result;
use crate::cli::{Outcome, terminal};
use crate::plan::gaps::{Answer, Citation, Explanation, Holder, Swap, explain, worded};
use crate::words::{counted, first_few, grouped};

/// The most machines that the text lists, and the most runs of each.
const MACHINES: usize = 10;
const RUNS: usize = 4;

#[derive(clap::Args)]
#[group(id = "explain")]
pub struct Flags {
    /// The plan
    #[arg(value_name = "PLAN.json")]
    plan: PathBuf,
    /// Values of hardware attributes and software parameters
    #[arg(value_name = "NAME=VALUE", required = true, value_parser = setting)]
    values: Vec<(String, String)>,
    /// Answer in JSON
    #[arg(long)]
    json: bool,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected a name and a value, as in OS=win_7")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

pub fn run(flags: &Flags) -> Result<Outcome> {
    let (plan, values) = (read_plan(&flags.plan)?, flags.values.iter().map(|(name, value)| (&**name, &**value)));
    let values = values.collect_vec();
    // Gaps are printed with commas between their values, and get pasted so.
    let bare = values.iter().map(|&(name, value)| (name, value.strip_suffix(',').unwrap_or(value))).collect_vec();
    let explanation = match explain(&plan, &values) {
        Err(_) if bare != values => explain(&plan, &bare),
        result => result,
    }?;
    if flags.json { terminal::print_json(&explanation) } else { terminal::print(text(&explanation)) }?;
    Ok(Outcome::Done)
}

fn text(Explanation { values, answer }: &Explanation) -> String {
    let (verdict, details) = match answer {
        Answer::Covered { runs } => (format!("is covered by {}:", counted(runs.len(), "run")), holders(runs)),
        Answer::Forbidden { constraints, .. } if constraints.is_empty() => {
            ("is forbidden: plans leave negative values out.".into(), Vec::new())
        }
        Answer::Forbidden { constraints, lacking } => {
            let cite = |Citation { file, line, text }: &Citation| format!("  {file}:{line}: {text}");
            let lack = (!lacking.is_empty()).then(|| format!("The lab has no part with {}.", lacking.join(" or ")));
            ("is forbidden by the model:".into(), constraints.iter().map(cite).chain(lack).collect())
        }
        Answer::Unbuildable { reason } => {
            ("cannot be tested with this lab's parts:".into(), vec![format!("  {reason}")])
        }
        Answer::Missing { reason, swap } => {
            let stuck = || vec!["No swap was found that leaves the pinned machines as they are.".to_owned()];
            let lines = swap.as_ref().map_or_else(stuck, steps);
            ("is possible, but no run holds it:".into(), [vec![format!("  {reason}")], lines].concat())
        }
    };
    std::iter::once(format!("{} {verdict}", worded(values))).chain(details).map(|line| line + "\n").collect()
}

fn holders(runs: &[Holder]) -> Vec<String> {
    let machines = runs.chunk_by(|a, b| a.machine == b.machine).collect_vec();
    let line = |runs: &&[Holder]| {
        format!("  {}: {}", runs[0].machine, first_few(&runs.iter().map(|it| &it.run).collect_vec(), RUNS))
    };
    let rest = machines.len().saturating_sub(MACHINES);
    let more = (rest > 0).then(|| format!("  and runs on {}; --json lists all", counted(rest, "more machine")));
    machines.iter().take(MACHINES).map(line).chain(more).collect()
}

fn steps(swap: &Swap) -> Vec<String> {
    let Swap { machine, moves, lost, gained, .. } = swap;
    let mut lines = vec![if swap.is_new { format!("To cover it, build {machine}:") } else { "To cover it:".into() }];
    lines.extend(moves.iter().map(|step| format!("  {step}")));
    lines.push(format!("  on {machine}, run {}", worded(&swap.software)));
    let dismantled = swap.machines.iter().filter(|(_, parts)| parts.is_empty()).map(|(name, _)| name).join(" and ");
    lines.push(match (swap.machines.is_empty(), dismantled.is_empty()) {
        (true, _) => format!("That costs one more run, of about {} minutes.", swap.minutes),
        (false, is_intact) => {
            let loss = if is_intact { String::new() } else { format!(" and takes {dismantled} apart") };
            let (moves, lost) = (counted(moves.len(), "move"), counted(lost, "tuple"));
            format!("That costs {moves}{loss}. The machines lose {lost} and gain {}.", grouped(gained))
        }
    });
    lines.push("To have every plan cover it, list it under [[require]] in rigplan.toml.".into());
    lines
}
