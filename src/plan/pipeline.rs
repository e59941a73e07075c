//! How a lab runs a plan: its own commands, and the real machines behind the plan's names.

use std::borrow::Cow;
use std::fmt;

use indexmap::IndexMap;
use jiff::SignedDuration;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::model::Value;

/// What a pipeline needs to know beyond the machines and their runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Pipeline {
    /// The lab's own commands.
    pub hooks: Hooks,
    /// The real machines, by their names in the plan: `[machines.<name>]`.
    pub machines: IndexMap<String, Agent>,
}

/// The lab's own commands, through which a pipeline does its work: `[hooks]`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Hooks {
    /// The agent for machines that have no label of their own, such as a host that reaches them over SSH.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Takes a machine, before its first run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claim: Option<Hook>,
    /// Sets a machine up, before its first run and whenever a costly setting changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provision: Option<Hook>,
    /// Installs and configures the software, before every run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub install: Option<Hook>,
    /// Runs the tests, and leaves JUnit files in `$RIGPLAN_RESULTS`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<Hook>,
    /// Gives a machine back, whatever happened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release: Option<Hook>,
}

impl Hooks {
    /// The hooks that are set, by name, in the order of their calls.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &Hook)> {
        let names = ["claim", "provision", "install", "test", "release"];
        let hooks = [&self.claim, &self.provision, &self.install, &self.test, &self.release];
        names.into_iter().zip(hooks).filter_map(|(name, hook)| Some((name, hook.as_ref()?)))
    }
}

/// One of the lab's commands. Settings give it as a table, or as the command alone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(transform = or_command_alone)]
pub struct Hook {
    /// The script of a shell step.
    pub command: String,
    /// The label of the agent that runs it, if not the machine's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// How long one attempt may take.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Timeout>,
    /// How many more attempts follow one that fails or times out.
    #[serde(default)]
    pub retries: u8,
    /// Names of secrets that the CI service holds. Each arrives as a variable of that name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<String>,
}

impl From<&str> for Hook {
    fn from(command: &str) -> Hook {
        Hook { command: command.to_owned(), ..Hook::default() }
    }
}

fn or_command_alone(schema: &mut Schema) {
    schema.insert("type".into(), serde_json::json!(["string", "object"]));
}

impl Serialize for Hook {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Hook::serialize(self, serializer)
    }
}

// An untagged enum would hide which key of a table is wrong.
impl<'de> Deserialize<'de> for Hook {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Hook, D::Error> {
        struct CommandOrTable;
        impl<'de> Visitor<'de> for CommandOrTable {
            type Value = Hook;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a command, or a table with `command`")
            }
            fn visit_str<E: de::Error>(self, command: &str) -> Result<Hook, E> {
                Ok(command.into())
            }
            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Hook, A::Error> {
                Hook::deserialize(MapAccessDeserializer::new(table))
            }
        }
        deserializer.deserialize_any(CommandOrTable)
    }
}

/// How long a hook may take: whole minutes, or a text such as `90s` or `2h 30m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub struct Timeout {
    /// The time allowed, in seconds.
    pub seconds: u32,
}

impl TryFrom<serde_json::Value> for Timeout {
    type Error = String;

    fn try_from(value: serde_json::Value) -> Result<Timeout, String> {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let duration = text.parse().or_else(|_| format!("{text}m").parse::<SignedDuration>());
        match duration.map(|duration| u32::try_from(duration.as_secs())) {
            Ok(Ok(seconds @ 1..)) => Ok(Timeout { seconds }),
            _ => Err(format!("`{text}` is no timeout: give minutes, or a text such as \"90s\" or \"2h 30m\"")),
        }
    }
}

impl Serialize for Timeout {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{}s", self.seconds))
    }
}

impl JsonSchema for Timeout {
    fn schema_name() -> Cow<'static, str> {
        "Timeout".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "description": "Minutes, or a text such as `90s` or `2h 30m`.", "type": ["number", "string"] })
    }
}

/// What ties a machine of the plan to the real one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Agent {
    /// The label of its agent or runner, if not the machine's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Further variables for its hooks, such as its host name. Plans carry them, so keep secrets out.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub variables: IndexMap<String, Value>,
}
