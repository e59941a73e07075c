use std::process::Stdio;

use crate::common::{Scratch, assert_says, project};

#[test]
fn the_example_lab_plans_runs_and_finds_a_planted_fault() {
    let scratch = Scratch::new();
    scratch.ok("init .");
    scratch.ok("plan");
    let script = scratch.ok("render out/plan.json --template hooks/by-hand.sh.tera");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script]).current_dir(scratch.root()).env("LAB_STATE", scratch.path("state"));
    shell.env("FAULT", "RIG_FILESYSTEM=xfs").output().unwrap();
    scratch.ok("record --db lab.db --plan out/plan.json results");
    let status: serde_json::Value =
        serde_json::from_str(&scratch.run("status out/plan.json --db lab.db --json").stdout).unwrap();
    assert_eq!(status["suspects"][0]["values"], serde_json::json!({"Filesystem": "xfs"}));
}

#[test]
fn init_keeps_the_users_files_unless_forced() {
    let scratch = Scratch::with(&[("lab/model.acts", "mine")]);
    scratch.fails("init lab", 2, &["model.acts", "--force"]);
    assert!(scratch.read("lab/model.acts") == "mine" && !scratch.path("lab/rigplan.toml").exists());
    scratch.ok("init lab --force");
    assert_says(&scratch.read("lab/model.acts"), &["[Parameter]"]);
    scratch.ok("init lab");
}

#[test]
fn every_command_has_an_example_and_a_man_page() {
    let scratch = Scratch::new();
    let (mut waiting, mut seen) = (vec![String::new()], 0);
    while let Some(command) = waiting.pop() {
        let help = scratch.ok(&format!("{command} --help"));
        assert_says(&help, &["Example"]);
        assert_says(&scratch.ok(&format!("man {command}")), &[".SH SYNOPSIS"]);
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
        let names = listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
        waiting.extend(names.filter(|name| *name != "help").map(|name| format!("{command} {name}")));
        seen += 1;
    }
    assert!(seen > 20, "only {seen} commands were found");
    scratch.fails("man plna", 2, &["did you mean `plan`?"]);
    assert_says(&scratch.ok("completions bash"), &["--max-machines"]);
    assert_eq!(scratch.ok("--version").trim(), concat!("rigplan ", env!("CARGO_PKG_VERSION")));
}

#[test]
fn the_committed_schemas_are_current() {
    for file in ["plan", "settings"] {
        let committed = std::fs::read_to_string(project(&format!("schemas/{file}.json"))).unwrap();
        let current = Scratch::new().ok(&format!("schema {file}"));
        assert!(committed == current, "run: cargo run -- schema {file} > schemas/{file}.json");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let scratch = Scratch::new();
    let status = scratch
        .command()
        .args(["generate", &project("models/web-shop.acts")])
        .stdout(writer)
        .stderr(Stdio::null())
        .status();
    assert_eq!(status.unwrap().code(), Some(0));
}

#[test]
fn errors_have_colour_only_on_request() {
    let scratch = Scratch::new();
    let coloured = |variables: &[&str]| {
        let mut command = scratch.command();
        command.args(["generate", "absent.acts"]).env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        command.envs(variables.iter().map(|name| (name, "1"))).output().unwrap().stderr.contains(&0x1b)
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(coloured), [false, true, false]);
}

#[cfg(unix)]
#[test]
fn an_interrupt_writes_a_complete_suite() {
    use std::io::BufRead;
    let parameters: String = (0..12).map(|number| format!("P{number} (int): 1, 2, 3, 4, 5\n")).collect();
    let scratch = Scratch::with(&[("model.acts", &format!("[Parameter]\n{parameters}"))]);
    let arguments = ["generate", "model.acts", "--time-limit", "600", "--out", "suite.csv"];
    let mut child = scratch.command().args(arguments).stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = std::io::BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(progress.any(|line| line.unwrap().contains("Shrinking")));
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(scratch.json("audit model.acts suite.csv --json")["covered"], 66 * 25);
}
