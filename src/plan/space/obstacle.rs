//! Says in words why no machine can be built, or none for a tuple.

use itertools::Itertools;

use super::{Diagram, Space, compile, guarded};
use crate::inventory::Lab;
use crate::logic;
use crate::model::{Cell, Condition};
use crate::suite::Tuple;
use crate::words::first_few;
use crate::{Error, Result};

/// Fails if a slot that must be filled has too few parts to fill it.
pub fn check_slots(lab: &Lab) -> Result<()> {
    if lab.units.is_empty() {
        return Err(Error::Finding("no machine can be built: the inventory has no available part".into()));
    }
    let required = lab.slots.iter().filter(|slot| !slot.optional).collect_vec();
    let lacks = required.chunk_by(|a, b| a.kind == b.kind).filter_map(|slots| {
        let (kind, needed) = (&slots[0].kind, slots.len());
        match slots[0].units.len() {
            0 => Some(format!("no {kind} is available")),
            stock => (stock < needed).then(|| format!("a machine takes {needed} of {kind}, and the lab has {stock}")),
        }
    });
    let lacks = lacks.collect_vec();
    lacks.is_empty().ok_or_else(|| Error::Finding(format!("no machine can be built: {}", lacks.join("; "))))
}

impl Space<'_> {
    /// Why no valid run on any buildable machine holds `tuple`, if none does.
    pub fn why_impossible(&self, tuple: &Tuple) -> Option<String> {
        if self.witness(tuple, 0).is_some() {
            return None;
        }
        if let Some(cited) = self.forbidding(&self.partial_row(tuple)) {
            return Some(format!("the model forbids it: {cited}"));
        }
        let buildable = self.buildable.get_or_init(|| {
            // This diagram is no larger than the one that has the model's constraints too.
            self.diagram_of(&guarded(&self.rules, &self.hardware)).unwrap_or_else(|_| self.diagram.clone())
        });
        Some(match self.find_in(buildable, tuple, &|_| true, 0) {
            Some(sorts) => format!("no machine that can be built allows it: {}", self.forbidding_on(&sorts, tuple)),
            None => format!("no machine can be built for it: {}", self.misfit(tuple)),
        })
    }

    pub(super) fn why_no_machine(&self) -> Result<String> {
        let buildable = self.diagram_of(&guarded(&self.rules, &self.hardware))?;
        Ok(match self.find_in(&buildable, &[], &|_| true, 0) {
            Some(sorts) => format!("no machine that can be built has a valid run: {}", self.forbidding_on(&sorts, &[])),
            None => format!("no machine can be built: {}", self.misfit(&[])),
        })
    }

    /// Why the units of a machine make none that allows a run.
    pub fn why_refused(&self, build: &[Option<usize>]) -> String {
        let (lab, units) = (&self.lab, build.iter().flatten().copied().collect_vec());
        let name = |unit: usize| &lab.units[unit].name;
        let unfilled = lab.slots.iter().zip(build).find(|(slot, unit)| unit.is_none() && !slot.optional);
        let stray = units.iter().find_map(|&unit| Some((unit, lab.units[unit].host.filter(|it| !units.contains(it))?)));
        if let Some((slot, _)) = unfilled {
            format!("it has no part for the slot {}", slot.name)
        } else if let Some((unit, host)) = stray {
            format!("{} is built into {}", name(unit), name(host))
        } else if let Some([&a, &b]) = units.iter().array_combinations().find(|&[&a, &b]| !lab.fits(a, b)) {
            let columns = lab.misfits(lab.units[a].class, lab.units[b].class).map(|misfit| misfit.column).join(", ");
            format!("{} and {} do not fit, by {columns}", name(a), name(b))
        } else {
            let sorts = self.sorts.of_machine(build);
            self.broken_rule(&sorts).unwrap_or_else(|| self.forbidding_on(&sorts, &[]))
        }
    }

    fn diagram_of(&self, rules: &[Condition]) -> Result<Diagram> {
        let (mut diagram, rests) = compile::compile(&self.sorts, &self.hardware, &self.model.sizes(), rules)?;
        diagram.reduce(rests.iter().map(|_| true));
        Ok(diagram)
    }

    /// The few constraints that rule out a partial row.
    fn forbidding(&self, row: &[Cell]) -> Option<String> {
        let cite = |at: &usize| match self.model.constraints.get(*at) {
            Some(constraint) => self.model.cite(constraint),
            None => "plans leave negative values out".to_owned(),
        };
        Some(logic::clash(&self.model.sizes(), &self.conditions, row)?.iter().map(cite).join("; "))
    }

    fn forbidding_on(&self, sorts: &[usize], tuple: &Tuple) -> String {
        let (mut row, cells) = (self.partial_row(tuple), self.cells(sorts));
        row[..cells.len()].copy_from_slice(&cells);
        self.with_blanks(self.forbidding(&row).unwrap_or_default(), &self.conditions, &cells)
    }

    /// Adds the blank attributes that `conditions` name.
    fn with_blanks(&self, cited: String, conditions: &[Condition], cells: &[Cell]) -> String {
        let unknown = (0..self.lab.attributes.len()).filter(|&column| !self.is_counted(column, cells[column]));
        let named = |column: &usize| conditions.iter().any(|it| it.parameters().contains(column));
        let blanks = unknown.filter(named).map(|column| self.name(column)).join(", ");
        if blanks.is_empty() { cited } else { format!("{cited} (no run relies on what is blank: {blanks})") }
    }

    fn broken_rule(&self, sorts: &[usize]) -> Option<String> {
        let cells = self.cells(sorts);
        let broken = guarded(&self.rules, &self.hardware).iter().position(|rule| !rule.holds(&cells))?;
        let rule = &self.rules.constraints[broken];
        let cited = format!("the parts that fit break {}", self.rules.cite(rule));
        Some(self.with_blanks(cited, std::slice::from_ref(&rule.condition), &cells))
    }

    /// Which part is lacking for a machine with the hardware values of `tuple`.
    fn misfit(&self, tuple: &Tuple) -> String {
        let unruled = self.diagram_of(&[]).ok();
        let fitting = unruled.and_then(|diagram| self.find_in(&diagram, tuple, &|_| true, 0));
        if let Some(broken) = fitting.and_then(|sorts| self.broken_rule(&sorts)) {
            return broken;
        }
        let suited = |(slot, sorts): (usize, &Vec<usize>)| {
            sorts.iter().copied().filter(|&sort| self.suits(tuple, slot, sort)).collect_vec()
        };
        let mut left = self.sorts.choices.iter().enumerate().map(suited).collect_vec();
        if let Some(slot) = left.iter().position(Vec::is_empty) {
            return format!("no one {} has these values", self.lab.slots[slot].kind);
        }
        // Those with the fewest candidates ask first, so that the message names the few parts in question.
        let slots = (0..left.len()).sorted_by_key(|&slot| left[slot].len()).collect_vec();
        for [&asking, &asked] in (0..slots.len())
            .flat_map(|_| slots.iter().cartesian_product(&slots).filter(|(a, b)| a != b).map(<[_; 2]>::from))
        {
            let fits = |sort: &usize| left[asking].iter().any(|&other| self.sorts.fits[other][*sort]);
            let kept = left[asked].iter().copied().filter(fits).collect_vec();
            if kept.is_empty() {
                return self.lack(asked, &left[asked], asking, &left[asking]);
            }
            left[asked] = kept;
        }
        "the parts fit in pairs, but no set of them has one for every slot".into()
    }

    fn lack(&self, slot: usize, own: &[usize], other_slot: usize, others: &[usize]) -> String {
        let units = |sorts: &[usize]| sorts.iter().flat_map(|&sort| self.sorts.all[sort].units.clone()).collect_vec();
        let (lab, own, others) = (&self.lab, units(own), units(others));
        let classes = |units: &[usize]| units.iter().map(|&unit| lab.units[unit].class).unique().take(50).collect_vec();
        let misfits =
            classes(&own).into_iter().cartesian_product(classes(&others)).flat_map(|(a, b)| lab.misfits(a, b));
        let column = |it: crate::inventory::Misfit| format!("{}{}", it.column, if it.unknown { ", blank" } else { "" });
        let columns = misfits.map(column).unique().join("; ");
        let names = others.iter().map(|&unit| &lab.units[unit].name).collect_vec();
        let (kind, other_kind) = (&lab.slots[slot].kind, &lab.slots[other_slot].kind);
        let reason = if columns.is_empty() { "built_into" } else { &columns };
        let suitable = if own.len() < lab.slots[slot].units.len() { "suitable " } else { "" };
        format!("no {suitable}{kind} fits the {other_kind} {} ({reason})", first_few(&names, 3))
    }
}
