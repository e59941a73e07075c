//! Checks a lab's options against its parts and model, and reduces them to positions.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Hardware;
use crate::Mistake;
use crate::inventory::{Lab, Part, key};
use crate::model::{Cell, Model};
use crate::plan::runs::allowed_minutes;
use crate::plan::{Inputs, MOST_STRENGTH, Method, Options, Values};
use crate::suite::{Column, Group};
use crate::words::{counted, fold, suggest};

/// The highest weight of a value. Products of several still fit the generator's sums.
const MOST_WEIGHT: u32 = 100;

/// The most minutes of a run or a setup, and the most hours of a plan.
const MOST_TIME: f64 = 1e6;

/// How the place of a mistake in the options starts. The option's name follows, and the text is the offending word.
pub const SETTING: &str = "setting ";

/// The mistakes found in the options so far.
#[derive(Default)]
pub struct Faults(pub Vec<Mistake>);

impl Faults {
    pub fn add(&mut self, setting: &str, word: &str, mistake: Mistake) {
        self.0.push(mistake.at(format_args!("{SETTING}{setting}")).quoting(word));
    }

    pub fn keep<T>(&mut self, setting: &str, word: &str, result: Result<T, Mistake>) -> Option<T> {
        result.map_err(|mistake| self.add(setting, word, mistake)).ok()
    }

    /// Checks what needs neither parts nor model.
    pub fn check_limits(&mut self, options: &Options) {
        let mut check = |setting: &str, holds: bool, rule: &str| {
            if !holds {
                self.add(setting, "", Mistake::new(format_args!("`{setting}` must be {rule}")));
            }
        };
        let (strengths, in_range) = (1..=MOST_STRENGTH, format!("from 1 to {MOST_STRENGTH}"));
        check("strength", options.strength.is_none_or(|strength| strengths.contains(&strength)), &in_range);
        check("base_strength", strengths.contains(&options.base_strength), &in_range);
        for (setting, most) in [("max_machines", options.max_machines), ("max_runs", options.max_runs)] {
            check(setting, most != Some(0), "at least 1");
            let pinned = options.pinned.len();
            let rule = format!("at least {pinned}, since `pinned` has {}", counted(pinned, "machine"));
            check(setting, most.is_none_or(|most| most == 0 || most >= pinned), &rule);
        }
        let is_time = |time: f64| time > 0.0 && time <= MOST_TIME;
        check("max_hours", options.max_hours.is_none_or(is_time), "above 0, and at most a million");
        check("run_minutes", is_time(options.run_minutes), "above 0, and at most a million");
        let setups_are_times = options.setup_minutes.values().all(|&time| time == 0.0 || is_time(time));
        check("setup_minutes", setups_are_times, "from 0 to a million");
        let first_run = options.run_minutes + options.setup_minutes.values().sum::<f64>();
        let rule = format!("enough for one run, which by `run_minutes` and `setup_minutes` takes {first_run} minutes");
        let is_short = |hours| is_time(hours) && allowed_minutes(hours) < first_run;
        check("max_hours", !options.max_hours.is_some_and(is_short), &rule);
        let ranked = options.method == Method::Ranked;
        check("max_moves", !ranked || options.max_moves.is_none(), "left out when `method` is `ranked`");
    }
}

/// A combination that some run must hold.
#[derive(Clone, Debug)]
pub struct Requirement {
    /// Its columns and cells, in the order of the columns, or why the lab has no such values.
    pub tuple: Result<Vec<(usize, Cell)>, String>,
    /// As it was given.
    pub values: Values,
}

/// What the options ask for.
#[derive(Clone, Debug, Default)]
pub struct Wishes {
    /// Every column, with its weights.
    pub columns: Vec<Column>,
    /// What to cover. The first is the plan's own strength over all that counts, which alone is reported.
    pub groups: Vec<Group>,
    pub required: Vec<Requirement>,
    /// The name and units of each pinned machine.
    pub pinned: Vec<(String, Vec<usize>)>,
    /// The columns that take time to change, costliest first, with their minutes.
    pub costly: Vec<(usize, f64)>,
}

/// Finds columns by the names that people use.
pub struct Names<'a> {
    pub inputs: &'a Inputs,
    pub lab: &'a Lab,
    pub hardware: &'a [Hardware],
    pub model: &'a Model,
}

impl Names<'_> {
    pub fn wishes(&self, faults: &mut Faults) -> Wishes {
        let required = self.inputs.options.require.iter().filter_map(|values| self.requirement(values, faults));
        Wishes {
            required: required.collect(),
            columns: self.columns(faults),
            groups: self.groups(faults),
            pinned: self.pinned(faults),
            costly: self.costly(faults),
        }
    }

    /// The column and cell of a value: a band if it names one, and else the true value.
    pub fn locate(&self, name: &str, text: &str) -> Result<(usize, Cell), Mistake> {
        let column = self.model.parameter(name)?;
        let in_column = |column: usize| self.model.parameters[column].cell(text).map(|cell| (column, cell));
        in_column(self.counted(column)).or_else(|mistake| in_column(column).or(Err(mistake)))
    }

    /// The column of bands that stands in for `column`, or else itself.
    fn counted(&self, column: usize) -> usize {
        self.hardware.iter().rposition(|hardware| hardware.attribute == column).unwrap_or(column)
    }

    fn counts(&self, column: usize) -> bool {
        self.hardware.get(column).is_none_or(|hardware| hardware.counts)
    }

    /// The column that earns the coverage of `name`, which `setting` mentions.
    fn counting(&self, setting: &str, name: &str) -> Result<usize, Mistake> {
        let column = self.counted(self.model.parameter(name)?);
        let ignored = self.inputs.options.ignore.iter().any(|other| self.model.parameter(other) == Ok(column));
        let clash = Mistake::new(format_args!("`ignore` and `{setting}` both name `{name}`"));
        (!ignored).then_some(column).ok_or_else(|| clash.help("an ignored attribute earns no coverage: keep one"))
    }

    fn columns(&self, faults: &mut Faults) -> Vec<Column> {
        let column = |(at, parameter): (usize, &crate::model::Parameter)| Column {
            counted: self.hardware.get(at).map_or(parameter.positives(), |hardware| hardware.known),
            ..Column::new(parameter.values.len())
        };
        let mut columns = self.model.parameters.iter().enumerate().map(column).collect_vec();
        for (name, weights) in &self.inputs.options.weights {
            let Some(at) = faults.keep("weights", name, self.counting("weights", name)) else { continue };
            let column = &mut columns[at];
            column.weights.resize(column.size, 1);
            for (text, &weight) in weights {
                match self.model.parameters[at].cell(text) {
                    Ok(cell) if (1..=MOST_WEIGHT).contains(&weight) => column.weights[usize::from(cell)] = weight,
                    Ok(_) => {
                        faults.add("weights", text, Mistake::new(format_args!("a weight is from 1 to {MOST_WEIGHT}")))
                    }
                    Err(_) if self.is_out_of_stock(at, text) => {}
                    Err(mistake) => faults.add("weights", text, mistake),
                }
            }
        }
        columns
    }

    /// Whether the lab knows this value of a hardware column, though no available part has it.
    fn is_out_of_stock(&self, column: usize, text: &str) -> bool {
        let Some(hardware) = self.hardware.get(column) else { return false };
        let attribute = &self.lab.attributes[hardware.attribute];
        let bands = self.inputs.options.bands.iter().filter(|(name, _)| fold(name) == fold(&attribute.name));
        let parts = self.inputs.inventory.parts.iter().filter(|part| part.kind == self.lab.slots[hardware.slot].kind);
        match hardware.attribute == column {
            true => parts.map(|part| part.cell(&attribute.column)).any(|cell| key(cell) == key(text)),
            false => bands.flat_map(|(_, bands)| bands.keys()).any(|band| fold(band) == fold(text)),
        }
    }

    fn groups(&self, faults: &mut Faults) -> Vec<Group> {
        let strength = self.inputs.options.strength.or(self.model.strength).unwrap_or(2).clamp(1, MOST_STRENGTH);
        let group = |columns: Vec<usize>, strength: usize| {
            let counting = columns.into_iter().map(|column| self.counted(column)).filter(|&column| self.counts(column));
            let parameters = counting.sorted().dedup().collect_vec();
            Group { strength: strength.min(parameters.len()), parameters }
        };
        let all = group((0..self.model.parameters.len()).collect(), strength);
        let relations = self.model.relations.iter().chain(&self.model.sub_models);
        let mut groups =
            relations.map(|it| group(it.parameters.clone(), it.strength.unwrap_or(strength))).collect_vec();
        for wanted in &self.inputs.options.groups {
            let names = &wanted.parameters;
            let columns = names.iter().filter_map(|name| faults.keep("groups", name, self.counting("groups", name)));
            groups.push(group(columns.collect(), wanted.strength));
            if !(1..=names.len().min(MOST_STRENGTH)).contains(&wanted.strength) {
                let cause =
                    format!("a group of {} has strength {}", counted(names.len(), "parameter"), wanted.strength);
                let help = format!("give a strength from 1 to {MOST_STRENGTH}, and at least as many parameters");
                faults.add("groups", names.first().map_or("", |name| name), Mistake::new(cause).help(help));
            }
        }
        groups.retain(|group| group.strength > all.strength);
        groups.insert(0, all);
        groups
    }

    fn requirement(&self, values: &Values, faults: &mut Faults) -> Option<Requirement> {
        let (mut tuple, mut lacking, before) = (Vec::new(), None, faults.0.len());
        for (name, value) in values {
            let Some(column) = faults.keep("require", name, self.model.parameter(name)) else { continue };
            match self.locate(name, &value.to_string()) {
                Ok(pair) => tuple.push(pair),
                Err(Mistake { help, .. }) if column < self.model.hardware => {
                    lacking = Some(format!("no available part has {name} = {value}; {help}"));
                }
                Err(mistake) => faults.add("require", &value.to_string(), mistake),
            }
        }
        for name in values.keys().duplicates_by(|name| fold(name)) {
            faults.add("require", name, Mistake::new(format_args!("a required combination names `{name}` twice")));
        }
        tuple.sort_unstable();
        (faults.0.len() == before)
            .then(|| Requirement { tuple: lacking.map_or(Ok(tuple), Err), values: values.clone() })
    }

    fn pinned(&self, faults: &mut Faults) -> Vec<(String, Vec<usize>)> {
        let pinned = &self.inputs.options.pinned;
        let mut owners = FxHashMap::<usize, &str>::default();
        let mut machines = Vec::new();
        for (name, ids) in pinned {
            if name.trim().is_empty() {
                faults.add("pinned", "", Mistake::new("a pinned machine needs a name"));
            }
            let mut units = Vec::new();
            for id in ids {
                let Some(unit) = faults.keep("pinned", id, self.unit(id, &owners)) else { continue };
                if let Some(other) = owners.insert(unit, name) {
                    let cause = format!("the pinned machines {other} and {name} both have {id}");
                    faults.add("pinned", id, Mistake::new(cause).help("a part serves one machine"));
                }
                units.push(unit);
            }
            machines.push((name.clone(), units));
        }
        machines
    }

    /// The unit called `id`, or one that is not `taken` of the several that its row counts.
    fn unit(&self, id: &str, taken: &FxHashMap<usize, &str>) -> Result<usize, Mistake> {
        let (units, inventory) = (&self.lab.units, &self.inputs.inventory);
        let names = |unit: &usize| [&units[*unit].name, &inventory.parts[units[*unit].part].id];
        let named = (0..units.len()).filter(|unit| names(unit).iter().any(|name| name.eq_ignore_ascii_case(id)));
        let is_its_row =
            |part: &&Part| part.unit_names().chain([part.id.clone()]).any(|it| it.eq_ignore_ascii_case(id));
        named.min_by_key(|unit| taken.contains_key(unit)).ok_or_else(|| match inventory.parts.iter().find(is_its_row) {
            Some(_) => Mistake::new(format_args!("{id} is pinned, but it or its host is not available"))
                .help("pin another part, or set its status to `available`"),
            None => Mistake::new(format_args!("there is no part `{id}`"))
                .help(suggest(id, units.iter().map(|unit| &unit.name))),
        })
    }

    fn costly(&self, faults: &mut Faults) -> Vec<(usize, f64)> {
        let mut costly = Vec::new();
        for (name, &minutes) in &self.inputs.options.setup_minutes {
            let cause = match faults.keep("setup_minutes", name, self.model.parameter(name)) {
                Some(column) if column < self.model.hardware => "is hardware, which does not change between runs",
                Some(column) if costly.iter().any(|&(other, _)| other == column) => "has a setup time twice",
                column => {
                    costly.extend(column.filter(|_| minutes > 0.0).map(|column| (column, minutes)));
                    continue;
                }
            };
            faults.add("setup_minutes", name, Mistake::new(format_args!("`{name}` {cause}")));
        }
        costly.sort_by(|a, b| b.1.total_cmp(&a.1));
        costly
    }
}
