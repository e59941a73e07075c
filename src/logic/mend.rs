//! Repairs a row by changing a few cells, which settles most questions without the solver.

use super::component::{Rule, naming};
use super::ranges::Ranges;
use super::spans::Test;
use crate::model::{BLANK, Cell, Condition};

/// After this many guesses, the solver is the faster way.
const MOST_GUESSES: usize = 24;

/// Parameters with more values than this are searched by ranges, if rules compute with them.
const MOST_TRIED_VALUES: usize = if cfg!(test) { 3 } else { 20 };

/// A component's conditions as they were written.
pub struct Rules {
    pub rules: Vec<Rule>,
    naming: Vec<Vec<usize>>,
    /// Present where the rules compare wide ranges of numbers.
    tests: Option<Vec<Test>>,
}

/// A cell that the repair has set. It is not set twice, so the repair ends.
struct Change {
    parameter: usize,
    before: Cell,
    /// No other value could do, given the fixed cells.
    forced: bool,
}

/// One repair in progress.
pub struct Mending<'a> {
    pub rules: &'a Rules,
    pub sizes: &'a [usize],
    pub fixed: &'a [Cell],
    pub row: &'a mut [Cell],
    /// Conditions evaluated so far.
    pub work: &'a mut u64,
}

impl Rules {
    pub fn new(sizes: &[usize], rules: Vec<Rule>) -> Rules {
        let is_wide = |rule: &Rule| {
            rule.parameters.iter().any(|&parameter| sizes[parameter] > MOST_TRIED_VALUES)
                && rule.condition.has(|part| matches!(part, Condition::Compare(..)))
        };
        let naming = naming(&rules);
        let by_ranges = rules.iter().any(is_wide) && naming.iter().filter(|rules| !rules.is_empty()).count() <= 100;
        Rules { tests: by_ranges.then(|| rules.iter().map(|rule| Test::new(&rule.condition)).collect()), naming, rules }
    }

    /// A search by ranges, where that suits the rules.
    pub fn ranges(&self, sizes: &[usize], fixed: &[Cell]) -> Option<Ranges<'_>> {
        Some(Ranges::new(&self.rules, self.tests.as_ref()?, &self.naming, sizes, fixed))
    }

    /// The positions of the rules that name `parameter` and that `row` breaks.
    pub fn broken<'a>(&'a self, parameter: usize, row: &'a [Cell]) -> impl Iterator<Item = usize> + 'a {
        self.naming[parameter].iter().copied().filter(|&index| !self.rules[index].condition.holds(row))
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.rules.iter().map(|rule| &rule.condition)
    }
}

impl Mending<'_> {
    /// Whether the row can be made valid, if that can be told cheaply. `suspects` holds every
    /// rule that it may break. Unless the answer is yes, the row is left as it was.
    pub fn run(&mut self, mut suspects: Vec<usize>) -> Option<bool> {
        let mut changes = Vec::<Change>::new();
        let verdict = loop {
            let Some(index) = suspects.pop() else { return Some(true) };
            let rule = &self.rules.rules[index];
            if rule.condition.holds(self.row) {
                continue;
            }
            let change = |parameter| changes.iter().find(|change| change.parameter == parameter);
            let loose = rule.parameters.iter().copied().filter(|&parameter| {
                self.fixed[parameter] == BLANK && change(parameter).is_none_or(|change| !change.forced)
            });
            let (open, guessed): (Vec<_>, Vec<_>) = loose.partition(|&parameter| change(parameter).is_none());
            let no_choice = guessed.is_empty() && open.len() <= 1;
            let Some((parameter, value, ways)) = self.best_change(rule, &open) else {
                break no_choice.then_some(false);
            };
            let before = std::mem::replace(&mut self.row[parameter], value);
            changes.push(Change { parameter, before, forced: no_choice && ways == 1 });
            if changes.iter().filter(|change| !change.forced).count() > MOST_GUESSES {
                break None;
            }
            suspects.extend(self.rules.broken(parameter, self.row));
        };
        changes.iter().for_each(|change| self.row[change.parameter] = change.before);
        verdict
    }

    /// The change of one cell that satisfies `rule` and breaks the fewest others, and how many
    /// satisfying changes were seen. One that breaks nothing ends the look.
    fn best_change(&mut self, rule: &Rule, open: &[usize]) -> Option<(usize, Cell, usize)> {
        let (mut best, mut ways) = (None, 0);
        for &parameter in open {
            let (before, size) = (self.row[parameter], self.sizes[parameter] as Cell);
            for value in (before + 1..size).chain(0..before) {
                self.row[parameter] = value;
                *self.work += rule.parameters.len() as u64;
                if !rule.condition.holds(self.row) {
                    continue;
                }
                ways += 1;
                *self.work += 4 * self.rules.naming[parameter].len() as u64;
                let most = best.map_or(usize::MAX, |(broken, _, _)| broken);
                let broken = self.rules.broken(parameter, self.row).take(most).count();
                if broken < most {
                    best = Some((broken, parameter, value));
                }
                if broken == 0 {
                    self.row[parameter] = before;
                    // Other values went untried, unless there are none.
                    return Some((parameter, value, ways + usize::from(size > 2)));
                }
            }
            self.row[parameter] = before;
        }
        best.map(|(_, parameter, value)| (parameter, value, ways))
    }
}
