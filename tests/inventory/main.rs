//! The inventory: reading it, storing it, keeping it up, and what fits.

#[path = "../common/mod.rs"]
mod common;
mod databases;
mod fit;
mod import;
mod lshw;
mod mutations;
mod sheets;
mod store;
mod upkeep;

use common::Scratch;
use serde_json::Value;

const CPU: &str = "id,model,uarch\nCPU-1,Ryzen 3600,zen2\nCPU-2,Core 4790,haswell\n";
const BOARD: &str =
    "id,chipset,accepts_cpu_uarch,accepts_storage_interface\nMB-1,b450,zen2,sata|nvme\nMB-2,z87,haswell,sata\n";
const NIC: &str = "id,chipset,built_into\nNIC-1,rtl8111,MB-1\nNIC-2,i350,\n";
const STORAGE: &str = "id,model,interface,size_GB\nDSK-1,Café disk,sata,500\nDSK-2,Fast disk,nvme,1000\n";

/// A clean lab of eight parts in `lab/`.
fn lab() -> Scratch {
    Scratch::with(&[
        ("lab/cpu.csv", CPU),
        ("lab/motherboard.csv", BOARD),
        ("lab/nic.csv", NIC),
        ("lab/storage.csv", STORAGE),
    ])
}

/// The same, also imported into `lab.db`.
fn stored_lab() -> Scratch {
    let scratch = lab();
    scratch.ok("inventory import lab --db lab.db");
    scratch
}

/// The parts that `inventory list` gives for these arguments.
#[track_caller]
fn listed(scratch: &Scratch, arguments: &str) -> Vec<Value> {
    scratch.json(&format!("inventory list --json {arguments}")).as_array().unwrap().clone()
}

#[track_caller]
fn ids(scratch: &Scratch, arguments: &str) -> Vec<String> {
    listed(scratch, arguments).iter().map(|part| part["id"].as_str().unwrap().to_owned()).collect()
}

fn bytes(scratch: &Scratch, path: &str) -> Vec<u8> {
    std::fs::read(scratch.path(path)).unwrap()
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work)
}

/// Runs statements in a SQLite file, which it creates if need be.
fn run_sql(scratch: &Scratch, path: &str, statements: &str) {
    use sqlx::{ConnectOptions, Connection};
    block_on(async {
        let options = sqlx::sqlite::SqliteConnectOptions::new().filename(scratch.path(path)).create_if_missing(true);
        let mut db = options.connect().await.unwrap();
        sqlx::raw_sql(sqlx::AssertSqlSafe(statements)).execute(&mut db).await.unwrap();
        db.close().await.unwrap();
    });
}
