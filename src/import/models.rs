//! Models from files.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::model::{ModelProvider, limits};
use crate::{Result, Source, files};

impl ModelProvider for Path {
    fn source(&self) -> Result<Source> {
        // A pipe has no size to ask for, so the limit applies while reading.
        let mut bytes = Vec::with_capacity(1 << 16);
        let read = File::open(self).and_then(|file| file.take(limits::MOST_BYTES + 1).read_to_end(&mut bytes));
        let name = self.display().to_string();
        limits::check_bytes(&name, read.map_err(|error| files::failure("read", self, &error))? as u64)?;
        Ok(Source::new(name, files::decode(&bytes)))
    }
}

impl ModelProvider for PathBuf {
    fn source(&self) -> Result<Source> {
        self.as_path().source()
    }
}
