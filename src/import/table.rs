//! Tables as people save them, and cells that a spreadsheet cannot take for formulas.
//!
//! A reader knows some headings of its table. So the header is the row that holds the most of them, and the
//! separator is the one that reveals that row. Neither is a statistical guess.

use std::borrow::Cow;
use std::cmp::Reverse;

use itertools::Itertools;

pub use crate::model::Record;
use crate::words::grouped;
use crate::{Error, Mistake, Result, Source};

/// How many rows, not counting empty ones, may stand above the header.
pub(super) const MOST_TITLE_ROWS: usize = 50;

/// Rows times columns. Short rows are filled up, so a small file could otherwise ask for any amount of memory.
const MOST_CELLS: usize = 50_000_000;

const SEPARATORS: [u8; 4] = *b",;\t|";

/// A header and the rows below it. Cells are trimmed, and empty rows are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    /// What messages call it: a file, or a file and a sheet.
    pub name: String,
    /// The headings. One may be empty.
    pub header: Record,
    /// The rows, each with as many cells as the header.
    pub rows: Vec<Record>,
}

impl Table {
    /// Finds the header among `rows`. `weight` says how surely a cell is a heading that the caller knows, from 0 up.
    pub fn new(name: &str, mut rows: Vec<Record>, weight: impl Fn(&str) -> usize) -> Result<Table> {
        rows.retain(|row| !row.is_empty());
        let top = rows.iter().take(MOST_TITLE_ROWS + 1);
        let start = top.position_min_by_key(|row| Reverse(row.rank(&weight))).map_or(0, |header| header + 1);
        let mut header = rows.drain(..start).next_back().unwrap_or_default();
        header.drop_empty_end();
        rows.iter_mut().for_each(Record::drop_empty_end);
        let mut table = Table { name: name.to_owned(), header, rows };
        let width = table.header.cells.len();
        if width.saturating_mul(table.rows.len()) > MOST_CELLS {
            return Err(Mistake::new(format_args!("the table has more than {} cells", grouped(MOST_CELLS)))
                .at(name)
                .into());
        }
        // Pages and pasted blocks repeat the header.
        table.rows.retain(|row| row.cells != table.header.cells);
        let long = table.rows.iter().filter(|row| row.cells.len() > width);
        let long = long.map(|row| {
            let cause = format!("this row has {} cells, but the header has {width}", row.cells.len());
            table.mistake(row, cause).help("put quotes around a cell that holds the separator, or add a heading")
        });
        Error::check(long.collect())?;
        table.rows.iter_mut().for_each(|row| row.cells.resize(width, String::new()));
        Ok(table)
    }

    /// A mistake that names and quotes a row.
    pub fn mistake(&self, row: &Record, cause: impl std::fmt::Display) -> Mistake {
        Mistake::new(cause).at(format_args!("{}:{}", self.name, row.line)).quoting(&row.cells.join(","))
    }

    /// A mistake that names a row and one of its columns, counted from 0, and quotes the row.
    pub fn cell_mistake(&self, row: &Record, column: usize, cause: impl std::fmt::Display) -> Mistake {
        let heading = self.header.cells.get(column).filter(|heading| !heading.is_empty());
        let heading = heading.map(|heading| format!(" ({heading})")).unwrap_or_default();
        let place = format!("{}:{}, column {}{heading}", self.name, row.line, column_letters(column));
        self.mistake(row, cause).at(place)
    }
}

impl Record {
    /// Trims the cells, and undoes [`safe_cell`].
    pub fn new<T: AsRef<str>>(line: usize, cells: impl IntoIterator<Item = T>) -> Record {
        let plain = |cell: T| {
            let cell = cell.as_ref().trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}' || c == '\u{200b}');
            cell.strip_prefix('\'').filter(|rest| needs_apostrophe(rest)).unwrap_or(cell).to_owned()
        };
        Record { line, cells: cells.into_iter().map(plain).collect() }
    }

    fn drop_empty_end(&mut self) {
        while self.cells.pop_if(|cell| cell.is_empty()).is_some() {}
    }

    fn is_empty(&self) -> bool {
        self.cells.iter().all(String::is_empty)
    }

    /// How much it looks like the header: by the headings it holds, then by its width.
    fn rank(&self, weight: impl Fn(&str) -> usize) -> (usize, usize) {
        let filled = self.cells.iter().filter(|cell| !cell.is_empty());
        (filled.clone().unique().map(|cell| weight(cell)).sum(), filled.count())
    }
}

/// The rows, but for empty ones, of a text whose cells are separated by commas, semicolons, tabs or bars.
/// `weight` is that of [`Table::new`].
pub fn split(source: &Source, weight: impl Fn(&str) -> usize) -> Result<Vec<Record>> {
    // A last line of our own shows whether a quote swallowed the end of the text.
    let text = source.text.replace("\r\n", "\n").replace('\r', "\n") + "\nend";
    let rank = |separator: &u8| {
        let rows = records(&text, *separator).map(|(line, cells)| Record::new(line, &cells));
        Reverse(rows.filter(|row| !row.is_empty()).take(MOST_TITLE_ROWS + 1).map(|row| row.rank(&weight)).max())
    };
    let separator = SEPARATORS.into_iter().min_by_key(rank).unwrap_or(b',');
    // Two cells that hold only a quote look like one cell that runs from the first to the second.
    let edges = [char::from(separator), '\n'];
    let is_ditto = |cell: &str| cell.starts_with(edges) && cell.ends_with(edges[0]) && cell.contains('\n');
    let row = |(line, cells): (usize, csv::StringRecord)| match cells.iter().any(is_ditto) {
        true => Err(source.mistake(line, "a cell holds only a quote").help("if it is a ditto mark, repeat the value")),
        false => Ok(Record::new(line, &cells)),
    };
    let mut rows: Vec<Record> = records(&text, separator).map(row).filter_ok(|row| !row.is_empty()).try_collect()?;
    if let Some(last) = rows.pop().filter(|last| last.cells != ["end"]) {
        let mistake = source.mistake(last.line, "a quote opens here and never closes");
        return Err(mistake.help("close it, and write a quote inside a quoted cell as \"\"").into());
    }
    Ok(rows)
}

/// Each row's line and cells.
fn records(text: &str, separator: u8) -> impl Iterator<Item = (usize, csv::StringRecord)> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Valid text from memory, in rows of any length, leaves the reader nothing to fail on.
    reader.into_records().flatten().map(|record| {
        let (line, byte) = record.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
        // The reader's position lies before the empty lines that it skipped.
        (line + text.as_bytes()[byte..].iter().take_while(|&&byte| byte == b'\n').count(), record)
    })
}

/// A column's name in a spreadsheet: A to Z, then AA.
fn column_letters(column: usize) -> String {
    let before = (column / 26).checked_sub(1).map(column_letters).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

/// The text of a CSV cell that a spreadsheet shows as text and never runs. [`Table`] reads it back unchanged.
///
/// ```
/// use rigplan::import::table::safe_cell;
/// assert_eq!([safe_cell("=1+1"), safe_cell("-40"), safe_cell("sata")], ["'=1+1", "-40", "sata"]);
/// ```
pub fn safe_cell(text: &str) -> Cow<'_, str> {
    if needs_apostrophe(text) { format!("'{text}").into() } else { text.into() }
}

fn needs_apostrophe(text: &str) -> bool {
    let is_digits =
        |digits: &str| digits.contains(char::is_numeric) && digits.chars().all(|c| matches!(c, '0'..='9' | '.'));
    let start = text.trim_start_matches(|c: char| c == '\'' || c.is_whitespace());
    start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && !start.strip_prefix('-').is_some_and(is_digits)
}

/// Rows as CSV, with each cell made safe by [`safe_cell`].
pub fn to_csv<T: AsRef<str>>(rows: impl IntoIterator<Item = impl IntoIterator<Item = T>>) -> String {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        let cells = row.into_iter().map(|cell| safe_cell(cell.as_ref()).into_owned());
        writer.write_record(cells).expect("writing to memory cannot fail");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("writing to memory cannot fail")).into_owned()
}
