//! Test reports, and the lists of tests and files that go with them.

mod junit;
mod lists;
mod xctool;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::history::Case;
use crate::{Error, Mistake, Result, Source, files};
pub use lists::{changed_files, tests};

/// The largest report.
pub const MOST_BYTES: u64 = 2 << 30;

/// The endings of the files that are read from a folder.
const EXTENSIONS: [&str; 5] = ["xml", "json-stream", "jsonl", "ndjson", "json"];

/// A report, read to its end.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// Tells it from every other report.
    pub digest: [u8; 16],
    /// Its test cases.
    pub cases: Vec<Case>,
}

/// Reads JUnit XML or xctool's JSON stream. Gives `None` for a text of another kind.
pub fn read(source: &Source) -> Result<Option<Report>> {
    let cases = match source.text.trim_start().chars().next() {
        Some('<') => junit::read(source)?,
        Some('{') => xctool::read(source)?,
        Some(_) => None,
        None => return Err(cut_off(source, 0).into()),
    };
    Ok(cases.map(|cases| Report { digest: Sha256::digest(&source.text).as_chunks().0[0], cases }))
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
        if self.path.metadata().is_ok_and(|file| file.len() > MOST_BYTES) {
            return Err(mistake("this report is larger than 2 GiB", "have the tests write several, or less output"));
        }
        let source = files::read_text(&self.path)?;
        let is_json = self.path.extension().is_some_and(|ending| ending == "json");
        match read(&source) {
            // Tests leave all sorts of JSON beside their reports.
            Err(_) if !self.named && is_json && !source.text.contains("\"event\"") => Ok(None),
            Ok(None) if self.named => {
                Err(mistake("this is not a test report", "give JUnit XML or xctool's JSON stream"))
            }
            report => report,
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

fn may_be_report(path: &Path) -> bool {
    path.extension().is_some_and(|ending| EXTENSIONS.iter().any(|known| ending.eq_ignore_ascii_case(known)))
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
