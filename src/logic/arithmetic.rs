//! Whole numbers as circuits, for arithmetic too large for a decision diagram.

use varisat::Lit;

use super::circuit::Circuit;
use crate::model::{Comparison, Operator};

pub struct Number {
    /// Two's complement, lowest bit first.
    bits: Vec<Lit>,
    /// No value is further from zero. It sets the width, so nothing wraps around.
    reach: u128,
    /// False after a division by zero or an overflow.
    defined: Lit,
}

impl Number {
    fn widened(&self, width: usize) -> Vec<Lit> {
        (0..width).map(|bit| self.bits[bit.min(self.bits.len() - 1)]).collect()
    }
}

fn width(reach: u128) -> usize {
    reach.bit_width() as usize + 1
}

impl Circuit {
    /// The number that stands beside the one true literal.
    pub fn number(&mut self, choices: &[(Lit, i64)]) -> Number {
        let reach = choices.iter().map(|choice| choice.1.unsigned_abs()).max().unwrap_or(0).into();
        let bit = |bit: usize| {
            let (ones, zeros): (Vec<_>, Vec<_>) = choices.iter().partition(|choice| choice.1 >> bit.min(63) & 1 == 1);
            if zeros.is_empty() { self.yes } else { self.any(ones.iter().map(|choice: &&(Lit, i64)| choice.0)) }
        };
        Number { bits: (0..width(reach)).map(bit).collect(), reach, defined: self.yes }
    }

    pub fn compute(&mut self, left: &Number, operator: Operator, right: &Number) -> Number {
        let reach = match operator {
            Operator::Add | Operator::Subtract => left.reach + right.reach,
            Operator::Multiply => left.reach * right.reach,
            Operator::Divide | Operator::Remainder => left.reach,
        };
        let full = width(reach.max(left.reach).max(right.reach));
        let (a, b) = (left.widened(full), right.widened(full));
        let mut needs = vec![left.defined, right.defined];
        let mut bits = match operator {
            Operator::Add | Operator::Subtract => self.add(&a, &b, self.constant(operator == Operator::Subtract)),
            Operator::Multiply => self.multiply(&a, &b),
            Operator::Divide | Operator::Remainder => {
                needs.push(self.any(b.iter().copied()));
                self.divide(&a, &b, operator)
            }
        };
        for beyond in bits.split_off(full.min(64)) {
            needs.push(!self.differ(beyond, bits[63]));
        }
        Number { bits, reach: reach.min(1 << 63), defined: self.all(needs) }
    }

    pub fn compare(&mut self, left: &Number, comparison: Comparison, right: &Number) -> Lit {
        let full = width(left.reach + right.reach);
        let (a, b) = (left.widened(full), right.widened(full));
        let less = self.add(&a, &b, self.yes)[full - 1];
        let differences: Vec<Lit> = a.iter().zip(&b).map(|(&a, &b)| self.differ(a, b)).collect();
        let unequal = self.any(differences);
        let [below, same, above] = [-1, 0, 1].map(|difference| self.constant(comparison.holds(difference, 0)));
        let apart = self.choose(less, below, above);
        let holds = self.choose(unequal, apart, same);
        self.all([holds, left.defined, right.defined])
    }

    /// `a + b`, or `a - b` where `subtract` is true.
    fn add(&mut self, a: &[Lit], b: &[Lit], subtract: Lit) -> Vec<Lit> {
        let mut carry = subtract;
        let digit = |(&a, &b): (&Lit, &Lit)| {
            let b = self.differ(subtract, b);
            let odd = self.differ(a, b);
            let sum = self.differ(odd, carry);
            carry = self.choose(odd, carry, a);
            sum
        };
        a.iter().zip(b).map(digit).collect()
    }

    fn multiply(&mut self, a: &[Lit], b: &[Lit]) -> Vec<Lit> {
        let mut product = vec![!self.yes; a.len()];
        for (shift, &bit) in b.iter().enumerate() {
            let partial: Vec<Lit> = a[..a.len() - shift].iter().map(|&a| self.all([a, bit])).collect();
            let sum = self.add(&product[shift..], &partial, !self.yes);
            product[shift..].copy_from_slice(&sum);
        }
        product
    }

    /// Long division of the magnitudes, which rounds toward zero.
    fn divide(&mut self, a: &[Lit], b: &[Lit], operator: Operator) -> Vec<Lit> {
        let top = a.len() - 1;
        let zero = vec![!self.yes; a.len()];
        let (dividend, mut divisor) = (self.add(&zero, a, a[top]), self.add(&zero, b, b[top]));
        divisor.push(!self.yes);
        let (mut quotient, mut rest) = (zero.clone(), zero.clone());
        for bit in (0..=top).rev() {
            rest.insert(0, dividend[bit]);
            let reduced = self.add(&rest, &divisor, self.yes);
            quotient[bit] = !reduced[top + 1];
            rest = (0..=top).map(|digit| self.choose(quotient[bit], reduced[digit], rest[digit])).collect();
        }
        if operator == Operator::Remainder {
            return self.add(&zero, &rest, a[top]);
        }
        let negative = self.differ(a[top], b[top]);
        self.add(&zero, &quotient, negative)
    }
}
