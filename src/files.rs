//! Reading and writing whole files, with errors that name them.

use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::{Error, Mistake, Result, Source};

/// The error for a failed attempt to `verb` the file at `path`.
pub fn failure(verb: &str, path: &Path, error: &io::Error) -> Error {
    let help = match error.kind() {
        io::ErrorKind::NotFound => "check the path and the working directory",
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
            "check its permissions, or choose another path"
        }
        io::ErrorKind::StorageFull => "free some space and try again",
        _ => "",
    };
    Mistake::new(format_args!("cannot {verb} it: {error}")).at(path.display()).help(help).into()
}

/// The bytes of a file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| failure("read", path, &error))
}

/// Bytes in any common encoding, as text.
pub fn decode(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow, and has heard enough after 64 KB that are not plain ASCII.
    let end = bytes.len().min(encoding_rs::Encoding::ascii_valid_up_to(bytes) + (64 << 10));
    detector.feed(&bytes[..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0.into_owned()
}

/// The text of a file, named by its path.
pub fn read_text(path: &Path) -> Result<Source> {
    Ok(Source::new(path.display().to_string(), decode(&read(path)?)))
}

/// Replaces a file as a whole, or not at all.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let attempt = || {
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(contents.as_ref())?;
        file.commit()
    };
    attempt().map_err(|error| failure("write", path, &error))
}
