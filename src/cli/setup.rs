//! Commands that help to set rigplan up: an example lab, completions, man pages and schemas.

use std::fs;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, ValueEnum};

use super::settings::Settings;
use super::{Cli, Outcome, terminal};
use crate::plan::Plan;
use crate::{Error, Mistake, Result, files};

/// Pairs each name, after `$to`, with the text of that file in the project's `$from`.
macro_rules! embedded {
    ($from:literal, $to:literal, $($name:literal),*) => {
        [$((concat!($to, $name), include_str!(concat!("../../", $from, $name)))),*]
    };
}

const LAB: &[(&str, &str)] = &embedded!(
    "templates/init/",
    "",
    "rigplan.toml",
    "model.acts",
    "parts/cpu.csv",
    "parts/motherboard.csv",
    "parts/nic.csv",
    "parts/storage.csv"
);
const HOOKS: &[(&str, &str)] = &embedded!(
    "examples/hooks/",
    "hooks/",
    "lab.sh",
    "claim.sh",
    "provision.sh",
    "install.sh",
    "test.sh",
    "release.sh",
    "suite.sh",
    "by-hand.sh.tera"
);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a small, working example lab to edit
    #[command(after_help = "Example:\n  rigplan init lab && cd lab && rigplan plan")]
    Init {
        /// The folder to write to; it is created if need be
        dir: PathBuf,
        /// Replace files that are there already
        #[arg(long)]
        force: bool,
    },
    /// Print completions for a shell
    #[command(after_help = "Example:\n  rigplan completions bash > ~/.local/share/bash-completion/completions/rigplan")]
    Completions { shell: clap_complete::Shell },
    /// Print the man page of rigplan, or of one of its commands
    #[command(after_help = "Example:\n  rigplan man inventory import | man -l -")]
    Man {
        /// The command, such as `plan`
        command: Vec<String>,
    },
    /// Print the JSON Schema of plan.json or of rigplan.toml
    #[command(after_help = "Example:\n  rigplan schema plan > plan.schema.json")]
    Schema { file: Described },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Described {
    Plan,
    Settings,
}

pub fn run(command: Command) -> Result<Outcome> {
    match command {
        Command::Init { dir, force } => init(&dir, force),
        Command::Completions { shell } => {
            // The generator panics on a closed pipe, so it gets a buffer.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "rigplan", &mut script);
            terminal::print(script)
        }
        Command::Man { command } => terminal::print(man_page(&command)?),
        Command::Schema { file: Described::Plan } => terminal::print_json(&schemars::schema_for!(Plan)),
        Command::Schema { file: Described::Settings } => terminal::print_json(&schemars::schema_for!(Settings)),
    }?;
    Ok(Outcome::Done)
}

fn init(dir: &Path, force: bool) -> Result<()> {
    let all = LAB.iter().chain(HOOKS).map(|(name, text)| (dir.join(name), *text));
    let in_the_way = |(path, text): &(PathBuf, &str)| {
        !force && path.exists() && files::read(path).ok().is_none_or(|old| old != text.as_bytes())
    };
    let mistake = |(path, _): (PathBuf, &str)| {
        Mistake::new("this file is there already").at(path.display()).help("choose another folder, or add --force")
    };
    Error::check(all.clone().filter(in_the_way).map(mistake).collect())?;
    for (path, text) in all {
        let folder = path.parent().unwrap_or(dir);
        fs::create_dir_all(folder).map_err(|error| files::failure("create", folder, &error))?;
        files::write(&path, text)?;
        #[cfg(unix)]
        if path.extension().is_some_and(|extension| extension == "sh") {
            let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
            fs::set_permissions(&path, executable).map_err(|error| files::failure("write", &path, &error))?;
        }
    }
    terminal::note(format_args!("Wrote an example lab. Next: cd {} && rigplan plan", dir.display()));
    Ok(())
}

fn man_page(path: &[String]) -> Result<Vec<u8>> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let command = path.iter().try_fold(&root, |parent, name| {
        let help = crate::words::suggest(name, parent.get_subcommands().map(clap::Command::get_name));
        parent
            .find_subcommand(name)
            .ok_or_else(|| Mistake::new(format_args!("there is no command `{name}`")).help(help))
    })?;
    let mut page = Vec::new();
    clap_mangen::Man::new(command.clone()).render(&mut page).map_err(Mistake::new)?;
    Ok(page)
}
