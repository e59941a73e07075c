//! What to buy, what can be lent, and which failure would cost most. docs/gaps.md has the method.

mod basket;
mod offer;
mod promise;
mod risk;
mod shop;
mod trial;

use std::cmp::Reverse;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

pub use offer::{Item, Offer};
pub use risk::Failure;

use super::survey::Survey;
use crate::Result;
use crate::plan::Plan;
use crate::suite::Watcher;
use promise::Promise;
use shop::{Bundle, Shop};
use trial::{Outcome, Trials};

/// A bundle is listed only if it gains so much more than its parts do apart.
const SYNERGY: f64 = 1.25;

/// Advises on a plan. Set the fields that matter, and take the rest from [`Adviser::default`].
#[derive(Clone, Copy)]
pub struct Adviser<'a> {
    /// What can be bought, any number of times. Without a catalogue, the lab's own kinds of part.
    pub catalogue: Option<&'a [Offer]>,
    /// The most that a basket may cost. An offer without a price costs 1.
    pub budget: Option<f64>,
    /// How many purchases to list.
    pub top: usize,
    /// Hears of progress.
    pub watcher: &'a dyn Watcher,
}

impl Default for Adviser<'_> {
    fn default() -> Self {
        Adviser { catalogue: None, budget: None, top: 5, watcher: &() }
    }
}

/// What [`Adviser::advise`] finds.
#[derive(Clone, Debug, Serialize)]
pub struct Advice {
    /// The tuples that the plan covers.
    pub covered: u64,
    /// The tuples that planning afresh adds with no purchase. No gain includes them.
    pub replanning: u64,
    /// Alternatives, best first. Their gains do not add up.
    pub purchases: Vec<Purchase>,
    /// The best set of purchases within the budget, if there is a budget and anything within it gains.
    pub basket: Option<Purchase>,
    /// Purchases that gained in some trial, but less than plans differ by chance.
    pub uncertain: Vec<Purchase>,
    /// The ids of the parts that can be lent out at no loss, all at once.
    pub lend: Vec<String>,
    /// The parts whose failure would cost most, costliest first.
    pub failures: Vec<Failure>,
    /// Why some offers were passed over.
    pub warnings: Vec<String>,
}

/// Parts to buy together.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Purchase {
    /// One for each physical part.
    pub parts: Vec<Item>,
    /// The tuples that adding them and planning afresh can be relied on to add.
    pub gain: u64,
    /// What they added in trials, on average.
    pub mean_gain: u64,
    /// The most that they added in any trial.
    pub best_gain: u64,
    /// What they cost, if the catalogue says.
    pub price: Option<f64>,
}

impl Adviser<'_> {
    /// It fails if the inputs that the plan carries are damaged. The same plan gives the same advice.
    pub fn advise(&self, plan: &Plan) -> Result<Advice> {
        let space = &super::space_of(plan)?;
        let survey = &Survey::new(plan, space);
        let (trials, covered) = (&Trials::new(survey, self.watcher), survey.covered());
        let start = trials.start(survey);
        let offers = self.catalogue.map_or_else(|| Offer::own(&plan.inputs.inventory), <[_]>::to_vec);
        let (shop, warnings) = Shop::new(trials, offers);

        let is_affordable = |bundle: &Bundle| self.budget.is_none_or(|budget| shop.is_within(bundle, budget));
        let candidates = shop.candidates(&[], &start, is_affordable, |_, worth| worth);
        let tried = shop.try_all("Trying purchases", &[], &start, candidates.take(trials.allowance));
        let mut bundles = shortlist(&tried, &start, self.top);
        let basket = self.budget.and_then(|budget| basket::best(&shop, &start, &tried, budget));
        let listed = bundles.len();
        bundles.extend(basket);

        let (baseline, promises) = promise::make(&shop, &bundles, covered);
        // Chance can hide a small gain from every plan that is made afresh, but not from a trial that keeps the machines.
        let briefly = |bundle: &Bundle| match tried.get(bundle) {
            Some(outcome) if !trial::has_run_budget(&plan.inputs) => outcome.covered.saturating_sub(start.covered),
            _ => 0,
        };
        let purchase = |(bundle, Promise { gain, mean, best }): (&Bundle, Promise)| Purchase {
            parts: shop.items(bundle),
            gain,
            mean_gain: mean,
            best_gain: best.max(briefly(bundle)),
            price: shop.offers[bundle[0]].price.map(|_| shop.price(bundle)),
        };
        let mut purchases = bundles.iter().zip(promises).map(purchase).collect_vec();
        // A purchase that was listed for itself may turn out to beat the basket.
        let basket = self.budget.and_then(|_| purchases.iter().min_by_key(|it| Reverse(it.gain)).cloned());
        // A basket that promises nothing is still shown, among the uncertain purchases.
        if basket.as_ref().is_some_and(|basket| basket.gain > 0)
            || bundles[..listed].iter().any(|it| Some(it) == bundles.last())
        {
            purchases.truncate(listed);
        }
        purchases.retain(|purchase| purchase.best_gain > 0);
        purchases.sort_by_key(|purchase| (Reverse(purchase.gain), purchase.parts.len()));
        let (purchases, uncertain) = purchases.into_iter().partition(|purchase| purchase.gain > 0);
        Ok(Advice {
            covered,
            replanning: baseline - covered,
            purchases,
            basket: basket.filter(|basket| basket.gain > 0),
            uncertain,
            lend: risk::lendable(survey),
            failures: risk::costliest(trials, space, &start),
            warnings,
        })
    }
}

/// The best single parts, and the best bundles that gain more than their parts do apart.
fn shortlist(tried: &IndexMap<Bundle, Outcome>, start: &Outcome, top: usize) -> Vec<Bundle> {
    let gain = |bundle: &[usize]| tried.get(bundle).map_or(0, |outcome| outcome.covered.saturating_sub(start.covered));
    let has_synergy = |bundle: &&Bundle| {
        let apart = |at: usize| gain(&bundle[at..=at]) + gain(&[&bundle[..at], &bundle[at + 1..]].concat());
        let singly: u64 = bundle.chunks(1).map(gain).sum();
        gain(bundle) as f64 > SYNERGY * (0..bundle.len()).map(apart).fold(singly, u64::max) as f64
    };
    let ranked = tried.keys().filter(|bundle| gain(bundle) > 0).sorted_by_key(|bundle| Reverse(gain(bundle)));
    let (singles, mut bundles): (Vec<_>, Vec<_>) = ranked.partition(|bundle| bundle.len() == 1);
    bundles.retain(has_synergy);
    // Large bundles gain most, and would crowd out the rest: so each size gets its turn.
    let mut seen = IndexMap::<usize, usize>::new();
    let mut turn = |bundle: &Bundle| *seen.entry(bundle.len()).and_modify(|count| *count += 1).or_default();
    let bundles = bundles.into_iter().map(|it| (turn(it), it.len(), it)).sorted_by_key(|it| (it.0, it.1));
    singles.into_iter().interleave(bundles.map(|it| it.2)).take(top).cloned().collect()
}
