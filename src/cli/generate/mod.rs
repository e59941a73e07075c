//! The generate commands.

use std::path::PathBuf;

use super::search::SearchFlags;
use super::settings::Settings;
use super::{Outcome, terminal};
use crate::Result;
use crate::model::{self, ModelProvider};
use crate::suite::{Generator, Ipog, Problem, recipe};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Writes a suite for a model alone
    Generate {
        model: PathBuf,
        #[arg(long, default_value = "2")]
        strength: usize,
        #[command(flatten)]
        search: SearchFlags,
    },
}

pub fn run(command: Command) -> Result<Outcome> {
    let Command::Generate { model, strength, search } = command;
    let model = model::read(&model.source()?, &model::Options::default())?;
    let problem = Problem::new(&model.sizes(), model.conditions(), strength);
    let suite = search.run(&Settings::load()?, |search| Ipog.generate(&problem, search));
    let suite = suite.or_else(|error| recipe::check_satisfiable(&model).and(Err(error)))?;
    let texts: Vec<_> = model.parameters.iter().map(model::Parameter::texts).collect();
    let mut out = model.parameters.iter().map(|parameter| parameter.name.as_str()).collect::<Vec<_>>().join(",") + "\n";
    for row in &suite.rows {
        for (texts, &cell) in texts.iter().zip(row) {
            out.push_str(&texts[usize::from(cell)]);
            out.push(',');
        }
        out.pop();
        out.push('\n');
    }
    terminal::print(out)?;
    Ok(Outcome::Done)
}

/// Rewrites the command lines of ACTS and PICT as rigplan's own.
pub fn translate(arguments: Vec<std::ffi::OsString>) -> Result<Vec<std::ffi::OsString>> {
    Ok(arguments)
}
