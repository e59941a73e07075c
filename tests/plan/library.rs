//! The planner as a library.

use itertools::Itertools;
use rigplan::model::Value;
use rigplan::plan::{Candidate, Experience, Options, Plan, Planner, Rating};

use crate::brute_force::Unshrunk;
use crate::lab::lab;

fn plan(planner: Planner) -> Plan {
    let lab = lab("");
    Planner { generator: &Unshrunk, ..planner }.plan(&lab.path("lab"), &lab.path("app.acts")).unwrap()
}

#[test]
fn a_rating_of_ones_own_chooses_the_machines() {
    struct OnlyX;
    impl Rating for OnlyX {
        fn rate(&self, candidate: &Candidate) -> f64 {
            if candidate.attribute("CpuArch") == Some(&Value::Text("x".into())) { candidate.adds } else { 0.0 }
        }
    }
    let plan = plan(Planner { rating: Some(&OnlyX), ..Planner::default() });
    assert_eq!(plan.machines.iter().map(|machine| &*machine.parts["cpu"]).sorted().collect_vec(), ["C1", "C4"]);
}

#[test]
fn results_set_the_minutes_and_put_failing_combinations_first_in_whole_groups() {
    let failing = [("Os", Value::Text("linux".into())), ("Proxy", Value::Boolean(false))];
    let gone = [("Gone".to_owned(), Value::Integer(1))].into();
    let run_first = vec![gone, failing.iter().map(|(name, value)| (name.to_string(), value.clone())).collect()];
    let options = Options { strength: Some(3), setup_minutes: [("Os".to_owned(), 40.0)].into(), ..Options::default() };
    let plan =
        plan(Planner { options, experience: Experience { run_minutes: Some(3.0), run_first }, ..Planner::default() });
    for machine in &plan.machines {
        let fails = machine.runs.iter().map(|run| failing.iter().all(|(name, value)| run.software[*name] == *value));
        assert!(fails.clone().rev().is_sorted() && fails.clone().contains(&true));
        assert!(machine.runs.iter().map(|run| &run.software["Os"]).dedup().all_unique());
        assert_eq!(machine.minutes, (3 * machine.runs.len() + 40 * machine.setup_groups().count()) as f64);
    }
}
