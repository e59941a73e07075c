//! `rigplan advise`.

use std::path::PathBuf;

use itertools::Itertools;

use super::{catalogue, read_plan};
use crate::Result;
use crate::cli::search::SearchFlags;
use crate::cli::settings::Settings;
use crate::cli::{Outcome, terminal};
use crate::inventory::Inventory;
use crate::plan::Plan;
use crate::plan::gaps::{Advice, Adviser, Item, Purchase};
use crate::suite::Effort;
use crate::words::{counted, first_few, grouped};

/// The most parts to lend that the text names.
const LISTED: usize = 20;

#[derive(clap::Args)]
#[group(id = "advise")]
pub struct Flags {
    /// The plan
    #[arg(value_name = "PLAN.json")]
    plan: PathBuf,
    /// What can be bought: sheets of parts with a `price` column [default: the lab's own kinds of part]
    #[arg(long, alias = "catalog", value_name = "DIR|FILE")]
    catalogue: Option<PathBuf>,
    /// Pick the best basket for this much money or, without prices, of this many parts
    #[arg(long, value_name = "AMOUNT", value_parser = catalogue::amount)]
    budget: Option<f64>,
    /// How many purchases to list
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..=100))]
    top: u8,
    /// Answer in JSON
    #[arg(long)]
    json: bool,
    /// How many cores to use; the result does not depend on it [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

pub fn run(flags: &Flags) -> Result<Outcome> {
    let plan = read_plan(&flags.plan)?;
    let offers = flags.catalogue.as_ref().map(|path| catalogue::read(path, &plan.inputs.inventory)).transpose()?;
    if flags.budget.is_some() && offers.iter().flatten().all(|offer| offer.price.is_none()) {
        terminal::note("There are no prices, so the budget counts parts.");
    }
    let (catalogue, budget, top) = (offers.as_deref(), flags.budget, flags.top.into());
    // Advice that is cut short promises nothing, so Ctrl-C just ends it, as it does a quick search.
    let search = SearchFlags { effort: Some(Effort::Quick), threads: flags.threads, ..SearchFlags::default() };
    let advice = search.run(&Settings::default(), |search| {
        Adviser { catalogue, budget, top, watcher: search.watcher }.advise(&plan)
    })?;
    advice.warnings.iter().for_each(terminal::warn);
    if flags.json { terminal::print_json(&advice) } else { terminal::print(text(&plan, &advice, budget)) }?;
    Ok(Outcome::Done)
}

fn text(plan: &Plan, advice: &Advice, budget: Option<f64>) -> String {
    let inventory = &plan.inputs.inventory;
    let mut lines =
        vec![format!("The plan covers {}.", counted(advice.covered, &format!("{}-way tuple", plan.strength)))];
    if advice.replanning > 0 {
        lines.push(format!("Planning afresh adds {} with no purchase.", grouped(advice.replanning)));
    }
    let mut section = |title: &str, purchases: &[Purchase], gain: fn(&Purchase) -> u64| {
        lines.extend((!purchases.is_empty()).then(|| format!("\n{title}:")));
        lines.extend(purchases.iter().flat_map(|purchase| purchase_lines(inventory, purchase, gain(purchase))));
    };
    section("Buy one of these, and plan again, to add so many tuples", &advice.purchases, |it| it.gain);
    section(&format!("The best basket for {}", budget.unwrap_or(0.0)), advice.basket.as_slice(), |it| it.gain);
    section("These may add up to so many, but plans differ by more than that by chance", &advice.uncertain, |it| {
        it.best_gain
    });
    if advice.purchases.is_empty() && advice.basket.is_none() && advice.uncertain.is_empty() {
        let scope = if budget.is_some() { " within the budget" } else { "" };
        lines.push(format!(
            "\nNo purchase{scope} was found that adds a tuple. `rigplan audit` says why any is missing."
        ));
    }
    lines.push(match advice.lend.len() {
        0 => "\nNo part is spare to be lent out.".into(),
        count => {
            format!("\n{} can be lent out at no loss: {}", counted(count, "part"), first_few(&advice.lend, LISTED))
        }
    });
    lines.push(match advice.failures.is_empty() {
        true => "\nNo part was found whose failure would cost a tuple.".into(),
        false => "\nThe costliest failures, in tuples lost after planning again:".into(),
    });
    lines.extend(advice.failures.iter().map(|it| format!("  {:>8}  {} {}", grouped(it.loss), it.kind, it.part)));
    lines.join("\n") + "\n"
}

fn purchase_lines(inventory: &Inventory, purchase: &Purchase, gain: u64) -> Vec<String> {
    let items = purchase.parts.iter().map(|item| described(inventory, item)).dedup_with_count();
    let items = items.map(|(count, item)| if count > 1 { format!("{count} x {item}") } else { item });
    let price = purchase.price.map(|price| match price > 0.0 {
        true => format!("for {price}: {:.2} tuples for each unit of money", gain as f64 / price),
        false => "for nothing".into(),
    });
    let line = |(at, text): (usize, String)| match at {
        0 => format!("  {:>8}  {text}", format!("+{}", grouped(gain))),
        _ => format!("  {:8}  with {text}", ""),
    };
    let usual =
        (purchase.mean_gain > gain + gain / 20).then(|| format!("usually about +{}", grouped(purchase.mean_gain)));
    let remarks = price.into_iter().chain(usual).map(|remark| format!("  {:8}  {remark}", ""));
    items.enumerate().map(line).chain(remarks).collect()
}

/// Such as `cpu like CPU-004 (Ryzen 5 3600): uarch=zen2`.
fn described(inventory: &Inventory, Item { kind, columns, like, .. }: &Item) -> String {
    let cell = |column: &str| columns.get(column).filter(|cell| !cell.is_empty());
    let model = cell("model").map(|model| format!(" ({model})")).unwrap_or_default();
    let values =
        inventory.attributes_of(kind).filter_map(|column| Some(format!(" {column}={}", cell(column)?))).join(",");
    let onboard = if cell("built_into").is_some() { "built-in " } else { "" };
    format!("{onboard}{kind} like {like}{model}{}{values}", if values.is_empty() { "" } else { ":" })
}
