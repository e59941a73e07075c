//! Proposes the few valid runs that would tell suspects apart.

use itertools::Itertools;

use super::explain::items;
use super::failure::Proposal;
use super::trials::{Rules, Trial};
use crate::history::suspects::{Fault, Finding, Item, Table};
use crate::plan::{Machine, Plan, Run};

const MOST_PROPOSALS: usize = 5;

pub struct Decider<'a> {
    runs: Vec<(&'a Machine, &'a Run)>,
    /// `None` if the plan's inputs cannot be read; only its own runs are known to be valid then.
    rules: Option<Rules<'a>>,
}

impl<'a> Decider<'a> {
    pub fn new(plan: &'a Plan) -> Decider<'a> {
        Decider { runs: plan.runs().collect(), rules: Rules::read(plan) }
    }

    pub fn propose(&self, table: &Table, finding: &Finding, fault: &Fault) -> Vec<Proposal> {
        let named = |items: &[usize]| items.iter().map(|&item| table.item(item)).collect_vec();
        let suspects = fault.candidates.iter().map(|candidate| named(&candidate.items)).collect_vec();
        let others = finding.faults.iter().flatten().filter(|other| !std::ptr::eq(*other, fault));
        let others = others.map(|other| named(&other.candidates[0].items)).collect_vec();
        let failing = table.holding(&fault.candidates[0].items, &finding.pattern.failed);
        let Some(witness) = failing.minimum().map(|run| self.runs[run]) else { return Vec::new() };

        let unrun = finding.pattern.ran.zeroes().map(|run| self.runs[run]);
        let planned = unrun.map(|(machine, run)| Trial { machine, run: Some(&run.id), software: run.software.clone() });
        let variants = self.rules.iter().flat_map(|rules| rules.variants(witness, &suspects));
        let proposals = planned.chain(variants).filter_map(|trial| {
            let held = items(trial.machine, &trial.software);
            let holds = |suspect: &Vec<Item>| suspect.iter().all(|item| held.contains(item));
            // A run that another fault takes down would say nothing.
            let fails_if = (!others.iter().any(holds)).then(|| suspects.iter().positions(holds).collect())?;
            let (machine, run) = (trial.machine.name.clone(), trial.run.map(str::to_owned));
            Some(Proposal { machine, run, software: trial.software, swap: None, fails_if })
        });
        let (mut chosen, alike) =
            choose(proposals.unique_by(|proposal| proposal.fails_if.clone()).collect(), suspects.len());
        // No machine as it stands tells a bad part from its kind; a spare of the same kind does.
        let is_part = |suspect: usize| table.has_machine(&fault.candidates[suspect].items);
        if let Some(rules) = &self.rules
            && (0..suspects.len()).any(|suspect| is_part(suspect) && alike[suspect] == alike[0])
        {
            let (machine, run) = witness;
            let fails_if = (0..suspects.len()).filter(|&suspect| !is_part(suspect)).collect_vec();
            let repeat = Proposal {
                machine: machine.name.clone(),
                run: None,
                software: run.software.clone(),
                swap: None,
                fails_if,
            };
            chosen.extend(rules.swaps(machine).into_iter().map(|swap| Proposal { swap: Some(swap), ..repeat.clone() }));
        }
        chosen
    }
}

/// Takes each time the run that separates most pairs of suspects. Also gives each suspect's outcomes, as bits.
fn choose(proposals: Vec<Proposal>, suspects: usize) -> (Vec<Proposal>, Vec<u32>) {
    let (mut chosen, mut outcomes) = (Vec::new(), vec![0; suspects]);
    while chosen.len() < MOST_PROPOSALS {
        let separated = |proposal: &&Proposal| {
            let pairs = proposal
                .fails_if
                .iter()
                .cartesian_product((0..suspects).filter(|other| !proposal.fails_if.contains(other)));
            pairs.filter(|&(&a, b)| outcomes[a] == outcomes[b]).count()
        };
        let Some(best) = proposals.iter().rev().max_by_key(separated).filter(|best| separated(best) > 0) else { break };
        best.fails_if.iter().for_each(|&suspect| outcomes[suspect] |= 1 << chosen.len());
        chosen.push(best.clone());
    }
    (chosen, outcomes)
}
