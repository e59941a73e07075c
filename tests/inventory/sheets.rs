//! Sheets as people keep them.

use rust_xlsxwriter::{Format, Workbook};

use crate::common::{Scratch, assert_says, project};
use crate::{BOARD, CPU, NIC, STORAGE, ids, lab, listed};

#[test]
fn messy_files_give_the_clean_inventory() {
    let scratch = lab();
    let clean = listed(&scratch, "--db lab");
    let utf16: Vec<u8> =
        format!("\u{feff}{}", STORAGE.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = STORAGE.chars().map(|c| c as u8).collect();
    let texts = [
        STORAGE.replace(',', ";").replace('\n', "\r\n"),
        STORAGE.replace('\n', "\r"),
        format!("\u{feff}Disks, as of May\n\n,,,\n{}\n\n,,,\nTotal,,,1500\n", STORAGE.replace('\n', ",,\n\n")),
        STORAGE.replace("id,model,interface,size_GB", " ID ,Model,Interface,Size (GB)"),
        STORAGE.replace("size_GB", "Size GB").replace("sata", " SATA ").replace("500", "500.0"),
        STORAGE.replace("500", "500 GB").replace("1000", "1 000").replace("nvme", "NVMe"),
        STORAGE.replace("500", "\"500,0\"").replace("1000", "1.00E+03"),
        format!("Location:,Lab 2,Status:,draft,Notes:,none\n{STORAGE}ID,Model,Interface,Size GB\n"),
        STORAGE.replace("id,model,interface,size_GB", "ID,MODEL,INTERFACE,SIZE_GB"),
        STORAGE.replace("id,", "Asset tag,").replace(",sata", ", \"sata\"").replace("500", "=\"500\""),
        "No.,Storage ID,model,interface,size_GB,status\n1,DSK-1,Café disk,sata,500,OK\n2,DSK-2,Fast disk,nvme,1000,In stock"
            .to_owned(),
        ",id,model,interface,size_GB\n0,DSK-2,Fast disk,nvme,1000\n1,DSK-1,Café disk,sata,500\n".to_owned(),
    ];
    for messy in texts.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
        scratch.write("lab/storage.csv", &messy);
        assert_eq!(listed(&scratch, "--db lab"), clean, "{}", String::from_utf8_lossy(&messy));
    }
    scratch.write("lab/motherboard.csv", BOARD.replace("sata|nvme", "\"SATA, nvme\"").replace("zen2", "Zen 2"));
    scratch.write("lab/storage.csv", STORAGE);
    scratch.write("lab/nic.csv", NIC.replace("MB-1", "mb-1").replace("i350,", "i350,-"));
    scratch.write("lab/~$lock.xlsx", "not a workbook");
    assert_eq!(listed(&scratch, "--db lab"), clean);
}

#[test]
fn one_table_may_hold_every_kind() {
    let scratch = lab();
    scratch.write(
        "all.tsv",
        "Kind,id,model,uarch,chipset,accepts_cpu_uarch,accepts_storage_interface,built_into,interface,size_GB
         CPU,CPU-1,Ryzen 3600,zen2
         motherboard,MB-1,,,b450,zen2,sata|nvme
         cpu,CPU-2,Core 4790,haswell
         motherboard,MB-2,,,z87,haswell,sata
         nic,NIC-1,,,rtl8111,,,MB-1
         nic,NIC-2,,-,i350
         storage,DSK-1,Café disk,,,,,,sata,500
         storage,DSK-2,Fast disk,,,,,,nvme,1000"
            .replace(',', "\t"),
    );
    assert_eq!(scratch.ok("inventory list --db all.tsv"), scratch.ok("inventory list --db lab"));
}

/// A workbook whose tables start at B3, below a title, with numbers as numbers.
fn workbook(sheets: &[(&str, &str)]) -> Workbook {
    let mut workbook = Workbook::new();
    for (name, text) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        sheet.write(0, 1, "Our lab").unwrap();
        for (row, line) in (2..).zip(text.lines()) {
            for (column, cell) in (1..).zip(line.split(',')) {
                match cell.parse::<f64>() {
                    Ok(number) => sheet.write(row, column, number).unwrap(),
                    Err(_) => sheet.write(row, column, cell).unwrap(),
                };
            }
        }
    }
    workbook
}

#[test]
fn workbooks_give_the_clean_inventory() {
    let scratch = lab();
    let sheets = [
        ("Read me", "Ask before taking a part"),
        ("CPU", CPU),
        ("Motherboard", BOARD),
        ("NIC", NIC),
        ("Storage", STORAGE),
    ];
    workbook(&sheets).save(scratch.path("lab.xlsx")).unwrap();
    let clean = listed(&scratch, "--db lab");
    assert_eq!(listed(&scratch, "--db lab.xlsx"), clean);
    assert_eq!(listed(&scratch, &format!("--db '{}'", project("tests/inventory/fixtures/lab.ods"))), clean);

    std::fs::remove_file(scratch.path("lab/cpu.csv")).unwrap();
    workbook(&[("Sheet1", CPU)]).save(scratch.path("lab/cpu.xlsx")).unwrap();
    assert_eq!(listed(&scratch, "--db lab"), clean);
}

#[test]
fn a_merged_cell_counts_for_each_of_its_rows() {
    let (scratch, mut book) = (Scratch::new(), workbook(&[("cpu", "id,status\nA\nB\nC")]));
    book.worksheet_from_index(0).unwrap().merge_range(3, 2, 4, 2, "failed", &Format::new()).unwrap();
    book.save(scratch.path("lab.xlsx")).unwrap();
    assert_eq!(ids(&scratch, "--db lab.xlsx status=failed"), ["A", "B"]);
}

#[test]
fn a_mistake_in_a_workbook_names_sheet_row_and_column() {
    let scratch = Scratch::new();
    workbook(&[("cpu", "id,status\nA,\nB,faild")]).save(scratch.path("lab.xlsx")).unwrap();
    scratch.fails(
        "inventory list --db lab.xlsx",
        2,
        &["lab.xlsx, sheet cpu:5, column C (status)", "did you mean `failed`?"],
    );
    scratch.write("broken.xlsx", "not a workbook");
    scratch.fails("inventory list --db broken.xlsx", 2, &["broken.xlsx: cannot read it as a spreadsheet"]);
}

#[test]
fn all_mistakes_come_in_one_go() {
    let scratch = lab();
    scratch
        .write("lab/cpu.csv", "id,uarch,quantity\r\nCPU-1,zen2,\r\n\r\ncpu-1,zen3,\r\nCPU-3,zen3,many\r\n,zen4,\r\n");
    scratch.write("lab/nic.csv", NIC.replace("MB-1", "MB-11"));
    scratch.write("lab/motherboard.csv", BOARD.replace("accepts_cpu_uarch", "accepts_cpu_uarh"));
    let phrases = [
        "cpu.csv:4, column A (id): duplicate id `cpu-1`",
        "also at lab/cpu.csv:2",
        "cpu.csv:5, column C (quantity): `many` is not a quantity",
        "cpu.csv:6, column A (id): this row has no id",
        "nic.csv:2, column C (built_into)",
        "| NIC-1,rtl8111,MB-11",
        "did you mean `MB-1`?",
        "motherboard.csv:1, column C",
        "did you mean `accepts_cpu_uarch`?",
    ];
    scratch.fails("inventory import lab --db lab.db", 2, &phrases);
    assert!(!scratch.path("lab.db").exists());
}

#[test]
fn what_is_ambiguous_is_refused() {
    for (text, phrase) in [
        ("id;size_GB\nA;1,000\n", ":2, column B (size_GB): `1,000` may have a decimal mark"),
        ("id;size_GB\nA;500\nB;1.024\n", ":3, column B (size_GB): `1.024` may have a decimal mark"),
        ("id,size_GB,Size GB\nA,1,2\n", "two columns are headed `size_GB`"),
        ("id,,size_GB\nA,x,2\n", ":2, column B: this cell has no heading"),
        ("id,size_GB\nA,1,5\n", ":2: this row has 3 cells"),
        ("id,model\nA,\"3.5 disk\nB,other\n", ":2: a quote opens here and never closes"),
        ("tag,size_GB\nA,1\n", "no column is headed `id`"),
        ("id,size_GB\nA,1\nCounted in May\n", ":3, column A (id): this looks like a caption"),
        ("id,size_GB\nA,#REF!\n", "its formula failed"),
        ("id,kind\nA,cpu\nB,\n", ":3, column B (kind): this part has no kind"),
        ("id,built_into\nA,B\nB,A\n", "built into itself"),
        ("id,quantity\nA,2\nA#2,1\n", "duplicate id `A#2`"),
        ("id,quantity\nA,4000000000\n", "more than 1,000,000 parts"),
        ("id,bus\nA1,x\nNICs\nid,speed\nB1,10\n", ":4, column A (id): this is a second header"),
        ("id,bus\nIntel\nA1,x\n", ":2, column A (id): this looks like a caption"),
        ("id,bus\nA1,x\n#A2,y\n", ":3, column A (id): this looks like a caption"),
        ("id,quantity\nA1,2\nTotal disks,2\n", ":3, column A (id): this looks like a caption"),
        ("id,bus,slots\nA1,x,1\nA2,\",2\nA3,\",3\n", ":3: a cell holds only a quote"),
        ("id,size_GB\nA,500\nB,1 TB\n", ":3, column B (size_GB): `1 TB` is not in GB"),
        ("", "it is empty"),
    ] {
        Scratch::with(&[("storage.csv", text)]).fails("inventory list --db storage.csv", 2, &[phrase]);
    }
}

#[test]
fn versions_and_codes_keep_their_spelling() {
    let scratch = Scratch::with(&[("hub.csv", "id,usb,firmware,low_C\nA,3.0,0402,-5\nB,3.1,22.10,5\n")]);
    scratch.ok("inventory export out --db hub.csv");
    assert_eq!(scratch.read("out/hub.csv"), scratch.read("hub.csv"));
}

#[test]
fn ignored_columns_are_not_judged() {
    let scratch = lab();
    scratch.write("lab/cpu.csv", "id,uarch,price\nCPU-1,zen2,\"1,200\"\nCPU-2,haswell,\n");
    scratch.fails("inventory check --db lab", 2, &["ignore_columns"]);
    scratch.write("rigplan.toml", "ignore_columns = ['Price']");
    assert!(scratch.ok("inventory check --db lab").ends_with("8 parts, 0 faults, 0 notes\n"));
    scratch.write("rigplan.toml", "ignore_columns = ['price', 'cpu_uarch']");
    scratch.fails("inventory check --db lab", 2, &["`uarch` decides what fits"]);
    scratch.write("rigplan.toml", "ignore_columns = ['price', 'chipst']");
    scratch.fails("inventory check --db lab", 2, &["did you mean `chipset`?"]);
}

#[test]
fn so_does_one_in_an_ods_file() {
    use std::io::Write;
    let row = |cells: &str| format!("<table:table-row>{cells}</table:table-row>");
    let cell = |text: &str| {
        format!(r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#)
    };
    let gap = r#"<table:table-cell table:number-columns-repeated="2"/>"#;
    let merged = cell("failed").replacen(' ', r#" table:number-rows-spanned="2" "#, 1);
    let rows =
        [("id", cell("status")), ("A", merged), ("B", "<table:covered-table-cell/>".into()), ("C", String::new())];
    let rows = rows.map(|(id, status)| row(&format!("{gap}{}{status}", cell(id)))).concat();
    let empty = format!(r#"<table:table-row table:number-rows-repeated="3">{gap}</table:table-row>"#);
    let content = format!(
        r#"<office:spreadsheet><table:table table:name="cpu">{empty}{rows}</table:table></office:spreadsheet>"#
    );
    let scratch = Scratch::new();
    let mut archive = zip::ZipWriter::new(std::fs::File::create(scratch.path("lab.ods")).unwrap());
    for (name, text) in [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap();
    assert_eq!(ids(&scratch, "--db lab.ods status=failed"), ["A", "B"]);
}

#[test]
fn files_keep_the_names_that_programs_give_them() {
    let scratch = Scratch::with(&[
        ("saved/Our lab - CPU (1).csv", CPU),
        ("saved/motherboard - Sheet1.csv", BOARD),
        ("saved/nic.txt", &NIC.replace(',', "\t")),
        ("saved/storage.csv", STORAGE),
        ("saved/README.txt", "id,model comes first"),
        ("saved/to do.txt", "Count the disks, and label them"),
    ]);
    assert_eq!(listed(&scratch, "--db saved"), listed(&lab(), "--db lab"));
}

#[test]
fn lists_are_written_in_many_ways() {
    let scratch = lab();
    for (cell, meant) in [
        ("SATA/NVMe", "sata|nvme"),
        ("sata or sas", "sata|sas"),
        ("sata nvme", "sata|nvme"),
        ("Any", "*"),
        ("u/2", "u/2"),
    ] {
        scratch.write("lab/motherboard.csv", BOARD.replace("sata|nvme", cell));
        assert_eq!(listed(&scratch, "--db lab MB-1")[0]["columns"]["accepts_storage_interface"], meant);
    }
}

#[test]
fn values_are_one_only_if_they_mean_the_same() {
    let scratch =
        Scratch::with(&[("cpu.csv", "id,fw,clock_GHz,ecc\nA,1-12,3.5,Yes\nB,11-2,3.50,Y\nC,112,TBD,FALSE\n")]);
    scratch.ok("inventory export out --db cpu.csv");
    assert_eq!(scratch.read("out/cpu.csv"), "id,fw,clock_GHz,ecc\nA,1-12,3.5,true\nB,11-2,3.5,true\nC,112,,false\n");
}

#[test]
fn columns_that_were_probably_meant_otherwise_get_a_warning() {
    let scratch = Scratch::with(&[
        ("lab/cpu.csv", "id,socket,Serial number,Comments\nC1,am4,X1,hot\n"),
        ("lab/board.csv", "id,CPU socket,seen_with\nB1,am4,C2\n"),
    ]);
    let output = scratch.run("inventory list --db lab");
    assert_says(&output.stderr, &["`accepts_cpu_socket`?", "ignore_columns = [\"serial_number\"]", "no part has: C2"]);
    assert_eq!(listed(&scratch, "--db lab C1")[0]["notes"], "hot");
}

#[test]
fn a_type_is_the_kind_only_in_a_table_of_everything() {
    let text = "id,Type,Notes,Comments\nA1,CPU,,x\nA2,Disk,,y\n";
    let scratch = Scratch::with(&[("Lab inventory.csv", text), ("storage.csv", text)]);
    assert_eq!(ids(&scratch, "--db 'Lab inventory.csv' disk"), ["A2"]);
    scratch.ok("inventory export out --db storage.csv");
    assert_eq!(ids(&scratch, "--db out storage type=disk comments=y"), ["A2"]);
}

#[test]
fn a_plan_reports_the_mistakes_of_inventory_and_model_together() {
    let scratch = lab();
    scratch.write("lab/cpu.csv", format!("{CPU}CPU-1,,zen2\n"));
    let constraints = "cpu_uarch = zen2 => Os = \"mack\"\nOs = nic_chipset || storage_size_GB + 1 > 5";
    scratch.write("m", format!("[Parameter]\nOs (enum): linux, mac\n[Constraint]\n{constraints}"));
    let output = scratch.run("plan --inventory lab --model m");
    assert_says(&output.stderr, &["duplicate id `CPU-1`", "m:4: `Os` has no value `mack`"]);
    assert_eq!((output.code, output.stderr.matches("error: ").count()), (2, 2));
}
