use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rigplan::Source;
use rigplan::import::reports;

use crate::common::assert_says;

const JUNIT: &str = r#"<?xml version="1.0"?>
<testsuites name="ignored"><testsuite name="outer" tests="99" failures="0">
  <testsuite name="inner"><testcase classname="" name="a" time="1,234.5"><failure/><failure/></testcase></testsuite>
  <testcase name="a" time="0,5"><error>x &lt; y & z</error><rerunError/></testcase>
  <testcase classname="C" name="retried"><flakyError><system-out><![CDATA[<failure/>]]></system-out></flakyError></testcase>
  <testcase classname="C" name="both" time="-1"><skipped/><failure/></testcase>
  <testcase classname="C" name="disabled" status="notrun" time="NaN"/>
  <testcase classname="C" name="skipped" status="run" result="skipped"/>
  <testcase classname=" Č " name="a &amp; b&#10;c" time="2"><properties><error/></properties></testcase>
</testsuite></testsuites>"#;

const XCTOOL: &str = r#"{"event":"begin-ocunit","targetName":"App"}
{"event":"begin-test"}
{"event":"end-test","className":"A","test":"-[A one]","methodName":"one","totalDuration":0.5,"succeeded":false}
{"event":"begin-ocunit","targetName":"Kit"}
{"event":"end-test","className":"A","test":"1","totalDuration":"2"}
"#;

fn cases(text: &str) -> Vec<String> {
    let report = reports::read(&Source::new("report", text)).unwrap().unwrap();
    report.cases.iter().map(|case| format!("{} {:?} {:?}", case.test.id(), case.verdict, case.seconds)).collect()
}

#[test]
fn each_junit_case_counts_once() {
    let expected = [
        "outer/inner::a Failed Some(1234.5)",
        "outer::a Failed Some(0.5)",
        "C::retried Flaky None",
        "C::both Failed None",
        "C::disabled Skipped None",
        "C::skipped Skipped None",
        "Č::a & b c Passed Some(2.0)",
    ];
    assert_eq!(cases(JUNIT), expected);
}

#[test]
fn a_failure_needs_no_case_and_no_child() {
    let report = "<testsuite name='S'><error/><testcase name='a' status='failed'/></testsuite>";
    assert_eq!(cases(report), ["rigplan::suite S Failed None", "S::a Failed None"]);
}

#[test]
fn xctool_tests_belong_to_the_target_before_them() {
    assert_eq!(cases(XCTOOL), ["App/A::one Failed Some(0.5)", "Kit/A::1 Passed Some(2.0)"]);
}

#[test]
fn a_report_that_is_cut_anywhere_is_refused() {
    let in_a_test = XCTOOL.find("begin-test").unwrap()..XCTOOL.find("false}").unwrap();
    let cuts = JUNIT.char_indices().map(|(at, _)| &JUNIT[..at]).chain(in_a_test.map(|at| &XCTOOL[..at]));
    for text in cuts {
        assert_says(&reports::read(&Source::new("report", text)).unwrap_err().to_string(), &["report:", "cut off"]);
    }
}

#[test]
fn deep_nesting_is_refused() {
    assert_says(
        &reports::read(&Source::new("r", "<testsuite>".repeat(100_000))).unwrap_err().to_string(),
        &["200 deep"],
    );
}

#[test]
fn changed_files_are_read_as_git_prints_them() {
    let files = reports::changed_files(&Source::new("changed", "./b.c\r\n\n\"\\305\\276 \\\"x\\\".c\"\nsrc\\a.c\0b.c"));
    assert_eq!(files, ["b.c", "src/a.c", "ž \"x\".c"]);
}

#[test]
fn mutated_inputs_never_panic() {
    let cases = std::env::var("PROPTEST_CASES").map_or(5000, |cases| cases.parse().unwrap());
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let mut below = |limit: usize| random.random_range(0..limit as u32) as usize;
    for case in 0..cases {
        let mut bytes = [JUNIT, XCTOOL, "a::b[c::d]\n\"\\305\\276\\n\"\né::(ü)\n"][case % 3].as_bytes().to_vec();
        for _ in 0..=below(4) {
            let (at, from) = (below(bytes.len()), below(bytes.len()));
            let piece = [&bytes[from..bytes.len().min(from + below(40))], &[below(256) as u8]].concat();
            bytes.splice(at..bytes.len().min(at + below(4)), piece);
        }
        let source = Source::new("input", String::from_utf8_lossy(&bytes));
        assert!(reports::changed_files(&source).is_sorted());
        match reports::tests(&source) {
            Ok(tests) => {
                assert!(tests.iter().all(|test| test.id().starts_with(test.class()) && !test.id().contains('\n')))
            }
            Err(error) => assert!(error.to_string().starts_with("input:")),
        }
    }
}
