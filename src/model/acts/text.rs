//! The text format: sections such as `[Parameter]`, with one item a line.

use itertools::Itertools;

use super::expression;
use super::values::{Declaration, Type};
use crate::model::draft::Draft;
use crate::model::{Listing, Record, Value};
use crate::words::{self, fold};

#[derive(Clone, Copy, PartialEq)]
enum Section {
    System,
    Parameter,
    Relation,
    Constraint,
    TestSet,
    Ignored,
}

const SECTIONS: [(&str, Section); 6] = [
    ("System", Section::System),
    ("Parameter", Section::Parameter),
    ("Relation", Section::Relation),
    ("Constraint", Section::Constraint),
    ("Test Set", Section::TestSet),
    ("Misc", Section::Ignored),
];

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}

fn is_comment(line: &str) -> bool {
    line.starts_with("--") || line.starts_with('#')
}

fn items(text: &str) -> impl Iterator<Item = (usize, &str)> {
    lines(text).filter(|(_, line)| !is_comment(line))
}

fn section(title: &str) -> Option<Section> {
    let title = fold(title);
    SECTIONS.iter().find(|(name, _)| fold(name) == title.trim_end_matches('s')).map(|found| found.1)
}

/// The title of a line that opens a section.
fn title(line: &str) -> Option<&str> {
    line.strip_circumfix('[', ']').filter(|title| title.chars().all(|c| c.is_alphabetic() || " _-".contains(c)))
}

/// Whether `text` has a section of ACTS, or at least starts with an enum or boolean in its spelling.
pub fn is_text(text: &str) -> bool {
    let first = items(text).next().and_then(|(_, line)| line.split_once(':')).map(|(head, _)| fold(head));
    items(text).any(|(_, line)| title(line).and_then(section).is_some())
        || first.is_some_and(|head| head.ends_with("(enum)") || head.ends_with("(boolean)"))
}

pub fn read_rules(draft: &mut Draft) {
    for (number, line) in
        items(draft.text).filter(|(_, line)| title(line).and_then(section) != Some(Section::Constraint))
    {
        if draft.enter(number, line) {
            expression::read(draft, line);
        }
    }
}

pub fn read_text(draft: &mut Draft) {
    let mut current = Section::System;
    // Sections come in any order, so whatever names parameters waits until all are declared.
    let mut later = Vec::new();
    for (number, line) in lines(draft.text) {
        if !draft.enter(number, line) {
            return;
        }
        match (title(line), current) {
            // A row of the test set may start with a value such as `--verbose`.
            _ if is_comment(line) && current != Section::TestSet => {}
            (Some(title), _) => current = section(title).unwrap_or_else(|| unknown_section(draft, title)),
            (None, Section::System) => system(draft, line),
            (None, Section::Parameter) => parameter(draft, line),
            (None, Section::Ignored) => {}
            (None, _) => later.push((current, number, line)),
        }
    }
    if draft.model.software().is_empty() && !draft.has_mistakes() {
        draft.enter(1, "");
        draft.report("the model has no parameters", "under `[Parameter]`, add a line such as `Os (enum) : linux, mac`");
    }
    let mut tests = Vec::new();
    for (section, number, line) in later {
        if !draft.enter(number, line) {
            return;
        }
        match section {
            Section::Constraint => expression::read(draft, line),
            Section::Relation => _ = relation(draft, line),
            _ if is_comment(line) && !starts_with_value(draft, line) => {}
            _ => tests.push((number, line)),
        }
    }
    test_set(draft, &tests);
}

/// Reports it, and goes on as in the section that was probably meant.
fn unknown_section(draft: &mut Draft, title: &str) -> Section {
    let names = SECTIONS.map(|(name, _)| name);
    draft.report(format_args!("there is no section `[{title}]`"), words::suggest(title, names));
    words::nearest(title, names).and_then(section).unwrap_or(Section::Ignored)
}

fn system(draft: &mut Draft, line: &str) {
    match line.split_once(':').map(|(key, value)| (fold(key), value)) {
        Some((key, strength)) if key == "strength" => draft.model.strength = draft.strength(strength),
        Some((key, name)) if key == "name" => draft.model.name = name.trim().to_owned(),
        Some((key, _)) if ["(enum)", "(int)", "(boolean)"].iter().any(|kind| key.ends_with(kind)) => {
            draft.report("this parameter is outside its section", "put a line `[Parameter]` above it");
            parameter(draft, line);
        }
        _ if ["=>", "!=", "&&", "||"].iter().any(|sign| line.contains(sign))
            || !line.contains(':') && line.contains(['=', '<', '>']) =>
        {
            draft.report("this constraint is outside its section", "move it under `[Constraint]`")
        }
        None if draft.model.name.is_empty() => draft.model.name = line.to_owned(),
        _ => {}
    }
}

fn parameter(draft: &mut Draft, line: &str) {
    const HELP: &str = "write it as `Name (enum) : a, b`, with `enum`, `int` or `boolean`";
    let (head, values) = line.split_once(':').unwrap_or((line, ""));
    let typed = head.trim_end().strip_suffix(')').and_then(|head| head.rsplit_once('('));
    let Some((name, kind)) = typed.map(|(name, kind)| (name.trim(), kind.trim())) else {
        draft.spoil(head.split(['(', ' ']).next().unwrap_or(head));
        if line.contains('=') && !line.contains(':') {
            return draft
                .report("expected a parameter, but this looks like a constraint", "move it under `[Constraint]`");
        }
        return draft.report("expected a name, a type in parentheses, a colon and values", HELP);
    };
    let kind = match kind.to_ascii_lowercase().as_str() {
        "int" | "integer" | "number" => Type::Integer,
        "enum" => Type::Enum,
        "boolean" | "bool" => Type::Boolean,
        _ => {
            draft.spoil(name);
            let help = words::suggest(kind, ["enum", "int", "boolean"]);
            return draft.report(format_args!("there is no type `{kind}`"), help);
        }
    };
    let (valid, invalid) = match split(values.trim_end().trim_end_matches(';'), ';')[..] {
        _ if split(values, ',').into_iter().any(has_comment) => {
            draft.spoil(name);
            return draft.report("a comment needs a line of its own", "move it there, or put the value in quotes");
        }
        [valid] => (valid, ""),
        [valid, invalid] => (valid, invalid),
        _ => {
            draft.spoil(name);
            return draft.report("only one `;` may stand here, before the invalid values", "put commas between values");
        }
    };
    let (mut valid, mut base) = (list(valid), Vec::new());
    for value in &mut valid {
        if let Some(inner) = value.strip_circumfix('[', ']').filter(|inner| !inner.trim().is_empty()) {
            *value = unquoted(inner);
            base.push(*value);
        }
    }
    Declaration { name, kind, valid, invalid: list(invalid), base }.add_to(draft);
}

fn unquoted(text: &str) -> &str {
    text.trim().strip_circumfix('"', '"').unwrap_or(text).trim()
}

fn list(text: &str) -> Vec<&str> {
    split(text, ',').into_iter().filter(|item| !item.trim().is_empty()).map(unquoted).collect()
}

/// The pieces between the separators that no quoted value holds. A quote opens only at the start of a value, so
/// that `15", 17"` are two.
fn split(text: &str, separator: char) -> Vec<&str> {
    let (mut pieces, mut start, mut at) = (Vec::new(), 0, 0);
    loop {
        let quoted = text[at..].trim_start().strip_prefix('"').and_then(|rest| rest.split_once('"'));
        at = quoted.map_or(at, |(_, rest)| text.len() - rest.len());
        let Some(end) = text[at..].find([',', separator]).map(|length| at + length) else {
            pieces.push(&text[start..]);
            return pieces;
        };
        at = end + 1;
        if text[end..].starts_with(separator) {
            pieces.push(&text[start..end]);
            start = at;
        }
    }
}

fn has_comment(value: &str) -> bool {
    unquoted(value) == value.trim() && [" -- ", " // ", "\t-- "].iter().any(|mark| value.trim_end().contains(mark))
}

fn starts_with_value(draft: &Draft, line: &str) -> bool {
    let first = Value::Text(line.split(',').next().unwrap_or(line).trim().to_owned());
    draft.model.parameters.iter().any(|parameter| parameter.values.contains(&first))
}

fn relation(draft: &mut Draft, line: &str) -> Option<()> {
    let body = line.split_once(':').map_or(line, |(_, body)| body).trim();
    let items = body.strip_circumfix('(', ')').map(list).unwrap_or_default();
    let Some((strength, names)) = items.split_last() else {
        return draft.fail("expected parameters and a strength in parentheses", "write it as `R1 : (A, B, C, 3)`");
    };
    let strength = draft.strength(strength)?;
    let relation = draft.group(names, Some(strength))?;
    if relation.parameters.len() == draft.model.software().len() && relation.parameters[0] >= draft.model.hardware {
        draft.model.strength = draft.model.strength.max(Some(strength));
    }
    draft.model.relations.push(relation);
    Some(())
}

fn test_set(draft: &mut Draft, tests: &[(usize, &str)]) {
    let cells = |line: &str| split(line, ',').into_iter().map(|cell| unquoted(cell).to_owned()).collect_vec();
    let lines = tests.iter().map(|&(number, line)| Record { line: number, cells: cells(line) }).collect_vec();
    if draft.has_mistakes() || lines.is_empty() {
        return;
    }
    let width = lines[0].cells.len();
    for (line, (number, text)) in lines.iter().zip(tests) {
        if line.cells.iter().skip(width).any(|cell| !cell.is_empty()) && draft.enter(*number, text) {
            let cause = format!("this row has {} cells, but the test set's first line has {width}", line.cells.len());
            draft.report(cause, "give each row one cell for each column");
        }
    }
    match Listing::new(&draft.model, &draft.model.file, &lines) {
        Some(listing) => draft.model.test_set = listing,
        None => {
            draft.enter(tests[0].0, tests[0].1);
            let help = "start with the names of parameters, between commas; constraints go under `[Constraint]`";
            draft.report("this is neither a header nor a row of the test set", help);
        }
    }
}
