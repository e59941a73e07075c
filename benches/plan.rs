//! Times `rigplan plan` as a whole process, and prints a Markdown table.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use clap::Parser;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rigplan::plan::Plan;
use rigplan::words::{grouped, percent};
use rigplan::{Result, files};

/// The reference cases: a lab, a model, a strength and further flags.
const REFERENCE: [(&str, &str, &str, &[&str]); 11] = [
    ("tiny", "sample-system", "4", &[]),
    ("small", "sample-system", "4", &[]),
    ("lab17", "sample-system", "4", &[]),
    ("lab34", "sample-system", "4", &[]),
    ("lab51", "sample-system", "4", &[]),
    ("lab51", "sample-system", "4", &["--method", "ranked"]),
    ("lab51", "sample-system", "4", &["--max-machines", "10"]),
    ("lab51", "sample-system", "4", &["--max-machines", "24"]),
    ("lab51", "sample-system", "4", &["--max-machines", "27"]),
    ("lab51", "endpoint-agent", "3", &[]),
    ("lab510", "sample-system", "4", &[]),
];

/// Times `rigplan plan` on the example labs, and on generated ones with ten attributes
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench plan --")]
struct Options {
    /// A folder that has the reference labs in labs/, and their models in models/
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let (options, root) = (Options::parse(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let scratch = tempfile::tempdir().expect("there is a temporary folder");
    let time = |name: &str, folder: &Path, flags: &[&str]| report(name, folder, flags, &scratch.path().join("out"));
    println!("| Case | Seconds | Peak MB | Machines | Runs | Covered | Of the bound | Possible |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    time("example lab", root, &[])?;
    time("sensor lab", &root.join("inventory/sensors"), &[])?;
    let model = root.join("models/storage-server.acts").display().to_string();
    for parts in [200, 1000, 5000] {
        let lab = format!("wide-{parts}");
        write_wide_lab(&scratch.path().join(&lab), parts / 4);
        let flags = ["--inventory", &lab, "--model", &model, "--strength", "3"];
        time(&format!("{} parts, strength 3", grouped(parts)), scratch.path(), &flags)?;
    }
    for (data, (lab, model, strength, more)) in options.data.iter().flat_map(|data| REFERENCE.map(|it| (data, it))) {
        let (inventory, file) = (format!("labs/{lab}"), format!("models/{model}.acts"));
        let flags = [&["--inventory", &inventory, "--model", &file, "--strength", strength], more].concat();
        time(format!("{lab}, {model}, strength {strength} {}", more.join(" ")).trim_end(), data, &flags)?;
    }
    Ok(())
}

fn report(name: &str, folder: &Path, flags: &[&str], out: &Path) -> Result<()> {
    let measured = common::measure(common::rigplan().current_dir(folder).arg("plan").args(flags).arg("--out").arg(out));
    assert!(measured.succeeded, "rigplan plan failed on {name}");
    let plan = Plan::read(&files::read_text(&out.join("plan.json"))?)?;
    let coverage = plan.coverage;
    println!(
        "| {name} | {:.2} | {:.0} | {} | {} | {} | {} | {} |",
        measured.seconds,
        measured.peak_megabytes,
        grouped(plan.machines.len()),
        grouped(plan.runs().count()),
        grouped(coverage.covered),
        percent(coverage.covered, coverage.bound.unwrap_or(coverage.possible)),
        grouped(coverage.possible),
    );
    Ok(())
}

/// A lab of four kinds with `count` parts each: ten attributes, fifty disk sizes, and an onboard NIC on half the boards.
fn write_wide_lab(folder: &Path, count: usize) {
    let families = ["sandybridge|ivybridge", "haswell|broadwell", "skylake|kabylake", "zen2|zen3", "zen4"];
    let (buses, chips) =
        (["sata", "sata|nvme", "sata|sas|nvme"], ["i210", "i350", "x550", "x710", "connectx4", "rtl8125"]);
    let mut sheets = [
        ("motherboard", "id,chipset,vendor,accepts_cpu_uarch,accepts_storage_interface\n".to_owned()),
        ("cpu", "id,uarch,cores,watts\n".to_owned()),
        ("nic", "id,chipset,ports,built_into\n".to_owned()),
        ("storage", "id,interface,size_GB,vendor\n".to_owned()),
    ];
    let rng = &mut Pcg64Mcg::seed_from_u64(1);
    for at in 0..count {
        let chipset = rng.random_range(0..families.len() * buses.len());
        let (family, bus, size) =
            (families[chipset % families.len()], buses[chipset % buses.len()], rng.random_range(1..=50));
        let mut any = |values: &[&'static str]| *values.choose(rng).expect("there are values");
        let (uarch, host) =
            (any(&Vec::from_iter(family.split('|'))), if at % 2 == 0 { format!("B{at}") } else { String::new() });
        sheets[0].1 += &format!("B{at},c{chipset},{},{family},{bus}\n", any(&["a", "b", "c", "d"]));
        sheets[1].1 += &format!("C{at},{uarch},{},{}\n", any(&["4", "8", "16"]), any(&["35", "65", "105"]));
        sheets[2].1 += &format!("N{at},{},{},{host}\n", any(&chips), any(&["1", "2", "4"]));
        sheets[3].1 +=
            &format!("D{at},{},{},{}\n", any(&["sata", "sata", "nvme", "sas"]), 80 * size, any(&["u", "v", "w"]));
    }
    fs::create_dir_all(folder).expect("the folder can be made");
    for (kind, text) in sheets {
        fs::write(folder.join(format!("{kind}.csv")), text).expect("the sheet can be written");
    }
}
