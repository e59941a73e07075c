//! The tests that fail most, flake most and take longest, and the files that go with failures.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::order::MOST_FILES;
use super::record::Merger;
use super::timing::Timing;
use super::{History, Verdict};

/// One test over many builds.
#[derive(Clone, Debug, Serialize)]
pub struct TestTrend {
    /// Its id.
    pub test: String,
    /// The builds in which it ran.
    pub builds: usize,
    /// Those in which it failed.
    pub failed: usize,
    /// Those in which it passed on a retry.
    pub retried: usize,
    /// Those in which it failed between two passes.
    pub flipped: usize,
    /// Its usual duration.
    pub seconds: Option<f64>,
    /// The latest build in which it failed.
    pub last_failed: Option<String>,
}

/// A file whose changes went with failures.
#[derive(Clone, Debug, Serialize)]
pub struct RiskyFile {
    /// Its path.
    pub file: String,
    /// The builds that changed it.
    pub changes: usize,
    /// Those in which a test began to fail.
    pub broke: usize,
    /// The test that did so most often.
    pub test: String,
}

/// What stands out in a history. Each list starts with its worst.
#[derive(Clone, Debug, Serialize)]
pub struct Trends {
    /// How many builds it has.
    pub builds: usize,
    /// How many tests ran in them.
    pub tests: usize,
    /// How many results they hold.
    pub results: usize,
    /// By builds with a failure.
    pub failing: Vec<TestTrend>,
    /// By retries and flips. One flip alone may be a fault that was fixed at once, and does not count.
    pub flaky: Vec<TestTrend>,
    /// By usual duration.
    pub slow: Vec<TestTrend>,
    /// By the share of their changes that broke something, allowing for how few those may be.
    pub risky_files: Vec<RiskyFile>,
}

#[derive(Clone, Copy, Default)]
struct Track {
    builds: u32,
    failed: u32,
    retried: u32,
    flipped: u32,
    last_failed: u32,
    /// A bit for each of its latest results, the newest lowest; set for a failure.
    latest: u8,
    timing: Timing,
}

/// The trends, with at most `most` entries in each list.
pub fn trends(history: &History, most: usize) -> Trends {
    let (tracks, broken) = follow(history);
    let worst = |measure: fn(&Track) -> f64| {
        let measured = tracks.iter().map(measure).enumerate().filter(|&(_, amount)| amount > 0.0);
        let by_name = |a: usize, b: usize| history.tests[a].id().cmp(history.tests[b].id());
        let worst =
            measured.k_smallest_by(most.min(tracks.len()), |a, b| b.1.total_cmp(&a.1).then_with(|| by_name(a.0, b.0)));
        worst.map(|(test, _)| describe(history, test, &tracks[test])).collect()
    };
    Trends {
        builds: history.builds.len(),
        tests: tracks.iter().filter(|track| track.builds > 0).count(),
        results: history.builds.iter().map(|build| build.size()).sum(),
        failing: worst(|track| track.failed.into()),
        flaky: worst(|track| (track.retried + if track.flipped > 1 { track.flipped } else { 0 }).into()),
        slow: worst(|track| track.timing.seconds().unwrap_or_default()),
        risky_files: risky_files(history, &broken, most),
    }
}

/// Each test's record, and for each build the tests that began to fail in it.
fn follow(history: &History) -> (Vec<Track>, Vec<Vec<usize>>) {
    let (mut tracks, mut merger) = (vec![Track::default(); history.tests.len()], Merger::new(&history.tests));
    let mut broken = vec![Vec::new(); history.builds.len()];
    for (number, build) in history.builds.iter().enumerate() {
        for &result in merger.merge(build) {
            let (track, failed) = (&mut tracks[result.test()], result.verdict() == Verdict::Failed);
            track.builds += 1;
            track.latest = track.latest << 1 | u8::from(failed);
            track.retried += u32::from(result.verdict() == Verdict::Flaky);
            track.flipped += u32::from(track.builds > 2 && track.latest & 0b111 == 0b010);
            track.timing.add(result);
            if failed {
                (track.failed, track.last_failed) = (track.failed + 1, number as u32);
                broken[number].extend((track.latest & 0b10 == 0).then_some(result.test()));
            }
        }
    }
    (tracks, broken)
}

fn describe(history: &History, test: usize, track: &Track) -> TestTrend {
    TestTrend {
        test: history.tests[test].id().to_owned(),
        builds: track.builds as usize,
        failed: track.failed as usize,
        retried: track.retried as usize,
        flipped: track.flipped as usize,
        seconds: track.timing.seconds().map(super::timing::rounded),
        last_failed: (track.failed > 0).then(|| history.builds[track.last_failed as usize].name.clone()),
    }
}

fn risky_files(history: &History, broken: &[Vec<usize>], most: usize) -> Vec<RiskyFile> {
    let mut changes = FxHashMap::<&str, Vec<usize>>::default();
    for (number, build) in history.builds.iter().enumerate().filter(|(_, build)| build.changed.len() <= MOST_FILES) {
        build.changed.iter().for_each(|file| changes.entry(file).or_default().push(number));
    }
    let broke = |builds: &[usize]| builds.iter().filter(|&&build| !broken[build].is_empty()).count();
    // In a large suite nearly every build breaks something, so what counts is breaking the same test.
    let mut counts = vec![0; history.tests.len()];
    let rated = changes.into_iter().filter_map(|(file, builds)| {
        let tests = builds.iter().flat_map(|&build| broken[build].iter().copied());
        tests.clone().for_each(|test| counts[test] += 1);
        let (times, test) = tests.clone().map(|test| (counts[test], test)).max()?;
        tests.for_each(|test| counts[test] = 0);
        Some((least_share(broke(&builds), builds.len()) + least_share(times, builds.len()), file, builds, test))
    });
    let worst = rated.sorted_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1))).take(most);
    let described = worst.map(|(_, file, builds, test)| {
        let (file, test) = (file.to_owned(), history.tests[test].id().to_owned());
        RiskyFile { file, changes: builds.len(), broke: broke(&builds), test }
    });
    described.collect()
}

/// The lower end of Wilson's interval at two standard deviations.
fn least_share(part: usize, whole: usize) -> f64 {
    let (part, whole) = (part as f64, whole as f64);
    (part + 2.0 - 2.0 * (part * (whole - part) / whole + 1.0).sqrt()) / (whole + 4.0)
}
