//! Turns trials into gains that can be relied on.
//!
//! A new part's id and a new seed each send the planner's search another way, so that its result varies a little.
//! Each purchase is planned afresh a few times, and its promise leaves room for that variation.

use itertools::Itertools;

use super::shop::{Bundle, Shop};

/// The share of a promise that planning again must deliver.
const DELIVERED: f64 = 0.95;

/// How many standard deviations below the mean of its trials a plan may come out, and still deliver.
const DEVIATIONS: f64 = 3.5;

const FEW_TRIALS: usize = 3;

pub struct Promise {
    pub gain: u64,
    /// What the trials gained on average, and at most.
    pub mean: u64,
    pub best: u64,
}

/// What the lab covers with no purchase, which is at least `covered`, and a promise beyond that for each bundle.
pub fn make(shop: &Shop, bundles: &[Bundle], covered: u64) -> (u64, Vec<Promise>) {
    let (trials, nothing) = (shop.trials, Bundle::new());
    if bundles.is_empty() {
        return (covered, Vec::new());
    }
    let jobs = std::iter::once(&nothing).chain(bundles).cartesian_product(1..=trials.repeats).collect_vec();
    let plan = |&(bundle, repeat): &(&Bundle, u64)| trials.afresh(&shop.stocked(bundle), repeat).unwrap_or(0);
    let results = trials.each("Planning with the best purchases", &jobs, plan);
    let groups = results.chunks(trials.repeats as usize).collect_vec();
    let baseline = groups[0].iter().copied().min().unwrap_or(0).max(covered);
    let pooled = groups.iter().map(|group| variance(group)).sum::<f64>() / groups.len() as f64;
    let promise = |group: &&[u64]| {
        let (least, best) = group.iter().copied().minmax().into_option().unwrap_or_default();
        // The variance of very few trials says little, and would shuffle the ranking.
        let spread = if group.len() > FEW_TRIALS { pooled.max(variance(group)) } else { pooled }.sqrt();
        let usual = mean(group) - baseline as f64;
        let safe = (usual - DEVIATIONS * spread) / DELIVERED;
        Promise {
            gain: least.saturating_sub(baseline).min(safe as u64),
            mean: usual as u64,
            best: best.saturating_sub(baseline),
        }
    };
    (baseline, groups[1..].iter().map(promise).collect())
}

fn mean(results: &[u64]) -> f64 {
    results.iter().sum::<u64>() as f64 / results.len() as f64
}

fn variance(results: &[u64]) -> f64 {
    let offsets = results.iter().map(|&result| result as f64 - mean(results));
    offsets.map(|offset| offset * offset).sum::<f64>() / (results.len() - 1) as f64
}
