//! `rigplan.toml`: defaults for every command's options.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::search::Seconds;
use crate::model::Value;
use crate::plan::{Agent, Group, Hooks, Method, SETTING, Values};
use crate::suite::Effort;
use crate::{Error, Mistake, Result, Source, files, words};

const FILE: &str = "rigplan.toml";

/// Defaults for rigplan's options. Flags win over them.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The inventory: a folder of sheets, one sheet, or a database.
    pub inventory: Option<PathBuf>,
    /// An existing database to read the parts from, if no inventory is given.
    pub database: Option<crate::import::Database>,
    /// Columns of the inventory that are not hardware parameters, each as `column` or `<kind>_<column>`.
    pub ignore_columns: Vec<String>,
    /// The places in a machine, by name, where one slot for each kind is not right.
    pub slots: crate::inventory::Slots,
    /// The model of the software.
    pub model: Option<PathBuf>,
    /// How many values a tuple has.
    pub strength: Option<usize>,
    /// The folder that `plan` writes to.
    pub out: Option<PathBuf>,
    /// How machines are chosen.
    pub method: Option<Method>,
    /// The strength of the base configurations of the ranked method.
    #[serde(alias = "base-strength")]
    pub base_strength: Option<usize>,
    /// Build at most so many machines.
    #[serde(alias = "max-machines")]
    pub max_machines: Option<usize>,
    /// Make at most so many runs.
    #[serde(alias = "max-runs")]
    pub max_runs: Option<usize>,
    /// End within so many hours, with the machines working side by side.
    #[serde(alias = "max-hours")]
    pub max_hours: Option<f64>,
    /// The plan whose machines and runs a new one keeps.
    pub previous: Option<PathBuf>,
    /// When replanning, move at most so many parts beyond those that mend broken machines.
    #[serde(alias = "max-moves")]
    pub max_moves: Option<usize>,
    /// Combinations that some run must hold.
    #[schemars(with = "Vec<IndexMap<String, Wanted>>")]
    require: Vec<IndexMap<String, Spanned<Wanted>>>,
    /// For a parameter, the weights of its values, from 1 to 100. A value that is not listed weighs 1.
    pub weights: IndexMap<String, IndexMap<String, u32>>,
    /// Attributes that earn no coverage. Constraints still see them.
    pub ignore: Vec<String>,
    /// For a numeric attribute, the names of its bands, each with the least number in it.
    pub bands: IndexMap<String, IndexMap<String, f64>>,
    /// Parameters that are covered at a higher strength.
    pub groups: Vec<Group>,
    /// Machines that are built as given: for a name, the ids of its parts, or none to keep it as it stands.
    pub pinned: IndexMap<String, Vec<String>>,
    /// The minutes that a run takes, without its setup, until results tell.
    #[serde(alias = "run-minutes")]
    pub run_minutes: Option<f64>,
    /// The minutes that it takes to change a parameter between two runs.
    #[serde(alias = "setup-minutes")]
    pub setup_minutes: IndexMap<String, f64>,
    /// The lab's own commands, through which a pipeline does its work.
    pub hooks: Hooks,
    /// The real machines, by their names in the plan.
    pub machines: IndexMap<String, Agent>,
    /// The database of parts and results.
    pub db: Option<PathBuf>,
    /// How much work follows construction.
    pub effort: Option<Effort>,
    /// Improve for this many seconds.
    #[serde(alias = "time-limit")]
    pub time_limit: Option<Seconds>,
    /// Another seed gives another result.
    pub seed: Option<u64>,
    /// How many cores to use.
    pub threads: Option<NonZeroU16>,
    /// The text that they were read from.
    #[serde(skip)]
    source: Source,
}

/// A value in a required combination.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected one value: a text, a number, true or false")]
enum Wanted {
    Plain(Value),
    Decimal(#[expect(dead_code, reason = "its spelling counts")] f64),
}

impl Settings {
    /// The settings in the working directory, or none if it has no such file.
    pub fn load() -> Result<Settings> {
        if !Path::new(FILE).exists() {
            return Ok(Settings::default());
        }
        let source = files::read_text(Path::new(FILE))?;
        let settings = toml::from_str(&source.text).map_err(|error| syntax_mistake(&source, &error))?;
        Ok(Settings { source, ..settings })
    }

    /// The required combinations. A decimal stays as it is written, because version 3.10 is not 3.1.
    pub fn required(&self) -> Vec<Values> {
        let value = |wanted: &Spanned<Wanted>| match wanted.get_ref() {
            Wanted::Plain(value) => value.clone(),
            Wanted::Decimal(_) => Value::Text(self.source.text[wanted.span()].to_owned()),
        };
        self.require.iter().map(|it| it.iter().map(|(name, wanted)| (name.clone(), value(wanted))).collect()).collect()
    }

    /// Gives the mistakes that the planner found in its options their lines in the file, or the `flags` that set them.
    pub fn locate(&self, error: Error, flags: &[&str]) -> Error {
        let Error::Input(mistakes) = error else { return error };
        let locate = |mistake: Mistake| {
            let Some(setting) = mistake.place.strip_prefix(SETTING) else { return mistake };
            match self.line_of(setting, &mistake.text) {
                _ if flags.contains(&setting) => {
                    Mistake::new(mistake.cause).at(format_args!("--{}", setting.replace('_', "-"))).help(mistake.help)
                }
                Some(line) => self.source.mistake(line, mistake.cause).help(mistake.help),
                None => Mistake::new(mistake.cause).help(mistake.help),
            }
        };
        Error::Input(mistakes.into_iter().map(locate).collect())
    }

    /// The first line that has `word`, from where `setting` starts.
    fn line_of(&self, setting: &str, word: &str) -> Option<usize> {
        let table = toml::de::DeTable::parse(&self.source.text).ok()?;
        let key = table.get_ref().keys().find(|key| words::fold(key.get_ref()) == words::fold(setting))?;
        let first = self.source.line_at(key.span().start);
        let has_word = |line: &str| !line.trim_start().starts_with('#') && line.contains(word) && !may_be_secret(line);
        Some(first + self.source.text.lines().skip(first - 1).position(has_word).unwrap_or(0))
    }
}

fn may_be_secret(text: &str) -> bool {
    text.contains("://") || text.to_lowercase().contains("password")
}

fn syntax_mistake(source: &Source, error: &toml::de::Error) -> Mistake {
    let line = source.line_at(error.span().unwrap_or_default().start);
    let mistake = source.mistake(line, in_plain_words(error.message()));
    if source.text.lines().nth(line - 1).is_some_and(may_be_secret) || may_be_secret(&mistake.cause) {
        let help = "it may hold a password, so it is not shown; check its key, its quotes and its section";
        return Mistake::new("this line is not valid here").at(mistake.place).help(help);
    }
    // serde lists every key that it knows, which is too many to be of help.
    match error.message().split('`').skip(1).step_by(2).collect::<Vec<_>>().split_first() {
        Some((key, known)) if error.message().starts_with("unknown field") => source
            .mistake(line, format_args!("there is no setting `{key}` here"))
            .help(words::suggest(key, known.iter().filter(|it| !it.contains('-')))),
        _ if error.message().starts_with("invalid type: map") => mistake.help(
            "a key with a dot needs quotes, as in \"22.10\" = 3; `[[require]]` and `[[groups]]` have double brackets",
        ),
        _ => mistake,
    }
}

/// serde speaks of Rust's types.
fn in_plain_words(message: &str) -> String {
    let Some((found, expected)) = message.rsplit_once(", expected ").filter(|_| message.starts_with("invalid ")) else {
        return message.to_owned();
    };
    let expected = match expected {
        "u8" => "a whole number up to 255",
        "u32" | "u64" | "usize" => "a whole number, not below 0",
        "a nonzero u16" => "a whole number above 0",
        "f64" => "a number",
        "a map" => "a table, such as { name = 1 }",
        "a sequence" => "a list",
        "a string" | "path string" => "a text in quotes",
        other => other,
    };
    let found = found.split_once(": ").map_or(found, |(_, found)| found);
    format!(
        "expected {expected}, not {}",
        if found == "map" {
            "a table"
        } else if found == "sequence" {
            "a list"
        } else {
            found
        }
    )
}
