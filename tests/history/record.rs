use serde_json::json;

use crate::common::{Scratch, assert_says};
use crate::{junit, record};

#[test]
fn recording_twice_changes_no_byte() {
    let scratch = Scratch::with(&[("changed", "a.c\n"), ("in/coverage.xml", "<coverage/>"), ("in/data.json", "{")]);
    scratch.write("in/a.xml", junit(&["A::a 1", "A::a 1", "A::b 1 failure", "A::c 1 skipped", "A::d 1 flakyFailure"]));
    for flags in ["", "--build one --changed changed"] {
        let line = format!("record --db lab.db {flags} in in/a.xml");
        assert_says(&scratch.ok(&line), &["1 report: 2 passed, 1 failed, 1 skipped, 1 flaky"]);
        let before = std::fs::read(scratch.path("lab.db")).unwrap();
        assert_says(&scratch.ok(&line), &["nothing changed"]);
        assert!(before == std::fs::read(scratch.path("lab.db")).unwrap());
    }
}

#[test]
fn an_unnamed_folder_that_grows_stays_one_build() {
    let scratch = Scratch::new();
    for (file, case, builds) in [("a", "A::a 1", 1), ("b", "A::b 1", 1), ("a", "A::a 2", 2)] {
        scratch.write(&format!("in/{file}.xml"), junit(&[case]));
        scratch.ok("record --db lab.db in");
        assert_eq!(scratch.json("history --db lab.db --json")["builds"], builds);
    }
}

#[test]
fn an_unnamed_build_is_known_again_later_and_by_a_part() {
    let scratch = Scratch::new();
    for (file, given, builds) in
        [("in/a", "in", 1), ("in/b", "in", 1), ("c", "c.xml", 2), ("in/b", "in", 2), ("in/b", "in/b.xml", 2)]
    {
        scratch.write(&format!("{file}.xml"), junit(&[format!("A::{file} 1")]));
        scratch.ok(&format!("record --db lab.db {given}"));
        assert_eq!(scratch.json("history --db lab.db --json")["builds"], builds);
    }
}

#[test]
fn a_folder_hides_no_report_and_its_other_files_do_no_harm() {
    let scratch = Scratch::with(&[
        ("in/caught.xml", &format!("Running tests...\n{}", junit(&["A::a 1 failure"]))),
        ("in/._caught.xml", "\0\0"),
        ("in/empty.jsonl", ""),
        ("in/log.jsonl", "{\"event\": \"started\", \"result\": 1}\n{\"event\": \"sto"),
        ("in/libtest.json", "{\"event\": \"failed\"}"),
        ("in/notes.json", "[\"<testsuite>\"]"),
    ]);
    assert_says(&scratch.ok("record --db lab.db in"), &["1 report: 0 passed, 1 failed"]);
    assert_eq!(scratch.ok("order --db lab.db --tests in"), "A::a\n");
    for line in ["record --db lab.db", "order --db lab.db --tests"] {
        scratch.fails(&format!("{line} in/libtest.json"), 2, &["libtest.json: this is not a test report"]);
    }
    scratch.write("in/crashed.xml", [0; 512]);
    scratch.fails("record --db lab.db in", 2, &["crashed.xml:1: this report is cut off"]);
}

#[test]
fn bad_reports_are_all_named_and_none_is_stored() {
    let scratch = Scratch::with(&[
        ("cut.xml", "<testsuite>\n<testcase name='half'/>\n<testc"),
        ("empty.xml", ""),
        ("page.xml", "<html/>"),
    ]);
    scratch.fails(
        "record --db lab.db cut.xml empty.xml page.xml",
        2,
        &["cut.xml:3: this report is cut off", "empty.xml:1", "page.xml: this is not"],
    );
    scratch.fails("record --db lab.db absent", 2, &["absent: cannot read"]);
    assert!(!scratch.path("lab.db").exists());
    scratch.write("good.xml", junit(&["A::a 1"]));
    scratch.fails("record --db lab.db cut.xml good.xml", 2, &["cut.xml"]);
    assert_eq!(scratch.ok("order --db lab.db"), "A::a\n");
}

#[test]
fn the_order_of_recording_and_pruned_builds_leave_no_trace() {
    let (straight, shuffled) = (Scratch::new(), Scratch::new());
    let cases = |build: usize| {
        (build..8)
            .map(|test| {
                format!("C{test}::t {}{}", test + build, if (test + build).is_multiple_of(3) { " failure" } else { "" })
            })
            .collect::<Vec<_>>()
    };
    (2..6).for_each(|build| record(&straight, build, &cases(build), ""));
    [5, 0, 3, 4, 1, 3, 2].into_iter().for_each(|build| record(&shuffled, build, &cases(build), ""));
    assert_eq!(shuffled.ok("history --db lab.db --prune --keep 1 --keep-since @2"), "Deleted 2 builds.\n");
    for scratch in [&straight, &shuffled] {
        scratch.write("tests", "C0::t\nC2::t\nC3::t\nC6::t\nC7::t\n");
    }
    for line in ["order --tests tests --json", "shard --workers 2 --tests tests", "history --json"] {
        assert_eq!(straight.ok(&format!("{line} --db lab.db")), shuffled.ok(&format!("{line} --db lab.db")));
    }
    shuffled.fails("history --db lab.db --prune", 2, &["--keep"]);
}

#[test]
fn times_are_read_in_their_usual_spellings() {
    let scratch = Scratch::with(&[("a.xml", &junit(&["A::a 1"])), ("rigplan.toml", "db = 'lab.db'")]);
    for at in [
        "2027-01-05",
        "2027-01-05T00:00:00Z",
        "2027-01-05 01:00:00 +0100",
        "2027-01-05 00:00",
        "1799107200",
        "20270105",
    ] {
        assert_eq!(scratch.run(&format!("record --build b --at '{at}' a.xml")).stderr, "");
    }
    assert_says(
        &scratch.run("record --build b --at 2027-01-06 a.xml").stderr,
        &["keeps the time", "2027-01-05T00:00:00Z"],
    );
    scratch.fails("record --at 05/01/2027 a.xml", 2, &["expected a time"]);
}

#[test]
fn two_at_once_both_land() {
    let scratch = Scratch::new();
    std::thread::scope(|scope| {
        for class in ["A", "B", "C"] {
            scratch.write(&format!("{class}.xml"), junit(&[format!("{class}::a 1"), "Shared::a 1".into()]));
            let scratch = &scratch;
            scope.spawn(move || scratch.ok(&format!("record --db lab.db --build b {class}.xml")));
        }
    });
    let history = scratch.json("history --db lab.db --json");
    assert_eq!(json!([history["builds"], history["tests"], history["results"]]), json!([1, 4, 6]));
}
