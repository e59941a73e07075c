//! Damaged files never panic, and what is accepted survives an export. `PROPTEST_CASES` makes the search longer.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use rigplan::import::{Batch, export};
use rigplan::inventory::{InventoryProvider, Lab, Slots, review};

use crate::common::Scratch;

const SHEET: &str = "Parts\n\nkind,id,model,bus,Size GB,accepts_disk_bus,quantity,status,built_into,seen_with\n\
                     board,B1,\"A, B\",pci,,sata|nvme,2,,,\ndisk,D1,=x,SATA,500.0,,1,failed,B1,\ndisk,D2,é,nvme,1 000,,,,,B1\n";

const PIECES: &[&str] = &[
    ",",
    ";",
    "\t",
    "|",
    "\"",
    "'",
    "\n",
    "\r",
    " ",
    "-",
    ".",
    "0",
    "000",
    "*",
    "#",
    "=",
    "é",
    "\u{feff}",
    "İ",
    "\0",
    "id",
    "accepts_",
    "E+9",
    "99999999999999999999",
    "[",
    "{",
    "}",
    "null",
    "disk",
    "B1",
    "GB",
    "",
];

fn damaged(text: String) -> impl Strategy<Value = Vec<u8>> {
    proptest::collection::vec((any::<Index>(), 0..4_usize, select(PIECES)), 1..5).prop_map(move |edits| {
        let mut bytes = text.clone().into_bytes();
        for (place, cut, piece) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + cut), piece.bytes());
        }
        bytes
    })
}

fn read_and_export(name: &str, bytes: &[u8]) -> Result<(), TestCaseError> {
    let scratch = Scratch::new();
    scratch.write(name, bytes);
    let Ok(inventory) = scratch.path(name).inventory() else { return Ok(()) };
    if let Ok(lab) = Lab::new(&inventory, &Slots::new()) {
        review(&inventory, &lab);
    }
    let (mut batch, mut again) = (Batch::default(), inventory.clone());
    if !export::write(&inventory, &scratch.path("out"), false).unwrap().is_empty() {
        batch.add_path(&scratch.path("out"));
    }
    let result = batch.update(&mut again, false);
    prop_assert!(result.is_ok(), "{result:?}\n{}", String::from_utf8_lossy(bytes));
    prop_assert_eq!(again, inventory);
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn sheets(bytes in damaged(SHEET.to_owned())) {
        read_and_export("parts.csv", &bytes)?;
    }

    #[test]
    fn lshw(bytes in damaged(crate::lshw::server("alpha", &[]).replace("  ", ""))) {
        read_and_export("alpha.json", &bytes)?;
    }
}

#[test]
fn deep_nesting_is_refused() {
    let scratch = Scratch::with(&[("deep.json", &"{\"class\": \"system\", \"children\": [".repeat(100_000))]);
    scratch.fails("inventory list --db deep.json", 2, &["recursion limit"]);
}
