//! The words of `explain`.

use crate::common::assert_says;
use crate::lab::{DISKS, MODEL, lab, plan};

#[test]
fn gives_each_of_the_four_answers() {
    let lab = lab("[pinned]\nbench = [\"B1\", \"C1\", \"D3\"]");
    plan(&lab, "");
    let says =
        |values: &str, phrases: &[&str]| assert_says(&lab.ok(&format!("explain out/plan.json {values}")), phrases);
    says("CpuArch=X, disk_size=500", &["cpu_arch=x, disk_size=500 is covered by", "bench: run-"]);
    says("Browser=edge cpu_arch=z", &["forbidden", "app.acts:7: Browser", "app.acts:8: cpu_arch"]);
    says("cpu_arch=w", &["cannot be tested", "no board fits the cpu C5"]);
    says("cpu_arch=y disk_size=500", &["is possible", "D3 in bench", "pinned machines"]);

    let lab = crate::lab::lab("max_machines = 1\nstrength = 1");
    let plan = plan(&lab, "");
    let size = if plan["machines"][0]["hardware"]["disk_size"] == 900 { 500 } else { 900 };
    let text = lab.ok(&format!("explain out disk_size={size}"));
    assert_says(&text, &["max_machines = 1", "from the shelf, put it in rig-01", "lose 1 tuple and gain 1"]);
    assert_eq!(lab.json(&format!("explain out disk_size={size} --json"))["swap"]["lost"], 1);
}

#[test]
fn values_that_the_lab_lacks_are_no_mistakes() {
    let lab = lab("");
    lab.write("lab/disk.csv", format!("{DISKS}D7,4000,failed\n"));
    lab.write("app.acts", format!("{MODEL}cpu_arch = \"arm\" => Proxy\n"));
    plan(&lab, "");
    assert_says(&lab.ok("explain out disk_size=4000"), &["no disk with size 4000", "D7"]);
    assert_says(&lab.ok("explain out cpu_arch=arm Proxy=true"), &["no cpu with arch arm"]);
    assert_says(&lab.ok("explain out cpu_arch=arm Proxy=false"), &["forbidden", "app.acts:10"]);
}

#[test]
fn unknown_names_get_suggestions() {
    let lab = lab("");
    plan(&lab, "");
    lab.fails("explain out Browsr=edge Os=linus cpu_arch=q", 2, &["`Browser`", "`linux`", "`q`"]);
    lab.fails("explain out Os=win os=bsd", 2, &["given twice"]);
    lab.fails("explain out Os", 2, &["a name and a value"]);
}
