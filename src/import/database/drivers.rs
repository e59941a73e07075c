//! Runs queries in one read-only transaction, and takes every value as text.
//!
//! A password with `/`, `#` or `@` in it makes a URL parse in another way, and then shows up as a host, port or name.
//! So no message repeats any part of a PostgreSQL URL, or the server's words about connecting.

use std::str::FromStr;
use std::time::Duration;

use indexmap::IndexMap;
use itertools::Itertools;
use sqlx::postgres::{PgConnectOptions, PgRow};
use sqlx::sqlite::{SqliteConnectOptions, SqliteRow};
use sqlx::{AssertSqlSafe, Column, ConnectOptions, Connection, Executor, Row, SqlSafeStr, Statement, TypeInfo};

use super::mistake;
use crate::import::table::{Record, Table};
use crate::{Error, Mistake, Result};

/// How long a server may take to let us in.
const PATIENCE: Duration = Duration::from_secs(15);

const ESCAPE_HELP: &str = "check the URL; in a password, write @ as %40, / as %2F, # as %23, ? as %3F and % as %25";

type Queries = IndexMap<String, String>;

pub async fn postgres(url: &str, queries: &Queries) -> Result<Vec<(String, Table)>> {
    let options = PgConnectOptions::from_str(url).map_err(|_| mistake("its URL is malformed", ESCAPE_HELP))?;
    let connection = tokio::time::timeout(PATIENCE, options.application_name("rigplan").connect()).await;
    let connection = connection.unwrap_or_else(|_| Err(sqlx::Error::Io(std::io::ErrorKind::TimedOut.into())));
    let mut connection =
        connection.map_err(|error| mistake(format_args!("cannot connect: {}", refusal(&error)), ESCAPE_HELP))?;
    let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY";
    let tables = tables::<sqlx::Postgres>(&mut connection, begin, queries, postgres_cell).await;
    // Closing rolls the transaction back. The rows are read, so a failure here loses nothing.
    let _ = connection.close().await;
    tables
}

pub async fn sqlite(url: &str, queries: &Queries) -> Result<Vec<(String, Table)>> {
    let help = "write it as `sqlite:PATH`, with a file that exists";
    let options = SqliteConnectOptions::from_str(url).map_err(|_| mistake("its URL is malformed", help))?;
    let connection = options.read_only(true).create_if_missing(false).pragma("query_only", "ON").connect().await;
    let mut connection =
        connection.map_err(|error| mistake(format_args!("cannot open it: {}", words_of(&error)), help))?;
    let tables =
        tables::<sqlx::Sqlite>(&mut connection, "BEGIN", queries, |row: &SqliteRow, at| row.try_get_unchecked(at))
            .await;
    let _ = connection.close().await;
    tables
}

async fn tables<D: sqlx::Database>(
    db: &mut D::Connection,
    begin: &'static str,
    queries: &Queries,
    cell: fn(&D::Row, usize) -> sqlx::Result<Option<String>>,
) -> Result<Vec<(String, Table)>>
where
    for<'c> &'c mut D::Connection: Executor<'c, Database = D>,
{
    let lost = |error: sqlx::Error| mistake(words_of(&error), "");
    let (mut tables, mut mistakes) = (Vec::new(), Vec::new());
    db.execute(begin).await.map_err(lost)?;
    for (kind, query) in queries {
        let name = format!("[database.queries] {kind}");
        // After a failed query, PostgreSQL answers no other until it is back at a savepoint.
        db.execute("SAVEPOINT query").await.map_err(lost)?;
        match rows(db, query, cell).await {
            Ok((header, rows)) => tables.push((kind.clone(), Table { name, header, rows })),
            Err(error) => {
                mistakes
                    .push(Mistake::new(words_of(&error)).at(name).quoting(query).help("each kind takes one SELECT"));
                if db.execute("ROLLBACK TO query").await.is_err() {
                    break;
                }
            }
        }
    }
    Error::check(mistakes).map(|()| tables)
}

/// The header and the rows of a query's result.
async fn rows<D: sqlx::Database>(
    db: &mut D::Connection,
    query: &str,
    cell: fn(&D::Row, usize) -> sqlx::Result<Option<String>>,
) -> sqlx::Result<(Record, Vec<Record>)>
where
    for<'c> &'c mut D::Connection: Executor<'c, Database = D>,
{
    // As a subquery, it can only be a SELECT. Preparing it gives the headings also when there is no row.
    let query = query.trim_end_matches(|c: char| c == ';' || c.is_whitespace());
    let sql = AssertSqlSafe(format!("SELECT * FROM (\n{query}\n) AS parts")).into_sql_str();
    let header = Record::new(0, db.prepare(sql.clone()).await?.columns().iter().map(Column::name));
    let record = |(row, line): (&D::Row, usize)| {
        let cells = (0..header.cells.len()).map(|at| cell(row, at).map(Option::unwrap_or_default));
        cells.process_results(|cells| Record::new(line, cells))
    };
    // Without arguments, PostgreSQL sends values of every type as text.
    let rows = db.fetch_all(sqlx::raw_sql(sql)).await?.iter().zip(1..).map(record).try_collect()?;
    Ok((header, rows))
}

fn postgres_cell(row: &PgRow, at: usize) -> sqlx::Result<Option<String>> {
    match row.try_column(at)?.type_info().name() {
        "BOOL" => Ok(row.try_get::<Option<bool>, _>(at)?.map(|value| value.to_string())),
        // `500.000` from a NUMERIC column is a whole number, and nobody's way to write half a million.
        "NUMERIC" => Ok(row.try_get_unchecked::<Option<&str>, _>(at)?.map(|number| match number.split_once('.') {
            Some((units, fraction)) if fraction.bytes().all(|digit| digit == b'0') => units.to_owned(),
            _ => number.to_owned(),
        })),
        name if name.ends_with("[]") => {
            let items: Option<Vec<Option<String>>> = row.try_get_unchecked(at)?;
            Ok(items.map(|items| items.into_iter().flatten().join("|")))
        }
        _ => row.try_get_unchecked(at),
    }
}

fn words_of(error: &sqlx::Error) -> String {
    error.as_database_error().map_or_else(|| error.to_string(), |error| error.message().to_owned())
}

/// Why connecting failed, by PostgreSQL's error code: <https://www.postgresql.org/docs/current/errcodes-appendix.html>
fn refusal(error: &sqlx::Error) -> String {
    match (error, error.as_database_error().and_then(|error| error.code()).as_deref()) {
        (_, Some("28P01")) => "the server refused the user name or the password".to_owned(),
        (_, Some("28000")) => "the server does not know this user, or does not let it in from here".to_owned(),
        (_, Some("3D000")) => "the server has no database of that name".to_owned(),
        (_, Some(code)) => format!("the server answered with error {code}"),
        (sqlx::Error::Io(error), _) if error.kind() == std::io::ErrorKind::InvalidData => "TLS failed".to_owned(),
        (sqlx::Error::Io(error), _) => format!("cannot reach the server ({})", error.kind()),
        (sqlx::Error::Tls(_), _) => "TLS failed".to_owned(),
        _ => "the server does not answer as PostgreSQL does".to_owned(),
    }
}
