//! The format of Microsoft's PICT. Unlike PICT, this takes its three kinds of line in any order.

mod constraint;
mod parameter;
mod term;

use itertools::Itertools;

use super::draft::Draft;
use constraint::Statement;

pub(super) fn read(draft: &mut Draft) {
    let (mut statements, mut sub_models) = (Vec::new(), Vec::new());
    let mut open = Statement::default();
    let lines = (1..).zip(draft.text.lines().map(str::trim));
    for (number, line) in lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
        if !open.is_empty() || starts_constraint(line) {
            open.feed(number, line, &mut statements);
        } else if line.starts_with('{') && (line.contains('}') || !line.contains(':')) {
            sub_models.push((number, line));
        } else if !statements.is_empty() && !line.contains(':') {
            open.feed(number, line, &mut statements);
        } else if draft.enter(number, line) {
            parameter::read(draft, line);
        }
    }
    statements.extend([open].into_iter().filter(|open| !open.is_empty()));
    if draft.model.software().iter().all(|parameter| parameter.is_result) && !draft.has_mistakes() {
        draft.enter(1, "");
        draft.report("the model has no parameters", "add a line such as `Os: linux, mac`");
    }
    for (number, line) in sub_models {
        if draft.enter(number, line) {
            sub_model(draft, line);
        }
    }
    statements.iter().for_each(|statement| statement.read(draft));
}

/// `text` after the `word` that it starts with in any letter case, and after any space.
fn after<'t>(text: &'t str, word: &str) -> Option<&'t str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then(|| rest.trim_start())
}

/// Tells `IF [A] = 1` and `NOT (` from the parameters `If busy: wait` and `Notes: 1, 2`.
fn starts_constraint(line: &str) -> bool {
    let mut rest = line;
    while let Some(next) = ["(", "IF", "NOT"].iter().find_map(|word| after(rest, word)) {
        rest = next;
    }
    let is_call =
        ["IsNegative", "IsPositive"].iter().filter_map(|name| after(rest, name)).any(|rest| rest.starts_with('('));
    let is_miswritten =
        !line.contains(':') && (line.ends_with(';') && line.contains(['=', '<', '>']) || line.contains(" THEN "));
    rest.is_empty() || rest.starts_with('[') || is_call || is_miswritten
}

fn sub_model(draft: &mut Draft, line: &str) -> Option<()> {
    const HELP: &str = "write it as `{ A, B, C } @ 2`";
    let Some((members, rest)) = line[1..].split_once('}') else {
        return draft.fail("this sub-model has no `}`", HELP);
    };
    let strength = match rest.trim().strip_prefix('@') {
        Some(strength) => Some(draft.strength(strength)?),
        None if rest.trim().is_empty() => None,
        None => return draft.fail(format_args!("expected `@`, but found `{}`", rest.trim()), HELP),
    };
    let split = |separator| members.split(separator).map(str::trim).filter(|name| !name.is_empty()).collect_vec();
    let known = |names: &Vec<&str>| names.iter().all(|name| draft.find(name).is_some());
    let names = Some(split(',')).filter(known).unwrap_or_else(|| split(draft.options.spelling.separator));
    let sub_model = draft.group(&names, strength)?;
    draft.model.sub_models.push(sub_model);
    Some(())
}
