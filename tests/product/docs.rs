//! Runs the `console` blocks of the docs, and follows their links.

use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;
use walkdir::WalkDir;
use wildmatch::WildMatchPattern;

use crate::common::{Scratch, project};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([project("README.md").into()]);
    paths.map(|path: PathBuf| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Each command of a page, with the lines shown after it.
fn commands(page: &str) -> Vec<(String, Vec<&str>)> {
    let mut commands = Vec::<(String, Vec<&str>)>::new();
    for line in page.split("```console\n").skip(1).flat_map(|rest| rest.lines().take_while(|line| *line != "```")) {
        match (line.strip_prefix("$ "), commands.last_mut()) {
            (Some(command), _) => commands.push((command.to_owned(), Vec::new())),
            (None, Some((command, _))) if command.ends_with('\\') => *command += &format!("\n{line}"),
            (None, last) => last.expect("a block starts with a command").1.push(line.trim_end()),
        }
    }
    commands
}

/// A copy of what the examples use of the project.
fn checkout() -> Scratch {
    let scratch = Scratch::new();
    for entry in ["rigplan.toml", "inventory", "models", "examples"].iter().flat_map(|top| WalkDir::new(project(top))) {
        let from = entry.unwrap().into_path();
        let to = scratch.root().join(from.strip_prefix(project("")).unwrap());
        if from.is_dir() { std::fs::create_dir(to) } else { std::fs::copy(from, to).map(drop) }.unwrap();
    }
    scratch
}

/// What is wrong with the first example of a page that fails.
fn fault(page: &str) -> Option<String> {
    let scratch = checkout();
    let binary = Path::new(env!("CARGO_BIN_EXE_rigplan")).parent().unwrap();
    let path = format!("{}:{}", binary.display(), std::env::var("PATH").unwrap());
    commands(page).into_iter().find_map(|(command, shown)| {
        let mut shell = Command::new("sh");
        shell.args(["-c", &command]).current_dir(scratch.root());
        let output = shell.env("PATH", &path).env("TMPDIR", scratch.root()).output().unwrap();

        // Progress appears only on a slow machine.
        let is_progress = |line: &str| {
            line.rsplit_once(": ")
                .is_some_and(|(_, end)| end.strip_suffix('%').is_some_and(|number| number.parse::<u8>().is_ok()))
        };
        let [out, err] = [&output.stdout, &output.stderr].map(|bytes| {
            let lines = str::from_utf8(bytes).unwrap().lines().filter(|line| !is_progress(line));
            lines.map(|line| format!("{}\n", line.trim_end())).collect::<String>()
        });
        // A page shows the result, with or without the messages before or after it.
        let texts = [format!("{err}{out}"), format!("{out}{err}"), out];
        let pattern: String = shown
            .iter()
            .map(
                |&line| if line.trim() == "..." { "\0".to_owned() } else { format!("{}\n", line.replace("...", "\0")) },
            )
            .collect();
        let as_shown =
            shown.is_empty() || texts.iter().any(|text| WildMatchPattern::<'\0', '\u{1}'>::new(&pattern).matches(text));
        let ended_well = output.status.success()
            || !shown.is_empty() && (output.status.code() == Some(1) || pattern.contains("error:"));
        (!as_shown || !ended_well).then(|| format!("$ {command}\n{}, after:\n{}", output.status, texts[0]))
    })
}

#[cfg(unix)]
#[test]
fn the_examples_in_the_docs_do_what_they_show() {
    let pages = pages();
    assert!(pages.iter().map(|page| commands(&page.1).len()).sum::<usize>() > 20);
    let faults =
        pages.iter().filter_map(|(path, page)| Some(format!("{}:\n{}", path.display(), fault(page)?))).join("\n");
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn links_in_the_docs_lead_somewhere() {
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(path.with_file_name(target).exists(), "{} links to {target}", path.display());
        }
    }
}
