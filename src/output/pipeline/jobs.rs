//! Divides a machine's work into the jobs of GitLab and GitHub.
//!
//! Both hold a lock for one job only, and GitHub cancels jobs that queue for one. So a machine is a single
//! job wherever that can be. But a job has one runner: where hooks have different labels, the machine is handed
//! from job to job with the driver's state, and the whole pipeline takes a lock.

use std::collections::HashSet;

use itertools::Itertools;
use serde::Serialize;

use super::{Lab, Rig, Step, Turn, is_plain};
use crate::output::escape;
use crate::{Mistake, Result};

/// GitHub allows 21,000 characters in one step's script.
const MOST_SCRIPT_BYTES: usize = 20_000;
/// GitHub allows 100 characters in a job's id.
const MOST_SLUG_BYTES: usize = 80;
/// GitLab's limit.
const MOST_TAGS: usize = 50;
/// For checking out and uploading.
pub(super) const SPARE_MINUTES: u64 = 10;

/// The hooks before `release`, in the order of their calls.
const WORK: [&str; 4] = ["claim", "provision", "install", "test"];

/// The jobs of one machine, each of which waits for the one before.
#[derive(Serialize)]
pub(super) struct Chain<'a> {
    /// The machine's name, in the characters that a job's name and a lock's may have.
    pub slug: String,
    pub jobs: Vec<Job<'a>>,
}

#[derive(Serialize)]
pub(super) struct Job<'a> {
    name: String,
    needs: Option<String>,
    tags: Vec<String>,
    minutes: u64,
    /// The hooks that it calls for its runs.
    hooks: &'a [&'a str],
    secrets: Vec<&'a String>,
    releases: bool,
    /// These write the machine's variables and runs for the driver.
    scripts: Vec<String>,
}

/// Some hooks, for some runs, on one runner.
struct Shift<'a> {
    label: &'a str,
    hooks: &'a [&'a str],
    runs: &'a [Turn<'a>],
    releases: bool,
}

impl<'a> Chain<'a> {
    /// `slugs` holds those of the other machines.
    pub fn new(lab: &'a Lab<'_>, rig: &'a Rig<'_>, most_minutes: u64, slugs: &mut HashSet<String>) -> Result<Self> {
        let slug = slug(rig.name, slugs);
        let shifts = shifts(lab, rig);
        let name =
            |index: usize| if shifts.len() == 1 { format!("run-{slug}") } else { format!("run{}-{slug}", index + 1) };
        let job = |(index, shift): (usize, &Shift<'a>)| {
            let hooks = shift.hooks.iter().filter_map(|name| lab.hook(name));
            // The hooks' own timeouts should strike first, so that the remaining runs go on.
            let release = lab.hook("release").map_or(0, Step::most_minutes);
            let minutes = hooks.clone().map(Step::most_minutes).sum::<u64>() * shift.runs.len() as u64 + release;
            Ok(Job {
                name: name(index),
                needs: index.checked_sub(1).map(name),
                tags: tags(shift.label)?,
                minutes: (minutes + SPARE_MINUTES).min(most_minutes),
                hooks: shift.hooks,
                secrets: hooks.flat_map(|hook| hook.secrets).unique().collect(),
                releases: shift.releases,
                scripts: scripts(rig, shift.runs)?,
            })
        };
        let jobs = shifts.iter().enumerate().map(job).collect::<Result<_>>()?;
        Ok(Chain { slug, jobs })
    }
}

fn shifts<'a>(lab: &'a Lab<'_>, rig: &'a Rig<'_>) -> Vec<Shift<'a>> {
    let label_of = |hook: &Step<'a>| hook.label.unwrap_or(&rig.label);
    // A hook that is not set goes with the next.
    let label = |name: &str| {
        let mut onward = WORK.iter().skip_while(|&&other| other != name);
        onward.find_map(|name| lab.hook(name)).map_or(&*rig.label, label_of)
    };
    let stretches = if label("install") != label("test") {
        rig.runs.chunks(1).collect()
    } else if label("provision") != label("test") {
        rig.runs.chunk_by(|_, next| !next.provision).collect()
    } else {
        vec![&rig.runs[..]]
    };
    let teams = WORK.chunk_by(|a, b| label(a) == label(b));
    let shift = |(runs, hooks): (_, &'a [&'a str])| Shift { label: label(hooks[0]), hooks, runs, releases: false };
    let mut shifts = stretches.into_iter().cartesian_product(teams.collect_vec()).map(shift).collect_vec();
    match (&mut shifts[..], lab.hook("release").map(label_of)) {
        ([only], release) if release.is_none_or(|label| label == only.label) => only.releases = true,
        (_, Some(label)) => shifts.push(Shift { label, hooks: &[], runs: &[], releases: true }),
        (_, None) => {}
    }
    shifts
}

impl Step<'_> {
    /// How long all its attempts can take, each with the minute that it gets to stop.
    pub(super) fn most_minutes(&self) -> u64 {
        (u64::from(self.seconds).div_ceil(60) + 1) * (u64::from(self.retries) + 1)
    }
}

/// What a runner must have to match a Jenkins label expression.
fn tags(label: &str) -> Result<Vec<String>> {
    if let Ok(quoted) = serde_json::from_str::<String>(label) {
        return Ok(vec![quoted]);
    }
    let tags = label.split("&&").map(|tag| tag.trim().trim_matches('"').to_owned()).collect_vec();
    let has_operator = |tag: &String| ["||", "!", "->", "("].iter().any(|operator| tag.contains(operator));
    if tags.len() > MOST_TAGS || tags.iter().any(|tag| tag.is_empty() || has_operator(tag)) {
        let cause = format!("this service cannot choose a runner by `{label}`");
        return Err(Mistake::new(cause).help(format_args!("use up to {MOST_TAGS} labels, joined by `&&`")).into());
    }
    Ok(tags)
}

/// A plain form of `name` that differs from those `taken` in more than case, as GitHub demands.
fn slug(name: &str, taken: &mut HashSet<String>) -> String {
    let plain: String = name.chars().take(MOST_SLUG_BYTES).map(|c| if is_plain(c) { c } else { '_' }).collect();
    let mut slugs = std::iter::once(plain.clone()).chain((2..).map(|number| format!("{plain}-{number}")));
    slugs.find(|slug| taken.insert(slug.to_lowercase())).expect("the numbers never end")
}

fn scripts(rig: &Rig<'_>, runs: &[Turn<'_>]) -> Result<Vec<String>> {
    let exports = rig.variables.iter().map(|(name, value)| format!("export {name}={}", escape::bash(value)));
    let rows = runs.iter().map(|run| run.row(|value| escape::bash_field(value, '|')));
    let scripts = [appending("machine", exports), appending("runs", rows)].concat();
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
