//! The sheets of xlsx, xls and ods files.

use std::io::{BufReader, Cursor};
use std::path::Path;

use calamine::{Data, Dimensions, Range, Reader, SheetType, SheetVisible, Sheets};
use quick_xml::events::{BytesStart, Event};

use super::table::Record;
use crate::{Mistake, Result, files};

/// One sheet that holds cells.
pub struct Worksheet {
    pub name: String,
    pub hidden: bool,
    pub rows: Vec<Record>,
}

/// Whether a file has the ending of a workbook.
pub fn is_named_so(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    ["xlsx", "xlsm", "xlsb", "xls", "ods"].iter().any(|known| ending.eq_ignore_ascii_case(known))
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
    let mut spans = if matches!(workbook, Sheets::Ods(_)) { ods_spans(&bytes).unwrap_or_default() } else { Vec::new() };
    let listed = workbook.sheets_metadata().to_vec().into_iter().enumerate();
    for (at, sheet) in listed.filter(|(_, sheet)| sheet.typ == SheetType::WorkSheet) {
        let mut cells = workbook.worksheet_range(&sheet.name).map_err(unreadable)?;
        let merged = match &mut workbook {
            Sheets::Xlsx(xlsx) => xlsx.merge_cells_by_sheet_name(&sheet.name).map_err(calamine::Error::from),
            Sheets::Xls(xls) => xls.merge_cells_by_sheet_name(&sheet.name).map_err(calamine::Error::from),
            _ => Ok(spans.get_mut(at).map(std::mem::take).unwrap_or_default()),
        };
        merged.map_err(unreadable)?.into_iter().for_each(|area| fill_down(&mut cells, area));
        if !cells.is_empty() {
            let hidden = sheet.visible != SheetVisible::Visible;
            sheets.push(Worksheet { name: sheet.name, hidden, rows: records(&cells) });
        }
    }
    Ok(sheets)
}

/// The merged cells of each sheet of an ods file, which calamine does not report. It has read the same XML by now.
fn ods_spans(bytes: &[u8]) -> Option<Vec<Vec<Dimensions>>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(archive.by_name("content.xml").ok()?));
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().check_end_names = false;
    let count = |tag: &BytesStart, name: &str| {
        let value = tag.try_get_attribute(name).ok().flatten().and_then(|it| it.value.parse::<u32>().ok());
        value.unwrap_or(1).max(1)
    };
    let (mut sheets, mut buffer) = (Vec::<Vec<Dimensions>>::new(), Vec::new());
    let (mut row, mut next_row, mut column) = (0_u32, 0_u32, 0_u32);
    loop {
        buffer.clear();
        let tag = match reader.read_event_into(&mut buffer).ok()? {
            Event::Start(tag) => tag,
            Event::Eof => return Some(sheets),
            _ => continue,
        };
        match tag.name().0 {
            "table:table" => (next_row, _) = (0, sheets.push_mut(Vec::new())),
            "table:table-row" => {
                (row, column) = (next_row, 0);
                next_row = row.saturating_add(count(&tag, "table:number-rows-repeated"));
            }
            "table:table-cell" | "table:covered-table-cell" => {
                let last = row.saturating_add(count(&tag, "table:number-rows-spanned") - 1);
                sheets
                    .last_mut()?
                    .extend((last > row).then_some(Dimensions { start: (row, column), end: (last, column) }));
                column = column.saturating_add(count(&tag, "table:number-columns-repeated"));
            }
            _ => {}
        }
    }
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
