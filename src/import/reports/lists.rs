//! Lists with one test or one file a line.

use std::path::Path;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Found, Report};
use crate::history::Test;
use crate::{Result, Source};

/// The tests that a text lists, one id a line, or that a report holds. Each comes once.
pub fn tests(source: &Source) -> Result<Vec<Test>> {
    if source.text.trim_start().starts_with(['<', '{']) {
        return Ok(reported([super::read(source)?.ok_or_else(|| super::not_a_report(source))?]));
    }
    Ok(lines(source).map(listed_test).collect())
}

/// The tests of the reports in a folder. Each comes once.
pub fn tests_in(folder: &Path) -> Result<Vec<Test>> {
    let reports: Vec<_> = super::find(&[folder.into()])?.par_iter().map(Found::read).collect();
    reports.into_iter().flatten_ok().process_results(|reports| reported(reports))
}

fn reported(reports: impl IntoIterator<Item = Report>) -> Vec<Test> {
    let cases = reports.into_iter().flat_map(|report| report.cases);
    cases.map(|case| case.test).filter(|test| !test.is_hook()).unique().collect()
}

fn lines(source: &Source) -> impl Iterator<Item = &str> {
    let mut seen = FxHashSet::default();
    source.text.split(['\n', '\r', '\0']).map(str::trim).filter(move |line| !line.is_empty() && seen.insert(*line))
}

/// The class ends at the last `::` before any arguments. A line with none names a whole class.
fn listed_test(id: &str) -> Test {
    let arguments = id.find(['[', '(']).unwrap_or(id.len());
    let class_length = id[..arguments].rfind("::").or_else(|| id.find("::")).unwrap_or(id.len());
    Test { id: id.to_owned(), class_length }
}

/// The files that `git diff --name-only` prints, with or without `-z`.
pub fn changed_files(source: &Source) -> Vec<String> {
    let path = |line: &str| {
        let path = line.strip_circumfix('"', '"').map_or_else(|| line.replace('\\', "/"), unquoted);
        path.strip_prefix("./").unwrap_or(&path).to_owned()
    };
    lines(source).map(path).sorted().dedup().collect()
}

/// Undoes git's quoting of unusual names: C escapes, with other bytes in octal.
fn unquoted(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    loop {
        let (byte, taken) = match *rest {
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', byte, ..] => (byte, 2),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[taken..];
    }
}
