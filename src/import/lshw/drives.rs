//! Which of lshw's devices are physical drives.

use itertools::Itertools;

use super::devices::{Found, of_class, scaled};
use super::node::{Device, Node};

pub const COLUMNS: &[&str] = &["interface", "size_GB"];

const GIGABYTE: f64 = 1e9;

/// The drives, and the names of the RAID volumes that hide others.
pub fn drives(devices: &[Device]) -> (Vec<Found>, Vec<String>) {
    let nvme = devices.iter().filter(|device| is_nvme(device.node) && !device.node.children.iter().any(is_nvme));
    let soldered = devices.iter().map(|device| device.node).filter(|node| is_emmc(node)).map(|node| {
        let size = node.children.iter().chain([node]).filter_map(|area| area.size).reduce(f64::max);
        Found { built_in: true, ..found(node, "mmc", size) }
    });
    let disks = of_class(devices, "disk").filter(|device| is_disk(device));
    let (volumes, disks): (Vec<_>, Vec<_>) = disks.partition(|disk| is_volume(disk.node));
    let disks = disks.into_iter().map(|disk| (disk.node, interface(disk, devices))).enumerate();
    // With two paths to it, one drive is listed twice. USB enclosures, though, give all their drives one serial.
    let disks = disks.unique_by(|&(at, (node, interface))| node.serial().filter(|_| interface != "usb").ok_or(at));
    let disks = disks.map(|(_, (node, interface))| found(node, interface, node.size.or(node.capacity)));
    (
        nvme.map(nvme_drive).chain(soldered).chain(disks).collect(),
        volumes.iter().map(|disk| disk.node.product()).collect(),
    )
}

fn found(node: &Node, interface: &str, size: Option<f64>) -> Found {
    Found {
        model: node.product(),
        serial: node.serial().map(str::to_owned),
        place: node.businfo.clone(),
        built_in: false,
        cells: vec![interface.to_owned(), scaled(size, GIGABYTE)],
    }
}

/// Some versions of lshw list the drive as `nvme0`, below a controller that alone has the capability.
fn is_nvme(node: &Node) -> bool {
    let is_marked = node.can("nvme") || node.can("nvm_express") || node.setting("driver") == "nvme";
    node.class == "storage" && (is_marked || node.id.starts_with("nvme"))
}

/// An NVMe drive is its controller. The disks below it are its namespaces and other device files.
fn nvme_drive(Device { node, above }: &Device) -> Found {
    let is_namespace =
        |child: &&Node| child.class == "disk" && !child.logical_names().any(|name| name.starts_with("/dev/ng"));
    let size = node.children.iter().filter(is_namespace).filter_map(|namespace| namespace.size).sum1();
    let place =
        std::iter::once(node).chain(above.iter().rev()).map(|node| &node.businfo).find(|place| !place.is_empty());
    Found { place: place.cloned().unwrap_or_default(), ..found(node, "nvme", size) }
}

fn is_emmc(node: &Node) -> bool {
    node.bus() == "mmc" && node.can("mmc")
}

fn is_disk(Device { node, above }: &Device) -> bool {
    let is_optical = node.id.starts_with("cdrom") || node.can("audio") || node.can("dvd");
    let is_inner = is_emmc(node) || above.iter().any(|above| above.class == "disk" || is_nvme(above) || is_emmc(above));
    // An empty card reader has no size, and a management controller's own media are tiny.
    let is_empty = node.size.or(node.capacity).map_or(node.can("removable"), |size| size < GIGABYTE / 2.0);
    !is_optical && !is_inner && !is_empty && !node.id.starts_with("floppy") && !node.is_virtual()
}

/// Whether a controller made this disk out of others. Such a disk bears the controller's name.
fn is_volume(node: &Node) -> bool {
    let product = node.product().to_uppercase();
    product.contains("RAID")
        || ["PERC", "LOGICAL VOLUME", "MR9", "DELLBOSS"].iter().any(|name| product.starts_with(name))
}

/// The drive's own interface, or empty if lshw leaves it open.
fn interface(disk: &Device, devices: &[Device]) -> &'static str {
    let is_usb =
        |node: &&Node| node.bus() == "usb" || ["usb-storage", "uas"].contains(&node.setting("driver").as_str());
    match disk.node.bus() {
        _ if disk.above.iter().any(is_usb) => "usb",
        "nvme" => "nvme",
        "mmc" => "mmc",
        "ide" => "ide",
        _ if disk.node.description.contains("ATA") && is_serial_ata(disk, devices) => "sata",
        _ => "",
    }
}

/// Linux calls SATA and IDE drives alike `ATA Disk`, so their controller decides. Older versions of lshw list a
/// drive apart from its controller, and then all controllers must agree.
fn is_serial_ata(disk: &Device, devices: &[Device]) -> bool {
    let own = disk.above.iter().rev().find(|above| above.class == "storage" && above.bus() == "pci");
    let controllers =
        own.map_or_else(|| of_class(devices, "storage").map(|device| device.node).collect(), |own| vec![*own]);
    let any_is =
        |kind: &str| controllers.iter().any(|node| node.can(&kind.to_lowercase()) || node.description.contains(kind));
    !any_is("IDE") && ["SATA", "SAS", "Serial Attached", "RAID"].into_iter().any(any_is)
}
