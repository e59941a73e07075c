//! Builds machines one after another, the best rated first.

use itertools::Itertools;
use rand_pcg::Pcg64Mcg;

use super::floor::NONE;
use super::rating::{Candidate, Rating};
use super::score::Score;
use super::trial::Trial;

/// How many random candidates compete for each machine.
const SAMPLES: usize = 32;

pub struct Builder<'a, 'b> {
    trial: &'b mut Trial<'a>,
    rating: &'b dyn Rating,
    /// It stays empty, to rate machines alone.
    empty: Score<'a>,
}

impl<'a, 'b> Builder<'a, 'b> {
    pub fn new(trial: &'b mut Trial<'a>, rating: &'b dyn Rating) -> Self {
        Builder { empty: Score::new(&trial.terms.scale), trial, rating }
    }

    /// Builds a machine for each required combination that needs one, as far as spare parts go.
    pub fn meet_requirements(&mut self, rng: &mut Pcg64Mcg) {
        let space = self.trial.floor.space;
        for (at, (tuple, classes)) in self.trial.terms.required.iter().enumerate() {
            let suits = |slot, sort| space.suits(tuple, slot, sort).then_some(0);
            if self.trial.holders[at] == 0
                && let Some(machine) = self.trial.vacant()
                && let Some(sorts) = self.trial.floor.find(suits, 0, |class| classes[class], rng)
            {
                let is_whole = self.trial.floor.realise_free(machine, &sorts);
                self.trial.keep_if(|_, _| is_whole);
            }
        }
    }

    /// Each time builds the best of a few random machines that spare parts make.
    pub fn add_sampled(&mut self, rng: &mut Pcg64Mcg) {
        while let Some(machine) = self.trial.vacant() {
            let mut best = (0.0, Vec::new());
            for _ in 0..SAMPLES {
                let Some(sorts) = self.trial.floor.find(|_, _| Some(0), 0, |_| true, rng) else { break };
                self.trial.floor.realise_free(machine, &sorts);
                let units = self.trial.floor.machine(machine).to_vec();
                self.trial.undo();
                let rate = self.rate(machine, &units);
                if rate > best.0 {
                    best = (rate, units);
                }
            }
            if best.1.is_empty() || !self.build(machine, &best.1) {
                break;
            }
        }
    }

    /// Rates each candidate once, and builds them best first, skipping any whose part is gone.
    pub fn add_ranked(&mut self, candidates: &[Vec<usize>]) {
        let Some(vacant) = self.trial.vacant() else { return };
        let rated = candidates.iter().map(|units| (self.rate(vacant, units), units)).filter(|it| it.0 > 0.0);
        for (_, units) in rated.sorted_by(|a, b| b.0.total_cmp(&a.0)) {
            if let Some(machine) = self.trial.vacant().filter(|_| self.are_free(units)) {
                self.build(machine, units);
            }
        }
    }

    /// Builds this very machine, if its parts are free and the limits allow.
    pub fn add(&mut self, build: &[Option<usize>]) {
        let floor = &self.trial.floor;
        let units = build.iter().enumerate().map(|(slot, unit)| unit.unwrap_or(floor.emptiness(slot))).collect_vec();
        if let Some(machine) =
            self.trial.vacant().filter(|_| floor.space.class_of(build).is_some() && self.are_free(&units))
        {
            self.build(machine, &units);
        }
    }

    fn are_free(&self, units: &[usize]) -> bool {
        units.iter().all(|&unit| unit != NONE && self.trial.floor.owner(unit).is_none())
    }

    fn build(&mut self, machine: usize, units: &[usize]) -> bool {
        self.trial.floor.lay_out(machine, units);
        self.trial.keep_if(|_, _| true)
    }

    /// The rating of `units` as the vacant `machine`, or 0 if they may not be built.
    fn rate(&mut self, machine: usize, units: &[usize]) -> f64 {
        if !self.are_free(units) {
            return 0.0;
        }
        self.trial.floor.lay_out(machine, units);
        let (space, build, tried) = (self.trial.floor.space, self.trial.floor.build(machine), self.trial.try_out());
        self.trial.undo();
        let (Some(merit), Some(class)) = (tried, space.class_of(&build)) else { return 0.0 };
        let alone = self.empty.change(None, Some((&space.sorts.of_machine(&build), class)));
        self.empty.undo();
        self.rating.rate(&Candidate { adds: merit.worth - self.trial.merit.worth, alone, space, build: &build })
    }
}
