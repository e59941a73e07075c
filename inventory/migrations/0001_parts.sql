CREATE TABLE kinds (
    name    TEXT PRIMARY KEY,
    -- A JSON array: its attribute and accepts_* columns, in order.
    columns TEXT NOT NULL
) STRICT;

CREATE TABLE parts (
    id           TEXT PRIMARY KEY COLLATE NOCASE,
    kind         TEXT NOT NULL REFERENCES kinds (name),
    model        TEXT NOT NULL,
    location     TEXT NOT NULL,
    notes        TEXT NOT NULL,
    quantity     INTEGER NOT NULL CHECK (quantity >= 0),
    status       TEXT NOT NULL CHECK (status IN ('available', 'failed', 'reserved', 'retired')),
    built_into   TEXT NOT NULL,
    installed_in TEXT NOT NULL,
    -- A JSON array of part ids.
    seen_with    TEXT NOT NULL,
    -- A JSON object: its cells that are not blank, by column.
    columns      TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The text of rules.txt, if the lab has one.
CREATE TABLE rules (
    only INTEGER PRIMARY KEY CHECK (only = 1),
    text TEXT NOT NULL
) STRICT;
