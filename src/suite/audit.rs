//! Measures a suite from any tool against a model.
//!
//! An invalid row covers nothing, and neither does a blank cell. A row with a negative value covers only the
//! tuples that hold this value, because the failure that it provokes may mask the rest.

use itertools::Itertools;

use super::recipe::{self, Referee};
use super::{Column, Group, Problem, Tuple, check_size, covered, missing};
use crate::Result;
use crate::logic::Logic;
use crate::model::{Cell, Listing, Model, Relation, Row};

/// What a suite covers and lacks.
#[derive(Clone, Debug)]
pub struct Audit {
    /// The rows that the model does not allow.
    pub invalid: Vec<Invalid>,
    /// The coverage of all inputs at strength 1, 2 and so on, up to the one asked for.
    pub strengths: Vec<Coverage>,
    /// The relations and sub-models that ask for more than that.
    pub relations: Vec<(Relation, Coverage)>,
    /// The parameters that are in missing tuples, with the share of their tuples that is covered, thinnest first.
    pub thinnest: Vec<(usize, Share)>,
}

/// A row that the model does not allow.
#[derive(Clone, Debug)]
pub struct Invalid {
    /// Its number among the rows, counted from 1.
    pub row: usize,
    /// Its line in the file.
    pub line: usize,
    /// The rest of a sentence that starts with the row, such as "breaks app.acts:9: ...".
    pub reason: String,
}

/// Tuples that some valid row of the suite holds, of those that any valid row could.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Share {
    pub covered: u64,
    pub possible: u64,
}

impl Share {
    /// From 0 to 1.
    pub fn fraction(self) -> f64 {
        if self.possible == 0 { 1.0 } else { self.covered as f64 / self.possible as f64 }
    }
}

/// How well one group of parameters is covered.
#[derive(Clone, Debug)]
pub struct Coverage {
    /// How many values its tuples have.
    pub strength: usize,
    /// How many of them are covered.
    pub share: Share,
    /// The first of the missing ones.
    pub missing: Vec<Vec<(usize, Cell)>>,
}

impl Audit {
    /// Measures `suite` up to `strength`, and lists at most `listed` missing tuples of each group.
    pub fn new(model: &Model, suite: &Listing, strength: usize, listed: usize) -> Result<Audit> {
        let (mut positive, negative) = (recipe::problem(model, 1), recipe::negative_problem(model, 1));
        let inputs = positive.groups[0].parameters.clone();
        let strength = strength.clamp(1, inputs.len().max(1));
        let related = model.relations.iter().chain(&model.sub_models).filter(|group| group.strength > Some(strength));
        let group =
            |group: &Relation| Group { parameters: group.parameters.clone(), strength: group.strength.unwrap_or(0) };
        positive.groups =
            [Group { parameters: inputs.clone(), strength }].into_iter().chain(related.clone().map(group)).collect();
        check_size(&Problem { groups: positive.groups.clone(), ..negative.clone() })?;
        recipe::check_satisfiable(model)?;

        let (gauge, invalid) = Gauge::new(model, suite, &positive, &negative, listed);
        let mut strengths = (1..strength)
            .map(|strength| gauge.measure(&Group { parameters: inputs.clone(), strength }).0)
            .collect_vec();
        let (coverage, gaps) = gauge.measure(&positive.groups[0]);
        strengths.push(coverage);
        let relations = related.map(|relation| (relation.clone(), gauge.measure(&group(relation)).0)).collect();
        Ok(Audit { invalid, strengths, relations, thinnest: gauge.thinnest(&positive.groups[0], &gaps) })
    }

    /// The coverage at the strength that was asked for.
    pub fn main(&self) -> &Coverage {
        self.strengths.last().expect("there is always strength 1")
    }

    /// That coverage, then each relation's.
    pub fn wanted(&self) -> impl Iterator<Item = &Coverage> {
        [self.main()].into_iter().chain(self.relations.iter().map(|(_, coverage)| coverage))
    }
}

/// The valid rows with or without a negative value, and the tuples that they answer for.
struct Side<'a> {
    columns: &'a [Column],
    logic: Logic,
    rows: Vec<Row>,
}

struct Gauge<'a> {
    model: &'a Model,
    positive: Side<'a>,
    /// Only if the model has negative values.
    negative: Option<Side<'a>>,
    listed: usize,
}

/// Missing tuples: how many, how many with each parameter, and the first few.
#[derive(Default)]
struct Gaps {
    count: u64,
    by_parameter: Vec<u64>,
    first: Vec<Vec<(usize, Cell)>>,
}

impl Side<'_> {
    /// The `wanted` tuples of `group` that `logic` allows and no row holds.
    fn gaps(&self, group: &Group, logic: &Logic, listed: usize, wanted: impl Fn(&Tuple) -> bool + Sync) -> Gaps {
        let empty = || Gaps { by_parameter: vec![0; self.columns.len()], ..Gaps::default() };
        let visit = |gaps: &mut Gaps, tuple: &Tuple| {
            if wanted(tuple) {
                gaps.count += 1;
                gaps.by_parameter.resize(self.columns.len(), 0);
                tuple.iter().for_each(|&(parameter, _)| gaps.by_parameter[parameter] += 1);
                gaps.first.extend((gaps.first.len() < listed).then(|| tuple.to_vec()));
            }
        };
        let mut all = empty();
        for gaps in missing(self.columns, group, &self.rows, logic, Gaps::default, visit) {
            all.count += gaps.count;
            all.by_parameter.iter_mut().zip(gaps.by_parameter).for_each(|(sum, count)| *sum += count);
            all.first.extend(gaps.first.into_iter().take(listed - all.first.len()));
        }
        all
    }
}

impl<'a> Gauge<'a> {
    fn new(
        model: &'a Model,
        suite: &Listing,
        positive: &'a Problem,
        negative: &'a Problem,
        listed: usize,
    ) -> (Self, Vec<Invalid>) {
        let side = |problem: &'a Problem| Side { columns: &problem.columns, logic: problem.logic(), rows: Vec::new() };
        let is_signed = model.parameters.iter().any(|parameter| parameter.negatives > 0);
        let mut gauge = Gauge { model, positive: side(positive), negative: is_signed.then(|| side(negative)), listed };
        let (mut invalid, mut valid) = (Vec::new(), Vec::new());
        let mut referee =
            Referee::new(model, &negative.conditions, gauge.negative.as_ref().unwrap_or(&gauge.positive).logic.judge());
        for (row, listed) in (1..).zip(&suite.rows) {
            let unknown = listed.unknown.first().map(|(parameter, text)| {
                format!(
                    "holds `{}`, which is no value of `{}`",
                    text.replace(char::is_control, " "),
                    model.parameters[*parameter].name
                )
            });
            match unknown.or_else(|| referee.objection(&listed.row)) {
                Some(reason) => invalid.push(Invalid { row, line: listed.line, reason }),
                None => valid.push(listed.row.clone()),
            }
        }
        drop(referee);
        if let Some(negative) = &mut gauge.negative {
            let mut judge = gauge.positive.logic.judge();
            negative.rows = valid.extract_if(.., |row| !judge.allows(row)).collect();
        }
        gauge.positive.rows = valid;
        (gauge, invalid)
    }

    /// The group's coverage, and its missing tuples of valid values.
    fn measure(&self, group: &Group) -> (Coverage, Gaps) {
        let positive = &self.positive;
        let gaps = positive.gaps(group, &positive.logic, self.listed, |_| true);
        let (mut held, mut lacked, mut missing) =
            (covered(positive.columns, group, &positive.rows), gaps.count, gaps.first.clone());
        if let Some(negative) = &self.negative {
            let is_negative = |tuple: &Tuple| {
                tuple.iter().any(|&(parameter, cell)| self.model.parameters[parameter].is_negative(cell))
            };
            let gaps = negative.gaps(group, &negative.logic, self.listed - missing.len(), is_negative);
            held += covered(negative.columns, group, &negative.rows) - covered(positive.columns, group, &negative.rows);
            lacked += gaps.count;
            missing.extend(gaps.first);
        }
        (Coverage { strength: group.strength, share: Share { covered: held, possible: held + lacked }, missing }, gaps)
    }

    /// A parameter's covered tuples are all its tuples less those that no row holds, possible or not.
    fn thinnest(&self, group: &Group, gaps: &Gaps) -> Vec<(usize, Share)> {
        if gaps.count == 0 {
            return Vec::new();
        }
        let unheld = (!self.model.constraints.is_empty())
            .then(|| self.positive.gaps(group, &Logic::new(&self.model.sizes(), &[]), 0, |_| true));
        let unheld = unheld.as_ref().unwrap_or(gaps);
        let counted = |parameter: usize| self.positive.columns[parameter].counted as u64;
        // `tuples[k]` counts the tuples of k values. Taking a parameter out again undoes one step of this sum.
        let mut tuples = vec![0u64; group.strength];
        tuples[0] = 1;
        for &parameter in &group.parameters {
            (1..group.strength)
                .rev()
                .for_each(|k| tuples[k] = tuples[k].wrapping_add(tuples[k - 1].wrapping_mul(counted(parameter))));
        }
        let share = |&parameter: &usize| {
            let size = counted(parameter);
            let without = tuples.iter().fold(0u64, |below, &all| all.wrapping_sub(below.wrapping_mul(size)));
            let covered = without * size - unheld.by_parameter[parameter];
            (parameter, Share { covered, possible: covered + gaps.by_parameter[parameter] })
        };
        let thin = group.parameters.iter().filter(|&&parameter| gaps.by_parameter[parameter] > 0).map(share);
        thin.sorted_by(|a, b| a.1.fraction().total_cmp(&b.1.fraction())).collect()
    }
}
