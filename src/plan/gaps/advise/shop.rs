//! Finds the purchases that are worth a trial, and tries them.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;

use super::offer::{Item, Offer};
use super::trial::{Outcome, Trials};
use crate::inventory::Part;
use crate::plan::allocate::Workshop;
use crate::plan::gaps::fresh_ids;
use crate::plan::space::Space;
use crate::plan::{Inputs, bound};

/// The random machines from which bundles are drawn.
const SAMPLES: usize = 20_000;

/// The most offers in a bundle, unless no smaller one gains.
const SMALL_BUNDLE: usize = 3;

/// Positions of offers in rising order, each as often as it is bought.
pub type Bundle = Vec<usize>;

pub struct Shop<'a> {
    pub trials: &'a Trials<'a>,
    /// Cheapest first, and no two alike.
    pub offers: Vec<Offer>,
}

impl<'a> Shop<'a> {
    /// Also gives the reason for each offer with which the lab cannot be planned.
    pub fn new(trials: &'a Trials<'a>, offers: Vec<Offer>) -> (Shop<'a>, Vec<String>) {
        let offers = offers.into_iter().filter(|offer| !offer.parts.is_empty());
        let offers = offers.sorted_by(|a, b| a.cost().total_cmp(&b.cost())).unique_by(Offer::likeness).collect();
        let (mut shop, mut warnings) = (Shop { trials, offers }, Vec::new());
        let all = (0..shop.offers.len()).collect_vec();
        if Space::new(&shop.stocked(&all)).is_err() {
            let mut faults =
                trials.each("Checking offers", &all, |&offer| Space::new(&shop.stocked(&[offer])).err()).into_iter();
            shop.offers.retain(|offer| {
                let fault = faults.next().flatten();
                fault.map(|fault| warnings.push(format!("{} is passed over: {fault}", offer.parts[0].id))).is_none()
            });
        }
        (shop, warnings)
    }

    pub fn price(&self, bundle: &[usize]) -> f64 {
        // Sums of decimal fractions are not exact.
        (bundle.iter().map(|&offer| self.offers[offer].cost()).sum::<f64>() * 1e6).round() / 1e6
    }

    pub fn is_within(&self, bundle: &[usize], budget: f64) -> bool {
        self.price(bundle) <= budget
    }

    /// The plan's inputs, with these offers appended to its parts.
    pub fn stocked(&self, bought: &[usize]) -> Inputs {
        let mut inputs = self.trials.inputs.clone();
        self.deliver(bought).for_each(|(_, _, part)| inputs.inventory.add(part));
        inputs
    }

    pub fn items(&self, bought: &[usize]) -> Vec<Item> {
        self.deliver(bought).map(|(_, like, part)| Item::new(&self.trials.inputs.inventory, &part, like)).collect()
    }

    /// Each new part, after the position of its purchase and the part that it copies.
    fn deliver(&self, bought: &[usize]) -> impl Iterator<Item = (usize, &Part, Part)> {
        let mut ids = fresh_ids(&self.trials.inputs.inventory);
        bought.iter().enumerate().flat_map(move |(at, &offer)| {
            let offer = &self.offers[offer];
            offer.parts.iter().zip(offer.deliver(&mut ids)).map(move |(like, part)| (at, like, part))
        })
    }

    /// Purchases to try on top of `bought`, which led to `from`: single offers and bundles by turns, each in the order
    /// in which `rank` puts the worth that it adds by itself. That leaves out what the parts that it frees could add.
    pub fn candidates<A: Fn(&Bundle) -> bool, R: Fn(&Bundle, f64) -> f64>(
        &self,
        bought: &[usize],
        from: &Outcome,
        is_allowed: A,
        rank: R,
    ) -> impl Iterator<Item = Bundle> + use<A, R> {
        let worths = self.estimates(bought, from).into_iter().filter(|(bundle, _)| is_allowed(bundle));
        let worths = worths.filter(|(bundle, worth)| bundle.len() == 1 || *worth > 0.0).collect_vec();
        let smallest = worths.iter().filter(|it| it.1 > 0.0).map(|it| it.0.len()).min().unwrap_or(0);
        let ranked = worths.into_iter().map(|(bundle, worth)| (rank(&bundle, worth), bundle));
        let ranked = ranked.filter(|it| it.1.len() <= SMALL_BUNDLE.max(smallest + 2));
        let mut counts = BTreeMap::<usize, usize>::new();
        // Single offers get four turns for each one of a size of bundle.
        let mut turn =
            |size: usize| *counts.entry(size).and_modify(|it| *it += if size == 1 { 1 } else { 4 }).or_default();
        let turns = ranked.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, it)| (turn(it.len()), it));
        turns.sorted_by_key(|it| it.0).map(|it| it.1).collect_vec().into_iter()
    }

    /// Every single offer and the bundles that random machines take, with the worth of the best such machine.
    /// Nothing, if no purchase can add a tuple.
    fn estimates(&self, bought: &[usize], from: &Outcome) -> BTreeMap<Bundle, f64> {
        let inputs = self.trials.inputs;
        let slots = Space::new(inputs).map(|space| space.lab.slots).unwrap_or_default();
        let copies = |offer: usize| slots.iter().filter(|slot| slot.kind == self.offers[offer].parts[0].kind).count();
        let for_sale = (0..self.offers.len()).flat_map(|offer| std::iter::repeat_n(offer, copies(offer)));
        let all = bought.iter().copied().chain(for_sale).collect_vec();
        let (stocked, mut worths) = (self.stocked(&all), BTreeMap::new());
        worths.extend((0..self.offers.len()).map(|offer| (vec![offer], f64::MIN)));
        // All offers together may pass a limit of size that each alone keeps.
        let Ok(space) = &Space::new(&stocked) else { return worths };
        if from.covered == bound::ceilings(space).possible && !super::trial::has_run_budget(inputs) {
            return BTreeMap::new();
        }
        let rows = self.deliver(&all).map(|(at, ..)| (at >= bought.len()).then_some(at)).collect_vec();
        let purchase = |unit: usize| rows[space.lab.units[unit].part.checked_sub(inputs.inventory.parts.len())?];
        let for_sale = (0..space.lab.units.len()).map(|unit| purchase(unit).is_some()).collect_vec();
        let builds = from.builds(space);
        let may_add = inputs.options.max_machines.is_none_or(|most| builds.len() < most);
        let tries = if bought.is_empty() { SAMPLES } else { SAMPLES / 4 };
        for (units, worth) in Workshop::with(space, &builds, |workshop| workshop.shop(&for_sale, tries, may_add)) {
            let bundle = units.into_iter().filter_map(purchase).unique().map(|at| all[at]).sorted().collect_vec();
            worths.entry(bundle).and_modify(|best| *best = best.max(worth)).or_insert(worth);
        }
        worths.remove(&Vec::new());
        worths
    }

    /// The outcome of a brief trial of each bundle on top of `bought`, which led to `from`.
    pub fn try_all(
        &self,
        stage: &str,
        bought: &[usize],
        from: &Outcome,
        bundles: impl Iterator<Item = Bundle>,
    ) -> IndexMap<Bundle, Outcome> {
        let bundles = bundles.unique().collect_vec();
        let outcomes =
            self.trials.each(stage, &bundles, |it| self.trials.brief(&self.stocked(&[bought, it].concat()), from));
        bundles.into_iter().zip(outcomes).filter_map(|(bundle, outcome)| Some((bundle, outcome.ok()?))).collect()
    }
}
