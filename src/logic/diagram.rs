//! A multi-valued decision diagram: each path to the true end is a set of valid rows.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::model::{BLANK, Cell};

pub type NodeId = u32;
pub const FALSE: NodeId = 0;
pub const TRUE: NodeId = 1;

#[derive(Clone, Copy, Default)]
struct Node {
    parameter: u32,
    /// Where its children lie in `edges`, one for each value, and the same as a set in `spreads`.
    edges: [u32; 2],
    spread: [u32; 2],
}

/// A parameter that a path skips may have any value.
pub struct Diagram {
    /// The two ends come first, then the others level by level.
    nodes: Vec<Node>,
    edges: Vec<NodeId>,
    /// Words of a bitset of nodes, so that a search passes over 64 visited children at once.
    spreads: Vec<(u32, u64)>,
    /// For each parameter, the nodes of its level.
    levels: FxHashMap<usize, [NodeId; 2]>,
    root: NodeId,
}

/// The nodes that the current question has been to, so that none is searched twice.
#[derive(Default)]
pub struct Visits {
    seen: Vec<u64>,
    /// Those that were found to lead to the true end. They do not count as seen.
    alive: Vec<u64>,
    /// Nodes visited so far.
    pub work: u64,
}

impl Visits {
    fn reset(&mut self, nodes: usize) {
        self.seen.clear();
        self.seen.resize(nodes.div_ceil(64), 0);
        self.work += 3 + nodes as u64 / 1024;
    }

    /// Marks a node, and says whether it was new.
    #[inline]
    fn enter(&mut self, id: NodeId) -> bool {
        let (word, bit) = (&mut self.seen[id as usize / 64], 1 << (id % 64));
        self.work += 1;
        std::mem::replace(word, *word | bit) & bit == 0
    }
}

impl Diagram {
    /// `levels` has each parameter from the top down, with the children of each of its nodes.
    /// Nodes are numbered in that order, after the two ends.
    pub fn new(root: NodeId, levels: impl Iterator<Item = (usize, Vec<Vec<NodeId>>)>) -> Diagram {
        let mut diagram = Diagram {
            nodes: vec![Node::default(); 2],
            edges: Vec::new(),
            spreads: Vec::new(),
            levels: FxHashMap::default(),
            root,
        };
        for (parameter, nodes) in levels {
            diagram.levels.insert(parameter, [0, nodes.len()].map(|offset| (diagram.nodes.len() + offset) as NodeId));
            for children in nodes {
                let (edges, spread) = (diagram.edges.len() as u32, diagram.spreads.len() as u32);
                let words = children
                    .iter()
                    .filter(|&&child| child != FALSE)
                    .sorted_unstable()
                    .map(|child| (child / 64, 1 << (child % 64)));
                diagram.spreads.extend(words.coalesce(|one, next| {
                    if one.0 == next.0 { Ok((one.0, one.1 | next.1)) } else { Err((one, next)) }
                }));
                diagram.edges.extend(children);
                let (edges, spread) = ([edges, diagram.edges.len() as u32], [spread, diagram.spreads.len() as u32]);
                diagram.nodes.push(Node { parameter: parameter as u32, edges, spread });
            }
        }
        diagram
    }

    /// Makes `row` valid without touching the cells that `fixed` gives, which it already has.
    /// Keeps as many of its other cells as it can, from the top down. A failure changes nothing.
    #[inline]
    pub fn mend(&self, fixed: &[Cell], row: &mut [Cell], visits: &mut Visits) -> bool {
        let mut id = self.root;
        while id > TRUE {
            let node = &self.nodes[id as usize];
            id = self.edges[node.edges[0] as usize + usize::from(row[node.parameter as usize])];
            visits.work += 1;
        }
        id == TRUE || {
            visits.reset(self.nodes.len());
            self.descend(self.root, fixed, row, visits)
        }
    }

    fn descend(&self, id: NodeId, fixed: &[Cell], row: &mut [Cell], visits: &mut Visits) -> bool {
        // Success ends the question, so a node that is met again has failed.
        if id <= TRUE || !visits.enter(id) {
            return id == TRUE;
        }
        let (node, children) = self.node(id);
        let parameter = node.parameter as usize;
        let current = usize::from(row[parameter]);
        if self.descend(children[current], fixed, row, visits) {
            return true;
        }
        let found = (fixed[parameter] == BLANK)
            .then(|| self.find_child(node, current, visits, |child, visits| self.descend(child, fixed, row, visits)));
        let Some(child) = found.flatten() else { return false };
        row[parameter] =
            (current..children.len()).chain(0..current).find(|&value| children[value] == child).unwrap_or(0) as Cell;
        true
    }

    /// Says of each value of `parameter`, which is blank in `fixed`, whether a valid row has it with those cells.
    pub fn options(&self, fixed: &[Cell], parameter: usize, allowed: &mut [bool], visits: &mut Visits) {
        visits.reset(self.nodes.len());
        visits.alive.clone_from(&visits.seen);
        allowed.fill(false);
        if self.approach(self.root, fixed, self.levels[&parameter], allowed, visits) {
            allowed.fill(true);
        }
    }

    /// Follows all paths down to `level`. True once a path skips it, which allows every value.
    fn approach(
        &self,
        id: NodeId,
        fixed: &[Cell],
        level: [NodeId; 2],
        allowed: &mut [bool],
        visits: &mut Visits,
    ) -> bool {
        if id <= TRUE || id >= level[1] {
            return self.is_alive(id, fixed, visits);
        }
        if !visits.enter(id) {
            return false;
        }
        let (node, children) = self.node(id);
        if id >= level[0] {
            for (allowed, &child) in
                allowed.iter_mut().zip(children).filter(|(allowed, child)| !**allowed && **child != FALSE)
            {
                *allowed = self.is_alive(child, fixed, visits);
            }
            return !allowed.contains(&false);
        }
        match fixed[node.parameter as usize] {
            BLANK => self
                .find_child(node, 0, visits, |child, visits| self.approach(child, fixed, level, allowed, visits))
                .is_some(),
            cell => self.approach(children[usize::from(cell)], fixed, level, allowed, visits),
        }
    }

    fn is_alive(&self, id: NodeId, fixed: &[Cell], visits: &mut Visits) -> bool {
        let (word, bit) = (id as usize / 64, 1 << (id % 64));
        if id == TRUE || visits.alive[word] & bit != 0 {
            return true;
        }
        if id == FALSE || !visits.enter(id) {
            return false;
        }
        let (node, children) = self.node(id);
        let alive = match fixed[node.parameter as usize] {
            BLANK => self.find_child(node, 0, visits, |child, visits| self.is_alive(child, fixed, visits)).is_some(),
            cell => self.is_alive(children[usize::from(cell)], fixed, visits),
        };
        if alive {
            visits.alive[word] |= bit;
            visits.seen[word] &= !bit;
        }
        alive
    }

    /// The first unvisited child that passes `test`. `turn` varies which comes first.
    #[inline]
    fn find_child(
        &self,
        node: &Node,
        turn: usize,
        visits: &mut Visits,
        mut test: impl FnMut(NodeId, &mut Visits) -> bool,
    ) -> Option<NodeId> {
        let turn = (turn as u32).wrapping_mul(23) % 64;
        for &(word, set) in self.spread(node) {
            let mut untried = (set & !visits.seen[word as usize]).rotate_right(turn);
            while let Some(bit) = untried.lowest_one() {
                let child = 64 * word + (bit + turn) % 64;
                if test(child, visits) {
                    return Some(child);
                }
                untried &= untried - 1;
            }
        }
        None
    }

    #[inline]
    fn node(&self, id: NodeId) -> (&Node, &[NodeId]) {
        let node = &self.nodes[id as usize];
        (node, &self.edges[node.edges[0] as usize..node.edges[1] as usize])
    }

    #[inline]
    fn spread(&self, node: &Node) -> &[(u32, u64)] {
        &self.spreads[node.spread[0] as usize..node.spread[1] as usize]
    }
}
