//! Gathers parts from files, folders and other databases, to update an inventory with them.

mod cells;
pub mod export;
mod merge;
mod sheet;

use std::path::{Path, PathBuf};

use itertools::Itertools;

pub(crate) use cells::{cleaned_name, set_cell};
use sheet::Sheet;

use super::table::{self, Table};
use super::{Database, lshw, workbook};
use crate::inventory::{Inventory, InventoryProvider, RULES_FILE, doubts, misspelt_columns};
use crate::store::Store;
use crate::words::{fold, grouped};
use crate::{Error, Mistake, Result, Source, files};

/// The size of the largest file of parts.
const MOST_MEGABYTES: u64 = 100;

/// Parts that have been read, and are not yet in an inventory. Mistakes wait until then, to be reported together.
#[derive(Debug, Default)]
pub struct Batch {
    sheets: Vec<Sheet>,
    rules: Option<Source>,
    ignored: Vec<String>,
    mistakes: Vec<Mistake>,
    warnings: Vec<Mistake>,
}

/// What a file holds, going by its name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Text,
    Workbook,
    Lshw,
    Rules,
    Other,
}

impl Format {
    fn of(path: &Path) -> Format {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            _ if path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(RULES_FILE)) => Format::Rules,
            "csv" | "tsv" | "tab" => Format::Text,
            _ if workbook::is_named_so(path) => Format::Workbook,
            "json" => Format::Lshw,
            _ => Format::Other,
        }
    }
}

impl Batch {
    /// An empty batch. The cells of `ignored` columns, as in [`Inventory::ignore_columns`], are taken as they come.
    pub fn ignoring(ignored: &[String]) -> Batch {
        Batch { ignored: ignored.to_vec(), ..Batch::default() }
    }

    /// Reads a sheet, a workbook, lshw's JSON, `rules.txt`, or a folder of such files.
    pub fn add_path(&mut self, path: &Path) {
        let result = if path.is_dir() { self.add_folder(path) } else { self.add_file(path) };
        self.keep_mistakes(result, path.display());
    }

    /// Runs the queries of another database.
    pub fn add_database(&mut self, database: &Database) {
        let result = database.tables().map(|tables| {
            for (kind, table) in tables {
                let result = self.add_table(&kind, table);
                self.keep_mistakes(result, "[database]");
            }
        });
        self.keep_mistakes(result, "[database]");
        if let Some(path) = &database.rules {
            let result = self.add_rules(path);
            self.keep_mistakes(result, path.display());
        }
    }

    /// The inventory that these parts make by themselves, and the warnings about it.
    pub fn to_inventory(&self) -> Result<(Inventory, Vec<Mistake>)> {
        let mut inventory = Inventory::default();
        let mut warnings = self.merge(&mut inventory, merge::Mode::Whole)?;
        warnings.extend(misspelt_columns(&inventory).into_iter().chain(doubts(&inventory, &self.ignored)));
        Ok((inventory, warnings))
    }

    /// Updates `inventory` by id, and returns the warnings. After a mistake, `inventory` is of no use.
    ///
    /// With `prune`, the kinds in the batch lose the parts and columns that it does not hold.
    pub fn update(&self, inventory: &mut Inventory, prune: bool) -> Result<Vec<Mistake>> {
        let mut warnings = self.merge(inventory, if prune { merge::Mode::Prune } else { merge::Mode::Update })?;
        warnings.extend(misspelt_columns(inventory).into_iter().chain(doubts(inventory, &self.ignored)));
        Ok(warnings)
    }

    /// The inventory at `path`, and the warnings about it. It is a database, a folder, or one file with the
    /// `rules.txt` beside it.
    pub fn load(path: &Path, ignored: &[String]) -> Result<(Inventory, Vec<Mistake>)> {
        if is_database(path) {
            return Ok((Store::open(path)?.inventory()?, Vec::new()));
        }
        let (mut batch, rules) = (Batch::ignoring(ignored), path.with_file_name(RULES_FILE));
        batch.add_path(path);
        if path.is_file() && rules.is_file() && rules != path {
            batch.add_path(&rules);
        }
        batch.to_inventory()
    }

    fn keep_mistakes(&mut self, result: Result<()>, place: impl std::fmt::Display) {
        match result {
            Ok(()) => {}
            Err(Error::Input(mistakes)) => self.mistakes.extend(mistakes),
            Err(Error::Finding(cause)) => self.mistakes.push(Mistake::new(cause).at(place)),
        }
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let listing = || std::fs::read_dir(folder)?.map_ok(|entry| entry.path()).collect::<Result<Vec<PathBuf>, _>>();
        let mut paths = listing().map_err(|error| files::failure("read", folder, &error))?;
        // Office programs and archivers leave lock files and shadows with the same ending.
        let is_litter =
            |path: &Path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(['.', '~']));
        paths.retain(|path| {
            !is_litter(path) && !path.is_dir() && (Format::of(path) != Format::Other || lists_parts(path))
        });
        if paths.iter().all(|path| Format::of(path) == Format::Rules) {
            let help = "put one file in it for each kind of part, such as cpu.csv";
            return Err(Mistake::new("this folder holds no sheet of parts").at(folder.display()).help(help).into());
        }
        for path in paths.iter().sorted() {
            if Format::of(path) == Format::Lshw && !files::read_text(path)?.text.contains("\"class\"") {
                self.warnings.push(Mistake::new("skipped, as it is not from lshw").at(path.display()));
            } else {
                self.add_path(path);
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path) -> Result<()> {
        if std::fs::metadata(path).is_ok_and(|file| file.len() > MOST_MEGABYTES << 20) {
            let cause = format!("it is larger than {} MB", grouped(MOST_MEGABYTES));
            return Err(Mistake::new(cause).at(path.display()).into());
        }
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        match Format::of(path) {
            Format::Rules => self.add_rules(path),
            Format::Workbook => self.add_workbook(path, &stem),
            Format::Other if is_database(path) => Err(Mistake::new("this is a database, not a sheet")
                .at(path.display())
                .help("export it with `rigplan inventory export`, or query it through `[database]` in rigplan.toml")
                .into()),
            format => {
                let source = files::read_text(path)?;
                if format == Format::Lshw
                    || (format == Format::Other && source.text.trim_start().starts_with(['{', '[']))
                {
                    self.add_survey(&source, &stem)
                } else {
                    let rows = table::split(&source, sheet::weight)?;
                    self.add_table(kind_of_file(&stem), Table::new(&source.name, rows, sheet::weight)?)
                }
            }
        }
    }

    fn add_rules(&mut self, path: &Path) -> Result<()> {
        let rules = Source::new(RULES_FILE, files::read_text(path)?.text.replace("\r\n", "\n"));
        if self.rules.replace(rules.clone()).is_some_and(|other| other != rules) {
            return Err(Mistake::new("a lab has one file of rules").at(path.display()).help("join them").into());
        }
        Ok(())
    }

    fn add_workbook(&mut self, path: &Path, stem: &str) -> Result<()> {
        let (sheets, before) = (workbook::read(path)?, (self.sheets.len(), self.mistakes.len()));
        let alone = sheets.len() == 1;
        for sheet in sheets {
            let name = format!("{}, sheet {}", path.display(), sheet.name);
            let is_prose = sheet.rows.iter().all(|row| row.cells.iter().filter(|cell| !cell.is_empty()).count() < 2);
            let has_heading = sheet.rows.iter().flat_map(|row| &row.cells).any(|cell| fold(cell) == "id");
            if sheet.hidden || (is_prose && !has_heading) {
                let cause = if sheet.hidden { "skipped, as it is hidden" } else { "skipped, as it holds no table" };
                self.warnings.push(Mistake::new(cause).at(name));
                continue;
            }
            let kind = if alone && is_unnamed(&sheet.name) { kind_of_file(stem) } else { &sheet.name };
            let result = Table::new(&name, sheet.rows, sheet::weight).and_then(|table| self.add_table(kind, table));
            self.keep_mistakes(result, name);
        }
        let empty = || Mistake::new("this workbook holds no sheet of parts").at(path.display());
        Ok((before != (self.sheets.len(), self.mistakes.len())).ok_or_else(empty)?)
    }

    fn add_survey(&mut self, source: &Source, stem: &str) -> Result<()> {
        let survey = lshw::read(source, stem)?;
        if let Some(other) = self.sheets.iter().find(|sheet| sheet.machine.as_ref() == Some(&survey.machine)) {
            let cause = format!("it describes the same machine as {}", other.table.name);
            let help =
                "import one of them; if they are two machines, run lshw as root, so that it reads serial numbers";
            return Err(Mistake::new(cause).at(&source.name).help(help).into());
        }
        self.warnings.extend(survey.warnings);
        for (kind, table) in survey.tables {
            self.sheets.push(Sheet { machine: Some(survey.machine.clone()), ..Sheet::new(kind, table)? });
        }
        Ok(())
    }

    fn add_table(&mut self, kind: &str, table: Table) -> Result<()> {
        self.sheets.push(Sheet::new(kind, table)?);
        Ok(())
    }
}

/// `Sheet1`, in any language, is a name that nobody chose.
fn is_unnamed(sheet: &str) -> bool {
    sheet.ends_with('1') || ["sheet", "data"].contains(&fold(sheet).as_str())
}

/// The kind in the name of a download: `Lab - CPU (2)` is the second copy of the sheet `CPU` in the book `Lab`.
fn kind_of_file(stem: &str) -> &str {
    let copy = stem.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).filter(|(_, n)| n.parse::<u8>().is_ok());
    let stem = copy.map_or(stem, |(name, _)| name.trim_end());
    stem.rsplit_once(" - ").map_or(stem, |(book, sheet)| if is_unnamed(sheet) { book } else { sheet })
}

/// Whether a `.txt` file is a sheet, as Excel saves it with tabs, or lshw's JSON, and no note.
fn lists_parts(path: &Path) -> bool {
    let is_small = || std::fs::metadata(path).is_ok_and(|file| file.len() <= MOST_MEGABYTES << 20);
    let is_readme = path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("readme"));
    let is_text = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("txt")) && !is_readme;
    is_text
        && is_small()
        && files::read_text(path).is_ok_and(|source| {
            let has_id =
                |line: &str| line.split([',', ';', '\t', '|']).any(|cell| fold(&cell.replace('"', "")) == "id");
            source
                .text
                .lines()
                .take(table::MOST_TITLE_ROWS + 1)
                .any(|line| has_id(line) || line.trim() == r#""class" : "system","#)
        })
}

/// Whether a file is meant to be a database: it has such a name, or begins as SQLite's files do.
pub fn is_database(path: &Path) -> bool {
    use std::io::Read;
    let mut start = [0; 16];
    let named = path.extension().is_some_and(|ending| ["db", "sqlite", "sqlite3"].iter().any(|known| ending == *known));
    let mut marked = || {
        std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == *b"SQLite format 3\0"
    };
    path.is_file() && (named || marked())
}

impl InventoryProvider for Path {
    fn inventory(&self) -> Result<Inventory> {
        Ok(Batch::load(self, &[])?.0)
    }
}

impl InventoryProvider for PathBuf {
    fn inventory(&self) -> Result<Inventory> {
        self.as_path().inventory()
    }
}

impl InventoryProvider for Database {
    fn inventory(&self) -> Result<Inventory> {
        let mut batch = Batch::default();
        batch.add_database(self);
        Ok(batch.to_inventory()?.0)
    }
}
