//! One thread's questions to compiled constraints.

use std::mem;

use rustc_hash::FxHashMap;

use super::Logic;
use super::component::Form;
use super::diagram::Visits;
use super::mend::Mending;
use super::solver::Solver;
use crate::model::{BLANK, Cell, Row};

/// How far a question is followed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Care {
    /// To the end.
    Exact,
    /// Hard arithmetic may be refused unsettled, where the asker has other options. A yes is always right.
    Cheap,
}

/// Answers questions about rows. It keeps scratch space and solvers, so keep it for many questions.
pub struct Judge<'a> {
    logic: &'a Logic,
    visits: Visits,
    /// By component, each made when it is first needed.
    solvers: FxHashMap<usize, Solver>,
    /// A blank row and a valid one, for questions that bring none.
    blank: Row,
    witness: Row,
    before: Vec<(usize, Cell)>,
    work: u64,
}

impl<'a> Judge<'a> {
    pub(super) fn new(logic: &'a Logic) -> Judge<'a> {
        Judge {
            logic,
            visits: Visits::default(),
            solvers: FxHashMap::default(),

            blank: vec![BLANK; logic.sizes.len()],
            witness: logic.example.clone().unwrap_or_default(),
            before: Vec::new(),
            work: 0,
        }
    }

    /// Whether the blanks of `row` can be filled so that every condition holds.
    pub fn allows(&mut self, row: &[Cell]) -> bool {
        self.allows_tuple(&Vec::from_iter(row.iter().copied().enumerate().filter(|given| given.1 != BLANK)))
    }

    /// A valid row that keeps the cells of `fixed` and stays near the full row `preferred`.
    pub fn complete(&mut self, fixed: &[Cell], preferred: &[Cell]) -> Option<Row> {
        let mut row: Row =
            fixed.iter().zip(preferred).map(|(&fixed, &other)| if fixed == BLANK { other } else { fixed }).collect();
        (!self.logic.sizes.contains(&0) && self.repair(fixed, &mut row, Care::Exact)).then_some(row)
    }

    /// Makes the full `row` valid, if that can be done without changing the cells that `fixed` shares with it.
    pub(crate) fn repair(&mut self, fixed: &[Cell], row: &mut [Cell], care: Care) -> bool {
        (0..self.logic.components.len()).all(|index| self.mend(index, None, fixed, row, care))
    }

    /// Puts `values` into the valid, full `row`, and changes what else must change for it to stay valid.
    ///
    /// `fixed` holds `values` and the cells of `row` that may not change. After a refusal,
    /// `row` is still valid, and still has those cells.
    #[inline]
    pub(crate) fn force(&mut self, values: &[(usize, Cell)], fixed: &[Cell], row: &mut [Cell], care: Care) -> bool {
        let component_of = &self.logic.component_of;
        for (index, &(parameter, cell)) in values.iter().enumerate() {
            let Some(component) = component_of[parameter].filter(|_| row[parameter] != cell) else {
                row[parameter] = cell;
                continue;
            };
            let together = values[index..].iter().filter(|value| component_of[value.0] == Some(component));
            self.before.clear();
            self.before.extend(together.map(|&(parameter, cell)| (parameter, mem::replace(&mut row[parameter], cell))));
            if !self.mend(component, Some(&values[index..]), fixed, row, care) {
                // Backwards, since a value may be given twice.
                self.before.iter().rev().for_each(|&(parameter, before)| row[parameter] = before);
                return false;
            }
        }
        true
    }

    /// A valid row, which holds the last tuple that was allowed.
    pub(crate) fn witness(&self) -> &[Cell] {
        &self.witness
    }

    /// Roughly the nanoseconds spent so far, counted so that they repeat.
    pub(crate) fn work(&self) -> u64 {
        3 * self.work + 5 * self.visits.work
    }

    /// Marks at least the values that the blank cell of `parameter` could take in `row`, and mostly no others.
    pub(crate) fn options(&mut self, row: &[Cell], parameter: usize, allowed: &mut Vec<bool>) {
        allowed.clear();
        allowed.resize(self.logic.sizes[parameter], true);
        match self.logic.component_of[parameter].map(|index| &self.logic.components[index].form) {
            Some(Form::Diagram(diagram)) => diagram.options(row, parameter, allowed, &mut self.visits),
            Some(Form::Rules(rules)) if let Some(mut ranges) = rules.ranges(&self.logic.sizes, row) => {
                ranges.options(parameter, allowed);
                self.work += 100 + 25 * ranges.looks;
            }
            _ => {}
        }
    }

    /// Whether some valid row holds these values, each a parameter and its cell.
    pub fn allows_tuple(&mut self, values: &[(usize, Cell)]) -> bool {
        let (mut fixed, mut witness) = (mem::take(&mut self.blank), mem::take(&mut self.witness));
        // A parameter that is given two values can have neither.
        let single =
            values.iter().all(|&(parameter, cell)| [BLANK, cell].contains(&mem::replace(&mut fixed[parameter], cell)));
        let allowed = single && self.logic.example.is_some() && self.force(values, &fixed, &mut witness, Care::Exact);
        values.iter().for_each(|value| fixed[value.0] = BLANK);
        (self.blank, self.witness) = (fixed, witness);
        allowed
    }

    /// Makes one component of `row` valid. It was valid before `changed` went in, where that is given.
    fn mend(
        &mut self,
        index: usize,
        changed: Option<&[(usize, Cell)]>,
        fixed: &[Cell],
        row: &mut [Cell],
        care: Care,
    ) -> bool {
        let Logic { sizes, components, component_of, .. } = self.logic;
        let rules = match &components[index].form {
            Form::Diagram(diagram) => return diagram.mend(fixed, row, &mut self.visits),
            Form::Rules(rules) => rules,
        };
        let suspects: Vec<usize> = match changed {
            None => (0..rules.rules.len()).filter(|&rule| !rules.rules[rule].condition.holds(row)).collect(),
            Some(changed) => {
                let own = changed.iter().filter(|value| component_of[value.0] == Some(index));
                own.flat_map(|value| rules.broken(value.0, row)).collect()
            }
        };
        self.work += 50;
        if suspects.is_empty() {
            return true;
        }
        let verdict = match rules.ranges(sizes, fixed) {
            Some(mut ranges) => {
                let verdict = ranges.mend(row, care);
                self.work += 100 + 25 * ranges.looks;
                verdict.or((care == Care::Cheap).then_some(false))
            }
            None => Mending { rules, sizes, fixed, row, work: &mut self.work }.run(suspects),
        };
        verdict.unwrap_or_else(|| {
            let solver =
                self.solvers.entry(index).or_insert_with(|| Solver::new(sizes, &components[index].parameters, rules));
            self.work += solver.cost;
            solver.mend(rules, fixed, row)
        })
    }
}
