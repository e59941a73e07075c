//! Parameters, typed constraints, and the readers of each model format.
//!
//! ```
//! use rigplan::{Source, model};
//!
//! let text = "[Parameter]\nOs (enum): linux, mac\nArm (boolean): true, false\n[Constraint]\nOs = \"mac\" => Arm";
//! let model = model::read(&Source::new("app.acts", text), &model::Options::default())?;
//! assert_eq!(model.sizes(), [2, 2]);
//! assert_eq!(model.broken_by(&[1, 1]).map(|constraint| constraint.line), Some(5));
//! # Ok::<(), rigplan::Error>(())
//! ```

mod acts;
mod arithmetic;
mod condition;
mod decimal;
mod draft;
mod key;
pub mod limits;
mod listing;
mod operand;
mod parameter;
mod pict;
#[cfg(test)]
pub(crate) mod random;
mod value;

pub use condition::{BLANK, Cell, Comparison, Condition, Operator, Row, Term};
pub(crate) use key::{key, whole};
pub use listing::{Listed, Listing, Record};
pub use parameter::Parameter;
pub use value::Value;

use std::borrow::Cow;

use crate::{Mistake, Result, Source};
use draft::Draft;

/// Supplies the text of a model, in any format that [`read`] knows. A path is one, and so is a [`Source`].
pub trait ModelProvider {
    /// The text. A plan carries it, so that it can be read again.
    fn source(&self) -> Result<Source>;
}

impl ModelProvider for Source {
    fn source(&self) -> Result<Source> {
        Ok(self.clone())
    }
}

/// What a model's text does not say.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The lab's attributes, which constraints may name. Their names and texts match loosely.
    pub hardware: Vec<Parameter>,
    /// Whether comparing a parameter with a value that it lacks is only worth a warning.
    pub lenient: bool,
    /// How a PICT model is spelled.
    pub spelling: Spelling,
}

/// The choices that PICT leaves to its command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spelling {
    /// Between values.
    pub separator: char,
    /// Between the names of one value.
    pub alias: char,
    /// Before a negative value.
    pub negative: char,
    /// Whether names and values that differ in case are different.
    pub case_sensitive: bool,
}

impl Default for Spelling {
    fn default() -> Spelling {
        Spelling { separator: ',', alias: '|', negative: '~', case_sensitive: false }
    }
}

/// The formats of models.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Sections such as `[Parameter]`.
    #[default]
    ActsText,
    /// What the ACTS GUI saves.
    ActsXml,
    /// Microsoft's PICT.
    Pict,
}

impl Format {
    /// The format that `text` has, or comes nearest to. Whatever is not ACTS counts as PICT.
    pub fn of(text: &str) -> Format {
        let first = text.trim_start().lines().next().unwrap_or_default();
        let is_markup = first.starts_with("<?") || first.starts_with("<!") || first.starts_with("<System");
        match () {
            () if is_markup || first.starts_with('<') && text.trim_end().ends_with('>') => Format::ActsXml,
            () if acts::is_text(text) => Format::ActsText,
            () => Format::Pict,
        }
    }
}

/// What can vary, and which combinations are valid.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The name of the system, or empty.
    pub name: String,
    /// The name of the text that it was read from.
    pub file: String,
    /// The format of that text.
    pub format: Format,
    /// The hardware parameters as they were given, then those that the text declares.
    pub parameters: Vec<Parameter>,
    /// How many of the parameters are hardware.
    pub hardware: usize,
    /// What every row must satisfy.
    pub constraints: Vec<Constraint>,
    /// The strength that the text asks for, if it does.
    pub strength: Option<usize>,
    /// Groups that are wanted at a strength of their own.
    pub relations: Vec<Relation>,
    /// PICT's sub-models: groups whose few settings act as the values of one parameter.
    pub sub_models: Vec<Relation>,
    /// The rows that the text holds under `[Test Set]`.
    pub test_set: Listing,
    /// Hardware values that constraints name and the lab lacks, each once.
    pub lacking: Vec<Lacking>,
    /// What was accepted but may not be what the author meant.
    pub warnings: Vec<Mistake>,
}

/// A condition, with the words in which it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constraint {
    /// Where it starts, counted from 1.
    pub line: usize,
    /// As written, on one line.
    pub text: String,
    /// What it means.
    pub condition: Condition,
}

/// Parameters that are wanted together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relation {
    /// Where it is declared, counted from 1.
    pub line: usize,
    /// Their positions, in rising order.
    pub parameters: Vec<usize>,
    /// Their strength. A sub-model without one takes the suite's.
    pub strength: Option<usize>,
}

/// A hardware value that a constraint names and no part has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lacking {
    /// The first line that names it.
    pub line: usize,
    /// The attribute's position among the parameters.
    pub parameter: usize,
    /// As the constraint spells it.
    pub value: String,
}

impl Model {
    /// How many values each parameter has.
    pub fn sizes(&self) -> Vec<usize> {
        self.parameters.iter().map(|parameter| parameter.values.len()).collect()
    }

    /// The condition of each constraint.
    pub fn conditions(&self) -> Vec<Condition> {
        self.constraints.iter().map(|constraint| constraint.condition.clone()).collect()
    }

    /// The parameters that the text declares.
    pub fn software(&self) -> &[Parameter] {
        &self.parameters[self.hardware..]
    }

    /// The first constraint that the full `row` breaks.
    pub fn broken_by(&self, row: &[Cell]) -> Option<&Constraint> {
        self.constraints.iter().find(|constraint| !constraint.condition.holds(row))
    }

    /// That `parameter` has no negative value.
    pub fn is_positive(&self, parameter: usize) -> Condition {
        let declared = &self.parameters[parameter];
        Condition::In(parameter, (0..declared.values.len()).map(|at| at < declared.positives()).collect())
    }

    /// A constraint as messages quote it, after its file and line.
    pub fn cite(&self, constraint: &Constraint) -> String {
        format!("{}:{}: {}", self.file, constraint.line, constraint.text)
    }
}

/// Reads a model, whose format its content tells. Fails with all of its mistakes.
pub fn read(source: &Source, options: &Options) -> Result<Model> {
    read_draft(Draft::new(&source.name, &plain_text(source)?, options))
}

/// Fails with the mistakes that a model has whatever the lab's attributes are.
pub(crate) fn check_alone(source: &Source) -> Result<()> {
    let (text, options) = (plain_text(source)?, Options::default());
    let mut draft = Draft::new(&source.name, &text, &options);
    draft.is_blind = true;
    read_draft(draft).map(drop)
}

fn read_draft(mut draft: Draft) -> Result<Model> {
    draft.model.format = Format::of(draft.text);
    match draft.model.format {
        Format::ActsText => acts::read_text(&mut draft),
        Format::ActsXml => acts::read_xml(&mut draft),
        Format::Pict => pict::read(&mut draft),
    }
    draft.finish()
}

/// Reads a text of ACTS constraints, one a line, over the `hardware` parameters alone.
/// The result has only those parameters, the constraints, and the values that they name in vain.
pub fn read_rules(source: &Source, hardware: &[Parameter]) -> Result<Model> {
    let text = plain_text(source)?;
    let options = Options { hardware: hardware.to_vec(), ..Options::default() };
    let mut draft = Draft::new(&source.name, &text, &options);
    acts::read_rules(&mut draft);
    draft.finish()
}

/// The text without a byte order mark, and with line endings that [`str::lines`] knows.
fn plain_text(source: &Source) -> Result<Cow<'_, str>> {
    limits::check_bytes(&source.name, source.text.len() as u64)?;
    let text = source.text.trim_start_matches('\u{feff}');
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() })
}
