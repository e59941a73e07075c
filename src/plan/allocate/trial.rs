//! A floor and its merit. Changes are tried out, and then kept or undone.

use std::cmp::Ordering;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::floor::{Floor, NONE};
use super::homes::Homes;
use super::score::{Scale, Score, Shape};
use crate::plan::space::Space;
use crate::suite::Tuple;

/// How good a floor is. Each field matters only between floors that are equal in those before.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Merit {
    /// Required combinations that some machine can hold.
    pub met: usize,
    /// Tuples, by their weights.
    pub worth: f64,
    pub moves: usize,
    pub machines: usize,
}

impl Merit {
    pub fn rank(&self, other: &Merit) -> Ordering {
        let fewer = (other.moves, other.machines).cmp(&(self.moves, self.machines));
        self.met.cmp(&other.met).then(self.worth.total_cmp(&other.worth)).then(fewer)
    }
}

/// What a floor may look like, and what it is judged by.
pub struct Terms<'a> {
    pub scale: Scale,
    /// The required combinations that can be met, each with the classes that allow it.
    pub required: Vec<(&'a Tuple, FixedBitSet)>,
    pub most_machines: usize,
    pub most_moves: usize,
    /// For each machine, whether it must stay as it is.
    pub frozen: Vec<bool>,
    /// The unit in each place once the homes are settled.
    pub origin: Vec<usize>,
    /// The unit that is in each place today, also in homes that could not be settled.
    pub today: Vec<usize>,
    /// Those homes.
    pub unsettled: Vec<usize>,
    /// For each place, whether it has to be filled anyway, so that filling it from the shelf is no move.
    open: Vec<bool>,
    /// For each unit, whether it is in use in its home.
    settled: Vec<bool>,
    /// Whether it takes a move to give up a home.
    binding: bool,
}

impl<'a> Terms<'a> {
    /// `floor` has the settled homes, and nothing else.
    pub fn new(floor: &Floor<'a>, homes: &Homes, most_machines: usize) -> Terms<'a> {
        let space: &'a Space = floor.space;
        let tuples = space.wishes.required.iter().filter_map(|requirement| requirement.tuple.as_deref().ok());
        let possible = tuples.filter(|tuple| space.witness(tuple, 0).is_some());
        let is_open = |(place, &unit): (usize, &usize)| match homes.all.get(place / floor.slots) {
            Some(home) if unit != NONE => {
                let was_empty = homes.binding && !floor.is_real(unit) && !home.filled[place % floor.slots];
                !home.intact && !was_empty && !home.units.contains(&unit)
            }
            _ => !homes.binding,
        };
        let open = floor.at.iter().enumerate().map(is_open).collect_vec();
        let today = homes.all.iter().flat_map(|home| home.remains(floor));
        let is_pinned = |machine: usize| homes.all.get(machine).is_some_and(|home| home.pinned);
        Terms {
            scale: Scale::new(space, most_machines),
            required: possible.map(|tuple| (tuple, space.classes.allowing(tuple))).collect(),
            most_machines,
            most_moves: space.inputs.options.max_moves.unwrap_or(if homes.binding { 0 } else { usize::MAX }),
            frozen: (0..floor.at.len() / floor.slots).map(is_pinned).collect(),
            origin: floor.at.clone(),
            today: today.pad_using(floor.at.len(), |_| NONE).collect(),
            unsettled: (0..homes.all.len()).filter(|&machine| floor.machine(machine)[0] == NONE).collect(),
            settled: floor.items.iter().map(|item| item.place != NONE && !open[item.place]).collect(),
            open,
            binding: homes.binding,
        }
    }

    /// Whether some place has to be filled anyway.
    pub fn has_open_place(&self) -> bool {
        self.open.contains(&true)
    }

    /// Whether the machine is a home that stays, even if it adds nothing.
    pub fn keeps(&self, floor: &Floor, machine: usize) -> bool {
        self.frozen[machine] || (self.binding && self.origin[machine * floor.slots] != NONE)
    }

    /// Takes `floor` as the origin, after homes had to be given up.
    pub fn give_up_missing(&mut self, floor: &Floor) {
        self.origin.clone_from(&floor.at);
        self.settled.iter_mut().zip(&floor.items).for_each(|(settled, item)| *settled &= item.place != NONE);
    }

    fn moves(&self, floor: &Floor, machine: usize) -> usize {
        let places = floor.places(machine);
        if floor.at[places.start] == NONE {
            return usize::from(self.binding && self.origin[places.start] != NONE);
        }
        let is_move = |&place: &usize| {
            let (unit, origin) = (floor.at[place], self.origin[place]);
            let stays_empty = origin == NONE && !floor.is_real(unit);
            unit != origin && unit != self.today[place] && !stays_empty && (self.settled[unit] || !self.open[place])
        };
        places.filter(is_move).count()
    }
}

/// A machine as it was last judged.
#[derive(Clone, Copy, Default)]
struct Judged {
    class: Option<usize>,
    moves: usize,
}

#[derive(Clone)]
pub struct Trial<'a> {
    pub floor: Floor<'a>,
    pub terms: &'a Terms<'a>,
    /// Of the floor as it was last kept.
    pub merit: Merit,
    /// For each required combination, how many machines can hold it.
    pub holders: Vec<usize>,
    /// All machines, those that are built first.
    pub roster: Vec<usize>,
    /// The position of each machine there.
    rostered: Vec<usize>,
    score: Score<'a>,
    machines: Vec<Judged>,
    /// The sort in each place, as last kept.
    sorts: Vec<usize>,
    /// The same four for the touched machines, as last tried out.
    tried: (Merit, Vec<usize>, Vec<Judged>, Vec<usize>),
}

impl<'a> Trial<'a> {
    /// A trial of a floor on which nothing is built.
    pub fn new(space: &'a Space<'a>, terms: &'a Terms<'a>) -> Trial<'a> {
        let (count, holders) = (terms.frozen.len(), vec![0; terms.required.len()]);
        let floor = Floor::new(space, count);
        let machines = (0..count).map(|it| Judged { class: None, moves: terms.moves(&floor, it) }).collect_vec();
        Trial {
            merit: Merit { moves: machines.iter().map(|machine| machine.moves).sum(), ..Merit::default() },
            roster: (0..count).collect(),
            rostered: (0..count).collect(),
            score: Score::new(&terms.scale),
            sorts: vec![NONE; floor.at.len()],
            tried: Default::default(),
            floor,
            terms,
            holders,
            machines,
        }
    }

    /// Makes the floor as `at` has it, whatever the limits. Its machines can be built.
    pub fn load(&mut self, at: &[usize]) {
        for clearing in [true, false] {
            for (machine, units) in at.chunks(self.floor.slots).enumerate() {
                if self.floor.machine(machine) != units {
                    if clearing {
                        self.floor.dismantle(machine)
                    } else {
                        self.floor.lay_out(machine, units)
                    }
                    self.judge(usize::MAX, usize::MAX).expect("the machines can be built");
                    self.keep();
                }
            }
        }
    }

    pub fn built(&self) -> &[usize] {
        &self.roster[..self.merit.machines]
    }

    /// A machine that is not built: the one that has been so for the longest, if there is any.
    pub fn vacant(&self) -> Option<usize> {
        self.roster[self.merit.machines..].last().copied()
    }

    pub fn has_moved(&self, machine: usize) -> bool {
        self.machines[machine].moves > 0
    }

    /// The merit of the floor as it is now, unless it breaks a limit or has a machine that cannot be built.
    pub fn try_out(&mut self) -> Option<Merit> {
        let Terms { most_machines, most_moves, frozen, .. } = self.terms;
        self.floor.touched.iter().all(|&machine| !frozen[machine]).then_some(())?;
        self.judge(self.merit.machines.max(*most_machines), self.merit.moves.max(*most_moves))
    }

    /// The merit that the floor would have without `machine`, whatever the limits.
    pub fn without(&mut self, machine: usize) -> Merit {
        self.floor.dismantle(machine);
        self.judge(usize::MAX, usize::MAX).expect("nothing is built")
    }

    fn judge(&mut self, most_machines: usize, most_moves: usize) -> Option<Merit> {
        let (floor, terms, (merit, holders, machines, sorts)) = (&self.floor, self.terms, &mut self.tried);
        *merit = self.merit;
        machines.clear();
        sorts.clear();
        for &machine in &floor.touched {
            let (units, start, was) = (floor.machine(machine), sorts.len(), self.machines[machine]);
            sorts.extend(units.iter().map(|&unit| floor.items.get(unit).map_or(NONE, |item| item.sort)));
            let is_built = units.iter().any(|&unit| unit != NONE);
            let class = if is_built { Some(floor.space.diagram.class_of(|slot| sorts[start + slot])?) } else { None };
            let moves = machines.push_mut(Judged { class, moves: terms.moves(floor, machine) }).moves;
            merit.moves = merit.moves + moves - was.moves;
            merit.machines = merit.machines + usize::from(is_built) - usize::from(was.class.is_some());
        }
        (merit.machines <= most_machines && merit.moves <= most_moves).then_some(())?;
        holders.clone_from(&self.holders);
        for ((&machine, judged), sorts) in floor.touched.iter().zip(&*machines).zip(sorts.chunks(floor.slots)) {
            let old = self.machines[machine].class.map(|class| (&self.sorts[floor.places(machine)], class));
            let new = judged.class.map(|class| (sorts, class));
            if old != new {
                merit.worth += self.score.change(old, new);
                for (count, required) in holders.iter_mut().zip(&terms.required) {
                    *count = *count + holds(floor.space, new, required) - holds(floor.space, old, required);
                }
            }
        }
        merit.met = holders.iter().filter(|&&count| count > 0).count();
        Some(*merit)
    }

    /// Keeps what was tried out.
    pub fn keep(&mut self) {
        let (merit, holders, machines, sorts) = &self.tried;
        for ((&machine, judged), sorts) in self.floor.touched.iter().zip(machines).zip(sorts.chunks(self.floor.slots)) {
            self.sorts[self.floor.places(machine)].copy_from_slice(sorts);
            let is_built = judged.class.is_some();
            if std::mem::replace(&mut self.machines[machine], *judged).class.is_some() != is_built {
                self.merit.machines = self.merit.machines + 2 * usize::from(is_built) - 1;
                let (from, to) = (self.rostered[machine], self.merit.machines - usize::from(is_built));
                self.rostered.swap(machine, self.roster[to]);
                self.roster.swap(from, to);
            }
        }
        self.merit = *merit;
        self.holders.clone_from(holders);
        self.floor.keep();
        self.score.keep();
    }

    pub fn undo(&mut self) {
        self.floor.undo();
        self.score.undo();
    }

    /// Keeps the changes if they are within the limits and `accept` likes their merit, and else undoes them.
    pub fn keep_if(&mut self, accept: impl FnOnce(&Merit, &Merit) -> bool) -> bool {
        let kept = self.try_out().is_some_and(|new| accept(&self.merit, &new));
        if kept {
            self.keep()
        } else {
            self.undo()
        }
        kept
    }
}

fn holds(space: &Space, shape: Option<Shape>, (tuple, classes): &(&Tuple, FixedBitSet)) -> usize {
    let has = |sorts: &[usize], &(column, cell): &(usize, u16)| {
        space.hardware.get(column).is_none_or(|hardware| space.sorts.cells[column][sorts[hardware.slot]] == cell)
    };
    shape.is_some_and(|(sorts, class)| classes[class] && tuple.iter().all(|pair| has(sorts, pair))).into()
}
