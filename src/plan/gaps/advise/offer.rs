//! What can be bought.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use crate::inventory::{Field, Inventory, Part, key};

/// A product: one part, with whatever is built into it.
#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    /// The part, and then those built into it. Their kinds and columns are the lab's.
    pub parts: Vec<Part>,
    /// What one costs.
    pub price: Option<f64>,
}

/// One part of a purchase.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Item {
    /// Such as `cpu`.
    pub kind: String,
    /// Its row for the sheet of that kind, without the id.
    pub columns: IndexMap<String, String>,
    /// An id that the lab does not use. The `built_into` of another item may name it.
    pub id: String,
    /// The id of the part that it copies, in the catalogue or the lab.
    pub like: String,
}

impl Offer {
    /// One for each different part that the lab has or had. A built-in part is not sold by itself.
    pub(super) fn own(inventory: &Inventory) -> Vec<Offer> {
        let loose = inventory.parts.iter().filter(|part| part.built_into.is_empty());
        loose.map(|part| Offer { parts: vec![part.clone()], price: None }).collect()
    }

    /// What it takes of a budget.
    pub(super) fn cost(&self) -> f64 {
        self.price.unwrap_or(1.0)
    }

    /// What offers share if no plan can tell them apart.
    pub(super) fn likeness(&self) -> Vec<(String, Vec<(String, String)>)> {
        let cells = |part: &Part| part.columns.iter().map(|(column, cell)| (column.clone(), key(cell))).collect();
        self.parts.iter().map(|part| (part.kind.clone(), cells(part))).collect()
    }

    /// Its parts as they arrive: with new ids, and no past.
    pub(super) fn deliver(&self, ids: &mut impl Iterator<Item = String>) -> Vec<Part> {
        let ids = ids.take(self.parts.len()).collect_vec();
        let arrive = |(part, id): (&Part, &String)| {
            let host = self.parts.iter().position(|host| host.id.eq_ignore_ascii_case(&part.built_into));
            Part {
                model: part.model.clone(),
                columns: part.columns.clone(),
                built_into: host.map(|host| ids[host].clone()).unwrap_or_default(),
                quantity: if host.is_some() { part.quantity } else { 1 },
                ..Part::new(&part.kind, id)
            }
        };
        self.parts.iter().zip(&ids).map(arrive).collect()
    }
}

impl Item {
    /// It has each column that the lab's sheet of that kind has, so that it can be appended as it is.
    pub(super) fn new(inventory: &Inventory, part: &Part, like: &Part) -> Item {
        let peers = || inventory.parts.iter().filter(|other| other.kind == part.kind).chain([part]);
        let fields = Field::DETAILS.into_iter().filter(|field| peers().any(|other| field.is_set(other)));
        let cells = inventory.kinds.get(&part.kind).into_iter().flatten().map(|it| (it.clone(), part.cell(it).into()));
        let columns = fields.map(|field| (field.name().to_owned(), field.of(part))).chain(cells).collect();
        Item { kind: part.kind.clone(), columns, id: part.id.clone(), like: like.id.clone() }
    }
}
