//! A model while it is read: what the readers of all formats have in common.

use std::fmt::Display;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::limits::{MOST_CONSTRAINT_BYTES, MOST_MISTAKES, MOST_PARAMETERS, MOST_VALUES, MOST_VALUES_IN_ALL};
use super::{Condition, Constraint, Format, Lacking, Model, Options, Parameter, Relation};
use crate::words::{self, fold, grouped};
use crate::{Error, Mistake, Result};

pub(super) struct Draft<'a> {
    pub model: Model,
    pub options: &'a Options,
    /// The whole text.
    pub text: &'a str,
    /// Whether the lab's attributes are unknown, so that any name may be one.
    pub is_blind: bool,
    /// The length of the longest name that holds a space or a hyphen, up to a sane one.
    pub longest_phrase: usize,
    /// The line that is being read, and the words that a mistake there quotes.
    line: usize,
    quoted: String,
    mistakes: Vec<(usize, Mistake)>,
    /// How many were reported, repeats included.
    reports: usize,
    /// Positions by name. Hardware goes by its folded name.
    software: FxHashMap<String, usize>,
    hardware: FxHashMap<String, usize>,
    /// Names whose declarations have a mistake, so that their uses are no further mistakes.
    spoiled: FxHashSet<String>,
    lacking: FxHashSet<(usize, String)>,
    values: usize,
    constraint_bytes: usize,
}

impl<'a> Draft<'a> {
    pub fn new(file: &str, text: &'a str, options: &'a Options) -> Draft<'a> {
        let parameters = options.hardware.clone();
        Draft {
            hardware: parameters.iter().enumerate().map(|(at, parameter)| (fold(&parameter.name), at)).collect(),
            model: Model { file: file.to_owned(), hardware: parameters.len(), parameters, ..Model::default() },
            options,
            text,
            is_blind: false,
            longest_phrase: 0,
            line: 1,
            quoted: String::new(),
            mistakes: Vec::new(),
            reports: 0,
            software: FxHashMap::default(),
            spoiled: FxHashSet::default(),
            lacking: FxHashSet::default(),
            values: 0,
            constraint_bytes: 0,
        }
    }

    /// Moves on to `text` at `line`, unless there are too many mistakes to go on.
    pub fn enter(&mut self, line: usize, text: &str) -> bool {
        self.line = line;
        self.quoted.clear();
        self.quoted.push_str(text);
        !self.has_given_up()
    }

    /// Moves to another line of the same text.
    pub fn move_to(&mut self, line: usize) {
        self.line = line;
    }

    pub fn has_given_up(&self) -> bool {
        self.reports >= MOST_MISTAKES || self.constraint_bytes > MOST_CONSTRAINT_BYTES
    }

    pub fn has_mistakes(&self) -> bool {
        !self.mistakes.is_empty()
    }

    fn mistake(&self, cause: impl Display, help: impl Display) -> Mistake {
        Mistake::new(cause).at(format_args!("{}:{}", self.model.file, self.line)).quoting(&self.quoted).help(help)
    }

    /// Records a mistake in the current line. The `None` lets the caller give up with `?`.
    pub fn fail<T>(&mut self, cause: impl Display, help: impl Display) -> Option<T> {
        self.report(cause, help);
        None
    }

    pub fn report(&mut self, cause: impl Display, help: impl Display) {
        self.reports += 1;
        let mistake = (self.line, self.mistake(cause, help));
        if self.mistakes.len() < MOST_MISTAKES && !self.mistakes.contains(&mistake) {
            self.mistakes.push(mistake);
        }
    }

    pub fn warn(&mut self, cause: impl Display, help: impl Display) {
        if self.model.warnings.len() < MOST_MISTAKES {
            self.model.warnings.push(self.mistake(cause, help));
        }
    }

    /// Whether names and values that differ only in case are the same.
    pub fn ignores_case(&self) -> bool {
        self.model.format == Format::Pict && !self.options.spelling.case_sensitive
    }

    fn key(&self, name: &str) -> String {
        if self.ignores_case() { name.to_lowercase() } else { name.to_owned() }
    }

    pub fn declare(&mut self, parameter: Parameter) -> Option<()> {
        let (name, size) = (&parameter.name, parameter.values.len());
        if self.software.contains_key(&self.key(name)) {
            return self.fail(format_args!("`{name}` is declared twice"), "rename or remove one of the two");
        }
        let (cause, help) = if name.is_empty() {
            ("this parameter has no name".into(), "write the name first")
        } else if size == 0 {
            (format!("`{name}` has no values"), "list them after the colon")
        } else if parameter.positives() == 0 {
            (format!("`{name}` has only negative values"), "add a valid one")
        } else if size > MOST_VALUES {
            (format!("`{name}` has more than {} values", grouped(MOST_VALUES)), "keep one of each class of values")
        } else if self.values + size > MOST_VALUES_IN_ALL {
            (format!("the model has more than {} values", grouped(MOST_VALUES_IN_ALL)), "split it")
        } else if self.model.parameters.len() >= MOST_PARAMETERS {
            (format!("the model has more than {} parameters", grouped(MOST_PARAMETERS)), "split it")
        } else if self.attribute(name).is_some() {
            (format!("`{name}` is an attribute of the lab's parts"), "remove it, to use the lab's values, or rename it")
        } else {
            self.values += size;
            if name.contains([' ', '-']) {
                self.longest_phrase = self.longest_phrase.max(name.len().min(100));
            }
            self.software.insert(self.key(name), self.model.parameters.len());
            self.model.parameters.push(parameter);
            return Some(());
        };
        self.spoil(name);
        self.fail(cause, help)
    }

    /// Notes that `name` was meant to be declared, on a line with a mistake.
    pub fn spoil(&mut self, name: &str) {
        self.spoiled.insert(self.key(name));
    }

    fn attribute(&self, name: &str) -> Option<usize> {
        if self.hardware.is_empty() { None } else { self.hardware.get(&fold(name)).copied() }
    }

    pub fn declared(&self, name: &str) -> Option<usize> {
        if self.ignores_case() { self.software.get(&self.key(name)) } else { self.software.get(name) }.copied()
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.declared(name).or_else(|| self.attribute(name))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.model.parameters.iter().map(|parameter| parameter.name.as_str())
    }

    /// Whether to look for what `word` resembles. That is slow, and nobody reads a flood of messages.
    pub fn suggests(&self, word: &str) -> bool {
        word.len() <= 200 && self.reports + self.model.warnings.len() < 50
    }

    /// The parameter called `name`, or else a mistake.
    pub fn require(&mut self, name: &str) -> Option<usize> {
        let found = self.find(name);
        if found.is_some() || self.is_blind || self.spoiled.contains(&self.key(name)) || self.has_given_up() {
            return found;
        }
        let help = match self.suggests(name) {
            false => String::new(),
            true if self.model.hardware == 0 && words::nearest(name, self.names()).is_none() => {
                "declare it; if it is an attribute of the lab's parts, only `rigplan plan` knows its values".into()
            }
            true => words::suggest(name, self.names()),
        };
        self.fail(format_args!("there is no parameter `{name}`"), help)
    }

    /// Deals with a constraint that names a `value` which `parameter` does not have.
    pub fn unknown_value(&mut self, parameter: usize, value: &str, tolerated: bool) -> Option<()> {
        if parameter < self.model.hardware {
            if self.lacking.insert((parameter, fold(value))) {
                self.model.lacking.push(Lacking { line: self.line, parameter, value: value.to_owned() });
            }
            return Some(());
        }
        let tolerated = tolerated || self.options.lenient;
        if self.has_given_up() || tolerated && self.model.warnings.len() >= MOST_MISTAKES {
            return tolerated.then_some(());
        }
        let parameter = &self.model.parameters[parameter];
        let help = if self.suggests(value) { words::suggest(value, parameter.texts()) } else { String::new() };
        let cause = format!("`{}` has no value `{value}`", parameter.name);
        if !tolerated {
            return self.fail(cause, help);
        }
        self.warn(cause, help);
        Some(())
    }

    /// Accounts for memory that a constraint is about to take.
    pub fn spend(&mut self, bytes: usize) -> Option<()> {
        let before = self.constraint_bytes;
        self.constraint_bytes = before.saturating_add(bytes);
        if before <= MOST_CONSTRAINT_BYTES && self.constraint_bytes > MOST_CONSTRAINT_BYTES {
            let cause = format!("the constraints need more than {} bytes", grouped(MOST_CONSTRAINT_BYTES));
            self.report(cause, "use fewer values, or fewer and simpler constraints");
        }
        (self.constraint_bytes <= MOST_CONSTRAINT_BYTES).then_some(())
    }

    /// Adds the constraint that the current line states.
    pub fn constrain(&mut self, condition: Condition) {
        self.model.constraints.push(Constraint { line: self.line, text: self.quoted.clone(), condition });
    }

    pub fn strength(&mut self, text: &str) -> Option<usize> {
        let strength = text.trim().parse().ok().filter(|&strength| strength > 0);
        strength.or_else(|| self.fail(format_args!("`{}` is no strength", text.trim()), "use a whole number from 1 up"))
    }

    /// The group of the parameters with these names.
    pub fn group(&mut self, names: &[&str], strength: Option<usize>) -> Option<Relation> {
        let found = names.iter().map(|name| self.require(name)).collect_vec();
        let parameters = found.into_iter().collect::<Option<Vec<_>>>()?.into_iter().sorted().dedup().collect_vec();
        if parameters.is_empty() {
            return self.fail("this group has no parameters", "name some, or remove it");
        }
        if let Some(strength) = strength.filter(|&strength| strength > parameters.len()) {
            let members = words::counted(parameters.len(), "parameter");
            let help = format!("use a strength of at most {}", parameters.len());
            return self.fail(format_args!("a group of {members} cannot have strength {strength}"), help);
        }
        Some(Relation { line: self.line, parameters, strength })
    }

    pub fn finish(mut self) -> Result<Model> {
        self.mistakes.sort_by_key(|(line, _)| *line);
        Error::check(self.mistakes.into_iter().map(|(_, mistake)| mistake).collect())?;
        Ok(self.model)
    }
}
