//! Fits the runs into a number of runs and of hours, and makes the most of those that remain.

use itertools::Itertools;

use super::ledger::Ledger;
use super::spread::Load;
use super::{Bench, Job, rows};
use crate::model::Row;
use crate::plan::stage::Stage;
use crate::suite::{self, Search};

/// The shares of a machine's time that further setups may take. Which is best depends on the model, so each is tried.
const SETUP_SHARES: [f64; 4] = [0.0, 0.25, 0.5, 1.0];

/// The minutes in `hours`, with a little for rounding, so that six runs of ten minutes fit in one.
pub fn allowed_minutes(hours: f64) -> f64 {
    hours * 60.0 * (1.0 + 1e-12)
}

impl Bench<'_> {
    pub(super) fn most_runs(&self) -> usize {
        self.space.inputs.options.max_runs.unwrap_or(usize::MAX)
    }

    fn most_minutes(&self) -> f64 {
        self.space.inputs.options.max_hours.map_or(f64::MAX, allowed_minutes)
    }

    pub(super) fn is_within_budget(&self, jobs: &[Job]) -> bool {
        jobs.len() <= self.most_runs() && self.loads(jobs).iter().all(|load| load.minutes <= self.most_minutes())
    }

    pub(super) fn fit(&self, jobs: Vec<Job>, search: &Search) -> Vec<Job> {
        let jobs = self.spread(jobs);
        if self.is_within_budget(&jobs) {
            return jobs;
        }
        let problem = self.problem(&jobs);
        let best_first = suite::best_first(&problem, &rows(&jobs), problem.seeds.len());
        let mut jobs = best_first.into_iter().map(|(at, _)| jobs[at].clone()).collect_vec();
        if jobs.len() > self.most_runs() {
            let share = if self.space.inputs.options.max_hours.is_some() { 0.3 } else { 1.0 };
            jobs = self.maximized(jobs[..self.most_runs()].to_vec(), &[], &Stage::new(search, share).search());
            self.assign(&mut jobs);
            jobs = self.spread(jobs);
        }
        if self.is_within_budget(&jobs) { jobs } else { self.fit_in_time(&jobs, search) }
    }

    /// `jobs` come best first.
    fn fit_in_time(&self, jobs: &[Job], search: &Search) -> Vec<Job> {
        let costly = self.space.wishes.costly.iter().map(|&(column, _)| column);
        let frozen = (0..self.space.hardware.len()).chain(costly).collect_vec();
        let choices = SETUP_SHARES.iter().map(|&share| self.choose(jobs, share));
        let choices = choices.dedup_by(|a, b| rows(a) == rows(b)).collect_vec();
        let count = choices.len();
        let improve = |(done, jobs): (usize, Vec<Job>)| {
            let jobs = self.maximized(jobs, &frozen, &Stage::new(search, 1.0 / (count - done) as f64).search());
            let worth = Ledger::new(self.space).gain(&jobs.iter().map(|job| &job.row[..]).collect_vec()).worth;
            (jobs.iter().filter(|job| job.seed.is_some()).count(), worth, jobs)
        };
        choices.into_iter().enumerate().map(improve).max_by_key(|it| (it.0, it.1)).map(|it| it.2).unwrap_or_default()
    }

    /// The first jobs that each machine has time for, and then more on the machines that have time left.
    fn choose(&self, jobs: &[Job], setup_share: f64) -> Vec<Job> {
        let (space, mut loads) = (self.space, self.loads([]));
        let (mut chosen, mut left) = (Vec::new(), Vec::new());
        for job in jobs {
            if self.has_time(&loads[job.rig], &job.row, if job.seed.is_some() { 1.0 } else { setup_share }) {
                loads[job.rig].add(space, &job.row);
                chosen.push(job.clone());
            } else {
                left.push(job);
            }
        }
        // Away from its own machine, it takes several runs to cover what one did.
        let wanted = left.iter().cycle().take((4 * left.len()).min(self.most_runs().saturating_sub(chosen.len())));
        let (logic, mut open) = (space.logic(), (0..self.rigs.len()).collect_vec());
        let (mut judge, blank) = (logic.judge(), space.partial_row(&[]));
        for job in wanted {
            while let Some(at) = open.iter().position_min_by(|&&a, &&b| loads[a].minutes.total_cmp(&loads[b].minutes)) {
                let (rig, load) = (open[at], &mut loads[open[at]]);
                let mut rows =
                    [&job.row, &blank].into_iter().filter_map(|need| self.on(rig, load, need, &job.row, &mut judge));
                if let Some(row) = rows.find(|row| self.has_time(load, row, setup_share)) {
                    load.add(space, &row);
                    chosen.push(Job { rig, row, seed: None, is_kept: false });
                    break;
                }
                open.remove(at);
            }
        }
        chosen
    }

    fn has_time(&self, load: &Load, row: &Row, setup_share: f64) -> bool {
        let first_setup: f64 = self.space.wishes.costly.iter().map(|(_, minutes)| minutes).sum();
        let setup = load.setup_for(self.space, row);
        let is_modest = setup == 0.0 || load.setup_minutes + setup <= first_setup + setup_share * self.most_minutes();
        is_modest && load.minutes + setup + self.space.inputs.options.run_minutes <= self.most_minutes()
    }

    fn maximized(&self, jobs: Vec<Job>, frozen: &[usize], search: &Search) -> Vec<Job> {
        let mut rows = rows(&jobs);
        suite::maximize(&self.problem(&jobs), &mut rows, frozen, search);
        jobs.into_iter().zip(rows).map(|(job, row)| Job { row, ..job }).collect()
    }
}
