//! Builds the [`Diagram`] from the top, one slot at a time.
//!
//! A node is a pair of states: which sorts still fit, and what is left of the conditions. Each half
//! has few states, and takes each step once.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::diagram::{Diagram, Edge};
use super::rewrite::{FALSE, given};
use super::{Hardware, Sorts};
use crate::model::{BLANK, Condition};
use crate::words::grouped;
use crate::{Mistake, Result};

/// The most edges of a diagram, which take eight bytes each.
const MOST_EDGES: usize = 20_000_000;

/// The most ways in which machines can differ in the runs that they allow.
const MOST_CLASSES: usize = 20_000;

type Numbered<T> = IndexSet<T, FxBuildHasher>;

/// What the slots that are filled mean for the fit of the rest.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Fit {
    open: FixedBitSet,
    /// The chosen sorts that may still run out, lack their host, or be one.
    chosen: Vec<usize>,
}

/// The conditions that are left, numbered, and the sets of them that nodes have.
struct Rests<'a> {
    sizes: &'a [usize],
    conditions: Numbered<Condition>,
    sets: Numbered<Vec<u32>>,
}

/// Every machine whose parts fit, and for which none of `conditions` is false outright.
/// Also gives, for each class, what is left of them.
pub fn compile(
    sorts: &Sorts,
    hardware: &[Hardware],
    sizes: &[usize],
    conditions: &[Condition],
) -> Result<(Diagram, Vec<Vec<Condition>>)> {
    let order = order(sorts);
    let mut rests = Rests { sizes, conditions: Numbered::default(), sets: Numbered::default() };
    let root = conditions.iter().map(|condition| rests.number(condition.clone())).sorted().dedup().collect();
    rests.sets.insert(root);
    let everything = Fit { open: (0..sorts.all.len()).collect(), chosen: Vec::new() };
    let mut fits = Numbered::from_iter([everything]);
    let (mut nodes, mut levels, mut edges) = (Numbered::from_iter([(0, 0)]), Vec::new(), 0);
    for (level, &slot) in order.iter().enumerate() {
        let fit_steps;
        (fit_steps, fits) = step_fits(sorts, &fits, &order[level..])?;
        let (mut next, mut rest_steps) = (Numbered::default(), RestSteps::default());
        let mut layer: Vec<Vec<Edge>> = Vec::new();
        for &(fit, rest) in &nodes {
            let edge = |&(sort, fit): &(usize, usize)| {
                let rest = rest_steps.step(&mut rests, rest, sort, || cells(sorts, hardware, sizes, slot, sort))?;
                Some(Edge { sort: sort as u32, to: next.insert_full((fit, rest)).0 as u32 })
            };
            edges += layer.push_mut(fit_steps[fit].iter().filter_map(edge).collect()).len();
            check_size(edges, MOST_EDGES, "the parts combine in too many ways")?;
        }
        levels.push(layer);
        nodes = next;
    }
    check_size(nodes.len(), MOST_CLASSES, "the constraints tell too many kinds of machine apart")?;
    let left = |&(_, rest): &(usize, usize)| rests.sets[rest].iter().map(|&at| rests.conditions[at as usize].clone());
    Ok((Diagram { order, levels }, nodes.iter().map(|node| left(node).collect()).collect()))
}

fn check_size(size: usize, most: usize, cause: &str) -> Result<()> {
    let help = "let constraints and rules name fewer attributes, or use fewer slots of one kind";
    (size <= most).ok_or_else(|| Mistake::new(format_args!("{cause}: over {}", grouped(most))).help(help).into())
}

/// The slots, those first whose part leaves the least choice for the others. Slots of one kind stay together.
fn order(sorts: &Sorts) -> Vec<usize> {
    let kind = |slot: usize| sorts.choices[slot].first().map_or(slot, |&sort| sorts.all[sort].slot);
    let share = |a: &[usize], b: &[usize]| {
        let fitting: usize = a.iter().map(|&sort| b.iter().filter(|&&other| sorts.fits[sort][other]).count()).sum();
        fitting as f64 / (a.len() * b.len()).max(1) as f64
    };
    let slots = 0..sorts.choices.len();
    let freedom = |slot: usize| -> f64 {
        let others = slots.clone().filter(|&other| kind(other) != slot);
        others.map(|other| 1.0 - share(&sorts.choices[slot], &sorts.choices[other])).sum()
    };
    let strictness = slots.clone().map(freedom).collect_vec();
    slots.sorted_by(|&a, &b| strictness[kind(b)].total_cmp(&strictness[kind(a)])).collect()
}

/// For each state, the sorts that the first of `slots` may take, each with the state that follows.
#[expect(clippy::type_complexity, reason = "steps and the states that they reach")]
fn step_fits(
    sorts: &Sorts,
    fits: &Numbered<Fit>,
    slots: &[usize],
) -> Result<(Vec<Vec<(usize, usize)>>, Numbered<Fit>)> {
    let mut later = vec![0; sorts.all.len()];
    slots[1..].iter().flat_map(|&slot| &sorts.choices[slot]).for_each(|&sort| later[sort] += 1);
    let mut open = FixedBitSet::with_capacity(sorts.all.len());
    open.extend(later.iter().positions(|&count| count > 0));
    let sought: FixedBitSet = sorts.all.iter().filter(|sort| sort.seeks_host).filter_map(|sort| sort.host).collect();
    let follow = |fit: &Fit, sort: usize| {
        let mut chosen = fit.chosen.iter().copied().chain([sort]).sorted().collect_vec();
        let counts = chosen.iter().copied().counts();
        let is_hosted = |sort: usize| sorts.all[sort].host.is_none_or(|host| counts.contains_key(&host));
        let may_host = |sort: usize| sorts.all[sort].host.is_some_and(|host| later[host] > 0);
        let stranded = |&sort: &usize| sorts.all[sort].seeks_host && !is_hosted(sort) && !may_host(sort);
        if counts[&sort] > sorts.all[sort].per_machine || chosen.iter().any(stranded) {
            return None;
        }
        let scarce = |sort: usize| counts[&sort] + later[sort] > sorts.all[sort].per_machine;
        let linked = |sort: usize| slots.len() > 1 && (sorts.all[sort].seeks_host || sought.contains(sort));
        chosen.retain(|&sort| scarce(sort) || linked(sort));
        let mut next = Fit { open: open.clone(), chosen };
        next.open.intersect_with(&fit.open);
        next.open.intersect_with(&sorts.fits[sort]);
        Some(next)
    };
    let (mut steps, mut next, mut size) = (Vec::new(), Numbered::default(), 0);
    for fit in fits {
        let allowed = sorts.choices[slots[0]].iter().filter(|&&sort| fit.open[sort]);
        let step = |&sort: &usize| Some((sort, next.insert_full(follow(fit, sort)?).0));
        size += steps.push_mut(allowed.filter_map(step).collect_vec()).len();
        check_size(size + next.len() * (16 + open.len() / 64), MOST_EDGES, "the parts combine in too many ways")?;
    }
    Ok((steps, next))
}

/// A row that has only what `sort` gives in `slot`.
fn cells(sorts: &Sorts, hardware: &[Hardware], sizes: &[usize], slot: usize, sort: usize) -> Vec<u16> {
    let is_set = |column: usize| hardware.get(column).is_some_and(|hardware| hardware.slot == slot);
    (0..sizes.len()).map(|column| if is_set(column) { sorts.cells[column][sort] } else { BLANK }).collect()
}

impl Rests<'_> {
    fn number(&mut self, condition: Condition) -> u32 {
        self.conditions.insert_full(condition).0 as u32
    }

    /// The conditions that are left of one, unless it has become false.
    fn left_of(&mut self, condition: u32, row: &[u16]) -> Option<Vec<u32>> {
        match given(&self.conditions[condition as usize], row, self.sizes) {
            Condition::All(parts) => Some(parts.into_iter().map(|part| self.number(part)).collect()),
            rest => (rest != FALSE).then(|| vec![self.number(rest)]),
        }
    }
}

/// The steps that sets, and single conditions, have taken in one slot.
#[derive(Default)]
struct RestSteps {
    sets: FxHashMap<(usize, usize), Option<usize>>,
    conditions: FxHashMap<(u32, usize), Option<Vec<u32>>>,
}

impl RestSteps {
    fn step(&mut self, rests: &mut Rests, set: usize, sort: usize, row: impl Fn() -> Vec<u16>) -> Option<usize> {
        *self.sets.entry((set, sort)).or_insert_with(|| {
            let mut left = Vec::new();
            for condition in rests.sets[set].clone() {
                let step = self.conditions.entry((condition, sort));
                left.extend(step.or_insert_with(|| rests.left_of(condition, &row())).as_ref()?);
            }
            Some(rests.sets.insert_full(left.into_iter().sorted().dedup().collect()).0)
        })
    }
}
