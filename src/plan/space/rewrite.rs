//! Rewrites conditions: against unknown values, for values that are given, and onto other columns.

use itertools::Itertools;

use crate::model::{BLANK, Cell, Condition, Row, Term};

/// Comparisons over at most so many combinations become tables, so that those that mean the same are equal.
const MOST_TABULATED: usize = 4096;

pub const TRUE: Condition = Condition::All(Vec::new());
pub const FALSE: Condition = Condition::Any(Vec::new());

/// A condition that holds only where `condition` is `wanted` whatever the unknown values are.
///
/// Negations move to the leaves, and a leaf that reads an unknown value is false either way round.
/// `known` has, for each parameter that may be unknown, a mark on each of its real values.
pub fn guarded(condition: &Condition, wanted: bool, known: &[Option<Vec<bool>>]) -> Condition {
    let each = |parts: &[Condition]| parts.iter().map(|part| guarded(part, wanted, known)).collect_vec();
    match condition {
        Condition::Not(inner) => guarded(inner, !wanted, known),
        Condition::All(parts) => joined(wanted, each(parts)),
        Condition::Any(parts) => joined(!wanted, each(parts)),
        leaf => {
            let guard = |parameter: usize| Some(Condition::In(parameter, known.get(parameter)?.clone()?));
            let signed = if wanted { leaf.clone() } else { !leaf.clone() };
            joined(true, leaf.parameters().into_iter().filter_map(guard).chain([signed]))
        }
    }
}

/// What is left of `condition` once the cells of `row` that are not blank are put in.
pub fn given(condition: &Condition, row: &[Cell], sizes: &[usize]) -> Condition {
    match condition {
        Condition::In(parameter, marks) if row[*parameter] == BLANK => among(*parameter, marks.clone()),
        Condition::In(..) => constant(condition.holds(row)),
        Condition::All(parts) => joined(true, parts.iter().map(|part| given(part, row, sizes))),
        Condition::Any(parts) => joined(false, parts.iter().map(|part| given(part, row, sizes))),
        Condition::Not(inner) => match given(inner, row, sizes) {
            rest if rest == TRUE || rest == FALSE => constant(rest == FALSE),
            rest => !rest,
        },
        leaf => leaf_given(leaf, row, sizes),
    }
}

fn leaf_given(leaf: &Condition, row: &[Cell], sizes: &[usize]) -> Condition {
    let (open, set): (Vec<usize>, Vec<usize>) = leaf.parameters().into_iter().partition(|&at| row[at] == BLANK);
    let combinations = open.iter().fold(1usize, |product, &at| product.saturating_mul(sizes[at]));
    match leaf {
        _ if open.is_empty() => constant(leaf.holds(row)),
        _ if set.is_empty() => leaf.clone(),
        Condition::Compare(left, comparison, right) if combinations > MOST_TABULATED => {
            Condition::Compare(term_given(left, row), *comparison, term_given(right, row))
        }
        _ => tabulated(leaf, row.to_vec(), open, sizes),
    }
}

fn tabulated(leaf: &Condition, mut row: Row, open: Vec<usize>, sizes: &[usize]) -> Condition {
    let mut holds = |cells: &Row| {
        open.iter().zip(cells).for_each(|(&at, &cell)| row[at] = cell);
        leaf.holds(&row)
    };
    let all = open.iter().map(|&at| 0..sizes[at] as Cell).multi_cartesian_product();
    if let [only] = open[..] {
        return among(only, all.map(|cells| holds(&cells)).collect());
    }
    let (kept, refused): (Vec<Row>, Vec<Row>) = all.partition(holds);
    if kept.is_empty() || refused.is_empty() { constant(refused.is_empty()) } else { Condition::Table(open, kept) }
}

fn term_given(term: &Term, row: &[Cell]) -> Term {
    match term {
        Term::Lookup(parameter, numbers) if row[*parameter] != BLANK => {
            Term::Number(numbers[usize::from(row[*parameter])])
        }
        Term::Compute(left, operator, right) => match (term_given(left, row), term_given(right, row)) {
            (Term::Number(a), Term::Number(b)) if let Some(number) = operator.apply(a, b) => Term::Number(number),
            (left, right) => Term::Compute(Box::new(left), *operator, Box::new(right)),
        },
        _ => term.clone(),
    }
}

/// `condition` over other columns. For each of its parameters, `onto` has the new column, and the
/// parameter's cell for each cell of that column.
pub fn moved(condition: &Condition, onto: &[(usize, Row)]) -> Condition {
    let each = |parts: &[Condition]| parts.iter().map(|part| moved(part, onto)).collect();
    let is = |(&at, &cell): (&usize, &Cell)| Condition::In(onto[at].0, onto[at].1.iter().map(|&c| c == cell).collect());
    match condition {
        Condition::In(at, marks) => Condition::In(onto[*at].0, picked(marks, &onto[*at].1)),
        Condition::Not(inner) => !moved(inner, onto),
        Condition::All(parts) => Condition::All(each(parts)),
        Condition::Any(parts) => Condition::Any(each(parts)),
        Condition::Compare(left, comparison, right) => {
            Condition::Compare(term_moved(left, onto), *comparison, term_moved(right, onto))
        }
        Condition::Table(parameters, rows) => {
            joined(false, rows.iter().map(|cells| joined(true, parameters.iter().zip(cells).map(is))))
        }
    }
}

fn term_moved(term: &Term, onto: &[(usize, Row)]) -> Term {
    match term {
        Term::Number(number) => Term::Number(*number),
        Term::Lookup(at, numbers) => Term::Lookup(onto[*at].0, picked(numbers, &onto[*at].1)),
        Term::Compute(left, operator, right) => {
            Term::Compute(Box::new(term_moved(left, onto)), *operator, Box::new(term_moved(right, onto)))
        }
    }
}

fn picked<T: Copy>(items: &[T], cells: &[Cell]) -> Vec<T> {
    cells.iter().map(|&cell| items[usize::from(cell)]).collect()
}

fn constant(truth: bool) -> Condition {
    if truth { TRUE } else { FALSE }
}

fn among(parameter: usize, marks: Vec<bool>) -> Condition {
    if marks.iter().all_equal() { constant(marks[0]) } else { Condition::In(parameter, marks) }
}

/// `parts` joined by "and" or by "or", without constants and needless levels.
fn joined(all: bool, parts: impl IntoIterator<Item = Condition>) -> Condition {
    let mut flat = Vec::new();
    for part in parts {
        match part {
            Condition::All(inner) if all => flat.extend(inner),
            Condition::Any(inner) if !all => flat.extend(inner),
            part if part == constant(!all) => return part,
            part => flat.push(part),
        }
    }
    flat.into_iter().exactly_one().unwrap_or_else(|flat| match all {
        true => Condition::All(flat.collect()),
        false => Condition::Any(flat.collect()),
    })
}
