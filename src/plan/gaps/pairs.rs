//! For every two values of different parameters: covered, missing, or why it is impossible.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Point;
use super::survey::Survey;
use crate::logic::Judge;
use crate::model::{Cell, Value};
use crate::plan::space::{Families, Space};

/// The state of two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pair {
    /// Some run holds both.
    Covered,
    /// A run could hold both, and none does.
    Missing,
    /// The model rules them out, or they are values of one parameter.
    Forbidden,
    /// The model allows them, but on no machine that can be built.
    Unbuildable,
}

/// The state of all pairs of values, whatever the plan's strength.
#[derive(Clone, Debug)]
pub struct Pairs {
    /// The parameters that earn coverage, hardware first, each with its values.
    /// Values are numbered in this order, across all parameters.
    pub parameters: Vec<(String, Vec<Value>)>,
    /// For each value, its state with each value before it.
    states: Vec<Vec<Pair>>,
}

impl Pairs {
    /// The table takes a byte for each pair.
    pub const MOST_VALUES: usize = 2_000;

    /// The state of the values with these numbers, which differ.
    pub fn get(&self, a: usize, b: usize) -> Pair {
        self.states[a.max(b)][a.min(b)]
    }

    pub(super) fn new(survey: &Survey) -> Option<Pairs> {
        let space = survey.space;
        let position = |&column: &usize| space.hardware.get(column).map_or(column, |it| it.attribute);
        let columns = space.wishes.groups[0].parameters.iter().copied().sorted_by_key(position).collect_vec();
        let cells = |column: usize| 0..space.wishes.columns[column].counted as Cell;
        let points = columns.iter().flat_map(|&column| cells(column).map(move |cell| (column, cell))).collect_vec();
        (points.len() <= Pairs::MOST_VALUES).then_some(())?;

        let rows = |&(column, cell): &Point| survey.rows.iter().positions(|row| row[column] == cell).collect();
        let held: Vec<FixedBitSet> = points.par_iter().map(rows).collect();
        let (possible, logic) = (Possible::new(space, &points), space.logic());
        let states = |(model, variants): &mut (Judge, Vec<Vec<Judge>>), a: usize| {
            let state = |b: usize| match () {
                () if points[a].0 == points[b].0 => Pair::Forbidden,
                () if !held[a].is_disjoint(&held[b]) => Pair::Covered,
                () if possible.has(b, a, variants) => Pair::Missing,
                () if model.allows_tuple(&[points[a].min(points[b]), points[a].max(points[b])]) => Pair::Unbuildable,
                () => Pair::Forbidden,
            };
            (0..a).map(state).collect()
        };
        let start = || {
            let components = space.classes.components.iter();
            (logic.judge(), components.map(|it| it.variants.iter().map(|it| it.0.judge()).collect()).collect())
        };
        let values = |column| cells(column).map(|cell| space.value(column, cell).clone()).collect();
        Some(Pairs {
            parameters: columns.iter().map(|&column| (space.name(column).to_owned(), values(column))).collect(),
            states: (0..points.len()).into_par_iter().map_init(start, states).collect(),
        })
    }
}

/// Which pairs a valid run on some buildable machine could hold.
struct Possible<'a> {
    space: &'a Space<'a>,
    points: &'a [Point],
    /// For each value, the classes of the machines that have or allow it.
    classes: Vec<FixedBitSet>,
    /// For each software value, its component.
    components: Vec<Option<usize>>,
    hardware: FxHashSet<[Point; 2]>,
}

impl<'a> Possible<'a> {
    fn new(space: &'a Space<'a>, points: &'a [Point]) -> Possible<'a> {
        let component = |point: &Point| space.classes.components.iter().position(|it| it.columns.contains(&point.0));
        let components = points.iter().map(component).collect_vec();
        let allowing = |&point: &Point| match point.0 < space.hardware.len() {
            true => FixedBitSet::new(),
            false => space.classes.allowing(&[point]),
        };
        let mut classes: Vec<FixedBitSet> = points.par_iter().map(allowing).collect();
        let (mut families, mut hardware) = (Families::new(space), FxHashSet::default());
        let firsts = points.iter().enumerate().filter(|(_, point)| point.1 == 0 && point.0 < space.hardware.len());
        let firsts = firsts.map(|(at, point)| (at, point.0)).collect_vec();
        for (at, &(first, a)) in firsts.iter().enumerate() {
            families.each(&[a], |cells, (_, own)| {
                classes[first + usize::from(cells[a])].extend(own.iter().map(|&class| class as usize));
            });
            for &(_, b) in &firsts[at + 1..] {
                families.each(&[a, b], |cells, _| _ = hardware.insert([(a, cells[a]), (b, cells[b])]));
            }
        }
        Possible { space, points, classes, components, hardware }
    }

    /// `a` comes before `b`. There is a judge for each variant of each component.
    fn has(&self, a: usize, b: usize, judges: &mut [Vec<Judge>]) -> bool {
        let (pair, classes) = ([self.points[a], self.points[b]], &self.space.classes);
        match (self.components[a], self.components[b]) {
            (None, None) => self.hardware.contains(&pair),
            (Some(own), Some(other)) if own == other => {
                let mut variants = classes.components[own].variants.iter().zip(&mut judges[own]);
                variants.any(|(variant, judge)| !variant.1.is_disjoint(&classes.alive) && judge.allows_tuple(&pair))
            }
            _ => !self.classes[a].is_disjoint(&self.classes[b]),
        }
    }
}
