//! The tera engine with rigplan's filters, and the consumer that renders a user's template.

use std::borrow::Cow;

use serde::Serialize;
use tera::{Context, ErrorKind, Kwargs, State, Tera, Value};

use super::pipeline::Lab;
use super::{Consumer, MARK, escape};
use crate::plan::Plan;
use crate::{Mistake, Result, Source};

/// A user's tera template, rendered over the context that the manual describes.
pub struct Template {
    /// The name of the file that it produces.
    pub file_name: String,
    /// The template. If its name ends in `.html` or `.xml`, with or without `.tera`, values are escaped to suit.
    pub source: Source,
}

impl Template {
    /// What a template can read.
    pub fn context(plan: &Plan) -> Result<impl Serialize> {
        let lab = Lab::new(plan)?;
        Ok(serde_json::json!({ "plan": plan, "hooks": lab.hooks_by_name(), "machines": lab.machines_in_full() }))
    }
}

impl Consumer for Template {
    fn file_name(&self) -> &str {
        &self.file_name
    }

    fn render(&self, plan: &Plan) -> Result<String> {
        fill(&self.source, &Template::context(plan)?)
    }
}

/// A file of `templates/`, built into the program.
macro_rules! embedded {
    ($name:literal) => {
        $crate::Source::new($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/templates/", $name)))
    };
}
pub(super) use embedded;

/// Renders `template` over the fields of `context`.
pub(super) fn fill(template: &Source, context: &impl Serialize) -> Result<String> {
    let attempt = || {
        let name = template.name.trim_end_matches(".tera");
        let mut tera = engine();
        tera.add_raw_template(name, &template.text)?;
        let mut context = Context::from_serialize(context)?;
        context.insert("mark", MARK);
        tera.render(name, &context)
    };
    attempt().map_err(|error| match error.kind() {
        ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report) => {
            template.mistake(report.span().start_line, report.message()).into()
        }
        _ => Mistake::new(error).at(&template.name).into(),
    })
}

fn engine() -> Tera {
    type Quote = fn(&str) -> String;
    let quotes: [(&str, Quote); 6] = [
        ("groovy", escape::groovy),
        ("shell", escape::shell),
        ("bash", escape::bash),
        ("yaml", escape::yaml),
        ("gitlab", escape::gitlab),
        ("github", escape::github),
    ];
    let mut tera = Tera::new();
    for (name, quote) in quotes {
        tera.register_filter(name, move |value: &Value, _: Kwargs, _: &State| text_of(value).map(|text| quote(&text)));
    }
    tera.register_filter("json", |value: &Value, _: Kwargs, _: &State| {
        text_of(value).and_then(|_| escape::json(value).map_err(tera::Error::message))
    });
    tera
}

/// A misspelt name must not pass through a filter as an empty text.
fn text_of(value: &Value) -> tera::TeraResult<Cow<'_, str>> {
    if value.is_undefined() {
        return Err(tera::Error::message("this is not defined; `rigplan render --json` shows what is"));
    }
    Ok(value.as_str().map_or_else(|| value.to_string().into(), Cow::Borrowed))
}
