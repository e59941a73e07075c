//! Standard output for results, standard error for everything else.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};

use crate::{Error, Mistake, Result, files, words};

/// Past this many, mistakes scroll the first ones away and usually share one cause.
const MOST_MISTAKES: usize = 50;

/// Writes a result as it is. A reader that has closed the pipe wants no more, which is no error.
pub fn print(result: impl AsRef<[u8]>) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(result.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(files::failure("write", Path::new("standard output"), &error))
        }
        _ => Ok(()),
    }
}

/// Writes a result as JSON.
pub fn print_json(result: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(result).map_err(Mistake::new)? + "\n")
}

/// Says something beside the result.
pub fn note(message: impl Display) {
    // With standard error gone, there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{message}");
}

/// Says that something may not be what the user meant.
pub fn warn(message: impl Display) {
    labelled("warning", AnsiColor::Yellow, message);
}

/// Says why there is no result.
pub fn report(error: &Error) {
    let Error::Input(mistakes) = error else {
        return labelled("error", AnsiColor::Red, error);
    };
    for mistake in mistakes.iter().take(MOST_MISTAKES) {
        labelled("error", AnsiColor::Red, mistake);
    }
    if mistakes.len() > MOST_MISTAKES {
        note(format_args!("and {}", words::counted(mistakes.len() - MOST_MISTAKES, "more mistake")));
    }
}

fn labelled(label: &str, colour: AnsiColor, message: impl Display) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    note(format_args!("{style}{label}:{style:#} {message}"));
}
