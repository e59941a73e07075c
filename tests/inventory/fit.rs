//! What a lab offers to planning, against the plain reading of its cells.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rigplan::inventory::{Inventory, Lab, Part, SlotSetting, Slots, Status, review};
use rigplan::model::{BLANK, Value};

fn part(kind: &'static str) -> impl Strategy<Value = Part> {
    let cells = (select(&["a", "b", "c", ""]), select(&["a", "a|b", "b|c", "*", "*", ""]));
    (cells, select(&["", "", "", "rig"]), select(&[1, 1, 2]), 0..8).prop_map(
        move |((bus, accepts), rig, quantity, luck)| {
            let mut part = Part::new(kind, "").with("bus", bus);
            (part.installed_in, part.quantity) = (rig.to_owned(), quantity);
            part.status = if luck == 0 { Status::Failed } else { Status::Available };
            match kind {
                "main_board" => part.with("accepts_add_in_card_bus", accepts),
                "add_in_card" if luck == 1 => Part { built_into: "main_board0".to_owned(), ..part },
                "add_in_card" if luck == 2 => Part { seen_with: vec!["main_board0".to_owned()], ..part },
                "disk" => part.with("accepts_main_board_bus", accepts),
                _ => part,
            }
        },
    )
}

fn inventory() -> impl Strategy<Value = Inventory> {
    let kinds = ["main_board", "add_in_card", "disk"].map(|kind| proptest::collection::vec(part(kind), 1..4));
    let named = |(n, part): (usize, Part)| Part { id: format!("{}{n}", part.kind), ..part };
    kinds.prop_map(move |kinds| kinds.into_iter().flat_map(|parts| parts.into_iter().enumerate().map(named)).collect())
}

/// Whether `a` lets `b` in, straight from the manual.
fn accepts(inventory: &Inventory, a: &Part, b: &Part, attached: bool) -> bool {
    let column = format!("accepts_{}_bus", b.kind);
    let (accepted, bus) = (a.cell(&column), b.cell("bus"));
    let seen = (a.installed_in == "rig" && b.installed_in == "rig")
        || a.seen_with.contains(&b.id)
        || b.seen_with.contains(&a.id);
    let unknown = accepted.is_empty() || bus.is_empty();
    !inventory.kinds[&a.kind].contains(&column)
        || accepted == "*"
        || seen
        || if unknown { attached } else { accepted.split('|').contains(&bus) }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn units_fit_as_their_cells_say(mut inventory in inventory()) {
        let lab = Lab::new(&inventory, &Slots::new()).unwrap();
        let host = inventory.part("main_board0").unwrap().clone();
        let usable = |part: &&Part| part.status.is_available() && (part.built_into.is_empty() || host.status.is_available());
        let names = inventory.parts.iter().filter(usable).flat_map(Part::unit_names).sorted().collect_vec();
        prop_assert_eq!(lab.units.iter().map(|unit| unit.name.clone()).sorted().collect_vec(), names);

        // A built-in part sits wherever its host does.
        for part in inventory.parts.iter_mut().filter(|part| !part.built_into.is_empty() && !host.installed_in.is_empty()) {
            part.installed_in.clone_from(&host.installed_in);
        }
        for [(a, first), (b, second)] in lab.units.iter().enumerate().array_combinations() {
            let attached = first.host == Some(b) || second.host == Some(a);
            let (first, second) = (&inventory.parts[first.part], &inventory.parts[second.part]);
            prop_assert_eq!(lab.fits(a, b), accepts(&inventory, first, second, attached) && accepts(&inventory, second, first, attached));
        }
    }

    #[test]
    fn no_part_of_a_buildable_machine_is_said_to_fit_nothing(inventory in inventory()) {
        let lab = Lab::new(&inventory, &Slots::new()).unwrap();
        let faults = review(&inventory, &lab).faults;
        let lonely = faults.iter().filter_map(|fault| fault.cause.split_once(" fits ")).flat_map(|(_, ids)| ids.split(", ")).collect_vec();
        let machines = lab.slots.iter().map(|slot| slot.units.clone().map(Some)).multi_cartesian_product();
        for unit in machines.filter(|machine| lab.is_buildable(machine)).flatten().flatten() {
            let part = &inventory.parts[lab.units[unit].part];
            prop_assert!(part.quantity > 1 || !lonely.contains(&part.id.as_str()));
        }
    }
}

#[test]
fn slots_name_and_type_the_attributes() {
    let disks = [("A", "500", "TRUE"), ("B", "64.0", "false"), ("C", "", "true")];
    let inventory: Inventory =
        disks.map(|(id, size, ssd)| Part::new("disk", id).with("size", size).with("ssd", ssd)).into_iter().collect();
    let slot = |name: &str, optional| (name.to_owned(), SlotSetting { kind: Some("Disk".to_owned()), optional });
    let lab = Lab::new(&inventory, &Slots::from([slot("boot", false), slot("data", true)])).unwrap();
    let names = lab.attributes.iter().map(|attribute| attribute.name.as_str()).collect_vec();
    assert_eq!(names, ["boot_size", "boot_ssd", "data_size", "data_ssd"]);
    assert_eq!(lab.attributes[2].values, [64, 500, 0].map(Value::Integer));
    assert_eq!(lab.attributes[3].values, [false, true].map(Value::Boolean));
    assert_eq!(lab.cells(&[Some(2), None]), [BLANK, 1, 2, 0]);
    let machines = [[Some(0), None], [Some(0), Some(1)], [Some(0), Some(0)], [None, Some(0)]];
    assert_eq!(machines.map(|machine| lab.is_buildable(&machine)), [true, true, false, false]);

    let error = Lab::new(&inventory, &Slots::from([("disc".to_owned(), SlotSetting::default())])).unwrap_err();
    assert!(error.to_string().contains("did you mean `disk`?"));
}

#[test]
fn built_in_units_are_dealt_out_over_their_hosts() {
    let board = Part { quantity: 2, ..Part::new("board", "MB") };
    let nic = Part { quantity: 2, built_into: "MB".to_owned(), ..Part::new("nic", "NIC") };
    let lab = Lab::new(&[board, nic].into_iter().collect(), &Slots::new()).unwrap();
    let hosts = lab.units.iter().filter_map(|unit| Some((unit.name.as_str(), lab.units[unit.host?].name.as_str())));
    assert_eq!(hosts.collect_vec(), [("NIC#1", "MB#1"), ("NIC#2", "MB#2")]);
}
