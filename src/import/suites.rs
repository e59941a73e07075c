//! Suites as rigplan, ACTS, PICT and spreadsheets write them.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use super::table::Table;
use crate::model::{Line, Listing, Model};
use crate::words::{first_few, fold};
use crate::{Mistake, Result, Source};

/// The rows of a table, a JSON array, or the `nist` layout of ACTS, matched to `model`.
pub fn read(source: &Source, model: &Model) -> Result<Listing> {
    let text = source.text.trim_start_matches('\u{feff}').trim_start();
    let is_json = text.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['[', '{', ']']));
    let lines = match () {
        () if is_json => tabulate(json(source, text)?),
        () if text.lines().take(100).any(starts_configuration) => tabulate(configurations(&source.text)),
        () => table(source, model)?,
    };
    if lines.is_empty() {
        return Ok(Listing { file: source.name.clone(), ..Listing::default() });
    }
    Listing::new(model, &source.name, &lines).ok_or_else(|| {
        let names = model.software().iter().map(|parameter| &parameter.name).collect_vec();
        let help = format!("start it with a header such as: {}", first_few(&names, 6));
        source
            .mistake(lines[0].number, format_args!("no column is named after a parameter of {}", model.file))
            .help(help)
            .into()
    })
}

fn table(source: &Source, model: &Model) -> Result<Vec<Line>> {
    let names: FxHashSet<_> = model.parameters.iter().map(|parameter| fold(&parameter.name)).collect();
    let table = Table::parse(source, |cell| names.contains(&fold(cell)))?;
    let is_comment = |cells: &[String]| {
        let is_value = || model.parameters.iter().any(|parameter| parameter.texts().contains(&cells[0]));
        cells[0].starts_with('#') && cells[1..].iter().all(String::is_empty) && !is_value()
    };
    let header = Some(table.header).filter(|header| !header.cells.is_empty());
    let records = header.into_iter().chain(table.rows.into_iter().filter(|row| !is_comment(&row.cells)));
    Ok(records.map(|record| Line { number: record.line, cells: record.cells }).collect())
}

/// A row that names the parameter of each value, and where it is.
type Named = (usize, Vec<(String, String)>);

fn tabulate(rows: Vec<Named>) -> Vec<Line> {
    let mut names = IndexSet::new();
    let mut lines = Vec::with_capacity(rows.len() + 1);
    for (number, pairs) in rows {
        let mut cells = Vec::new();
        for (name, value) in pairs {
            let column = names.insert_full(name).0;
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = value;
        }
        lines.push(Line { number, cells });
    }
    if let Some(first) = lines.first() {
        lines.insert(0, Line { number: first.number, cells: names.into_iter().collect() });
    }
    lines
}

fn starts_configuration(line: &str) -> bool {
    line.trim().strip_circumfix("Configuration #", ':').is_some_and(|number| number.parse::<usize>().is_ok())
}

/// Blocks of lines such as `1 = Os=linux`.
fn configurations(text: &str) -> Vec<Named> {
    let mut rows: Vec<Named> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        if starts_configuration(line) {
            rows.push((number, Vec::new()));
        } else if let (Some((_, pairs)), Some((_, name, value))) =
            (rows.last_mut(), line.splitn(3, '=').collect_tuple())
        {
            pairs.push((name.trim().to_owned(), value.trim().to_owned()));
        }
    }
    rows
}

/// Each row is an object, or PICT's list of keys and values. Rows go by their number, having no line.
fn json(source: &Source, text: &str) -> Result<Vec<Named>> {
    let rows: Vec<Json> = serde_json::from_str(text).map_err(|error| source.mistake(error.line(), error))?;
    let plain = |value: &Json| match value {
        Json::String(text) => text.clone(),
        Json::Null => String::new(),
        other => other.to_string(),
    };
    let named = |(number, row): (usize, &Json)| match row {
        Json::Object(cells) => Ok((number, cells.iter().map(|(name, value)| (name.clone(), plain(value))).collect())),
        Json::Array(cells) => {
            Ok((number, cells.iter().map(|cell| (plain(&cell["key"]), plain(&cell["value"]))).collect()))
        }
        _ => {
            Err(Mistake::new(format_args!("row {number} is not an object of names and values")).at(&source.name).into())
        }
    };
    (1..).zip(&rows).map(named).collect()
}
