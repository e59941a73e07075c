//! The meaning of PICT's comparisons. A parameter is numeric if all its values are, and otherwise text.

use std::cmp::Ordering;

use itertools::Itertools;
use wildmatch::WildMatch;

use crate::model::draft::Draft;
use crate::model::operand::{Operand, joined};
use crate::model::{Comparison, Condition, Term, Value};
use crate::words::fold;

/// A value in a constraint. Only an unquoted one is a number.
pub(super) struct Literal {
    pub text: String,
    pub number: Option<f64>,
}

/// A value as it is ordered.
#[derive(PartialEq, PartialOrd)]
enum Key {
    Number(f64),
    Text(String),
}

fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Integer(number) => Some(*number as f64),
        Value::Text(text) => text.parse().ok().filter(|number: &f64| number.is_finite()),
        Value::Boolean(_) => None,
    }
}

impl Draft<'_> {
    fn cased(&self, text: &str) -> String {
        if self.ignores_case() { text.to_lowercase() } else { text.to_owned() }
    }

    fn keys(&mut self, parameter: usize) -> Option<Vec<Key>> {
        self.spend(size_of::<Condition>() + self.values(parameter).len() * size_of::<i64>())?;
        let values = self.values(parameter);
        let numbers: Option<_> = values.iter().map(|value| number(value).map(Key::Number)).collect();
        Some(numbers.unwrap_or_else(|| values.iter().map(|value| Key::Text(self.cased(&value.to_string()))).collect()))
    }

    /// The key of `literal`, if it has the type of `parameter`, whose keys are given.
    fn key_of(&mut self, literal: &Literal, parameter: usize, keys: &[Key]) -> Option<Key> {
        let text = &literal.text;
        match (&keys[0], literal.number) {
            (Key::Number(_), Some(number)) => Some(Key::Number(number)),
            (Key::Text(_), None) => Some(Key::Text(self.cased(text))),
            (Key::Number(_), None) => {
                let cause = format!("`{}` is a number, but `\"{text}\"` is a text", self.name(parameter));
                self.fail(cause, "compare it with a number, without quotes")
            }
            (Key::Text(_), Some(_)) => {
                let cause = format!("`{text}` is a number, but not all values of `{}` are", self.name(parameter));
                self.fail(cause, format_args!("write `\"{text}\"`"))
            }
        }
    }

    pub(super) fn relate_to(
        &mut self,
        parameter: usize,
        comparison: Comparison,
        literal: &Literal,
    ) -> Option<Condition> {
        match comparison {
            _ if parameter < self.model.hardware => {
                self.compare(Operand::Parameter(parameter), comparison, Operand::Quoted(&literal.text))
            }
            Comparison::Equal => self.is_in(parameter, std::slice::from_ref(literal)),
            Comparison::NotEqual => self.is_in(parameter, std::slice::from_ref(literal)).map(|equal| !equal),
            _ => {
                let keys = self.keys(parameter)?;
                let limit = self.key_of(literal, parameter, &keys)?;
                Some(Condition::In(parameter, keys.iter().map(|key| comparison.holds(key, &limit)).collect()))
            }
        }
    }

    pub(super) fn is_in(&mut self, parameter: usize, set: &[Literal]) -> Option<Condition> {
        if parameter < self.model.hardware {
            let parts: Option<_> = set.iter().map(|literal| self.has_value(parameter, &literal.text)).collect();
            return Some(joined(false, parts?));
        }
        let keys = self.keys(parameter)?;
        self.spend(keys.len().saturating_mul(set.len()) / 8)?;
        let mut marks = vec![false; keys.len()];
        let mark = |literal: &Literal| {
            let wanted = self.key_of(literal, parameter, &keys)?;
            let found = keys.iter().positions(|key| *key == wanted).map(|at| marks[at] = true).count();
            if found > 0 { Some(()) } else { self.unknown_value(parameter, &literal.text, false) }
        };
        let mistakes = set.iter().map(mark).filter(Option::is_none).count();
        (mistakes == 0).then_some(Condition::In(parameter, marks))
    }

    pub(super) fn is_like(&mut self, parameter: usize, pattern: &str) -> Option<Condition> {
        let is_hardware = parameter < self.model.hardware;
        if !is_hardware && self.values(parameter).iter().all(|value| number(value).is_some()) {
            let cause = format!("LIKE is for texts, but `{}` is a number", self.name(parameter));
            return self.fail(cause, "use IN, or a comparison");
        }
        let spell = |text: &str| if is_hardware { fold(text) } else { self.cased(text) };
        let matcher = WildMatch::new(&spell(pattern));
        let marks =
            self.values(parameter).iter().map(|value| matcher.matches(&spell(&value.to_string()))).collect_vec();
        self.spend(marks.len() * pattern.len())?;
        if !marks.contains(&true) {
            self.unknown_value(parameter, pattern, true)?;
        }
        Some(Condition::In(parameter, marks))
    }

    pub(super) fn relate(&mut self, left: usize, comparison: Comparison, right: usize) -> Option<Condition> {
        if left == right {
            return self.fail(format!("this compares `{}` with itself", self.name(left)), "name another parameter");
        }
        if left.min(right) < self.model.hardware {
            return self.compare(Operand::Parameter(left), comparison, Operand::Parameter(right));
        }
        let keys = [self.keys(left)?, self.keys(right)?];
        if std::mem::discriminant(&keys[0][0]) != std::mem::discriminant(&keys[1][0]) {
            let cause = format!("only one of `{}` and `{}` is a number", self.name(left), self.name(right));
            return self.fail(cause, "compare each with one of its own values");
        }
        let sorted =
            keys.iter().flatten().sorted_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal)).dedup().collect_vec();
        let ranks = |keys: &[Key]| keys.iter().map(|key| sorted.partition_point(|other| *other < key) as i64).collect();
        Some(Condition::Compare(Term::Lookup(left, ranks(&keys[0])), comparison, Term::Lookup(right, ranks(&keys[1]))))
    }

    /// `IsNegative` or `IsPositive`. With no name: any input is negative, or all are positive.
    pub(super) fn has_sign(&mut self, name: &str, negative: bool) -> Option<Condition> {
        let parameters = match name {
            "" => self.model.parameters.iter().positions(|parameter| !parameter.is_result).collect(),
            name => vec![self.require(name)?],
        };
        self.spend(parameters.iter().map(|&parameter| self.values(parameter).len() + size_of::<Condition>()).sum())?;
        let signed = parameters.into_iter().filter(|&parameter| self.model.parameters[parameter].negatives > 0);
        let positive = joined(true, signed.map(|parameter| self.model.is_positive(parameter)).collect());
        Some(if negative { !positive } else { positive })
    }
}
