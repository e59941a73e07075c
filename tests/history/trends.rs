use serde_json::json;

use crate::common::{Scratch, assert_says};
use crate::record;

#[test]
fn it_names_failing_flaky_and_slow_tests_and_risky_files() {
    let scratch = Scratch::new();
    for build in 0..10 {
        let case = |name: &str, child: &str, when: bool| format!("A::{name} 1{}", if when { child } else { "" });
        let risky = build % 3 == 1;
        scratch.write("changed", if risky { "notes.md\nrisky.c" } else { "notes.md" });
        let cases = [
            case("flips", " failure", risky),
            case("broken", " failure", build > 3),
            case("retries", " flakyFailure", build < 5),
            "A::slow 90".into(),
        ];
        record(&scratch, build, &cases, "--changed changed");
    }
    let trends = scratch.json("history --db lab.db --json");
    let names = |list: &str| {
        trends[list].as_array().unwrap().iter().map(|entry| entry["test"].as_str().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!([names("failing"), names("flaky")], [["A::broken", "A::flips"], ["A::retries", "A::flips"]]);
    assert_eq!(names("slow")[0], "A::slow");
    assert_eq!(trends["risky_files"][0], json!({"file": "risky.c", "changes": 3, "broke": 3, "test": "A::flips"}));
    assert_says(
        &scratch.ok("history --db lab.db"),
        &["10 builds, 4 tests, 40 results", "6 of 10", "90.0 s", "risky.c"],
    );
    assert_says(&scratch.ok("history --db lab.db --last 2"), &["2 builds", "2 of 2"]);
}
