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
        let mut choice = Choice { chosen: Vec::new(), outcomes: vec![0; suspects.len()] };
        choice.extend(proposals.unique_by(|proposal| proposal.fails_if.clone()).collect());
        self.add_swaps(&mut choice, witness, &suspects);
        choice.chosen
    }

    /// What no machine can decide as it stands takes the failing run again, with one part changed.
    fn add_swaps(&self, choice: &mut Choice, (machine, run): (&Machine, &Run), suspects: &[Vec<Item>]) {
        let held = items(machine, &run.software);
        let is_part = |suspect: &Vec<Item>| suspect.contains(&Item::Machine(&machine.name));
        let part_is_open = suspects.iter().positions(is_part).any(|part| choice.outcomes[part] == choice.outcomes[0]);
        let of_values = suspects.iter().filter(|suspect| !is_part(suspect)).count();
        let swaps = self.rules.iter().flat_map(|rules| rules.swaps(machine, run)).map(|swap| {
            let stays = |item: &Item| held.contains(item) && !swap.lost.contains(item);
            let fails_if =
                suspects.iter().positions(|suspect| !is_part(suspect) && suspect.iter().all(stays)).collect();
            let (machine, software) = (machine.name.clone(), run.software.clone());
            let proposal =
                Proposal { machine, run: None, software, swap: Some((swap.slot.into(), swap.part.into())), fails_if };
            (proposal, swap.lost.is_empty())
        });
        let (alike, unlike): (Vec<_>, Vec<_>) = swaps.partition(|&(_, is_alike)| is_alike);
        choice.extend(
            unlike
                .into_iter()
                .map(|(proposal, _)| proposal)
                .filter(|proposal| proposal.fails_if.len() < of_values)
                .collect(),
        );
        // Only a part of the same kind tells a bad part from a bad kind.
        choice.chosen.extend(alike.into_iter().map(|(proposal, _)| proposal).filter(|_| part_is_open));
    }
}

struct Choice {
    chosen: Vec<Proposal>,
    /// For each suspect, a bit for each chosen run that would fail under it.
    outcomes: Vec<u32>,
}

impl Choice {
    /// Takes each time the run that separates most pairs of suspects.
    fn extend(&mut self, proposals: Vec<Proposal>) {
        while self.chosen.len() < MOST_PROPOSALS {
            let separated = |proposal: &&Proposal| {
                let passing = (0..self.outcomes.len()).filter(|other| !proposal.fails_if.contains(other));
                let pairs = proposal.fails_if.iter().cartesian_product(passing);
                pairs.filter(|&(&a, b)| self.outcomes[a] == self.outcomes[b]).count()
            };
            let Some(best) = proposals.iter().rev().max_by_key(separated).filter(|best| separated(best) > 0) else {
                break;
            };
            best.fails_if.iter().for_each(|&suspect| self.outcomes[suspect] |= 1 << self.chosen.len());
            self.chosen.push(best.clone());
        }
    }
}
