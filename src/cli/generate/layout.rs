//! The layouts in which a suite is written.
//!
//! Each value's bytes, with all that surrounds them, are made once. Writing a row is then only copying.

use std::borrow::Cow;

use itertools::Itertools;
use serde_json::json;

use crate::Result;
use crate::import::table::safe_cell;
use crate::model::{Cell, Model, Parameter, Row, Value};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Layout {
    /// A header and one line a row, with commas
    Csv,
    /// The same with tabs and never a quote, as PICT writes it
    Tsv,
    /// An array with an object for each row
    Json,
    /// PICT's arrays of keys and values
    PictJson,
    /// CSV below the comment lines of ACTS
    ActsCsv,
    /// One block a row, the default of ACTS
    Nist,
    /// Each value's position, from 0, below the comment lines of ACTS
    Numeric,
}

/// A suite to write.
pub struct Sheet<'a> {
    pub model: &'a Model,
    pub rows: &'a [Row],
    pub layout: Layout,
    /// None if it is mixed.
    pub strength: Option<usize>,
}

/// How many bytes are gathered before they are handed on: few enough to stay in the cache.
const CHUNK: usize = 1 << 16;

impl Sheet<'_> {
    pub fn write(&self, mut sink: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut columns = (0..self.model.parameters.len()).map(|column| self.spellings(column)).collect_vec();
        let mut out = Vec::with_capacity(CHUNK * 2);
        out.extend_from_slice(self.head().as_bytes());
        let is_json = matches!(self.layout, Layout::Json | Layout::PictJson);
        for (number, row) in (1..).zip(self.rows) {
            if self.layout == Layout::Nist {
                out.extend_from_slice(format!("\nConfiguration #{number}:\n\n").as_bytes());
            }
            for (spellings, &cell) in columns.iter_mut().zip(row) {
                let blank = spellings.len() - 1;
                spellings[usize::from(cell).min(blank)].append_to(&mut out);
            }
            if is_json {
                out.extend_from_slice(if number < self.rows.len() { b",\n" } else { b"\n" });
            }
            if out.len() >= CHUNK {
                sink(&out)?;
                out.clear();
            }
        }
        out.extend_from_slice(if is_json { b"]\n" } else { b"" });
        sink(&out)
    }

    fn head(&self) -> String {
        let names = || self.model.parameters.iter().map(|parameter| parameter.name.as_str());
        let header = || names().map(csv_cell).join(",") + "\n";
        match self.layout {
            Layout::Csv => header(),
            Layout::Tsv => names().join("\t") + "\n",
            Layout::Json | Layout::PictJson => "[\n".into(),
            Layout::ActsCsv => self.comments() + &header(),
            Layout::Nist => self.comments() + "------------Test Cases--------------\n",
            Layout::Numeric => self.comments(),
        }
    }

    /// The six lines that ACTS starts with. It has the date where this has a name, so that runs repeat.
    fn comments(&self) -> String {
        let strength = self.strength.map_or("-1".into(), |strength| strength.to_string());
        let (parameters, rows) = (self.model.parameters.len(), self.rows.len());
        let widest = self.model.sizes().into_iter().max().unwrap_or(0);
        format!(
            "# ACTS Test Suite Generation: rigplan\n#  '*' represents don't care value \n\
             # Degree of interaction coverage: {strength}\n# Number of parameters: {parameters}\n\
             # Maximum number of values per parameter: {widest}\n# Number of configurations: {rows}\n"
        )
    }

    /// One for each value of the column, then one for a blank.
    fn spellings(&self, column: usize) -> Vec<Spelling> {
        let parameter = &self.model.parameters[column];
        let value = |(cell, value): (Cell, &Value)| {
            let aliases = parameter.aliases.get(&cell).into_iter().flatten().map(|alias| Value::Text(alias.clone()));
            let names = [value.clone()].into_iter().chain(aliases);
            Spelling::new(names.map(|name| self.framed(column, &self.cell(parameter, Some((cell, &name))))).collect())
        };
        let blank = Spelling::new(vec![self.framed(column, &self.cell(parameter, None))]);
        (0..).zip(&parameter.values).map(value).chain([blank]).collect()
    }

    fn cell(&self, parameter: &Parameter, value: Option<(Cell, &Value)>) -> String {
        let plain =
            || value.map_or_else(|| if parameter.is_result { "?" } else { "*" }.into(), |(_, value)| value.to_string());
        let mark = parameter.negative_mark.filter(|_| value.is_some_and(|(cell, _)| parameter.is_negative(cell)));
        let marked = || mark.map_or_else(plain, |mark| format!("{mark}{}", plain()));
        match self.layout {
            Layout::Csv | Layout::ActsCsv => csv_cell(&marked()).into_owned(),
            Layout::Tsv | Layout::Nist => marked(),
            Layout::Json if mark.is_some() => json!(marked()).to_string(),
            Layout::Json => json!(value.map(|(_, value)| value)).to_string(),
            // PICT leaves the mark out of its JSON.
            Layout::PictJson => json!(plain()).to_string(),
            Layout::Numeric => value.map_or_else(plain, |(cell, _)| cell.to_string()),
        }
    }

    /// `cell` with what stands before and after it in its column.
    fn framed(&self, column: usize, cell: &str) -> String {
        let name = &self.model.parameters[column].name;
        let first = |text| if column == 0 { text } else { "" };
        let last = |end, between| if column + 1 == self.model.parameters.len() { end } else { between };
        match self.layout {
            Layout::Csv | Layout::ActsCsv => [cell, last("\n", ",")].concat(),
            Layout::Tsv => [cell, last("\n", "\t")].concat(),
            Layout::Numeric => [cell, last("\n", " ")].concat(),
            Layout::Json => format!("{}{}: {cell}{}", first("  {"), json!(name), last("}", ", ")),
            Layout::PictJson => {
                let (open, close) = (first("  [\n"), last("\n  ]", ",\n"));
                format!("{open}    {{\n      \"key\": {},\n      \"value\": {cell}\n    }}{close}", json!(name))
            }
            Layout::Nist => {
                format!("{} = {name}={cell}\n{}", column + 1, last("\n-------------------------------------\n", ""))
            }
        }
    }
}

/// A harness reads a suite as it stands, so options and operators such as `-O2` and `==` stay exact.
/// What a spreadsheet could run as a formula is made text.
fn csv_cell(text: &str) -> Cow<'_, str> {
    let rest = text.trim_start_matches(['=', '+', '-', '@']);
    let is_word = rest.chars().all(|c| c.is_alphanumeric() || "_-.=:/".contains(c));
    let text = if rest.is_empty() || is_word && !text.starts_with('=') { text.into() } else { safe_cell(text) };
    if text.contains([',', '"', '\n', '\r']) || text.starts_with('#') {
        return format!("\"{}\"", text.replace('"', "\"\"")).into();
    }
    text
}

/// The bytes of one value. Its names, if it has several, take turns.
struct Spelling {
    /// The one name, if it fits: copying a fixed size and cutting back is faster than copying a given size.
    short: [u8; 16],
    short_length: Option<usize>,
    names: Vec<String>,
    turn: usize,
}

impl Spelling {
    fn new(names: Vec<String>) -> Spelling {
        let mut short = [0; 16];
        let only = names.iter().exactly_one().ok().filter(|name| name.len() <= short.len());
        only.inspect(|name| short[..name.len()].copy_from_slice(name.as_bytes()));
        Spelling { short, short_length: only.map(String::len), names, turn: 0 }
    }

    #[inline]
    fn append_to(&mut self, out: &mut Vec<u8>) {
        if let Some(length) = self.short_length {
            let end = out.len() + length;
            out.extend_from_slice(&self.short);
            out.truncate(end);
        } else {
            out.extend_from_slice(self.names[self.turn].as_bytes());
            self.turn = if self.turn + 1 == self.names.len() { 0 } else { self.turn + 1 };
        }
    }
}
