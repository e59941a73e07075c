//! The bound from the linear relaxation, in which machines may be built in fractions.
//!
//! Any prices on tuples and parts prove a bound: see [`Program::proven`], which works in whole numbers.
//! Good prices come from a first-order method (Chambolle and Pock 2011, with their diagonal steps), and
//! how well it converges decides only how tight the bound is.

use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::model::Row;
use crate::plan::space::Space;

/// The most pairs of a buildable machine and an atom in one of its families.
const MOST_ENTRIES: u64 = 12_000_000;

/// Rounds times entries, for programs of usual size.
const WORK: usize = 60_000_000;

/// Prices are whole multiples of one part in this.
const FINENESS: f64 = 1024.0;

/// A ceiling on the tuples that so many `machines` cover, unless there are too many ways to build one.
pub fn bound(space: &Space, machines: usize) -> Option<u64> {
    let subsets = space.worth.subsets();
    let atoms: usize = subsets.iter().map(|subset| space.worth.atoms[subset.len()].len().min(4)).sum();
    if space.diagram.count().saturating_mul((atoms + space.lab.slots.len()) as u64) > MOST_ENTRIES {
        return None;
    }
    let program = Program::new(space, &subsets, machines)?;
    let rounds = (WORK / program.entries.len().max(1)).clamp(60, 400);
    let mut prices = Prices::new(&program);
    let mut best = u64::MAX;
    for round in 1..=rounds {
        prices.step(&program);
        if round % 10 == 0 {
            best = best.min(program.proven(&prices));
        }
    }
    Some(best)
}

/// Items are sets of tuples that the same machines cover.
struct Program {
    weights: Vec<f32>,
    /// For each buildable machine, the items that it covers, from its start to the next.
    entries: Vec<u32>,
    starts: Vec<usize>,
    /// Each machine's sorts, the diagram's first slot first. Those with the same first sort are together.
    sorts: Vec<usize>,
    slots: usize,
    stock: Vec<usize>,
    machines: usize,
}

impl Program {
    fn new(space: &Space, subsets: &[Vec<usize>], machines: usize) -> Option<Program> {
        let (mut sorts, mut shapes) = (Vec::new(), Vec::new());
        space.diagram.each(|path, class| {
            sorts.extend(space.diagram.order.iter().map(|&slot| path[slot]));
            shapes.push((space.cells(path), class));
        });
        let items: Vec<Items> = subsets.par_iter().map(|subset| Items::new(space, subset, &shapes)).collect();
        let (mut entries, mut starts) = (Vec::new(), vec![0]);
        for machine in 0..shapes.len() {
            let mut first = 0;
            for items in &items {
                entries.extend(items.of_member[items.member[machine] as usize].iter().map(|item| first + item));
                first += items.weights.len() as u32;
            }
            (entries.len() as u64 <= MOST_ENTRIES).then(|| starts.push(entries.len()))?;
        }
        let stock =
            (0..space.sorts.all.len()).map(|sort| space.sorts.stock(sort).min(machines * space.lab.slots.len()));
        let weights = items.iter().flat_map(|items| &items.weights).copied().collect_vec();
        // The proof needs each weight exactly.
        weights.iter().all(|&weight| weight < f64::from(1 << f32::MANTISSA_DIGITS)).then_some(())?;
        let weights = weights.iter().map(|&weight| weight as f32).collect();
        Some(Program {
            weights,
            entries,
            starts,
            sorts,
            slots: space.lab.slots.len(),
            stock: stock.collect(),
            machines,
        })
    }

    /// The items and the sorts of each buildable machine.
    fn columns(&self) -> impl Iterator<Item = (&[u32], &[usize])> {
        self.starts.array_windows().map(|&[start, end]| &self.entries[start..end]).zip(self.sorts.chunks(self.slots))
    }

    /// Pay each machine the price of every item that it covers, and charge it for its parts. A plan's tuples
    /// are then at most the weight that is not paid out, plus the price of all parts, plus its machines' profits.
    /// The first slot's parts are not charged for: they limit how often each profit can be made.
    fn proven(&self, prices: &Prices) -> u64 {
        let whole = |price: f32| (f64::from(price) * FINENESS) as i64;
        let paid =
            prices.items.iter().zip(&self.weights).map(|(&it, &most)| whole(it).clamp(0, whole(most))).collect_vec();
        let mut charged = prices.sorts.iter().map(|&price| whole(price).clamp(0, 1 << 44)).collect_vec();
        let mut is_charged = vec![false; charged.len()];
        self.columns().flat_map(|(_, sorts)| &sorts[1..]).for_each(|&sort| is_charged[sort] = true);
        charged.iter_mut().zip(is_charged).filter(|it| !it.1).for_each(|it| *it.0 = 0);

        let mut profits = vec![0; charged.len()];
        for (items, sorts) in self.columns() {
            let pay: i64 = items.iter().map(|&item| paid[item as usize]).sum();
            profits[sorts[0]] = profits[sorts[0]].max(pay - sorts.iter().map(|&sort| charged[sort]).sum::<i64>());
        }
        let each =
            profits.iter().zip(&self.stock).sorted().rev().flat_map(|(&it, &stock)| std::iter::repeat_n(it, stock));
        let unpaid = self.weights.iter().zip(&paid).map(|(&weight, paid)| i128::from(whole(weight) - paid));
        let parts = charged.iter().zip(&self.stock).map(|(&price, &stock)| i128::from(price) * stock as i128);
        let total: i128 = each.take(self.machines).map(i128::from).chain(unpaid).chain(parts).sum();
        u64::try_from(total / FINENESS as i128).unwrap_or(u64::MAX)
    }
}

/// The items of one set of hardware columns. A member is a family together with a class.
struct Items {
    weights: Vec<f64>,
    /// The member that each buildable machine is.
    member: Vec<u32>,
    of_member: Vec<Vec<u32>>,
}

impl Items {
    fn new(space: &Space, subset: &[usize], shapes: &[(Row, usize)]) -> Items {
        // The first member stands for all machines with an unknown value here.
        let mut items = Items { weights: Vec::new(), member: Vec::new(), of_member: vec![Vec::new()] };
        let mut families = IndexMap::<u128, Vec<(usize, u32)>, FxBuildHasher>::default();
        for (cells, class) in shapes {
            if subset.iter().any(|&column| !space.is_counted(column, cells[column])) {
                items.member.push(0);
                continue;
            }
            let members =
                families.entry(subset.iter().fold(0, |key, &at| key << 16 | u128::from(cells[at]))).or_default();
            let known = members.iter().find(|member| member.0 == *class).copied();
            items.member.push(known.unwrap_or_else(|| *members.push_mut((*class, items.of_member.len() as u32))).1);
            items.of_member.extend(known.is_none().then(Vec::new));
        }
        for members in families.values() {
            let mut merged = IndexMap::<Vec<u32>, f64, FxBuildHasher>::default();
            for atom in &space.worth.atoms[subset.len()] {
                let covering = members.iter().filter(|member| atom.classes[member.0]).map(|member| member.1);
                *merged.entry(covering.collect()).or_default() += atom.weight;
            }
            for (covering, weight) in merged.into_iter().filter(|(covering, _)| !covering.is_empty()) {
                covering.iter().for_each(|&member| items.of_member[member as usize].push(items.weights.len() as u32));
                items.weights.push(weight);
            }
        }
        items
    }
}

/// The state of the first-order method.
struct Prices {
    items: Vec<f32>,
    /// The last is the price of a machine as such.
    sorts: Vec<f32>,
    /// How much of each machine is built.
    amounts: Vec<f32>,
    amount_steps: Vec<f32>,
    item_steps: Vec<f32>,
    sort_steps: Vec<f32>,
}

impl Prices {
    fn new(program: &Program) -> Prices {
        let count = program.starts.len() - 1;
        let pay = |items: &[u32]| items.iter().map(|&item| program.weights[item as usize]).sum::<f32>();
        let (mut covering, mut using) = (vec![0.0f32; program.weights.len()], vec![0.0f32; program.stock.len()]);
        for (items, sorts) in program.columns() {
            items.iter().for_each(|&item| covering[item as usize] += 1.0);
            sorts.iter().for_each(|&sort| using[sort] += 1.0);
        }
        // Each row is scaled to the size of its price, and amounts are far smaller than 1.
        let usual = program.weights.iter().sum::<f32>() / (program.machines * program.slots) as f32 * 0.3;
        let ratio = (count as f32 / program.machines as f32).max(1.0).sqrt();
        let row = usual * (program.slots + 1) as f32;
        Prices {
            items: program.weights.iter().map(|weight| weight / 2.0).collect(),
            sorts: vec![0.0; program.stock.len() + 1],
            amounts: vec![0.0; count],
            amount_steps: program.columns().map(|(items, _)| 1.0 / ratio / (pay(items) + row)).collect(),
            item_steps: program.weights.iter().zip(covering).map(|(weight, count)| ratio * weight / count).collect(),
            sort_steps: using.iter().chain([&(count as f32)]).map(|count| ratio * usual / count.max(1.0)).collect(),
        }
    }

    fn step(&mut self, program: &Program) {
        let (mut cover, mut used) = (vec![0.0; self.items.len()], vec![0.0; self.sorts.len()]);
        let any = self.sorts.len() - 1;
        for (((items, sorts), amount), step) in program.columns().zip(&mut self.amounts).zip(&self.amount_steps) {
            let pay: f32 = items.iter().map(|&item| self.items[item as usize]).sum();
            let cost: f32 = sorts.iter().chain([&any]).map(|&sort| self.sorts[sort]).sum();
            let old = std::mem::replace(amount, (*amount + step * (pay - cost)).max(0.0));
            let ahead = 2.0 * *amount - old;
            if ahead != 0.0 {
                items.iter().for_each(|&item| cover[item as usize] += ahead);
                sorts.iter().chain([&any]).for_each(|&sort| used[sort] += ahead);
            }
        }
        for (at, price) in self.items.iter_mut().enumerate() {
            *price = (*price + self.item_steps[at] * (1.0 - cover[at])).clamp(0.0, program.weights[at]);
        }
        for (at, price) in self.sorts.iter_mut().enumerate() {
            let stock = program.stock.get(at).unwrap_or(&program.machines);
            *price = (*price + self.sort_steps[at] * (used[at] - *stock as f32)).max(0.0);
        }
    }
}
