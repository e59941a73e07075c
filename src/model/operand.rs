//! Types the two sides of an operator, and reduces comparisons to value positions.
//!
//! Each function records its own mistake and then gives `None`.

use rustc_hash::FxHashMap;

use super::arithmetic::Number;
use super::decimal::{Decimal, boolean};
use super::draft::Draft;
use super::{Comparison, Condition, Term, Value, key};
use crate::words::nearest;

pub(super) enum Operand<'t> {
    Truth(Condition),
    Parameter(usize),
    Quoted(&'t str),
    /// Unquoted, and no parameter's name: a number, a truth, a value of the other side, or a mistake.
    Word(&'t str),
    Number(Number),
}

/// `parts` joined by "and" or by "or", without needless levels.
pub(super) fn joined(all: bool, parts: Vec<Condition>) -> Condition {
    let mut flat = Vec::with_capacity(parts.len());
    for part in parts {
        match part {
            Condition::All(inner) if all => flat.extend(inner),
            Condition::Any(inner) if !all => flat.extend(inner),
            part => flat.push(part),
        }
    }
    match <[Condition; 1]>::try_from(flat) {
        Ok([only]) => only,
        Err(flat) if all => Condition::All(flat),
        Err(flat) => Condition::Any(flat),
    }
}

fn bytes(condition: &Condition) -> usize {
    fn term_bytes(term: &Term) -> usize {
        size_of::<Term>()
            + match term {
                Term::Number(_) => 0,
                Term::Lookup(_, numbers) => size_of_val(&numbers[..]),
                Term::Compute(left, _, right) => term_bytes(left) + term_bytes(right),
            }
    }
    size_of::<Condition>()
        + match condition {
            Condition::In(_, marks) => marks.len(),
            Condition::Not(inner) => bytes(inner),
            Condition::All(parts) | Condition::Any(parts) => parts.iter().map(bytes).sum(),
            Condition::Compare(left, _, right) => term_bytes(left) + term_bytes(right),
            Condition::Table(parameters, rows) => parameters.len() * rows.len(),
        }
}

fn truth_of(value: &Value) -> Option<bool> {
    match value {
        Value::Boolean(truth) => Some(*truth),
        Value::Integer(_) => None,
        Value::Text(text) => boolean(text),
    }
}

impl Draft<'_> {
    pub fn name(&self, parameter: usize) -> String {
        self.model.parameters[parameter].name.clone()
    }

    pub fn values(&self, parameter: usize) -> &[Value] {
        &self.model.parameters[parameter].values
    }

    /// That `parameter` has one of the values for which `test` holds.
    fn among(&mut self, parameter: usize, test: impl FnMut(&Value) -> bool) -> Option<Condition> {
        self.spend(size_of::<Condition>() + self.values(parameter).len())?;
        Some(Condition::In(parameter, self.values(parameter).iter().map(test).collect()))
    }

    /// `then` where `test` holds, and `otherwise` elsewhere.
    pub fn either(&mut self, test: Condition, then: Condition, otherwise: Condition) -> Option<Condition> {
        self.spend(bytes(&test))?;
        Some(Condition::All(vec![joined(false, vec![!test.clone(), then]), joined(false, vec![test, otherwise])]))
    }

    pub fn truth(&mut self, operand: Operand) -> Option<Condition> {
        match operand {
            Operand::Truth(condition) => Some(condition),
            Operand::Parameter(parameter) => {
                let declared = &self.model.parameters[parameter];
                let truths = declared.values.iter().filter_map(truth_of).count();
                // An attribute also has a value for an empty slot.
                if truths >= if parameter < self.model.hardware { 1 } else { declared.positives() } {
                    return self.among(parameter, |value| truth_of(value) == Some(true));
                }
                let name = self.name(parameter);
                self.fail(format_args!("`{name}` is not true or false"), "compare it with one of its values")
            }
            Operand::Word(text) | Operand::Quoted(text) if let Some(truth) = boolean(text) => {
                Some(joined(truth, Vec::new()))
            }
            Operand::Word(word) if Decimal::parse(word).is_none() => self.require(word).and(None),
            Operand::Word(text) | Operand::Quoted(text) => {
                self.fail(format_args!("`{text}` is not true or false"), "compare a parameter with it")
            }
            Operand::Number(_) => self.fail("a number is not true or false", "compare it with another"),
        }
    }

    pub fn compare(&mut self, left: Operand, comparison: Comparison, right: Operand) -> Option<Condition> {
        use Operand::{Number, Parameter, Quoted, Truth, Word};
        let wanted = |equal: Condition| if comparison == Comparison::Equal { equal } else { !equal };
        if !matches!(comparison, Comparison::Equal | Comparison::NotEqual) {
            return self.compare_numbers(left, comparison, right);
        }
        match (left, right) {
            (Parameter(parameter), Quoted(text)) | (Quoted(text), Parameter(parameter)) => {
                self.has_value(parameter, text).map(wanted)
            }
            (Parameter(parameter), Word(word)) | (Word(word), Parameter(parameter)) => {
                let is_literal = boolean(word).is_some() || word.starts_with(|c: char| c.is_ascii_digit() || c == '-');
                if !is_literal && (self.is_blind || self.is_misspelt_name(parameter, word)) {
                    return self.require(word).and(None);
                }
                self.has_value(parameter, word).map(wanted)
            }
            (Parameter(left), Parameter(right)) => self.compare_parameters(left, comparison, right),
            (left @ Truth(_), right) | (right, left @ Truth(_)) => {
                let (left, right) = (self.truth(left), self.truth(right));
                let (left, right) = (left?, right?);
                self.spend(bytes(&right))?;
                self.either(left, wanted(right.clone()), wanted(!right))
            }
            (Word(word), Word(_) | Quoted(_)) | (Quoted(_), Word(word)) if Decimal::parse(word).is_none() => {
                self.require(word).and(None)
            }
            (Quoted(_), Quoted(_)) => self.fail("this compares two values", "write a parameter's name without quotes"),
            (left @ (Number(_) | Word(_) | Quoted(_) | Parameter(_)), right) => {
                self.compare_numbers(left, comparison, right)
            }
        }
    }

    /// Whether a `word` that is compared with `parameter` was rather meant as another's name than as a value.
    fn is_misspelt_name(&self, parameter: usize, word: &str) -> bool {
        let values = self.values(parameter);
        let is_text = |value: &Value| Decimal::of(value).is_none() && truth_of(value).is_none();
        if parameter < self.model.hardware {
            return !values.iter().any(|value| is_text(value) && !value.to_string().starts_with('('));
        }
        !values.iter().any(is_text) && self.suggests(word) && nearest(word, self.names()).is_some()
    }

    /// That `parameter` has the value that `text` spells.
    pub fn has_value(&mut self, parameter: usize, text: &str) -> Option<Condition> {
        let (truth, number) = (boolean(text), Decimal::parse(text));
        let whole = number.filter(|number| number.places == 0).map(|number| number.units);
        let loose = (parameter < self.model.hardware).then(|| key(text));
        let mut condition = self.among(parameter, |value| match value {
            Value::Boolean(own) => truth == Some(*own),
            Value::Integer(own) => whole == Some(*own),
            Value::Text(own) => own == text || loose.as_ref().is_some_and(|loose| key(own) == *loose),
        })?;
        let is_empty = |condition: &Condition| matches!(condition, Condition::In(_, marks) if !marks.contains(&true));
        if is_empty(&condition) {
            // Texts hold truths and numbers too, which constraints spell in their own way.
            condition = self.among(parameter, |value| {
                truth.is_some() && truth_of(value) == truth || number.is_some() && Decimal::of(value) == number
            })?;
            if is_empty(&condition) {
                self.unknown_value(parameter, text, false)?;
            }
        }
        Some(condition)
    }

    /// Whether two parameters have the same value, or not.
    fn compare_parameters(&mut self, left: usize, comparison: Comparison, right: usize) -> Option<Condition> {
        let kinds = [left, right].map(|parameter| {
            let values = self.values(parameter);
            (
                values.iter().any(|value| Decimal::of(value).is_some()),
                values.iter().any(|value| truth_of(value).is_some()),
            )
        });
        let firsts = [left, right].map(|parameter| self.values(parameter).first());
        let clashes = |side: usize| match firsts[side] {
            Some(Value::Integer(_)) => !kinds[1 - side].0,
            Some(Value::Boolean(_)) => !kinds[1 - side].1,
            _ => false,
        };
        if left.min(right) >= self.model.hardware && (clashes(0) || clashes(1)) {
            let cause = format!("`{}` and `{}` have different types", self.name(left), self.name(right));
            return self.fail(cause, "compare each with one of its own values");
        }
        self.spend((self.values(left).len() + self.values(right).len()) * size_of::<i64>())?;
        let loose = left.min(right) < self.model.hardware;
        let by_number = loose || [left, right].iter().any(|&side| matches!(self.values(side), [Value::Integer(_), ..]));
        let mut ranks = FxHashMap::default();
        let [left, right] = [left, right].map(|parameter| {
            let rank = |value: &Value| {
                let meaning = match (truth_of(value), Decimal::of(value), value.to_string()) {
                    (Some(truth), ..) => (None, truth.to_string()),
                    (_, Some(number), _) if by_number => (Some(number), String::new()),
                    (.., text) if loose => (None, key(&text)),
                    (.., text) => (None, text),
                };
                let next = ranks.len() as i64;
                *ranks.entry(meaning).or_insert(next)
            };
            Term::Lookup(parameter, self.values(parameter).iter().map(rank).collect())
        });
        Some(Condition::Compare(left, comparison, right))
    }
}
