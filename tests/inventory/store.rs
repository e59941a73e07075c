//! The database survives kills, races and strangers.

use std::process::{Child, Stdio};
use std::time::Instant;

use crate::common::{Scratch, project};
use crate::{bytes, ids, lab, listed, run_sql, stored_lab};

fn disks(prefix: &str, count: usize) -> String {
    (0..count).fold("id,interface,size_GB\n".to_owned(), |text, n| text + &format!("{prefix}-{n},sata,{}\n", n % 9 + 1))
}

fn start(scratch: &Scratch, folder: &str, db: &str) -> Child {
    scratch.command().args(["inventory", "import", folder, "--db", db]).stdout(Stdio::null()).spawn().unwrap()
}

#[test]
fn a_killed_import_leaves_the_old_state_or_the_new() {
    let scratch = stored_lab();
    scratch.write("more/storage.csv", disks("A", 6_000));
    let started = Instant::now();
    assert!(start(&scratch, "more", "timing.db").wait().unwrap().success());
    let whole = started.elapsed();
    for step in 1..=10 {
        let (db, old) = (format!("{step}.db"), if step % 3 == 0 { 0 } else { 8 });
        scratch.write(&db, if old == 0 { Vec::new() } else { bytes(&scratch, "lab.db") });
        let mut import = start(&scratch, "more", &db);
        std::thread::sleep(whole * step / 10);
        import.kill().unwrap();
        import.wait().unwrap();
        let count = ids(&scratch, &format!("--db {db}")).len();
        assert!([old, old + 6_000].contains(&count), "{count} parts after step {step}");
    }
}

#[test]
fn imports_at_once_all_land() {
    let scratch = Scratch::new();
    let names = ["A", "B", "C", "D"];
    names.iter().for_each(|name| scratch.write(&format!("{name}/storage.csv"), disks(name, 500)));
    for mut import in names.map(|name| start(&scratch, name, "lab.db")) {
        assert!(import.wait().unwrap().success());
    }
    assert_eq!(ids(&scratch, "--db lab.db").len(), 2_000);
}

#[test]
fn other_files_are_refused_untouched() {
    let scratch = stored_lab();
    for copy in ["format.db", "migration.db"] {
        scratch.write(copy, bytes(&scratch, "lab.db"));
    }
    run_sql(&scratch, "format.db", "PRAGMA user_version = 999");
    run_sql(&scratch, "migration.db", "UPDATE _sqlx_migrations SET version = 999 WHERE version = 1");
    run_sql(&scratch, "foreign.db", "PRAGMA journal_mode = WAL; CREATE TABLE parts (id)");
    scratch.write("text.db", "a shopping list, and certainly no database\n".repeat(20));
    scratch.write("byte.db", "x");
    let (newer, foreign) = ("a newer rigplan", "not a rigplan database");
    for (file, phrase) in [
        ("format.db", newer),
        ("migration.db", newer),
        ("foreign.db", foreign),
        ("text.db", foreign),
        ("byte.db", foreign),
    ] {
        let before = bytes(&scratch, file);
        for command in ["import lab", "list", "set CPU-1 status=failed"] {
            scratch.fails(&format!("inventory {command} --db {file}"), 2, &[file, phrase]);
        }
        assert_eq!(bytes(&scratch, file), before);
    }
    assert!(!scratch.path("foreign.db-wal").exists());
}

#[test]
fn a_database_of_format_1_still_opens() {
    let scratch = lab();
    scratch.write("old.db", std::fs::read(project("tests/inventory/fixtures/format-1.db")).unwrap());
    assert_eq!(listed(&scratch, "--db old.db"), listed(&scratch, "--db lab"));
    assert_eq!(scratch.json("history --db old.db --json")["failing"][0]["test"], "disk::writes");
    scratch.ok("inventory set DSK-1 status=failed --db old.db");
    scratch.ok("inventory export out --db old.db");
    assert_eq!(scratch.read("out/rules.txt"), "storage_size_GB >= 500\n");
}
