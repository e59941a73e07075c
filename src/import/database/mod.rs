//! Reads parts from another program's database, and never writes to it.

mod drivers;

use std::fmt;
use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::table::Table;
use crate::{Error, Mistake, Result, store};

/// The `[database]` settings: where an existing SQLite or PostgreSQL database is, and how to list its parts.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Database {
    /// Such as `postgres://user@host/name` or `sqlite:assets.db`.
    pub url: Option<String>,
    /// An environment variable that holds the URL. If it is set, it wins over `url`.
    pub url_env: Option<String>,
    /// One SELECT for each kind. Its columns are those of a sheet.
    pub queries: IndexMap<String, String>,
    /// A file of further rules of fit.
    pub rules: Option<PathBuf>,
}

/// Leaves out the URL, which may hold a password.
impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Database").field("queries", &self.queries).finish_non_exhaustive()
    }
}

impl Database {
    /// Each kind with the rows of its query, all from one state of the database.
    pub(super) fn tables(&self) -> Result<Vec<(String, Table)>> {
        if self.queries.is_empty() {
            return Err(mistake(
                "it has no queries",
                "add `[database.queries]`, with a line such as cpu = \"SELECT ...\"",
            ));
        }
        let url = self.url()?;
        let runtime = store::runtime()?;
        match url.split_once(':').map(|(scheme, _)| scheme) {
            Some("postgres" | "postgresql") => runtime.block_on(drivers::postgres(&url, &self.queries)),
            Some("sqlite") => runtime.block_on(drivers::sqlite(&url, &self.queries)),
            _ => Err(mistake("its URL is of an unknown form", "start it with `postgres://` or `sqlite:`")),
        }
    }

    fn url(&self) -> Result<String> {
        let from_environment = self.url_env.as_ref().and_then(|name| std::env::var(name).ok());
        let url = from_environment.filter(|url| !url.trim().is_empty()).or_else(|| self.url.clone());
        url.map(|url| url.trim().to_owned()).ok_or_else(|| match &self.url_env {
            Some(name) if name.chars().all(|c| c.is_alphanumeric() || c == '_') => {
                mistake(format_args!("the environment variable {name} is not set"), "set it to the database's URL")
            }
            _ => mistake("it has no URL", "set `url`, or set `url_env` to the name of an environment variable"),
        })
    }
}

fn mistake(cause: impl fmt::Display, help: &str) -> Error {
    Mistake::new(cause).at("[database]").help(help).into()
}
