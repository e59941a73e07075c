//! One row of an inventory.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::words::fold;

/// One physical thing, or so many identical ones.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Part {
    /// Unique in the lab.
    pub id: String,
    /// Such as `cpu`.
    pub kind: String,
    /// The product's name, for people.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub model: String,
    /// Where people find it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub location: String,
    /// Anything else, for people.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub notes: String,
    /// How many there are. A plan names several `ID#1`, `ID#2`.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub quantity: u32,
    /// Whether plans may use it.
    #[serde(default, skip_serializing_if = "Status::is_available")]
    pub status: Status,
    /// The id of the part that it cannot leave, or empty.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub built_into: String,
    /// The name of the machine that it sits in today, or empty. Parts in one machine are known to fit.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub installed_in: String,
    /// The ids of other parts that it has worked with, and so is known to fit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub seen_with: Vec<String>,
    /// Its attribute and `accepts_*` cells, by column. A column of its kind that is missing here is blank.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub columns: BTreeMap<String, String>,
}

fn one() -> u32 {
    1
}

fn is_one(quantity: &u32) -> bool {
    *quantity == 1
}

impl Part {
    /// One available part, of which nothing else is known.
    pub fn new(kind: impl Into<String>, id: impl Into<String>) -> Part {
        Part {
            id: id.into(),
            kind: kind.into(),
            model: String::new(),
            location: String::new(),
            notes: String::new(),
            quantity: 1,
            status: Status::Available,
            built_into: String::new(),
            installed_in: String::new(),
            seen_with: Vec::new(),
            columns: BTreeMap::new(),
        }
    }

    /// Sets an attribute or an `accepts_*` cell.
    #[must_use]
    pub fn with(mut self, column: impl Into<String>, cell: impl ToString) -> Part {
        self.columns.insert(column.into(), cell.to_string());
        self
    }

    /// An attribute or an `accepts_*` cell, which is empty if it is blank.
    pub fn cell(&self, column: &str) -> &str {
        self.columns.get(column).map_or("", |cell| cell.trim())
    }

    /// What a plan calls each of its units.
    pub fn unit_names(&self) -> impl Iterator<Item = String> {
        (1..=self.quantity).map(|n| if self.quantity == 1 { self.id.clone() } else { format!("{}#{n}", self.id) })
    }
}

/// Whether plans may use a part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Plans may use it.
    #[default]
    Available,
    /// It is broken.
    Failed,
    /// Someone else has it.
    Reserved,
    /// It has left the lab.
    Retired,
}

impl Status {
    /// Whether plans may use the part.
    pub fn is_available(&self) -> bool {
        *self == Status::Available
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// For an `accepts_*` column, the folded name of the attribute that it is about.
pub fn accepted_name(column: &str) -> Option<String> {
    fold(column).strip_prefix("accepts").map(str::to_owned)
}
