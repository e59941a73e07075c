//! Advice, checked by following it and planning again.

use itertools::Itertools;
use rigplan::inventory::{Inventory, Part};
use rigplan::plan::Planner;
use rigplan::plan::gaps::Adviser;
use serde_json::{Value, json};

use crate::common::{Scratch, assert_says};
use crate::lab::{covered, lab, list, plan, text};
use crate::oracle::Case;

const SHOP: &str = "kind,id,model,arch,chipset,accepts_cpu_arch,size,Price (EUR),built_into
cpu,RISC,Risc One,r,,,,40,
board,RB,Risc board,,r1,r,,\"€ 59,90\",
board,WB,W board,,w1,w,,100,
disk,HUGE,Huge disk,,,,8000,\"1,200.00\",
";

/// What the lab covers once the parts of a purchase are appended to its sheets.
fn covered_with(purchase: &Value) -> usize {
    let lab = lab("");
    for (at, part) in list(purchase, "parts").iter().enumerate() {
        let path = format!("lab/{}.csv", text(&part["kind"]));
        let sheet = lab.read(&path);
        let headings = sheet.lines().next().unwrap().split(',').skip(1);
        let row = headings.map(|heading| part["columns"][heading].as_str().unwrap_or_default()).join(",");
        lab.write(&path, format!("{sheet}A{at},{row}\n"));
    }
    covered(&plan(&lab, "--effort normal"))
}

fn assert_delivers(purchase: &Value, before: usize) {
    let (gain, delivered) = (purchase["gain"].as_u64().unwrap(), covered_with(purchase) - before);
    assert!(gain > 0 && delivered as f64 >= 0.95 * gain as f64, "{delivered} for {purchase}");
}

fn planned() -> (Scratch, usize) {
    let lab = lab("");
    let before = covered(&plan(&lab, "--effort normal"));
    (lab, before)
}

fn likes(purchase: &Value) -> Vec<String> {
    list(purchase, "parts").iter().map(|part| text(&part["like"])).sorted().collect()
}

#[test]
fn purchases_of_the_labs_own_kinds_deliver() {
    let (lab, before) = planned();
    let advice = lab.json("advise out/plan.json --json --top 3");
    let purchases = list(&advice, "purchases");
    assert!(!purchases.is_empty() && purchases.iter().map(|it| it["gain"].as_u64()).rev().is_sorted());
    purchases.iter().for_each(|purchase| assert_delivers(purchase, before));
    assert!(list(&advice, "lend").contains(&json!("C5")));
    assert_eq!(advice, lab.json("advise out/plan.json --json --top 3 --threads 1"));
}

#[test]
fn a_catalogue_gives_bundles_and_a_basket_within_the_budget() {
    let (lab, before) = planned();
    lab.write("shop.csv", SHOP);
    let advice = lab.json("advise out --catalogue shop.csv --budget 200 --json");
    // Neither half of the first pair fits anything in the lab, and the other board wakes a spare processor.
    assert_eq!(list(&advice, "purchases").iter().map(likes).sorted().collect_vec(), [vec!["RB", "RISC"], vec!["WB"]]);
    assert_eq!(
        (likes(&advice["basket"]), &advice["basket"]["price"]),
        (["RB", "RISC", "WB"].map(String::from).into(), &json!(199.9))
    );
    assert_delivers(&advice["basket"], before);
    assert_says(&lab.ok("advise out --catalogue shop.csv --budget 10"), &["No purchase within the budget"]);
}

#[test]
fn mistakes_in_a_catalogue_come_together() {
    let lab = lab("[bands]\ndisk_size = { small = 0, medium = 150, large = 500, huge = 5000 }");
    plan(&lab, "");
    lab.write("shop.csv", "kind,id,arch,price\ncpu,A,x,call us\ncpu,B,y,\ncpus,C,y,5\ncpu,D,y,-5\n");
    for budget in ["1.299€", "1,299", "2k", "10-20", "inf"] {
        lab.fails(&format!("advise out --budget {budget}"), 2, &[budget]);
    }
    lab.fails("advise out --catalogue shop.csv", 2, &["call us", "B needs one price", "did you mean `cpu`", "`-5`"]);
    lab.write("disk.csv", "id,size\nODD,large\nBIG,7000\n");
    let output = lab.run("advise out --catalogue disk.csv");
    assert_says(&output.stderr, &["ODD is passed over"]);
    assert_says(&output.stdout, &["disk like BIG: size=7000"]);
}

/// The best single purchase and the costliest failure, against planning with every part added and removed.
#[test]
fn agrees_with_planning_every_alternative() {
    let cases = std::env::var("PROPTEST_CASES").map_or(10, |cases| cases.parse().unwrap());
    let mut purchases = 0;
    for seed in 0..cases {
        let mut case = Case::new(seed);
        case.inventory.parts.iter_mut().for_each(|part| part.installed_in.clear());
        let planner = Planner { options: case.options.clone(), ..Planner::default() };
        let Ok(plan) = planner.plan(&case.inventory, &case.model()) else { continue };
        let covered =
            |inventory: &Inventory| planner.plan(inventory, &case.model()).map_or(0, |it| it.coverage.covered);
        let gain = |parts: Vec<Part>| {
            let inventory =
                Inventory { parts: [case.inventory.parts.clone(), parts].concat(), ..case.inventory.clone() };
            covered(&inventory).saturating_sub(plan.coverage.covered)
        };
        let advice = Adviser { top: 3, ..Adviser::default() }.advise(&plan).unwrap();
        let copy = |like: &Part, id: &str| Part { columns: like.columns.clone(), ..Part::new(&like.kind, id) };
        for purchase in &advice.purchases {
            let parts =
                purchase.parts.iter().map(|it| copy(case.inventory.part(&it.like).unwrap(), &format!("a{}", it.id)));
            assert!(gain(parts.collect()) as f64 >= 0.95 * purchase.gain as f64, "seed {seed}: {purchase:?}");
            purchases += 1;
        }
        let loose = case.inventory.parts.iter().filter(|part| part.built_into.is_empty());
        let best = loose.map(|part| gain(vec![copy(part, "new")])).max().unwrap();
        let singles = advice.purchases.iter().chain(&advice.uncertain).filter(|it| it.parts.len() == 1);
        assert_eq!(singles.map(|it| it.best_gain).max().unwrap_or(0), best, "seed {seed}");

        let loss = |row: usize| {
            let mut inventory = case.inventory.clone();
            match &mut inventory.parts[row] {
                part if part.quantity > 1 => part.quantity -= 1,
                part => part.status = rigplan::inventory::Status::Failed,
            }
            plan.coverage.covered.saturating_sub(covered(&inventory))
        };
        let worst = (0..case.inventory.parts.len()).map(loss).max().unwrap();
        assert_eq!(advice.failures.first().map_or(0, |failure| failure.loss), worst, "seed {seed}");
    }
    assert!(purchases > 0);
}
