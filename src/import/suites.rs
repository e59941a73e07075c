//! Suites as rigplan, ACTS, PICT and spreadsheets write them.

use std::path::Path;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use super::table::{self, MOST_TITLE_ROWS, Record, Table};
use super::workbook;
use crate::model::{BLANK, Listing, Model};
use crate::words::{first_few, fold};
use crate::{Mistake, Result, Source, files};

/// The suite in a file: one that [`read`] knows, or the first sheet of a workbook that names a parameter.
pub fn load(path: &Path, model: &Model) -> Result<Listing> {
    if !workbook::is_named_so(path) {
        return read(&files::read_text(path)?, model);
    }
    let weight = weight(model);
    let sheets = workbook::read(path)?.into_iter().filter(|sheet| !sheet.hidden).map(|sheet| sheet.rows);
    let rows = sheets.find_or_first(|rows| rows.iter().flat_map(|row| &row.cells).any(|cell| weight(cell) > 0));
    let name = path.display().to_string();
    listing(&name, &table(&name, rows.unwrap_or_default(), model)?, model)
}

/// The rows of a table, a JSON array, or the `nist` layout of ACTS, matched to `model`.
pub fn read(source: &Source, model: &Model) -> Result<Listing> {
    let text = source.text.trim_start_matches('\u{feff}').trim_start();
    let is_json = text.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['[', '{', ']']));
    let rows = match () {
        () if is_json => json(source, text)?,
        () if text.lines().take(100).any(starts_configuration) => tabulate(configurations(&source.text)),
        () => table(&source.name, table::split(source, weight(model))?, model)?,
    };
    listing(&source.name, &rows, model)
}

fn listing(file: &str, rows: &[Record], model: &Model) -> Result<Listing> {
    let Some(first) = rows.first() else { return Ok(Listing { file: file.to_owned(), ..Listing::default() }) };
    Listing::new(model, file, rows).ok_or_else(|| {
        let names = model.software().iter().map(|parameter| &parameter.name).collect_vec();
        Mistake::new(format_args!("no column is named after a parameter of {}", model.file))
            .at(format_args!("{file}:{}", first.line))
            .quoting(&first.cells.join(","))
            .help(format_args!("start it with a header such as: {}", first_few(&names, 6)))
            .into()
    })
}

fn weight(model: &Model) -> impl Fn(&str) -> usize {
    let names: FxHashSet<_> = model.parameters.iter().map(|parameter| fold(&parameter.name)).collect();
    move |cell| names.contains(&fold(cell)).into()
}

/// The header and the rows below it, without titles, comments and ruled lines.
fn table(name: &str, mut rows: Vec<Record>, model: &Model) -> Result<Vec<Record>> {
    let weight = weight(model);
    // Without a header, the rows above the one that looks most like a header would pass for titles.
    let is_row = |row: &Record| {
        let listed = Listing::new(model, name, std::slice::from_ref(row)).and_then(|mut listing| listing.rows.pop());
        listed.is_some_and(|it| it.row.iter().filter(|&&cell| cell != BLANK).count() > it.unknown.len())
    };
    let is_named = |row: &Record| row.cells.iter().any(|cell| weight(cell) > 0);
    let is_wide = |row: &Record| row.cells.len() == model.software().len();
    let first = rows.iter().take(MOST_TITLE_ROWS + 1).position(|row| is_named(row) || is_wide(row) && is_row(row));
    if let Some(first) = first.filter(|&first| is_row(&rows[first])) {
        rows.splice(..first, [Record::new(0, model.software().iter().map(|parameter| &parameter.name))]);
    }
    let table = Table::new(name, rows, weight)?;
    let is_remark = |cells: &[String]| {
        let is_comment = cells[0].starts_with('#') && cells[1..].iter().all(String::is_empty);
        let is_rule =
            cells.iter().all(|cell| cell.chars().all(|c| "-=:".contains(c))) && cells.concat().contains("---");
        let is_value = |cell| model.parameters.iter().any(|parameter| parameter.texts().contains(cell));
        (is_comment || is_rule) && !cells.iter().filter(|cell| !cell.is_empty()).any(is_value)
    };
    let header = Some(table.header).filter(|header| !header.cells.is_empty());
    Ok(header.into_iter().chain(table.rows.into_iter().filter(|row| !is_remark(&row.cells))).collect())
}

/// A row that names the parameter of each value, and where it is.
type Named = (usize, Vec<(String, String)>);

fn tabulate(rows: Vec<Named>) -> Vec<Record> {
    let mut names = IndexSet::new();
    let mut lines = Vec::with_capacity(rows.len() + 1);
    for (number, pairs) in rows {
        let mut cells = Vec::new();
        for (name, value) in pairs {
            let column = names.insert_full(name).0;
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = value;
        }
        lines.push(Record { line: number, cells });
    }
    if let Some(first) = lines.first() {
        lines.insert(0, Record { line: first.line, cells: names.into_iter().collect() });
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

/// Each row is an object, an array of values, or PICT's list of keys and values. Rows go by their number, having no line.
fn json(source: &Source, text: &str) -> Result<Vec<Record>> {
    let rows: Vec<Json> = serde_json::from_str(text).map_err(|error| source.mistake(error.line(), error))?;
    let plain = |value: &Json| match value {
        Json::String(text) => text.clone(),
        Json::Null => String::new(),
        other => other.to_string(),
    };
    let values = |(line, row): (usize, &Json)| {
        let cells = row.as_array().filter(|cells| !cells.iter().any(Json::is_object))?;
        Some(Record { line, cells: cells.iter().map(plain).collect() })
    };
    if let Some(records) = (1..).zip(&rows).map(values).collect() {
        return Ok(records);
    }
    let named = |(number, row): (usize, &Json)| match row {
        Json::Object(cells) => Ok((number, cells.iter().map(|(name, value)| (name.clone(), plain(value))).collect())),
        Json::Array(cells) => {
            Ok((number, cells.iter().map(|cell| (plain(&cell["key"]), plain(&cell["value"]))).collect()))
        }
        _ => {
            Err(Mistake::new(format_args!("row {number} is not an object of names and values")).at(&source.name).into())
        }
    };
    (1..).zip(&rows).map(named).collect::<Result<_>>().map(tabulate)
}
