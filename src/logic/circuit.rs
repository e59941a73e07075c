//! Logic gates as clauses.

use varisat::{CnfFormula, ExtendFormula, Lit};

pub struct Circuit {
    pub formula: CnfFormula,
    /// Always true. Gates fold it away, so constants cost nothing.
    pub yes: Lit,
}

impl Circuit {
    pub fn new() -> Circuit {
        let mut formula = CnfFormula::new();
        let yes = formula.new_lit();
        formula.add_clause(&[yes]);
        Circuit { formula, yes }
    }

    pub fn constant(&self, value: bool) -> Lit {
        self.yes ^ !value
    }

    /// `size` literals of which exactly one is true.
    pub fn one_of(&mut self, size: usize) -> Vec<Lit> {
        // A ladder, where each rung says "the value is past this one", needs no clause per pair.
        let mut rungs = vec![self.yes];
        rungs.extend(self.formula.new_lit_iter(size - 1));
        rungs.push(!self.yes);
        let step = |&[reached, passed]: &[Lit; 2]| {
            self.formula.add_clause(&[reached, !passed]);
            self.all([reached, !passed])
        };
        rungs.array_windows().map(step).collect()
    }

    pub fn all(&mut self, inputs: impl IntoIterator<Item = Lit>) -> Lit {
        let inputs: Vec<Lit> = inputs.into_iter().filter(|&input| input != self.yes).collect();
        match inputs[..] {
            [] => self.yes,
            [only] => only,
            _ if inputs.contains(&!self.yes) => !self.yes,
            _ => {
                let output = self.formula.new_lit();
                inputs.iter().for_each(|&input| self.formula.add_clause(&[!output, input]));
                self.formula.add_clause(&Vec::from_iter(inputs.iter().map(|&input| !input).chain([output])));
                output
            }
        }
    }

    pub fn any(&mut self, inputs: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(inputs.into_iter().map(|input| !input))
    }

    pub fn choose(&mut self, test: Lit, then: Lit, otherwise: Lit) -> Lit {
        if then == otherwise || test == self.yes {
            return then;
        }
        if test == !self.yes {
            return otherwise;
        }
        if then.var() == self.yes.var() && otherwise == !then {
            return test ^ (then != self.yes);
        }
        let output = self.formula.new_lit();
        for (unless, chosen) in [(!test, then), (test, otherwise)] {
            self.formula.add_clause(&[unless, !chosen, output]);
            self.formula.add_clause(&[unless, chosen, !output]);
        }
        output
    }

    pub fn differ(&mut self, one: Lit, other: Lit) -> Lit {
        self.choose(one, !other, other)
    }
}
