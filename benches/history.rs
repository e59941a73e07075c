//! Benchmarks of results and history.
//!
//! `cargo bench --bench history -- [order] [shard] [suspects] [scale] [PLAN.json]...` runs those parts, or all.
//! Faults are planted in the plans given, or else in plans for the example lab.

mod common;
#[path = "../tests/history/plant.rs"]
mod plant;
#[path = "../tests/history/simulate.rs"]
mod simulate;

use std::fmt::Write;
use std::path::Path;
use std::time::Instant;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rigplan::files;
use rigplan::history::{self, Class};
use rigplan::plan::Plan;

const TRIALS: u64 = 300;

fn main() {
    let arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let (plans, parts): (Vec<_>, Vec<_>) = arguments.partition(|argument| argument.ends_with(".json"));
    let scratch = tempfile::tempdir().expect("there is a scratch folder");
    let wanted = |part: &str| parts.is_empty() || parts.iter().any(|wanted| wanted == part);
    if wanted("order") {
        order();
    }
    if wanted("shard") {
        shard();
    }
    if wanted("suspects") {
        suspects(if plans.is_empty() { example_plans(scratch.path()) } else { plans });
    }
    if wanted("scale") {
        scale(scratch.path());
    }
}

fn order() {
    println!("\nMean score of 10 histories of 300 tests and 200 builds\n");
    println!("| Kind | Decayed rate per second | rigplan | With changed files |\n|---|---|---|---|");
    for kind in simulate::KINDS {
        let histories = (100..110).map(|seed| simulate::history(kind, 300, 200, seed)).collect_vec();
        let mean = |score: fn(&history::History) -> f64| histories.iter().map(score).sum::<f64>() / 10.0;
        let blind = mean(|history| simulate::score(&simulate::without_files(history.clone())));
        println!("| {kind:?} | {:.3} | {blind:.3} | {:.3} |", mean(simulate::simple_rule), mean(simulate::score));
    }
}

fn shard() {
    println!("\nThe worst of 20 splits, over the proven bound\n");
    println!("| Durations | Classes | Workers | Gap | Seconds |\n|---|---|---|---|---|");
    let sizes = [(12, 5), (25, 10), (40, 12), (60, 25), (100, 30), (250, 100), (1000, 300), (10_000, 64)];
    for (spread, (classes, workers)) in [2.0_f64, 10.0, 300.0].into_iter().cartesian_product(sizes) {
        let (mut gap, mut seconds) = (0.0_f64, 0.0_f64);
        for seed in 0..20 {
            let mut random = Pcg64Mcg::seed_from_u64(seed);
            let class =
                |at: usize| Class { name: at.to_string(), seconds: spread.powf(random.random()), estimated: false };
            let (classes, start) = ((0..classes).map(class).collect_vec(), Instant::now());
            let split = history::shard(&classes, workers, &[]).expect("it splits");
            (gap, seconds) = (gap.max(split.slowest / split.bound - 1.0), seconds.max(start.elapsed().as_secs_f64()));
        }
        println!("| 1 to {spread} s | {classes} | {workers} | {:.2}% | {seconds:.2} |", gap * 100.0);
    }
}

fn example_plans(scratch: &Path) -> Vec<String> {
    let plan = |strength: usize| {
        let out = scratch.join(format!("strength-{strength}"));
        let mut command = common::rigplan();
        command.current_dir(env!("CARGO_MANIFEST_DIR")).args(["plan", "--strength", &strength.to_string(), "--out"]);
        assert!(common::measure(command.arg(&out)).succeeded, "the example lab has a plan");
        out.join("plan.json").display().to_string()
    };
    [2, 3, 4].map(plan).into()
}

fn suspects(plans: Vec<String>) {
    println!("\nTrials, of {TRIALS}, in which the planted faults come first\n");
    println!("| Strength | Runs | One fault | Two faults | One, 2% flaky | Two, 2% flaky |\n|---|---|---|---|---|---|");
    for path in plans {
        let plan = files::read_text(Path::new(&path)).and_then(|text| Plan::read(&text)).expect("it is a plan");
        let share = |(faults, flakiness)| format!("{:.1}%", 100.0 * plant::found(&plan, faults, flakiness, TRIALS));
        let shares = [(1, 0.0), (2, 0.0), (1, 0.02), (2, 0.02)].map(share).join(" | ");
        println!("| {} | {} | {shares} |", plan.strength, plan.runs().count());
    }
}

fn id(test: usize) -> (String, String) {
    (format!("com.example.part{}.Class{}", test / 2000, test / 20), format!("checks_case_{test}"))
}

/// Writes a build's report, in which one test in 200 fails, and its changed files.
fn write_build(folder: &Path, tests: usize, build: u64) {
    let (mut random, mut text) = (Pcg64Mcg::seed_from_u64(build), String::from("<testsuite>\n"));
    for test in 0..tests {
        let ((class, name), seconds) = (id(test), (test % 97 + 1) as f64 * random.random_range(0.009..0.011));
        let failure = if random.random_bool(0.005) { "<failure/>" } else { "" };
        let _ = writeln!(text, "<testcase classname='{class}' name='{name}' time='{seconds:.3}'>{failure}</testcase>");
    }
    let changed = (0..20).map(|_| format!("src/{}.c\n", random.random_range(0..300u32))).join("");
    std::fs::write(folder.join("report.xml"), text + "</testsuite>").expect("it is written");
    std::fs::write(folder.join("changed"), changed).expect("it is written");
}

fn scale(folder: &Path) {
    let run = |label: &str, line: &str| {
        let measured = common::measure(common::rigplan().current_dir(folder).args(line.split(' ')));
        assert!(measured.succeeded, "rigplan {line}");
        if !label.is_empty() {
            println!("| {label} | {:.2} | {:.0} |", measured.seconds, measured.peak_megabytes);
        }
    };
    println!("\n| Command | Seconds | Peak MB |\n|---|---|---|");
    write_build(folder, 1_000_000, 0);
    run("record 1,000,000 cases", "record --db million.db report.xml");
    for build in 0..=100 {
        write_build(folder, 100_000, build);
        let label = match build {
            0 => "record 100,000 cases, empty database",
            100 => "record 100,000 cases, 10 million stored",
            _ => "",
        };
        run(label, &format!("record --db lab.db --build {build} --changed changed report.xml"));
    }
    let tests = (0..100_000).map(id).map(|(class, name)| format!("{class}::{name}\n")).join("");
    std::fs::write(folder.join("tests"), tests).expect("it is written");
    for line in [
        "order --tests tests",
        "order --tests tests --changed changed --select 1000",
        "shard --tests tests --workers 64",
        "history",
        "history --prune --keep 50",
    ] {
        run(line, &format!("{line} --db lab.db"));
    }
}
