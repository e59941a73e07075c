//! The hardware columns of a row: the lab's attributes, then a column for each that is counted in bands.

use indexmap::IndexMap;
use itertools::Itertools;

use super::wishes::Faults;
use crate::Mistake;
use crate::inventory::Lab;
use crate::model::{BLANK, Cell, Parameter, Value};
use crate::plan::Options;
use crate::words::{fold, suggest};

/// The value that stands for a blank cell. It earns nothing, and no constraint may rely on it.
const UNKNOWN: &str = "(unknown)";

/// One hardware column.
#[derive(Clone, Debug)]
pub struct Hardware {
    /// Its name and values. If some part leaves it blank, the last value stands for that.
    pub parameter: Parameter,
    /// How many of the values are real.
    pub known: usize,
    /// The slot whose part sets it.
    pub slot: usize,
    /// The lab's attribute that it shows: its own position, unless it holds bands.
    pub attribute: usize,
    /// Whether it earns coverage: it is not ignored, not blank throughout, and no column of bands stands in for it.
    pub counts: bool,
    /// Its cell for each value of that attribute.
    cells: Vec<Cell>,
}

impl Hardware {
    /// Its cell, given the attribute's.
    pub fn cell(&self, of_attribute: Cell) -> Cell {
        if of_attribute == BLANK { self.known as Cell } else { self.cells[usize::from(of_attribute)] }
    }

    /// A mark on each real value, if there is another.
    pub fn known_marks(&self) -> Option<Vec<bool>> {
        let size = self.parameter.values.len();
        (self.known < size).then(|| (0..size).map(|cell| cell < self.known).collect())
    }

    fn new(lab: &Lab, attribute: usize, name: String, mut values: Vec<Value>, cells: Vec<Cell>) -> Hardware {
        let (slot, known) = (lab.attributes[attribute].slot, values.len());
        let position = attribute - lab.slots[slot].attributes.start;
        if known == 0 || lab.classes[lab.slots[slot].classes.clone()].iter().any(|class| class.cells[position] == BLANK)
        {
            values.push(Value::Text(UNKNOWN.into()));
        }
        Hardware { parameter: Parameter::new(name, values), known, slot, attribute, counts: known > 0, cells }
    }
}

/// The columns that `options` ask for.
pub fn columns(lab: &Lab, options: &Options, faults: &mut Faults) -> Vec<Hardware> {
    let plain = lab.attributes.iter().enumerate().map(|(at, attribute)| {
        let cells = (0..attribute.values.len() as Cell).collect();
        Hardware::new(lab, at, attribute.name.clone(), attribute.values.clone(), cells)
    });
    let mut columns = plain.collect_vec();
    let ignored = options.ignore.iter().filter_map(|name| faults.keep("ignore", name, find(lab, name))).collect_vec();
    for (name, bands) in &options.bands {
        let Some(at) = faults.keep("bands", name, find(lab, name)) else { continue };
        let column = match columns.iter().filter(|column| column.attribute == at).count() {
            _ if ignored.contains(&at) => Err(Mistake::new(format_args!("`ignore` and `bands` both name `{name}`"))
                .help("an ignored attribute earns no coverage, in bands or otherwise: keep one of the two")),
            1 => banded(lab, at, bands),
            _ => Err(Mistake::new(format_args!("`{name}` has bands twice"))),
        };
        columns.extend(faults.keep("bands", name, column));
        columns[at].counts = false;
    }
    ignored.iter().for_each(|&at| columns[at].counts = false);
    columns
}

fn find(lab: &Lab, name: &str) -> Result<usize, Mistake> {
    let names = || lab.attributes.iter().map(|attribute| &attribute.name);
    let unknown = || Mistake::new(format_args!("the lab has no attribute `{name}`")).help(suggest(name, names()));
    names().position(|known| fold(known) == fold(name)).ok_or_else(unknown)
}

fn banded(lab: &Lab, at: usize, bands: &IndexMap<String, f64>) -> Result<Hardware, Mistake> {
    let name = &lab.attributes[at].name;
    if let Some((band, least)) = bands.iter().find(|(_, least)| !least.is_finite()) {
        let cause = format!("the band `{band}` of `{name}` starts at {least}");
        return Err(Mistake::new(cause).help("give each band the least number in it"));
    }
    let rising = bands.iter().sorted_by(|a, b| a.1.total_cmp(b.1)).collect_vec();
    if let Some([a, b]) = rising.array_windows().find(|[a, b]| a.1 == b.1) {
        let cause = format!("the bands `{}` and `{}` of `{name}` both start at {}", a.0, b.0, a.1);
        return Err(Mistake::new(cause).help("give each band the least number in it"));
    }
    let band_of = |value: &Value| {
        let no_number = |_| Mistake::new(format_args!("`{name}` cannot have bands: `{value}` is not a number"));
        let number: f64 = value.to_string().parse().map_err(no_number)?;
        rising.iter().rposition(|&(_, &least)| least <= number).ok_or_else(|| {
            Mistake::new(format_args!("`{name}` has the value {value}, which is in no band"))
                .help("give each band the least number in it, as in `{ small = 0, large = 500 }`")
        })
    };
    let positions: Vec<usize> = lab.attributes[at].values.iter().map(band_of).try_collect()?;
    let used = positions.iter().copied().sorted().dedup().collect_vec();
    let cells = positions.iter().map(|band| used.partition_point(|other| other < band) as Cell).collect();
    let values = used.iter().map(|&band| Value::Text(rising[band].0.clone())).collect();
    Ok(Hardware::new(lab, at, format!("{name} (band)"), values, cells))
}
