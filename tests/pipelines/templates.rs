//! Users' templates, and the settings that every pipeline shares.

use std::process::Command;

use rigplan::model::Value;
use rigplan::plan::Pipeline;

use crate::common::assert_says;
use crate::lab;

#[test]
#[cfg(unix)]
fn a_template_passes_values_to_a_shell_intact() {
    let scratch = lab::scratch(&lab::plan(2, 4, "hooks.test = \"printf '%s\\\\0' \\\"$RIG_NOTE\\\"\""));
    let template = "{% for machine in machines %}{% for run in machine.runs %}\
        env{% for name, value in run.variables %} {{ name }}={{ value | shell }}{% endfor %} sh -c {{ hooks.test.command | shell }}\n\
        {% endfor %}{% endfor %}";
    scratch.write("runs.sh.tera", template);
    let printed = lab::stdout(Command::new("sh").args(["-c", &scratch.ok("render plan.json --template runs.sh.tera")]));
    assert_eq!(printed.split_terminator('\0').collect::<Vec<_>>(), lab::AWKWARD);
}

#[test]
fn filters_quote_for_their_languages() {
    let scratch = lab::scratch(&lab::plan(1, 2, ""));
    let render = |name: &str, template: &str| {
        scratch.write(name, template);
        scratch.ok(&format!("render plan.json --template {name}"))
    };
    let filtered = |filter| render("t", &format!("{{{{ plan.machines[0].runs[0].software.note | {filter} }}}}"));
    assert_eq!(filtered("groovy"), r"'it\'s $HOME ${x} C:\\users'");
    assert_eq!(filtered("yaml"), r#""it's $HOME ${x} C:\\users""#);
    assert_eq!(filtered("gitlab"), r#""it's $$HOME $${x} C:\\users""#);
    assert_eq!(filtered("bash"), r"$'it\x27s $HOME ${x} C:\x5cusers'");
    assert_eq!(render("t", "{{ plan.strength | yaml }} {{ plan.parameters.hardware | json }}"), r#""2" ["cpu_uarch"]"#);
    assert_eq!(render("t.html.tera", "{{ plan.inputs.inventory.parts[0].model }}"), "Ryzen &lt;b&gt;5&lt;/b&gt;");
    assert_eq!(render("t", "{% for run in machines[0].runs %}{{ run.provision }} {% endfor %}"), "true false ");
}

#[test]
fn a_faulty_template_is_reported_with_its_line() {
    let scratch = lab::scratch(&lab::plan(1, 1, ""));
    for (template, phrase) in [
        ("ok\n{% for %}", "t.tera:2"),
        ("\n\n{{ machnies }}", "t.tera:3"),
        ("{{ plan.nothing | shell }}", "not defined"),
        ("{{ plan | nothing }}", "nothing"),
        ("{% include \"t\" %}", "t.tera"),
    ] {
        scratch.write("t.tera", template);
        scratch.fails("render plan.json --template t.tera", 2, &[phrase]);
    }
    scratch.fails("render plan.json --template absent.tera", 2, &["absent.tera"]);
    scratch.fails("render plan.json", 2, &["--to", "--template"]);
    scratch.fails("render plan.json --to csv --part 3/2", 2, &["second of four"]);
}

#[test]
fn two_parameters_cannot_share_a_variable() {
    let with = |names: &[&str]| {
        let mut plan = lab::plan(1, 1, "");
        for &name in names {
            plan.parameters.software.push(name.into());
            plan.machines[0].runs[0].software.insert(name.into(), Value::Boolean(true));
        }
        lab::scratch(&plan)
    };
    for service in ["jenkins", "gitlab", "github"] {
        let phrases = ["`size GB` and `size.gb`", "RIG_SIZE_GB", "`CPU.uarch` and `cpu_uarch`"];
        with(&["size.gb", "CPU.uarch"]).fails(&format!("render plan.json --to {service}"), 2, &phrases);
    }
    assert_says(&with(&["čas", "řas"]).ok("render plan.json --to jenkins"), &["RIG_U010CAS|RIG_U0158AS"]);
}

#[test]
fn faulty_settings_are_named() {
    let fault = |settings| toml::from_str::<Pipeline>(settings).unwrap_err().to_string();
    assert_says(&fault("hooks.tset = 'x'"), &["tset", "`test`"]);
    assert_says(&fault("hooks.test = { command = 'x', retrys = 1 }"), &["retrys", "`retries`"]);
    assert_says(&fault("hooks.test = 3"), &["a command, or a table"]);
    for timeout in ["hooks.test = { command = 'x', timeout = 0 }", "hooks.test = { command = 'x', timeout = 'soon' }"] {
        assert_says(&fault(timeout), &["is no timeout"]);
    }
    let plan = lab::plan(1, 1, "machines.rig-1.variables = { 'a b' = 1, RIG_OS = 2, host = 3, HOST = 4 }");
    let phrases = ["[machines.rig-1]", "`a b` cannot name", "`RIG_OS` starts like", "are one variable"];
    lab::scratch(&plan).fails("render plan.json --to jenkins", 2, &phrases);
    let output = lab::scratch(&lab::plan(1, 1, "machines.rig1.label = 'x'")).run("render plan.json --to jenkins");
    assert_says(
        &output.stderr,
        &["[machines.rig1] is no machine", "did you mean `rig-1`", "sets `test` under [hooks]"],
    );
}
