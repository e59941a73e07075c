//! Columns and cells that are read as the rules say, but were probably meant otherwise.

use itertools::Itertools;

use super::{Inventory, is_among};
use crate::Mistake;
use crate::words::{first_few, fold};

/// Columns of an asset register. Each value would count as one more thing to test.
const BOOKKEEPING: [&str; 14] = [
    "serial",
    "serialnumber",
    "serialno",
    "sn",
    "assettag",
    "mac",
    "macaddress",
    "price",
    "cost",
    "purchased",
    "purchasedate",
    "warranty",
    "owner",
    "description",
];

/// A warning for each, but for the `ignored` columns.
pub fn doubts(inventory: &Inventory, ignored: &[String]) -> Vec<Mistake> {
    let attributes = inventory.attributes().filter(|(kind, column)| !is_among(ignored, kind, column)).collect_vec();
    let mut doubts = unmarked_demands(inventory, &attributes);
    let columns = attributes.iter().map(|(_, column)| column).unique();
    let records = columns.filter(|column| BOOKKEEPING.contains(&fold(column).as_str())).collect_vec();
    if !records.is_empty() {
        let mistake =
            Mistake::new(format_args!("plans will try to cover each value of: {}", records.iter().format(", ")));
        doubts.push(
            mistake.help(format_args!("if that is not meant, put in rigplan.toml: ignore_columns = {records:?}")),
        );
    }
    doubts.extend(strangers(inventory));
    doubts
}

/// Attributes named after one of another kind, such as a board's `cpu_socket`, where nothing asks about that one.
fn unmarked_demands(inventory: &Inventory, attributes: &[(&str, &str)]) -> Vec<Mistake> {
    let demands = inventory.demands();
    let is_asked =
        |kind: &str, column: &str| demands.iter().any(|it| it.other_kind == kind && it.other_column == column);
    let open = attributes.iter().filter(|(kind, column)| !is_asked(kind, column)).collect_vec();
    let names = open.iter().map(|(kind, column)| fold(kind) + &fold(column)).collect_vec();
    let doubt = |&&(kind, column): &&(&str, &str)| {
        let folded = fold(column);
        let ((other, attribute), _) =
            open.iter().zip(&names).find(|(it, name)| it.0 != kind && folded.ends_with(*name))?;
        let mistake = Mistake::new(format_args!("the column `{column}` is an attribute, and does not limit what fits"));
        Some(mistake.at(kind).help(format_args!("did you mean `accepts_{other}_{attribute}`?")))
    };
    open.iter().filter_map(doubt).collect()
}

/// Ids under `seen_with` that no part has.
fn strangers(inventory: &Inventory) -> Option<Mistake> {
    let mut named = inventory.parts.iter().flat_map(|part| &part.seen_with).peekable();
    let positions = named.peek().map(|_| inventory.positions())?;
    let ids = named.filter(|id| !positions.contains_key(&id.to_ascii_uppercase())).unique().collect_vec();
    let mistake = Mistake::new(format_args!("`seen_with` lists ids that no part has: {}", first_few(&ids, 8)));
    (!ids.is_empty()).then(|| mistake.help("correct them, with `|` between two ids"))
}
