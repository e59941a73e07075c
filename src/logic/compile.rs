//! Builds a component's decision diagram, or gives up once that costs too much.
//!
//! A diagram in the making ends in numbers, so one operation serves arithmetic and logic alike.

use std::cmp::Reverse;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::component::{Rule, naming};
use super::diagram::{Diagram, FALSE, NodeId, TRUE};
use crate::model::{Cell, Comparison, Condition, Operator, Term};

/// Building and asking recurse once for each parameter.
const MOST_PARAMETERS: usize = 1_000;
/// What a node costs to build, in edges.
const NODE_COST: usize = 30;
const END: u32 = u32::MAX;

/// The diagram of `rules`, if it is the faster way to answer questions about them.
pub fn diagram(sizes: &[usize], parameters: &[usize], rules: &[Rule]) -> Option<Diagram> {
    if parameters.len() > MOST_PARAMETERS {
        return None;
    }
    // A refusal may visit every node, so plain logic soon does better with a solver. Sums and tables do not.
    let is_any = |kind| rules.iter().any(|rule| rule.condition.has(kind));
    let (budget, most_nodes) = match () {
        () if is_any(|part| matches!(part, Condition::Table(..))) => (40_000_000, 500_000),
        () if is_any(|part| matches!(part, Condition::Compare(..))) => (2_500_000, 50_000),
        () => (1_000_000, 4_000),
    };
    [closely_tied(parameters, rules), parameters.to_vec()].into_iter().dedup().find_map(|order| {
        let mut builder = Builder::new(sizes, order, budget);
        let root = builder.all(rules.iter().map(|rule| &rule.condition), Operation::And)?;
        builder.finish(root, most_nodes)
    })
}

/// An order that finishes rules soon after starting them, which keeps a diagram narrow.
fn closely_tied(parameters: &[usize], rules: &[Rule]) -> Vec<usize> {
    if parameters.len() <= 3 {
        return parameters.to_vec();
    }
    let naming = naming(rules);
    let mut pull = vec![0; naming.len()];
    for rule in rules.iter().filter(|rule| matches!(rule.condition, Condition::Table(..))) {
        // Anything between the parameters of a table would multiply its nodes.
        rule.parameters.iter().for_each(|&parameter| pull[parameter] = u64::MAX / 2);
    }
    let mut unplaced = rules.iter().map(|rule| rule.parameters.len() as u64).collect_vec();
    let (mut waiting, mut order) = (parameters.to_vec(), Vec::new());
    while let Some(best) = waiting.iter().map(|&next| Reverse((pull[next], naming[next].len()))).position_min() {
        let placed = *order.push_mut(waiting.remove(best));
        for &index in &naming[placed] {
            unplaced[index] -= 1;
            rules[index].parameters.iter().for_each(|&other| pull[other] += 720 / unplaced[index].max(1));
        }
    }
    order
}

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    And,
    Or,
    Compare(Comparison),
    Compute(Operator),
}

#[derive(PartialEq, Eq, Hash)]
enum Draft {
    /// A number, or none after a division by zero or an overflow. Truth is 0 or 1.
    End(Option<i64>),
    Branch(u32, Box<[NodeId]>),
}

struct Builder<'a> {
    sizes: &'a [usize],
    /// The parameter at each level, and the level of each parameter.
    order: Vec<usize>,
    levels: FxHashMap<usize, u32>,
    nodes: IndexSet<Draft, FxBuildHasher>,
    budget: usize,
}

impl<'a> Builder<'a> {
    fn new(sizes: &'a [usize], order: Vec<usize>, budget: usize) -> Builder<'a> {
        let levels = order.iter().copied().zip(0..).collect();
        let nodes = IndexSet::from_iter([Draft::End(Some(FALSE.into())), Draft::End(Some(TRUE.into()))]);
        Builder { sizes, order, levels, nodes, budget }
    }

    fn condition(&mut self, condition: &Condition) -> Option<NodeId> {
        match condition {
            Condition::In(parameter, marks) => {
                self.branch(self.levels[parameter], marks.iter().map(|&mark| mark.into()).collect())
            }
            Condition::Not(inner) => {
                let inner = self.condition(inner)?;
                self.combine(inner, Operation::Compare(Comparison::Equal), FALSE)
            }
            Condition::All(parts) => self.all(parts.iter(), Operation::And),
            Condition::Any(parts) => self.all(parts.iter(), Operation::Or),
            Condition::Compare(left, comparison, right) => self.terms(left, Operation::Compare(*comparison), right),
            Condition::Table(parameters, rows) => {
                let columns = parameters.iter().map(|parameter| self.levels[parameter]).zip(0..).sorted().collect_vec();
                self.table(&columns, rows.iter().collect())
            }
        }
    }

    fn all<'c>(&mut self, parts: impl Iterator<Item = &'c Condition>, operation: Operation) -> Option<NodeId> {
        let mut parts = parts.map(|part| self.condition(part)).collect::<Option<Vec<_>>>()?;
        // From the bottom up, each part rebuilds only the levels that it spans.
        parts.sort_by_key(|&part| Reverse(self.level(part)));
        let neutral = NodeId::from(operation == Operation::And);
        parts.into_iter().try_fold(neutral, |whole, part| self.combine(whole, operation, part))
    }

    /// `columns` holds a level and a position in `rows` for each parameter, top first.
    fn table(&mut self, columns: &[(u32, usize)], rows: Vec<&Vec<Cell>>) -> Option<NodeId> {
        let Some((&(level, column), below)) = columns.split_first().filter(|_| !rows.is_empty()) else {
            return Some((!rows.is_empty()).into());
        };
        let mut by_value = vec![Vec::new(); self.sizes[self.order[level as usize]]];
        rows.into_iter().for_each(|row| by_value[usize::from(row[column])].push(row));
        let children = by_value.into_iter().map(|rows| self.table(below, rows)).collect::<Option<_>>()?;
        self.branch(level, children)
    }

    fn terms(&mut self, left: &Term, operation: Operation, right: &Term) -> Option<NodeId> {
        let (left, right) = (self.term(left)?, self.term(right)?);
        self.combine(left, operation, right)
    }

    fn term(&mut self, term: &Term) -> Option<NodeId> {
        match term {
            Term::Number(number) => Some(self.end(Some(*number))),
            Term::Lookup(parameter, numbers) => {
                let children = numbers.iter().map(|&number| self.end(Some(number))).collect();
                self.branch(self.levels[parameter], children)
            }
            Term::Compute(left, operator, right) => self.terms(left, Operation::Compute(*operator), right),
        }
    }

    fn combine(&mut self, left: NodeId, operation: Operation, right: NodeId) -> Option<NodeId> {
        self.apply(left, operation, right, &mut FxHashMap::default())
    }

    fn apply(
        &mut self,
        left: NodeId,
        operation: Operation,
        right: NodeId,
        known: &mut FxHashMap<[NodeId; 2], NodeId>,
    ) -> Option<NodeId> {
        match (operation, &self.nodes[left as usize], &self.nodes[right as usize]) {
            (Operation::And | Operation::Or, ..) if left.min(right) <= TRUE || left == right => {
                let neutral = NodeId::from(operation == Operation::And);
                return Some(if left.min(right) == neutral { left.max(right) } else { left.min(right) });
            }
            (Operation::Compare(comparison), &Draft::End(left), &Draft::End(right)) => {
                return Some(left.zip(right).is_some_and(|(left, right)| comparison.holds(left, right)).into());
            }
            (Operation::Compute(operator), &Draft::End(left), &Draft::End(right)) => {
                return Some(self.end(left.zip(right).and_then(|(left, right)| operator.apply(left, right))));
            }
            _ => {}
        }
        if let Some(&result) = known.get(&[left, right]) {
            return Some(result);
        }
        let level = self.level(left).min(self.level(right));
        let size = self.sizes[self.order[level as usize]];
        let mut children = Vec::with_capacity(size);
        for value in 0..size {
            children.push(self.apply(
                self.child(left, level, value),
                operation,
                self.child(right, level, value),
                known,
            )?);
        }
        let result = self.branch(level, children.into())?;
        known.insert([left, right], result);
        Some(result)
    }

    fn level(&self, node: NodeId) -> u32 {
        match self.nodes[node as usize] {
            Draft::End(_) => END,
            Draft::Branch(level, _) => level,
        }
    }

    fn child(&self, node: NodeId, level: u32, value: usize) -> NodeId {
        match &self.nodes[node as usize] {
            Draft::Branch(own, children) if *own == level => children[value],
            _ => node,
        }
    }

    fn end(&mut self, number: Option<i64>) -> NodeId {
        let (node, new) = self.nodes.insert_full(Draft::End(number));
        self.budget = self.budget.saturating_sub(usize::from(new) * NODE_COST);
        node as NodeId
    }

    fn branch(&mut self, level: u32, children: Box<[NodeId]>) -> Option<NodeId> {
        self.budget = self.budget.checked_sub(children.len() + NODE_COST)?;
        if children.iter().all_equal() {
            return Some(children[0]);
        }
        Some(self.nodes.insert_full(Draft::Branch(level, children)).0 as NodeId)
    }

    /// Copies out the nodes that `root` leads to, unless there are more than `most_nodes`.
    fn finish(&self, root: NodeId, most_nodes: usize) -> Option<Diagram> {
        let mut levels = vec![Vec::new(); self.order.len()];
        let (mut numbers, mut waiting) = (FxHashMap::from_iter([(FALSE, FALSE), (TRUE, TRUE)]), vec![root]);
        while let Some(id) = waiting.pop() {
            if let Draft::Branch(level, children) = &self.nodes[id as usize]
                && numbers.insert(id, FALSE).is_none()
            {
                levels[*level as usize].push((id, children));
                waiting.extend(children.iter().dedup());
            }
        }
        numbers.extend(levels.iter().flatten().map(|node| node.0).zip(TRUE + 1..));
        let renumbered = |level: Vec<(NodeId, &Box<[NodeId]>)>| {
            level.iter().map(|node| node.1.iter().map(|child| numbers[child]).collect()).collect()
        };
        (numbers.len() <= most_nodes)
            .then(|| Diagram::new(numbers[&root], self.order.iter().copied().zip(levels.into_iter().map(renumbered))))
    }
}
