//! A scripted Jenkins pipeline that loops over the plan's data.
//!
//! Jenkins allows 250 items in a list, 65,535 bytes in a string and 64 KB of bytecode in a method.
//! So the plan travels as text, cut into short strings, in as many methods as it takes.

use itertools::Itertools;
use serde_json::json;

use super::{Lab, Rig};
use crate::output::Consumer;
use crate::output::template::{embedded, fill};
use crate::plan::Plan;
use crate::{Mistake, Result};

/// The JVM's own encoding can be half as long again as UTF-8.
const MOST_STRING_BYTES: usize = 40_000;
const STRINGS_PER_METHOD: usize = 100;

/// `Jenkinsfile`.
pub struct Jenkinsfile;

impl Consumer for Jenkinsfile {
    fn file_name(&self) -> &str {
        "Jenkinsfile"
    }

    fn render(&self, plan: &Plan) -> Result<String> {
        let lab = Lab::new(plan)?;
        if let Some(hook) = lab.hooks.iter().find(|hook| hook.command.len() > MOST_STRING_BYTES) {
            let cause = format!("the {} hook is longer than {MOST_STRING_BYTES} bytes", hook.name);
            return Err(Mistake::new(cause).help("move it to a script, and call that").into());
        }
        let header = ["run", "setup"].into_iter().chain(lab.software.iter().map(String::as_str)).join("|");
        let table = std::iter::once(header).chain(lab.machines.iter().map(block)).join("\n\n");
        let strings = cut(&table);
        let methods = strings.chunks(STRINGS_PER_METHOD).collect_vec();
        fill(&embedded!("Jenkinsfile.tera"), &json!({ "hooks": lab.hooks, "refusal": lab.refusal, "methods": methods }))
    }
}

/// A line for the machine, and one for each run.
fn block(rig: &Rig<'_>) -> String {
    let variables = rig.variables.iter().map(|(name, value)| format!("{name}={}", field(value)));
    let machine = [field(rig.name), field(&rig.label)].into_iter().chain(variables).join("|");
    std::iter::once(machine).chain(rig.runs.iter().map(|run| run.row(field))).join("\n")
}

/// The inverse of `fields` in the template.
fn field(text: &str) -> String {
    text.replace('%', "%25").replace('|', "%7C").replace('\n', "%0A")
}

/// Pieces that fit a string constant, cut between lines where that can be.
fn cut(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while text.len() > MOST_STRING_BYTES {
        let most = text.floor_char_boundary(MOST_STRING_BYTES);
        let piece;
        (piece, text) = text.split_at(text[..most].rfind('\n').map_or(most, |end| end + 1));
        pieces.push(piece);
    }
    pieces.push(text);
    pieces
}
