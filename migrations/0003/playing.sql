-- Playing ----------------------------------------------------------------------------------------

-- A note belongs to performances, so that it travels and is erased with them. A session shows the
-- notes of its performances, each text once.
ALTER TABLE performances ADD COLUMN note TEXT;
UPDATE performances SET note = s.note FROM sessions s WHERE s.id = session_id AND s.note IS NOT NULL;
ALTER TABLE sessions DROP COLUMN note;

-- These find a player's sessions around a time, however many pianos there are.
CREATE INDEX sessions_by_player_and_end ON sessions (player_id, ended_us) WHERE has_time;
CREATE INDEX sessions_by_length ON sessions (ended_us - started_us) WHERE has_time;

-- The practice that is asked for from a day on, until a later row takes its place. A row with no
-- player is for everyone whose own row gives no minutes.
CREATE TABLE daily_goals (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    player_id   INTEGER REFERENCES players ON DELETE CASCADE,
    since       TEXT NOT NULL CHECK (since IS date(since)),
    minutes     INTEGER CHECK (minutes BETWEEN 1 AND 1440),
    days_a_week INTEGER CHECK (days_a_week BETWEEN 1 AND 7)
) STRICT;
CREATE INDEX daily_goals_by_player ON daily_goals (player_id, since);
-- Earlier formats did not date their goals, so those have always held.
INSERT INTO daily_goals (id, player_id, since, minutes, days_a_week)
SELECT id, id, '1900-01-01', daily_goal_minutes, days_a_week FROM players;
INSERT INTO daily_goals (since, minutes) SELECT '1900-01-01', daily_goal_minutes FROM settings;
DELETE FROM daily_goals WHERE minutes IS NULL AND days_a_week IS NULL;
ALTER TABLE players DROP COLUMN daily_goal_minutes;
ALTER TABLE players DROP COLUMN days_a_week;
ALTER TABLE settings DROP COLUMN daily_goal_minutes;

-- Knowing files again ----------------------------------------------------------------------------

-- Hashes of live takes and of the states of sessions, and of the text and rows of format 1.
ALTER TABLE counted RENAME TO known_hashes;

-- `left_out` is the number of presses at the start that were removed before the file grew.
-- Once a take is erased, `presses` is only a hash of them, hashed_presses is their number, and
-- file_name is a hash too. An erased import has no path, and a hash for its location.
CREATE TABLE new_fingerprints (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    performance_id INTEGER UNIQUE REFERENCES performances ON DELETE SET NULL,
    import_id      INTEGER REFERENCES imports,
    part           INTEGER,
    file_name      TEXT NOT NULL,
    transpose      INTEGER NOT NULL,
    left_out       INTEGER NOT NULL,
    whole_hash     INTEGER NOT NULL,
    whole_ms       INTEGER NOT NULL,
    opening_hash   INTEGER,
    opening_ms     INTEGER,
    hashed_presses INTEGER,
    presses        BLOB NOT NULL
) STRICT;
INSERT INTO new_fingerprints
SELECT f.id, performance_id, f.import_id, f.part, file_name, transpose, coalesce(first_note, 0),
       whole_hash, whole_ms, opening_hash, opening_ms, NULL, presses
FROM fingerprints f LEFT JOIN performances p ON p.id = performance_id;
DROP TABLE fingerprints;
ALTER TABLE new_fingerprints RENAME TO fingerprints;
CREATE INDEX fingerprints_by_whole ON fingerprints (whole_hash, whole_ms);
CREATE INDEX fingerprints_by_opening ON fingerprints (opening_hash, opening_ms);
CREATE INDEX fingerprints_by_name ON fingerprints (file_name);
CREATE INDEX fingerprints_by_import ON fingerprints (import_id);
