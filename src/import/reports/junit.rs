//! JUnit XML, from any producer. The totals on suites are often wrong, so only cases count.

use std::borrow::Cow;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{cut_off, seconds};
use crate::history::{Case, HOOK_CLASS, Test, Verdict};
use crate::{Mistake, Source};

/// The deepest nesting of elements.
const MOST_DEPTH: usize = 200;
/// The most bytes of a suite path, which every case without a class repeats.
const MOST_PATH: usize = 4096;

/// What an open element has to undo when it ends.
enum Open {
    /// With the length that the suite path had before it.
    Suite(usize),
    /// With its position among the cases.
    Case(usize),
    Other,
}

#[derive(Default)]
struct Walk {
    cases: Vec<Case>,
    open: Vec<Open>,
    path: String,
}

/// The cases of a report, or `None` for XML of another kind.
pub fn read(source: &Source) -> Result<Option<Vec<Case>>, Mistake> {
    let mut reader = Reader::from_str(&source.text);
    // Tests print anything, and not every producer escapes it.
    reader.config_mut().allow_dangling_amp = true;
    let (mut walk, mut has_root) = (Walk::default(), false);
    loop {
        let start = reader.buffer_position() as usize;
        let here = |cause: String| source.mistake(source.line_at(start), cause);
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) if !has_root && !is_root(&tag) => return Ok(None),
            Ok(Event::Start(tag)) => walk.enter(&tag).map_err(here)?,
            Ok(Event::Empty(tag)) => walk.enter(&tag).map(|()| walk.leave()).map_err(here)?,
            Ok(Event::End(_)) => walk.leave(),
            Ok(Event::Eof) if has_root && walk.open.is_empty() => return Ok(Some(walk.cases)),
            // Every syntax error of this reader is some markup that the input ends in.
            Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_)) => return Err(cut_off(source, start)),
            Ok(_) => continue,
            Err(error) => {
                return Err(here(format!("this is not well-formed XML: {error}")).help("write the report again"));
            }
        }
        has_root = true;
    }
}

fn is_root(tag: &BytesStart) -> bool {
    matches!(tag.local_name().into_inner(), "testsuites" | "testsuite" | "testcase" | "testrun")
}

/// The values of these attributes; empty for one that is absent.
fn attributes<'a, const N: usize>(tag: &'a BytesStart, names: [&str; N]) -> Result<[Cow<'a, str>; N], String> {
    let mut values = [const { Cow::Borrowed("") }; N];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(|error| format!("this is not well-formed XML: {error}"))?;
        if let Some(at) = names.iter().position(|&name| name == attribute.key.0) {
            values[at] = attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or(attribute.value);
        }
    }
    Ok(values)
}

impl Walk {
    fn enter(&mut self, tag: &BytesStart) -> Result<(), String> {
        if self.open.len() == MOST_DEPTH {
            return Err(format!("elements are nested more than {MOST_DEPTH} deep"));
        }
        let opened = match (tag.local_name().into_inner(), self.open.last()) {
            ("testsuite", _) => self.suite(tag)?,
            ("testcase", _) => self.case(tag)?,
            (child, Some(&Open::Case(case))) => {
                let case = &mut self.cases[case];
                case.verdict = match (case.verdict, child) {
                    (_, "failure" | "error") | (Verdict::Failed, _) => Verdict::Failed,
                    (_, "skipped") => Verdict::Skipped,
                    (Verdict::Passed, "flakyFailure" | "flakyError") => Verdict::Flaky,
                    (verdict, _) => verdict,
                };
                Open::Other
            }
            // A suite that could not be set up has no case to blame. Like a hook, it never reports a pass.
            ("failure" | "error", Some(Open::Suite(_))) => {
                let test = Test::new(HOOK_CLASS, format!("suite {}", self.path).as_str());
                self.cases.push(Case { test, verdict: Verdict::Failed, seconds: None });
                Open::Other
            }
            _ => Open::Other,
        };
        self.open.push(opened);
        Ok(())
    }

    fn leave(&mut self) {
        if let Some(Open::Suite(length)) = self.open.pop() {
            self.path.truncate(length);
        }
    }

    fn suite(&mut self, tag: &BytesStart) -> Result<Open, String> {
        let ([name], length) = (attributes(tag, ["name"])?, self.path.len());
        if length > 0 && !name.trim().is_empty() {
            self.path.push('/');
        }
        self.path.push_str(name.trim());
        (self.path.len() <= MOST_PATH).ok_or(format!("the names of these suites take more than {MOST_PATH} bytes"))?;
        Ok(Open::Suite(length))
    }

    fn case(&mut self, tag: &BytesStart) -> Result<Open, String> {
        let [class, name, time, status, result] = attributes(tag, ["classname", "name", "time", "status", "result"])?;
        let test = Test::new(if class.trim().is_empty() { &self.path } else { &class }, &name);
        if test.id().is_empty() {
            return Err("this test case has no name".into());
        }
        let verdict = match (&*status, &*result) {
            ("fail" | "failed" | "error", _) => Verdict::Failed,
            ("notrun" | "disabled" | "skipped", _) | (_, "skipped" | "suppressed") => Verdict::Skipped,
            _ => Verdict::Passed,
        };
        self.cases.push(Case { test, verdict, seconds: seconds(&time) });
        Ok(Open::Case(self.cases.len() - 1))
    }
}
