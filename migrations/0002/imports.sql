-- Knowing files again ----------------------------------------------------------------------------

-- How a file was imported, which later corrections do not change: its absolute path, the day and,
-- if someone stated it, the time of its start, and the piano and player, who may have been removed
-- since. A file is not complete until its last take is stored. Of a sound recording, the kept file
-- is the transcription, and sound_sha256 is the hash of the sound.
ALTER TABLE imports ADD COLUMN location TEXT;
ALTER TABLE imports ADD COLUMN day TEXT;
ALTER TABLE imports ADD COLUMN started_us INTEGER;
ALTER TABLE imports ADD COLUMN piano_id INTEGER;
ALTER TABLE imports ADD COLUMN player_id INTEGER;
ALTER TABLE imports ADD COLUMN sound_sha256 BLOB;
ALTER TABLE imports ADD COLUMN is_complete INTEGER NOT NULL DEFAULT 1;
UPDATE imports SET (location, day, started_us, piano_id, player_id) = (
    SELECT imports.path, day, iif(has_time AND dated_by <> 'modification time', p.started_us, NULL),
           piano_id, player_id
    FROM performances p JOIN sessions s ON s.id = session_id
    WHERE import_id = imports.id ORDER BY part LIMIT 1
);
CREATE INDEX imports_by_location ON imports (location);
CREATE INDEX imports_by_day ON imports (day);
CREATE INDEX imports_by_sound ON imports (sound_sha256) WHERE sound_sha256 IS NOT NULL;

-- Every take now has a fingerprint, which names the latest reading of its file.
ALTER TABLE fingerprints ADD COLUMN import_id INTEGER REFERENCES imports;
ALTER TABLE fingerprints ADD COLUMN part INTEGER;
UPDATE fingerprints
SET (import_id, part) = (SELECT import_id, part FROM performances WHERE id = performance_id);
CREATE INDEX fingerprints_by_import ON fingerprints (import_id);

-- A diary keeps its id while its file is edited, renamed or exported anew. `selection` is
-- the JSON of the options that picked its rows.
CREATE TABLE diaries (
    id        INTEGER PRIMARY KEY,
    location  TEXT,
    selection TEXT NOT NULL
) STRICT;

-- A row as its diary last gave it. One with no performance was removed, and stays removed.
-- `identity` hashes its start, length, song and the player that it names. `line` is 0 once the
-- file no longer has the row. The piano and player are those that it was imported under.
CREATE TABLE diary_rows (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    diary_id       INTEGER NOT NULL REFERENCES diaries,
    performance_id INTEGER UNIQUE REFERENCES performances ON DELETE SET NULL,
    identity       BLOB NOT NULL CHECK (length(identity) = 32),
    note_sha256    BLOB CHECK (length(note_sha256) = 32),
    piano_name     TEXT,
    line           INTEGER NOT NULL,
    wall_clock_us  INTEGER NOT NULL,
    piano_id       INTEGER NOT NULL,
    player_id      INTEGER NOT NULL
) STRICT;
CREATE INDEX diary_rows_by_identity ON diary_rows (identity, diary_id);
CREATE INDEX diary_rows_by_diary ON diary_rows (diary_id);

-- Format 1 knew text files and diary rows only by hashes in `counted`, which are dear to look for.
ALTER TABLE settings ADD COLUMN has_format_1_past INTEGER NOT NULL DEFAULT 0;
UPDATE settings SET has_format_1_past = EXISTS (SELECT 1 FROM counted);
