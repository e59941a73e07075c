//! Classes of machine: those that leave the same constraints on the software, and so allow the same runs.
//!
//! Software parameters fall into components that no constraint connects. Classes multiply over the
//! components, but each component has only a few variants, and is compiled once for each.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::logic::Logic;
use crate::model::Condition;
use crate::suite::Tuple;

pub struct Component {
    /// Its software columns.
    pub columns: Vec<usize>,
    /// Each way in which machines constrain them, with the classes that do so.
    pub variants: Vec<(Logic, FixedBitSet)>,
}

pub struct Classes {
    pub components: Vec<Component>,
    /// The classes that allow some run.
    pub alive: FixedBitSet,
}

impl Classes {
    /// `fixed` binds the software columns, those from `first` on, on every machine; `rests` has each class's own.
    pub fn new(sizes: &[usize], first: usize, fixed: &[Condition], rests: &[Vec<Condition>]) -> Classes {
        let mut connected = UnionFind::new(sizes.len());
        for condition in fixed.iter().chain(rests.iter().flatten().unique()) {
            condition.parameters().into_iter().tuple_windows().for_each(|(a, b)| _ = connected.union(a, b));
        }
        let root = |condition: &Condition| condition.parameters().first().map(|&column| connected.find(column));
        let fixed = fixed.iter().into_group_map_by(|condition| root(condition));
        let rests = rests.iter().map(|rest| rest.iter().into_group_map_by(|condition| root(condition))).collect_vec();
        let component = |root: usize| {
            let mut variants = IndexSet::<_, FxBuildHasher>::default();
            let variant_of = rests.iter().map(|rest| variants.insert_full(rest.get(&Some(root))).0).collect_vec();
            let compile = |(variant, own): (usize, &Option<&Vec<&Condition>>)| {
                let conditions = [fixed.get(&Some(root)), *own].into_iter().flatten().flatten().copied().cloned();
                let mut classes = FixedBitSet::with_capacity(rests.len());
                classes.extend(variant_of.iter().positions(|&other| other == variant));
                (Logic::new(sizes, &conditions.collect_vec()), classes)
            };
            let columns = (first..sizes.len()).filter(|&column| connected.find(column) == root).collect();
            Component { columns, variants: variants.iter().enumerate().map(compile).collect() }
        };
        let roots = (first..sizes.len()).map(|column| connected.find(column)).unique().collect_vec();
        let components: Vec<Component> = roots.into_par_iter().map(component).collect();
        let mut alive = FixedBitSet::with_capacity(rests.len());
        alive.insert_range(..);
        let variants = components.iter().flat_map(|component| &component.variants);
        variants.filter(|(logic, _)| logic.example().is_none()).for_each(|(_, dead)| alive.difference_with(dead));
        Classes { components, alive }
    }

    /// The classes on which some run can hold the software values of `tuple`.
    pub fn allowing(&self, tuple: &Tuple) -> FixedBitSet {
        let mut allowing = self.alive.clone();
        for component in &self.components {
            let own = tuple.iter().copied().filter(|(column, _)| component.columns.contains(column)).collect_vec();
            let variants = component.variants.iter().filter(|_| !own.is_empty());
            variants.filter(|it| !it.0.judge().allows_tuple(&own)).for_each(|it| allowing.difference_with(&it.1));
        }
        allowing
    }
}
