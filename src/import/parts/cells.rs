//! Headings and cells as people type them.

use itertools::Itertools;

use crate::Mistake;
use crate::inventory::{Field, Part, accepted_name, listed};

/// A heading as a name that constraints and shell variables can use: `Size (GB)` is `size_GB`.
pub fn cleaned_name(heading: &str) -> String {
    let (capitalised, shouted) =
        (heading.trim().starts_with(char::is_uppercase), !heading.contains(char::is_lowercase));
    let is_titled = |word: &str| word.chars().skip(1).all(|c| !c.is_uppercase());
    let words = heading.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let name =
        words.map(|word| if shouted || (capitalised && is_titled(word)) { lower(word) } else { word.to_owned() });
    let mut name = name.collect_vec();
    if let [_, .., unit] = &mut name[..]
        && shouted
        && ["kb", "mb", "gb", "tb"].contains(&unit.as_str())
    {
        unit.make_ascii_uppercase();
    }
    name.join("_")
}

/// The name of a kind, which is also that of its exported file.
pub fn kind_name(text: &str) -> String {
    cleaned_name(text).split('_').map(lower).join("_")
}

/// In lower case, `İ` gains a combining dot, which is no letter and would split the word on its next reading.
fn lower(word: &str) -> String {
    word.to_lowercase().matches(char::is_alphanumeric).collect()
}

/// Whether a cell is empty, or one of the ways in which people say that they do not know.
pub fn is_blank(cell: &str) -> bool {
    let words = ["-", "--", "---", "–", "—", "n/a", "n.a.", "unknown", "null", "nan", "tbd", "tbc"];
    cell.chars().all(|c| c == '?') || words.iter().any(|blank| cell.eq_ignore_ascii_case(blank))
}

/// Sets a field of a part.
pub fn set_field(part: &mut Part, field: Field, cell: &str) -> Result<(), Mistake> {
    match field {
        Field::Model | Field::Location | Field::Notes => field.set(part, cell),
        // Not knowing whether a part works, or how many there are, is not the same as having one that works.
        Field::Status | Field::Quantity if cell.contains(|c: char| c.is_alphabetic() || c == '?') => {
            field.set(part, cell)
        }
        _ if is_blank(cell) => field.set(part, ""),
        Field::Quantity => field.set(part, &value(cell, "")?),
        _ => field.set(part, cell),
    }
}

/// Sets a field, or a column of the part's kind.
pub fn set_cell(part: &mut Part, column: &str, cell: &str) -> Result<(), Mistake> {
    match Field::named(column) {
        Some(field) => set_field(part, field, cell),
        None => {
            put(part, column, cleaned(column, cell)?);
            Ok(())
        }
    }
}

/// Stores a cell, or forgets it if it is empty.
pub fn put(part: &mut Part, column: &str, cell: String) {
    if cell.is_empty() {
        part.columns.remove(column);
    } else {
        part.columns.insert(column.to_owned(), cell);
    }
}

/// An attribute or `accepts_*` cell, with its numbers written plainly.
pub fn cleaned(column: &str, cell: &str) -> Result<String, Mistake> {
    let (cell, unit) =
        (unquoted(cell), column.rsplit('_').next().filter(|unit| *unit != column || units_like(unit).is_some()));
    let unit = unit.unwrap_or_default();
    match cell {
        "\"" | "〃" | "ditto" => {
            Err(Mistake::new("this is a ditto mark").help("repeat the value, or merge the cells"))
        }
        _ if is_blank(cell) => Ok(String::new()),
        "#N/A" | "#REF!" | "#VALUE!" | "#DIV/0!" | "#NAME?" | "#NUM!" | "#NULL!" => {
            Err(Mistake::new(format_args!("its formula failed with {cell}")).help("mend it, or leave the cell blank"))
        }
        _ if accepted_name(column).is_some() => listed(cell)
            .map(unquoted)
            .filter(|item| !is_blank(item))
            .map(|item| value(item, unit))
            .process_results(|mut items| items.join("|")),
        _ => value(cell, unit),
    }
}

/// A cell without the quotes that a space before them, or `="0402"`, kept in it.
fn unquoted(cell: &str) -> &str {
    let inner = cell.strip_prefix('=').unwrap_or(cell).strip_circumfix('"', '"');
    inner.filter(|inner| !inner.contains('"')).map_or(cell, str::trim)
}

/// The units that measure what `unit` does, if it is a known one.
fn units_like(unit: &str) -> Option<&'static [&'static str]> {
    let families: [&[&str]; 6] = [
        &["kb", "mb", "gb", "tb", "kib", "mib", "gib", "tib"],
        &["hz", "khz", "mhz", "ghz"],
        &["kbps", "mbps", "gbps"],
        &["mw", "w", "kw"],
        &["mv", "v"],
        &["ma", "a"],
    ];
    families.into_iter().find(|family| family.iter().any(|known| unit.eq_ignore_ascii_case(known)))
}

/// One value. A number may repeat the `unit` that ends its heading.
fn value(text: &str, unit: &str) -> Result<String, Mistake> {
    let bare = text.trim_end_matches(char::is_alphabetic);
    let (bare, ending) = (bare.trim_end(), text[bare.len()..].to_lowercase());
    let (sign, digits) = bare.strip_prefix(['-', '−']).map_or(("", bare), |digits| ("-", digits));
    let (is_own, family) = (ending.is_empty() || ending == unit.to_lowercase(), units_like(unit));
    if !is_own && !family.is_some_and(|family| family.contains(&ending.as_str())) {
        return Ok(text.to_owned());
    }
    let Some(mut number) = number(digits)? else { return Ok(text.to_owned()) };
    if !is_own {
        // A terabyte is 1000 GB of disk, but 1024 GB of memory.
        let cause = format!("`{text}` is not in {unit}, as the heading says");
        return Err(Mistake::new(cause).help(format_args!("write it in {unit}")));
    }
    // As a measure, 3.50 is 3.5. As a version it is not.
    if family.is_some() && number.ends_with('0') && number.split_once('.').is_some_and(|(_, places)| places.len() == 2)
    {
        number.pop();
    }
    Ok(format!("{sign}{number}"))
}

/// A number with a decimal point and no grouping, if `text` is one in any common spelling.
fn number(text: &str) -> Result<Option<String>, Mistake> {
    // Spreadsheets save large numbers as `1.20E+05`. Without the sign, it may be a part number.
    if text.contains(['.', '+']) && ["E+", "E-", "e+", "e-"].iter().any(|mark| text.contains(mark)) {
        return Ok(text.parse::<f64>().ok().filter(|number| number.abs() < 1e15).map(|number| number.to_string()));
    }
    let is_mark = |c: char| matches!(c, '.' | ',' | '\'' | '’') || c.is_whitespace();
    let groups = text.split(is_mark).collect_vec();
    if groups.iter().any(|group| group.is_empty() || !group.bytes().all(|byte| byte.is_ascii_digit())) {
        return Ok(None);
    }
    let marks = text.chars().filter(|&c| is_mark(c)).collect_vec();
    let are_thousands = |groups: &[&str]| {
        groups[0].len() <= 3 && !groups[0].starts_with('0') && groups[1..].iter().all(|group| group.len() == 3)
    };
    let (last, before) = (groups[groups.len() - 1], &groups[..groups.len() - 1]);
    Ok(match marks[..] {
        [] => Some(text.to_owned()),
        ['.' | ','] if are_thousands(&groups) && (marks == [','] || last == "000") => return Err(ambiguous(text)),
        ['.' | ','] => Some(groups.join(".")),
        _ if marks.iter().all_equal() && are_thousands(&groups) => Some(groups.concat()),
        [ref grouping @ .., point @ ('.' | ',')]
            if grouping.iter().all(|&mark| mark != point) && are_thousands(before) =>
        {
            Some(format!("{}.{last}", before.concat()))
        }
        _ => None,
    })
}

/// The mistake for a number whose one mark may be decimal or may group thousands.
pub fn ambiguous(text: &str) -> Mistake {
    let (thousands, decimal) = (text.replace(['.', ','], ""), text.replace(',', "."));
    Mistake::new(format_args!("`{text}` may have a decimal mark or a thousands mark")).help(format_args!(
        "write {thousands} or {decimal}0; if the column is not something to test, list it under `ignore_columns` in rigplan.toml"
    ))
}

/// Among large whole numbers, `1.024` may well be another one. Returns the positions of such cells.
pub fn doubtful_points<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Vec<usize> {
    let is_doubtful = |cell: &str| {
        cell.split_once('.').is_some_and(|(units, rest)| {
            units.parse::<u8>().is_ok_and(|units| (1..100).contains(&units))
                && rest.len() == 3
                && rest.parse::<u16>().is_ok_and(|rest| rest > 0)
        })
    };
    let has_large = cells.clone().any(|cell| cell.parse::<u64>().is_ok_and(|number| number >= 100));
    let has_decimals = cells.clone().any(|cell| cell.contains('.') && !is_doubtful(cell) && !cell.ends_with(".000"));
    cells.positions(|cell| has_large && !has_decimals && is_doubtful(cell)).collect()
}
