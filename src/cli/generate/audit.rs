//! `rigplan audit`.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::{Map, Value as Json, json};

use super::flags::{ModelFlags, Strength};
use crate::cli::settings::Settings;
use crate::cli::{Outcome, gaps, terminal};
use crate::import::suites;
use crate::model::{Cell, Listing, Model, Relation};
use crate::suite::audit::{Audit, Coverage, Share};
use crate::words::{counted, first_few, grouped, percent};
use crate::{Mistake, Result, files};

#[derive(clap::Args)]
#[group(id = "audit")]
pub struct Flags {
    /// The model, or a plan
    #[arg(value_name = "MODEL|PLAN.json")]
    subject: PathBuf,
    /// The suite: a table, a workbook, JSON, or the output of ACTS or PICT [default: the test set in the model]
    suite: Option<PathBuf>,
    /// Answer in JSON
    #[arg(long)]
    json: bool,
    /// Fail only if a row is invalid or coverage is below this
    #[arg(long, value_name = "PERCENT", value_parser = threshold)]
    fail_under: Option<f64>,
    /// How many missing tuples to list [default: 20, or 1000 in JSON]
    #[arg(long, value_name = "N")]
    list: Option<usize>,
    #[command(flatten)]
    reading: ModelFlags,
}

/// How many invalid rows, and how many thin parameters, the text names.
const MOST_INVALID: usize = 20;
const MOST_THIN: usize = 5;

fn threshold(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok();
    percent.filter(|percent| (0.0..=100.0).contains(percent)).ok_or("expected a number from 0 to 100")
}

pub fn run(flags: &Flags) -> Result<Outcome> {
    if flags.suite.is_none() && is_json(&flags.subject)? {
        let Flags { json, fail_under, list, .. } = *flags;
        let strength = match flags.reading.strength {
            Some(Strength::Of(strength)) => Some(strength),
            Some(Strength::Max) => Some(usize::MAX),
            Some(Strength::Mixed) | None => None,
        };
        return gaps::Audit { plan: &flags.subject, strength, json, fail_under, list }.run();
    }
    if is_table(&flags.subject) && !flags.suite.as_deref().is_some_and(is_table) {
        let mistake = Mistake::new("this is named like a suite, but the model comes first").at(flags.subject.display());
        return Err(mistake.help("write: rigplan audit MODEL SUITE.csv").into());
    }
    let model = flags.reading.read(&flags.subject, false)?;
    let suite = read_suite(flags.suite.as_deref(), &model)?;
    let strength = flags.reading.strength(&model, &Settings::load()?)?;
    let audit = Audit::new(&model, &suite, strength, flags.list.unwrap_or(if flags.json { 1000 } else { 20 }))?;
    let report = Report { model: &model, audit: &audit, rows: suite.rows.len() };
    if flags.json { terminal::print_json(&report.json()) } else { terminal::print(report.text()) }?;

    let is_enough =
        |&Coverage { share, .. }: &Coverage| gaps::is_enough(share.covered, share.possible, flags.fail_under);
    Ok(if audit.invalid.is_empty() && audit.wanted().all(is_enough) { Outcome::Done } else { Outcome::Finding })
}

fn is_table(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ["csv", "tsv", "xlsx", "ods"].iter().any(|it| ending.eq_ignore_ascii_case(it)))
}

fn is_json(path: &Path) -> Result<bool> {
    let has_extension = path.extension().is_some_and(|extension| extension == "json");
    Ok(has_extension || path.is_dir() || path.is_file() && files::read(path)?.trim_ascii_start().starts_with(b"{"))
}

fn read_suite(path: Option<&Path>, model: &Model) -> Result<Listing> {
    let suite = match path {
        Some(path) => suites::load(path, model)?,
        None if !model.test_set.rows.is_empty() => model.test_set.clone(),
        None => {
            let mistake = Mistake::new("no suite is given, and this model holds no test set").at(&model.file);
            return Err(mistake.help("name one: rigplan audit MODEL SUITE.csv").into());
        }
    };
    let absent = suite.absent.iter().map(|&at| &model.parameters[at]).filter(|parameter| !parameter.is_result);
    let absent = absent.map(|parameter| parameter.name.clone()).collect_vec();
    for (names, remark) in
        [(&suite.ignored, "these columns are no parameters"), (&absent, "these parameters have no column")]
    {
        if !names.is_empty() {
            terminal::warn(format_args!("{}: {remark}: {}", suite.file, first_few(names, 12)));
        }
    }
    Ok(suite)
}

struct Report<'a> {
    model: &'a Model,
    audit: &'a Audit,
    rows: usize,
}

fn worded(Share { covered, possible }: Share) -> String {
    format!("{} of {} ({})", grouped(covered), grouped(possible), percent(covered, possible))
}

impl Report<'_> {
    fn names(&self, relation: &Relation) -> Vec<&str> {
        relation.parameters.iter().map(|&at| self.model.parameters[at].name.as_str()).collect()
    }

    fn text(&self) -> String {
        let Audit { invalid, strengths, relations, thinnest } = self.audit;
        let mut lines = vec![format!("{}, {} invalid", counted(self.rows, "row"), grouped(invalid.len()))];
        lines.extend(strengths.iter().map(|level| format!("Strength {}: {}", level.strength, worded(level.share))));
        lines.extend(relations.iter().map(|(relation, coverage)| {
            format!(
                "Strength {} among {}: {}",
                coverage.strength,
                first_few(&self.names(relation), 8),
                worded(coverage.share)
            )
        }));
        let mut section = |title: String, items: Vec<String>, all: u64| {
            if all > 0 {
                lines.push(format!("\n{title}:"));
                lines.extend(items.iter().map(|item| format!("  {item}")));
                lines.extend(
                    (all > items.len() as u64).then(|| format!("  and {} more", grouped(all - items.len() as u64))),
                );
            }
        };
        let rows =
            invalid.iter().take(MOST_INVALID).map(|row| format!("row {} (line {}) {}", row.row, row.line, row.reason));
        section("Invalid rows, which cover nothing".into(), rows.collect(), invalid.len() as u64);
        for Coverage { strength, share, missing } in self.audit.wanted() {
            let value = |&(at, cell): &(usize, Cell)| {
                format!("{}={}", self.model.parameters[at].name, self.model.parameters[at].values[usize::from(cell)])
            };
            let tuples = missing.iter().map(|tuple| tuple.iter().map(value).join(", ")).collect();
            section(format!("Missing at strength {strength}"), tuples, share.possible - share.covered);
        }
        let thin = thinnest
            .iter()
            .take(MOST_THIN)
            .map(|&(at, share)| format!("{}: {}", self.model.parameters[at].name, worded(share)));
        section("Thinnest parameters".into(), thin.collect(), thinnest.len().min(MOST_THIN) as u64);
        lines.join("\n") + "\n"
    }

    fn tuples(&self, coverage: &Coverage) -> Vec<Map<String, Json>> {
        let value = |&(at, cell): &(usize, Cell)| {
            (self.model.parameters[at].name.clone(), json!(self.model.parameters[at].values[usize::from(cell)]))
        };
        coverage.missing.iter().map(|tuple| tuple.iter().map(value).collect()).collect()
    }

    fn json(&self) -> Json {
        let Audit { invalid, strengths, relations, thinnest } = self.audit;
        let main = self.audit.main();
        let level = |Coverage { strength, share, .. }: &Coverage| json!({ "strength": strength, "covered": share.covered, "possible": share.possible });
        let relation = |(relation, coverage): &(Relation, Coverage)| {
            let mut fields = level(coverage);
            fields["parameters"] = json!(self.names(relation));
            fields["missing"] = json!(self.tuples(coverage));
            fields
        };
        let thin = |&(at, share): &(usize, Share)| json!({ "parameter": self.model.parameters[at].name, "covered": share.covered, "possible": share.possible });
        json!({
            "strength": main.strength,
            "covered": main.share.covered,
            "possible": main.share.possible,
            "rows": self.rows,
            "invalid_rows": invalid.iter().map(|row| row.row).collect_vec(),
            "invalid": invalid.iter().map(|row| json!({ "row": row.row, "line": row.line, "reason": row.reason })).collect_vec(),
            "strengths": strengths.iter().map(level).collect_vec(),
            "relations": relations.iter().map(relation).collect_vec(),
            "missing": self.tuples(main),
            "thinnest": thinnest.iter().map(thin).collect_vec(),
        })
    }
}
