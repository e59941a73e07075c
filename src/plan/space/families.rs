//! Lists the combinations of hardware values that buildable machines have, without listing machines.
//!
//! A prefix of values leads to a set of the diagram's nodes. Many prefixes lead to the same set, so
//! the steps from each set are worked out once.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Diagram, Space};
use crate::model::{Cell, Row};

/// The values that one slot can give, each with the set of nodes that follows.
type Steps = Rc<[(Row, usize)]>;

/// A set of classes, with a number that stays the same for as long as its [`Families`] lives.
pub type Reach<'a> = (usize, &'a [u32]);

/// Keep it for many questions.
pub struct Families<'a> {
    space: &'a Space<'a>,
    diagram: &'a Diagram,
    sets: IndexSet<Vec<u32>, FxBuildHasher>,
    /// A level, with those of its slot's columns that are asked about.
    questions: IndexSet<(usize, Vec<usize>), FxBuildHasher>,
    steps: FxHashMap<(usize, usize), Steps>,
}

impl<'a> Families<'a> {
    pub fn new(space: &'a Space<'a>) -> Families<'a> {
        Families::over(space, &space.diagram)
    }

    /// For only the machines of `diagram`, which is not empty.
    pub fn over(space: &'a Space<'a>, diagram: &'a Diagram) -> Families<'a> {
        let sets = IndexSet::from_iter([vec![0]]);
        Families { space, diagram, sets, questions: IndexSet::default(), steps: FxHashMap::default() }
    }

    /// Shows `visit` each combination of known values that `columns` have on some buildable machine,
    /// as the hardware cells of a row, with the classes of the machines that have it.
    pub fn each(&mut self, columns: &[usize], mut visit: impl FnMut(&[Cell], Reach)) {
        let space = self.space;
        let question = |(level, &slot): (usize, &usize)| {
            let own = columns.iter().copied().filter(|&column| space.hardware[column].slot == slot).collect();
            self.questions.insert_full((level, own)).0
        };
        let questions = self.diagram.order.iter().enumerate().map(question).collect_vec();
        self.walk(&questions, 0, &mut vec![crate::model::BLANK; space.hardware.len()], &mut visit);
    }

    fn walk(&mut self, questions: &[usize], set: usize, row: &mut [Cell], visit: &mut impl FnMut(&[Cell], Reach)) {
        let Some((&question, rest)) = questions.split_first() else { return visit(row, (set, &self.sets[set])) };
        for (cells, next) in self.steps(question, set).iter() {
            self.questions[question].1.iter().zip(cells).for_each(|(&column, &cell)| row[column] = cell);
            self.walk(rest, *next, row, visit);
        }
    }

    fn steps(&mut self, question: usize, set: usize) -> Steps {
        if let Some(steps) = self.steps.get(&(question, set)) {
            return Rc::clone(steps);
        }
        let (space, (level, columns)) = (self.space, &self.questions[question]);
        let (mut reached, mut cells) = (BTreeMap::<Row, Vec<u32>>::new(), Row::new());
        for edge in self.sets[set].iter().flat_map(|&node| &self.diagram.levels[*level][node as usize]) {
            cells.clear();
            cells.extend(columns.iter().map(|&column| space.sorts.cells[column][edge.sort as usize]));
            match reached.get_mut(&cells) {
                Some(nodes) if nodes.last() == Some(&edge.to) => {}
                Some(nodes) => nodes.push(edge.to),
                None => _ = reached.insert(cells.clone(), vec![edge.to]),
            }
        }
        let known = |cells: &Row| columns.iter().zip(cells).all(|(&column, &cell)| space.is_counted(column, cell));
        let step = |(cells, mut nodes): (Row, Vec<u32>)| {
            nodes.sort_unstable();
            nodes.dedup();
            (cells, self.sets.insert_full(nodes).0)
        };
        let steps: Steps = reached.into_iter().filter(|(cells, _)| known(cells)).map(step).collect();
        self.steps.insert((question, set), Rc::clone(&steps));
        steps
    }
}
