//! Counts the missing tuples by cause, one family of hardware values at a time.
//!
//! In a family, the classes of the plan's machines allow some software tuples, those of the shelf's
//! machines some more, and those of all buildable machines the rest. Each step is a cause.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::examples::{self, Family};
use super::survey::Survey;
use crate::model::{Cell, Row};
use crate::plan::Method;
use crate::plan::space::Families;

/// The sets of slots that are a cause of their own. The smaller ones share one.
const MOST_SLOT_SETS: usize = 5;

const ADVISE: &str = "`rigplan advise` says which parts to buy, and `rigplan explain` which to swap.";

/// Missing tuples that have one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Cause {
    /// The reason, for programs.
    pub kind: CauseKind,
    /// For [`CauseKind::Parts`], the slots whose values never meet. Empty for the sets that are too small to list.
    pub slots: Vec<String>,
    /// How many tuples are missing for it.
    pub tuples: u64,
    /// The reason, as a sentence.
    pub summary: String,
    /// A few possible combinations that no run holds, each as `a=x, b=y`.
    pub examples: Vec<String>,
    /// What to do about it.
    pub help: String,
}

/// Why a possible tuple is missing. The first that applies is its cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CauseKind {
    /// A machine of the plan could run it.
    Runs,
    /// Spare parts make a machine that could run it.
    Machines,
    /// Machines of the plan have its hardware values, but the model rules out its software values on each.
    Constraints,
    /// No machine of the plan has its hardware values together.
    Parts,
}

#[derive(Default)]
struct Share {
    tuples: u64,
    /// The few families that show it best: the shortest, then the heaviest.
    families: Vec<(usize, Reverse<u64>, Family)>,
}

impl Share {
    fn add(&mut self, tuples: u64, columns: &[usize], cells: &[Cell]) {
        self.tuples += tuples;
        let last = self.families.get(examples::MOST - 1);
        if last.is_none_or(|last| (columns.len(), Reverse(tuples)) < (last.0, last.1)) {
            let family = columns.iter().map(|&column| (column, cells[column])).collect();
            self.absorb(Share { tuples: 0, families: vec![(columns.len(), Reverse(tuples), family)] });
        }
    }

    fn absorb(&mut self, other: Share) {
        self.tuples += other.tuples;
        let all = self.families.drain(..).chain(other.families).sorted();
        self.families = all.unique_by(|it| it.2.clone()).take(examples::MOST).collect();
    }
}

/// Shares by kind and slots.
type Shares = BTreeMap<(CauseKind, Vec<usize>), Share>;

/// The causes, largest first, given how many tuples the runs hold.
pub(super) fn causes(survey: &Survey, covered: u64) -> Vec<Cause> {
    let (space, holders) = (survey.space, Holders::new(survey));
    let start = || Counter {
        survey,
        holders: &holders,
        buildable: Families::new(space),
        spare: (!survey.shelf.diagram.is_empty()).then(|| Families::over(space, &survey.shelf.diagram)),
        weights: FxHashMap::default(),
    };
    let counted: Vec<_> = space.worth.subsets().par_iter().map_init(start, |counter, it| counter.count(it)).collect();
    let mut shares = Shares::new();
    counted.into_iter().flatten().for_each(|(key, share)| shares.entry(key).or_default().absorb(share));
    shares.entry((CauseKind::Runs, Vec::new())).or_default().tuples = space.covered(&survey.builds) - covered;
    shares.retain(|_, share| share.tuples > 0);

    let sets = shares.iter().filter(|(key, _)| key.0 == CauseKind::Parts).sorted_by_key(|it| Reverse(it.1.tuples));
    let small = sets.skip(MOST_SLOT_SETS).map(|(key, _)| key.clone()).collect_vec();
    for key in small.iter().filter(|_| small.len() > 1) {
        let share = shares.remove(key).unwrap_or_default();
        shares.entry((CauseKind::Parts, Vec::new())).or_default().absorb(share);
    }
    let causes = shares.into_iter().map(|((kind, slots), share)| cause(survey, kind, &slots, share));
    causes.sorted_by_key(|cause| Reverse(cause.tuples)).collect()
}

/// Which of the plan's machines have what.
struct Holders {
    classes: Vec<u32>,
    /// For each hardware column and cell, the machines that have it.
    machines: Vec<Vec<FixedBitSet>>,
}

impl Holders {
    fn new(survey: &Survey) -> Holders {
        let (space, none) = (survey.space, FixedBitSet::with_capacity(survey.builds.len()));
        let mut machines = space.hardware.iter().map(|it| vec![none.clone(); it.parameter.values.len()]).collect_vec();
        for (machine, build) in survey.builds.iter().enumerate() {
            machines.iter_mut().zip(space.cells_of(build)).for_each(|(sets, it)| sets[usize::from(it)].insert(machine));
        }
        Holders { classes: survey.builds.iter().filter_map(|it| Some(space.class_of(it)? as u32)).collect(), machines }
    }

    /// Makes `found` the machines that have these cells in `columns`.
    fn find(&self, columns: &[usize], cells: &[Cell], found: &mut FixedBitSet) {
        found.insert_range(..);
        columns.iter().for_each(|&column| found.intersect_with(&self.machines[column][usize::from(cells[column])]));
    }
}

struct Counter<'a> {
    survey: &'a Survey<'a>,
    holders: &'a Holders,
    buildable: Families<'a>,
    spare: Option<Families<'a>>,
    /// For a set of classes of `buildable` and a number of hardware values, the tuples that they allow.
    weights: FxHashMap<(usize, usize), u64>,
}

impl Counter<'_> {
    /// The shares of the tuples that have exactly these hardware columns, but for those that lack only a run.
    fn count(&mut self, columns: &[usize]) -> Shares {
        let (space, holders, size) = (self.survey.space, self.holders, columns.len());
        let key = |cells: &[Cell]| columns.iter().map(|&column| cells[column]).collect::<Row>();
        let mut on_shelf = FxHashMap::default();
        if let Some(spare) = &mut self.spare {
            spare.each(columns, |cells, (_, classes)| _ = on_shelf.insert(key(cells), classes.to_vec()));
        }
        // A missing family is put down to the fewest slots, and then columns, whose values no machine has together.
        let slots =
            |columns: &[usize]| columns.iter().map(|&it| space.hardware[it].slot).sorted().dedup().collect_vec();
        let cores = columns.iter().copied().powerset().sorted_by_cached_key(|core| slots(core).len());
        let mut cores = cores.map(|core| (core, Share::default())).collect_vec();
        let (mut unbuilt, mut constrained) = (Share::default(), Share::default());
        let (mut found, mut classes) = (FixedBitSet::with_capacity(holders.classes.len()), Vec::new());
        self.buildable.each(columns, |cells, (set, all)| {
            let possible = *self.weights.entry((set, size)).or_insert_with(|| space.worth.of(size, all) as u64);
            holders.find(columns, cells, &mut found);
            classes.clear();
            classes.extend(found.ones().map(|machine| holders.classes[machine]));
            let (is_built, mut reached) = (!classes.is_empty(), 0);
            if is_built {
                reached = space.worth.of(size, &classes) as u64;
            }
            if reached < possible
                && !on_shelf.is_empty()
                && let Some(more) = on_shelf.get(&key(cells))
            {
                classes.extend(more);
                let planned = std::mem::replace(&mut reached, space.worth.of(size, &classes) as u64);
                (reached > planned).then(|| unbuilt.add(reached - planned, columns, cells));
            }
            let is_absent = |(core, _): &&mut (Vec<usize>, Share)| {
                holders.find(core, cells, &mut found);
                found.is_clear()
            };
            if reached < possible && is_built {
                constrained.add(possible - reached, columns, cells);
            } else if reached < possible
                && let Some((core, share)) = cores.iter_mut().find(is_absent)
            {
                share.add(possible - reached, core, cells);
            }
        });
        let mut shares = Shares::from([
            ((CauseKind::Machines, Vec::new()), unbuilt),
            ((CauseKind::Constraints, Vec::new()), constrained),
        ]);
        for (core, share) in cores {
            shares.entry((CauseKind::Parts, slots(&core))).or_default().absorb(share);
        }
        shares
    }
}

fn cause(survey: &Survey, kind: CauseKind, slots: &[usize], share: Share) -> Cause {
    let slots = slots.iter().map(|&slot| survey.space.lab.slots[slot].name.clone()).collect_vec();
    let (summary, help) = words(survey, kind, &slots);
    let families = share.families.into_iter().map(|it| it.2).collect_vec();
    Cause { kind, slots, tuples: share.tuples, summary, examples: examples::of(survey, kind, families), help }
}

/// The summary of a cause, and what to do about it.
fn words(survey: &Survey, kind: CauseKind, slots: &[String]) -> (String, String) {
    let scarce = |what: String| {
        (format!("No machine has {what}, and spare parts make none that could run them."), ADVISE.into())
    };
    let raise = || "Raise that limit, and plan again.".to_owned();
    match (kind, slots) {
        (CauseKind::Runs, _) => match survey.run_budgets() {
            Some(budgets) => (format!("The machines could run them, but no run is left within {budgets}."), raise()),
            None => ("The machines could run them, but no valid run does.".into(), "Make the plan again.".into()),
        },
        (CauseKind::Machines, _) => match survey.machine_limit() {
            Some(limit) => (format!("Spare parts make a machine for them, but {limit} rules it out."), raise()),
            None => {
                let is_ranked = survey.plan.inputs.options.method == Method::Ranked;
                let help = if is_ranked { "Plan without `--method ranked`." } else { "Plan again with more effort." };
                ("Spare parts make a machine for them, but the plan does not build it.".into(), help.into())
            }
        },
        (CauseKind::Constraints, _) => {
            let summary = "Machines have the hardware values, but the model rules out the software values on each.";
            (summary.into(), ADVISE.into())
        }
        (CauseKind::Parts, []) => scarce("their values of other slots together".into()),
        (CauseKind::Parts, [slot]) => scarce(format!("their {slot} values")),
        (CauseKind::Parts, [first @ .., last]) => {
            scarce(format!("their {} and {last} values together", first.join(", ")))
        }
    }
}
