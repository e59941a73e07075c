//! The SQLite database of parts and results.
//!
//! All work happens in one transaction, migrations included. So a command that fails or is killed changes nothing.

mod parts;
pub mod results;

use std::path::{Path, PathBuf};
use std::time::Duration;

use sqlx::migrate::Migrator;
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection};
use tokio::runtime::Runtime;

use crate::{Error, Mistake, Result, files};

/// The version of the database's format, kept in SQLite's `user_version`.
pub const FORMAT: i64 = 1;

/// Marks a database as rigplan's, in SQLite's `application_id`.
const APPLICATION_ID: i64 = i32::from_be_bytes(*b"RIGP") as i64;

/// How long to wait for another writer.
const PATIENCE: Duration = Duration::from_mins(2);

static MIGRATIONS: Migrator = sqlx::migrate!("inventory/migrations");

/// An open database. Its methods block, so call them outside any async runtime.
pub struct Store {
    path: PathBuf,
    runtime: Runtime,
    /// Taken only to close it.
    connection: Option<SqliteConnection>,
}

/// Why work on the database stopped. Both `sqlx`'s errors and rigplan's become one with `?`.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    Sql(#[from] sqlx::Error),
    #[error(transparent)]
    Other(#[from] Error),
}

impl From<Mistake> for Failure {
    fn from(mistake: Mistake) -> Failure {
        Failure::Other(mistake.into())
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Failure {
        Failure::Sql(sqlx::Error::decode(error))
    }
}

impl Store {
    /// Opens a database that exists. Refuses a file that is not rigplan's, or is from a newer one.
    pub fn open(path: &Path) -> Result<Store> {
        std::fs::metadata(path).map_err(|error| files::failure("read", path, &error))?;
        Store::connect(path, false)
    }

    /// Opens a database as [`Store::open`] does, but makes an empty file if there is none.
    pub fn open_or_create(path: &Path) -> Result<Store> {
        Store::connect(path, true)
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Runs `work` on one consistent state of the database, and changes nothing.
    pub(crate) fn read<T>(&mut self, work: impl AsyncFnOnce(&mut SqliteConnection) -> Result<T, Failure>) -> Result<T> {
        self.block_on(async |db| {
            let mut transaction = db.begin().await?;
            if !is_current(&mut transaction).await? {
                // An older format is brought up to date for this reading only.
                transaction.rollback().await?;
                transaction = db.begin_with("BEGIN IMMEDIATE").await?;
                migrate(&mut transaction).await?;
            }
            let answer = work(&mut transaction).await?;
            transaction.rollback().await?;
            Ok(answer)
        })
    }

    /// Runs `work` as the only writer, and keeps all of its changes or none.
    pub(crate) fn write<T>(
        &mut self,
        work: impl AsyncFnOnce(&mut SqliteConnection) -> Result<T, Failure>,
    ) -> Result<T> {
        self.block_on(async |db| {
            // A deferred transaction that reads first fails at once, without waiting, when it meets another writer.
            let mut transaction = db.begin_with("BEGIN IMMEDIATE").await?;
            migrate(&mut transaction).await?;
            let answer = work(&mut transaction).await?;
            transaction.commit().await?;
            Ok(answer)
        })
    }

    fn connect(path: &Path, create: bool) -> Result<Store> {
        // SQLite takes a file of one byte for an empty one, and would overwrite it.
        if std::fs::metadata(path).is_ok_and(|file| file.len() == 1) {
            return Err(foreign().at(path.display()).into());
        }
        let runtime = runtime()?;
        // To SQLite, `:memory:` and `file:...` are not file names, unless a folder comes first.
        let options = SqliteConnectOptions::new().filename(Path::new(".").join(path));
        let options = options.create_if_missing(create).busy_timeout(PATIENCE);
        let connection = runtime.block_on(options.connect()).map_err(|error| explain(error.into(), path))?;
        let mut store = Store { path: path.to_owned(), runtime, connection: Some(connection) };
        store.block_on(async |db| is_current(&mut *db.begin().await?).await)?;
        Ok(store)
    }

    fn block_on<T>(&mut self, work: impl AsyncFnOnce(&mut SqliteConnection) -> Result<T, Failure>) -> Result<T> {
        let connection = self.connection.as_mut().expect("it is open until it is dropped");
        self.runtime.block_on(work(connection)).map_err(|failure| explain(failure, &self.path))
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // sqlx rolls back on a thread of its own. Waiting for it leaves no journal file behind.
        if let Some(connection) = self.connection.take() {
            let _ = self.runtime.block_on(connection.close());
        }
    }
}

/// What sqlx needs to run on this thread.
pub(crate) fn runtime() -> Result<Runtime> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    Ok(runtime.map_err(|error| Mistake::new(format_args!("cannot start the database driver: {error}")))?)
}

/// Whether the database needs no migration. Fails if it must not be touched.
async fn is_current(db: &mut SqliteConnection) -> Result<bool, Failure> {
    let identity = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                    FROM pragma_application_id, pragma_user_version";
    let format = match sqlx::query_as(identity).fetch_one(&mut *db).await? {
        (0, 0, 0_i64) => return Ok(false),
        (APPLICATION_ID, format, _) => format,
        _ => return Err(foreign().into()),
    };
    let known = MIGRATIONS.iter().map(|migration| migration.version).max();
    let applied = "SELECT max(version) FROM _sqlx_migrations";
    if format <= FORMAT {
        let applied: Option<i64> = sqlx::query_scalar(applied).fetch_one(db).await?;
        if applied <= known {
            return Ok(applied == known);
        }
    }
    Err(Mistake::new("a newer rigplan wrote this database").help("upgrade rigplan; the file is unchanged").into())
}

async fn migrate(db: &mut SqliteConnection) -> Result<(), Failure> {
    if !is_current(db).await? {
        MIGRATIONS.run_direct(None, db, false).await.map_err(sqlx::Error::from)?;
        let marks = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT}");
        sqlx::raw_sql(AssertSqlSafe(marks)).execute(db).await?;
    }
    Ok(())
}

fn foreign() -> Mistake {
    Mistake::new("this is not a rigplan database").help(
        "the file is unchanged; choose another path, or read another program's database through `[database]` in \
         rigplan.toml",
    )
}

/// Words a failure, and names the file in each mistake that has no place yet.
fn explain(failure: Failure, path: &Path) -> Error {
    let place = |mistake: Mistake| if mistake.place.is_empty() { mistake.at(path.display()) } else { mistake };
    let error = match failure {
        Failure::Other(Error::Input(mistakes)) => return Error::Input(mistakes.into_iter().map(place).collect()),
        Failure::Other(finding) => return finding,
        Failure::Sql(error) => error,
    };
    let inner = error.as_database_error();
    let cause = inner.map_or_else(|| error.to_string(), |inner| inner.message().to_owned());
    let mistake = Mistake::new(format_args!("cannot use the database: {cause}"));
    // The low byte is SQLite's primary result code: https://sqlite.org/rescode.html
    let code = inner.and_then(|inner| inner.code()?.parse::<u32>().ok()).map(|code| code & 0xff);
    Error::from(place(match code {
        Some(5) => mistake.help("another program is holding it; try again when that has ended"),
        Some(8 | 14) => mistake.help("check that its folder exists, and the permissions of both"),
        Some(11) => mistake.help("restore it from a backup"),
        Some(13) => mistake.help("free some space and try again"),
        Some(26) => foreign(),
        _ => mistake,
    }))
}
