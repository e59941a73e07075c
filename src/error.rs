//! What can go wrong, in the two kinds that exit codes tell apart.

use std::fmt;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A result whose error is rigplan's own.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no result.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The input or the request is wrong, or a file cannot be used. Exit code 2.
    #[error("{}", .0.iter().join("\n\n"))]
    Input(Vec<Mistake>),
    /// The input is well formed and has no answer, as with a contradictory model. Exit code 1.
    #[error("{0}")]
    Finding(String),
}

impl Error {
    /// Fails with all of `mistakes`, if there are any.
    pub fn check(mistakes: Vec<Mistake>) -> Result<()> {
        mistakes.is_empty().ok_or(Error::Input(mistakes))
    }
}

impl From<Mistake> for Error {
    fn from(mistake: Mistake) -> Error {
        Error::Input(vec![mistake])
    }
}

/// One fault in the input: where it is, what it is, and what to do about it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mistake {
    /// Such as `web.acts:12`, or a sheet, row and column. Empty if the fault has no place.
    pub place: String,
    /// What is wrong.
    pub cause: String,
    /// The offending text, or empty.
    pub text: String,
    /// What to do, or empty.
    pub help: String,
}

impl Mistake {
    /// A mistake with only its cause.
    pub fn new(cause: impl fmt::Display) -> Mistake {
        Mistake { cause: cause.to_string(), ..Mistake::default() }
    }

    /// Adds where it is.
    #[must_use]
    pub fn at(self, place: impl fmt::Display) -> Mistake {
        Mistake { place: place.to_string(), ..self }
    }

    /// Adds the offending text, cut to fit a terminal.
    #[must_use]
    pub fn quoting(self, text: &str) -> Mistake {
        let text = text.trim();
        let kept = text.floor_char_boundary(200);
        let ending = if kept < text.len() { " ..." } else { "" };
        Mistake { text: text[..kept].replace(char::is_control, " ") + ending, ..self }
    }

    /// Adds what to do.
    #[must_use]
    pub fn help(self, help: impl fmt::Display) -> Mistake {
        Mistake { help: help.to_string(), ..self }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.place.is_empty() {
            write!(f, "{}: ", self.place)?;
        }
        f.write_str(&self.cause)?;
        for (label, line) in [("  | ", &self.text), ("  help: ", &self.help)] {
            if !line.is_empty() {
                write!(f, "\n{label}{line}")?;
            }
        }
        Ok(())
    }
}

/// A text, with the name that messages call it by.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Source {
    /// Usually a file name.
    pub name: String,
    /// The whole text.
    pub text: String,
}

impl Source {
    /// Names a text.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Source {
        Source { name: name.into(), text: text.into() }
    }

    /// The line, counted from 1, that holds the byte at `offset`.
    pub fn line_at(&self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    /// A mistake that names and quotes `line`, counted from 1.
    pub fn mistake(&self, line: usize, cause: impl fmt::Display) -> Mistake {
        let text = self.text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        Mistake::new(cause).at(format_args!("{}:{line}", self.name)).quoting(text)
    }
}
