//! A plan's files are written as one set.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use itertools::Itertools;
use rigplan::output::{Consumer, Jenkinsfile, Json, MARK, write_all};
use rigplan::plan::Plan;
use rigplan::{Mistake, Result};

use crate::common::{Scratch, assert_says};
use crate::lab;

const NAMES: [&str; 4] = ["a", "b", "c", "d"];

/// Writes the plan's seed, or fails under the name `broken`.
struct Stamp(&'static str);

impl Consumer for Stamp {
    fn file_name(&self) -> &str {
        self.0
    }

    fn render(&self, plan: &Plan) -> Result<String> {
        (self.0 != "broken").ok_or(Mistake::new("out of ink"))?;
        Ok(format!("{MARK} {}\n", plan.inputs.seed).repeat(500))
    }
}

fn write(folder: &Path, names: &[&'static str], seed: u64, force: bool) -> Result<()> {
    let mut plan = Plan::default();
    plan.inputs.seed = seed;
    let stamps = names.iter().map(|name| Stamp(name)).collect_vec();
    write_all(&plan, &stamps.iter().map(|stamp| stamp as &dyn Consumer).collect_vec(), folder, force)
}

fn listing(scratch: &Scratch) -> Vec<String> {
    let entries = std::fs::read_dir(scratch.root()).unwrap().map(Result::unwrap);
    let plain = entries.inspect(|entry| assert!(!entry.file_type().unwrap().is_symlink()));
    plain.map(|entry| entry.file_name().into_string().unwrap()).sorted().collect()
}

#[track_caller]
fn assert_one_set(scratch: &Scratch) {
    let texts = NAMES.map(|name| scratch.read(name));
    assert!(texts.iter().all_equal() && texts[0].lines().count() == 500);
}

#[test]
fn only_its_own_files_are_replaced_unless_forced() {
    let scratch = Scratch::with(&[("Jenkinsfile", "sh 'rigplan plan'"), ("plan.json", "{}"), ("notes/mine", "kept")]);
    let write = |force| write_all(&lab::plan(1, 1, ""), &[&Json, &Jenkinsfile], scratch.root(), force);
    assert_says(
        &write(false).unwrap_err().to_string(),
        &["Jenkinsfile: rigplan did not write", "plan.json", "--force"],
    );
    assert_eq!(scratch.read("Jenkinsfile"), "sh 'rigplan plan'");
    write(true).unwrap();
    write(false).unwrap();
    assert_eq!(listing(&scratch), ["Jenkinsfile", "notes", "plan.json"]);
    assert_eq!(scratch.read("notes/mine"), "kept");
}

#[test]
fn a_failure_changes_nothing() {
    let scratch = Scratch::with(&[("folder/mine", "kept")]);
    write(scratch.root(), &NAMES, 1, false).unwrap();
    let too_long = "x".repeat(300).leak();
    for (name, phrase) in [
        ("broken", "out of ink"),
        ("folder", "not a file"),
        ("../e", "plain name"),
        ("a", "two"),
        (too_long, "cannot write"),
    ] {
        assert_says(&write(scratch.root(), &["a", "b", name], 2, true).unwrap_err().to_string(), &[phrase]);
        assert_one_set(&scratch);
        assert_eq!(listing(&scratch), ["a", "b", "c", "d", "folder"]);
    }
}

#[test]
fn writers_take_turns() {
    let scratch = Scratch::new();
    for round in 0..10 {
        std::thread::scope(|scope| {
            for writer in 0..4 {
                let folder = scratch.root();
                scope.spawn(move || write(folder, &NAMES, round * 4 + writer, false).unwrap());
            }
        });
        assert_one_set(&scratch);
    }
}

/// Starts itself again as the writer that it kills.
#[test]
#[cfg(unix)]
fn a_killed_writer_leaves_one_whole_set() {
    if let Some(folder) = std::env::var_os("ENDLESS_WRITER") {
        for seed in 0..100_000 {
            write(Path::new(&folder), &NAMES, seed, false).unwrap();
        }
        return;
    }
    let scratch = Scratch::with(&[("mine", "kept")]);
    for round in 0..60 {
        write(scratch.root(), &NAMES, u64::MAX, false).unwrap();
        assert_eq!(listing(&scratch), ["a", "b", "c", "d", "mine"]);
        let before = scratch.read("a");
        let mut writer = Command::new(std::env::current_exe().unwrap());
        writer.arg("a_killed_writer_leaves").env("ENDLESS_WRITER", scratch.root()).stdout(Stdio::null());
        let mut writer = writer.spawn().unwrap();
        // Every other round aims at the moment when the files are links.
        let ready = || match round % 2 {
            0 => scratch.path(NAMES[round / 2 % 4]).is_symlink(),
            _ => std::fs::read_to_string(scratch.path("a")).is_ok_and(|text| text != before),
        };
        while !ready() {
            assert!(writer.try_wait().unwrap().is_none());
        }
        std::thread::sleep(Duration::from_micros(round as u64 % 2 * round as u64 * 40));
        writer.kill().unwrap();
        writer.wait().unwrap();
        assert_one_set(&scratch);
    }
}
