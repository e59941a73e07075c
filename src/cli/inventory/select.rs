//! Parts and columns as the command line names them.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use wildmatch::WildMatch;

use crate::inventory::{ANY, Field, Inventory, Part, accepted_name, key, listed};
use crate::words::{fold, suggest};
use crate::{Error, Mistake, Result};

/// The positions of the parts with these ids.
pub fn by_id(inventory: &Inventory, ids: &[impl AsRef<str>]) -> Result<FxHashSet<usize>> {
    let positions = inventory.positions();
    let find = |id: &str| {
        positions.get(&id.to_ascii_uppercase()).copied().ok_or_else(|| {
            let help = match id.rsplit_once('#').and_then(|(row, _)| inventory.part(row)) {
                Some(Part { id, .. }) => {
                    format!("the units of `{id}` are alike; to take one out, lower its `quantity`")
                }
                None => suggest(id, inventory.parts.iter().map(|part| &part.id)),
            };
            Mistake::new(format_args!("no part has the id `{id}`")).help(help)
        })
    };
    let (found, mistakes) = ids.iter().map(|id| find(id.as_ref().trim())).partition_result();
    Error::check(mistakes).map(|()| found)
}

/// The column of `kind` that `name` spells, with or without the kind before it.
pub fn column_of<'a>(inventory: &'a Inventory, kind: &str, name: &str) -> Option<&'a str> {
    let columns = || inventory.kinds.get(kind).into_iter().flatten().map(String::as_str);
    let prefixed = || columns().find(|column| fold(kind) + &fold(column) == fold(name));
    Field::named(name)
        .map(Field::name)
        .or_else(|| columns().find(|column| fold(column) == fold(name)))
        .or_else(prefixed)
}

/// The mistake for a name that is none of `columns`, nor a field.
pub fn unknown_column<'a>(name: &str, columns: impl Iterator<Item = &'a str>) -> Mistake {
    let known = columns.chain(Field::DETAILS.map(Field::name)).unique();
    Mistake::new(format_args!("there is no column `{name}`")).help(suggest(name, known))
}

/// One condition on parts: a kind, an id, or a comparison of a column.
pub struct Filter {
    /// The kinds that have the column, each with its spelling there.
    columns: Vec<(String, Column)>,
    operator: &'static str,
    /// The keys of the values, any of which may match.
    values: Vec<(String, WildMatch)>,
}

enum Column {
    Field(Field),
    Attribute(String),
    Accepts(String),
}

impl Filter {
    pub fn parse(inventory: &Inventory, text: &str) -> Result<Filter> {
        let operators = ["!=", ">=", "<=", "=", ">", "<"].into_iter().filter_map(|sign| Some((text.find(sign)?, sign)));
        let (name, operator, value) = match operators.min_by_key(|(at, _)| *at) {
            Some((at, sign)) => (&text[..at], sign, &text[at + sign.len()..]),
            None if inventory.kind_named(text).is_some() => ("kind", "=", text),
            None if text.contains(['*', '?']) || inventory.part(text).is_some() => ("id", "=", text),
            None => {
                let known = inventory.kinds.keys().chain(inventory.parts.iter().map(|part| &part.id));
                return Err(Mistake::new(format_args!("`{text}` is no kind or id")).help(suggest(text, known)).into());
            }
        };
        let column = |kind: &String| {
            let column = column_of(inventory, kind, name)?.to_owned();
            let plain = || {
                if accepted_name(&column).is_some() {
                    Column::Accepts(column.clone())
                } else {
                    Column::Attribute(column.clone())
                }
            };
            Some((kind.clone(), Field::named(&column).map_or_else(plain, Column::Field)))
        };
        let columns = inventory.kinds.keys().filter_map(column).collect_vec();
        if columns.is_empty() && Field::named(name).is_none() {
            return Err(unknown_column(name, inventory.columns().map(|(_, column)| column)).into());
        }
        if operator.starts_with(['<', '>']) && value.trim().parse::<f64>().is_err() {
            return Err(Mistake::new(format_args!("`{operator}` compares numbers")).quoting(text).into());
        }
        let values = value.split('|').map(|value| (key(value), WildMatch::new(&key(value)))).collect();
        Ok(Filter { columns, operator, values })
    }

    pub fn passes(&self, part: &Part) -> bool {
        let Some((_, column)) = self.columns.iter().find(|(kind, _)| *kind == part.kind) else { return false };
        let holds = match column {
            Column::Field(field) => self.holds(&field.of(part)),
            Column::Accepts(name) if !part.cell(name).is_empty() => {
                let wants_value = self.values.iter().any(|(value, _)| !value.is_empty());
                listed(part.cell(name)).any(|value| (value == ANY && wants_value) || self.holds(value))
            }
            Column::Attribute(name) | Column::Accepts(name) => self.holds(part.cell(name)),
        };
        holds != (self.operator == "!=")
    }

    fn holds(&self, cell: &str) -> bool {
        let cell = key(cell);
        self.values.iter().any(|(value, pattern)| {
            let numbers = || cell.parse::<f64>().ok().zip(value.parse::<f64>().ok());
            match self.operator {
                "<" => numbers().is_some_and(|(a, b)| a < b),
                "<=" => numbers().is_some_and(|(a, b)| a <= b),
                ">" => numbers().is_some_and(|(a, b)| a > b),
                ">=" => numbers().is_some_and(|(a, b)| a >= b),
                _ => pattern.matches(&cell),
            }
        })
    }
}

/// The positions of the parts that pass every filter.
pub fn by_filters(inventory: &Inventory, filters: &[String]) -> Result<Vec<usize>> {
    let filters: Vec<Filter> = filters.iter().map(|text| Filter::parse(inventory, text)).try_collect()?;
    Ok(inventory.parts.iter().positions(|part| filters.iter().all(|filter| filter.passes(part))).collect())
}
