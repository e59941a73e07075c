//! GitLab CI and GitHub Actions, whose jobs run `templates/driver.sh`.

use std::collections::HashSet;

use itertools::Itertools;
use serde_json::json;

use super::jobs::{Chain, SPARE_MINUTES};
use super::{Lab, Rig, Step};
use crate::output::Consumer;
use crate::output::template::{embedded, fill};
use crate::plan::Plan;
use crate::{Mistake, Result, words};

/// `.gitlab-ci.yml`.
pub struct GitLab;

impl Consumer for GitLab {
    fn file_name(&self) -> &str {
        ".gitlab-ci.yml"
    }

    fn render(&self, plan: &Plan) -> Result<String> {
        // The limit of 2 MB applies to the parsed file, which is somewhat larger.
        let service = Service { name: "GitLab", most_file_bytes: 1_500_000, most_job_days: 28 };
        let mut context = service.context(plan)?;
        let mut text = fill(&embedded!("gitlab-ci.yml.tera"), &context)?;
        if context["handed_over"] == true {
            context["child"] = text.trim_end().into();
            text = fill(&embedded!("gitlab-parent.yml.tera"), &context)?;
        }
        service.within_size(text)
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
        service.within_size(fill(&embedded!("github.yml.tera"), &service.context(plan)?)?)
    }
}

struct Service {
    name: &'static str,
    most_file_bytes: usize,
    most_job_days: u64,
}

impl Service {
    fn context(&self, plan: &Plan) -> Result<serde_json::Value> {
        let lab = Lab::new(plan)?;
        let mut slugs = HashSet::new();
        let chain = |rig| self.within_time(rig).and_then(|most| Chain::new(&lab, rig, most, &mut slugs));
        let chains = lab.machines.iter().map(chain).collect::<Result<Vec<_>>>()?;
        let driver = embedded!("driver.sh").text;
        let setup = json!({ "hooks": lab.hooks, "software": lab.software, "refusal": lab.refusal, "driver": driver });
        Ok(json!({
            "setup": fill(&embedded!("setup.sh.tera"), &setup)?.trim_end(),
            "choice": embedded!("choice.sh").text.trim_end(),
            "release_minutes": SPARE_MINUTES + lab.hook("release").map_or(0, Step::most_minutes),
            "release_secrets": lab.hook("release").map(|hook| hook.secrets),
            "slugs": chains.iter().map(|chain| &chain.slug).join(","),
            "handed_over": chains.iter().any(|chain| chain.jobs.len() > 1),
            "chains": chains,
        }))
    }

    /// The most minutes that a job may take, if `rig` is expected to need no more.
    fn within_time(&self, rig: &Rig<'_>) -> Result<u64> {
        let most = self.most_job_days * 24 * 60;
        let (name, hours, limit) = (rig.name, rig.minutes / 60.0, words::counted(self.most_job_days, "day"));
        let cause = format!("{name} needs about {hours:.0} hours, and {} ends a job after {limit}", self.name);
        fits(rig.minutes / most as f64, cause).map(|()| most)
    }

    fn within_size(&self, text: String) -> Result<String> {
        let (size, most) = (words::grouped(text.len()), words::grouped(self.most_file_bytes));
        let cause = format!("this pipeline has {size} bytes, and {} takes up to {most} in one file", self.name);
        fits(text.len() as f64 / self.most_file_bytes as f64, cause).map(|()| text)
    }
}

/// Fails if something is more than once its limit.
fn fits(times: f64, cause: String) -> Result<()> {
    let parts = (times * 1.1).ceil();
    let help = format!("render it as {parts} files, with --part 1/{parts} to --part {parts}/{parts}");
    (times <= 1.0).ok_or(Mistake::new(cause).help(help).into())
}
