//! The set of purchases that gains most within a budget.

use std::cmp::Reverse;

use indexmap::IndexMap;
use itertools::Itertools;

use super::shop::{Bundle, Shop};
use super::trial::Outcome;

const STAGE: &str = "Filling the basket";

/// The most offers in a basket. Each takes a few trials.
pub const MOST_BASKET: usize = 100;

type Tried = IndexMap<Bundle, Outcome>;

/// Tries every full basket if there are few, and else fills some greedily. `tried` has the first steps.
pub fn best(shop: &Shop, start: &Outcome, tried: &Tried, budget: f64) -> Option<Bundle> {
    let mut full = Vec::new();
    let mut baskets = match list_full(shop, budget, &mut Vec::new(), &mut full) {
        Some(()) => shop.try_all(STAGE, &[], start, full.into_iter()).into_iter().collect(),
        None => Vec::new(),
    };
    // The best gain for the money can leave too little for one purchase that outdoes all the small ones.
    let firsts = [best_step(shop, tried, start, true), best_step(shop, tried, start, false)];
    for (bundle, outcome) in firsts.into_iter().flatten().unique_by(|step| step.0) {
        baskets.push(fill(shop, (bundle.clone(), outcome.clone()), tried, budget));
    }
    let cheapest_best = |a: &(Bundle, Outcome), b: &(Bundle, Outcome)| {
        b.1.covered.cmp(&a.1.covered).then(shop.price(&a.0).total_cmp(&shop.price(&b.0)))
    };
    let (basket, outcome) = baskets.into_iter().min_by(cheapest_best)?;
    (outcome.covered > start.covered).then(|| trimmed(shop, start, basket, outcome.covered))
}

/// Lists the baskets that start with `basket` and have room for nothing more, unless there are too many to try.
fn list_full(shop: &Shop, budget: f64, basket: &mut Bundle, full: &mut Vec<Bundle>) -> Option<()> {
    let has_room = |basket: &[usize], offer: usize| shop.is_within(&[basket, &[offer]].concat(), budget);
    if shop.offers.is_empty() || !has_room(basket, 0) {
        full.push(basket.iter().copied().sorted().collect());
        return (full.len() <= 2 * shop.trials.allowance).then_some(());
    }
    // Offers go in from the dearest to the cheapest, so that every branch ends in a full basket.
    (basket.len() < MOST_BASKET).then_some(())?;
    for offer in 0..basket.last().map_or(shop.offers.len(), |last| last + 1) {
        if has_room(basket, offer) {
            basket.push(offer);
            list_full(shop, budget, basket, full)?;
            basket.pop();
        }
    }
    Some(())
}

fn per_price(shop: &Shop, bundle: &[usize], gain: f64) -> f64 {
    gain / shop.price(bundle).max(1e-6)
}

/// The trial that gains most over `from`, for its price or outright.
fn best_step<'a>(shop: &Shop, tried: &'a Tried, from: &Outcome, for_price: bool) -> Option<(&'a Bundle, &'a Outcome)> {
    let merit = |(bundle, outcome): (&Bundle, &Outcome)| {
        let gain = (outcome.covered - from.covered) as f64;
        if for_price { per_price(shop, bundle, gain) } else { gain }
    };
    tried.iter().filter(|it| it.1.covered > from.covered).min_by(|&a, &b| merit(b).total_cmp(&merit(a)))
}

/// Keeps adding what gains most for its price. The last step takes what gains most with the money that is left.
fn fill(shop: &Shop, (mut basket, mut outcome): (Bundle, Outcome), first: &Tried, budget: f64) -> (Bundle, Outcome) {
    let steps = (budget / shop.price(&basket).max(1e-6)).clamp(2.0, MOST_BASKET as f64) as usize;
    let width = (shop.trials.allowance / 2 / (steps - 1)).max(4);
    let mut leaders = first.iter().sorted_by_key(|it| Reverse(it.1.covered)).map(|it| it.0.clone()).collect_vec();
    let mut best = (basket.clone(), outcome.clone());
    loop {
        let is_allowed = |more: &Bundle| {
            basket.len() + more.len() <= MOST_BASKET && shop.is_within(&[&basket[..], more].concat(), budget)
        };
        let fresh = shop.candidates(&basket, &outcome, is_allowed, |bundle, worth| per_price(shop, bundle, worth));
        let known = leaders.iter().filter(|bundle| is_allowed(bundle)).take(width / 4).cloned();
        let tried = shop.try_all(STAGE, &basket, &outcome, known.chain(fresh).unique().take(width));
        let [Some(thrifty), Some(bold)] = [true, false].map(|it| best_step(shop, &tried, &outcome, it)) else {
            return best;
        };
        if bold.1.covered > best.1.covered {
            best = ([&basket[..], bold.0].concat(), bold.1.clone());
        }
        basket.extend(thrifty.0);
        outcome = thrifty.1.clone();
        leaders = tried.iter().sorted_by_key(|it| Reverse(it.1.covered)).map(|it| it.0.clone()).collect();
    }
}

/// `basket` without the offers that it can do without, the dearest first.
fn trimmed(shop: &Shop, start: &Outcome, mut basket: Bundle, covered: u64) -> Bundle {
    basket.sort_unstable();
    for at in (0..basket.len()).rev().take(shop.trials.allowance / 4) {
        let fewer = [&basket[..at], &basket[at + 1..]].concat();
        if !fewer.is_empty() && shop.trials.brief(&shop.stocked(&fewer), start).is_ok_and(|it| it.covered >= covered) {
            basket = fewer;
        }
    }
    basket
}
