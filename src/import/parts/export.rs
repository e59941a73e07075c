//! Writes an inventory as the folder that import reads.

use std::path::Path;

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::Format;
use super::sheet::stands_in;
use crate::import::table::to_csv;
use crate::inventory::{Field, Inventory, Part, RULES_FILE};
use crate::{Error, Mistake, Result, files};

/// Lists the checksums of what an export wrote, so that the next one can tell those files from edited ones.
const RECEIPT: &str = ".rigplan-export";

/// A header and a row for each of `parts`, which are of `kind`. Fields that none of them uses are left out.
pub fn rows(inventory: &Inventory, kind: &str, parts: &[&Part]) -> Vec<Vec<String>> {
    let columns = inventory.kinds.get(kind).map_or(&[][..], Vec::as_slice);
    // Without the field's own column, import would take an attribute such as `comments` for it.
    let is_mistakable = |field: Field| columns.iter().any(|column| stands_in(column, field, kind));
    let details =
        Field::DETAILS.into_iter().filter(|&field| is_mistakable(field) || parts.iter().any(|part| field.is_set(part)));
    let used = details.chain(is_mistakable(Field::Kind).then_some(Field::Kind));
    let (leading, trailing): (Vec<_>, Vec<_>) =
        [Field::Id].into_iter().chain(used).partition(|field| matches!(field, Field::Id | Field::Model));
    let row = |field: &dyn Fn(&Field) -> String, column: &dyn Fn(&String) -> String| {
        leading.iter().map(field).chain(columns.iter().map(column)).chain(trailing.iter().map(field)).collect_vec()
    };
    let header = row(&|field| field.name().to_owned(), &String::clone);
    let body = parts.iter().map(|part| row(&|field| field.of(part), &|column| part.cell(column).to_owned()));
    std::iter::once(header).chain(body).collect()
}

/// Writes one `<kind>.csv` for each kind, and `rules.txt`. Returns the files' names.
///
/// Without `force`, it replaces only files that an export wrote and nobody has edited since.
pub fn write(inventory: &Inventory, folder: &Path, force: bool) -> Result<Vec<String>> {
    let sheet = |kind: &String| {
        let parts = inventory.parts.iter().filter(|part| part.kind == *kind).collect_vec();
        (format!("{}.csv", super::cleaned_name(kind)), to_csv(rows(inventory, kind, &parts)))
    };
    let rules = inventory.rules.iter().map(|rules| (RULES_FILE.to_owned(), rules.text.clone()));
    let contents = inventory.kinds.keys().map(sheet).chain(rules).collect_vec();
    let receipt = contents.iter().map(|(name, text)| receipt_line(name, text.as_bytes())).join("");
    let earlier = std::fs::read_to_string(folder.join(RECEIPT)).unwrap_or_default();
    let both = format!("{earlier}{receipt}");
    let is_ours =
        |name: &str| std::fs::read(folder.join(name)).is_ok_and(|bytes| both.contains(&receipt_line(name, &bytes)));

    let foreign =
        contents.iter().map(|(name, _)| name).filter(|name| !force && folder.join(name).exists() && !is_ours(name));
    let mistake = |name: &String| {
        let mistake =
            Mistake::new("this file is not from an export, or was edited since").at(folder.join(name).display());
        mistake.help("export to another folder, or replace it with --force")
    };
    Error::check(foreign.map(mistake).collect())?;

    std::fs::create_dir_all(folder).map_err(|error| files::failure("create", folder, &error))?;
    // Until all files are written, either version of each counts as ours.
    files::write(&folder.join(RECEIPT), &both)?;
    contents.iter().try_for_each(|(name, text)| files::write(&folder.join(name), text))?;
    let written = earlier.lines().filter_map(|line| Some(line.split_once("  ")?.1));
    let plain = written.filter(|name| {
        Path::new(name).file_name() == Some(name.as_ref()) && Format::of(name.as_ref()) != Format::Other
    });
    for stale in plain.filter(|name| contents.iter().all(|(kept, _)| kept != name) && is_ours(name)) {
        let path = folder.join(stale);
        std::fs::remove_file(&path).map_err(|error| files::failure("remove", &path, &error))?;
    }
    files::write(&folder.join(RECEIPT), receipt)?;
    Ok(contents.into_iter().map(|(name, _)| name).collect())
}

/// A line as `sha256sum` prints it.
fn receipt_line(name: &str, bytes: &[u8]) -> String {
    format!("{:02x}  {name}\n", Sha256::digest(bytes).iter().format(""))
}
