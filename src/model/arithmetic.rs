//! Numbers in constraints. Decimals are scaled to whole numbers, so that all arithmetic is exact.
//!
//! Each function records its own mistake and then gives `None`.

use itertools::Itertools;

use super::decimal::{Decimal, boolean};
use super::draft::Draft;
use super::limits::MOST_NESTING;
use super::operand::{Operand, joined};
use super::{Comparison, Condition, Operator, Term, Value};

/// A decimal that depends on the row: `term` divided by ten to the power of `places`.
pub(super) struct Number {
    term: Term,
    places: u32,
    depth: usize,
    /// It exists only where these hold: an attribute of a slot that may be empty is not always a number.
    guards: Vec<Condition>,
}

impl Number {
    fn term_at(self, places: u32) -> Option<Term> {
        let factor = 10i64.checked_pow(places - self.places)?;
        Some(match self.term {
            term if factor == 1 => term,
            Term::Number(units) => Term::Number(units.checked_mul(factor)?),
            term => Term::Compute(Box::new(term), Operator::Multiply, Box::new(Term::Number(factor))),
        })
    }
}

/// Two values such as `1.9` and `1.10`, which are probably versions.
fn versions(values: &[Value]) -> Option<(&Value, &Value)> {
    let decimals = values.iter().filter_map(|value| match value {
        Value::Text(text) => Some((text.split_once('.')?, value)),
        _ => None,
    });
    let short = decimals.clone().filter(|((_, minor), _)| minor.len() == 1);
    let highest = short.map(|((major, minor), value)| (major, (minor, value))).into_grouping_map().max();
    decimals.filter(|((_, minor), _)| minor.len() == 2 && minor.ends_with('0') && *minor != "00").find_map(
        |((major, minor), late)| {
            highest.get(major).filter(|(own, _)| Some(*own) >= minor.get(..1)).map(|it| (it.1, late))
        },
    )
}

impl Draft<'_> {
    fn number(&mut self, operand: Operand) -> Option<Number> {
        const HELP: &str = "arithmetic and `<`, `<=`, `>`, `>=` need numbers; compare other values with `=` or `!=`";
        match operand {
            Operand::Number(number) => Some(number),
            Operand::Word(text) | Operand::Quoted(text) if let Some(number) = Decimal::parse(text) => {
                Some(Number { term: Term::Number(number.units), places: number.places, depth: 0, guards: Vec::new() })
            }
            Operand::Word(word) if word.starts_with(|c: char| c.is_ascii_digit() || c == '-') => {
                self.fail(format_args!("`{word}` is not a number"), "use up to 18 digits, and no unit")
            }
            Operand::Word(word) if boolean(word).is_none() => self.require(word).and(None),
            Operand::Word(text) | Operand::Quoted(text) => self.fail(format_args!("`{text}` is not a number"), HELP),
            Operand::Truth(_) => self.fail("a condition is not a number", "join comparisons with `&&` or `||`"),
            Operand::Parameter(parameter) if let Some(text) = self.obstacle(parameter) => {
                let name = self.name(parameter);
                self.fail(format_args!("`{name}` is not a number: one of its values is `{text}`"), HELP)
            }
            Operand::Parameter(parameter) if let Some((early, late)) = versions(self.values(parameter)) => {
                let cause = format!("`{late}` comes after `{early}` as a version, but not as a number");
                self.fail(cause, "for versions, name each with `=`; for numbers, leave out the last zero")
            }
            Operand::Parameter(parameter) => self.lookup(parameter),
        }
    }

    /// A value that keeps `parameter` from being a number.
    fn obstacle(&self, parameter: usize) -> Option<String> {
        let declared = &self.model.parameters[parameter];
        let values = &declared.values[..declared.positives()];
        let mut others = values.iter().filter(|value| Decimal::of(value).is_none()).map(Value::to_string);
        if parameter >= self.model.hardware || others.clone().count() == values.len() {
            return others.find(|text| parameter >= self.model.hardware || !text.starts_with('('));
        }
        // A text such as `(none)` stands for an empty slot, but `2 TB` is a number gone wrong.
        others.find(|text| text.starts_with(|c: char| c.is_ascii_digit()))
    }

    fn lookup(&mut self, parameter: usize) -> Option<Number> {
        self.spend(size_of::<Condition>() + self.values(parameter).len() * size_of::<i64>())?;
        let numbers = self.values(parameter).iter().map(Decimal::of).collect_vec();
        let places = numbers.iter().flatten().map(|number| number.places).max().unwrap_or(0);
        let units = numbers.iter().map(|number| number.map_or(Some(0), |number| number.units_at(places))).collect();
        let term = Term::Lookup(parameter, self.exact(units)?);
        let guard =
            numbers.contains(&None).then(|| Condition::In(parameter, numbers.iter().map(Option::is_some).collect()));
        Some(Number { term, places, depth: 0, guards: guard.into_iter().collect() })
    }

    fn exact<T>(&mut self, scaled: Option<T>) -> Option<T> {
        scaled.or_else(|| self.fail("these numbers have too many digits", "use up to 18, decimal places included"))
    }

    /// Both as numbers with the same places, which come third, and then the guards of both.
    fn aligned(&mut self, mut left: Number, mut right: Number) -> Option<(Term, Term, u32, Vec<Condition>)> {
        let places = left.places.max(right.places);
        let guards = left.guards.drain(..).chain(right.guards.drain(..)).collect();
        Some((self.exact(left.term_at(places))?, self.exact(right.term_at(places))?, places, guards))
    }

    pub fn compute<'t>(&mut self, left: Operand, operator: Operator, right: Operand) -> Option<Operand<'t>> {
        let (left, right) = (self.number(left), self.number(right));
        let (left, right) = (left?, right?);
        let depth = left.depth.max(right.depth) + 1;
        if depth > MOST_NESTING {
            return self.fail(format_args!("this has more than {MOST_NESTING} steps of arithmetic"), "simplify it");
        }
        if matches!((operator, &right.term), (Operator::Divide | Operator::Remainder, Term::Number(0))) {
            return self.fail("this divides by zero", "use another divisor");
        }
        let (left, right, places, guards) = match operator {
            Operator::Multiply => {
                let places = self.exact(left.places.checked_add(right.places))?;
                (left.term, right.term, places, [left.guards, right.guards].concat())
            }
            _ => self.aligned(left, right)?,
        };
        let places = if operator == Operator::Divide { 0 } else { places };
        let term = Term::Compute(Box::new(left), operator, Box::new(right));
        Some(Operand::Number(Number { term, places, depth, guards }))
    }

    pub fn compare_numbers(&mut self, left: Operand, comparison: Comparison, right: Operand) -> Option<Condition> {
        let (left, right) = (self.number(left), self.number(right));
        let (left, right, _, mut parts) = self.aligned(left?, right?)?;
        parts.push(match (left, right) {
            (Term::Lookup(parameter, numbers), Term::Number(limit)) => {
                Condition::In(parameter, numbers.iter().map(|&number| comparison.holds(number, limit)).collect())
            }
            (Term::Number(limit), Term::Lookup(parameter, numbers)) => {
                Condition::In(parameter, numbers.iter().map(|&number| comparison.holds(limit, number)).collect())
            }
            (left, right) => Condition::Compare(left, comparison, right),
        });
        Some(joined(true, parts))
    }
}
