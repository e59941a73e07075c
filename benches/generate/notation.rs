//! Writes a model as the peers read it, with numbered parameters and values.

use itertools::Itertools;
use rigplan::logic::Logic;
use rigplan::model::{Cell, Comparison, Condition, Model, Term};

/// Neither peer has arithmetic, so its cases are listed. A comparison with more is not put to them.
const MOST_CASES: usize = 10_000;

/// LibreCA keeps a row's blanks in 128 bits. With more parameters it crashes, or writes a suite that means nothing.
const MOST_LIBRECA_PARAMETERS: usize = 128;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Notation {
    Libreca,
    Pict,
}

impl Notation {
    /// The text of `model`, unless the notation cannot hold it.
    pub fn write(self, model: &Model) -> Option<String> {
        let has_negatives = model.parameters.iter().any(|parameter| parameter.negatives > 0);
        let is_too_wide = self == Notation::Libreca && model.parameters.len() > MOST_LIBRECA_PARAMETERS;
        if has_negatives || is_too_wide || !model.relations.is_empty() || !model.sub_models.is_empty() {
            return None;
        }
        let writer = Writer { notation: self, sizes: model.sizes() };
        let conditions = model.conditions();
        let constraints: Vec<_> =
            conditions.iter().map(|condition| writer.condition(condition)).collect::<Option<_>>()?;
        let (first_row, end, keyword) = match self {
            // LibreCA needs the row of first values to be valid.
            Notation::Libreca => (Logic::new(&writer.sizes, &conditions).example()?.clone(), ";", "$assert "),
            Notation::Pict => (vec![0; writer.sizes.len()], "", ""),
        };
        let parameters = writer.sizes.iter().zip(first_row).enumerate().map(|(at, (&size, first))| {
            let mut values = (0..size).collect_vec();
            values.swap(0, first.into());
            format!("p{at}: {}{end}\n", values.iter().format(", "))
        });
        Some(parameters.chain(constraints.iter().map(|constraint| format!("{keyword}{constraint};\n"))).collect())
    }
}

/// Each text that it returns can stand as an operand: LibreCA has no precedence, and its `!` takes all that follows.
struct Writer {
    notation: Notation,
    sizes: Vec<usize>,
}

impl Writer {
    fn condition(&self, condition: &Condition) -> Option<String> {
        let each = |parts: &[Condition]| parts.iter().map(|part| self.condition(part)).collect::<Option<Vec<_>>>();
        Some(match condition {
            Condition::In(parameter, marks) => self.among(*parameter, marks),
            Condition::Not(inner) => self.not(&self.condition(inner)?),
            Condition::All(parts) => self.all(each(parts)?),
            Condition::Any(parts) => self.any(each(parts)?),
            Condition::Table(parameters, rows) => {
                self.any(rows.iter().map(|cells| self.all(self.settings(parameters, cells))).collect())
            }
            Condition::Compare(Term::Lookup(left, numbers), comparison, Term::Lookup(right, others))
                if self.notation == Notation::Pict
                    && left != right
                    && numbers == others
                    && numbers.is_sorted_by(|a, b| a < b) =>
            {
                format!("[p{left}] {} [p{right}]", symbol(*comparison))
            }
            Condition::Compare(..) => self.listed(condition)?,
        })
    }

    /// For each setting of all parameters but the last, the values that the last may not have.
    fn listed(&self, condition: &Condition) -> Option<String> {
        let mut parameters = condition.parameters().into_iter().collect_vec();
        parameters
            .iter()
            .try_fold(1, |cases, &at| Some(cases * self.sizes[at]).filter(|&cases| cases <= MOST_CASES))?;
        let last = parameters.pop().unwrap_or(0);
        let mut row = vec![0; self.sizes.len()];
        let mut forbidden = Vec::new();
        for cells in parameters.iter().map(|&at| 0..self.sizes[at] as Cell).multi_cartesian_product() {
            parameters.iter().zip(&cells).for_each(|(&at, &cell)| row[at] = cell);
            let breaks = |cell| {
                row[last] = cell;
                !condition.holds(&row)
            };
            let marks = (0..self.sizes[last] as Cell).map(breaks).collect_vec();
            if marks.contains(&true) {
                let mut parts = self.settings(&parameters, &cells);
                parts.extend(marks.contains(&false).then(|| self.among(last, &marks)));
                forbidden.push(self.not(&self.all(parts)));
            }
        }
        Some(self.all(forbidden))
    }

    /// Names the marked values or the others, whichever are fewer.
    fn among(&self, parameter: usize, marks: &[bool]) -> String {
        let values = |wanted| marks.iter().positions(move |&mark| mark == wanted).collect_vec();
        let one_of = |values: Vec<usize>| self.any(values.iter().map(|&value| self.is(parameter, value)).collect());
        let (marked, others) = (values(true), values(false));
        if marked.len() <= others.len() { one_of(marked) } else { self.not(&one_of(others)) }
    }

    fn settings(&self, parameters: &[usize], cells: &[Cell]) -> Vec<String> {
        parameters.iter().zip(cells).map(|(&parameter, &cell)| self.is(parameter, cell.into())).collect()
    }

    fn is(&self, parameter: usize, value: usize) -> String {
        self.pick(format!("p{parameter}={value}"), format!("[p{parameter}] = {value}"))
    }

    fn not(&self, operand: &str) -> String {
        format!("({}{operand})", self.pick("!", "NOT "))
    }

    fn all(&self, operands: Vec<String>) -> String {
        self.join(operands, self.pick(" && ", " AND "), self.pick(" || ", " OR "))
    }

    fn any(&self, operands: Vec<String>) -> String {
        self.join(operands, self.pick(" || ", " OR "), self.pick(" && ", " AND "))
    }

    /// Neither peer has a word for true or false, so the `dual` operator makes one for an empty list.
    fn join(&self, operands: Vec<String>, operator: &str, dual: &str) -> String {
        match &operands[..] {
            [] => format!("({}{dual}{})", self.is(0, 0), self.not(&self.is(0, 0))),
            [only] => only.clone(),
            _ => format!("({})", operands.join(operator)),
        }
    }

    fn pick<T>(&self, libreca: T, pict: T) -> T {
        if self.notation == Notation::Libreca { libreca } else { pict }
    }
}

fn symbol(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Equal => "=",
        Comparison::NotEqual => "<>",
        Comparison::Less => "<",
        Comparison::AtMost => "<=",
        Comparison::Greater => ">",
        Comparison::AtLeast => ">=",
    }
}
