use rigplan::Source;
use rigplan::model::{self, BLANK, Format, Options, Parameter, Value};

use crate::common::{Scratch, assert_says};
use crate::oracle::{assert_means, judged, mistakes, read};

const HEAD: &str = "[Parameter]
Os (enum) : linux, mac, New York
Https (boolean) : TRUE, FALSE
A (int) : -7, 0, 2, 9
B (int) : -2, 0, 3
Guest (enum) : mac, bsd, linux
[Constraint]
";

struct Row<'r> {
    os: &'r str,
    https: bool,
    a: i64,
    b: i64,
    guest: &'r str,
}

#[track_caller]
fn means(constraint: &str, rule: fn(Row) -> bool) {
    assert_means(&read(&format!("{HEAD}{constraint}")), |row| {
        let number = |at: usize| row[at].parse().unwrap();
        rule(Row { os: row[0], https: row[1] == "true", a: number(2), b: number(3), guest: row[4] })
    });
}

#[test]
fn logic_has_the_precedence_of_acts() {
    means("Https => A > 0 && B > 0 || Os = \"mac\"", |r| !r.https || (r.a > 0 && r.b > 0) || r.os == "mac");
    means("A = 0 || B == 0 => !Https", |r| !(r.a == 0 || r.b == 0) || !r.https);
    means("(Https => A = 2) => B != 3", |r| (r.https && r.a != 2) || r.b != 3);
    means("! Os = \"New York\" && ~Https", |r| r.os != "New York" && !r.https);
    means("(A > 0) = (B > 0)", |r| (r.a > 0) == (r.b > 0));
    means("Https != (A <= B)", |r| r.https != (r.a <= r.b));
}

#[test]
fn arithmetic_is_that_of_java() {
    means("A + B * 2 - 1 >= 2", |r| r.a + r.b * 2 > 2);
    means("A - B - 2 < -3", |r| r.a - r.b - 2 < -3);
    means("A / 2 = -3", |r| r.a == -7);
    means("A % B = -1", |r| r.b != 0 && r.a % r.b == -1);
    means("-(A + 1) > B -2", |r| -(r.a + 1) > r.b - 2);
    means("A * 0.5 > B + 0.25", |r| r.a * 2 > r.b * 4 + 1);
    means("3 > A", |r| r.a < 3);
}

#[test]
fn the_spellings_of_real_files_are_read() {
    means("C1: (Https != \"TRUE\" || Os != mac)", |r| !r.https || r.os != "mac");
    means("-- an old Mac's line ending\rHttps", |r| r.https);
    means("Os = Guest", |r| r.os == r.guest);
    means("A = \"2\" || Https = False", |r| r.a == 2 || !r.https);
    let model = read(
        "\u{feff}[System]\r\nShop\r\nStrength: 3\r\n[Misc]\r\n[Constraint]\r\nN != 2 || F \r\n[parameters]\r\nN(enum):1,2\r\nF (enum): TRUE, FALSE",
    );
    assert_eq!((model.name.as_str(), model.strength), ("Shop", Some(3)));
    assert_means(&model, |row| row[0] != "2" || row[1] == "TRUE");
}

#[test]
fn base_choices_invalid_values_relations_and_seeds_are_kept() {
    let model = read(
        "[Parameter]\nAge (int) : 1, [18] ; -1, old\nPath (enum) : C:\\x, /y\nOn (bool) : true, false\n\
         [Relation]\nR1 : (On, Age, 2)\n[Test Set]\nOn, Age\n*, 18\nTRUE, -1",
    );
    let age = &model.parameters[0];
    assert_eq!((age.texts().join(" "), age.negatives, &age.base[..]), ("1 18 -1 old".into(), 2, &[1][..]));
    assert_eq!(model.parameters[1].texts(), ["C:\\x", "/y"]);
    assert_eq!((&model.relations[0].parameters[..], model.relations[0].strength), (&[0, 2][..], Some(2)));
    assert_eq!(model.test_set.rows[0].row, [1, BLANK, BLANK]);
    assert_eq!(model.test_set.rows[1].row, [2, BLANK, 0]);
    let headless = read("[Parameter]\nA (int): 1, 2\nB (enum): x, y\n[Test Set]\n2, x\n1, *");
    assert_eq!(headless.test_set.rows[0].row, [1, 0]);
}

#[test]
fn all_mistakes_come_at_once_with_line_text_and_help() {
    let lines = [
        (
            "Oss = \"mac\" => Htps",
            &["m:8: there is no parameter `Oss`", "did you mean `Os`?", "did you mean `Https`?"][..],
        ),
        ("Os = \"linx\"", &["m:9: `Os` has no value `linx`", "| Os = \"linx\"", "did you mean `linux`?"]),
        ("Os > 3", &["m:10: `Os` is not a number"]),
        ("Https => A > 0 => B > 0", &["m:11: tools disagree", "(a => b) => c"]),
        ("(A = 2) (B = 3)", &["m:12: expected an operator or the end of the line", "one constraint a line"]),
        ("A = 2 and Https", &["m:13:", "write `&&`"]),
        ("(A = 2", &["m:14: expected an operator or `)`"]),
        ("A + 1", &["m:15: a number is not true or false"]),
        ("A = 5", &["m:16: `A` has no value `5`"]),
        ("Https = A", &["m:17: `Https` and `A` have different types"]),
        ("A / 0 > 1", &["m:18: this divides by zero"]),
        ("Os = \"mac", &["m:19: a quote is not closed"]),
        ("A > 99999999999999999999", &["m:20:", "18 digits"]),
        ("Https = ture", &["m:21:", "did you mean `true`?"]),
        ("Os", &["m:22: `Os` is not true or false"]),
    ];
    let said = mistakes(&(HEAD.to_owned() + &lines.map(|line| line.0).join("\n")));
    lines.iter().for_each(|line| assert_says(&said, line.1));
}

#[test]
fn a_bad_declaration_is_one_mistake_however_often_it_is_used() {
    let said = mistakes(
        "[Parameter]\nA (enmu) : x\nB (int) : 1, two\nC (enum) : x, x\nD (enum) :\nE (enum) : x\nE (enum) : y\n\
         [Constraints]\nA = \"x\" && B > 1\n[Relaton]\nR : (E, 2)",
    );
    assert_says(
        &said,
        &["m:2: there is no type `enmu`", "m:3: `two` is not a whole number", "m:4: `C` lists `x` twice"],
    );
    assert_says(
        &said,
        &["m:5: `D` has no values", "m:7: `E` is declared twice", "did you mean `Relation`?", "m:11: a group"],
    );
    assert!(!said.contains("m:9"), "{said}");
    assert_says(
        &mistakes("[Parameter]\nA (int): 1, 2\n[Test Set]\nA = 1 => A > 0"),
        &["m:4: this is neither a header"],
    );
    assert_says(&mistakes("[System]\nName: x"), &["no parameters"]);
}

fn lab() -> Vec<Parameter> {
    let text = |text: &str| Value::Text(text.into());
    vec![
        Parameter::new("cpu_uarch", vec![text("Zen 2"), text("skylake")]),
        Parameter::new("disk_size_GB", vec![Value::Integer(500), text("931.5"), text("(none)")]),
    ]
}

#[test]
fn constraints_name_hardware_loosely_and_may_name_what_the_lab_lacks() {
    let options = Options { hardware: lab(), ..Options::default() };
    let read = |rules: &str| {
        model::read(&Source::new("m", format!("[Parameter]\nN (int): 400, 931, 932\n[Constraint]\n{rules}")), &options)
    };
    let model = read("CpuUarch = \"zen2\" || CpuUarch = \"zen-9\" => N + 0.5 <= Disk_Size_gb").unwrap();
    assert_eq!((model.hardware, model.software()[0].name.as_str()), (2, "N"));
    assert_means(&model, |row| {
        row[0] != "Zen 2" || matches!((row[1], row[2]), ("500", "400") | ("931.5", "400" | "931"))
    });
    let lacking = &model.lacking[..];
    assert_eq!(lacking, [model::Lacking { line: 4, parameter: 0, value: "zen-9".into() }]);
    assert_means(&read("disk_size_GB < 600").unwrap(), |row| row[1] == "500");
    assert_means(&read("disk_size_GB != 931.50").unwrap(), |row| row[1] != "931.5");
    assert_says(
        &read("cpu_uarch > 2\ncpu_arch = \"zen2\"").unwrap_err().to_string(),
        &["not a number", "did you mean `cpu_uarch`?"],
    );

    let pict = model::read(
        &Source::new("m", "N: 1, 2\nIF [CpuUarch] IN {\"zen2\"} THEN [disk size gb] > 600 AND [N] = 1;"),
        &options,
    );
    assert_means(&pict.unwrap(), |row| row[0] != "Zen 2" || row[1] == "931.5" && row[2] == "1");
}

#[test]
fn rules_are_bare_constraints_over_hardware() {
    let rules =
        model::read_rules(&Source::new("rules.txt", "-- fit\n\ncpu_uarch = skylake => disk_size_GB = 500\n"), &lab())
            .unwrap();
    assert_eq!(rules.constraints[0].line, 3);
    assert_means(&rules, |row| row[0] != "skylake" || row[1] == "500");
}

pub const XML: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<System name="Shop">
  <Parameters>
    <Parameter id="4" name="Os" type="1">
      <values><value>linux</value><value>mac</value></values>
      <basechoices><basechoice>mac</basechoice></basechoices>
    </Parameter>
    <Parameter id="0" name="Age" type="0">
      <values><value>1</value><value>18</value></values>
      <basechoices><basechoice /></basechoices>
      <invalidValues><invalidValue>-1</invalidValue></invalidValues>
    </Parameter>
    <Parameter id="7" name="On" type="2"><values><value>true</value><value>false</value></values></Parameter>
  </Parameters>
  <OutputParameters />
  <Relations>
    <Relation Strength="1" Default="true"><Parameter name="Os" /><Parameter name="Age" /><Parameter name="On" /></Relation>
    <Relation Strength="2" Default="false"><Parameter name="Os"><value>linux</value></Parameter><Parameter name="On" /></Relation>
  </Relations>
  <Constraints>
    <Constraint text="Os = &quot;mac&quot; =&gt; Age &gt; 1"><Parameters><Parameter name="Os" /></Parameters></Constraint>
  </Constraints>
  <Testset doi="">
    <Testcase TCNo="0"><Value>1</Value><Value>mac</Value><Value>18</Value><Value>*</Value></Testcase>
  </Testset>
  <Header><Value /><Value>STALE</Value></Header>
</System>"#;

#[test]
fn xml_says_the_same_as_text() {
    let model = read(XML);
    let text = "[Parameter]\nOs (enum): linux, [mac]\nAge (int): 1, 18; -1\nOn (boolean): true, false\n[Constraint]\nOs = \"mac\" => Age > 1";
    assert_eq!((model.format, model.name.as_str(), model.strength), (Format::ActsXml, "Shop", Some(1)));
    assert_eq!(model.parameters, read(text).parameters);
    assert_eq!(judged(&model), judged(&read(text)));
    assert_eq!((model.relations.len(), &model.relations[0].parameters[..]), (1, &[0, 2][..]));
    assert_eq!((model.test_set.rows[0].line, &model.test_set.rows[0].row[..]), (24, &[1, 1, BLANK][..]));
}

#[test]
fn mistakes_in_xml_name_their_lines() {
    let said = mistakes(&XML.replace("type=\"2\"", "type=\"7\"").replace("&quot;mac", "&quot;max"));
    assert_says(&said, &["m:13: there is no type `7`", "m:21: `Os` has no value `max`", "| Os = \"max\" => Age > 1"]);
    assert_says(&mistakes(&XML.replace("</Relations>", "</Relation>")), &["m:19: this is not well-formed XML"]);
    assert_says(&mistakes("<?xml version=\"1.0\"?>\n<testsuite/>"), &["m:2: this XML has no `System`"]);
}

#[test]
fn a_contradiction_names_only_the_constraints_that_clash() {
    let rules = "Os != \"New York\"\nHttps\nA > 0 || B > 0\nHttps => Guest = \"bsd\"\nOs = Guest";
    let scratch = Scratch::with(&[("m.acts", &format!("{HEAD}{rules}"))]);
    let output = scratch.run("generate m.acts");
    assert_eq!((output.code, output.stdout.as_str()), (1, ""));
    assert_says(
        &output.stderr,
        &["contradictory", "m.acts:9: Https\n  m.acts:11: Https => Guest = \"bsd\"\n  m.acts:12: Os = Guest"],
    );
    assert_eq!(output.stderr.matches("m.acts").count(), 3);
}

#[test]
fn bad_input_ends_with_code_2_and_lenient_forgives_only_values() {
    let scratch =
        Scratch::with(&[("value", &format!("{HEAD}Os != \"bsd\"")), ("name", &format!("{HEAD}Cpu != \"zen\""))]);
    scratch.fails("generate value", 2, &["value:8"]);
    scratch.fails("generate value --lenient --effort quick", 0, &["warning", "value:8"]);
    scratch.fails("generate name --lenient", 2, &["no parameter `Cpu`", "rigplan plan"]);
    scratch.fails("generate absent", 2, &["absent: cannot read it"]);
    scratch.fails("generate", 2, &["no model is given"]);
    scratch.fails("generate value --strength 0", 2, &["from 1 up"]);
}

#[test]
fn names_and_values_may_hold_what_people_put_in_them() {
    let model = read(
        "[Parameter]\nos (enum): --x, \"a,b;c\", 15\", 17\"\nos-type (enum): win-10, mac\nFile System (enum): x, y\n\
         [Constraint]\nos-type = win-10 => File System = \"x\" && os != \"--x\"\n[Test Set]\n-- rows\nos\n--x\n\"a,b;c\"",
    );
    assert_eq!(model.parameters[0].texts(), ["--x", "a,b;c", "15\"", "17\""]);
    assert_means(&model, |row| row[1] != "win-10" || row[2] == "x" && row[0] != "--x");
    assert_eq!(model.test_set.rows.iter().map(|listed| listed.row[0]).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn what_would_silently_mean_something_else_is_refused() {
    for (text, phrase) in [
        ("[Parameter]\nOs (enum): linux, mac -- for now", "a comment needs a line of its own"),
        ("[System]\nName: x\nOs = \"mac\"\n[Parameter]\nOs (enum): linux, mac", "outside its section"),
        ("[Parameter]\nV (enum): 1.9, 1.10\n[Constraint]\nV >= 1.10", "`1.10` comes after `1.9` as a version"),
        ("// size, in GB\nSize: 1, 2", "no comment in a PICT model"),
    ] {
        assert_says(&mistakes(text), &[phrase]);
    }
    assert_means(&read("[Parameter]\nV (enum): 2.5, 2.60\n[Constraint]\nV > 2.5"), |row| row[0] == "2.60");
}
