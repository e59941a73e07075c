//! The command lines of ACTS and PICT.

use crate::common::{Scratch, assert_says};
use crate::oracle::{assert_is_suite, read, rows, tuples_of};

const ACTS: &str = "[Parameter]
A (int) : 1, [2]
B (enum) : [x], y
C (boolean) : [true], false
D (int) : [5], 6, 7
[Relation]
R : (A, B, D, 3)
[Constraint]
A = 1 => C
[Test Set]
A, B, C, D
2, y, false, 7
";

const PICT: &str = "A: 1, 2\nB: x, y\nC: p, q\nIF [A] = 1 THEN [B] = \"x\" OR [C] = \"p\";";

fn scratch() -> Scratch {
    Scratch::with(&[("m.acts", ACTS), ("m.pict", PICT), ("seeds", "C\tA\nq\t1\n")])
}

#[test]
fn acts_options_work_with_or_without_the_command() {
    let scratch = scratch();
    let said = scratch.ok("-Xmx4g -Ddoi=3 -Doutput=csv -Dcheck=on -jar acts.jar m.acts out.csv --effort quick");
    let suite = scratch.read("out.csv");
    let count = rows(&suite).len();
    assert_is_suite(&read(ACTS), &rows(&suite), 3);
    assert_eq!(said, format!("Number of Tests\t: {count}\n"));
    assert_says(
        &suite,
        &["# Degree of interaction coverage: 3\n", &format!("# Number of configurations: {count}\nA,B,C,D\n")],
    );
    assert_eq!(scratch.ok("generate --effort quick -Ddoi=3 -Doutput=csv m.acts"), suite);
}

#[test]
fn acts_has_its_own_layouts_and_defaults() {
    let scratch = scratch();
    let nist = scratch.ok("-Dmode=extend m.acts --effort quick");
    assert_says(
        &nist,
        &["Test Cases--------------\n\nConfiguration #1:\n\n1 = A=2\n2 = B=y\n3 = C=false\n4 = D=7\n\n---"],
    );
    assert_eq!(scratch.ok("-Dmode=extend -Doutput=numeric m.acts --effort quick").lines().nth(6), Some("1 1 1 2"));
    scratch.fails("m.acts --effort quick", 0, &["relations count only with -Ddoi=-1"]);
    let csv = |options: &str| rows(&scratch.ok(&format!("{options} -Doutput=csv m.acts --effort quick")));
    assert_eq!(tuples_of(&csv("-Ddoi=-1"), &[0, 1, 3], 3).len(), 12);
    assert_eq!(
        [csv("-Dcombine=all").len(), csv("-Dcombine=all -Ddoi=2 -Dchandler=no").len(), csv("-Dalgo=basechoice").len()],
        [18, 24, 6]
    );
    assert!(csv("-Ddoi=1 -Drandstar=off").concat().contains(&"*".into()));
    assert_says(
        &scratch.run("-Dalgo=null -Dmode=extend -Dcheck=on m.acts").stdout,
        &["1 row, 0 invalid", "Strength 2: 6 of"],
    );
}

#[test]
fn a_stored_test_set_is_extended_by_default_only_in_text() {
    let scratch = Scratch::with(&[("m.acts", ACTS), ("m.xml", crate::acts::XML)]);
    let has_seed = |line: &str| scratch.run(&format!("generate {line} --effort quick")).stderr.contains("1 seed");
    assert_eq!(
        ["m.acts", "m.acts --test-set no", "m.xml", "m.xml --test-set yes"].map(has_seed),
        [true, false, false, true]
    );
}

#[test]
fn pict_options_work_with_or_without_the_command() {
    let scratch = scratch();
    let suite = scratch.ok("m.pict");
    assert!(suite.starts_with("A\tB\tC\n"));
    assert_is_suite(&read(PICT), &rows(&suite), 2);
    assert_eq!(rows(&scratch.ok("generate m.pict /O:3")).len(), 7);
    assert_eq!(rows(&scratch.ok("m.pict -o:max /c")).len(), 7);
    let absolute = format!("'{0}/m.pict' '/e:{0}/seeds' --effort quick", scratch.root().display());
    assert_eq!(rows(&scratch.ok(&absolute))[0], ["1", "x", "q"]);
    assert_eq!(
        scratch.json("m.pict /f:json /e:seeds --effort quick")[0][2],
        serde_json::json!({"key": "C", "value": "q"})
    );
    assert_says(&scratch.ok("m.pict /s /o:3"), &["Combinations:   7\nGenerated tests:7\nGeneration time:0:"]);

    let random = scratch.run("m.pict /r --effort quick");
    let seed = random.stderr.strip_prefix("Used seed: ").unwrap().trim();
    assert_eq!(scratch.ok(&format!("m.pict /r:{seed} --effort quick")), random.stdout);
    scratch.write("spelled", "A: 1 2/two !3\n");
    assert_eq!(scratch.ok("spelled /d:space /a:/ /n:! /e:seeds").lines().last(), Some("!3"));
}

#[test]
fn an_option_that_cannot_be_honoured_is_refused_by_name() {
    let scratch = scratch();
    scratch.fails(
        "-Doutput=excel -Dmod=extend -Ddoi=0 m.acts",
        2,
        &["`-Doutput=excel`", "did you mean `mode`?", "`-Ddoi=0`"],
    );
    scratch.fails("m.pict /x /o:2 /o:3 /q", 2, &["`/x`", "`/o:3`", "each option once", "`/q`"]);
    scratch.fails("absent.pict /o:3", 2, &["absent.pict: cannot read it"]);
    scratch.fails("audit m.pict seeds /s", 2, &["`/s`", "`rigplan audit` has no such option"]);
}

#[test]
fn the_output_never_replaces_a_model_and_a_failure_leaves_it_alone() {
    let scratch = scratch();
    for line in
        ["-Ddoi=2 m.acts m.acts", "-Ddoi=2 m.pict m.acts", "-Ddoi=2 m.acts m.pict", "generate m.pict --out ./m.pict"]
    {
        scratch.fails(&format!("{line} --effort quick"), 2, &["this is a model"]);
    }
    scratch.fails("m.pict seeds", 2, &["the suite would replace it", "rigplan audit"]);
    scratch.write("bad", "A: 1\n[A] > 1;");
    scratch.fails("generate bad --out seeds", 1, &["contradictory"]);
    assert_eq!([scratch.read("m.acts"), scratch.read("m.pict"), scratch.read("seeds")], [ACTS, PICT, "C\tA\nq\t1\n"]);
}

#[test]
fn settings_supply_the_model_and_strength_and_flags_win() {
    let scratch = scratch();
    scratch.write("rigplan.toml", "model = \"m.pict\"\nstrength = 3\neffort = \"quick\"");
    assert_eq!([rows(&scratch.ok("generate")).len(), rows(&scratch.ok("generate --strength 9")).len()], [7, 7]);
    assert!(rows(&scratch.ok("generate --strength 1")).len() < 4);
}

#[test]
fn older_ways_to_start_acts_work() {
    let scratch = scratch();
    let suite = scratch.ok("-Doutput=csv m.acts --effort quick");
    for start in [
        "-jar -Doutput=csv acts_cmd_2.92.jar ActsConsoleManager",
        "-Djava.awt.headless=true -Doutput=csv -cp acts.jar edu.uta.cse.fireeye.console.ActsConsoleManager",
        "-Doutput=csv -jar acts.jar cmd",
    ] {
        scratch.ok(&format!("{start} m.acts out --effort quick"));
        assert_eq!(scratch.read("out"), suite);
    }
    scratch.ok("m.acts out --effort quick");
    assert_eq!(scratch.json("m.pict /O:MAX /F:JSON").as_array().unwrap().len(), 7);
}
