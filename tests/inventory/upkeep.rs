//! `list`, `set`, `remove` and `check`.

use crate::common::{Scratch, assert_says, project};
use crate::{bytes, ids, lab, stored_lab};

#[test]
fn list_filters() {
    let scratch = stored_lab();
    for (filters, expected) in [
        ("CPU", &["CPU-1", "CPU-2"][..]),
        ("dsk-2", &["DSK-2"]),
        ("'CpuUarch=Zen 2'", &["CPU-1"]),
        ("storage 'size_GB>500'", &["DSK-2"]),
        ("'size_GB<=500.0'", &["DSK-1"]),
        ("'chipset=z87|i350'", &["MB-2", "NIC-2"]),
        ("nic built_into=", &["NIC-2"]),
        ("interface!=sata", &["DSK-2"]),
        ("'model=*ryzen*'", &["CPU-1"]),
        ("accepts_storage_interface=nvme", &["MB-1"]),
        ("status=failed", &[]),
    ] {
        assert_eq!(ids(&scratch, &format!("--db lab.db {filters}")), expected, "{filters}");
    }
    scratch.fails("inventory list --db lab.db uarh=zen2", 2, &["did you mean `uarch`?"]);
    scratch.fails("inventory list --db lab.db storge", 2, &["did you mean `storage`?"]);
    assert_eq!(
        scratch.ok("inventory list --db lab.db CPU-1"),
        "cpu: 1 part\nid     model       uarch\nCPU-1  Ryzen 3600  zen2\n"
    );
}

#[test]
fn set_changes_cells() {
    let scratch = stored_lab();
    scratch.write("rigplan.toml", "db = 'lab.db'");
    assert_says(&scratch.ok("inventory set dsk-1 status=Failed"), &["changed DSK-1: status available -> failed"]);
    scratch.ok("inventory set --where storage --where 'size_GB>500' interface=SATA model=");
    assert_says(&scratch.ok("inventory list DSK-2"), &["DSK-2  sata       1000"]);
    scratch.ok("inventory set CPU-1 CPU-2 'Watts=65.0' --new-column");
    assert_eq!(ids(&scratch, "cpu_watts=65"), ["CPU-1", "CPU-2"]);
}

#[test]
fn a_refused_edit_changes_nothing() {
    let scratch = stored_lab();
    let before = bytes(&scratch, "lab.db");
    for (line, phrase) in [
        ("set DSK-11 status=failed", "did you mean `DSK-1`?"),
        ("set DSK-1 model=x status=wobbly", "unknown status `wobbly`"),
        ("set DSK-1 staus=failed", "did you mean `status`?"),
        ("set DSK-1 id=DSK-9", "keeps its id"),
        ("set NIC-2 built_into=MB-9", "no part has that id"),
        ("set status=failed", "say which parts"),
        ("remove MB-1", "built into it: NIC-1"),
        ("remove DSK-1 DSK-9", "no part has the id `DSK-9`"),
        ("remove --column storage_size", "did you mean `storage_size_GB`?"),
    ] {
        scratch.fails(&format!("inventory {line} --db lab.db"), 2, &[phrase]);
    }
    assert_eq!(bytes(&scratch, "lab.db"), before);
    scratch.fails("inventory set DSK-1 status=failed --db other.db", 2, &["other.db"]);
    assert!(!scratch.path("other.db").exists());
}

#[test]
fn remove_deletes_parts_and_columns() {
    let scratch = stored_lab();
    assert_says(
        &scratch.ok("inventory remove MB-1 NIC-1 --column storage_size_GB --db lab.db"),
        &["removed: MB-1, NIC-1"],
    );
    assert_eq!(ids(&scratch, "--db lab.db 'kind=nic|motherboard'"), ["MB-2", "NIC-2"]);
    assert!(!scratch.ok("inventory list --db lab.db").contains("size_GB"));
}

#[test]
fn check_reports_what_is_probably_wrong() {
    let scratch = lab();
    assert_eq!(scratch.ok("inventory check --db lab"), "8 parts, 0 faults, 0 notes\n");
    scratch.write("lab/cpu.csv", "id,uarch,staus\nCPU-1,zen3,x\nCPU-2,haswell,x\nCPU-3,haswell,x\nCPU-4,haswel,x\n");
    scratch.write(
        "lab/storage.csv",
        "id,interface,size_GB\nDSK-1,sata,500\nDSK-2,nvme,\nDSK-3,sata,huge\nDSK-4,sata,64\n",
    );
    let output = scratch.run("inventory check --db lab");
    assert_eq!(output.code, 1);
    let phrases = [
        "cpu: no motherboard fits CPU-1, CPU-4",
        "motherboard: no cpu fits MB-1",
        "lists values that no cpu has: zen2",
        "`size_GB` is blank (unknown) for DSK-2",
        "`uarch` is `haswel` for CPU-4, which may be a typo\n  help: did you mean `haswell`?",
        "did you mean `status`?",
        "holds whole numbers, but `huge` for DSK-3",
    ];
    assert_says(&output.stdout, &phrases);
}

#[test]
fn check_reads_the_rules() {
    let scratch = lab();
    scratch.write("lab/rules.txt", "\ncpu_uarh = \"zen2\" => storage_size_GB > 500\n");
    scratch.fails("inventory check --db lab", 2, &["rules.txt:2", "cpu_uarch"]);
}

#[test]
fn the_example_labs_have_no_faults() {
    let scratch = Scratch::new();
    assert_says(
        &scratch.ok(&format!("inventory check --db '{}'", project("inventory/example"))),
        &["60 parts, 0 faults"],
    );
    let output =
        scratch.command().current_dir(project("inventory/sensors")).args(["inventory", "check"]).output().unwrap();
    assert_says(&String::from_utf8_lossy(&output.stdout), &["18 parts, 0 faults"]);
}
