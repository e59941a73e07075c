//! Rows as people and other tools write them, matched to a model's parameters and values.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::decimal::Decimal;
use super::{BLANK, Cell, Model, Parameter, Row};
use crate::Mistake;
use crate::words::{fold, suggest};

/// One line of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// Where it is, counted from 1.
    pub number: usize,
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
    /// A cell for each parameter. It is blank where the text is empty, `*` or unknown.
    pub row: Row,
    /// The texts that are no value of their parameter.
    pub unknown: Vec<(usize, String)>,
    /// Whether it has more cells than the table has columns, so that they may have slipped.
    pub overlong: bool,
}

/// How far down a header may be, below titles and comments.
const MOST_TITLE_LINES: usize = 50;

impl Listing {
    /// Matches `lines` to `model`. Columns go by a header, or without one by the order of declaration.
    /// `None` if the lines have neither.
    pub fn new(model: &Model, file: &str, lines: &[Line]) -> Option<Listing> {
        let names = Lookup::new(model.parameters.iter().map(|parameter| parameter.name.clone()).zip(0..));
        let values = model.parameters.iter().map(Lookup::of_values).collect_vec();
        let named = |line: &Line| line.cells.iter().filter_map(|cell| names.find(cell)).unique().count();
        let candidates = lines.iter().take(MOST_TITLE_LINES).map(named).enumerate();
        let header = candidates.min_by_key(|&(_, named)| std::cmp::Reverse(named)).filter(|&(_, named)| named > 0);
        let first = lines.first()?;
        let declared = &values[model.hardware..];
        let fits = |(cell, values): (&String, &Lookup)| is_blank(cell) || values.find(cell).is_some();
        let fitting = if first.cells.len() == declared.len() {
            first.cells.iter().zip(declared).filter(|&pair| fits(pair)).count()
        } else {
            0
        };

        let mut listing = Listing { file: file.to_owned(), ..Listing::default() };
        let (columns, body) = match header {
            Some((at, named)) if named >= fitting => (listing.columns(&lines[at], &names), &lines[at + 1..]),
            _ if fitting * 2 > declared.len() => ((model.hardware..values.len()).map(Some).collect(), lines),
            _ => return None,
        };
        let mut present = vec![false; values.len()];
        columns.iter().flatten().for_each(|&parameter| present[parameter] = true);
        listing.absent = present.iter().positions(|present| !present).collect();
        listing.rows = body.iter().map(|line| Listed::new(line, &columns, &values)).collect();
        Some(listing)
    }

    fn columns(&mut self, header: &Line, names: &Lookup) -> Vec<Option<usize>> {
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
    matches!(text.trim(), "" | "*")
}

impl Listed {
    fn new(line: &Line, columns: &[Option<usize>], values: &[Lookup]) -> Listed {
        let overlong = line.cells.iter().skip(columns.len()).any(|cell| !cell.trim().is_empty());
        let mut listed = Listed { line: line.number, row: vec![BLANK; values.len()], unknown: Vec::new(), overlong };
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
    Words(String),
}

impl Loose {
    fn new(text: &str) -> Loose {
        // A hyphen before a digit may be a sign.
        let is_plain = !text.starts_with('-') && !text.chars().all(|c| "-_ ".contains(c));
        let words = || Loose::Words(if is_plain { fold(text) } else { text.to_lowercase() });
        Decimal::parse(text).map_or_else(words, Loose::Number)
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
        Lookup::new(all.into_iter().chain(marked))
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
