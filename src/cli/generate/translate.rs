//! Rewrites the command lines of ACTS and PICT as rigplan's own.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::time::SystemTime;

use clap::CommandFactory;
use itertools::Itertools;

use super::flags::character;
use crate::cli::{Cli, terminal};
use crate::{Error, Mistake, Result, files, words};

/// `arguments` as they are, unless they hold options of ACTS or PICT, or start with a model in place of a command.
pub fn translate(mut arguments: Vec<OsString>) -> Result<Vec<OsString>> {
    let Some(first) = arguments.get(1).cloned() else { return Ok(arguments) };
    let is_named = ["generate", "audit", "plan"].iter().any(|command| first == *command);
    let is_command = || Cli::command().find_subcommand(&first).is_some() || first == "help";
    let has_foreign = arguments[1..].iter().take_while(|word| *word != "--").any(|word| Foreign::of(word).is_some());
    let is_bare = !is_named && (has_foreign || is_file(&first)) && !is_command();
    if !(is_bare || is_named && has_foreign) {
        return Ok(arguments);
    }
    let command = if is_bare { "generate".into() } else { first.to_string_lossy().into_owned() };
    let words = arguments.split_off(if is_bare { 1 } else { 2 });
    let mut line = Line { command, manner: "model", flags: Vec::new(), seen: Vec::new() };
    let rest = line.absorb(words)?;
    arguments.truncate(1);
    arguments.extend(line.finish(rest)?);
    Ok(arguments)
}

fn is_file(word: &OsStr) -> bool {
    Path::new(word).metadata().is_ok_and(|found| !found.is_dir())
}

/// The word that older versions of ACTS want before the model.
fn is_entry_point(word: &OsStr) -> bool {
    (word == "cmd" || word.to_string_lossy().ends_with("ActsConsoleManager")) && !is_file(word)
}

/// With no option of ACTS, a second file may as well be a suite to audit or extend. So only ACTS's output is replaced.
fn check_replaceable(out: &Path) -> Result<()> {
    let is_output = |bytes: Vec<u8>| bytes.is_empty() || bytes.starts_with(b"# ACTS Test Suite Generation");
    if out.is_file() && !is_output(files::read(out)?) {
        let mistake = Mistake::new("this file exists, and the suite would replace it").at(out.display());
        return Err(mistake.help("to do so, put --out before it; to measure it: rigplan audit MODEL SUITE").into());
    }
    Ok(())
}

/// An option of another tool.
enum Foreign<'w> {
    Acts(&'w str, &'w str),
    Pict(char, Option<&'w str>),
    /// `-jar` and its like, from a line that ran Java.
    Java,
}

impl Foreign<'_> {
    fn of(word: &OsStr) -> Option<Foreign<'_>> {
        let text = word.to_str()?;
        if ["-jar", "-cp", "-classpath"].contains(&text)
            || ["-Xm", "-Xss", "-XX:", "-Djava.", "-Dfile."].iter().any(|it| text.starts_with(it))
        {
            return Some(Foreign::Java);
        }
        if let Some(option) = text.strip_prefix("-D").filter(|option| !option.starts_with(':')) {
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            return Some(Foreign::Acts(name, value));
        }
        // One letter, alone or before a colon. No likely path looks so, and one that does is taken as a path.
        let mut rest = text.strip_prefix(['/', '-'])?.chars();
        let letter = rest.next().filter(|&c| c.is_ascii_alphabetic() || c == '?')?.to_ascii_lowercase();
        let value = rest.as_str().strip_prefix(':');
        let is_option = (value.is_some() || rest.as_str().is_empty()) && !matches!(text, "-h" | "-V") && !is_file(word);
        is_option.then_some(Foreign::Pict(letter, value))
    }
}

/// A command line of ours, as it takes shape.
struct Line {
    command: String,
    manner: &'static str,
    /// Each flag, with the option that it stands for.
    flags: Vec<(String, String)>,
    seen: Vec<String>,
}

/// The flags for an option, or else what to do in its place.
type Flags = Result<Vec<String>, String>;

fn flag(text: impl Into<String>) -> Flags {
    Ok(vec![text.into()])
}

impl Line {
    /// Takes the foreign options out of `words`.
    fn absorb(&mut self, words: Vec<OsString>) -> Result<Vec<OsString>> {
        let (mut rest, mut mistakes) = (Vec::new(), Vec::new());
        let mut awaits_archive = false;
        for word in words {
            let (name, flags) = match Foreign::of(&word) {
                Some(Foreign::Acts(name, value)) => (name.to_owned(), self.acts(name, value)),
                Some(Foreign::Pict(letter, value)) => (letter.to_string(), self.pict(letter, value)),
                Some(Foreign::Java) => {
                    self.manner = "acts";
                    awaits_archive |= word == "-jar" || word == "-cp" || word == "-classpath";
                    continue;
                }
                None if std::mem::take(&mut awaits_archive) || rest.is_empty() && is_entry_point(&word) => continue,
                None => {
                    rest.push(word);
                    continue;
                }
            };
            let written = word.to_string_lossy();
            match flags {
                _ if self.seen.contains(&name) => mistakes.push(refusal(&written, "give each option once")),
                Ok(flags) => self.flags.extend(flags.into_iter().map(|flag| (flag, written.clone().into_owned()))),
                Err(help) => mistakes.push(refusal(&written, &help)),
            }
            self.seen.push(name);
        }
        Error::check(mistakes).and(Ok(rest))
    }

    fn acts(&mut self, name: &str, value: &str) -> Flags {
        self.manner = "acts";
        let choose = |choices: &str| Err(format!("use {choices}"));
        match (name, value.to_lowercase().as_str()) {
            ("doi", "-1") if self.command == "plan" => Ok(Vec::new()),
            ("doi", "-1") => flag("--strength=mixed"),
            ("doi", strength) if strength.parse().is_ok_and(|strength: usize| strength > 0) => {
                flag(format!("--strength={strength}"))
            }
            ("doi", _) => choose("a strength from 1 up, or -1 for mixed"),
            ("algo", "basechoice") => flag("--base-choice"),
            ("algo", "null") if self.command != "plan" => {
                self.command = "audit".into();
                Ok(Vec::new())
            }
            ("algo", algorithm @ ("ipog_d" | "ipof" | "ipof2")) => {
                terminal::warn(format_args!("-Dalgo={algorithm}: rigplan reaches the same coverage with its own IPOG"));
                Ok(Vec::new())
            }
            ("mode", "extend") => flag("--test-set=yes"),
            ("output", layout @ ("nist" | "numeric")) => flag(format!("--format={layout}")),
            ("output", "csv") => flag("--format=acts-csv"),
            ("chandler", "no") => flag("--no-constraints"),
            ("randstar", "off") => flag("--dont-care"),
            ("check", "on") => flag("--check"),
            ("combine", "all") => flag("--strength=max"),
            ("algo", "ipog")
            | ("mode", "scratch")
            | ("chandler", "solver" | "forbiddentuples")
            | ("randstar", "on")
            | ("check" | "debug", "off")
            | ("progress", "on" | "off") => Ok(Vec::new()),
            ("algo", _) => choose("ipog, basechoice or null"),
            ("mode", _) => choose("scratch or extend"),
            ("output", _) => choose("nist, numeric or csv, which Excel opens"),
            ("chandler", _) => choose("forbiddentuples, solver or no"),
            ("randstar" | "check" | "progress", _) => choose("on or off"),
            ("combine", _) => choose("all"),
            ("debug", _) => Err("leave it out".into()),
            _ => {
                Err(words::suggest(name, ["doi", "algo", "mode", "output", "chandler", "randstar", "check", "combine"]))
            }
        }
    }

    fn pict(&mut self, letter: char, value: Option<&str>) -> Flags {
        self.manner = "pict";
        let spelled = |name: &str, text| character(text).map(|c| vec![format!("--{name}={c}")]).map_err(str::to_owned);
        let seeded = |seed: u64| {
            terminal::note(format_args!("Used seed: {seed}"));
            flag(format!("--seed={seed}"))
        };
        match (letter, value) {
            ('o', Some(word)) if word.eq_ignore_ascii_case("max") => flag("--strength=max"),
            ('o', Some(strength)) if strength.parse().is_ok_and(|strength: usize| strength > 0) => {
                flag(format!("--strength={strength}"))
            }
            ('o', _) => Err("write /o:N or /o:max for the strength; --out names a file for the suite".into()),
            ('d', Some(text)) => spelled("separator", text),
            ('a', Some(text)) => spelled("alias-separator", text),
            ('n', Some(text)) => spelled("negative-mark", text),
            ('e', Some(file)) if !file.is_empty() => flag(format!("--extend={file}")),
            ('r', Some(seed)) if let Ok(seed) = seed.parse() => seeded(seed),
            ('r', None) => {
                seeded(SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| (time.subsec_micros() % 65_536).into()))
            }
            ('c', None) => flag("--case-sensitive"),
            ('s', None) => flag("--statistics"),
            ('f', Some(word)) if word.eq_ignore_ascii_case("json") => flag("--format=pict-json"),
            ('f', Some(word)) if word.eq_ignore_ascii_case("text") => Ok(Vec::new()),
            ('?', None) => flag("--help"),
            ('p' | 'x', _) => Err("a suite is always complete; `--effort quick` is the fastest way to one".into()),
            _ => Err("PICT's options are /o:N, /d:C, /a:C, /n:C, /e:FILE, /r[:N], /f:json, /c and /s; see also --help"
                .into()),
        }
    }

    /// The command, its flags and `rest`.
    fn finish(mut self, mut rest: Vec<OsString>) -> Result<Vec<OsString>> {
        let has = |line: &Line, start: &str| line.flags.iter().any(|(flag, _)| flag.starts_with(start));
        for (stronger, weaker) in [("--strength=max", "--strength"), ("--statistics", "--format")] {
            if has(&self, stronger) {
                self.flags.retain(|(flag, _)| flag == stronger || !flag.starts_with(weaker));
            }
        }
        let cli = Cli::command();
        let known = |flag: &str| {
            let name = flag.trim_start_matches('-').split('=').next();
            cli.find_subcommand(&self.command)?.get_arguments().find(|known| known.get_long() == name)
        };
        if self.command == "audit" {
            // Checking a stored test set is what `audit` does anyway.
            self.flags.retain(|(flag, _)| !matches!(flag.as_str(), "--check" | "--test-set=yes"));
        }
        let unknown = self.flags.iter().filter(|(flag, _)| flag != "--help" && known(flag).is_none());
        let help = format!("`rigplan {}` has no such option, so leave it out", self.command);
        Error::check(unknown.map(|(_, written)| refusal(written, &help)).collect())?;

        let mut own = vec![self.command.clone()];
        if self.command == "generate" {
            own.push(format!("--manner={}", self.manner));
            // ACTS names its output after the model.
            let takes_value = |word: &OsStr| {
                let flag = word.to_str().filter(|word| word.starts_with("--") && !word.contains('='));
                flag.and_then(known).is_some_and(|flag| flag.get_action().takes_values())
            };
            let is_plain = |&at: &usize| {
                !rest[at].to_string_lossy().starts_with('-') && !rest[..at].last().is_some_and(|word| takes_value(word))
            };
            if let Some((_, out)) = (0..rest.len()).filter(is_plain).collect_tuple().filter(|_| self.manner != "pict") {
                if self.manner == "model" {
                    check_replaceable(Path::new(&rest[out]))?;
                }
                rest.insert(out, "--out".into());
            }
        }
        own.extend(self.flags.iter().map(|(flag, _)| flag.clone()));
        Ok(own.into_iter().map(OsString::from).chain(rest).collect())
    }
}

fn refusal(option: &str, help: &str) -> Mistake {
    Mistake::new(format_args!("the option `{option}` cannot be honoured")).help(help)
}
