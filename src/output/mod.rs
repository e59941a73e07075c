//! Consumers: what turns a plan into files for people and for other programs.

mod bench;
mod escape;
mod folder;
mod gaps;
mod pipeline;
mod report;
mod selection;
mod template;

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path};

use itertools::Itertools;
use rayon::prelude::*;

use crate::plan::Plan;
use crate::{Error, Mistake, Result, files};
pub use bench::{Csv, Sheet};
use folder::Folder;
pub(crate) use gaps::GapsText;
pub use gaps::Uncovered;
pub use pipeline::{GitHub, GitLab, Jenkinsfile, warnings};
pub use report::Report;
pub use selection::retain_runs;
pub use template::Template;

/// The words by which rigplan knows its own files. They stand near the start of each.
pub const MARK: &str = "Written by rigplan";

/// How much of an existing file [`Consumer::wrote`] is shown.
const START_BYTES: u64 = 1024;

/// Turns a plan into one file.
pub trait Consumer: Sync {
    /// The name of that file, without a folder.
    fn file_name(&self) -> &str;

    /// The whole text of that file.
    fn render(&self, plan: &Plan) -> Result<String>;

    /// Whether the file that begins with `start` is an earlier output, which may be replaced.
    fn wrote(&self, start: &str) -> bool {
        start.contains(MARK)
    }
}

/// `plan.json`.
pub struct Json;

impl Consumer for Json {
    fn file_name(&self) -> &str {
        "plan.json"
    }

    fn render(&self, plan: &Plan) -> Result<String> {
        Ok(plan.to_json())
    }

    fn wrote(&self, start: &str) -> bool {
        ["\"format\"", "\"strength\""].iter().all(|field| start.contains(field))
    }
}

/// Writes each consumer's file into `folder`, as one set.
///
/// Whatever interrupts this, and however many write at once, the folder holds the old set or the new one,
/// whole. Other files in it stay. A file that is no earlier output is replaced only with `force`.
pub fn write_all(plan: &Plan, consumers: &[&dyn Consumer], folder: &Path, force: bool) -> Result<()> {
    let texts: Vec<Result<String>> = consumers.par_iter().map(|consumer| consumer.render(plan)).collect();
    let named = consumers.iter().zip(texts).map(|(consumer, text)| Ok((consumer.file_name(), text?)));
    let set = named.collect::<Result<Vec<_>>>()?;
    let locked = Folder::open(folder)?;
    check_replaceable(consumers, folder, force)?;
    locked.replace(&set)
}

/// Fails if [`write_all`] would refuse to replace a file, so that a caller can find out before it plans.
pub fn check_replaceable(consumers: &[&dyn Consumer], folder: &Path, force: bool) -> Result<()> {
    let mut mistakes = Vec::new();
    for name in consumers.iter().map(|consumer| consumer.file_name()).duplicates() {
        mistakes.push(Mistake::new(format_args!("two consumers write `{name}`")));
    }
    for consumer in consumers {
        let name = consumer.file_name();
        let path = folder.join(name);
        let in_the_way = |cause| Mistake::new(cause).at(path.display());
        if !matches!(Path::new(name).components().exactly_one(), Ok(Component::Normal(_))) {
            mistakes.push(Mistake::new(format_args!("a consumer's file name, `{name}`, is not a plain name")));
        } else if path.exists() && !path.is_file() {
            mistakes.push(in_the_way("this is not a file").help("move it, or choose another folder with --out"));
        } else if !force && start_of(&path)?.is_some_and(|start| !consumer.wrote(&start)) {
            let help = "choose another folder with --out, or replace the file with --force";
            mistakes.push(in_the_way("rigplan did not write this file, so it will not replace it").help(help));
        }
    }
    Error::check(mistakes)
}

/// The start of a file, unless it is absent or empty.
fn start_of(path: &Path) -> Result<Option<String>> {
    let mut start = Vec::new();
    match File::open(path).and_then(|file| file.take(START_BYTES).read_to_end(&mut start)) {
        Err(error) if path.exists() => Err(files::failure("read", path, &error)),
        _ => Ok((!start.is_empty()).then(|| files::decode(&start))),
    }
}
