//! A line such as `File system: FAT, NTFS (10), ReFS | Resilient, ~none, <Other>`.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::model::draft::Draft;
use crate::model::limits::MOST_VALUES;
use crate::model::{Cell, Parameter, Value};

/// One value as declared.
struct Entry {
    name: String,
    aliases: IndexSet<String>,
    weight: u32,
    is_negative: bool,
}

pub(super) fn read(draft: &mut Draft, line: &str) -> Option<()> {
    let spelling = draft.options.spelling;
    let Some((head, values)) = line.split_once(':').or_else(|| line.split_once(spelling.separator)) else {
        draft.spoil(line);
        let help = "write a parameter as `Os: linux, mac`; an ACTS model needs a line `[Parameter]`";
        return draft.fail("expected a name, a colon and values", help);
    };
    if line.starts_with("//") {
        return draft.fail("this is no comment in a PICT model", "start it with `#`");
    } else if !line.contains(':') {
        draft.warn(format_args!("there is no colon, so `{head}` is the name"), "keep a parameter on one line");
    }
    let own_strength = head.split_once('@').and_then(|(name, strength)| Some((name, strength.trim().parse().ok()?)));
    let (name, strength) = own_strength.unwrap_or((head, 0));
    let name = name.trim();

    // A value that is listed twice is one value that is wanted twice as often.
    let mut entries: IndexMap<(bool, String), Entry, FxBuildHasher> = IndexMap::default();
    let keeps_empty = !spelling.separator.is_whitespace() && !values.trim().is_empty();
    for text in values.split(spelling.separator).map(str::trim).filter(|text| keeps_empty || !text.is_empty()) {
        for entry in entries_of(draft, text)? {
            let twin = entries.get(&(entry.is_negative, entry.name.clone()));
            if twin.is_some_and(|twin| twin.weight != entry.weight && text.ends_with(')')) {
                let cause = format!("`{text}` repeats `{}`, as a number in parentheses is a weight", entry.name);
                draft.warn(cause, "to make it a value of its own, leave out the parentheses");
            } else if text.contains(" # ") {
                draft.warn(format_args!("`{text}` is one value"), "put a comment on a line of its own");
            }
            let merge = |first: &mut Entry| {
                first.weight = first.weight.saturating_add(entry.weight);
                first.aliases.extend(entry.aliases.iter().cloned());
            };
            entries.entry((entry.is_negative, entry.name.clone())).and_modify(merge).or_insert(entry);
        }
        if entries.len() > MOST_VALUES {
            break;
        }
    }
    if entries.contains_key(&(false, String::new())) {
        draft.warn(format_args!("one value of `{name}` is empty"), "remove the extra separator, unless that is meant");
    }
    let entries = entries.into_values().sorted_by_key(|entry| entry.is_negative).collect_vec();
    draft.declare(Parameter {
        negative_mark: Some(spelling.negative),
        strength: Some(strength).filter(|&strength| strength > 0),
        is_result: name.starts_with('$'),
        ..parameter(name, entries)
    })
}

fn parameter(name: &str, entries: Vec<Entry>) -> Parameter {
    // A number whose spelling would change, such as `007`, stays text.
    let integer =
        |entry: &Entry| entry.name.parse().ok().map(Value::Integer).filter(|value| value.to_string() == entry.name);
    let integers: Option<_> = entries.iter().map(integer).collect();
    let values = integers.unwrap_or_else(|| entries.iter().map(|entry| Value::Text(entry.name.clone())).collect());
    let is_weighted = entries.iter().any(|entry| entry.weight != 1);
    Parameter {
        negatives: entries.iter().filter(|entry| entry.is_negative).count(),
        weights: entries.iter().map(|entry| entry.weight).filter(|_| is_weighted).collect(),
        aliases: (0..=Cell::MAX)
            .zip(entries)
            .map(|(at, entry)| (at, Vec::from_iter(entry.aliases)))
            .filter(|(_, names)| !names.is_empty())
            .collect(),
        ..Parameter::new(name, values)
    }
}

/// The values that `text` stands for: its own, or all those of the parameter that it refers to.
fn entries_of(draft: &mut Draft, text: &str) -> Option<Vec<Entry>> {
    if let Some(other) = text.strip_circumfix('<', '>').and_then(|name| draft.find(name)) {
        let other = &draft.model.parameters[other];
        let entries = (0..).zip(other.texts()).map(|(at, name): (Cell, _)| Entry {
            name,
            aliases: other.aliases.get(&at).into_iter().flatten().cloned().collect(),
            weight: other.weights.get(usize::from(at)).copied().unwrap_or(1),
            is_negative: other.is_negative(at),
        });
        let entries = entries.collect_vec();
        // References to references can multiply a short text.
        let names = entries.iter().flat_map(|entry| entry.aliases.iter().chain([&entry.name]));
        return draft.spend(names.map(|name| name.len() + size_of::<Entry>()).sum()).and(Some(entries));
    }
    let spelling = draft.options.spelling;
    let (text, weight) = weighted(text).unwrap_or((text, 1));
    let mut names = text.split(spelling.alias).map(str::trim);
    let first = names.next().unwrap_or_default();
    let negative = first.strip_prefix(spelling.negative);
    let name = negative.unwrap_or(first).trim().to_owned();
    Some(vec![Entry { name, aliases: names.map(str::to_owned).collect(), weight, is_negative: negative.is_some() }])
}

/// Parentheses that hold no number from 1 up are part of the value.
fn weighted(text: &str) -> Option<(&str, u32)> {
    let (value, weight) = text.strip_suffix(')')?.rsplit_once('(')?;
    let weight = weight.trim().parse::<f64>().ok().filter(|weight| weight.is_finite() && *weight >= 1.0)?;
    Some((value.trim(), weight as u32))
}
