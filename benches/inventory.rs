//! Times the inventory commands on generated labs.

mod common;

use std::fmt::Write;
use std::path::Path;

const COMMANDS: [(&str, &str); 7] = [
    ("first import", "import lab"),
    ("same import again", "import lab"),
    ("list with a filter", "list storage size_GB>=500"),
    ("list all", "list"),
    ("set one cell", "set DSK-1 status=failed"),
    ("check", "check"),
    ("export", "export out"),
];

fn main() {
    println!("| Parts | Command | Seconds | Peak MB |\n|---:|---|---:|---:|");
    for parts in [2_000, 20_000, 200_000] {
        let scratch = tempfile::tempdir().expect("a scratch folder");
        write_lab(&scratch.path().join("lab"), parts / 4);
        for (name, line) in COMMANDS {
            let mut command = common::rigplan();
            command.current_dir(scratch.path()).arg("inventory").args(line.split(' ')).args(["--db", "lab.db"]);
            let measured = common::measure(&mut command);
            assert!(measured.succeeded, "{name} failed: {}", measured.stdout);
            println!("| {parts} | {name} | {:.3} | {:.0} |", measured.seconds, measured.peak_megabytes);
        }
    }
}

/// Writes `count` parts of each of four kinds. Half of the NICs are built in.
fn write_lab(folder: &Path, count: usize) {
    let sheet = |kind: &str, header: &str, row: &dyn Fn(usize) -> String| {
        let mut text = format!("id,model,{header}\n");
        (0..count).for_each(|n| writeln!(text, "{}", row(n)).expect("a string grows"));
        std::fs::write(folder.join(format!("{kind}.csv")), text).expect("the sheet is written");
    };
    std::fs::create_dir(folder).expect("the folder is new");
    sheet("cpu", "uarch", &|n| format!("CPU-{n},Processor {},core{}", n % 97, n % 13));
    sheet("motherboard", "chipset,accepts_cpu_uarch,accepts_storage_interface", &|n| {
        format!(
            "MB-{n},Board {},c{},core{}|core{},sata|{}",
            n % 89,
            n % 26,
            n % 13,
            (n + 1) % 13,
            ["sas", "nvme"][n % 2]
        )
    });
    sheet("nic", "chipset,built_into", &|n| {
        format!("NIC-{n},Adapter {},n{},{}", n % 31, n % 11, if n % 2 == 0 { format!("MB-{n}") } else { String::new() })
    });
    sheet("storage", "interface,size_GB", &|n| {
        format!("DSK-{n},Disk {},{},{}", n % 53, ["sata", "sas", "nvme"][n % 3], 125 << (n % 7))
    });
}
