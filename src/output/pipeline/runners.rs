//! GitLab CI and GitHub Actions.
//!
//! Both hold a lock for one job only, and GitHub cancels jobs that queue for one. So each machine is
//! a single job, in which `templates/driver.sh` loops over the runs.

use std::collections::HashSet;

use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

use super::{Lab, Rig, Step, is_plain};
use crate::output::template::{embedded, fill};
use crate::output::{Consumer, escape};
use crate::plan::Plan;
use crate::{Error, Mistake, Result, Source, words};

/// GitHub allows 21,000 characters in one step's script.
const MOST_SCRIPT_BYTES: usize = 20_000;
/// GitHub allows 100 characters in a job's id.
const MOST_SLUG_BYTES: usize = 80;
/// GitLab's limit.
const MOST_TAGS: usize = 50;
/// For checking out and uploading, and for the minute that a hook gets to stop.
const SPARE_MINUTES: u64 = 10;

struct Service {
    name: &'static str,
    most_file_bytes: usize,
    most_job_days: u64,
}

/// `.gitlab-ci.yml`.
pub struct GitLab;

impl Consumer for GitLab {
    fn file_name(&self) -> &str {
        ".gitlab-ci.yml"
    }

    fn render(&self, plan: &Plan) -> Result<String> {
        // The limit of 2 MB applies to the parsed file, which is somewhat larger.
        let service = Service { name: "GitLab", most_file_bytes: 1_500_000, most_job_days: 28 };
        service.render(plan, &embedded!("gitlab-ci.yml.tera"))
    }
}

/// A workflow for `.github/workflows/`.
pub struct GitHub;

impl Consumer for GitHub {
    fn file_name(&self) -> &str {
        "rigplan.yml"
    }

    fn render(&self, plan: &Plan) -> Result<String> {
        let service = Service { name: "GitHub", most_file_bytes: 500_000, most_job_days: 5 };
        service.render(plan, &embedded!("github.yml.tera"))
    }
}

#[derive(Serialize)]
struct Job {
    /// The machine's name, in the characters that a job's name and a lock's may have.
    slug: String,
    tags: Vec<String>,
    minutes: u64,
    /// These write the machine's variables and runs for the driver.
    scripts: Vec<String>,
}

impl Service {
    fn render(&self, plan: &Plan, template: &Source) -> Result<String> {
        let lab = Lab::new(plan)?;
        let mut taken = HashSet::new();
        let jobs = lab.machines.iter().map(|rig| self.job(&lab, rig, slug(rig.name, &mut taken)));
        let jobs = jobs.collect::<Result<Vec<_>>>()?;
        let driver = embedded!("driver.sh").text;
        let setup = json!({ "hooks": lab.hooks, "software": lab.software, "refusal": lab.refusal, "driver": driver });
        let (release, others): (Vec<_>, Vec<_>) = lab.hooks.iter().partition(|hook| hook.name == "release");
        let secrets = |hooks: &[&Step<'_>]| hooks.iter().flat_map(|hook| hook.secrets).unique().cloned().collect_vec();
        let context = json!({
            "setup": fill(&embedded!("setup.sh.tera"), &setup)?.trim_end(),
            "choice": embedded!("choice.sh").text.trim_end(),
            "secrets": { "run": secrets(&others), "release": secrets(&release) },
            "release_minutes": SPARE_MINUTES + release.iter().map(|hook| hook.most_minutes()).sum::<u64>(),
            "slugs": jobs.iter().map(|job| &job.slug).join(","),
            "jobs": jobs,
        });
        let text = fill(template, &context)?;
        if text.len() > self.most_file_bytes {
            let (size, most) = (words::grouped(text.len()), words::grouped(self.most_file_bytes));
            let cause = format!("this pipeline has {size} bytes, and {} takes up to {most} in one file", self.name);
            return Err(too_large(cause, text.len() as f64 / self.most_file_bytes as f64));
        }
        Ok(text)
    }

    fn job(&self, lab: &Lab<'_>, rig: &Rig<'_>, slug: String) -> Result<Job> {
        let most_minutes = self.most_job_days * 24 * 60;
        if rig.minutes > most_minutes as f64 {
            let (hours, limit) = (rig.minutes / 60.0, words::counted(self.most_job_days, "day"));
            let cause =
                format!("{} needs about {hours:.0} hours, and {} ends a job after {limit}", rig.name, self.name);
            return Err(too_large(cause, rig.minutes / most_minutes as f64));
        }
        // The hooks' own timeouts should strike first, so that the remaining runs go on.
        let calls = |hook: &Step<'_>| if matches!(hook.name, "claim" | "release") { 1 } else { rig.runs.len() as u64 };
        let minutes: u64 = lab.hooks.iter().map(|hook| hook.most_minutes() * calls(hook)).sum();
        let minutes = (minutes + SPARE_MINUTES).min(most_minutes);
        Ok(Job { slug, tags: self.tags(lab, rig)?, minutes, scripts: scripts(rig)? })
    }

    /// What the one runner of a machine's job must have.
    fn tags(&self, lab: &Lab<'_>, rig: &Rig<'_>) -> Result<Vec<String>> {
        let labels = lab.hooks.iter().map(|hook| hook.label.unwrap_or(&rig.label)).unique().collect_vec();
        let label = labels.first().copied().unwrap_or(&rig.label);
        let refuse = |cause: String, help: &str| Err(Mistake::new(cause).help(help).into());
        if labels.len() > 1 {
            let (service, labels) = (self.name, labels.join("`, `"));
            return refuse(
                format!(
                    "{service} locks a machine for one job on one runner, but the hooks of {} have the labels `{labels}`",
                    rig.name
                ),
                "give them one label, such as `label = \"controller\"` under [hooks], and reach the machine from there",
            );
        }
        if let Ok(quoted) = serde_json::from_str::<String>(label) {
            return Ok(vec![quoted]);
        }
        let tags = label.split("&&").map(|tag| tag.trim().trim_matches('"').to_owned()).collect_vec();
        let has_operator = |tag: &String| ["||", "!", "->", "("].iter().any(|operator| tag.contains(operator));
        if tags.len() > MOST_TAGS || tags.iter().any(|tag| tag.is_empty() || has_operator(tag)) {
            let help = format!("use up to {MOST_TAGS} labels, joined by `&&`");
            return refuse(format!("{} cannot choose a runner by `{label}`", self.name), &help);
        }
        Ok(tags)
    }
}

impl Step<'_> {
    /// How long all its attempts can take.
    fn most_minutes(&self) -> u64 {
        (u64::from(self.seconds).div_ceil(60) + 1) * (u64::from(self.retries) + 1)
    }
}

fn too_large(cause: String, times: f64) -> Error {
    let parts = (times * 1.1).ceil();
    Mistake::new(cause)
        .help(format_args!("render it as {parts} files, with --part 1/{parts} to --part {parts}/{parts}"))
        .into()
}

/// A plain form of `name` that differs from those `taken` in more than case, as GitHub demands.
fn slug(name: &str, taken: &mut HashSet<String>) -> String {
    let plain: String = name.chars().take(MOST_SLUG_BYTES).map(|c| if is_plain(c) { c } else { '_' }).collect();
    let mut slugs = std::iter::once(plain.clone()).chain((2..).map(|number| format!("{plain}-{number}")));
    slugs.find(|slug| taken.insert(slug.to_lowercase())).expect("the numbers never end")
}

fn scripts(rig: &Rig<'_>) -> Result<Vec<String>> {
    let exports = rig.variables.iter().map(|(name, value)| format!("export {name}={}", escape::bash(value)));
    let rows = rig.runs.iter().map(|run| run.row(|value| escape::bash_field(value, '|')));
    let mut scripts = appending("machine", exports);
    scripts.extend(appending("runs", rows));
    if scripts.iter().any(|script| script.len() > MOST_SCRIPT_BYTES + 100) {
        let cause = format!("a variable or a run of {} has more than {MOST_SCRIPT_BYTES} bytes", rig.name);
        return Err(Mistake::new(cause).help("use shorter values").into());
    }
    Ok(scripts)
}

/// Scripts that add `lines` to one of the driver's files, each short enough for a step.
fn appending(file: &str, lines: impl Iterator<Item = String>) -> Vec<String> {
    let fits = |text: &str, line: &str| text.len() + line.len() < MOST_SCRIPT_BYTES;
    let pieces =
        lines.coalesce(|text, line| if fits(&text, &line) { Ok(text + "\n" + &line) } else { Err((text, line)) });
    pieces.map(|piece| format!("cat >>\"$RIGPLAN_JOB/{file}\" <<'EOF'\n{piece}\nEOF")).collect()
}
