//! A component's conditions in varisat, for the questions that nothing cheaper settles.

use std::collections::BTreeMap;

use varisat::{ExtendFormula, Lit};

use super::arithmetic::Number;
use super::circuit::Circuit;
use super::mend::Rules;
use crate::model::{BLANK, Cell, Condition, Term};

/// For each parameter, the literal of each value.
type Values = BTreeMap<usize, Vec<Lit>>;

pub struct Solver {
    solver: varisat::Solver<'static>,
    values: Values,
    /// Roughly what one question costs.
    pub cost: u64,
}

impl Solver {
    pub fn new(sizes: &[usize], parameters: &[usize], rules: &Rules) -> Solver {
        let mut circuit = Circuit::new();
        let values = parameters.iter().map(|&parameter| (parameter, circuit.one_of(sizes[parameter]))).collect();
        let mut encoder = Encoder { circuit, values };
        for condition in rules.conditions() {
            let clause = match condition {
                Condition::Any(parts) => encoder.each(parts),
                other => vec![encoder.condition(other)],
            };
            encoder.circuit.formula.add_clause(&clause);
        }
        let mut solver = varisat::Solver::new();
        solver.add_formula(&encoder.circuit.formula);
        Solver { solver, values: encoder.values, cost: 8 * encoder.circuit.formula.len() as u64 }
    }

    /// Makes `row` valid without touching the cells that `fixed` gives. A failure changes nothing.
    pub fn mend(&mut self, rules: &Rules, fixed: &[Cell], row: &mut [Cell]) -> bool {
        let given = self.values.iter().filter(|(parameter, _)| fixed[**parameter] != BLANK);
        self.solver.assume(&Vec::from_iter(given.map(|(&parameter, values)| values[usize::from(fixed[parameter])])));
        if !self.solver.solve().expect("only proofs and interrupts make a solver fail") {
            return false;
        }
        // The model lists its variables in order.
        let model = self.solver.model().expect("it is satisfiable");
        let is_true = |value: &Lit| model.binary_search(value).is_ok();
        let mut moved = Vec::new();
        for (&parameter, values) in self.values.iter().filter(|(parameter, _)| fixed[**parameter] == BLANK) {
            let value = values.iter().position(is_true).expect("each parameter has a value") as Cell;
            moved.push((parameter, std::mem::replace(&mut row[parameter], value)));
        }
        // The solver knows nothing of the row as it was, so take back what it changed needlessly.
        for (parameter, before) in moved {
            let solved = std::mem::replace(&mut row[parameter], before);
            if solved != before && rules.broken(parameter, row).next().is_some() {
                row[parameter] = solved;
            }
        }
        true
    }
}

struct Encoder {
    circuit: Circuit,
    values: Values,
}

impl Encoder {
    fn each(&mut self, parts: &[Condition]) -> Vec<Lit> {
        parts.iter().map(|part| self.condition(part)).collect()
    }

    fn condition(&mut self, condition: &Condition) -> Lit {
        match condition {
            Condition::In(parameter, marks) => {
                // List the fewer side, so that "is not x" is one literal.
                let listed = 2 * marks.iter().filter(|&&mark| mark).count() <= marks.len();
                let values = self.values[parameter].iter().zip(marks).filter(|(_, mark)| **mark == listed);
                self.circuit.any(values.map(|(&value, _)| value)) ^ !listed
            }
            Condition::Not(inner) => !self.condition(inner),
            Condition::All(parts) | Condition::Any(parts) => {
                let parts = self.each(parts);
                if matches!(condition, Condition::All(_)) { self.circuit.all(parts) } else { self.circuit.any(parts) }
            }
            Condition::Compare(left, comparison, right) => {
                let (left, right) = (self.term(left), self.term(right));
                self.circuit.compare(&left, *comparison, &right)
            }
            Condition::Table(parameters, rows) => {
                let value = |(parameter, &cell): (&usize, &Cell)| self.values[parameter][usize::from(cell)];
                let rows =
                    Vec::from_iter(rows.iter().map(|row| self.circuit.all(parameters.iter().zip(row).map(value))));
                self.circuit.any(rows)
            }
        }
    }

    fn term(&mut self, term: &Term) -> Number {
        match term {
            Term::Number(number) => self.circuit.number(&[(self.circuit.yes, *number)]),
            Term::Lookup(parameter, numbers) => self
                .circuit
                .number(&Vec::from_iter(self.values[parameter].iter().copied().zip(numbers.iter().copied()))),
            Term::Compute(left, operator, right) => {
                let (left, right) = (self.term(left), self.term(right));
                self.circuit.compute(&left, *operator, &right)
            }
        }
    }
}
