//! A ceiling on the number of machines.

use itertools::Itertools;
use petgraph::algo::dinics;
use petgraph::graph::DiGraph;

use crate::plan::space::Space;

/// Past so many pairs of sorts, a matching takes longer than its bound is worth.
const MOST_PAIRS: usize = 100_000;

/// No plan within the budgets has more machines with runs.
pub fn most_machines(space: &Space) -> usize {
    let (lab, options) = (&space.lab, &space.inputs.options);
    let mut usable = vec![Vec::new(); lab.slots.len()];
    for (&slot, level) in space.diagram.order.iter().zip(&space.diagram.levels) {
        usable[slot] = level.iter().flatten().map(|edge| edge.sort as usize).unique().collect();
    }
    let required = lab.slots.iter().positions(|slot| !slot.optional).collect_vec();
    let by_kind = required.chunk_by(|&a, &b| lab.slots[a].kind == lab.slots[b].kind).map(|slots| {
        let sorts = slots.iter().flat_map(|&slot| &usable[slot]).unique();
        sorts.map(|&sort| space.sorts.stock(sort)).sum::<usize>() / slots.len()
    });
    let pairs =
        required.iter().array_combinations().filter(|&[&a, &b]| usable[a].len() * usable[b].len() <= MOST_PAIRS);
    let by_pair = pairs.map(|[&a, &b]| matching(space, &usable[a], &usable[b]));
    // If every slot is optional, one machine may have no part at all.
    let budgets = [options.max_machines, options.max_runs, Some(lab.units.len() + 1)];
    by_kind.chain(by_pair).chain(budgets.into_iter().flatten()).min().unwrap_or(0)
}

/// The most pairs of units that fit, one from each side.
fn matching(space: &Space, left: &[usize], right: &[usize]) -> usize {
    let mut network = DiGraph::<(), usize>::new();
    let (source, sink) = (network.add_node(()), network.add_node(()));
    let ends = right.iter().map(|_| network.add_node(())).collect_vec();
    for (&sort, &end) in right.iter().zip(&ends) {
        network.add_edge(end, sink, space.sorts.stock(sort));
    }
    for &sort in left {
        let (node, stock) = (network.add_node(()), space.sorts.stock(sort));
        network.add_edge(source, node, stock);
        for (_, &end) in right.iter().zip(&ends).filter(|(other, _)| space.sorts.fits[sort][**other]) {
            network.add_edge(node, end, stock);
        }
    }
    dinics(&network, source, sink).0
}
