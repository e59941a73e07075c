//! xctool's JSON stream: one event a line.

use serde::Deserialize;
use serde_json::Value;

use super::{cut_off, seconds};
use crate::history::{Case, Test, Verdict};
use crate::{Mistake, Source};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Event {
    event: String,
    target_name: String,
    class_name: String,
    method_name: Option<String>,
    test: String,
    /// A number, or one in a string.
    total_duration: Value,
    succeeded: Option<bool>,
    result: String,
}

impl Event {
    fn case(&self, target: &str) -> Case {
        let class = if target.is_empty() { self.class_name.clone() } else { format!("{target}/{}", self.class_name) };
        let verdict = match (self.result.as_str(), self.succeeded) {
            ("skipped", _) => Verdict::Skipped,
            ("failure" | "error", _) | (_, Some(false)) => Verdict::Failed,
            _ => Verdict::Passed,
        };
        let seconds = self.total_duration.as_str().map_or_else(|| seconds(&self.total_duration.to_string()), seconds);
        Case { test: Test::new(&class, self.method_name.as_deref().unwrap_or(&self.test)), verdict, seconds }
    }
}

/// Whether the text names any event of xctool's. Many logs have an `event` of another kind.
pub fn has_events(text: &str) -> bool {
    ["\"begin-ocunit\"", "\"begin-test", "\"end-test"].iter().any(|event| text.contains(event))
}

/// The cases of a stream, or `None` for JSON of another kind.
pub fn read(source: &Source) -> Result<Option<Vec<Case>>, Mistake> {
    let (mut cases, mut target) = (Vec::new(), String::new());
    let (is_stream, mut in_test, mut open_suites) = (has_events(&source.text), false, 0);
    let mut events = serde_json::Deserializer::from_str(&source.text).into_iter::<Event>();
    while let Some(event) = events.next() {
        let event = match event {
            Err(error) if error.is_eof() => return Err(cut_off(source, events.byte_offset())),
            _ if !is_stream => return Ok(None),
            Ok(event) => event,
            Err(error) => {
                return Err(source.mistake(error.line(), format_args!("this is not an xctool event: {error}")));
            }
        };
        match event.event.as_str() {
            "begin-ocunit" => target = event.target_name,
            "begin-test-suite" => open_suites += 1,
            "end-test-suite" => open_suites -= 1,
            "begin-test" => in_test = true,
            "end-test" if event.class_name.trim().is_empty() => {
                return Err(source.mistake(source.line_at(events.byte_offset()), "this test has no `className`"));
            }
            "end-test" => {
                cases.push(event.case(&target));
                in_test = false;
            }
            _ => {}
        }
    }
    if in_test || open_suites > 0 { Err(cut_off(source, source.text.trim_end().len())) } else { Ok(Some(cases)) }
}
