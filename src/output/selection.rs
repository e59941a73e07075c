//! A share of a plan's runs, for a pipeline that makes only those.

use crate::plan::{Plan, Run};

/// Keeps the runs that `wanted` accepts, in the plan's order, and the machines that have any.
///
/// Setups and times are brought up to date. Coverage is not: it still describes the whole plan.
pub fn retain_runs(plan: &mut Plan, mut wanted: impl FnMut(&Run) -> bool) {
    let setup_minutes = |runs: &[Run]| -> f64 {
        runs.iter().flat_map(|run| &run.setup).filter_map(|name| plan.setup_minutes.get(name)).sum()
    };
    for machine in &mut plan.machines {
        machine.runs.retain(&mut wanted);
        for index in 0..machine.runs.len() {
            let value = |index: usize, name: &String| machine.runs[index].software.get(name);
            let changes = |name: &&String| index == 0 || value(index - 1, name) != value(index, name);
            machine.runs[index].setup = plan.setup_minutes.keys().filter(changes).cloned().collect();
        }
        machine.minutes = machine.runs.len() as f64 * plan.run_minutes + setup_minutes(&machine.runs);
    }
    plan.machines.retain(|machine| !machine.runs.is_empty());
    plan.hours = plan.machines.iter().map(|machine| machine.minutes / 60.0).fold(0.0, f64::max);
}
