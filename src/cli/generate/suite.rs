//! `rigplan generate`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use itertools::Itertools;

use super::flags::{ModelFlags, Strength, warn_all};
use super::layout::{Layout, Sheet};
use crate::cli::search::SearchFlags;
use crate::cli::settings::Settings;
use crate::cli::{Outcome, terminal};
use crate::import::suites;
use crate::model::{self, Format, Listed, Listing, Model, ModelProvider, Row};
use crate::suite::audit::Audit;
use crate::suite::recipe::{self, Recipe};
use crate::suite::{Ipog, Suite};
use crate::words::{counted, first_few, grouped};
use crate::{Mistake, Result, files};

#[derive(clap::Args)]
#[group(id = "generate")]
pub struct Flags {
    /// The model: ACTS text, ACTS XML or PICT [default: `model` in rigplan.toml]
    model: Option<PathBuf>,
    /// Start with the rows of this suite, and add what they lack
    #[arg(long, value_name = "SUITE")]
    extend: Option<PathBuf>,
    /// Whether to start with the rows stored in the model [default: yes for ACTS text, no for XML]
    #[arg(long, value_name = "yes|no", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    test_set: Option<bool>,
    /// Vary one parameter at a time from its base choice, in place of covering tuples
    #[arg(long)]
    base_choice: bool,
    /// Write `*` where any value would do
    #[arg(long)]
    dont_care: bool,
    /// The layout of the suite [default: csv]
    #[arg(long)]
    format: Option<Layout>,
    /// Write the suite to this file, replacing it, in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Audit the suite before writing it
    #[arg(long)]
    check: bool,
    /// Print the numbers of tuples and rows in place of the suite
    #[arg(long, conflicts_with_all = ["out", "format"])]
    statistics: bool,
    /// Whose command line this was, which decides the defaults
    #[arg(long, hide = true)]
    manner: Option<Manner>,
    #[command(flatten)]
    reading: ModelFlags,
    #[command(flatten)]
    search: SearchFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Manner {
    Acts,
    Pict,
    /// That of the tool whose format the model has.
    Model,
}

pub fn run(flags: &Flags) -> Result<Outcome> {
    let start = Instant::now();
    // The other tools know no settings, so their command lines mean the same in any folder.
    let settings = if flags.manner.is_some() { Settings::default() } else { Settings::load()? };
    let path = flags.model.as_ref().or(settings.model.as_ref());
    let path = path.ok_or_else(|| Mistake::new("no model is given").help("name one: rigplan generate MODEL"))?;
    let mut model = flags.reading.read(path, matches!(flags.manner, Some(Manner::Pict | Manner::Model)))?;
    let manner = match flags.manner {
        Some(Manner::Model) => Some(if model.format == Format::Pict { Manner::Pict } else { Manner::Acts }),
        manner => manner,
    };
    if let Some(out) = &flags.out {
        check_is_no_model(out, path)?;
    }
    let mut strength = flags.reading.strength(&model, &settings)?;
    if manner == Some(Manner::Acts) && !matches!(flags.reading.strength, Some(Strength::Mixed)) {
        strength = if flags.reading.strength.is_some() { strength } else { 2 };
        if model.relations.drain(..).any(|relation| relation.strength > Some(strength)) {
            terminal::warn("as in ACTS, the model's relations count only with -Ddoi=-1");
        }
    }
    let seeds = seeds(flags, &model, flags.test_set.unwrap_or(manner.is_none() && model.format == Format::ActsText))?;
    let recipe = Recipe { strength, seeds, base_choice: flags.base_choice, dont_care: flags.dont_care };
    let suite = flags.search.run(&settings, |search| recipe.generate(&model, &Ipog, search))?;

    warn_of_unmarked(&model, &recipe);
    warn_of_unused(&model, &suite.rows);
    if flags.statistics {
        return statistics(&model, &recipe, &suite, start);
    }
    if flags.check && check(&model, &recipe, &suite)? == Outcome::Finding {
        return Ok(Outcome::Finding);
    }
    let layout = flags.format.unwrap_or(match manner {
        Some(Manner::Acts) => Layout::Nist,
        Some(_) => Layout::Tsv,
        None => Layout::Csv,
    });
    let is_mixed = matches!(flags.reading.strength, Some(Strength::Mixed));
    write(
        &Sheet { model: &model, rows: &suite.rows, layout, strength: (!is_mixed).then_some(strength) },
        flags.out.as_deref(),
    )?;
    match manner {
        None => terminal::note(summary(&model, &recipe, &suite)),
        // Scripts read this line from the console of ACTS.
        Some(Manner::Acts) if flags.out.is_some() => {
            terminal::print(format!("Number of Tests\t: {}\n", suite.rows.len()))?
        }
        Some(_) => {}
    }
    Ok(Outcome::Done)
}

/// Two models side by side, as `rigplan *.acts` gives, must not cost the second its content.
fn check_is_no_model(out: &Path, model: &Path) -> Result<()> {
    // Any line with a comma is a PICT parameter, so a suite would pass for such a model but for the colons.
    let declares = |line: &str| line.split_once(':').is_some_and(|(name, _)| !name.contains([',', '\t', '"']));
    let is_model = |text: &str| {
        let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
        Format::of(text) != Format::Pict || first.is_some_and(declares)
    };
    let is_same = || out.canonicalize().ok() == model.canonicalize().ok();
    if out.is_file() && (is_same() || out.source().is_ok_and(|other| is_model(&other.text))) {
        let mistake = Mistake::new("this is a model, so the suite will not replace it").at(out.display());
        return Err(mistake.help("choose another file for the suite").into());
    }
    Ok(())
}

fn seeds(flags: &Flags, model: &Model, with_test_set: bool) -> Result<Vec<Row>> {
    if flags.test_set == Some(true) && model.test_set.rows.is_empty() && flags.extend.is_none() {
        terminal::warn(format_args!("{} holds no test set to start with", model.file));
    }
    let (mut seeds, mut warnings) =
        if with_test_set { recipe::seeds(model, &model.test_set) } else { Default::default() };
    if let Some(path) = &flags.extend {
        let listing = suites::load(path, model)?;
        if listing.rows.is_empty() {
            terminal::warn(format_args!("{} holds no rows to start with", listing.file));
        }
        let (rows, more) = recipe::seeds(model, &listing);
        // A suite that was made from this model already starts with its test set.
        let holds = |row: &Row, seed: &Row| {
            row.iter().zip(seed).all(|(cell, wanted)| cell == wanted || *wanted == model::BLANK)
        };
        seeds.retain(|seed| !rows.iter().any(|row| holds(row, seed)));
        seeds = [rows, seeds].concat();
        warnings.extend(more);
    }
    warn_all(&warnings);
    Ok(seeds)
}

fn warn_of_unmarked(model: &Model, recipe: &Recipe) {
    let unmarked = model.parameters.iter().filter(|parameter| parameter.base.is_empty() && parameter.positives() > 1);
    let names = unmarked.map(|parameter| &parameter.name).collect_vec();
    if recipe.base_choice && !names.is_empty() {
        terminal::warn(format_args!("the first value is the base choice of: {}", first_few(&names, 12)));
    }
}

/// A value that no valid row can hold is often a slip in a constraint.
fn warn_of_unused(model: &Model, rows: &[Row]) {
    let mut unused = Vec::new();
    for (at, parameter) in model.parameters.iter().enumerate().filter(|(_, parameter)| !parameter.is_result) {
        let (mut seen, mut unseen) = (vec![false; parameter.values.len()], parameter.values.len());
        let mut rows = rows.iter();
        while let Some(row) = rows.next().filter(|_| unseen > 0) {
            if let Some(seen @ false) = seen.get_mut(usize::from(row[at])) {
                (*seen, unseen) = (true, unseen - 1);
            }
        }
        let values = parameter.values.iter().zip(seen).filter(|(_, seen)| !seen);
        unused.extend(values.map(|(value, _)| format!("{}={value}", parameter.name)));
    }
    if !unused.is_empty() {
        terminal::warn(format_args!("the constraints rule out {}", first_few(&unused, 12)));
    }
}

fn summary(model: &Model, recipe: &Recipe, suite: &Suite) -> String {
    let rows = counted(suite.rows.len(), "row");
    let seeds = if recipe.seeds.is_empty() {
        String::new()
    } else {
        format!(", starting with {}", counted(recipe.seeds.len(), "seed"))
    };
    let aim = match () {
        () if recipe.base_choice => return format!("{rows} around the base choices{seeds}."),
        () if !model.sub_models.is_empty() => " over sub-models",
        () if model.relations.iter().any(|relation| relation.strength > Some(recipe.strength)) => {
            ", and more within relations"
        }
        () => "",
    };
    let verdict = if suite.rows.len() == suite.lower_bound { " This is optimal: no such suite has fewer." } else { "" };
    format!("{rows} at strength {}{aim}{seeds}.{verdict}", recipe.strength)
}

fn audit(model: &Model, recipe: &Recipe, suite: &Suite) -> Result<Audit> {
    let rows = (1..).zip(&suite.rows).map(|(line, row)| Listed { line, row: row.clone(), unknown: Vec::new() });
    let partial =
        model.sub_models.iter().filter_map(|group| group.strength.filter(|&own| own < group.parameters.len()));
    let strength = if recipe.base_choice { 1 } else { partial.fold(recipe.strength, usize::min) };
    Audit::new(model, &Listing { rows: rows.collect(), ..Listing::default() }, strength, 0)
}

fn check(model: &Model, recipe: &Recipe, suite: &Suite) -> Result<Outcome> {
    let audit = audit(model, recipe, suite)?;
    let (share, strength) = (audit.main().share, audit.main().strength);
    let (covered, possible, invalid) =
        (grouped(share.covered), grouped(share.possible), counted(audit.invalid.len(), "invalid row"));
    terminal::note(format_args!(
        "Checked: {covered} of {possible} tuples of strength {strength} are covered, with {invalid}."
    ));
    let is_complete = |coverage: &crate::suite::audit::Coverage| coverage.share.covered == coverage.share.possible;
    let is_covered = if recipe.base_choice { is_complete(audit.main()) } else { audit.wanted().all(is_complete) };
    Ok(if is_covered && audit.invalid.is_empty() { Outcome::Done } else { Outcome::Finding })
}

/// The three lines of PICT's `/s`.
fn statistics(model: &Model, recipe: &Recipe, suite: &Suite, start: Instant) -> Result<Outcome> {
    let seconds = start.elapsed().as_secs();
    let tuples: u64 = audit(model, recipe, suite)?.wanted().map(|coverage| coverage.share.possible).sum();
    let time = format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    terminal::print(format!(
        "Combinations:   {tuples}\nGenerated tests:{}\nGeneration time:{time}\n",
        suite.rows.len()
    ))?;
    Ok(Outcome::Done)
}

fn write(sheet: &Sheet, out: Option<&Path>) -> Result<()> {
    let Some(out) = out else { return sheet.write(|bytes| terminal::print(bytes)) };
    let mut whole = Vec::new();
    sheet.write(|bytes| {
        whole.extend_from_slice(bytes);
        Ok(())
    })?;
    // A device or a pipe cannot be replaced.
    if out.exists() && !out.is_file() {
        return std::fs::write(out, whole).map_err(|error| files::failure("write", out, &error));
    }
    files::write(out, whole)
}
