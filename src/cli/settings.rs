//! `rigplan.toml`: defaults for every command's options.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use super::search::Seconds;
use crate::suite::Effort;
use crate::{Result, files};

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
}

impl Settings {
    /// The settings in the working directory, or none if it has no such file.
    pub fn load() -> Result<Settings> {
        if !Path::new(FILE).exists() {
            return Ok(Settings::default());
        }
        let source = files::read_text(Path::new(FILE))?;
        toml::from_str(&source.text).map_err(|error| {
            let line = source.line_at(error.span().unwrap_or_default().start);
            source.mistake(line, error.message()).into()
        })
    }
}
