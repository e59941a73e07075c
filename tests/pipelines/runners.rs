//! The GitLab file under gitlab-ci-local, and the GitHub file under actionlint and by running its scripts.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use itertools::Itertools;
use rigplan::plan::Plan;
use serde_json::{Value, json};

use crate::common::{Scratch, assert_says};
use crate::lab::{self, Call, node_tool, stdout, story};

/// Logs its call, reads its input as ssh would, and does what the file `HOOK-RUN` says.
const HOOK: &str = r#"
cd "$LAB"
{ printf '%s\0' "$1"; env -0; printf '\0'; } >> "calls-$RIGPLAN_MACHINE"
cd "$OLDPWD"
cat > /dev/null
if [ "$1" = test ]; then
  echo '<testsuite><testcase name="t"><system-out><![CDATA[<error >]]></system-out></testcase></testsuite>' > "$RIGPLAN_RESULTS/t.xml"
fi
if [ -e "$LAB/$1-$RIGPLAN_RUN" ]; then . "$LAB/$1-$RIGPLAN_RUN"; fi
"#;

/// A lab of two machines whose hooks all call [`HOOK`].
fn lab(runs: usize, faults: &[(&str, &str)]) -> (Plan, Scratch) {
    let mut plan = lab::plan(2, runs, "");
    let scratch = Scratch::with(faults);
    let hooks = lab::HOOKS.map(|hook| {
        let first = if hook == "install" { "#!/bin/bash\n[[ -n ${BASH} ]]" } else { "true" };
        let command =
            format!("{first} || exit 9\nLAB='{0}' sh '{0}/hook' {hook} # ${{{{ x }}}}", scratch.root().display());
        format!("hooks.{hook} = {{ command = {}, retries = {} }}\n", json!(command), u8::from(hook == "provision"))
    });
    let machines = "machines.rig-2 = { label = 'lab && bench-7', variables = { HOST = \"it's|$far\", RUNS = 3 } }";
    plan.inputs.pipeline = toml::from_str(&(hooks.concat() + machines)).unwrap();
    scratch.write("hook", HOOK);
    scratch.write("plan.json", plan.to_json());
    (plan, scratch)
}

fn calls(scratch: &Scratch) -> Vec<Call> {
    let log = |machine| std::fs::read_to_string(scratch.path(&format!("calls-{machine}"))).unwrap_or_default();
    let call = |entry: &str| {
        let (script, variables) = entry.split_once('\0').unwrap();
        let env = variables.split('\0').filter_map(|pair| pair.split_once('=')).map(|(a, b)| (a.into(), b.into()));
        Call { script: script.into(), env: env.collect() }
    };
    (log("rig-1") + &log("rig-2")).split_terminator("\0\0").map(call).collect()
}

/// Renders the plan to `file`, and reads that back as data.
fn rendered(scratch: &Scratch, service: &str, file: &str) -> Value {
    scratch.write(file, scratch.ok(&format!("render plan.json --to {service}")));
    serde_json::from_str(&stdout(node_tool("js-yaml").arg(scratch.path(file)))).unwrap()
}

fn gitlab(scratch: &Scratch, flags: &[&str]) -> (bool, String) {
    stdout(Command::new("git").args(["init", "-q"]).current_dir(scratch.root()));
    let mut command = node_tool("gitlab-ci-local");
    command.current_dir(scratch.root()).env("HOME", scratch.root()).env_remove("HOST");
    let output = command.args(flags).output().unwrap();
    (output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

#[test]
#[ignore = "needs gitlab-ci-local"]
fn gitlab_makes_each_run_once_with_its_values() {
    let (plan, scratch) = lab(4, &[]);
    let file = rendered(&scratch, "gitlab", ".gitlab-ci.yml");
    let placed = |job: &str| json!([file[job]["tags"], file[job]["resource_group"]]);
    assert_eq!(placed("run-rig-1"), json!([["rig-1"], "rig-1"]));
    assert_eq!(placed("run-rig-2"), json!([["lab", "bench-7"], "rig-2"]));
    let (green, log) = gitlab(&scratch, &[]);
    assert!(green, "{log}");
    lab::assert_faithful(&plan, &calls(&scratch));
    assert!(plan.runs().all(|(_, run)| scratch.path(&format!("results/{}/t.xml", run.id)).exists()));
}

#[test]
#[ignore = "needs gitlab-ci-local"]
fn gitlab_follows_a_choice_and_fails_on_a_misspelt_one() {
    let (_, scratch) = lab(4, &[]);
    rendered(&scratch, "gitlab", ".gitlab-ci.yml");
    let (green, log) = gitlab(&scratch, &["--variable", "MACHINES=rig-2", "--variable", "RUNS=r2-3, r1-1"]);
    assert!(!green);
    assert_says(&log, &["No chosen machine made the run r1-1"]);
    assert!(!log.contains("made the run r2-3"), "{log}");
    assert_eq!(story(&calls(&scratch), "rig-1"), "");
    assert_eq!(story(&calls(&scratch), "rig-2"), "claim:3 provision:3 install:3 test:3 release:3");
}

/// Runs a job's scripts as GitHub's runner would, shows each to `watch`, and says whether all passed.
fn github_job(scratch: &Scratch, file: &Value, job: &str, watch: impl Fn(&str, &Child)) -> bool {
    let job = &file["jobs"][job];
    let variables = [&file["env"], &job["env"]].into_iter().flat_map(|env| env.as_object().unwrap());
    let evaluated = |value: &str| {
        let value = if value.starts_with("${{ inputs.") { "" } else { value };
        assert!(!value.contains("${{"), "GitHub would evaluate a part of {value}");
        value.to_owned()
    };
    let variables = variables.map(|(name, value)| (name, evaluated(value.as_str().unwrap()))).collect_vec();
    let mut green = true;
    for step in job["steps"].as_array().unwrap() {
        if let Some(script) = step["run"].as_str()
            && (green || step["if"] == "always()")
        {
            assert!(script.chars().count() <= 21_000);
            let mut bash = Command::new("bash");
            bash.args(["-eo", "pipefail", "-c", &evaluated(script)]).env_remove("HOST").envs(variables.clone());
            let mut child =
                bash.current_dir(scratch.root()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            watch(script, &child);
            green &= child.wait().unwrap().success();
        }
    }
    green
}

fn actionlint(scratch: &Scratch, file: &str) {
    scratch.write("labels.yml", "self-hosted-runner: {labels: [rig-*, lab, bench-7]}");
    stdout(Command::new("actionlint").args(["-config-file", "labels.yml", file]).current_dir(scratch.root()));
}

#[test]
#[ignore = "needs actionlint and js-yaml"]
fn github_makes_each_run_once_with_its_values() {
    let (mut plan, scratch) = lab(4, &[]);
    plan.inputs.pipeline.hooks.release.as_mut().unwrap().secrets = vec!["BMC".into()];
    scratch.write("plan.json", plan.to_json());
    let file = rendered(&scratch, "github", "workflow.yml");
    actionlint(&scratch, "workflow.yml");
    let job = &file["jobs"]["run-rig-2"];
    assert_eq!(json!([job["runs-on"], job["concurrency"]]), json!([["self-hosted", "lab", "bench-7"], "rig-2"]));
    let with_secrets =
        job["steps"].as_array().unwrap().iter().filter(|step| step["env"]["BMC"] == "${{ secrets.BMC }}");
    assert_says(with_secrets.exactly_one().unwrap()["run"].as_str().unwrap(), &["release"]);
    assert!(["run-rig-1", "run-rig-2"].iter().all(|job| github_job(&scratch, &file, job, |_, _| ())));
    lab::assert_faithful(&plan, &calls(&scratch));
}

#[test]
#[ignore = "needs js-yaml"]
fn a_failing_or_hanging_run_is_recorded_and_the_rest_go_on() {
    let (mut plan, scratch) = lab(
        5,
        &[
            ("provision-r1-1", "exit 1"),
            ("test-r1-2", "sleep 100"),
            ("test-r1-3", "echo '<testcase><failure/></testcase>' > $RIGPLAN_RESULTS/t.xml"),
            ("test-r1-4", "rm $RIGPLAN_RESULTS/t.xml"),
            ("results/r1-5/stale.xml", "<testcase><failure/></testcase>"),
            ("claim-r2-1", "exit 1"),
        ],
    );
    plan.inputs.pipeline.hooks.test.as_mut().unwrap().timeout = Some(rigplan::plan::Timeout { seconds: 3 });
    scratch.write("plan.json", plan.to_json());
    let file = rendered(&scratch, "github", "workflow.yml");
    assert!(["run-rig-1", "run-rig-2"].iter().all(|job| !github_job(&scratch, &file, job, |_, _| ())));
    let expected = "claim:1 provision:1 provision:1 provision:2 install:2 test:2 provision:3 install:3 test:3 \
                    install:4 test:4 provision:5 install:5 test:5 release:5";
    assert_eq!(story(&calls(&scratch), "rig-1"), expected);
    assert_eq!(story(&calls(&scratch), "rig-2"), "claim:1 release:1");
    let recorded = (1..=5).filter(|run| scratch.path(&format!("results/r1-{run}/rigplan-hook.xml")).exists());
    assert_eq!(recorded.collect_vec(), [1, 2, 4]);
    assert!(!scratch.path("results/r1-5/stale.xml").exists());
}

#[test]
#[ignore = "needs js-yaml"]
fn an_abort_stops_the_hook_and_releases_the_machine() {
    let hang = "trap 'touch stopped; exit 1' TERM; touch hanging; sleep 100 & wait";
    let (_, scratch) = lab(3, &[("test-r1-2", hang)]);
    let file = rendered(&scratch, "github", "workflow.yml");
    let wait_for = |name: &str| {
        let appears = |_| scratch.path(name).exists() || (std::thread::sleep(Duration::from_millis(20)), false).1;
        assert!((0..3000).any(appears), "no {name}");
    };
    let abort = |script: &str, driver: &Child| {
        if script.ends_with(" test") {
            wait_for("hanging");
            stdout(Command::new("kill").args(["-TERM", &driver.id().to_string()]));
        }
    };
    assert!(!github_job(&scratch, &file, "run-rig-1", abort));
    wait_for("stopped");
    assert_eq!(story(&calls(&scratch), "rig-1"), "claim:1 provision:1 install:1 test:1 install:2 test:2 release:2");
    assert_says(&scratch.read("results/r1-2/rigplan-hook.xml"), &["aborted"]);
}

#[test]
#[ignore = "needs js-yaml"]
fn a_job_without_a_test_hook_fails() {
    let scratch = lab::scratch(&lab::plan(1, 1, "hooks.claim = 'touch claimed'"));
    let file = rendered(&scratch, "github", "workflow.yml");
    assert_says(&file.to_string(), &["set `test` under [hooks]"]);
    assert!(!github_job(&scratch, &file, "run-rig-1", |_, _| ()));
    assert!(!scratch.path("claimed").exists());
}

#[test]
#[ignore = "needs actionlint and js-yaml"]
fn a_long_job_is_cut_into_steps_and_an_empty_plan_is_a_valid_workflow() {
    let scratch = lab::scratch(&lab::plan(1, 900, "hooks.test = 'true'"));
    let mut file = rendered(&scratch, "github", "workflow.yml");
    file["env"]["RUNS"] = "r1-900".into();
    github_job(&scratch, &file, "run-rig-1", |_, _| ());
    assert_eq!(scratch.read(".rigplan/rig-1/runs").lines().count(), 900);
    assert!(scratch.path("results/r1-900").exists());

    let scratch = lab::scratch(&lab::plan(0, 0, "hooks.test = 'true'"));
    rendered(&scratch, "github", "workflow.yml");
    actionlint(&scratch, "workflow.yml");
}

#[test]
fn a_plan_too_large_for_one_file_is_split_as_the_refusal_says() {
    let scratch = lab::scratch(&lab::plan(500, 40, "hooks.test = 'true'"));
    let refusal = scratch.run("render plan.json --to github");
    assert_eq!(refusal.code, 2);
    assert_says(&refusal.stderr, &["GitHub takes up to 500,000"]);
    let parts: usize = refusal.stderr.trim().rsplit_once('/').unwrap().1.parse().unwrap();
    let files = (1..=parts).map(|part| scratch.ok(&format!("render plan.json --to github --part {part}/{parts}")));
    let files = files.inspect(|file| assert!(file.len() <= 500_000)).join("");
    let runs = files.lines().filter_map(|line| line.trim().split_once("|")).filter(|(id, _)| !id.contains(' '));
    let runs = runs.map(|(id, _)| id).filter(|id| id.starts_with('r')).counts();
    assert!(runs.len() == 20_000 && runs.values().all(|&count| count == 1));
}

#[test]
fn what_a_service_cannot_do_is_refused_with_the_reason() {
    let mut slow = lab::plan(1, 2, "");
    slow.machines[0].minutes = 6.0 * 24.0 * 60.0;
    lab::scratch(&slow).fails("render plan.json --to github", 2, &["rig-1 needs about 144 hours", "5 days", "--part"]);
    let either = lab::plan(1, 1, "hooks = { test = 'true', label = 'a || b' }");
    lab::scratch(&either).fails("render plan.json --to gitlab", 2, &["cannot choose a runner by `a || b`"]);
}

#[test]
fn machines_with_like_names_get_jobs_and_locks_of_their_own() {
    let mut plan = lab::plan(3, 1, "hooks.test = 'true'");
    for (machine, name) in plan.machines.iter_mut().zip(["a$b", "A b", "${{ x }}"]) {
        machine.name = name.into();
    }
    let scratch = lab::scratch(&plan);
    assert_says(&scratch.ok("render plan.json --to gitlab"), &["\nrun-a_b:", "\nrun-A_b-2:", "tags: [\"a$$b\"]"]);
    assert_says(&scratch.ok("render plan.json --to github"), &["concurrency: \"A_b-2\"", "\"${{ '${{' }} x }}\""]);
}

/// A lab in which these hooks run on a controller.
fn handed_over(hooks: &[&str], faults: &[(&str, &str)]) -> (Plan, Scratch) {
    let (plan, scratch) = lab(4, faults);
    let mut document = json!(plan);
    for &hook in hooks {
        document["inputs"]["pipeline"]["hooks"][hook]["label"] = "lab".into();
    }
    scratch.write("plan.json", document.to_string());
    (plan, scratch)
}

#[test]
#[ignore = "needs actionlint and js-yaml"]
fn github_hands_a_machine_from_runner_to_runner() {
    for (hooks, runners) in [
        (&["claim", "provision", "release"][..], "lab rig-1 lab rig-1 lab"),
        (&["release"], "rig-1 lab"),
        (&["install"], &("rig-1 lab rig-1 ".repeat(4) + "rig-1")),
    ] {
        let (plan, scratch) = handed_over(hooks, &[]);
        let file = rendered(&scratch, "github", "workflow.yml");
        actionlint(&scratch, "workflow.yml");
        assert_eq!(file["concurrency"], "rigplan");
        let jobs = file["jobs"].as_object().unwrap().iter().filter(|(name, _)| name.starts_with("run")).collect_vec();
        let first = jobs.iter().filter(|(name, _)| name.ends_with("rig-1")).collect_vec();
        assert_eq!(first.iter().map(|(_, job)| job["runs-on"][1].as_str().unwrap()).join(" "), runners);
        assert!(first.array_windows().all(|[before, next]| next.1["needs"] == **before.0));
        assert!(first.last().unwrap().1["if"].as_str().unwrap().starts_with("always()"));
        assert!(jobs.iter().all(|(name, _)| github_job(&scratch, &file, name, |_, _| ())));
        lab::assert_faithful(&plan, &calls(&scratch));
    }
}

#[test]
#[ignore = "needs gitlab-ci-local"]
fn gitlab_hands_a_machine_from_runner_to_runner_under_one_lock() {
    let faults = [("provision-r1-1", "exit 1"), ("claim-r2-1", "exit 1")];
    let (_, scratch) = handed_over(&["claim", "provision", "release"], &faults);
    let parent = rendered(&scratch, "gitlab", ".gitlab-ci.yml");
    assert_eq!(
        json!([parent["run"]["resource_group"], parent["run"]["trigger"]["strategy"]]),
        json!(["rigplan", "mirror"])
    );
    // gitlab-ci-local checks the parent, and runs the child in a new folder for each job.
    stdout(Command::new("git").args(["init", "-q"]).current_dir(scratch.root()));
    stdout(node_tool("gitlab-ci-local").arg("write-pipeline").current_dir(scratch.root()).env("HOME", scratch.root()));
    scratch.write(".gitlab-ci.yml", scratch.read("rigplan-pipeline.yml"));
    let (green, log) = gitlab(&scratch, &["--shell-isolation", "--no-artifacts-to-source"]);
    assert!(!green);
    let expected = "claim:1 provision:1 provision:1 provision:2 install:2 test:2 \
                    provision:3 install:3 test:3 install:4 test:4 release:4";
    assert_eq!(story(&calls(&scratch), "rig-1"), expected, "{log}");
    assert_eq!(story(&calls(&scratch), "rig-2"), "claim:1 release:1");
}
