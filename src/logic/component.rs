//! Conditions that share parameters, and the form in which they are asked about.

use std::collections::BTreeMap;

use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use super::compile;
use super::diagram::Diagram;
use super::mend::Rules;
use crate::model::Condition;

/// A condition with the parameters that it names.
pub struct Rule {
    pub condition: Condition,
    pub parameters: Vec<usize>,
}

pub struct Component {
    pub parameters: Vec<usize>,
    pub form: Form,
}

pub enum Form {
    Diagram(Diagram),
    Rules(Rules),
}

/// Sorts conditions into sets that share no parameter.
pub fn split(parameters: usize, conditions: &[Condition]) -> impl Iterator<Item = Vec<Rule>> {
    let mut rules = Vec::new();
    let mut waiting = conditions.iter().rev().cloned().collect_vec();
    while let Some(condition) = waiting.pop() {
        match condition {
            Condition::All(parts) => waiting.extend(parts.into_iter().rev()),
            condition => rules.push(Rule { parameters: Vec::from_iter(condition.parameters()), condition }),
        }
    }
    let mut sets = UnionFind::new(parameters);
    for &[one, other] in rules.iter().flat_map(|rule| rule.parameters.array_windows()) {
        sets.union(one, other);
    }
    let mut parts = BTreeMap::<_, Vec<Rule>>::new();
    for rule in rules {
        parts.entry(rule.parameters.first().map(|&first| sets.find_mut(first))).or_default().push(rule);
    }
    parts.into_values()
}

impl Component {
    pub fn compile(sizes: &[usize], rules: Vec<Rule>) -> Component {
        let parameters = named_by(&rules);
        match compile::diagram(sizes, &parameters, &rules) {
            Some(diagram) => Component { parameters, form: Form::Diagram(diagram) },
            None => Component::uncompiled(sizes, rules),
        }
    }

    pub fn uncompiled(sizes: &[usize], rules: Vec<Rule>) -> Component {
        Component { parameters: named_by(&rules), form: Form::Rules(Rules::new(sizes, rules)) }
    }
}

fn named_by(rules: &[Rule]) -> Vec<usize> {
    rules.iter().flat_map(|rule| rule.parameters.iter().copied()).sorted_unstable().dedup().collect()
}

/// For each parameter up to the last one named, the positions of the rules that name it.
pub fn naming(rules: &[Rule]) -> Vec<Vec<usize>> {
    let mut naming =
        vec![Vec::new(); rules.iter().flat_map(|rule| rule.parameters.last()).max().map_or(0, |last| last + 1)];
    for (index, rule) in rules.iter().enumerate() {
        rule.parameters.iter().for_each(|&parameter| naming[parameter].push(index));
    }
    naming
}
