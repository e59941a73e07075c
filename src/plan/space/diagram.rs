//! All buildable machines, as the paths of a decision diagram. A path has a sort for each slot,
//! and ends in the machine's class.

use std::ops::ControlFlow;

use indexmap::IndexSet;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// In a path: a slot that has no sort yet.
pub const OPEN: usize = usize::MAX;

/// Where slots share a kind, a node that fails after one path may do after another. So many are tried.
const MOST_TRIES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub sort: u32,
    /// A node of the next level or, from the last, a class.
    pub to: u32,
}

#[derive(Clone, Debug)]
pub struct Diagram {
    /// The slot of each level.
    pub order: Vec<usize>,
    /// For each level and node, its edges in the order of their sorts. The root is the first level's only node.
    pub levels: Vec<Vec<Vec<Edge>>>,
}

/// Given the path so far, the cost of a slot's taking a sort. None rules it out.
type Cost<'a> = dyn Fn(&[usize], usize, usize) -> Option<usize> + 'a;

/// What [`Diagram::find`] looks for.
pub struct Wanted<'a> {
    pub cost: &'a Cost<'a>,
    /// The most that a path may cost.
    pub budget: usize,
    /// Whether a class will do.
    pub class: &'a dyn Fn(usize) -> bool,
}

impl Diagram {
    /// Keeps the paths to the classes that are `alive`, and merges nodes that have the same edges.
    pub fn reduce(&mut self, alive: impl Iterator<Item = bool>) {
        let mut below: Vec<Option<u32>> = alive.zip(0..).map(|(alive, class)| alive.then_some(class)).collect();
        for level in self.levels.iter_mut().rev() {
            let mut merged = IndexSet::<Vec<Edge>, FxBuildHasher>::default();
            let renumber = |edges: Vec<Edge>| {
                let live = |edge: &Edge| Some(Edge { to: below[edge.to as usize]?, ..*edge });
                let edges: Vec<Edge> = edges.iter().filter_map(live).collect();
                (!edges.is_empty()).then(|| merged.insert_full(edges).0 as u32)
            };
            below = level.drain(..).map(renumber).collect();
            level.extend(merged);
        }
    }

    /// Whether a reduced diagram has no machine.
    pub fn is_empty(&self) -> bool {
        self.levels.first().is_none_or(Vec::is_empty)
    }

    /// The class of the machine that has this sort in each slot, if it can be built.
    pub fn class_of(&self, sort_in: impl Fn(usize) -> usize) -> Option<usize> {
        self.order.iter().zip(&self.levels).try_fold(0, |node, (&slot, level)| {
            let (edges, sort) = (level.get(node)?, sort_in(slot) as u32);
            Some(edges[edges.binary_search_by_key(&sort, |edge| edge.sort).ok()?].to as usize)
        })
    }

    /// How many paths there are.
    pub fn count(&self) -> u64 {
        let mut below = None::<Vec<u64>>;
        for level in self.levels.iter().rev() {
            let paths = |edge: &Edge| below.as_ref().map_or(1, |below| below[edge.to as usize]);
            below = Some(level.iter().map(|edges| edges.iter().map(paths).fold(0, u64::saturating_add)).collect());
        }
        below.and_then(|root| root.first().copied()).unwrap_or(0)
    }

    /// Shows `visit` every path, by slot, with its class. Paths with the same first sort come together.
    pub fn each(&self, mut visit: impl FnMut(&[usize], usize)) {
        fn walk(diagram: &Diagram, at: (usize, usize), path: &mut [usize], visit: &mut dyn FnMut(&[usize], usize)) {
            let Some(level) = diagram.levels.get(at.0) else { return visit(path, at.1) };
            for edge in level.get(at.1).into_iter().flatten() {
                path[diagram.order[at.0]] = edge.sort as usize;
                walk(diagram, (at.0 + 1, edge.to as usize), path, visit);
            }
        }
        walk(self, (0, 0), &mut vec![OPEN; self.order.len()], &mut visit);
    }

    /// A random path that is as `wanted`, by slot.
    pub fn find(&self, wanted: &Wanted, rng: &mut Pcg64Mcg) -> Option<Vec<usize>> {
        let mut finder = Finder {
            diagram: self,
            wanted,
            rng,
            path: vec![OPEN; self.order.len()],
            failures: FxHashMap::default(),
            repeats: 0,
        };
        finder.descend(0, 0, wanted.budget).is_break().then_some(finder.path)
    }
}

struct Finder<'a> {
    diagram: &'a Diagram,
    wanted: &'a Wanted<'a>,
    rng: &'a mut Pcg64Mcg,
    path: Vec<usize>,
    /// For a level, node and budget, how often there was no way on.
    failures: FxHashMap<(usize, usize, usize), usize>,
    /// Counts the failures that may be due to the path, which has used up a sort.
    repeats: usize,
}

impl Finder<'_> {
    fn descend(&mut self, level: usize, node: usize, budget: usize) -> ControlFlow<()> {
        let diagram = self.diagram;
        let Some(&slot) = diagram.order.get(level) else {
            return if (self.wanted.class)(node) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        };
        let (failures, repeats) = (self.failures.get(&(level, node, budget)).copied().unwrap_or(0), self.repeats);
        let Some(edges) = diagram.levels[level].get(node).filter(|_| failures < MOST_TRIES) else {
            return ControlFlow::Continue(());
        };
        let (before, after) = edges.split_at(self.rng.random_range(0..edges.len()));
        for edge in after.iter().chain(before) {
            let cost = (self.wanted.cost)(&self.path, slot, edge.sort as usize);
            self.repeats += usize::from(cost != Some(0) && self.path.contains(&(edge.sort as usize)));
            if let Some(left) = cost.and_then(|cost| budget.checked_sub(cost)) {
                self.path[slot] = edge.sort as usize;
                self.descend(level + 1, edge.to as usize, left)?;
                self.path[slot] = OPEN;
            }
        }
        self.failures.insert((level, node, budget), if self.repeats > repeats { failures + 1 } else { MOST_TRIES });
        ControlFlow::Continue(())
    }
}
