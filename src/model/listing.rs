//! Rows as people and other tools write them, matched to a model's parameters and values.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::decimal::Decimal;
use super::{BLANK, Cell, Model, Parameter, Row, Value};
use crate::Mistake;
use crate::words::{fold, suggest};

/// One row of a table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    /// The line of the file, or the row of the sheet, counted from 1.
    pub line: usize,
    /// Its texts, from left to right.
    pub cells: Vec<String>,
}

/// The rows of a suite or a set of seeds. They need not be valid.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// The name of the text that they come from.
    pub file: String,
    /// In their own order.
    pub rows: Vec<Listed>,
    /// The titles of columns that are no parameter's, or that repeat one.
    pub ignored: Vec<String>,
    /// The parameters that have no column.
    pub absent: Vec<usize>,
}

/// One row of a [`Listing`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    /// Where it is, counted from 1.
    pub line: usize,
    /// A cell for each parameter. It is blank where the text is empty, `*`, `?` or unknown.
    pub row: Row,
    /// The texts that are no value of their parameter.
    pub unknown: Vec<(usize, String)>,
}

impl Listing {
    /// Matches `lines` to `model`. The first is the header, or else a row in the order of declaration.
    /// `None` if it is neither.
    pub fn new(model: &Model, file: &str, lines: &[Record]) -> Option<Listing> {
        let names = Lookup::new(model.parameters.iter().map(|parameter| parameter.name.clone()).zip(0..));
        let values = model.parameters.iter().map(Lookup::of_values).collect_vec();
        let declared = &values[model.hardware..];
        let (first, rest) = lines.split_first()?;
        let named = first.cells.iter().filter_map(|cell| names.find(cell)).unique().count();
        let fits = |(cell, values): &(&String, &Lookup)| is_blank(cell) || values.find(cell).is_some();
        let fitting = first.cells.iter().zip(declared).filter(fits).count();
        let is_row = first.cells.len() == declared.len() && fitting > named && fitting * 2 > declared.len();

        let mut listing = Listing { file: file.to_owned(), ..Listing::default() };
        let (columns, body) = match named {
            _ if is_row => ((model.hardware..values.len()).map(Some).collect(), lines),
            0 => return None,
            _ => (listing.columns(first, &names), rest),
        };
        let mut present = vec![false; values.len()];
        columns.iter().flatten().for_each(|&parameter| present[parameter] = true);
        listing.absent = present.iter().positions(|present| !present).collect();
        listing.rows = body.iter().map(|line| Listed::new(line, &columns, &values)).collect();
        Some(listing)
    }

    fn columns(&mut self, header: &Record, names: &Lookup) -> Vec<Option<usize>> {
        let mut taken = rustc_hash::FxHashSet::default();
        let column = |title: &String| {
            let parameter = names.find(title).filter(|&parameter| taken.insert(parameter));
            if parameter.is_none() && !title.trim().is_empty() {
                self.ignored.push(title.clone());
            }
            parameter
        };
        header.cells.iter().map(column).collect()
    }
}

fn is_blank(text: &str) -> bool {
    matches!(text.trim(), "" | "*" | "?" | "(don't care)")
}

impl Listed {
    fn new(line: &Record, columns: &[Option<usize>], values: &[Lookup]) -> Listed {
        let mut listed = Listed { line: line.line, row: vec![BLANK; values.len()], unknown: Vec::new() };
        for (&parameter, text) in columns.iter().zip(&line.cells) {
            let Some(parameter) = parameter else { continue };
            match values[parameter].find(text) {
                Some(cell) => listed.row[parameter] = cell as Cell,
                None if is_blank(text) => {}
                None => listed.unknown.push((parameter, text.trim().to_owned())),
            }
        }
        listed
    }
}

/// Finds a text as it is spelled, or else as a spreadsheet or a person may have changed it, if that leaves no doubt.
struct Lookup {
    exact: FxHashMap<String, usize>,
    loose: FxHashMap<Loose, Option<usize>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Loose {
    Number(Decimal),
    /// Folded, with the length of each run of digits: `v1_0` is not `v10`.
    Words(String, Vec<usize>),
    /// Hyphens that come first are no separators: `-O` is not `O`.
    Signed(String),
}

impl Loose {
    fn new(text: &str) -> Loose {
        // PICT writes the quotes of a value as they are, and a table's reader takes them off.
        let text = text.strip_circumfix('"', '"').unwrap_or(text);
        let runs = text.split(|c: char| !c.is_ascii_digit()).map(str::len).filter(|&digits| digits > 0);
        // A spreadsheet may show 500 as 5.00E+02.
        let scientific =
            || Decimal::parse(&text.parse::<f64>().ok().filter(|_| text.contains(['+', '-', '.']))?.to_string());
        match Decimal::parse(text).or_else(scientific) {
            Some(number) => Loose::Number(number),
            None if text.starts_with(['-', '_']) => Loose::Signed(text.to_lowercase()),
            None => Loose::Words(fold(text), runs.collect()),
        }
    }
}

impl Lookup {
    fn new(texts: impl Iterator<Item = (String, usize)>) -> Lookup {
        let mut lookup = Lookup { exact: FxHashMap::default(), loose: FxHashMap::default() };
        for (text, at) in texts {
            let known = lookup.loose.entry(Loose::new(&text)).or_insert(Some(at));
            *known = known.filter(|&known| known == at);
            lookup.exact.entry(text).or_insert(at);
        }
        lookup
    }

    fn of_values(parameter: &Parameter) -> Lookup {
        let names = parameter.texts().into_iter().zip(0..);
        let aliases = parameter
            .aliases
            .iter()
            .flat_map(|(&cell, names)| names.iter().map(move |name| (name.clone(), cell.into())));
        let all = names.chain(aliases).collect_vec();
        let negative = all.iter().filter(|(_, at)| *at >= parameter.positives());
        let marked =
            negative.map(|(text, at)| (format!("{}{text}", parameter.negative_mark.unwrap_or('~')), *at)).collect_vec();
        // Data frames and people spell truths in their own ways.
        let truths = parameter.values.iter().zip(0..).flat_map(|(value, at)| {
            let words: &[&str] = match value {
                Value::Boolean(true) => &["1", "yes"],
                Value::Boolean(false) => &["0", "no"],
                _ => &[],
            };
            words.iter().map(move |&word| (word.to_owned(), at))
        });
        Lookup::new(all.into_iter().chain(marked).chain(truths))
    }

    fn find(&self, text: &str) -> Option<usize> {
        let text = text.trim();
        self.exact.get(text).copied().or_else(|| *self.loose.get(&Loose::new(text))?)
    }
}

impl Model {
    /// The position of the parameter that a person calls `name`, or a mistake with a suggestion.
    pub fn parameter(&self, name: &str) -> Result<usize, Mistake> {
        let names = self.parameters.iter().map(|parameter| parameter.name.clone());
        let unknown =
            || Mistake::new(format_args!("there is no parameter `{name}`")).help(suggest(name, names.clone()));
        Lookup::new(names.clone().zip(0..)).find(name).ok_or_else(unknown)
    }
}

impl Parameter {
    /// The value that a person spells as `text`, or a mistake with a suggestion.
    pub fn cell(&self, text: &str) -> Result<Cell, Mistake> {
        Lookup::of_values(self).find(text).map(|at| at as Cell).ok_or_else(|| self.lacks(text))
    }

    /// The mistake of naming `text` as one of its values.
    pub(crate) fn lacks(&self, text: &str) -> Mistake {
        Mistake::new(format_args!("`{}` has no value `{text}`", self.name)).help(suggest(text, self.texts()))
    }
}
