CREATE TABLE builds (
    id       INTEGER PRIMARY KEY,
    name     TEXT NOT NULL UNIQUE,
    -- 0 if rigplan made the name up.
    named    INTEGER NOT NULL,
    -- Microseconds since 1970, UTC. Builds are ordered by this, then by id.
    at       INTEGER NOT NULL,
    -- A JSON array of the files that changed.
    changed  TEXT NOT NULL DEFAULT '[]',
    -- How many of each it has.
    attempts INTEGER NOT NULL DEFAULT 0,
    results  INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX builds_by_time ON builds (at, id, attempts, results);

CREATE TABLE tests (
    id           INTEGER PRIMARY KEY CHECK (id BETWEEN 0 AND 1073741823),
    -- class::name
    name         TEXT NOT NULL UNIQUE,
    -- How many bytes of the name are its class.
    class_length INTEGER NOT NULL
) STRICT;

CREATE TABLE runs (
    id            TEXT PRIMARY KEY,
    -- A JSON object: its machine and its values.
    configuration TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- What was recorded in one go for one run, or for none.
CREATE TABLE attempts (
    id      INTEGER PRIMARY KEY,
    build   INTEGER NOT NULL REFERENCES builds (id),
    run     TEXT,
    -- When the newest of its reports was written, in microseconds since 1970, if that is known.
    written INTEGER,
    -- The first 16 bytes of the SHA-256 of each report that was given, stored again or not.
    reports BLOB NOT NULL,
    -- Eight bytes a result, little-endian. First a 32-bit number: 4 times the test's id, plus 0 for skipped,
    -- 1 for passed, 2 for flaky or 3 for failed. Then its seconds as a 32-bit float, negative if unknown.
    results BLOB NOT NULL
) STRICT;

CREATE INDEX attempts_by_build ON attempts (build, run);
