//! The columns that mean the same for every kind.

use super::{Part, Status, listed};
use crate::Mistake;
use crate::words::{fold, suggest};

/// A column that is not an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Id,
    Kind,
    Model,
    Quantity,
    Status,
    BuiltInto,
    InstalledIn,
    SeenWith,
    Location,
    Notes,
}

impl Field {
    /// Those that describe a part, where the id and the kind name it.
    pub const DETAILS: [Field; 8] = [
        Field::Model,
        Field::Quantity,
        Field::Status,
        Field::BuiltInto,
        Field::InstalledIn,
        Field::SeenWith,
        Field::Location,
        Field::Notes,
    ];

    /// The field that `heading` spells.
    pub fn named(heading: &str) -> Option<Field> {
        match fold(heading).as_str() {
            "qty" => Some(Field::Quantity),
            "note" => Some(Field::Notes),
            name => [Field::Id, Field::Kind].into_iter().chain(Field::DETAILS).find(|field| fold(field.name()) == name),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Field::Id => "id",
            Field::Kind => "kind",
            Field::Model => "model",
            Field::Quantity => "quantity",
            Field::Status => "status",
            Field::BuiltInto => "built_into",
            Field::InstalledIn => "installed_in",
            Field::SeenWith => "seen_with",
            Field::Location => "location",
            Field::Notes => "notes",
        }
    }

    /// The part's cell.
    pub fn of(self, part: &Part) -> String {
        match self {
            Field::Id => part.id.clone(),
            Field::Kind => part.kind.clone(),
            Field::Model => part.model.clone(),
            Field::Quantity => part.quantity.to_string(),
            Field::Status => part.status.to_string(),
            Field::BuiltInto => part.built_into.clone(),
            Field::InstalledIn => part.installed_in.clone(),
            Field::SeenWith => part.seen_with.join("|"),
            Field::Location => part.location.clone(),
            Field::Notes => part.notes.clone(),
        }
    }

    /// Whether the part's cell says more than a blank would.
    pub fn is_set(self, part: &Part) -> bool {
        self.of(part) != self.of(&Part::new("", ""))
    }

    /// Sets the part's cell. Its id and kind stay as they are.
    pub fn set(self, part: &mut Part, cell: &str) -> Result<(), Mistake> {
        match self {
            Field::Id | Field::Kind => {}
            Field::Model => part.model = cell.to_owned(),
            Field::Quantity => part.quantity = quantity(cell)?,
            Field::Status => part.status = status(cell)?,
            Field::BuiltInto => part.built_into = cell.to_owned(),
            Field::InstalledIn => part.installed_in = cell.to_owned(),
            Field::SeenWith => part.seen_with = listed(cell).map(str::to_owned).collect(),
            Field::Location => part.location = cell.to_owned(),
            Field::Notes => part.notes = cell.to_owned(),
        }
        Ok(())
    }
}

fn quantity(cell: &str) -> Result<u32, Mistake> {
    let number = if cell.is_empty() { Some(1) } else { super::whole(cell).and_then(|number| number.try_into().ok()) };
    number
        .ok_or_else(|| Mistake::new(format_args!("`{cell}` is not a quantity")).help("write a whole number, 0 or more"))
}

fn status(cell: &str) -> Result<Status, Mistake> {
    Ok(match fold(cell).as_str() {
        "" | "available" | "ok" | "good" | "working" | "spare" | "free" | "instock" => Status::Available,
        "failed" | "broken" | "dead" | "faulty" | "defective" => Status::Failed,
        "reserved" => Status::Reserved,
        "retired" | "scrapped" | "disposed" => Status::Retired,
        _ => {
            let help = suggest(cell, ["available", "failed", "reserved", "retired"]);
            return Err(Mistake::new(format_args!("unknown status `{cell}`")).help(help));
        }
    })
}
