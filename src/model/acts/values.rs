//! The three types of ACTS, and their values.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::model::decimal::boolean;
use crate::model::draft::Draft;
use crate::model::{Cell, Parameter, Value};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    Integer,
    Enum,
    Boolean,
}

/// A parameter as either format spells it.
pub(super) struct Declaration<'t> {
    pub name: &'t str,
    pub kind: Type,
    pub valid: Vec<&'t str>,
    pub invalid: Vec<&'t str>,
    pub base: Vec<&'t str>,
}

impl Declaration<'_> {
    pub fn add_to(mut self, draft: &mut Draft) {
        if self.kind == Type::Boolean && self.valid.is_empty() {
            self.valid = vec!["true", "false"];
        }
        match self.parameter(draft) {
            Some(parameter) => _ = draft.declare(parameter),
            None => draft.spoil(self.name),
        }
    }

    fn parameter(&self, draft: &mut Draft) -> Option<Parameter> {
        let mut values = self.valid.iter().map(|text| self.value(draft, text)).collect_vec();
        // An invalid value is often of the wrong type, which is what makes it invalid.
        values.extend(self.invalid.iter().map(|&text| self.parse(text).or_else(|| Some(Value::Text(text.into())))));
        let values = values.into_iter().collect::<Option<Vec<_>>>()?;
        let mut seen = FxHashSet::with_capacity_and_hasher(values.len(), Default::default());
        if let Some(twice) = values.iter().find(|&value| !seen.insert(value)) {
            return draft.fail(format_args!("`{}` lists `{twice}` twice", self.name), "remove one of the two");
        }
        let mut base = Vec::new();
        for text in &self.base {
            let value = self.parse(text);
            let Some(at) = values[..self.valid.len()].iter().position(|other| Some(other) == value.as_ref()) else {
                let cause = format!("the base choice `{text}` is no valid value of `{}`", self.name);
                return draft.fail(cause, crate::words::suggest(text, &self.valid));
            };
            base.push(at as Cell);
        }
        Some(Parameter { negatives: self.invalid.len(), base, ..Parameter::new(self.name, values) })
    }

    fn parse(&self, text: &str) -> Option<Value> {
        match self.kind {
            Type::Integer => text.parse().ok().map(Value::Integer),
            Type::Boolean => boolean(text).map(Value::Boolean),
            Type::Enum => Some(Value::Text(text.to_owned())),
        }
    }

    fn value(&self, draft: &mut Draft, text: &str) -> Option<Value> {
        self.parse(text).or_else(|| {
            let expected = if self.kind == Type::Integer { "a whole number" } else { "true or false" };
            let help = format!("list each value between commas, or declare `{}` as an enum", self.name);
            draft.fail(format_args!("`{text}` is not {expected}"), help)
        })
    }
}
