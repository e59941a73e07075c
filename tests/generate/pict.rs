use rigplan::Source;
use rigplan::model::{self, Format, Options, Spelling, Value};

use crate::common::{Scratch, assert_says};
use crate::oracle::{assert_means, mistakes, read};

const HEAD: &str = "File system: FAT, FAT32, NTFS (10), ReFS | Resilient
Size: 0.5, 10, 4096, ~-1
Backup: <File system>, none
Count: 1, 10
";

#[track_caller]
fn means(constraint: &str, rule: fn(&str, f64, &str, f64) -> bool) {
    let number = |text: &str| text.trim_start_matches('~').parse().unwrap();
    assert_means(&read(&format!("{HEAD}{constraint}")), |row| rule(row[0], number(row[1]), row[2], number(row[3])));
}

#[test]
fn parameters_have_aliases_weights_negatives_and_references() {
    let model = read(&format!(
        "# comment\n{HEAD}Note, a # b, f(x), ~ bad | worse, 007\nIf busy @ 3: 1, 1, 2\n$Result: ok\n{{ Size, count }} @ 1"
    ));
    let [system, size, backup, count, note, busy, result] = &model.parameters[..] else { panic!() };
    assert_eq!(model.format, Format::Pict);
    assert_eq!((&system.weights[..], &system.aliases[&3][..]), (&[1, 1, 10, 1][..], &["Resilient".to_owned()][..]));
    assert_eq!((size.texts().join(" "), size.negatives), ("0.5 10 4096 -1".into(), 1));
    assert_eq!(
        (backup.texts().join(" "), backup.weights[2], backup.aliases.len()),
        ("FAT FAT32 NTFS ReFS none".into(), 10, 1)
    );
    assert_eq!(count.values, [Value::Integer(1), Value::Integer(10)]);
    assert_eq!((note.texts().join(";"), note.aliases[&3].len()), ("a # b;f(x);007;bad".into(), 1));
    assert_eq!((busy.name.as_str(), busy.strength, &busy.weights[..]), ("If busy", Some(3), &[2, 1][..]));
    assert!(result.is_result);
    assert_eq!((&model.sub_models[0].parameters[..], model.sub_models[0].strength), (&[1, 3][..], Some(1)));
}

#[test]
fn the_whole_constraint_language_is_read() {
    means(
        "IF [File system] LIKE \"FAT*\"\n# why\n THEN [Size] <= 10\n ELSE [Backup] <> \"none\";",
        |system, size, backup, _| {
            if system.starts_with("FAT") { size <= 10.0 } else { backup != "none" }
        },
    );
    means("not [size] = 10 and [COUNT] = 1 or [backup] = \"ntfs\";", |_, size, backup, count| {
        size != 10.0 && count == 1.0 || backup == "NTFS"
    });
    means("NOT ([Size] IN {0.5, 1e1} OR [Backup] NOT LIKE \"?AT\");", |_, size, backup, _| {
        size != 0.5 && size != 10.0 && backup == "FAT"
    });
    means("[Backup] NOT IN {\"none\"}; [Size] >= [Count];", |_, size, backup, count| backup != "none" && size >= count);
    means("[File system] < [Backup];", |system, _, backup, _| system.to_lowercase() < backup.to_lowercase());
    means("[Backup] > \"M\";", |_, _, backup, _| !backup.starts_with('F'));
    means("IF IsNegative(Size) THEN [Count]=1ELSE[Count]=10;", |_, size, _, count| (size < 0.0) == (count == 1.0));
    means("IsPositive() OR [Size] = -1 AND [Count] = 1;", |_, size, _, count| size > 0.0 || count == 1.0);
    assert_means(&read("a]b: x\"y, c;\\d, e\n[a\\]b] IN {\"x\\\"y\", \"c;\\\\d\"};"), |row| row[0] != "e");
}

#[test]
fn the_spelling_can_be_changed() {
    let spelling = Spelling { separator: ';', alias: '/', negative: '!', case_sensitive: true };
    let source = Source::new("m", "A: x,y; X/z; !n\na: 1; 2\n{ A; a }\n[A] <> \"X\";");
    let model = model::read(&source, &Options { spelling, ..Options::default() }).unwrap();
    assert_eq!(model.parameters[0].texts(), ["x,y", "X", "n"]);
    assert_eq!(model.sub_models[0].parameters, [0, 1]);
    assert_means(&model, |row| row[0] != "X");
}

#[test]
fn all_mistakes_come_at_once_and_no_constraint_is_dropped() {
    let lines = [
        ("Only: ~a, ~b", "m:5: `Only` has only negative values"),
        ("size: 1", "m:6: `size` is declared twice"),
        ("{ Size, Cont } @ 2", "m:7: there is no parameter `Cont`"),
        ("{ Size, Count } @ 3", "m:8: a group of 2 parameters cannot have strength 3"),
        ("IF [Size] = 10 THEN", "did you mean `Backup`?"),
        ("  [Bakup] = \"none\";", "m:10: there is no parameter `Bakup`"),
        ("[Size] = \"10\";", "m:11: `Size` is a number"),
        ("[Backup] = 3;", "m:12: `3` is a number"),
        ("[Backup] = \"nome\";", "m:13: `Backup` has no value `nome`"),
        ("[Size] = [Backup];", "m:14: only one of"),
        ("[Size] LIKE \"1*\";", "m:15: LIKE is for texts"),
        ("[Backup] = none;", "m:16: expected a value"),
        ("IF Size = 10 THEN [Count] IN {1, 10};", "m:17: expected `[`"),
        ("[Backup] = \"a\\b\";", "m:18: only `\\`"),
        ("[Backup] = \"none;", "m:19: a closing `\"` is missing"),
        ("[Size] <> [Size];", "m:20: this compares `Size` with itself"),
        ("[Count] = 1", "m:21: expected `;`, but the model ends"),
    ];
    let said = mistakes(&(HEAD.to_owned() + &lines.map(|line| line.0).join("\n")));
    assert_says(&said, &lines.map(|line| line.1));
    assert_says(&mistakes(""), &["no parameters"]);
}

#[test]
fn what_pict_reads_otherwise_than_it_looks_gets_a_warning() {
    let warnings = read("Os: Win (64), Win (32)\nSize: 1, 2 # small\n  3, 4").warnings;
    let causes = warnings.iter().map(|warning| warning.cause.as_str()).collect::<Vec<_>>().join("\n");
    assert_says(&causes, &["`Win (32)` repeats `Win`", "`2 # small` is one value", "no colon, so `3` is the name"]);
}

#[test]
fn a_plan_covers_a_sub_model_at_its_own_strength() {
    let model = "A @ 2: 1, 2\nB: 1, 2\nC: 1, 2\n{ A, B, C } @ 3";
    let scratch = Scratch::with(&[("m", model), ("cpu.csv", "id,uarch\nC1,zen2\n")]);
    scratch.fails("plan --inventory cpu.csv --model m --effort quick", 0, &["covers `A` like any other"]);
    assert_eq!(scratch.read_json("out/plan.json")["machines"][0]["runs"].as_array().unwrap().len(), 8);
}
