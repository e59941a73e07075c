//! Judges a condition for a whole span of values of each parameter at once, by interval arithmetic.

use itertools::Itertools;

use crate::model::{Cell, Comparison, Condition, Operator, Term};

/// Sums of numbers below this cannot overflow in any order.
const SMALL: u64 = 1 << 40;

/// The lowest and the highest of something.
pub type Span<T> = [T; 2];

/// A condition, prepared to be judged on a span of values for each parameter.
pub enum Test {
    /// How many of the values before each one are marked.
    In(usize, Vec<Cell>),
    Not(Box<Test>),
    /// The verdict of a part that decides the whole, and the parts.
    Join(bool, Vec<Test>),
    Compare(Bound, Comparison, Bound),
    /// Judged only once its parameters have one value each.
    Exact(Vec<usize>, Condition),
}

pub enum Bound {
    /// A constant plus a number for each of some parameters.
    Sum(i64, Vec<Lookup>),
    Compute(Box<Bound>, Operator, Box<Bound>),
}

pub struct Lookup {
    parameter: usize,
    numbers: Vec<i64>,
    /// The span of all the numbers, where they both rise and fall.
    whole: Option<Span<i64>>,
}

impl Test {
    pub fn new(condition: &Condition) -> Test {
        match condition {
            Condition::In(parameter, marks) => {
                let mut counts = vec![0];
                marks.iter().for_each(|&mark| counts.push(counts[counts.len() - 1] + Cell::from(mark)));
                Test::In(*parameter, counts)
            }
            Condition::Not(inner) => Test::Not(Box::new(Test::new(inner))),
            Condition::All(parts) | Condition::Any(parts) => {
                Test::Join(matches!(condition, Condition::Any(_)), parts.iter().map(Test::new).collect())
            }
            Condition::Compare(left, comparison, right) => {
                Test::Compare(Bound::new(left), *comparison, Bound::new(right))
            }
            Condition::Table(parameters, _) => Test::Exact(parameters.clone(), condition.clone()),
        }
    }

    /// Whether it holds, if that is the same throughout `spans`.
    pub fn verdict(&self, spans: &[Span<Cell>]) -> Option<bool> {
        match self {
            Test::In(parameter, counts) => {
                let [low, high] = spans[*parameter];
                let marked = counts[usize::from(high) + 1] - counts[usize::from(low)];
                (marked == 0 || marked > high - low).then_some(marked > 0)
            }
            Test::Not(inner) => inner.verdict(spans).map(|holds| !holds),
            Test::Join(decisive, parts) => {
                let mut verdict = Some(!decisive);
                for part in parts {
                    match part.verdict(spans) {
                        Some(holds) if holds == *decisive => return Some(holds),
                        Some(_) => {}
                        None => verdict = None,
                    }
                }
                verdict
            }
            Test::Compare(left, comparison, right) => {
                let ([a, b], [c, d]) = (left.span(spans)?, right.span(spans)?);
                let [below, same, above] = [-1, 0, 1].map(|difference| comparison.holds(difference, 0));
                let (less, equal, greater) = (a < d, a <= d && c <= b, b > c);
                let (may_hold, may_fail) =
                    (less & below | equal & same | greater & above, less & !below | equal & !same | greater & !above);
                (may_hold != may_fail).then_some(may_hold)
            }
            Test::Exact(parameters, condition) => {
                let single = parameters.iter().all(|&parameter| spans[parameter][0] == spans[parameter][1]);
                single.then(|| condition.holds(&spans.iter().map(|span| span[0]).collect_vec()))
            }
        }
    }
}

impl Lookup {
    fn new(parameter: usize, numbers: Vec<i64>) -> Lookup {
        let steady = numbers.is_sorted() || numbers.iter().rev().is_sorted();
        let whole = numbers.iter().copied().minmax().into_option().filter(|_| !steady).map(Span::from);
        Lookup { parameter, numbers, whole }
    }

    fn times(self, factor: i64) -> Lookup {
        Lookup::new(self.parameter, self.numbers.iter().map(|number| number * factor).collect())
    }

    #[inline(always)]
    fn span(&self, spans: &[Span<Cell>]) -> Span<i64> {
        let [low, high] = spans[self.parameter];
        let (one, other) = (self.numbers[usize::from(low)], self.numbers[usize::from(high)]);
        self.whole.filter(|_| low < high).unwrap_or([one.min(other), one.max(other)])
    }
}

impl Bound {
    /// Flattens sums and constant factors, which is what most arithmetic is.
    fn new(term: &Term) -> Bound {
        let (left, operator, right) = match term {
            Term::Number(number) => return Bound::Sum(*number, Vec::new()),
            Term::Lookup(parameter, numbers) => return Bound::Sum(0, vec![Lookup::new(*parameter, numbers.clone())]),
            Term::Compute(left, operator, right) => (Bound::new(left), *operator, Bound::new(right)),
        };
        let small = left.reach().saturating_mul(right.reach().max(1)).max(right.reach()) < SMALL;
        match (left, operator, right) {
            (Bound::Sum(a, mut these), Operator::Add | Operator::Subtract, Bound::Sum(b, those)) if small => {
                let sign = if operator == Operator::Add { 1 } else { -1 };
                these.extend(those.into_iter().map(|lookup| lookup.times(sign)));
                Bound::Sum(a + sign * b, these)
            }
            (Bound::Sum(factor, none), Operator::Multiply, Bound::Sum(constant, lookups))
            | (Bound::Sum(constant, lookups), Operator::Multiply, Bound::Sum(factor, none))
                if small && none.is_empty() =>
            {
                Bound::Sum(constant * factor, lookups.into_iter().map(|lookup| lookup.times(factor)).collect())
            }
            (left, operator, right) => Bound::Compute(Box::new(left), operator, Box::new(right)),
        }
    }

    /// No value of a sum, or of a part of it, is further from zero.
    fn reach(&self) -> u64 {
        let Bound::Sum(constant, lookups) = self else { return u64::MAX };
        let largest =
            lookups.iter().filter_map(|lookup| lookup.numbers.iter().map(|number| number.unsigned_abs()).max());
        largest.fold(constant.unsigned_abs(), u64::saturating_add)
    }

    /// Where its values lie. `None` if it may divide by zero or overflow.
    #[inline]
    fn span(&self, spans: &[Span<Cell>]) -> Option<Span<i64>> {
        match self {
            Bound::Sum(constant, lookups) => {
                let mut sum = [*constant; 2];
                for lookup in lookups {
                    let [low, high] = lookup.span(spans);
                    sum = [sum[0] + low, sum[1] + high];
                }
                Some(sum)
            }
            Bound::Compute(left, operator, right) => {
                let ([a, b], [c, d]) = (left.span(spans)?, right.span(spans)?);
                match operator {
                    Operator::Multiply if a >= 0 && c >= 0 => Some([a.checked_mul(c)?, b.checked_mul(d)?]),
                    Operator::Divide | Operator::Remainder if c <= 0 && 0 <= d => None,
                    Operator::Remainder if a < b || c < d => {
                        let most = c.saturating_abs().max(d.saturating_abs());
                        Some([a.clamp(-most, 0), b.clamp(0, most)])
                    }
                    _ => {
                        let corners = [
                            operator.apply(a, c)?,
                            operator.apply(a, d)?,
                            operator.apply(b, c)?,
                            operator.apply(b, d)?,
                        ];
                        Some([
                            corners.into_iter().fold(i64::MAX, i64::min),
                            corners.into_iter().fold(i64::MIN, i64::max),
                        ])
                    }
                }
            }
        }
    }
}
