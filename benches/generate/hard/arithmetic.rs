//! Arithmetic over ranges of 100 values.

use itertools::Itertools;
use rand::RngExt;

use super::{Random, Text, lines};

/// Percentages that add up to a whole.
pub fn shares(count: usize) -> Text {
    let mut text = Text::default();
    let shares = text.integers("share", count, 0..=99);
    text.require(format!("{} = 100", shares.join(" + ")));
    text
}

/// A square whose rows and columns all have the same sum.
pub fn grid(side: usize) -> Text {
    let mut text = Text::default();
    for line in lines(&text.integers("cell", side * side, 0..=99)) {
        text.require(format!("{} = {}", line.iter().join(" + "), 50 * side));
    }
    text
}

/// Amounts of items that draw on several budgets, and must reach a total.
pub fn budgets(random: &mut Random, items: usize, budgets: usize) -> Text {
    let mut text = Text::default();
    let amounts = text.integers("amount", items, 0..=99);
    for _ in 0..budgets {
        let prices: Vec<usize> = (0..items).map(|_| random.random_range(1..=20)).collect();
        let cost = prices.iter().zip(&amounts).map(|(price, amount)| format!("{price} * {amount}")).join(" + ");
        text.require(format!("{cost} <= {}", 30 * prices.iter().sum::<usize>()));
    }
    text.require(format!("{} >= {}", amounts.join(" + "), 20 * items));
    text
}

/// Thresholds in rising order.
pub fn chain(count: usize) -> Text {
    let mut text = Text::default();
    for [lower, higher] in text.integers("threshold", count, 0..=99).array_windows() {
        text.require(format!("{lower} < {higher}"));
    }
    text
}

/// A matrix that is reshaped, and a pool of workers that must hold it.
pub fn products() -> Text {
    over_hundreds(
        &["rows", "columns", "height", "width", "workers", "batch"],
        &["rows * columns = height * width", "workers * batch >= rows * columns", "workers * height <= 40 * batch"],
    )
}

/// Data in blocks, spread over disks.
pub fn division() -> Text {
    over_hundreds(
        &["size", "block", "blocks", "offset", "disks", "stripe"],
        &[
            "(size + block - 1) / block <= blocks",
            "offset % block < stripe",
            "stripe % disks = 0",
            "size / disks >= offset / stripe",
        ],
    )
}

fn over_hundreds(names: &[&str], constraints: &[&str]) -> Text {
    let mut text = Text::default();
    names.iter().for_each(|name| text.declare(name, "int", 1..=100));
    constraints.iter().for_each(|&constraint| text.require(constraint));
    text
}
