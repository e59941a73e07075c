use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rigplan::Source;
use rigplan::inventory::Part;
use rigplan::model::Value;
use rigplan::plan::{Machine, Parameters, Plan, Run, Values};

use crate::common::assert_says;
use crate::plant::{found, holds, status};

const MODEL: &str = "[System]\nName: app\n[Parameter]\nos (enum): linux, mac, win\nlevel (int): 0, 1, 2, 3\n\
                     cache (boolean): false, true\nsize (int): 0, 1, 2\nmode (int): 0, 1, 2\n\
                     [Constraint]\nos = \"mac\" => level != 3\nnic_chip = \"n0\" => size != 2\n";

fn values(pairs: &[(&str, &str)]) -> Values {
    let typed = |text: &str| serde_json::from_str(text).unwrap_or(Value::Text(text.into()));
    pairs.iter().map(|&(name, value)| (name.to_owned(), typed(value))).collect()
}

fn is_valid(machine: &Machine, software: &Values) -> bool {
    [[("os", "mac"), ("level", "3")], [("nic_chip", "n0"), ("size", "2")]]
        .iter()
        .all(|pair| !holds(machine, software, &values(pair)))
}

/// Random valid runs on machines that take turns with three CPUs and four NICs. Each part has a spare.
pub fn plan(machines: usize, runs: usize) -> Plan {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let mut plan = Plan { format: 1, strength: 2, ..Plan::default() };
    plan.inputs.model = Source::new("app.acts", MODEL);
    let software = ["os", "level", "cache", "size", "mode"];
    plan.parameters = Parameters {
        hardware: vec!["cpu_arch".into(), "nic_chip".into()],
        software: software.map(String::from).into(),
    };
    for number in 0..machines {
        let (arch, chip) = (format!("a{}", number % 3), format!("n{}", number % 4));
        for prefix in ["", "SPARE-"] {
            plan.inputs.inventory.add(Part::new("cpu", format!("{prefix}C{number}")).with("arch", &arch));
            plan.inputs.inventory.add(Part::new("nic", format!("{prefix}N{number}")).with("chip", &chip));
        }
        let parts = [("cpu".into(), format!("C{number}")), ("nic".into(), format!("N{number}"))].into();
        let hardware = values(&[("cpu_arch", &arch), ("nic_chip", &chip)]);
        let mut machine = Machine { name: format!("rig-{number}"), parts, hardware, ..Machine::default() };
        while machine.runs.len() < runs {
            let domains = ["linux mac win", "0 1 2 3", "false true", "0 1 2", "0 1 2"]
                .map(|domain| domain.split(' ').collect_vec());
            let drawn = domains.map(|domain| domain[random.random_range(0..domain.len() as u32) as usize]);
            let software = values(&software.into_iter().zip(drawn).collect_vec());
            if is_valid(&machine, &software) {
                machine.runs.push(Run { id: format!("r{number}-{}", machine.runs.len()), software, ..Run::default() });
            }
        }
        plan.machines.push(machine);
    }
    plan.coverage.covered = pairs(&plan, |_| true);
    plan.coverage.possible = plan.coverage.covered;
    plan
}

/// The pairs of values in the chosen runs, counted the slow way.
pub fn pairs(plan: &Plan, chosen: impl Fn(&str) -> bool) -> u64 {
    let runs = plan.runs().filter(|(_, run)| chosen(&run.id));
    runs.flat_map(|(machine, run)| machine.hardware.iter().chain(&run.software).combinations(2)).unique().count() as u64
}

#[test]
fn planted_faults_come_first() {
    let plan = plan(12, 40);
    assert_eq!(found(&plan, 1, 0.0, 60), 1.0);
    for (faults, flakiness, least) in [(2, 0.0, 0.85), (1, 0.02, 0.85)] {
        let share = found(&plan, faults, flakiness, 60);
        assert!(share >= least, "{faults} faults, flakiness {flakiness}: {share}");
    }
}

#[test]
fn a_suspect_is_counted_against_all_other_runs() {
    let (plan, fault) = (plan(12, 40), values(&[("nic_chip", "n1"), ("os", "win")]));
    let held = plan.runs().filter(|(machine, run)| holds(machine, &run.software, &fault)).count();
    let status = status(&plan, |machine, run| Some(holds(machine, &run.software, &fault)));
    let expected =
        format!("fails in all {held} runs with nic_chip=n1 and os=win, and in none of the other {}", 480 - held);
    assert_eq!(status.failures[0].lines, [expected]);
    assert_eq!(status.suspects[0].values, fault);
}

#[test]
fn two_faults_that_share_a_value_are_both_found() {
    let (plan, faults) =
        (plan(12, 40), [values(&[("os", "win"), ("level", "1")]), values(&[("os", "win"), ("mode", "2")])]);
    let status = status(&plan, |machine, run| Some(faults.iter().any(|fault| holds(machine, &run.software, fault))));
    assert!(
        faults.iter().all(|fault| status.suspects[..2].iter().any(|suspect| suspect.values == *fault)),
        "{:?}",
        status.suspects
    );
}

#[test]
fn a_fault_that_strikes_half_the_time_is_found() {
    let (plan, fault, mut random) =
        (plan(12, 40), values(&[("level", "2"), ("cache", "true")]), Pcg64Mcg::seed_from_u64(0));
    let status = status(&plan, |machine, run| Some(holds(machine, &run.software, &fault) && random.random_bool(0.5)));
    assert_eq!(status.suspects[0].values, fault);
}

#[test]
fn random_failures_accuse_nothing() {
    let plan = plan(12, 40);
    let accusing = (0..30).filter(|&seed| {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        !status(&plan, |_, _| Some(random.random_bool([0.02, 0.1, 0.5][seed as usize % 3]))).suspects.is_empty()
    });
    assert!(accusing.count() <= 1);
    let everywhere = status(&plan, |_, _| Some(true));
    assert!(everywhere.suspects.is_empty());
    assert_says(&everywhere.failures[0].lines[0], &["all 480 runs", "no values stand out"]);
}

#[test]
fn a_part_is_blamed_when_its_twin_passes() {
    let status = status(&plan(24, 10), |machine, _| Some(machine.name == "rig-5"));
    assert_eq!(status.suspects[0].machine.as_deref(), Some("rig-5"));
    assert_says(
        &status.failures[0].lines.join("\n"),
        &["all 10 runs on rig-5", "may be bad: C5, N5", "with SPARE-N1 as its nic"],
    );
}

#[test]
fn a_part_is_a_rival_when_its_machine_has_no_twin() {
    let status = status(&plan(12, 10), |machine, _| Some(machine.name == "rig-5"));
    assert_eq!(status.suspects[0].name, "cpu_arch=a2 and nic_chip=n1");
    assert_says(
        &status.failures[0].lines.join("\n"),
        &["one bad physical part explains it as well", "with SPARE-C11 as its cpu"],
    );
}

#[test]
fn deciding_runs_are_valid_and_tell_suspects_apart() {
    let plan = plan(6, 4);
    for (_, failing) in plan.runs() {
        let status = status(&plan, |_, run| Some(run.id == failing.id));
        let cause = &status.failures[0].causes[0];
        assert!(cause.suspects.len() > 1 && !cause.deciding_runs.is_empty());
        for proposal in cause.deciding_runs.iter().filter(|proposal| proposal.swap.is_none()) {
            let machine = plan.machines.iter().find(|machine| machine.name == proposal.machine).unwrap();
            assert!(is_valid(machine, &proposal.software));
            let failing = cause.suspects.iter().positions(|suspect| {
                holds(machine, &proposal.software, &suspect.values)
                    && suspect.machine.as_ref().is_none_or(|name| *name == machine.name)
            });
            assert_eq!(failing.collect_vec(), proposal.fails_if);
            assert!((1..cause.suspects.len()).contains(&proposal.fails_if.len()));
        }
    }
}

#[test]
fn a_planned_run_decides_where_one_can() {
    let (plan, win, zero) = (plan(12, 40), values(&[("os", "win")]), values(&[("mode", "0")]));
    let status = status(&plan, |machine, run| {
        let fails = holds(machine, &run.software, &win);
        (fails == holds(machine, &run.software, &zero)).then_some(fails)
    });
    assert_says(&status.failures[0].lines.join("\n"), &["os=win", "cannot tell this apart from: mode=0", "(run r"]);
    assert_eq!(status.failures[0].causes[0].deciding_runs.len(), 1);
}

#[test]
fn parts_that_always_go_together_are_told_apart_by_a_swap() {
    let status = status(&plan(3, 10), |machine, _| Some(machine.name == "rig-1"));
    let cause = &status.failures[0].causes[0];
    assert_eq!(
        cause.suspects.iter().map(|suspect| &suspect.name).collect_vec(),
        ["cpu_arch=a1", "nic_chip=n1", "a part of rig-1"]
    );
    let first = &cause.deciding_runs[0];
    assert_eq!((first.swap.clone(), &first.fails_if), (Some(("cpu".into(), "SPARE-C0".into())), &vec![1]));
}
