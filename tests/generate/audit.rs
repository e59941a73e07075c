use serde_json::{Value, json};

use crate::common::{Scratch, assert_says};

const MODEL: &str = "[Parameter]
Os (enum) : linux, mac
Https (boolean) : true, false
Items (int) : -1, 50
[Constraint]
Os = \"mac\" => Https
";

fn audit(scratch: &Scratch, line: &str) -> (i32, Value) {
    let output = scratch.run(&format!("audit {line} --json"));
    (output.code, serde_json::from_str(&output.stdout).expect(&output.stderr))
}

#[test]
fn it_names_invalid_rows_missing_tuples_and_thin_parameters() {
    let suite = "Os,Https,Items\nlinux,true,-1\nmac,false,50\nlinux,false,50\nmac,true,*\nbsd,true,50\n";
    let scratch = Scratch::with(&[("m", MODEL), ("s.csv", suite)]);
    let (code, answer) = audit(&scratch, "m s.csv");
    assert_eq!(
        (code, &answer["covered"], &answer["possible"], &answer["invalid_rows"]),
        (1, &json!(7), &json!(11), &json!([2, 5]))
    );
    assert!(answer["missing"].as_array().unwrap().contains(&json!({"Https": false, "Items": -1})));
    assert_eq!(answer["thinnest"][0], json!({"parameter": "Items", "covered": 4, "possible": 8}));
    assert_says(
        &scratch.run("audit m s.csv").stdout,
        &[
            "Strength 1: 6 of 6",
            "Strength 2: 7 of 11 (63.6%)",
            "row 2 (line 3) breaks m:6: Os = \"mac\" => Https",
            "`bsd`",
            "Os=mac, Items=50",
        ],
    );
}

#[test]
fn with_a_threshold_only_it_and_invalid_rows_decide() {
    let suite = "Os,Https,Items\nlinux,true,-1\nlinux,false,50\n";
    let scratch = Scratch::with(&[("m", MODEL), ("s.csv", suite), ("bad.csv", &format!("{suite}mac,false,50"))]);
    let lines = [
        "s.csv",
        "s.csv --fail-under 54.5",
        "s.csv --fail-under 55%",
        "bad.csv --fail-under 1",
        "s.csv --fail-under 101",
    ];
    assert_eq!(lines.map(|line| scratch.run(&format!("audit m {line}")).code), [1, 0, 1, 1, 2]);
}

#[test]
fn suites_are_read_as_people_and_tools_write_them() {
    let suites = [
        "Os,Https,Items\nlinux,true,-1\nmac,true,50\n",
        "\u{feff}Nightly suite\r\n\r\nID;ITEMS;os;Https\r\n1;-1.0;Linux;TRUE\r\n;;;\r\n2;5.00E+01;\"mac\";True\r\n",
        "# ACTS Test Suite Generation: today\n#  '*' represents don't care value \nOs,Https,Items\nlinux,true,-1\n# more\nmac,true,50",
        "Https\tOs\tItems\ntrue\tlinux\t-1\ntrue\tmac\t50\n",
        "linux, true, -1\nmac, true, 50\n",
        "Nightly suite,,\nOs,Https,Items\nlinux,true,-1\nmac,true,50\n",
        "| Os | Https | Items |\n|---|:---:|---|\n| linux | 1 | -1 |\n| mac | Yes | 50 |\n",
        r#"[["Os", "Https", "Items"], ["linux", true, -1], ["mac", true, 50]]"#,
        r#"[["linux", true, -1], ["mac", true, 50]]"#,
    ];
    for suite in suites {
        let (_, answer) = audit(&Scratch::with(&[("m", MODEL), ("s", suite)]), "m s");
        assert_eq!(
            (&answer["rows"], &answer["covered"], &answer["invalid_rows"]),
            (&json!(2), &json!(6), &json!([])),
            "{suite}"
        );
    }
}

#[test]
fn every_layout_that_names_its_values_reads_back() {
    let model =
        "Flag; -O2; =1+1; #fff; a,b; \"q\"; x=y; *; A; a\nSize; -1; 1.50; ~0\nÜber; é | e; a long value of many bytes";
    let scratch = Scratch::with(&[("m", model)]);
    for layout in ["csv", "tsv", "json", "pict-json", "acts-csv", "nist"] {
        scratch.ok(&format!("generate m --separator ';' --effort quick --format {layout} --out {layout}"));
        scratch.ok(&format!("audit m {layout} --separator ';'"));
    }
    assert_says(&scratch.read("csv"), &["\n-O2,", "\n'=1+1,", "\n\"#fff\",", "\n\"a,b\",", ",-1,", ",1.50,", ",~0,"]);
}

#[test]
fn relations_are_measured_too() {
    let model = "[Parameter]\nA (int): 0, 1\nB (int): 0, 1\nC (int): 0, 1\nD (int): 0\n[Relation]\nR: (A, B, C, 3)\n[Test Set]\nA,B,C,D\n0,0,0,0\n0,1,1,0\n1,0,1,0\n1,1,0,0";
    let scratch = Scratch::with(&[("m", model)]);
    let (code, answer) = audit(&scratch, "m");
    assert_eq!((code, &answer["covered"], &answer["relations"][0]["covered"]), (1, &answer["possible"], &json!(4)));
    assert_eq!(audit(&scratch, "m --no-relations").0, 0);
}

#[test]
fn a_suite_of_another_model_is_bad_input() {
    let scratch =
        Scratch::with(&[("m", MODEL), ("other", "X,Y\n1,2\n"), ("part", "Os,Https\nlinux,true\n"), ("empty", "")]);
    scratch.fails("audit m other", 2, &["other:1: no column is named after a parameter of m", "Os, Https, Items"]);
    scratch.fails("audit m part", 1, &["these parameters have no column: Items"]);
    scratch.fails("audit m", 2, &["no suite is given"]);
    assert_eq!(audit(&scratch, "m empty").1["covered"], 0);
}

#[test]
fn a_suite_without_a_header_loses_no_row() {
    let model = "Scheme: http, https\nHttps: on, off\nSize: 1, 2";
    for suite in ["http,on,1\nhttp,off,2\nhttps,on,2\n", "Nightly,,\nhttp,,1\nhttp,off,2\nhttp,on,2\n"] {
        assert_eq!(audit(&Scratch::with(&[("m", model), ("s", suite)]), "m s").1["rows"], 3, "{suite}");
    }
}

#[test]
fn a_suite_may_be_a_sheet_of_a_workbook_and_comes_second() {
    let (scratch, mut book) = (Scratch::with(&[("m", MODEL)]), rust_xlsxwriter::Workbook::new());
    book.add_worksheet().write(0, 0, "Read me").unwrap();
    let sheet = book.add_worksheet().write_row(1, 1, ["Os", "Https", "Items"]).unwrap();
    sheet.write(2, 1, "mac").unwrap().write(2, 2, true).unwrap().write(2, 3, 50).unwrap();
    book.save(scratch.path("s.xlsx")).unwrap();
    assert_eq!(audit(&scratch, "m s.xlsx").1["covered"], 3);
    scratch.fails("audit s.xlsx m", 2, &["the model comes first"]);
}
