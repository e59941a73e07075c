//! Feature models: a tree of options in groups, and constraints across it.

use std::ops::Range;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::index;

use super::{Random, Text};

/// One bit for each of eight products that every constraint must allow, so that the model keeps a variety of them.
type Products = u8;

struct Tree {
    text: Text,
    /// The products that have each feature.
    products: Vec<Products>,
}

/// A model of `size` features, with `crossings` constraints beside those of the tree.
pub fn tree(random: &mut Random, size: usize, crossings: usize) -> Text {
    let mut tree = Tree { text: Text::default(), products: vec![Products::MAX] };
    tree.text.booleans("f", size);
    tree.text.require("f0");
    let mut leaves = vec![0];
    while tree.products.len() < size {
        // Older leaves branch first, which keeps the tree about as shallow as real ones.
        let parent = leaves.remove(random.random_range(0..leaves.len().div_ceil(2)));
        let count = if parent == 0 { 10 } else { random.random_range(2..=7) };
        let children = tree.products.len()..size.min(tree.products.len() + count);
        leaves.extend(children.clone());
        children.clone().for_each(|child| tree.text.require(format!("f{child} => f{parent}")));
        match random.random_range(0..4) {
            0 if parent != 0 => tree.group(random, parent, children, true),
            1 if parent != 0 => tree.group(random, parent, children, false),
            _ => children.for_each(|child| tree.solitary(random, parent, child)),
        }
    }
    let wanted = tree.text.constraints.len() + crossings;
    while tree.text.constraints.len() < wanted {
        tree.try_crossing(random);
    }
    tree.text
}

impl Tree {
    /// A mandatory or an optional feature.
    fn solitary(&mut self, random: &mut Random, parent: usize, child: usize) {
        let mandatory = random.random_bool(0.25);
        if mandatory {
            self.text.require(format!("f{parent} => f{child}"));
        }
        self.products.push(self.products[parent] & if mandatory { Products::MAX } else { random.random() });
    }

    /// The parent needs one of its children: exactly one if they are `alternatives`.
    fn group(&mut self, random: &mut Random, parent: usize, children: Range<usize>, alternatives: bool) {
        let any = children.clone().map(|child| format!("f{child}")).join(" || ");
        self.text.require(format!("f{parent} => ({any})"));
        for child in children.clone() {
            self.products.push(if alternatives { 0 } else { self.products[parent] & random.random::<Products>() });
            if alternatives {
                (children.start..child).for_each(|other| self.text.require(format!("!(f{other} && f{child})")));
            }
        }
        for product in 0..Products::BITS {
            self.products[random.random_range(children.clone())] |= self.products[parent] & (1 << product);
        }
    }

    /// Draws a constraint between any features, and keeps it if it allows every product.
    fn try_crossing(&mut self, random: &mut Random) {
        let drawn = index::sample(random, self.products.len(), 3);
        let [a, b, c] = [0, 1, 2].map(|at| drawn.index(at));
        let [has_a, has_b, has_c] = [a, b, c].map(|feature| self.products[feature]);
        let (constraint, broken) = match random.random_range(0..10) {
            0..5 => (format!("f{a} => f{b}"), has_a & !has_b),
            5..7 => (format!("!(f{a} && f{b})"), has_a & has_b),
            7..9 => (format!("f{a} => (f{b} || f{c})"), has_a & !has_b & !has_c),
            _ => (format!("(f{a} && f{b}) => f{c}"), has_a & has_b & !has_c),
        };
        if broken == 0 {
            self.text.require(constraint);
        }
    }
}
