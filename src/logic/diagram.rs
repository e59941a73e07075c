//! A multi-valued decision diagram: each path to the true end is a set of valid rows.

use crate::model::{BLANK, Cell};

pub type NodeId = u32;
pub const FALSE: NodeId = 0;
pub const TRUE: NodeId = 1;

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub parameter: u32,
    /// Its children are `edges[start..end]`, one for each value.
    pub start: u32,
    pub end: u32,
}

/// A parameter that a path skips may have any value.
pub struct Diagram {
    /// The two ends come first.
    pub nodes: Vec<Node>,
    pub edges: Vec<NodeId>,
    pub root: NodeId,
}

/// The nodes that led nowhere in the current question, so that none is searched twice.
#[derive(Default)]
pub struct DeadEnds {
    marks: Vec<u64>,
    question: u64,
    /// Edges followed so far.
    pub work: u64,
}

impl Diagram {
    /// Makes `row` valid without touching the cells that `fixed` gives, which it already has.
    /// Keeps as many of its other cells as it can, from the top down. A failure changes nothing.
    pub fn mend(&self, fixed: &[Cell], row: &mut [Cell], dead: &mut DeadEnds) -> bool {
        if dead.marks.len() < self.nodes.len() {
            dead.marks.resize(self.nodes.len(), 0);
        }
        dead.question += 1;
        self.descend(self.root, fixed, row, dead)
    }

    fn descend(&self, mut id: NodeId, fixed: &[Cell], row: &mut [Cell], dead: &mut DeadEnds) -> bool {
        loop {
            if id <= TRUE {
                return id == TRUE;
            }
            let node = self.nodes[id as usize];
            let parameter = node.parameter as usize;
            dead.work += 1;
            if fixed[parameter] != BLANK {
                id = self.edges[node.start as usize + usize::from(fixed[parameter])];
                continue;
            }
            // Success ends the question, so a node that is met again has failed.
            if std::mem::replace(&mut dead.marks[id as usize], dead.question) == dead.question {
                return false;
            }
            let children = &self.edges[node.start as usize..node.end as usize];
            let current = usize::from(row[parameter]);
            for value in (current..children.len()).chain(0..current) {
                let child = children[value];
                if child != FALSE
                    && dead.marks[child as usize] != dead.question
                    && self.descend(child, fixed, row, dead)
                {
                    row[parameter] = value as Cell;
                    return true;
                }
            }
            dead.work += children.len() as u64 / 4;
            return false;
        }
    }
}
