//! Importing again and again, and exporting.

use crate::common::{Scratch, assert_says, project};
use crate::{BOARD, CPU, NIC, STORAGE, bytes, ids, lab, listed, stored_lab};

#[test]
fn a_second_import_changes_nothing() {
    let scratch = stored_lab();
    let before = bytes(&scratch, "lab.db");
    scratch.write("lab/cpu.csv", CPU.replace("zen2", "ZEN 2").replace("CPU-1", "cpu-1"));
    assert_eq!(scratch.ok("inventory import lab --db lab.db"), "0 added, 0 changed, 0 removed, 8 unchanged\n");
    assert_eq!(bytes(&scratch, "lab.db"), before);
}

#[test]
fn import_updates_by_id_and_deletes_only_when_asked() {
    let scratch = stored_lab();
    scratch.write("storage.csv", "id,size_GB\nDSK-1,250\nDSK-3,64\n");
    let (before, preview) =
        (bytes(&scratch, "lab.db"), scratch.ok("inventory import storage.csv --db lab.db --dry-run"));
    assert_eq!(bytes(&scratch, "lab.db"), before);
    let report = "added: DSK-3\nchanged DSK-1: size_GB 500 -> 250\n1 added, 1 changed, 0 removed, 7 unchanged";
    assert_says(&preview, &[report, "dry run"]);
    assert_eq!(scratch.ok("inventory import storage.csv --db lab.db").trim_end(), report);
    assert_eq!(ids(&scratch, "--db lab.db interface=sata"), ["DSK-1"]);

    scratch.fails("inventory import storage.csv --db lab.db --prune", 2, &["accepts_storage_interface"]);
    assert_says(&scratch.ok("inventory import lab/storage.csv --db lab.db --prune"), &["removed: DSK-3"]);
    assert_eq!(listed(&scratch, "--db lab.db"), listed(&scratch, "--db lab"));
}

#[test]
fn a_dry_run_creates_no_database() {
    let scratch = lab();
    assert_says(&scratch.ok("inventory import lab --db lab.db --dry-run"), &["8 added"]);
    assert!(!scratch.path("lab.db").exists());
}

#[test]
fn a_bad_row_leaves_the_database_as_it_was() {
    let scratch = stored_lab();
    let before = bytes(&scratch, "lab.db");
    scratch.write("cpu.csv", "id,uarch\nCPU-9,zen4\nDSK-1,zen3\n");
    scratch.fails("inventory import cpu.csv --db lab.db", 2, &["cpu.csv:3", "the database has it as a storage"]);
    assert_eq!(bytes(&scratch, "lab.db"), before);
}

#[test]
fn kinds_may_arrive_one_by_one() {
    let scratch = lab();
    assert_says(&scratch.run("inventory import lab/motherboard.csv --db lab.db").stderr, &["import that kind"]);
    scratch.fails("inventory check --db lab.db", 2, &["accepts_cpu_uarch"]);
    for kind in ["nic", "cpu", "storage"] {
        scratch.ok(&format!("inventory import lab/{kind}.csv --db lab.db"));
    }
    assert_eq!(listed(&scratch, "--db lab.db"), listed(&scratch, "--db lab"));
}

#[test]
fn a_new_accepts_column_does_not_narrow_other_parts() {
    let scratch = stored_lab();
    scratch.write("motherboard.csv", "id,accepts_nic_chipset\nMB-2,i350\n");
    scratch.ok("inventory import motherboard.csv --db lab.db");
    assert_eq!(listed(&scratch, "--db lab.db MB-1")[0]["columns"]["accepts_nic_chipset"], "*");
}

#[test]
fn export_gives_back_the_clean_files() {
    let scratch = stored_lab();
    scratch.ok("inventory export out --db lab.db");
    for (kind, text) in [("cpu", CPU), ("motherboard", BOARD), ("nic", NIC), ("storage", STORAGE)] {
        assert_eq!(scratch.read(&format!("out/{kind}.csv")), text);
    }
}

#[test]
fn export_then_import_changes_nothing() {
    for example in ["inventory/example", "inventory/sensors/parts"] {
        let scratch = Scratch::new();
        scratch.ok(&format!("inventory import '{}' --db a.db", project(example)));
        scratch.ok("inventory export out --db a.db");
        let before = bytes(&scratch, "a.db");
        scratch.ok("inventory import out --db a.db");
        assert_eq!(bytes(&scratch, "a.db"), before);
        assert_eq!(listed(&scratch, "--db out"), listed(&scratch, "--db a.db"));
        assert_eq!(scratch.path("out/rules.txt").exists(), example.ends_with("parts"));
    }
}

#[test]
fn no_exported_cell_is_a_formula() {
    let scratch = Scratch::with(&[("cpu.csv", "id,model,notes,low_C\n=1+1,@SUM(A1),+2,-40\nB,-2+3,''=x,5\n")]);
    scratch.ok("inventory import cpu.csv --db lab.db");
    scratch.ok("inventory export out --db lab.db");
    assert_eq!(scratch.read("out/cpu.csv"), "id,model,low_C,notes\n'=1+1,'@SUM(A1),-40,'+2\nB,'-2+3,5,''=x\n");
    assert_says(&scratch.ok("inventory import out --db lab.db"), &["0 added, 0 changed"]);
}

#[test]
fn export_replaces_only_its_own_unedited_files() {
    let scratch = stored_lab();
    scratch.ok("inventory export out --db lab.db");
    scratch.ok("inventory set CPU-1 status=failed --db lab.db");
    scratch.ok("inventory remove --kind nic --db lab.db");
    scratch.ok("inventory export out --db lab.db");
    assert!(scratch.read("out/cpu.csv").contains("failed") && !scratch.path("out/nic.csv").exists());

    scratch.write("out/storage.csv", "an afternoon's work");
    scratch.fails("inventory export out --db lab.db", 2, &["storage.csv", "--force"]);
    assert_eq!(scratch.read("out/storage.csv"), "an afternoon's work");
    scratch.ok("inventory export out --db lab.db --force");
    assert_eq!(scratch.read("out/storage.csv"), STORAGE);
}
