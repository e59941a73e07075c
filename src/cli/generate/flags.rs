//! The flags that say how to read a model, which `generate` and `audit` share.

use std::path::Path;
use std::str::FromStr;

use itertools::Itertools;

use crate::cli::settings::Settings;
use crate::cli::terminal;
use crate::model::{self, Model, ModelProvider, Spelling};
use crate::{Mistake, Result};

/// What `--strength` says.
#[derive(Clone, Copy)]
pub enum Strength {
    Of(usize),
    /// Every combination.
    Max,
    /// Whatever the model asks for.
    Mixed,
}

impl FromStr for Strength {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Strength, Self::Err> {
        match text {
            "max" => Ok(Strength::Max),
            "mixed" => Ok(Strength::Mixed),
            _ => text
                .parse()
                .ok()
                .filter(|&strength| strength > 0)
                .map(Strength::Of)
                .ok_or("expected a whole number from 1 up, or `max`"),
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelFlags {
    /// How many values a tuple has, or `max` for every combination [default: the model's own, or 2]
    #[arg(long, value_name = "T")]
    pub strength: Option<Strength>,
    /// Only warn when a constraint names a value that its parameter lacks
    #[arg(long)]
    lenient: bool,
    /// Disregard the model's constraints
    #[arg(long)]
    no_constraints: bool,
    /// Disregard the model's relations
    #[arg(long)]
    no_relations: bool,
    /// In a PICT model, what separates values: a character, `space` or `tab` [default: ,]
    #[arg(long, value_name = "C", value_parser = character, allow_hyphen_values = true)]
    separator: Option<char>,
    /// In a PICT model, what separates the names of one value [default: |]
    #[arg(long, value_name = "C", value_parser = character, allow_hyphen_values = true)]
    alias_separator: Option<char>,
    /// In a PICT model, what marks a negative value [default: ~]
    #[arg(long, value_name = "C", value_parser = character, allow_hyphen_values = true)]
    negative_mark: Option<char>,
    /// In a PICT model, tell upper case from lower
    #[arg(long)]
    case_sensitive: bool,
}

pub fn character(text: &str) -> Result<char, &'static str> {
    match text {
        "space" => Ok(' '),
        "tab" => Ok('\t'),
        _ => text.chars().exactly_one().map_err(|_| "expected one character, `space` or `tab`"),
    }
}

impl ModelFlags {
    /// Reads the model and shows its warnings. `lenient` adds to the flag.
    pub fn read(&self, path: &Path, lenient: bool) -> Result<Model> {
        let usual = Spelling::default();
        let spelling = Spelling {
            separator: self.separator.unwrap_or(usual.separator),
            alias: self.alias_separator.unwrap_or(usual.alias),
            negative: self.negative_mark.unwrap_or(usual.negative),
            case_sensitive: self.case_sensitive,
        };
        let options = model::Options { hardware: Vec::new(), lenient: lenient || self.lenient, spelling };
        let mut model = model::read(&path.source()?, &options)?;
        warn_all(&model.warnings);
        if self.no_constraints {
            model.constraints.clear();
        }
        if self.no_relations {
            model.relations.clear();
        }
        Ok(model)
    }

    /// The flag wins, then the model, then the settings. No strength exceeds the number of inputs.
    pub fn strength(&self, model: &Model, settings: &Settings) -> Result<usize> {
        let inputs = model.parameters.iter().filter(|parameter| !parameter.is_result).count();
        let strength = match self.strength {
            Some(Strength::Of(strength)) => strength,
            Some(Strength::Max) => inputs,
            Some(Strength::Mixed) => model.strength.unwrap_or(2),
            None => model.strength.or(settings.strength).unwrap_or(2),
        };
        if strength == 0 {
            return Err(Mistake::new("the strength in the settings is 0").help("use a whole number from 1 up").into());
        }
        Ok(strength.min(inputs))
    }
}

/// Shows the first few, and counts the rest.
pub fn warn_all(warnings: &[Mistake]) {
    const MOST: usize = 20;
    warnings.iter().take(MOST).for_each(terminal::warn);
    if warnings.len() > MOST {
        terminal::note(format_args!("and {}", crate::words::counted(warnings.len() - MOST, "more warning")));
    }
}
