//! Constraints over value positions: what every model format is reduced to.

use std::collections::BTreeSet;

/// The position of a value among its parameter's values, or [`BLANK`].
pub type Cell = u16;

/// A cell that has no value yet.
pub const BLANK: Cell = Cell::MAX;

/// One cell for each parameter, in the model's order.
pub type Row = Vec<Cell>;

/// Something that is true or false of a full row. Parameters are named by position.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// The parameter has one of the values marked true. There is a mark for each value.
    In(usize, Vec<bool>),
    /// The opposite.
    Not(Box<Condition>),
    /// Each holds. True when empty.
    All(Vec<Condition>),
    /// At least one holds. False when empty.
    Any(Vec<Condition>),
    /// Two numbers compare so. False where either divides by zero or overflows.
    Compare(Term, Comparison, Term),
    /// The parameters together have the values of one of the listed rows.
    Table(Vec<usize>, Vec<Vec<Cell>>),
}

/// A whole number that depends on a row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// A constant.
    Number(i64),
    /// The number listed for the parameter's value. Texts and decimals compare by rank this way.
    Lookup(usize, Vec<i64>),
    /// Arithmetic as in Java: division rounds toward zero.
    Compute(Box<Term>, Operator, Box<Term>),
}

/// How two numbers are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// An operation on two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Condition {
    /// The parameter, which has `size` values, has the one at `value`.
    pub fn is(parameter: usize, size: usize, value: Cell) -> Condition {
        Condition::In(parameter, (0..size).map(|other| other == usize::from(value)).collect())
    }

    /// If this holds, `consequence` must.
    #[must_use]
    pub fn implies(self, consequence: Condition) -> Condition {
        Condition::Any(vec![!self, consequence])
    }

    /// Whether it is true of `row`, which has no blank among the parameters it names.
    pub fn holds(&self, row: &[Cell]) -> bool {
        match self {
            Condition::In(parameter, marks) => marks[usize::from(row[*parameter])],
            Condition::Not(inner) => !inner.holds(row),
            Condition::All(parts) => parts.iter().all(|part| part.holds(row)),
            Condition::Any(parts) => parts.iter().any(|part| part.holds(row)),
            Condition::Compare(left, comparison, right) => {
                left.value(row).zip(right.value(row)).is_some_and(|(left, right)| comparison.holds(left, right))
            }
            Condition::Table(parameters, listed) => listed
                .iter()
                .any(|cells| parameters.iter().zip(cells).all(|(&parameter, &cell)| row[parameter] == cell)),
        }
    }

    /// Whether it, or some condition inside it, is of a `kind`.
    pub(crate) fn has(&self, kind: fn(&Condition) -> bool) -> bool {
        kind(self)
            || match self {
                Condition::Not(inner) => inner.has(kind),
                Condition::All(parts) | Condition::Any(parts) => parts.iter().any(|part| part.has(kind)),
                _ => false,
            }
    }

    /// The parameters that it names.
    pub fn parameters(&self) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        self.collect(&mut found);
        found
    }

    fn collect(&self, found: &mut BTreeSet<usize>) {
        match self {
            Condition::In(parameter, _) => found.extend([parameter]),
            Condition::Not(inner) => inner.collect(found),
            Condition::All(parts) | Condition::Any(parts) => parts.iter().for_each(|part| part.collect(found)),
            Condition::Compare(left, _, right) => [left, right].iter().for_each(|term| term.collect(found)),
            Condition::Table(parameters, _) => found.extend(parameters),
        }
    }
}

impl std::ops::Not for Condition {
    type Output = Condition;

    fn not(self) -> Condition {
        match self {
            Condition::In(parameter, marks) => Condition::In(parameter, marks.iter().map(|mark| !mark).collect()),
            Condition::Not(inner) => *inner,
            other => Condition::Not(Box::new(other)),
        }
    }
}

impl Term {
    /// Its value in `row`, unless it divides by zero or overflows.
    pub fn value(&self, row: &[Cell]) -> Option<i64> {
        match self {
            Term::Number(number) => Some(*number),
            Term::Lookup(parameter, numbers) => Some(numbers[usize::from(row[*parameter])]),
            Term::Compute(left, operator, right) => operator.apply(left.value(row)?, right.value(row)?),
        }
    }

    fn collect(&self, found: &mut BTreeSet<usize>) {
        match self {
            Term::Number(_) => {}
            Term::Lookup(parameter, _) => found.extend([parameter]),
            Term::Compute(left, _, right) => [left, right].iter().for_each(|term| term.collect(found)),
        }
    }
}

impl Comparison {
    /// Whether `left` compares so with `right`.
    pub fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Comparison::Equal => left == right,
            Comparison::NotEqual => left != right,
            Comparison::Less => left < right,
            Comparison::AtMost => left <= right,
            Comparison::Greater => left > right,
            Comparison::AtLeast => left >= right,
        }
    }
}

impl Operator {
    /// The result, unless it divides by zero or overflows.
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Operator::Add => left.checked_add(right),
            Operator::Subtract => left.checked_sub(right),
            Operator::Multiply => left.checked_mul(right),
            Operator::Divide => left.checked_div(right),
            Operator::Remainder => (right != 0).then(|| left.wrapping_rem(right)),
        }
    }
}
