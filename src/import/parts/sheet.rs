//! A table of parts: what its headings mean, and which kind each row is.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::cleaned_name;
use crate::import::table::{Record, Table};
use crate::inventory::Field;
use crate::words::{fold, nearest};
use crate::{Error, Mistake, Result};

/// A table whose header has been understood.
#[derive(Debug)]
pub struct Sheet {
    pub table: Table,
    /// The position of the `id` column.
    pub id: usize,
    /// The columns that are fields, by position.
    pub fields: Vec<(usize, Field)>,
    /// Its rows and other columns, by kind.
    pub groups: Vec<Group>,
    /// The lines of the rows that look like captions or sums, and so make no new part.
    pub captions: FxHashSet<usize>,
    /// The machine, if lshw described one. Such a sheet never overwrites what people have entered.
    pub machine: Option<String>,
}

/// The parts of one kind in a sheet.
#[derive(Debug)]
pub struct Group {
    pub kind: String,
    pub rows: Vec<usize>,
    /// Its attribute and `accepts_*` columns, by position.
    pub columns: Vec<(usize, String)>,
    /// The columns that only other kinds fill in.
    pub unused: Vec<(usize, String)>,
}

/// Names of files and sheets that say nothing of the kind.
const COLLECTIONS: [&str; 10] =
    ["parts", "inventory", "hardware", "assets", "components", "equipment", "stock", "lab", "sheet1", "book1"];

/// Whether a heading stands in for `field` in a table of `kind` that has no column of the field's own name.
pub fn stands_in(heading: &str, field: Field, kind: &str) -> bool {
    let name = fold(heading);
    match (field, name.as_str()) {
        (Field::Id, "partid" | "assetid" | "assettag" | "itemid" | "inventoryid") => true,
        (Field::Id, name) => name.strip_suffix("id") == Some(&fold(kind)),
        (Field::Notes, "comment" | "comments" | "remark" | "remarks") => true,
        // In a sheet of disks, `Type` is an attribute.
        (Field::Kind, "type" | "parttype" | "category" | "component") => {
            super::cells::kind_name(kind).split('_').next_back().is_some_and(|word| COLLECTIONS.contains(&word))
        }
        _ => false,
    }
}

/// How surely a cell marks its row as the header. A title may say `Location:` or `Status:`, but hardly `id`.
pub fn weight(cell: &str) -> usize {
    let name = if cell.len() < 200 { cleaned_name(cell) } else { return 0 };
    match Field::named(&name) {
        Some(Field::Id) => 100,
        None if stands_in(&name, Field::Id, "") => 10,
        field => (field.is_some() || fold(cell).starts_with("accepts")).into(),
    }
}

/// The name of each column. It is empty for one that only numbers the rows.
fn column_names(kind: &str, table: &Table) -> Vec<String> {
    let mut names = table.header.cells.iter().map(|heading| cleaned_name(heading)).collect_vec();
    for field in [Field::Id, Field::Kind, Field::Notes] {
        if names.iter().all(|name| Field::named(name) != Some(field))
            && let Some(at) = names.iter().position(|name| stands_in(name, field, kind))
        {
            field.name().clone_into(&mut names[at]);
        }
    }
    if let Some(first) = names.first_mut().filter(|name| ["no", "nr", "row", "index"].contains(&name.as_str()))
        && counts_rows(table, 0)
    {
        first.clear();
    }
    names
}

impl Sheet {
    /// Understands a table. Its parts are of `kind`, unless it has a column that says otherwise.
    pub fn new(kind: &str, mut table: Table) -> Result<Sheet> {
        let names = column_names(kind, &table);
        let fields = names.iter().enumerate().filter_map(|(at, name)| Some((at, Field::named(name)?))).collect_vec();
        let position = |wanted: Field| fields.iter().find(|(_, field)| *field == wanted).map(|(at, _)| *at);
        let Some(id) = position(Field::Id) else {
            if names.is_empty() {
                return Err(Mistake::new("it is empty")
                    .at(&table.name)
                    .help("start it with a header: id,model")
                    .into());
            }
            let near = nearest("id", &table.header.cells).map(|near| format!("; is it `{near}`?")).unwrap_or_default();
            let help = format!(
                "head the column that names each part with `id`, or hide or move a sheet that lists no parts{near}"
            );
            return Err(table.mistake(&table.header, "no column is headed `id`").help(help).into());
        };
        let is_header = |row: &Record| row.cells.iter().zip(&table.header.cells).all(|(a, b)| fold(a) == fold(b));
        table.rows.retain(|row| !is_decoration(row, id) && !is_header(row));
        check_headings(&table, &names, id)?;
        let captions = captions(&table, id);
        let columns =
            names.into_iter().enumerate().filter(|(_, name)| !name.is_empty() && Field::named(name).is_none());
        let groups = groups(&table, kind, position(Field::Kind), &columns.collect_vec())?;
        Ok(Sheet { table, id, fields, groups, captions, machine: None })
    }

    /// The position of a field or of another column.
    pub fn position(&self, column: &str) -> Option<usize> {
        self.table.header.cells.iter().position(|heading| meaning(&cleaned_name(heading)) == fold(column))
    }
}

/// Whether a row is a ruled line or a sum.
fn is_decoration(row: &Record, id: usize) -> bool {
    let is_total =
        |cell: &str| ["total", "totals", "subtotal", "grandtotal", "sum"].contains(&fold(cell).trim_end_matches(':'));
    let label = if row.cells[id].is_empty() { &row.cells[0] } else { &row.cells[id] };
    is_total(label) || !row.cells.iter().any(|cell| cell.contains(char::is_alphanumeric))
}

/// The lines of captions, sums and rows that are commented out: their ids have a trait that no other row's has.
fn captions(table: &Table, id: usize) -> FxHashSet<usize> {
    let is_odd = |row: &&Record| {
        let text = row.cells[id].to_lowercase();
        let is_comment = text.strip_prefix('#').is_some_and(|rest| !rest.starts_with(char::is_numeric));
        is_comment || text.starts_with("total ") || row.cells.iter().filter(|cell| !cell.is_empty()).count() == 1
    };
    let (odd, usual): (Vec<_>, Vec<_>) = table.rows.iter().partition(is_odd);
    let traits: [fn(&str) -> bool; 3] =
        [|id| id.contains(' '), |id| !id.contains(char::is_numeric), |id| id.starts_with('#')];
    let telling = traits.into_iter().filter(|has| !usual.is_empty() && !usual.iter().any(|row| has(&row.cells[id])));
    telling.flat_map(|has| odd.iter().filter(move |row| has(&row.cells[id]))).map(|row| row.line).collect()
}

/// What two headings share if they name one column.
fn meaning(name: &str) -> String {
    fold(Field::named(name).map_or(name, |field| field.name()))
}

fn check_headings(table: &Table, names: &[String], id: usize) -> Result<()> {
    let (mut mistakes, (unnamed, named)) =
        (Vec::new(), (0..names.len()).partition::<Vec<_>, _>(|&at| names[at].is_empty()));
    for at in named.into_iter().duplicates_by(|&at| meaning(&names[at])) {
        let cause = format!("two columns are headed `{}`", names[at]);
        mistakes.push(table.cell_mistake(&table.header, at, cause).help("rename or remove one of them"));
    }
    for at in unnamed.into_iter().filter(|&at| !counts_rows(table, at)) {
        if let Some(row) = table.rows.iter().find(|row| !row.cells[at].is_empty()) {
            let mistake = table.cell_mistake(row, at, "this cell has no heading above it");
            mistakes.push(mistake.help("give its column a name, such as `notes`"));
        }
    }
    let heading = fold(&table.header.cells[id]);
    for row in
        table.rows.iter().filter(|row| row.cells[id].len() < 2 * heading.len() && fold(&row.cells[id]) == heading)
    {
        let help = "give each table a sheet of its own, with all of its headings in one row";
        mistakes.push(table.cell_mistake(row, id, "this is a second header, unlike the first").help(help));
    }
    Error::check(mistakes)
}

/// Whether a column only numbers the rows, as data frames do when they are saved.
fn counts_rows(table: &Table, at: usize) -> bool {
    let rows = || table.rows.iter().filter(|row| !is_decoration(row, at) && !row.cells[at].is_empty());
    at == 0 && [0, 1].iter().any(|&first| rows().zip(first..).all(|(row, n)| row.cells[at].parse() == Ok(n)))
}

fn groups(table: &Table, kind: &str, kind_column: Option<usize>, columns: &[(usize, String)]) -> Result<Vec<Group>> {
    let kind_of = |row: &Record| kind_column.map_or(kind, |at| &row.cells[at]).to_owned();
    let (mut by_kind, mut mistakes) = (IndexMap::<String, (String, Vec<usize>)>::new(), Vec::new());
    let runs = table.rows.iter().enumerate().chunk_by(|(_, row)| kind_of(row));
    let runs = runs.into_iter().map(|(kind, rows)| (kind, rows.map(|(index, _)| index).collect_vec()));
    for (kind, rows) in runs.chain(kind_column.is_none().then(|| (kind.to_owned(), Vec::new()))) {
        let kind = super::cells::kind_name(&kind);
        if !kind.is_empty() {
            by_kind.entry(fold(&kind)).or_insert((kind, Vec::new())).1.extend(rows);
        } else if let Some(at) = kind_column {
            let mistake = |&row: &usize| table.cell_mistake(&table.rows[row], at, "this part has no kind");
            mistakes.extend(rows.iter().map(|row| mistake(row).help("write one on every row, such as `cpu`")));
        } else {
            let mistake = table.mistake(&table.header, "its name says nothing of the kind of its parts");
            return Err(mistake.help("name it after the kind, such as `cpu`, or add a `kind` column").into());
        }
    }
    Error::check(mistakes)?;
    let shared = by_kind.len() > 1;
    let group = |(kind, rows): (String, Vec<usize>)| {
        let is_used = |(at, _): &(usize, String)| {
            !shared || rows.iter().any(|&row| !super::cells::is_blank(&table.rows[row].cells[*at]))
        };
        let (columns, unused) = columns.iter().cloned().partition(is_used);
        Group { kind, rows, columns, unused }
    };
    Ok(by_kind.into_values().map(group).collect())
}
