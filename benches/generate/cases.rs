//! What there is to run: a model's file and a strength.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rigplan::model::{self, Model, ModelProvider};
use rigplan::{Mistake, Result, files};
use serde::Deserialize;

use crate::hard;

/// The field's two large models. At strength 4 they are a test of time and memory, and left out of the mean size.
const LARGE: [&str; 2] = ["apache", "gcc"];

#[derive(Deserialize)]
pub struct Case {
    pub model: String,
    pub strength: usize,
    pub best_published_rows: Option<usize>,
    #[serde(skip)]
    pub path: PathBuf,
}

impl Case {
    fn new(path: PathBuf, strength: usize) -> Case {
        let model = path.file_stem().unwrap_or_default().display().to_string();
        Case { model, strength, best_published_rows: None, path }
    }

    pub fn name(&self) -> String {
        format!("{}-t{}", self.model, self.strength)
    }

    pub fn is_large(&self) -> bool {
        self.strength == 4 && LARGE.contains(&self.model.as_str())
    }
}

pub fn read_model(path: &Path) -> Result<Model> {
    model::read(&path.source()?, &model::Options::default())
}

/// The project's models that need no lab, at strengths 2 to 4.
pub fn own() -> Result<Vec<Case>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("models");
    let entries = fs::read_dir(&folder).map_err(|error| files::failure("read", &folder, &error))?;
    let paths = entries.flatten().map(|entry| entry.path()).sorted();
    let models = paths.filter_map(|path| Some((read_model(&path).ok()?.parameters.len(), path)));
    Ok(models.flat_map(|(width, path)| (2..=width.min(4)).map(move |t| Case::new(path.clone(), t))).collect())
}

/// Writes the hard models into `folder`.
pub fn hard(folder: &Path, seed: u64) -> Result<Vec<Case>> {
    let write = |(name, text)| {
        let path = folder.join(format!("{name}.acts"));
        files::write(&path, text).map(|()| Case::new(path, 2))
    };
    hard::models(seed).map(write).collect()
}

pub fn speed(data: &Path) -> Result<Vec<Case>> {
    let mut cases = listed(data, "speed.tsv")?;
    cases.extend(LARGE.map(|model| Case::new(path_of(data, model), 4)));
    Ok(cases)
}

pub fn sizes(data: &Path) -> Result<Vec<Case>> {
    Ok(listed(data, "sizes.tsv")?.into_iter().filter(|case| !case.is_large()).collect())
}

fn listed(data: &Path, name: &str) -> Result<Vec<Case>> {
    let source = files::read_text(&data.join(name))?;
    let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').from_reader(source.text.as_bytes());
    let cases: Vec<Case> = reader.deserialize().try_collect().map_err(|error| Mistake::new(error).at(&source.name))?;
    Ok(cases.into_iter().map(|case| Case { path: path_of(data, &case.model), ..case }).collect())
}

fn path_of(data: &Path, model: &str) -> PathBuf {
    data.join("models").join(format!("{model}.acts"))
}
