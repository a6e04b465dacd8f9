-- Undo -------------------------------------------------------------------------------------------

-- One command that can be taken back. `revised` lists its things as [kind, id].
CREATE TABLE undo_steps (
    id      INTEGER PRIMARY KEY,
    at_us   INTEGER NOT NULL,
    what    TEXT NOT NULL,
    revised TEXT NOT NULL DEFAULT '[]'
) STRICT;

-- Each row that a step changed, as JSON objects; NULL where the row did not exist.
CREATE TABLE undo_rows (
    step_id    INTEGER NOT NULL REFERENCES undo_steps ON DELETE CASCADE,
    table_name TEXT NOT NULL,
    key        TEXT NOT NULL,
    old        TEXT,
    new        TEXT,
    PRIMARY KEY (step_id, table_name, key)
) STRICT, WITHOUT ROWID;

-- The kept files, and with them the scores, that a step needs in order to be taken back.
CREATE TABLE undo_sources (
    sha256  BLOB NOT NULL,
    step_id INTEGER NOT NULL REFERENCES undo_steps ON DELETE CASCADE,
    PRIMARY KEY (sha256, step_id)
) STRICT, WITHOUT ROWID;
