//! Reads `lshw -json` into tables of boards, CPUs, NICs and disks.
//!
//! An id is a checksum of the part's serial number, so it follows the part into another machine. A part without one
//! is known by its machine, its place there and its product name.

mod devices;
mod drives;
mod node;

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::table::{Record, Table};
use crate::{Mistake, Result, Source};
use devices::Found;
use node::{Device, Node};

/// The kind of the part that a machine is known by.
pub const BOARD: &str = "motherboard";

/// The blank `accepts_*` columns keep each part to what it was seen with.
const BOARD_COLUMNS: &[&str] =
    &["vendor", "chipset", "accepts_cpu_uarch", "accepts_nic_chipset", "accepts_storage_interface"];

const HELP: &str =
    "run `sudo lshw -json > NAME.json`, without -class or -short; some builds of lshw 02.18 write broken JSON";

/// The hexadecimal digits in an id. With 40 bits, two of 20,000 parts share one in about 1 lab of 5,000.
const ID_DIGITS: usize = 10;

/// What lshw found in one machine.
pub struct Survey {
    /// The host name, and a checksum that tells apart machines that share one.
    pub machine: String,
    pub tables: Vec<(&'static str, Table)>,
    pub warnings: Vec<Mistake>,
}

/// Whether an id has the form that this reader gives.
pub fn is_own_id(id: &str) -> bool {
    id.split_once('-').is_some_and(|(prefix, sum)| {
        ["CPU", "NIC", "DSK"].contains(&prefix) && sum.len() == ID_DIGITS && sum.chars().all(|c| c.is_ascii_hexdigit())
    })
}

/// Reads one machine. `file_stem` names it if lshw was told to hide its name.
pub fn read(source: &Source, file_stem: &str) -> Result<Survey> {
    let root = parse(source)?;
    let devices = root.devices();
    let core = root.children.iter().find(|node| node.id == "core").unwrap_or(&root);
    let host = if ["", "computer", "localhost", "localhost.localdomain"].contains(&root.id.as_str()) {
        file_stem
    } else {
        &root.id
    };
    let model = [core, &root].map(Node::product).into_iter().find(|name| !name.is_empty()).unwrap_or_default();
    let (nics, (disks, volumes)) = (devices::nics(&devices), drives::drives(&devices));

    let uuid = Some(root.setting("uuid").to_lowercase()).filter(|uuid| node::is_serial(uuid));
    let serials = [core.serial(), root.serial(), uuid.as_deref()].into_iter().flatten().join(" ");
    let address = nics.iter().find_map(|nic| nic.serial.as_deref()).unwrap_or_default();
    let identity = if serials.is_empty() { checksum(&[&model, host, address]) } else { checksum(&[&model, &serials]) };
    let site = Site {
        file: &source.name,
        host,
        machine: format!("{host}-{}", &identity[..6]),
        board: format!("MB-{identity}"),
    };

    let vendor = [core, &root].map(Node::vendor).into_iter().find(|name| !name.is_empty()).unwrap_or_default();
    let board = Found { model, cells: vec![vendor], ..Found::default() };
    let tables = vec![
        (BOARD, site.table("MB", BOARD_COLUMNS, &[board])),
        ("cpu", site.table("CPU", devices::CPU_COLUMNS, &devices::cpus(&devices))),
        ("nic", site.table("NIC", devices::NIC_COLUMNS, &nics)),
        ("storage", site.table("DSK", drives::COLUMNS, &disks)),
    ];
    let warnings = warnings(&devices, serials.is_empty(), &volumes).into_iter().map(|warning| warning.at(&source.name));
    Ok(Survey { machine: site.machine, tables, warnings: warnings.collect() })
}

fn parse(source: &Source) -> Result<Node> {
    // Run without root, lshw wraps its output in warnings, which `2>&1` then saves.
    let lines = source.text.lines().map(|line| if line.starts_with("WARNING: ") { "" } else { line });
    // It does not escape the stray bytes that some firmware has in its serial numbers.
    let text = lines.map(|line| line.replace(char::is_control, " ")).join("\n");
    let roots = match text.trim_start().starts_with('[') {
        true => serde_json::from_str::<Vec<Node>>(&text),
        false => serde_json::from_str(&text).map(|root| vec![root]),
    };
    let roots = roots
        .map_err(|error| source.mistake(error.line(), format_args!("this is not lshw's JSON: {error}")).help(HELP))?;
    let whole = roots.into_iter().exactly_one().ok().filter(|root| root.class == "system" && !root.children.is_empty());
    Ok(whole
        .ok_or_else(|| Mistake::new("this is not lshw's JSON for one whole machine").at(&source.name).help(HELP))?)
}

fn warnings(devices: &[Device], anonymous: bool, volumes: &[String]) -> Vec<Mistake> {
    let mut warnings = Vec::new();
    if anonymous {
        let mistake = Mistake::new("the board has no serial number here, so its id depends on the host name");
        warnings.push(mistake.help("lshw reads serial numbers and disks only as root, and without -sanitize"));
    }
    if !volumes.is_empty() {
        let mistake =
            Mistake::new(format_args!("lshw cannot see the disks behind {}", volumes.iter().unique().join(", ")));
        warnings.push(mistake.help("list them in storage.csv, with this machine's name under `installed_in`"));
    }
    if devices.iter().any(|device| device.node.class == "processor" && device.node.can("hypervisor")) {
        warnings.push(Mistake::new("this is a virtual machine, so its parts may not exist"));
    }
    warnings
}

fn checksum(facts: &[&str]) -> String {
    format!("{:02X}", Sha256::digest(facts.join("\n")).iter().take(ID_DIGITS / 2).format(""))
}

/// The machine that parts were found in.
struct Site<'a> {
    file: &'a str,
    host: &'a str,
    machine: String,
    board: String,
}

impl Site<'_> {
    fn table(&self, prefix: &str, columns: &[&str], parts: &[Found]) -> Table {
        let fields = ["id", "model", "location", "installed_in", "built_into"];
        let header = Record::new(0, fields.iter().chain(columns));
        let row = |(index, part): (usize, &Found)| {
            let location = [self.host, &part.place].into_iter().filter(|text| !text.is_empty()).join(", ");
            let host = if part.built_in { self.board.clone() } else { String::new() };
            let id =
                if prefix == "MB" { self.board.clone() } else { format!("{prefix}-{}", self.identity(parts, index)) };
            let fields = [id, part.model.clone(), location, self.machine.clone(), host];
            let cells = fields.into_iter().chain(part.cells.clone()).pad_using(header.cells.len(), |_| String::new());
            Record::new(0, cells)
        };
        Table { name: self.file.to_owned(), rows: parts.iter().enumerate().map(row).collect(), header }
    }

    fn identity(&self, parts: &[Found], index: usize) -> String {
        let part = &parts[index];
        // Bonded adapters show one address, and cheap enclosures one serial number.
        let is_unique = parts.iter().filter(|other| other.serial == part.serial).count() == 1;
        match &part.serial {
            Some(serial) if is_unique && !part.built_in => checksum(&[serial]),
            _ => {
                let twins = parts[..index].iter().filter(|other| other.place == part.place).count();
                checksum(&[&self.board, &part.place, &part.model, &twins.to_string()])
            }
        }
    }
}
