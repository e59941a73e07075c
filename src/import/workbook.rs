//! The sheets of xlsx, xls and ods files.

use std::io::Cursor;
use std::path::Path;

use calamine::{Data, Dimensions, Range, Reader, SheetType, SheetVisible, Sheets};

use super::table::Record;
use crate::{Mistake, Result, files};

/// One sheet that holds cells.
pub struct Worksheet {
    pub name: String,
    pub hidden: bool,
    pub rows: Vec<Record>,
}

/// Every sheet that is not empty, with its cells as text.
pub fn read(path: &Path) -> Result<Vec<Worksheet>> {
    let unreadable = |error: calamine::Error| {
        let mistake = Mistake::new(format_args!("cannot read it as a spreadsheet: {error}")).at(path.display());
        mistake.help("save it again as xlsx, ods or CSV, without a password")
    };
    let bytes = files::read(path)?;
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes.as_slice())).map_err(unreadable)?;
    let mut sheets = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec().into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
        let mut cells = workbook.worksheet_range(&sheet.name).map_err(unreadable)?;
        let merged = match &mut workbook {
            Sheets::Xlsx(xlsx) => xlsx.merge_cells_by_sheet_name(&sheet.name).map_err(calamine::Error::from),
            Sheets::Xls(xls) => xls.merge_cells_by_sheet_name(&sheet.name).map_err(calamine::Error::from),
            _ => Ok(Vec::new()),
        };
        merged.map_err(unreadable)?.into_iter().for_each(|area| fill_down(&mut cells, area));
        if !cells.is_empty() {
            let hidden = sheet.visible != SheetVisible::Visible;
            sheets.push(Worksheet { name: sheet.name, hidden, rows: records(&cells) });
        }
    }
    Ok(sheets)
}

/// A cell that is merged over several rows speaks for each of them.
fn fill_down(cells: &mut Range<Data>, Dimensions { start, end }: Dimensions) {
    if let (Some(value), Some((last_row, _))) = (cells.get_value(start).cloned(), cells.end()) {
        (start.0..=end.0.min(last_row)).for_each(|row| cells.set_value((row, start.1), value.clone()));
    }
}

fn records(cells: &Range<Data>) -> Vec<Record> {
    let (top, left) = cells.start().unwrap_or_default();
    let rows = cells.rows().zip(top as usize + 1..).filter(|(row, _)| row.iter().any(|cell| *cell != Data::Empty));
    let margin = || std::iter::repeat_n(String::new(), left as usize);
    rows.map(|(row, line)| Record::new(line, margin().chain(row.iter().map(text)))).collect()
}

fn text(cell: &Data) -> String {
    match cell {
        Data::DateTime(time) if time.is_datetime() => {
            let (year, month, day, ..) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        // A spreadsheet shows 15 digits, which hides the error in sums such as 1.1 * 3.
        Data::Float(number) => format!("{number:.14e}").parse().unwrap_or(*number).to_string(),
        other => other.to_string(),
    }
}
