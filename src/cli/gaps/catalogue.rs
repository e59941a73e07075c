//! Reads a catalogue: sheets of parts like an inventory's, with a `price` column.

use std::path::Path;

use itertools::Itertools;

use crate::cli::terminal;
use crate::import::{Batch, set_cell};
use crate::inventory::{Inventory, Part};
use crate::plan::gaps::Offer;
use crate::words::{first_few, fold, suggest};
use crate::{Error, Mistake, Result};

/// The most products. All of them join the lab at once while bundles are sought.
const MOST_OFFERS: usize = 5_000;

/// The offers at `path`, in the kinds and columns of the `lab`.
pub fn read(path: &Path, lab: &Inventory) -> Result<Vec<Offer>> {
    let (mut catalogue, mut batch) = (Inventory { kinds: lab.kinds.clone(), ..Inventory::default() }, Batch::default());
    batch.add_path(path);
    batch.update(&mut catalogue, false)?.iter().for_each(terminal::warn);
    let at = |mistake: Mistake| mistake.at(path.display());
    let strange = catalogue.kinds.keys().filter(|kind| !lab.kinds.contains_key(*kind));
    let mut mistakes = Vec::from_iter(strange.map(|kind| {
        let help =
            format!("name the sheet after its kind, or add a `kind` column; {}", suggest(kind, lab.kinds.keys()));
        at(Mistake::new(format_args!("the lab has no kind `{kind}`")).help(help))
    }));
    let is_own = |kind: &str, column: &str| lab.kinds.get(kind).is_none_or(|own| own.iter().any(|it| it == column));
    let extra = catalogue.columns().filter(|&(kind, column)| !is_own(kind, column)).map(|(_, column)| column).unique();
    let (prices, unused): (Vec<_>, Vec<_>) = extra.partition(|column| is_price(column));
    if !unused.is_empty() {
        let names = first_few(&unused, 12);
        terminal::warn(format_args!(
            "{}: the lab's parts lack these columns, so they count for nothing: {names}",
            path.display()
        ));
    }

    let products = catalogue.parts.iter().filter(|part| part.built_into.is_empty() && part.status.is_available());
    let products = products.collect_vec();
    if !(1..=MOST_OFFERS).contains(&products.len()) {
        let cause =
            format!("a catalogue has from 1 to {MOST_OFFERS} available products, and this has {}", products.len());
        return Err(at(Mistake::new(cause)).into());
    }
    let guests = catalogue.parts.iter().into_group_map_by(|part| part.built_into.to_ascii_uppercase());
    let mut offers = Vec::new();
    for product in products {
        let mut parts = vec![product.clone()];
        for next in 0.. {
            let Some(host) = parts.get(next) else { break };
            parts.extend(guests.get(&host.id.to_ascii_uppercase()).into_iter().flatten().copied().cloned());
        }
        parts.iter_mut().for_each(|part| part.columns.retain(|column, _| is_own(&part.kind, column)));
        match (!prices.is_empty()).then(|| price(product, &prices)).transpose() {
            Ok(price) => offers.push(Offer { parts, price }),
            Err(mistake) => mistakes.push(at(mistake)),
        }
    }
    Error::check(mistakes).map(|()| offers)
}

/// Whether a heading is `price`, `Price (EUR)`, `unit cost` or the like.
fn is_price(column: &str) -> bool {
    let name = fold(column);
    ["price", "cost"].iter().any(|word| name.trim_start_matches("unit").starts_with(word))
}

fn price(product: &Part, columns: &[&str]) -> Result<f64, Mistake> {
    let id = &product.id;
    let cell = columns.iter().map(|column| product.cell(column)).filter(|cell| !cell.is_empty()).exactly_one();
    let cell =
        cell.map_err(|_| Mistake::new(format_args!("{id} needs one price")).help("fill it in, or delete the row"))?;
    amount(cell).map_err(|help| Mistake::new(format_args!("the price of {id}, `{cell}`, is no amount")).help(help))
}

/// An amount of money as people write it, with or without its currency. Else, what to write.
pub fn amount(text: &str) -> Result<f64, String> {
    let (mut part, digits) =
        (Part::new("", ""), text.trim_matches(|c: char| !c.is_ascii_digit() && !"-−.,".contains(c)));
    // Prices have no three decimals, so `1.299` may well be thousands; and `2k` is not 2.
    let has_thousands = digits.split_once('.').is_some_and(|(units, rest)| !units.starts_with('0') && rest.len() == 3);
    if has_thousands || text.rsplit(|c: char| !c.is_alphabetic()).any(|word| ["k", "K", "m", "M"].contains(&word)) {
        return Err("write it out in full, with two decimals or none".into());
    }
    set_cell(&mut part, "price", digits).map_err(|_| "leave out the thousands mark, and write two decimals or none")?;
    let number = part.cell("price").parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number.ok_or_else(|| "write a number, 0 or more, such as 129.90".into())
}
