//! The graph of what `accepts_*` lets go together.
//!
//! A node is a profile: a kind, what it accepts, and its values for the attributes that others ask about. A lab of
//! thousands of parts has dozens of profiles, so the graph stays small.

use std::fmt;

use indexmap::IndexSet;
use itertools::Itertools;
use petgraph::matrix_graph::{NodeIndex, UnMatrix};
use rustc_hash::FxBuildHasher;

use super::{ANY, Inventory, Part, key, listed};
use crate::words::grouped;
use crate::{Mistake, Result};

/// The graph takes a byte for each pair of profiles.
const MOST_PROFILES: usize = 20_000;

/// Which parts go together, as far as their columns tell.
#[derive(Clone)]
pub struct FitGraph {
    demands: Vec<Demand>,
    profiles: Vec<Profile>,
    edges: UnMatrix<(), ()>,
}

/// An `accepts_*` cell that does not let another part in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Misfit<'a> {
    /// The kind of the part that refuses.
    pub kind: &'a str,
    /// Its `accepts_*` column.
    pub column: &'a str,
    /// The kind of the part that is refused.
    pub other_kind: &'a str,
    /// That part's column.
    pub other_column: &'a str,
    /// Whether one of the two cells is blank, so that they might fit after all.
    pub unknown: bool,
}

/// An `accepts_*` column, and the attribute that it is about.
#[derive(Clone, Debug)]
pub(super) struct Demand {
    pub kind: String,
    pub column: String,
    pub other_kind: String,
    pub other_column: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Profile {
    /// For each demand, the values that it accepts, in order. None if it takes any, or makes no such demand.
    accepts: Vec<Option<Vec<u32>>>,
    /// For each demand, its own value, if the demand is made of its kind.
    offers: Vec<Option<Offer>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Offer {
    Unknown,
    Value(u32),
}

impl FitGraph {
    /// The graph of the parts at `rows`, and each part's profile.
    pub(super) fn new(inventory: &Inventory, rows: &[usize]) -> Result<(FitGraph, Vec<usize>)> {
        let (demands, mut values) = (inventory.demands(), IndexSet::<_, FxBuildHasher>::default());
        let (mut profiles, mut of_part) = (IndexSet::<_, FxBuildHasher>::default(), vec![0; inventory.parts.len()]);
        for &row in rows {
            let number = |value: &str| values.insert_full(key(value)).0 as u32;
            of_part[row] = profiles.insert_full(Profile::new(&inventory.parts[row], &demands, number)).0;
        }
        if profiles.len() > MOST_PROFILES {
            let cause = format!("parts fit in more than {} different ways", grouped(MOST_PROFILES));
            let help = "let `accepts_*` columns name a socket or an interface that many parts share";
            return Err(Mistake::new(cause).help(help).into());
        }
        let edges = UnMatrix::with_capacity(profiles.len());
        let mut graph = FitGraph { demands, profiles: profiles.into_iter().collect(), edges };
        for a in 0..graph.profiles.len() {
            let node = graph.edges.add_node(());
            for b in 0..=a {
                if graph.misfits(a, b).next().is_none() {
                    graph.edges.add_edge(node, NodeIndex::new(b), ());
                }
            }
        }
        Ok((graph, of_part))
    }

    /// Whether parts of these two profiles go together.
    pub fn joins(&self, a: usize, b: usize) -> bool {
        self.edges.has_edge(NodeIndex::new(a), NodeIndex::new(b))
    }

    pub(super) fn misfits(&self, a: usize, b: usize) -> impl Iterator<Item = Misfit<'_>> {
        self.refusals(a, b).chain(self.refusals(b, a))
    }

    fn refusals(&self, by: usize, of: usize) -> impl Iterator<Item = Misfit<'_>> {
        let cells = self.profiles[by].accepts.iter().zip(&self.profiles[of].offers);
        self.demands.iter().zip(cells).filter_map(|(demand, (accepted, offer))| {
            let unknown = match (accepted.as_ref()?, (*offer)?) {
                (accepted, Offer::Value(value)) if accepted.binary_search(&value).is_ok() => return None,
                (accepted, Offer::Value(_)) => accepted.is_empty(),
                (_, Offer::Unknown) => true,
            };
            let Demand { kind, column, other_kind, other_column } = demand;
            Some(Misfit { kind, column, other_kind, other_column, unknown })
        })
    }
}

impl fmt::Debug for FitGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FitGraph").field("demands", &self.demands).field("profiles", &self.profiles).finish()
    }
}

impl Profile {
    fn new(part: &Part, demands: &[Demand], mut number: impl FnMut(&str) -> u32) -> Profile {
        let mut profile = Profile { accepts: Vec::new(), offers: Vec::new() };
        for demand in demands {
            let accepted = || listed(part.cell(&demand.column));
            let choosy = demand.kind == part.kind && !accepted().contains(&ANY);
            profile.accepts.push(choosy.then(|| accepted().map(&mut number).sorted().dedup().collect()));
            profile.offers.push((demand.other_kind == part.kind).then(|| match part.cell(&demand.other_column) {
                "" => Offer::Unknown,
                value => Offer::Value(number(value)),
            }));
        }
        profile
    }
}

impl Inventory {
    /// Each `accepts_*` column that is about a known attribute.
    pub(super) fn demands(&self) -> Vec<Demand> {
        let demand = |(kind, column): (&str, &str)| {
            let (other_kind, other_column) = self.target_of(column)?;
            let [kind, column, other_kind, other_column] = [kind, column, other_kind, other_column].map(str::to_owned);
            Some(Demand { kind, column, other_kind, other_column })
        };
        self.columns().filter_map(demand).collect()
    }
}
