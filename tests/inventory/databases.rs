//! Reading another program's database.

use serde_json::{Value, json};
use sqlx::Connection;

use crate::common::{Scratch, assert_says, project};
use crate::{block_on, bytes, ids, listed, run_sql};

fn example(file: &str) -> String {
    std::fs::read_to_string(project(&format!("inventory/asset-database/{file}"))).unwrap()
}

fn sqlite_example() -> Scratch {
    let scratch = Scratch::with(&[("rigplan.toml", &example("rigplan.toml"))]);
    run_sql(&scratch, "assets.db", &example("schema.sql"));
    scratch
}

/// Everything that a command prints with this URL in the environment, and its exit code.
fn with_url(scratch: &Scratch, url: &str, line: &str) -> (String, i32) {
    let output = scratch.command().env("ASSETS_URL", url).args(line.split(' ')).output().unwrap();
    (String::from_utf8([output.stdout, output.stderr].concat()).unwrap(), output.status.code().unwrap())
}

fn settings(queries: &str) -> String {
    format!("[database]\nurl_env = 'ASSETS_URL'\n[database.queries]\n{queries}")
}

#[test]
fn the_worked_example_reads_from_sqlite() {
    let scratch = sqlite_example();
    let before = bytes(&scratch, "assets.db");
    let board = json!({"chipset": "C222", "accepts_cpu_socket": "LGA1150", "accepts_storage_interface": "SATA|SAS"});
    assert_eq!(listed(&scratch, "A-203")[0]["columns"], board);
    assert_eq!(ids(&scratch, "size_GB=500 status=failed"), ["A-404"]);
    assert_says(&scratch.ok("inventory import --from-database --db lab.db"), &["14 added"]);
    assert_eq!(listed(&scratch, "--db lab.db"), listed(&scratch, ""));
    assert_eq!(bytes(&scratch, "assets.db"), before);
}

#[test]
fn sqlite_is_never_written() {
    let scratch = sqlite_example();
    let before = bytes(&scratch, "assets.db");
    scratch
        .write("rigplan.toml", settings("a = 'DELETE FROM assets RETURNING tag AS id'\nb = 'SELECT id FROM nowhere'"));
    let (text, code) = with_url(&scratch, "sqlite:assets.db?mode=rwc", "inventory list");
    assert_says(&text, &["[database.queries] a:", "[database.queries] b:", "nowhere"]);
    assert_eq!((code, bytes(&scratch, "assets.db")), (2, before));
    assert_eq!(with_url(&scratch, "sqlite:missing.db?mode=rwc", "inventory list").1, 2);
    assert!(!scratch.path("missing.db").exists());
}

#[test]
fn no_message_holds_the_password() {
    let scratch = Scratch::with(&[("rigplan.toml", &settings("cpu = 'SELECT 1 AS id'"))]);
    // A server of our own, which hangs up on everyone.
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    std::thread::spawn(move || server.incoming().for_each(drop));
    let url = format!("postgres://lab:hunter2@{address}/assets");
    for (url, line) in [
        (url.clone(), "inventory list".to_owned()),
        (format!("{url}?sslmode=hunter2"), "inventory list".to_owned()),
        (url.replace("hunter2", "hunter2/x"), "inventory list".to_owned()),
        (url.replace("postgres", "mysql"), "inventory list".to_owned()),
        (String::new(), format!("inventory list --db {url}")),
    ] {
        let (text, code) = with_url(&scratch, &url, &line);
        assert!(code == 2 && !text.contains("hunter2"), "{text}");
    }
    scratch.fails("inventory list", 2, &["ASSETS_URL is not set"]);
    for broken in
        [format!("[database]\nurl = \"{url}"), format!("[database]\nulr = '{url}'"), format!("database = '{url}'")]
    {
        scratch.write("rigplan.toml", broken);
        let (text, code) = with_url(&scratch, "", "inventory list");
        assert!(code == 2 && text.contains("rigplan.toml:") && !text.contains("hunter2"), "{text}");
    }
}

/// The URL of the test server, with the worked example in a fresh schema of this name.
fn postgres_example(schema: &str) -> String {
    let url = std::env::var("RIGPLAN_TEST_POSTGRES").expect("the URL of a scratch server, as .ci/run sets it");
    let fresh = format!("DROP SCHEMA IF EXISTS {schema} CASCADE; CREATE SCHEMA {schema}; SET search_path = {schema};");
    let statements = fresh + &example("schema.sql") + "CREATE SEQUENCE counter;";
    block_on(async {
        let mut db = sqlx::PgConnection::connect(&url).await.unwrap();
        sqlx::raw_sql(sqlx::AssertSqlSafe(statements)).execute(&mut db).await.unwrap();
    });
    format!("{url}?options=-csearch_path%3D{schema}")
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_gives_the_same_parts_as_sqlite() {
    let (scratch, url) = (sqlite_example(), postgres_example("same"));
    assert_eq!(with_url(&scratch, &url, "inventory list"), (scratch.ok("inventory list"), 0));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_values_of_any_type_are_read() {
    let query = "a = '''SELECT 7 AS id, true AS ecc, 500.000::numeric AS size, 2.5::float8 AS volts, NULL::int AS gap,
                 DATE '2024-02-01' AS bought, ARRAY['x y', NULL, 'z'] AS accepts_b_bus, '{\"a\": 1}'::jsonb AS notes;'''
                 b = 'SELECT tag AS id, tag AS bus FROM assets WHERE false'";
    let scratch = Scratch::with(&[("rigplan.toml", &settings(query))]);
    let (text, _) = with_url(&scratch, &postgres_example("types"), "inventory list --json");
    let columns =
        json!({"ecc": "true", "size": "500", "volts": "2.5", "bought": "2024-02-01", "accepts_b_bus": "x y|z"});
    let expected = json!([{"id": "7", "kind": "a", "notes": "{\"a\": 1}", "columns": columns}]);
    assert_eq!(serde_json::from_str::<Value>(&text).expect(&text), expected);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_is_never_written() {
    let (scratch, url) = (sqlite_example(), postgres_example("unwritten"));
    scratch
        .write("rigplan.toml", settings("a = \"SELECT nextval('counter') AS id\"\nb = 'COMMIT; DELETE FROM assets'"));
    assert_says(&with_url(&scratch, &url, "inventory list").0, &["read-only transaction", "[database.queries] b:"]);
    scratch.write("rigplan.toml", example("rigplan.toml"));
    assert_says(&with_url(&scratch, &url, "inventory check").0, &["14 parts"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_passwords_stay_out_of_messages_and_plans() {
    let (scratch, url) = (sqlite_example(), postgres_example("secret"));
    let password = url::Url::parse(&url).unwrap().password().unwrap().to_owned();
    let (text, code) = with_url(&scratch, &url.replace(&password, "hunter2"), "inventory list");
    assert!(code == 2 && text.contains("refused the user name or the password") && !text.contains("hunter2"), "{text}");

    scratch.write("app.acts", "[System]\nName: app\n[Parameter]\nOS (enum) : linux, bsd\n");
    let (text, code) = with_url(&scratch, &url, "plan --model app.acts --out out");
    assert!(code == 0 && !text.contains(&password), "{text}");
    for file in std::fs::read_dir(scratch.path("out")).unwrap().map(|entry| entry.unwrap().path()) {
        assert!(!std::fs::read_to_string(file).unwrap_or_default().contains(&password));
    }
    assert_says(&scratch.read("out/plan.json"), &["A-203"]);
}
