use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rigplan::history::{Class, Split, shard};
use serde_json::json;

use crate::common::{Scratch, assert_says};
use crate::record;

fn classes(target: &str, seconds: &[f64]) -> Vec<Class> {
    seconds
        .iter()
        .enumerate()
        .map(|(at, &seconds)| Class { name: format!("{target}/C{at}"), seconds, estimated: false })
        .collect()
}

/// The least time of the slowest worker, by trying every assignment.
fn optimum(seconds: &[f64], loads: &mut Vec<f64>) -> f64 {
    let Some((first, rest)) = seconds.split_first() else { return loads.iter().copied().fold(0.0, f64::max) };
    let mut best = f64::MAX;
    for worker in 0..loads.len().min(1 + loads.iter().filter(|&&load| load > 0.0).count()) {
        loads[worker] += first;
        best = best.min(optimum(rest, loads));
        loads[worker] -= first;
    }
    best
}

#[track_caller]
fn assert_near(split: &Split, best: f64) {
    assert!(
        split.bound <= best + 1e-6 && best <= split.slowest + 1e-6 && split.slowest <= best * 1.005,
        "{best}: {split:?}"
    );
}

#[test]
fn small_splits_match_the_optimum_also_across_sets() {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    for _ in 0..150 {
        let workers = random.random_range(2..7u32) as usize;
        let [a, b] = [(); 2].map(|()| {
            (0..random.random_range(1..9u32)).map(|_| f64::from(random.random_range(5..40u32))).collect_vec()
        });
        let best = |seconds: &[f64], workers: usize| optimum(seconds, &mut vec![0.0; workers]);
        assert_near(&shard(&classes("A", &a), workers, &[]).unwrap(), best(&a, workers));
        let all = [classes("A", &a), classes("B", &b)].concat();
        let split = shard(&all, workers, &[vec!["A".into()], vec!["B".into()]]).unwrap();
        assert_near(
            &split,
            (1..workers).map(|share| best(&a, share).max(best(&b, workers - share))).fold(f64::MAX, f64::min),
        );
        assert_eq!(split.shards.len(), workers);
        assert!(
            split
                .shards
                .iter()
                .flat_map(|shard| &shard.classes)
                .sorted()
                .eq(all.iter().map(|class| &class.name).sorted())
        );
    }
}

#[test]
fn a_perfect_split_that_was_shuffled_is_nearly_found() {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    for (workers, pieces) in [(5, 3), (12, 3), (30, 3), (100, 3), (8, 4), (40, 5), (200, 20)] {
        let seconds = (0..workers).flat_map(|_| {
            let weights = (0..pieces).map(|_| random.random_range(1.0..2.0)).collect_vec();
            weights.iter().map(|weight| 600.0 * weight / weights.iter().sum::<f64>()).collect_vec()
        });
        let split = shard(&classes("A", &seconds.collect_vec()), workers, &[]).unwrap();
        assert!(split.slowest <= 603.0 && split.bound <= 600.001, "{workers} by {pieces}: {}", split.slowest);
    }
    // Longest-first is at its worst on these.
    for workers in [3, 10, 50, 200] {
        let seconds = (workers..2 * workers).flat_map(|size| [size, size]).chain([workers]).map(|size| size as f64);
        assert_near(&shard(&classes("A", &seconds.collect_vec()), workers, &[]).unwrap(), 3.0 * workers as f64);
    }
}

#[test]
fn durations_are_robust_and_follow_the_current_tests() {
    let scratch = Scratch::with(&[("tests", "App/A::a\nApp/A::added\nApp/New::a\nKit/B::a\nKit/Whole\n")]);
    for (build, case) in ["App/A::a 10", "App/A::a 900", "App/A::a 10", "App/A::a 0 failure", "App/A::a 0 skipped"]
        .into_iter()
        .enumerate()
    {
        record(
            &scratch,
            build,
            &[case, "App/A::deleted 10", "Kit/B::a 100", "Kit/Gone::a 100", "Kit/Whole::a 2", "Kit/Whole::b 3"],
            "",
        );
    }
    let split = scratch.json("shard --db lab.db --workers 2 --tests tests --json");
    let expected = json!([
        {"set": "", "seconds": 100.0, "classes": ["Kit/B"]},
        {"set": "", "seconds": 35.0, "classes": ["App/A", "App/New", "Kit/Whole"]},
    ]);
    assert_eq!(
        [&split["shards"], &split["limiting"], &split["estimated"]],
        [&expected, &json!(["Kit/B"]), &json!(["App/New"])]
    );
    let line = "shard --db lab.db --workers 2 --tests tests --set App --set App,Kit";
    assert_eq!(scratch.ok(&format!("{line} --worker 1")), "App/A\nApp/New\n");
    assert_eq!(
        scratch.ok(&format!("{line} --worker 1 --format xcodebuild")),
        "-only-testing:App/A -only-testing:App/New\n"
    );
    assert_says(&scratch.run(line).stderr, &["lower bound 135.0 s", "imbalance"]);
    scratch.fails(
        "shard --db lab.db --workers 1 --set Ap --set Kit",
        2,
        &["2 sets over 1 worker", "did you mean `App`"],
    );
}

#[test]
fn without_history_tests_are_counted_and_it_is_called_a_guess() {
    let scratch = Scratch::with(&[("tests", "m.A::a\nm.A::b[x::y]\nm.B::a\nm.C's::a\n")]);
    let output = scratch.run("shard --db lab.db --workers 2 --tests tests --format xcodebuild");
    assert_eq!(output.stdout, "-only-testing:m/A\n-only-testing:m/B '-only-testing:m/C'\\''s'\n");
    assert_says(&output.stderr, &["guess"]);
}
