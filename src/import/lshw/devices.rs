//! Which of lshw's devices are physical parts, and what it says about them. What it does not say stays blank.

use indexmap::IndexMap;
use itertools::Itertools;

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
pub const DISK_COLUMNS: &[&str] = &["interface", "size_GB"];

fn of_class<'a>(devices: &'a [Device<'a>], class: &str) -> impl Iterator<Item = &'a Device<'a>> {
    devices.iter().filter(move |device| device.node.class == class)
}

fn scaled(number: Option<f64>, unit: f64) -> String {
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
    let has_interface = |node: &Node| node.logical_names().next().is_some();
    let physical = match node.bus() {
        // With a driver but no interface, it is a bridge chip whose port is listed by itself.
        "pci" => {
            driver.is_empty()
                || driver.contains("pci")
                || has_interface(node)
                || node.children.iter().any(has_interface)
        }
        // A real adapter with such a driver has a product name or a speed.
        "usb" => !LINK_DRIVERS.contains(&driver.as_str()) || node.capacity.is_some() || node.product().contains("LAN"),
        "" => {
            !driver.is_empty()
                && !SOFTWARE_DRIVERS.contains(&driver.as_str())
                && !device.above.iter().any(|above| above.class == "network")
        }
        _ => !device.above.iter().any(|above| above.class == "network"),
    };
    physical && !node.is_virtual() && !node.description.contains("Bluetooth")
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

fn is_nvme(node: &Node) -> bool {
    node.class == "storage" && (node.can("nvme") || node.can("nvm_express") || node.setting("driver") == "nvme")
}

fn is_disk(device: &Device) -> bool {
    let node = device.node;
    let is_optical = node.id.starts_with("cdrom") || node.can("audio") || node.can("dvd");
    let is_inner = device.above.iter().any(|above| above.class == "disk" || is_nvme(above));
    // An empty card reader has no size, and a management controller's drives say what they are.
    let is_empty = node.can("removable") && node.size.is_none() && node.capacity.is_none();
    !is_optical && !is_inner && !is_empty && !node.id.starts_with("floppy") && !node.is_virtual()
}

/// The drives, and the names of the RAID volumes that hide others.
pub fn disks(devices: &[Device]) -> (Vec<Found>, Vec<String>) {
    let found = |node: &Node, interface: &str, size: Option<f64>| Found {
        model: node.product(),
        serial: node.serial().map(str::to_owned),
        place: node.businfo.clone(),
        built_in: false,
        cells: vec![interface.to_owned(), scaled(size, 1e9)],
    };
    // An NVMe drive is its controller. The disks below it are namespaces and other device files.
    let controllers = devices.iter().filter(|device| is_nvme(device.node) && !device.node.children.iter().any(is_nvme));
    let nvme = controllers.map(|Device { node, above }| {
        let sizes = node.children.iter().filter(|child| child.class == "disk").unique_by(|child| &child.businfo);
        let size = node
            .children
            .iter()
            .filter(|child| child.class == "disk" && child.businfo.is_empty())
            .filter_map(|child| child.size)
            .reduce(f64::max);
        let size = sizes
            .filter(|child| !child.businfo.is_empty())
            .filter_map(|child| child.size)
            .reduce(|a, b| a + b)
            .or(size);
        let place =
            std::iter::once(node).chain(above.iter().rev()).map(|node| &node.businfo).find(|place| !place.is_empty());
        Found { place: place.cloned().unwrap_or_default(), ..found(node, "nvme", size) }
    });
    let (volumes, others): (Vec<_>, Vec<_>) =
        of_class(devices, "disk").filter(|device| is_disk(device)).partition(|device| is_volume(device));
    // With two paths to it, one drive is listed twice.
    let others = others.into_iter().enumerate().unique_by(|(at, disk)| {
        disk.node
            .serial()
            .filter(|_| disk.node.bus() == "scsi" && interface(disk, devices) != "usb")
            .map(|serial| (serial, disk.node.product()))
            .ok_or(*at)
    });
    let others =
        others.map(|(_, disk)| found(disk.node, interface(disk, devices), disk.node.size.or(disk.node.capacity)));
    (nvme.chain(others).collect(), volumes.iter().map(|volume| volume.node.product()).collect())
}

/// Whether a controller made this disk out of others. Such a disk bears the controller's name.
fn is_volume(device: &Device) -> bool {
    let product = device.node.product().to_uppercase();
    ["PERC", "LOGICAL VOLUME", "MEGARAID", "SERVERAID", "MR9", "DELLBOSS"].iter().any(|name| product.starts_with(name))
        || product.contains("RAID")
}

fn interface(disk: &Device, devices: &[Device]) -> &'static str {
    let is = |node: &Node, word: &str| node.class == "storage" && node.description.to_uppercase().contains(word);
    let is_usb = |node: &Node| node.bus() == "usb" || ["usb-storage", "uas"].contains(&node.setting("driver").as_str());
    // libata calls SATA and IDE drives alike `ATA Disk`, and older lshw lists them apart from their controller.
    let controller = disk.above.iter().rev().find(|above| above.class == "storage" && above.bus() == "pci");
    let mut controllers =
        devices.iter().map(|device| device.node).filter(|node| controller.is_none_or(|own| std::ptr::eq(*own, *node)));
    match disk.node.bus() {
        _ if disk.above.iter().any(|above| is_usb(above)) => "usb",
        "nvme" => "nvme",
        "mmc" => "mmc",
        "ide" => "ide",
        _ if disk.node.description.starts_with("SD Card") || disk.node.description.starts_with("SD/MMC") => "mmc",
        _ if !disk.node.description.starts_with("ATA") || controllers.clone().any(|node| is(node, "IDE")) => "",
        _ if controllers.any(|node| ["SATA", "SERIAL ATTACHED", "RAID"].iter().any(|word| is(node, word))) => "sata",
        _ => "",
    }
}
