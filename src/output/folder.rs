//! Replaces several files of a folder in one step.
//!
//! Invariant: at every moment, reading the files by name gives the old set or the new one, whole.
//!
//! No system call renames several files, and swapping the folder itself would disturb what else is in it.
//! So for a moment each file becomes a symbolic link through one shared link, `current`, which leads to the
//! old contents. One rename points `current` at the new contents, and then the links become plain files again.
//! A process that dies in between leaves links that read correctly, and the next one tidies them.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::{Result, files};

const STAGE: &str = ".rigplan-writing";

/// A folder that no other rigplan is writing to.
pub(super) struct Folder<'a> {
    path: &'a Path,
    stage: PathBuf,
    _lock: File,
}

impl<'a> Folder<'a> {
    /// Creates the folder if need be, waits for other writers, and tidies up after one that died.
    pub fn open(path: &'a Path) -> Result<Folder<'a>> {
        let attempt = || {
            fs::create_dir_all(path)?;
            let locked = |file: File| file.lock().map(|()| file);
            // Windows and NFS cannot lock a folder.
            let lock = File::open(path)
                .and_then(locked)
                .or_else(|_| File::create(path.join(".rigplan-lock")).and_then(locked))?;
            let folder = Folder { path, stage: path.join(STAGE), _lock: lock };
            folder.settle().map(|()| folder)
        };
        attempt().map_err(|error| files::failure("write to", path, &error))
    }

    /// Replaces all of `set`, each a file's name and contents, or none.
    pub fn replace(&self, set: &[(&str, String)]) -> Result<()> {
        let names: Vec<&str> = set.iter().map(|file| file.0).collect();
        let switched = self.prepare(set).and_then(|()| match link("old", &self.stage.join("current")) {
            Ok(()) => self.switch(&names),
            Err(_) => self.switch_without_links(&names),
        });
        switched.and(self.settle()).map_err(|error| files::failure("write to", self.path, &error))
    }

    fn prepare(&self, set: &[(&str, String)]) -> io::Result<()> {
        fs::create_dir_all(self.stage.join("new"))?;
        fs::create_dir(self.stage.join("old"))?;
        set.par_iter().try_for_each(|(name, contents)| {
            let mut file = File::create_new(self.stage.join("new").join(name))?;
            if let Ok(old) = fs::metadata(self.path.join(name)) {
                file.set_permissions(old.permissions())?;
            }
            file.write_all(contents.as_bytes())?;
            file.sync_all()
        })
    }

    fn switch(&self, names: &[&str]) -> io::Result<()> {
        let spare = self.stage.join("link");
        for name in names {
            let (file, kept) = (self.path.join(name), self.stage.join("old").join(name));
            if let Ok(file) = file.canonicalize() {
                fs::hard_link(&file, &kept).or_else(|_| fs::copy(&file, &kept).map(drop))?;
            }
            link(Path::new(STAGE).join("current").join(name), &spare)?;
            fs::rename(&spare, file)?;
        }
        link("new", &spare)?;
        fs::rename(spare, self.stage.join("current"))
    }

    /// Without links, a death can leave a part of one set, but still never a mix of two.
    fn switch_without_links(&self, names: &[&str]) -> io::Result<()> {
        for name in names.iter().skip(1) {
            unless_absent(fs::remove_file(self.path.join(name)))?;
        }
        names.iter().try_for_each(|name| fs::rename(self.stage.join("new").join(name), self.path.join(name)))
    }

    /// Turns each of our links into the plain file that it reads as.
    fn settle(&self) -> io::Result<()> {
        if !self.stage.exists() {
            return Ok(());
        }
        for entry in fs::read_dir(self.path)? {
            let file = entry?.path();
            if let Ok(target) = fs::read_link(&file)
                && target.starts_with(STAGE)
            {
                match fs::rename(self.path.join(target), &file) {
                    Err(error) if error.kind() == ErrorKind::NotFound => fs::remove_file(&file)?,
                    renamed => renamed?,
                }
            }
        }
        fs::remove_dir_all(&self.stage)
    }
}

fn unless_absent(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| (error.kind() == ErrorKind::NotFound).ok_or(error))
}

#[cfg(unix)]
fn link(target: impl AsRef<Path>, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(not(unix))]
fn link(_: impl AsRef<Path>, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}
