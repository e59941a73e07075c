//! Which of lshw's devices are CPUs and NICs, and what it says about them. What it does not say stays blank.

use indexmap::IndexMap;

use super::node::{Device, Node};

/// A part in a machine.
#[derive(Default)]
pub struct Found {
    pub model: String,
    /// What follows it into another machine, if anything does.
    pub serial: Option<String>,
    /// Its socket or bus address.
    pub place: String,
    /// Whether it is soldered to the board.
    pub built_in: bool,
    /// In the order of its kind's columns.
    pub cells: Vec<String>,
}

pub const CPU_COLUMNS: &[&str] = &["vendor", "cores", "uarch"];
pub const NIC_COLUMNS: &[&str] = &["vendor", "driver", "ports", "speed_Mbps", "chipset", "accepts_motherboard_chipset"];

pub fn of_class<'a>(devices: &'a [Device<'a>], class: &str) -> impl Iterator<Item = &'a Device<'a>> {
    devices.iter().filter(move |device| device.node.class == class)
}

/// A figure in whole units, or empty.
pub fn scaled(number: Option<f64>, unit: f64) -> String {
    number.filter(|number| *number > 0.0).map(|number| format!("{:.0}", number / unit)).unwrap_or_default()
}

pub fn cpus(devices: &[Device]) -> Vec<Found> {
    // The class also holds SCSI enclosures, co-processors, empty sockets and, on ARM, caches.
    let is_cpu =
        |node: &&Node| !node.disabled && (node.bus() == "cpu" || (node.bus().is_empty() && node.id.starts_with("cpu")));
    let nodes = of_class(devices, "processor").map(|device| device.node).filter(is_cpu);
    let nodes = nodes.filter(|node| !node.description.contains("[empty]") && !node.product().ends_with("-cache"));
    // Firmware tables list sockets. Without them, a device tree lists cores, and /proc/cpuinfo one entry a package.
    let (cores, packages): (Vec<_>, Vec<_>) = nodes.partition(|node| node.slot.is_empty() && node.vendor().is_empty());
    let package = |node: &&Node| Found {
        model: node.product(),
        place: if node.slot.is_empty() { node.businfo.clone() } else { node.slot.clone() },
        cells: vec![node.vendor(), node.setting("cores"), String::new()],
        ..Found::default()
    };
    let (Some(first), []) = (cores.first(), packages.as_slice()) else {
        // Some firmware repeats each further thread as a bare entry.
        let has_sockets = packages.iter().any(|node| !node.slot.is_empty());
        return packages
            .iter()
            .filter(|node| !has_sockets || !node.slot.is_empty() || !node.product().is_empty())
            .map(package)
            .collect();
    };
    let model = Some(first.product()).filter(|name| !name.eq_ignore_ascii_case("cpu")).unwrap_or_default();
    let cells = vec![String::new(), cores.len().to_string(), String::new()];
    vec![Found { model, built_in: true, cells, ..package(first) }]
}

/// Drivers of interfaces that exist only in software.
const SOFTWARE_DRIVERS: [&str; 16] = [
    "bonding",
    "bridge",
    "team",
    "tun",
    "veth",
    "dummy",
    "802.1Q VLAN Support",
    "macvlan",
    "ipvlan",
    "vxlan",
    "geneve",
    "openvswitch",
    "wireguard",
    "ifb",
    "vrf",
    "batman",
];

/// Drivers of the USB link to a management controller or a phone.
const LINK_DRIVERS: [&str; 6] = ["cdc_ether", "cdc_ncm", "cdc_eem", "cdc_subset", "rndis_host", "ipheth"];

fn is_port(device: &Device) -> bool {
    let (node, driver) = (device.node, device.node.setting("driver"));
    let is_inner = device.above.iter().any(|above| above.class == "network");
    let physical = match node.bus() {
        // A bridge chip can have this class. Its port is then listed by itself.
        "pci" => node.logical_names().next().is_some() || !node.product().contains("Bridge"),
        // A real adapter with such a driver has a speed, or says what it is.
        "usb" => !LINK_DRIVERS.contains(&driver.as_str()) || node.capacity.is_some() || node.product().contains("LAN"),
        "" => !is_inner && !driver.is_empty() && !SOFTWARE_DRIVERS.contains(&driver.as_str()) && !node.can("logical"),
        _ => !is_inner,
    };
    let is_virtual_function = driver.ends_with("vf") || node.is_virtual();
    physical && !is_virtual_function && !node.description.contains("Bluetooth")
}

pub fn nics(devices: &[Device]) -> Vec<Found> {
    let mut adapters = IndexMap::<&str, Vec<&Node>>::new();
    for node in of_class(devices, "network").filter(|device| is_port(device)).map(|device| device.node) {
        // PCI functions of one device are the ports of one adapter.
        let place = match node.bus() {
            "pci" => node.businfo.rsplit_once('.').map_or(node.businfo.as_str(), |(device, _)| device),
            "" => node.logical_names().next().unwrap_or(&node.id),
            _ => &node.businfo,
        };
        adapters.entry(place).or_default().push(node);
    }
    let adapter = |(place, ports): (&str, Vec<&Node>)| {
        let first = |read: fn(&Node) -> String| {
            ports.iter().map(|port| read(port)).find(|text| !text.is_empty()).unwrap_or_default()
        };
        // `size` is the speed of today's link; `capacity` is the adapter's.
        let speed = scaled(ports.iter().filter_map(|port| port.capacity).reduce(f64::max), 1e6);
        let (driver, count) = (first(|port| port.setting("driver")), ports.len().to_string());
        Found {
            model: first(Node::product),
            serial: ports.iter().find_map(|port| port.serial()).map(str::to_lowercase),
            place: place.to_owned(),
            built_in: !["pci", "usb"].contains(&ports[0].bus()),
            cells: vec![first(Node::vendor), driver, count, speed, String::new(), String::new()],
        }
    };
    adapters.into_iter().map(adapter).collect()
}
