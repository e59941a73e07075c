//! What the units that a plan leaves over can still make.

use std::collections::HashSet;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::diagram::Edge;
use super::{Build, Diagram, Space};
use crate::suite::Tuple;

/// The units that no machine has.
pub struct Shelf<'a> {
    space: &'a Space<'a>,
    /// For each sort, how many of its units are spare.
    pub spares: Vec<usize>,
    /// The machines that spare units make.
    pub diagram: Diagram,
}

impl<'a> Shelf<'a> {
    pub fn new(space: &'a Space<'a>, builds: &[Build]) -> Shelf<'a> {
        let used: HashSet<usize> = builds.iter().flatten().flatten().copied().collect();
        let spare = |units: &[usize]| match units {
            [] => usize::MAX,
            units => units.iter().filter(|unit| !used.contains(unit)).count(),
        };
        let spares = space.sorts.all.iter().map(|sort| spare(&sort.units)).collect_vec();
        Shelf { space, diagram: within_stock(space, &spares), spares }
    }

    /// Whether spare units make a machine on which a valid run holds `tuple`.
    pub fn can_hold(&self, tuple: &Tuple) -> bool {
        let classes = self.space.classes.allowing(tuple);
        self.space.find_in(&self.diagram, tuple, &|class| classes[class], 0).is_some()
    }

    /// For each sort, the fewest slots of a machine with it that no spare unit fills. None if no machine has it.
    pub fn lacks(&self) -> Vec<Option<Vec<usize>>> {
        let Diagram { order, levels } = &self.space.diagram;
        // A set of levels, as bits. Those past the last bit share it, which only shortens a message.
        let short = |level: usize, edge: &Edge| u64::from(self.spares[edge.sort as usize] == 0) << level.min(63);
        let fewer = |best: &mut u64, set: u64| *best = std::cmp::min_by_key(*best, set, |set| set.count_ones());
        let mut above = levels.iter().map(|nodes| vec![u64::MAX; nodes.len()]).collect_vec();
        above[0].fill(0);
        for (level, nodes) in levels.iter().enumerate().take(levels.len() - 1) {
            for (node, edge) in nodes.iter().enumerate().flat_map(|(at, edges)| edges.iter().map(move |it| (at, it))) {
                let set = above[level][node] | short(level, edge);
                fewer(&mut above[level + 1][edge.to as usize], set);
            }
        }
        let (mut best, mut below) = (vec![u64::MAX; self.spares.len()], vec![0; self.space.classes.alive.len()]);
        for (level, nodes) in levels.iter().enumerate().rev() {
            let mut own = vec![u64::MAX; nodes.len()];
            for (node, edge) in nodes.iter().enumerate().flat_map(|(at, edges)| edges.iter().map(move |it| (at, it))) {
                let set = short(level, edge) | below[edge.to as usize];
                fewer(&mut own[node], set);
                fewer(&mut best[edge.sort as usize], set | above[level][node]);
            }
            below = own;
        }
        let slots = |set: u64| order.iter().take(64).enumerate().filter(move |(level, _)| set >> level & 1 == 1);
        best.into_iter().map(|set| (set != u64::MAX).then(|| slots(set).map(|it| *it.1).sorted().collect())).collect()
    }
}

/// The paths that take no more of any sort than there is in `stock`.
fn within_stock(space: &Space, stock: &[usize]) -> Diagram {
    let Diagram { order, levels: all } = &space.diagram;
    // A node, with the sorts on the way to it that later slots of their kind could still use up.
    let mut nodes = IndexSet::<(u32, Vec<u32>), FxBuildHasher>::from_iter([(0, Vec::new())]);
    let mut levels = Vec::new();
    for (level, &slot) in order.iter().enumerate() {
        let kind = &space.lab.slots[slot].kind;
        let later = order[level + 1..].iter().filter(|&&other| space.lab.slots[other].kind == *kind).count();
        let mut next = IndexSet::default();
        let mut follow = |taken: &[u32], edge: &Edge| {
            let count = |sort: u32| taken.iter().filter(|&&it| it == sort).count() + usize::from(sort == edge.sort);
            (count(edge.sort) <= stock[edge.sort as usize]).then(|| {
                let is_scarce = |&sort: &u32| later > 0 && count(sort) + later > stock[sort as usize];
                let taken = taken.iter().copied().chain([edge.sort]).filter(is_scarce).sorted().collect();
                let is_last = level + 1 == order.len();
                Edge { to: if is_last { edge.to } else { next.insert_full((edge.to, taken)).0 as u32 }, ..*edge }
            })
        };
        let edges = |(node, taken): &(u32, Vec<u32>)| {
            all[level][*node as usize].iter().filter_map(|edge| follow(taken, edge)).collect()
        };
        levels.push(nodes.iter().map(edges).collect());
        nodes = next;
    }
    let mut diagram = Diagram { order: order.clone(), levels };
    diagram.reduce((0..space.classes.alive.len()).map(|_| true));
    diagram
}
