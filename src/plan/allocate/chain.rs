//! Random changes to a floor, each a short ejection chain: a machine takes a part, whoever had it takes another.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

use super::floor::{Floor, NONE};
use super::trial::Trial;

/// The most machines in a chain.
const LONGEST: usize = 4;

/// How many units are looked at for one place, on the shelf and then in other machines.
const LOOKS: usize = 24;

pub struct Chain<'a> {
    pub trial: Trial<'a>,
    pub rng: Pcg64Mcg,
    /// For each required combination, the sorts of a few machines that can hold it.
    pub witnesses: &'a [Vec<Vec<usize>>],
}

impl Chain<'_> {
    /// Changes the floor, unless it gives up halfway. Either way, the trial has to keep or undo it.
    pub fn propose(&mut self) -> Option<()> {
        let Trial { merit, terms, .. } = self.trial;
        let is_new = match self.rng.random_range(0..100) {
            0..4 if merit.met < terms.required.len() => self.meet().map(|()| true)?,
            4..10 => self.add().map(|()| true)?,
            10..12 if merit.moves == 0 || terms.most_moves > 0 => {
                return self.any_built().map(|it| self.trial.floor.dismantle(it));
            }
            12..40 if merit.moves > 0 => {
                self.send_home()?;
                // With all moves spent, a better one can only take the place of another.
                if merit.moves < terms.most_moves.saturating_sub(1) || self.rng.random_ratio(1, 5) {
                    return self.heal(true);
                }
                self.heal(true)?;
                self.swap().map(|()| false)?
            }
            40..44 if !terms.unsettled.is_empty() => self.revive().map(|()| true)?,
            _ if merit.machines == 0 => self.add().map(|()| true)?,
            _ => self.swap().map(|()| false)?,
        };
        self.heal(is_new)
    }

    fn any_built(&mut self) -> Option<usize> {
        self.trial.built().choose(&mut self.rng).copied().filter(|&machine| !self.trial.terms.frozen[machine])
    }

    /// A machine to build: a vacant one or, at the limit and now and then, one that is given up for it.
    fn make_room(&mut self) -> Option<usize> {
        let is_full = self.trial.merit.machines >= self.trial.terms.most_machines;
        self.trial.vacant().filter(|_| !is_full && self.rng.random_ratio(3, 4)).or_else(|| {
            let machine = self.any_built()?;
            self.trial.floor.dismantle(machine);
            Some(machine)
        })
    }

    /// Gives a machine another part.
    fn swap(&mut self) -> Option<()> {
        let (machine, slot) = (self.any_built()?, self.rng.random_range(0..self.trial.floor.slots));
        let floor = &self.trial.floor;
        let unit = floor.pick(slot, &mut self.rng);
        // A built-in part goes to its host rather than the other way round.
        let host = floor.items[unit].host;
        let machine = if host == NONE { machine } else { floor.owner(host).unwrap_or(machine) };
        let old = floor.items.get(floor.machine(machine)[slot])?;
        (old.sort != floor.items[unit].sort).then_some(())?;
        self.force(machine, slot, unit)
    }

    /// Starts a machine from one part, a spare if there is any.
    fn add(&mut self) -> Option<()> {
        let (machine, slot) = (self.make_room()?, self.rng.random_range(0..self.trial.floor.slots));
        let spare = self.trial.floor.shelf(slot).choose(&mut self.rng).copied();
        let unit = spare.unwrap_or_else(|| self.trial.floor.pick(slot, &mut self.rng));
        self.force(machine, slot, unit)
    }

    /// Builds a machine for a required combination that none can hold.
    fn meet(&mut self) -> Option<()> {
        let at = self.rng.random_range(0..self.witnesses.len());
        let sorts = self.witnesses[at].choose(&mut self.rng).filter(|_| self.trial.holders[at] == 0)?;
        let (machine, salt) = (self.make_room()?, self.rng.random::<u32>() as usize | 1);
        let frozen = &self.trial.terms.frozen;
        let dislike = |floor: &Floor, _, unit: usize| match floor.owner(unit) {
            None => Some(0),
            Some(owner) => (!frozen[owner]).then_some(1 + unit.wrapping_mul(salt) % 251),
        };
        self.trial.floor.realise(machine, sorts, dislike).then_some(())
    }

    /// Starts from what is left of a machine that spares could not mend.
    fn revive(&mut self) -> Option<()> {
        let (floor, terms) = (&mut self.trial.floor, self.trial.terms);
        let machine = *terms.unsettled.choose(&mut self.rng)?;
        floor.dismantle(machine);
        let is_free = |unit: usize| unit != NONE && floor.outward(unit).all(|unit| floor.owner(unit).is_none());
        let units = terms.today[floor.places(machine)].iter().map(|&unit| if is_free(unit) { unit } else { NONE });
        floor.lay_out(machine, &Vec::from_iter(units));
        Some(())
    }

    /// Puts a changed machine back as it was, and so on with those that this takes parts from.
    fn send_home(&mut self) -> Option<()> {
        let (count, start) = (self.trial.roster.len(), self.rng.random_range(0..self.trial.roster.len()));
        let mut machine = (0..count).map(|step| (start + step) % count).find(|&it| self.trial.has_moved(it))?;
        let (floor, origin) = (&mut self.trial.floor, &self.trial.terms.origin);
        for next in 1..=2 * LONGEST {
            floor.lay_out(machine, &origin[floor.places(machine)]);
            let Some(&robbed) = floor.touched.get(next) else { break };
            machine = robbed;
        }
        Some(())
    }

    /// Puts `unit` in, with its hosts, and takes out what does not fit them.
    fn force(&mut self, machine: usize, slot: usize, unit: usize) -> Option<()> {
        let (floor, space) = (&self.trial.floor, self.trial.floor.space);
        let host = floor.items[unit].host;
        if host != NONE && floor.owner(host) != Some(machine) {
            let takes = |other: &usize| *other != slot && space.lab.slots[*other].units.contains(&host);
            let start = self.rng.random_range(0..floor.slots);
            let other = (start..floor.slots).chain(0..start).find(takes)?;
            self.force(machine, other, host)?;
        }
        let floor = &mut self.trial.floor;
        let (place, fits) = (machine * floor.slots + slot, &space.sorts.fits[floor.items[unit].sort]);
        floor.put(place, unit);
        for other in floor.places(machine).filter(|&other| other != place) {
            if floor.items.get(floor.at[other]).is_some_and(|item| !fits[item.sort]) {
                floor.clear(other);
            }
        }
        (floor.at[place] == unit && (host == NONE || floor.owner(host) == Some(machine))).then_some(())
    }

    /// Fills the holes of every touched machine. One that stays incomplete is given up, if that is allowed.
    fn heal(&mut self, may_give_up: bool) -> Option<()> {
        let mut next = 0;
        while let Some(&machine) = self.trial.floor.touched.get(next) {
            let is_gone = self.trial.floor.machine(machine).iter().all(|&unit| unit == NONE);
            if !is_gone && self.complete(machine).is_none() {
                (may_give_up && next > 0).then_some(())?;
                self.trial.floor.dismantle(machine);
            }
            next += 1;
        }
        Some(())
    }

    fn complete(&mut self, machine: usize) -> Option<()> {
        for &slot in &self.trial.floor.space.diagram.order {
            if self.trial.floor.machine(machine)[slot] == NONE {
                let unit = self.candidate(machine, slot)?;
                self.trial.floor.put(machine * self.trial.floor.slots + slot, unit);
            }
        }
        Some(())
    }

    /// A unit for a hole: mostly one that was just freed or is spare, and else another machine's.
    fn candidate(&mut self, machine: usize, slot: usize) -> Option<usize> {
        let (floor, rng, frozen) = (&self.trial.floor, &mut self.rng, &self.trial.terms.frozen);
        let (space, units, shelf) = (floor.space, floor.machine(machine), floor.shelf(slot));
        let is_last = units.iter().filter(|&&unit| unit == NONE).count() == 1;
        let fits = |&unit: &usize| {
            let sort = floor.items[unit].sort;
            let sort_in = |at: usize| if at == slot { sort } else { floor.items[units[at]].sort };
            let beside = |other: &usize| floor.items.get(*other).is_none_or(|other| space.sorts.fits[sort][other.sort]);
            units.iter().all(beside) && (!is_last || space.diagram.class_of(sort_in).is_some())
        };
        let inner = units.iter().filter_map(|&unit| space.lab.units.get(unit)).flat_map(|unit| &unit.built_in).copied();
        let inner = inner.filter(|unit| space.lab.slots[slot].units.contains(unit) && floor.owner(*unit).is_none());
        let own = inner.chain(space.lab.slots[slot].optional.then(|| floor.emptiness(slot)));
        let start = rng.random_range(0..shelf.len().max(1));
        let mut spares = shelf[start..].iter().chain(&shelf[..start]).take(LOOKS).copied();
        let spare = match rng.random_range(0..16) {
            0..8 => shelf.last().copied().into_iter().chain(spares).chain(own.clone()).find(fits),
            8..11 => own.clone().chain(spares).find(fits),
            11..14 => spares.find(fits),
            _ => None,
        };
        let is_loose = |unit: &usize| {
            let is_untouched = |owner: usize| !frozen[owner] && !floor.touched.contains(&owner);
            floor.items[*unit].host == NONE && floor.owner(*unit).is_none_or(is_untouched)
        };
        let looks = if floor.touched.len() < LONGEST { LOOKS } else { 0 };
        let others = (0..looks).map(|_| floor.pick(slot, rng)).filter(is_loose);
        spare.or_else(|| others.chain(own).find(fits))
    }
}
