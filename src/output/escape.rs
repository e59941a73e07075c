//! Makes users' text stay text in each language that a consumer writes.

use std::fmt::Write;

/// Characters that end a line, or that YAML refuses to read as they are.
fn unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Copies `text`, with each `special` character written by `escape`.
fn escaped(
    text: &str,
    special: impl Fn(char) -> bool,
    escape: impl Fn(&mut String, char) -> std::fmt::Result,
) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if special(c) {
            escape(&mut out, c).expect("a string takes any text");
        } else {
            out.push(c);
        }
    }
    out
}

/// A Groovy string in which `$` is literal. One with several lines keeps them.
pub fn groovy(text: &str) -> String {
    let special = |c| c == '\\' || c == '\'' || (c != '\n' && unprintable(c));
    // Groovy decodes `\u` before it parses, so that form cannot stand for a quote or the end of a line.
    let body = escaped(text, special, |out, c| match c {
        '\\' | '\'' => write!(out, "\\{c}"),
        '\0'..='\u{ff}' => write!(out, "\\{:03o}", c as u32),
        _ => write!(out, "\\u{:04x}", c as u32),
    });
    if text.contains('\n') { format!("'''{body}'''") } else { format!("'{body}'") }
}

/// One word of a POSIX shell.
pub fn shell(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Text that bash's `printf %b` and `$'...'` read back: on one line, free of `delimiter`, and inert on GitHub.
pub fn bash_field(text: &str, delimiter: char) -> String {
    let special = |c| c == '\\' || c == delimiter || unprintable(c);
    let as_bytes = |out: &mut String, c: char| c.to_string().bytes().try_for_each(|byte| write!(out, "\\x{byte:02x}"));
    escaped(text, special, as_bytes).replace("${{", r"\x24{{")
}

/// One word of bash, on one line.
pub fn bash(text: &str) -> String {
    let body = bash_field(text, '\'');
    format!("{}'{body}'", if body == text { "" } else { "$" })
}

/// A YAML string, which no reader takes for a number.
pub fn yaml(text: &str) -> String {
    let body = escaped(
        text,
        |c| c == '\\' || c == '"' || unprintable(c),
        |out, c| if unprintable(c) { write!(out, "\\u{:04x}", c as u32) } else { write!(out, "\\{c}") },
    );
    format!("\"{body}\"")
}

/// A YAML string in which GitLab expands no variable.
pub fn gitlab(text: &str) -> String {
    yaml(&text.replace('$', "$$"))
}

/// A YAML string in which GitHub evaluates no expression.
pub fn github(text: &str) -> String {
    yaml(&text.replace("${{", "${{ '${{' }}"))
}

/// JSON that cannot end the `script` element that holds it.
pub fn json(value: &impl serde::Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string(value)?.replace('<', r"\u003c"))
}
