//! Test reports, and the lists of tests and files that go with them.

mod junit;
mod lists;
mod xctool;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use jiff::Timestamp;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::history::{Case, Verdict};
use crate::{Error, Mistake, Result, Source, files};
pub use lists::{changed_files, tests, tests_in};

/// The largest report.
const MOST_BYTES: u64 = 2 << 30;

/// The endings of the files that are read from a folder: those that reports have, and those that they may have.
const ENDINGS: [&str; 2] = ["xml", "json-stream"];
const JSON_ENDINGS: [&str; 3] = ["jsonl", "ndjson", "json"];

/// A report, read to its end.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// Tells it from every other report.
    pub digest: [u8; 16],
    /// When its file was last written, if it has one.
    pub written: Option<Timestamp>,
    /// Its test cases.
    pub cases: Vec<Case>,
}

impl Report {
    pub(crate) fn has_failure(&self) -> bool {
        self.cases.iter().any(|case| case.verdict == Verdict::Failed)
    }
}

/// Reads JUnit XML or xctool's JSON stream. Gives `None` for a text of another kind.
pub fn read(source: &Source) -> Result<Option<Report>> {
    // A file that was never filled is empty, or after a crash holds zeros.
    let cases = match source.text.trim_start_matches(|c: char| c.is_whitespace() || c == '\0').chars().next() {
        Some('{') => xctool::read(source)?,
        // A report that was caught from standard output may follow other text.
        Some(first) if first == '<' || source.text.contains("<testsuite") => junit::read(source)?,
        Some(_) => None,
        None => return Err(cut_off(source, 0).into()),
    };
    Ok(cases.map(|cases| Report { digest: Sha256::digest(&source.text).as_chunks().0[0], written: None, cases }))
}

/// A file that may be a report.
#[derive(Clone, Debug)]
pub struct Found {
    /// Where it is.
    pub path: PathBuf,
    /// Whether it was named itself, and so has to be a report.
    pub named: bool,
}

impl Found {
    /// Its report, or `None` if it only lay in a folder and is something else.
    pub fn read(&self) -> Result<Option<Report>> {
        let mistake = |cause: &str, help: &str| Error::from(Mistake::new(cause).at(self.path.display()).help(help));
        let file = self.path.metadata().ok();
        if file.as_ref().is_some_and(|file| file.len() > MOST_BYTES) {
            return Err(mistake("this report is larger than 2 GiB", "have the tests write several, or less output"));
        }
        let source = files::read_text(&self.path)?;
        // Tests leave all sorts of JSON beside their reports.
        if !self.named && has_ending(&self.path, &JSON_ENDINGS) && !xctool::has_events(&source.text) {
            return Ok(None);
        }
        let written = file.and_then(|file| file.modified().ok()?.try_into().ok());
        match read(&source)? {
            None if self.named => Err(not_a_report(&source).into()),
            report => Ok(report.map(|report| Report { written, ..report })),
        }
    }
}

/// The files among `paths`, and those in the folders among them, each once and in a fixed order.
pub fn find(paths: &[PathBuf]) -> Result<Vec<Found>> {
    let (mut found, mut mistakes) = (Vec::new(), Vec::new());
    for path in paths {
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.depth() == 0 || entry.file_type().is_file() && may_be_report(entry.path()) => {
                    found.push(Found { named: entry.depth() == 0, path: entry.into_path() });
                }
                Ok(_) => {}
                // A dangling link or a loop of links hides no report.
                Err(error) if error.depth() > 0 && error.path().is_some_and(Path::is_symlink) => {}
                Err(error) => {
                    let place = error.path().unwrap_or(path).to_owned();
                    let cause = error.io_error().map_or(std::io::ErrorKind::Other, std::io::Error::kind);
                    if let Error::Input(failure) = files::failure("read", &place, &cause.into()) {
                        mistakes.extend(failure);
                    }
                }
            }
        }
    }
    Error::check(mistakes)?;
    Ok(found.into_iter().unique_by(|file| file.path.canonicalize().unwrap_or_else(|_| file.path.clone())).collect())
}

/// macOS archives hold a `._` file of attributes beside each real one.
fn may_be_report(path: &Path) -> bool {
    (has_ending(path, &ENDINGS) || has_ending(path, &JSON_ENDINGS))
        && !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"))
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

fn not_a_report(source: &Source) -> Mistake {
    Mistake::new("this is not a test report").at(&source.name).help("give JUnit XML or xctool's JSON stream")
}

fn cut_off(source: &Source, offset: usize) -> Mistake {
    source.mistake(source.line_at(offset), "this report is cut off").help("run its tests again, or leave it out")
}

/// A duration as producers write it: `1234.5`, or by their locale `1,234.5`, `1.234,5` or `0,5`.
fn seconds(text: &str) -> Option<f32> {
    let text = text.trim().trim_end_matches('s');
    let seconds: f32 = text.parse().ok().or_else(|| {
        let (whole, fraction) = text.rsplit_once(['.', ','])?;
        format!("{}.{fraction}", whole.replace(['.', ',', ' ', '\u{a0}', '\u{202f}', '\''], "")).parse().ok()
    })?;
    // Past a year, it is a clock's mistake.
    (0.0..3.2e7).contains(&seconds).then_some(seconds.abs())
}
