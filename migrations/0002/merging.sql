-- Merging ----------------------------------------------------------------------------------------

-- Every change to a thing (a piano, player, song, service, goal, performance or session's note) gets
-- a random id, and merging copies these ids. Two logs' things are the same if they share one. `thing`
-- is the id in the table of its kind; if no such row exists, the thing was removed. The revision that
-- made a thing has its time negated, so that it ranks below every change and below earlier ones.
CREATE TABLE revisions (
    kind  TEXT NOT NULL,
    thing INTEGER NOT NULL,
    id    BLOB NOT NULL,
    at_us INTEGER NOT NULL,
    UNIQUE (kind, thing, id)
) STRICT;
CREATE INDEX revisions_by_id ON revisions (id);
INSERT INTO revisions (kind, thing, id, at_us)
SELECT 'piano', id, randomblob(16), -1 FROM pianos
UNION ALL SELECT 'player', id, randomblob(16), -1 FROM players
UNION ALL SELECT 'song', id, randomblob(16), -1 FROM songs
UNION ALL SELECT 'service', id, randomblob(16), -1 FROM services
UNION ALL SELECT 'performance', id, randomblob(16), -1 FROM performances
-- Copies of one log must agree on these, since notes are known by their revisions alone.
UNION ALL SELECT 'note', id, CAST(note AS BLOB), 0 FROM sessions WHERE note IS NOT NULL;

-- Format 1 had no revisions, so what came from it is known by how it stood there: its id and content
-- in that log, and its piano and player. `session` is the text that format 1 hashed into `counted`
-- for its session, so a log which holds that hash is a later state of the same log.
CREATE TABLE inherited (
    kind      TEXT NOT NULL,
    thing     INTEGER NOT NULL,
    former_id INTEGER NOT NULL,
    content   TEXT NOT NULL,
    session   TEXT,
    piano_id  INTEGER NOT NULL,
    player_id INTEGER,
    UNIQUE (kind, thing, former_id, content, piano_id, player_id)
) STRICT;
CREATE INDEX inherited_by_former_id ON inherited (former_id);
INSERT INTO inherited (kind, thing, former_id, content, session, piano_id, player_id)
WITH states AS MATERIALIZED (
    SELECT s.id, piano_id, player_id, format('session %d %s %d.%03d %s', s.id,
               iif(has_time, s.started_us / 1000, min(day)),
               (sum(playing_us + logged_us - overlap_us) + 500) / 1000000,
               (sum(playing_us + logged_us - overlap_us) + 500) / 1000 % 1000, folded) AS state
    FROM sessions s JOIN players ON players.id = player_id
    JOIN performances p ON session_id = s.id JOIN performance_totals ON performance_id = p.id
    GROUP BY s.id
)
SELECT 'performance', p.id, p.id,
       format('%d %d %d %s', p.started_us, iif(song_is_given OR import_id IS NULL, song_id, 0), times,
              iif(import_id IS NULL, length_us, hex(substr(sha256, 1, 8)))),
       state, states.piano_id, states.player_id
FROM states JOIN performances p ON session_id = states.id LEFT JOIN imports i ON i.id = import_id
UNION ALL
SELECT 'service', id, id, format('%d %d %d %s', at_us, low_key, high_key, work), NULL, piano_id, NULL
FROM services;

-- Set where `import --again` counted a recording that was known, which merging must keep apart too.
ALTER TABLE performances ADD COLUMN is_repeat INTEGER NOT NULL DEFAULT 0;

-- The files that have been merged whole, with the names that were given for their defaults.
CREATE TABLE merged_files (
    sha256 BLOB NOT NULL,
    names  TEXT NOT NULL,
    PRIMARY KEY (sha256, names)
) STRICT, WITHOUT ROWID;

-- The time up to which merged logs speak for a piano or a player. If that is only the time of a
-- file, sha256 is that file, and the time moves on when the same file is sent again.
CREATE TABLE coverage (
    kind     TEXT NOT NULL CHECK (kind IN ('piano', 'player')),
    thing    INTEGER NOT NULL,
    until_us INTEGER NOT NULL,
    offset_s INTEGER NOT NULL,
    sha256   BLOB,
    PRIMARY KEY (kind, thing)
) STRICT, WITHOUT ROWID;
