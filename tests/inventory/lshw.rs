//! Machines as lshw describes them.

use rigplan::inventory::{InventoryProvider, Lab, Slots};
use serde_json::{Value, json};

use crate::common::{Scratch, assert_says};
use crate::{bytes, ids, listed};

fn disk(serial: &str) -> Value {
    json!({"id": "disk", "class": "disk", "description": "ATA Disk", "product": "Steady 480", "serial": serial,
           "businfo": "scsi@0:0.0.0", "size": 480_103_981_056_u64})
}

/// A server with one board, two CPUs, a NIC of two ports, an NVMe drive and `disks`, among much that is no part.
pub fn server(host: &str, disks: &[Value]) -> String {
    let cpu = |n: u8| {
        json!({"id": format!("cpu:{n}"), "class": "processor", "product": "Xeon 1234", "vendor": "Intel Corp.",
               "businfo": format!("cpu@{n}"), "slot": format!("CPU{n}"), "disabled": n == 2, "configuration": {"cores": "8"}})
    };
    let port = |n: u8| {
        json!({"id": format!("network:{n}"), "class": "network", "product": "X710 [8086:1572]", "disabled": n == 1,
               "vendor": "Intel Corporation [8086]", "businfo": format!("pci@0000:01:00.{n}"), "logicalname": format!("eno{n}"),
               "serial": format!("02:00:{host}"), "size": 1e9, "capacity": 1e10, "configuration": {"driver": "i40e"}})
    };
    let others = [
        json!({"id": "cdrom", "class": "disk", "product": "DVD-ROM", "logicalname": ["/dev/cdrom", "/dev/sr0"]}),
        json!({"id": "processor", "class": "processor", "description": "SCSI Processor", "businfo": "scsi@9:0.0.0"}),
        json!({"id": "disk", "class": "disk", "product": "Virtual Floppy", "children": [{"id": "medium", "class": "disk"}]}),
    ];
    let sata = json!({"id": "sata", "class": "storage", "description": "SATA controller", "businfo": "pci@0000:00:17.0",
                      "children": ([disks, &others].concat())});
    let nvme = json!({"id": "nvme", "class": "storage", "product": "Quick 1TB", "serial": format!("N-{host}"),
        "businfo": "pci@0000:02:00.0", "capabilities": {"nvme": true}, "children": [
            {"id": "namespace:0", "class": "disk", "logicalname": "hwmon1"},
            {"id": "namespace:1", "class": "disk", "businfo": "nvme@0:1", "size": 1_000_204_886_016_u64}]});
    let core = json!({"id": "core", "class": "bus", "product": "X11", "serial": format!("B-{host}"),
                      "children": [cpu(0), cpu(1), cpu(2), port(0), port(1), sata, nvme]});
    let bond =
        json!({"id": "network:0", "class": "network", "logicalname": "bond0", "configuration": {"driver": "bonding"}});
    let link =
        json!({"id": "network:1", "class": "network", "businfo": "usb@1:5", "configuration": {"driver": "cdc_ether"}});
    let root =
        json!([{"id": host, "class": "system", "serial": "To Be Filled By O.E.M.", "children": [core, bond, link]}]);
    serde_json::to_string_pretty(&root).unwrap()
}

fn two_servers() -> Scratch {
    let scratch = Scratch::with(&[("a.json", &server("alpha", &[disk("S-0001")])), ("b.json", &server("beta", &[]))]);
    scratch.ok("inventory import a.json b.json --db lab.db");
    scratch
}

/// Whether the first parts that pass each of two filters fit.
fn fit(scratch: &Scratch, a: &str, b: &str) -> bool {
    let lab = Lab::new(&scratch.path("lab.db").inventory().unwrap(), &Slots::new()).unwrap();
    let [a, b] = [a, b].map(|filters| ids(scratch, &format!("--db lab.db {filters}")).remove(0));
    let unit = |id: &str| lab.units.iter().position(|unit| unit.name == id).unwrap();
    lab.fits(unit(&a), unit(&b))
}

#[test]
fn physical_parts_are_found_and_nothing_is_guessed() {
    let scratch = Scratch::with(&[("a.json", &server("alpha", &[disk("S-0001")]))]);
    assert_says(
        &scratch.run("inventory import a.json --db lab.db").stderr,
        &["`uarch` is blank", "rigplan inventory set"],
    );
    let columns = |filters: &str| {
        Value::from_iter(listed(&scratch, &format!("--db lab.db {filters}")).iter().map(|part| part["columns"].clone()))
    };
    assert_eq!(columns("cpu"), json!([{"vendor": "Intel", "cores": "8"}, {"vendor": "Intel", "cores": "8"}]));
    assert_eq!(
        columns("model=X710"),
        json!([{"vendor": "Intel", "driver": "i40e", "ports": "2", "speed_Mbps": "10000"}])
    );
    assert_eq!(columns("model=Quick*"), json!([{"interface": "nvme", "size_GB": "1000"}]));
    assert_eq!(columns("model=Steady*"), json!([{"interface": "sata", "size_GB": "480"}]));
    assert_eq!(ids(&scratch, "--db lab.db").len(), 6);
    assert_eq!(ids(&scratch, "--db lab.db installed_in=alpha* location=alpha*").len(), 6);
}

#[test]
fn cores_of_one_chip_are_one_cpu() {
    let core = |n: u8| json!({"id": format!("cpu:{n}"), "class": "processor", "product": "cpu", "businfo": format!("cpu@{n}")});
    let bridge = json!({"id": "network", "class": "network", "product": "South Bridge", "businfo": "pci@0001:01:00.0"});
    let port = json!({"id": "network", "class": "network", "logicalname": "eth0", "configuration": {"driver": "macb"}});
    let root = json!({"id": "computer", "class": "system", "product": "Tiny Board", "serial": "[REMOVED]",
                      "children": [{"id": "core", "class": "bus", "children": [core(0), core(1), bridge]}, port]});
    let scratch = Scratch::with(&[("rigs/one.json", &root.to_string()), ("rigs/two.json", &root.to_string())]);
    assert_eq!(ids(&scratch, "--db rigs 'model=Tiny Board'").len(), 2);
    assert_eq!(ids(&scratch, "--db rigs cores=2 built_into=MB*").len(), 2);
    assert_eq!(ids(&scratch, "--db rigs nic built_into=MB*"), ids(&scratch, "--db rigs nic"));
    assert_eq!(ids(&scratch, "--db rigs").len(), 6);
}

#[test]
fn parts_fit_only_what_they_were_seen_with() {
    let scratch = two_servers();
    for kind in ["cpu", "nic", "storage"] {
        assert!(fit(&scratch, "motherboard location=alpha*", &format!("{kind} location=alpha*")));
        assert!(!fit(&scratch, "motherboard location=beta*", &format!("{kind} location=alpha*")));
    }
    scratch.ok("inventory set --where motherboard accepts_storage_interface=sata --db lab.db");
    assert!(fit(&scratch, "motherboard location=beta*", "model=Steady*"));
}

#[test]
fn a_second_survey_keeps_ids_and_what_people_entered() {
    let scratch = two_servers();
    scratch.ok("inventory set --where cpu uarch=skylake cores=10 status=reserved --db lab.db");
    scratch.ok("inventory export out --db lab.db");
    let before = bytes(&scratch, "lab.db");
    scratch.write(
        "renamed.json",
        format!("WARNING: you should run this program as super-user.\n{}", scratch.read("a.json")),
    );
    scratch.ok("inventory import renamed.json --db lab.db");
    scratch.ok("inventory import out --db lab.db");
    assert_eq!(bytes(&scratch, "lab.db"), before);
}

#[test]
fn a_moved_disk_keeps_its_id_and_fits_both_machines() {
    let scratch = two_servers();
    let id = ids(&scratch, "--db lab.db model=Steady*");
    scratch.write("a.json", server("alpha", &[]));
    assert_says(&scratch.run("inventory import a.json --db lab.db").stderr, &["is no longer in alpha"]);
    assert_eq!(ids(&scratch, "--db lab.db installed_in="), id);
    scratch.write("b.json", server("beta", &[disk("S-0001")]));
    assert_says(&scratch.ok("inventory import b.json --db lab.db"), &["0 added, 1 changed"]);
    assert_eq!(ids(&scratch, "--db lab.db interface=sata location=beta*"), id);
    assert!(["alpha", "beta"].iter().all(|host| fit(
        &scratch,
        &format!("motherboard location={host}"),
        "model=Steady*"
    )));
}

#[test]
fn what_is_not_one_whole_machine_is_refused() {
    let scratch = two_servers();
    scratch.write("copy.json", scratch.read("a.json"));
    scratch.fails("inventory import a.json copy.json --db lab.db", 2, &["the same machine as a.json"]);
    scratch.write("cut.json", &scratch.read("a.json")[..400]);
    scratch.fails("inventory import cut.json --db lab.db", 2, &["cut.json:", "not lshw's JSON"]);
    scratch.write("class.json", json!([disk("S-0001")]).to_string());
    scratch.fails("inventory import class.json --db lab.db", 2, &["one whole machine"]);
}

#[test]
fn other_shapes_of_drives_and_adapters_count_once() {
    let namespace = json!({"id": "namespace", "class": "disk", "size": 5e11});
    let drive = json!({"id": "nvme0", "class": "storage", "product": "Nested", "children": [namespace]});
    let area = |size: f64| json!({"id": "interface", "class": "generic", "size": size});
    let devices = json!([
        {"id": "storage", "class": "storage", "businfo": "pci@0000:02:00.0", "capabilities": {"nvm_express": true}, "children": [drive]},
        {"id": "device", "class": "generic", "product": "Soldered", "businfo": "mmc@0:0001", "capabilities": {"mmc": true},
         "children": [area(4e6), area(32e9)]},
        {"id": "ide", "class": "storage", "description": "IDE interface", "businfo": "pci@0000:00:1f.1",
         "children": [disk("S-0001"), disk("S-0001")]},
        {"id": "disk", "class": "disk", "product": "PERC H730P", "size": 4e12},
        {"id": "network", "class": "network", "product": "InfiniBand", "businfo": "pci@0000:07:00.0", "configuration": {"driver": "mlx4_core"}},
        {"id": "network", "class": "network", "businfo": "pci@0000:08:10.0", "logicalname": "eth9", "configuration": {"driver": "iavf"}},
    ]);
    let scratch =
        Scratch::with(&[("a.json", &json!({"id": "alpha", "class": "system", "children": devices}).to_string())]);
    assert_says(&scratch.run("inventory list --db a.json").stderr, &["cannot see the disks behind PERC H730P"]);
    let found = listed(&scratch, "--db a.json kind!=motherboard");
    let found = found.iter().map(|part| (part["model"].as_str().unwrap().to_owned(), part["columns"].clone()));
    let expected = json!({
        "Nested": {"interface": "nvme", "size_GB": "500"},
        "Soldered": {"interface": "mmc", "size_GB": "32"},
        "Steady 480": {"size_GB": "480"},
        "InfiniBand": {"driver": "mlx4_core", "ports": "1"},
    });
    assert_eq!((found.len(), Value::Object(found.collect())), (4, expected));
}
