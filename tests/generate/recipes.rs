//! Seeds, negative values, sub-models, base choice and don't-care cells, against brute force.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rigplan::Error;
use rigplan::model::{BLANK, Cell, Listed, Listing, Model};
use rigplan::suite::audit::Audit;
use rigplan::suite::recipe::{self, Recipe};
use rigplan::suite::{Effort, Ipog, Search};

use crate::common::{Scratch, assert_says};
use crate::oracle::{self, Texts, assert_is_suite, negatives, read, rows, spell, tuples, tuples_of, valid};

/// A PICT model of five parameters, with negative values and constraints.
fn random_model(rng: &mut Pcg64Mcg, extra: &str) -> Model {
    let mut text = String::new();
    for parameter in 0..5 {
        let negative = if rng.random_bool(0.25) { ", ~-1" } else { "" };
        text += &format!("P{parameter}: {}{negative}\n", (0..rng.random_range(2..4)).join(", "));
    }
    for _ in 0..rng.random_range(0..5) {
        let mut term = || {
            format!(
                "[P{}] {} {}",
                rng.random_range(0..5),
                ["=", "<>", "<", ">"].choose(rng).unwrap(),
                rng.random_range(0..2)
            )
        };
        text += &format!("IF {} AND {} THEN {};\n", term(), term(), term());
    }
    read(&(text + extra))
}

fn random_rows(rng: &mut Pcg64Mcg, model: &Model, count: usize, filled: f64) -> Listing {
    let mut cell = |size: usize| if rng.random_bool(filled) { rng.random_range(0..size as Cell) } else { BLANK };
    let rows = (1..=count).map(|line| Listed {
        line,
        row: model.sizes().into_iter().map(&mut cell).collect(),
        unknown: Vec::new(),
    });
    Listing { rows: rows.collect(), ..Listing::default() }
}

fn fits(partial: &[String], row: &[String]) -> bool {
    partial.iter().zip(row).all(|(wanted, cell)| wanted == "*" || wanted == cell)
}

/// The suite, unless the model is rightly called contradictory.
fn generate(model: &Model, recipe: &Recipe) -> Option<Vec<Texts>> {
    match recipe.generate(model, &Ipog, &Search { effort: Effort::Quick, ..Search::default() }) {
        Ok(suite) => Some(suite.rows.iter().map(|row| spell(model, row)).collect()),
        Err(Error::Finding(_)) if valid(model).iter().all(|row| negatives(row) > 0) => None,
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn seeds_come_first_and_negative_values_mask_nothing() {
    for seed in 0..150 {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let model = random_model(rng, "");
        let listing = random_rows(rng, &model, seed as usize % 4, 0.6);
        let strength = rng.random_range(1..4);
        let recipe = Recipe { seeds: recipe::seeds(&model, &listing).0, ..Recipe::new(strength) };
        let Some(rows) = generate(&model, &recipe) else { continue };
        assert_is_suite(&model, &rows, strength);
        let usable =
            |seed: &Texts| seed.iter().any(|cell| cell != "*") && valid(&model).iter().any(|row| fits(seed, row));
        let seeds = listing.rows.iter().map(|listed| spell(&model, &listed.row)).filter(usable);
        assert!(seeds.zip(&rows).all(|(seed, row)| fits(&seed, row)), "seed {seed}");
    }
}

#[test]
fn any_valid_values_may_fill_the_dont_care_cells() {
    let mut marked = 0;
    for seed in 0..100 {
        let model = random_model(&mut Pcg64Mcg::seed_from_u64(seed), "");
        let Some(rows) = generate(&model, &Recipe { dont_care: true, ..Recipe::new(2) }) else { continue };
        assert_eq!(tuples(&rows, 2), tuples(&valid(&model), 2), "seed {seed}");
        for (full, is_valid) in oracle::judged(&model) {
            assert!(
                is_valid || !rows.iter().any(|row| fits(row, &full) && negatives(row) == negatives(&full)),
                "seed {seed}"
            );
        }
        marked += rows.iter().flatten().filter(|cell| *cell == "*").count();
    }
    assert!(marked > 50);
}

#[test]
fn sub_models_keep_their_tuples_whatever_ties_them_together() {
    for seed in 0..100 {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let model = random_model(rng, ["{P0, P1, P2} @ 2\n{P2, P3}", "{P0, P1, P2} @ 1"][seed as usize % 2]);
        let seeds = recipe::seeds(&model, &random_rows(rng, &model, 1, 0.3)).0;
        let Some(rows) = generate(&model, &Recipe { seeds, ..Recipe::new(2) }) else { continue };
        assert_is_suite(&model, &rows, 2 - seed as usize % 2);
        assert_eq!(tuples_of(&rows, &[3, 4], 2), tuples_of(&valid(&model), &[3, 4], 2), "seed {seed}");
    }
}

#[test]
fn a_sub_model_has_few_settings_and_each_meets_every_other_value() {
    let rows =
        generate(&read("A: 1, 2, 3\nB: 1, 2, 3\nC: 1, 2, 3\nD: 1, 2, 3, 4\n{A, B, C} @ 1"), &Recipe::new(2)).unwrap();
    assert_eq!(rows.iter().map(|row| &row[..3]).unique().count(), 3);
    assert_eq!(rows.iter().unique().count(), 12);
}

#[test]
fn a_parameter_with_its_own_strength_gets_its_tuples() {
    let model = read("A @ 3: 1, 2\nB: 1, 2, 3\nC: 1, 2, 3\nD: 1, 2, 3\nE: 1, 2, 3");
    let suite = Recipe::new(2).generate(&model, &Ipog, &Search::default()).unwrap();
    let rows = suite.rows.iter().map(|row| spell(&model, row)).collect_vec();
    assert_is_suite(&model, &rows, 2);
    assert_eq!(tuples(&rows, 3).iter().filter(|tuple| tuple[0].0 == 0).count(), 6 * 18);
    assert!(rows.len() < 27);
}

#[test]
fn audits_agree_with_brute_force() {
    for seed in 0..150 {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let model = random_model(rng, "");
        let (listing, valid) = (random_rows(rng, &model, seed as usize % 15, 0.9), valid(&model));
        let Ok(audit) = Audit::new(&model, &listing, 3, usize::MAX) else {
            assert!(valid.iter().all(|row| negatives(row) > 0));
            continue;
        };
        let rows = listing.rows.iter().map(|listed| spell(&model, &listed.row)).collect_vec();
        let invalid =
            rows.iter().positions(|row| !valid.iter().any(|full| fits(row, full))).map(|at| at + 1).collect_vec();
        assert_eq!(audit.invalid.iter().map(|invalid| invalid.row).collect_vec(), invalid, "seed {seed}");
        // A row whose blanks only a negative value can fill tests nothing for certain.
        let counts = |row: &Texts| valid.iter().any(|full| fits(row, full) && negatives(full) == negatives(row));
        let rows = rows.into_iter().filter(counts).collect_vec();
        for level in &audit.strengths {
            let (held, possible) = (tuples(&rows, level.strength).len(), tuples(&valid, level.strength).len());
            assert_eq!((level.share.covered, level.share.possible), (held as u64, possible as u64), "seed {seed}");
            assert_eq!(level.missing.len(), possible - held);
        }
        for (parameter, share) in &audit.thinnest {
            let count = |rows: &[Texts]| {
                let rows = rows.iter().filter(|row| negatives(row) == 0).cloned().collect_vec();
                tuples(&rows, 3).iter().filter(|tuple| tuple.iter().any(|cell| cell.0 == *parameter)).count() as u64
            };
            assert_eq!((share.covered, share.possible), (count(&rows), count(&valid)), "seed {seed}");
        }
    }
}

#[test]
fn base_choice_varies_one_parameter_at_a_time() {
    let head = "[Parameter]\nOs (enum): linux, [mac], bsd\nAge (int): [1], 18; -1\nOn (boolean): true, [false]\n";
    let suite = |text: &str| {
        generate(&read(text), &Recipe { base_choice: true, ..Recipe::new(2) })
            .unwrap()
            .iter()
            .map(|row| row.join(" "))
            .collect_vec()
    };
    assert_eq!(
        suite(head),
        ["mac 1 false", "linux 1 false", "bsd 1 false", "mac 18 false", "mac ~-1 false", "mac 1 true"]
    );
    assert_eq!(suite(&format!("{head}[Constraint]\nOs = \"bsd\" => On"))[2], "bsd 1 true");
    assert_eq!(suite("[Parameter]\nA (int): [1], [2], 3\nB (int): [1], 2"), ["1 1", "3 1", "1 2", "2 1", "2 2"]);
}

#[test]
fn aliases_take_turns_and_results_show_only_what_is_decided() {
    let model = "Os: linux | gnu, mac\nN: 1, 2\n$Result: pass, fail\nIF [Os] = \"mac\" THEN [$Result] = \"fail\";";
    let scratch = Scratch::with(&[("m", model)]);
    let suite = scratch.ok("generate m --effort quick");
    let seen = rows(&suite).into_iter().map(|row| format!("{} {}", row[0], row[2])).sorted().collect_vec();
    assert_eq!(seen, ["gnu ?", "linux ?", "mac fail", "mac fail"]);
    scratch.write("suite.csv", suite);
    scratch.ok("audit m suite.csv");
}

#[test]
fn weights_decide_the_cells_that_coverage_leaves_free() {
    let model = read(&format!("A: {}\nB: rare, usual (20)", (0..60).join(", ")));
    let rows = generate(&model, &Recipe::new(1)).unwrap();
    assert!(rows.iter().filter(|row| row[1] == "usual").count() > 45);
}

#[test]
fn extending_keeps_the_old_rows_and_says_what_it_cannot_keep() {
    let old = "Gone;B;a\nq;x;1\nq;y;2\nq;y;9\nq;x;2\n";
    let text = "A: 1, 2, 3\nB: x, y\nNew: p, q\nIF [A] = 2 THEN [B] = \"x\";";
    let scratch = Scratch::with(&[("m", text), ("old.csv", old)]);
    let output = scratch.run("generate m --extend old.csv --effort quick");
    assert_says(
        &output.stderr,
        &["Gone", "old.csv:3: this seed is left out, as it breaks m:4", "old.csv:4: `A` has no value `9`", "3 seeds"],
    );
    let rows = rows(&output.stdout);
    assert_eq!(
        (rows[0][..2].join(" "), rows[1][1].as_str(), rows[2][..2].join(" ")),
        ("1 x".into(), "y", "2 x".into())
    );
    assert_is_suite(&read(text), &rows, 2);
    scratch.write("new.csv", &output.stdout);
    assert_eq!(scratch.ok("generate m --extend new.csv --effort quick"), output.stdout);
}

#[test]
fn the_summary_says_when_a_suite_is_optimal_and_what_is_ruled_out() {
    let scratch = Scratch::with(&[("m", "A: 1, 2, 3, 4\nB: 1, 2, 3\nC: 1, 2\n[A] < 4;")]);
    scratch.fails("generate m", 0, &["the constraints rule out A=4", "9 rows at strength 2. This is optimal"]);
}
