//! Recording results, and what is learned from them.

#[path = "../common/mod.rs"]
mod common;
mod order;
mod plant;
mod record;
mod reports;
mod shard;
mod simulate;
mod status;
mod suspects;
mod trends;

use std::time::{Duration, UNIX_EPOCH};

use common::Scratch;

/// A JUnit report. Each case is `class::name seconds`, then `failure`, `skipped` or another child if it has one.
fn junit<T: AsRef<str>>(cases: &[T]) -> String {
    let case = |case: &T| {
        let words: Vec<_> = case.as_ref().split(' ').collect();
        let (class, name) = words[0].split_once("::").unwrap();
        let child = words.get(2).map(|child| format!("<{child}/>")).unwrap_or_default();
        format!("<testcase classname='{class}' name='{name}' time='{}'>{child}</testcase>\n", words[1])
    };
    format!("<testsuite name='suite'>\n{}</testsuite>\n", cases.iter().map(case).collect::<String>())
}

/// Writes a report that dates from this second.
fn write_at(scratch: &Scratch, path: &str, second: u64, cases: &[&str]) {
    scratch.write(path, junit(cases));
    let file = std::fs::File::options().write(true).open(scratch.path(path)).unwrap();
    file.set_modified(UNIX_EPOCH + Duration::from_secs(second)).unwrap();
}

/// Records these cases in `lab.db` as the build of this number, which is also its place in time.
fn record<T: AsRef<str>>(scratch: &Scratch, build: usize, cases: &[T], flags: &str) {
    scratch.write("report.xml", junit(cases));
    scratch.ok(&format!("record --db lab.db --build b{build} --at @{build} {flags} report.xml"));
}
