-- Merging ----------------------------------------------------------------------------------------

-- What this file was written as. The first change clears it, since someone then works in the file.
ALTER TABLE settings ADD COLUMN written_as TEXT CHECK (written_as IN ('backup', 'export'));

-- Every transaction adds a random token. Two files are states of one log if the tokens of one begin
-- with those of the other, so copies that go on separately become different logs.
CREATE TABLE lineage (seq INTEGER PRIMARY KEY, token INTEGER NOT NULL) STRICT;
INSERT INTO lineage (token) VALUES (random());

-- The logs that have been merged, each with its tokens as 8-byte big-endian numbers.
CREATE TABLE other_logs (id INTEGER PRIMARY KEY AUTOINCREMENT, lineage BLOB NOT NULL) STRICT;

-- An entity is a piano, player, song, goal, daily goal, service or performance, and `id` is its id in
-- the table of its kind. One that was made here has a random uid, and a version that rises with each
-- change. If its row is gone, this is its tombstone. Every piano and player has a uid of this log.
CREATE TABLE identities (
    kind    TEXT NOT NULL,
    id      INTEGER NOT NULL,
    uid     BLOB NOT NULL,
    version INTEGER NOT NULL CHECK (version BETWEEN 0 AND 1e15),
    PRIMARY KEY (kind, id, uid)
) STRICT, WITHOUT ROWID;
CREATE INDEX identities_by_uid ON identities (uid);

-- What another log has said of an entity. The source is the receipt that brought it, and the others
-- are aliases. `state` is the JSON of its fields as they came, against which later changes on both
-- sides are told. is_direct says that the log had made it and did not pass it on. For a piano or a
-- player, `token` is from the lineage of the log that the uid is of. Log 0 is an unknown one.
CREATE TABLE receipts (
    kind       TEXT NOT NULL,
    id         INTEGER NOT NULL,
    uid        BLOB NOT NULL,
    log_id     INTEGER NOT NULL,
    version    INTEGER NOT NULL DEFAULT 0 CHECK (version BETWEEN 0 AND 1e15),
    is_source  INTEGER NOT NULL DEFAULT 0,
    is_direct  INTEGER NOT NULL DEFAULT 0,
    is_removed INTEGER NOT NULL DEFAULT 0,
    token      INTEGER,
    state      TEXT CHECK (state IS NULL OR json_type(state) = 'object'),
    PRIMARY KEY (kind, id, uid, log_id)
) STRICT;
CREATE INDEX receipts_by_uid ON receipts (uid);

-- Format 2 did not record where an entity was made. Taking it as made here loses nothing, since no
-- merge then changes it. Its uids are the revisions that made it.
INSERT INTO identities (kind, id, uid, version)
SELECT kind, thing, id, edits FROM (
    SELECT *, sum(at_us > 0) OVER (PARTITION BY kind, thing) AS edits,
           row_number() OVER (PARTITION BY kind, thing ORDER BY at_us) AS place
    FROM revisions WHERE kind IN ('song', 'goal', 'service', 'performance')
) WHERE at_us <= 0 OR place = 1;
INSERT INTO identities (kind, id, uid, version)
SELECT 'piano', id, randomblob(16), 0 FROM pianos
UNION ALL SELECT 'player', id, randomblob(16), 0 FROM players
UNION ALL SELECT 'daily goal', id, randomblob(16), 0 FROM daily_goals;
-- A log that is being created has never been merged anywhere.
INSERT INTO receipts (kind, id, uid, log_id)
SELECT kind, thing, id, 0 FROM revisions
WHERE kind IN ('piano', 'player') AND at_us <= 0 AND (SELECT user_version FROM pragma_user_version) > 0;
DROP TABLE revisions;

-- The merges of format 2 brought a diary's entries without their rows. The typed-in entries up to this
-- id may be such.
ALTER TABLE settings ADD COLUMN last_format_2_merged INTEGER NOT NULL DEFAULT 0;
UPDATE settings SET last_format_2_merged = (SELECT coalesce(max(id), 0) FROM performances)
WHERE EXISTS (SELECT 1 FROM merged_files) OR EXISTS (SELECT 1 FROM coverage);
DELETE FROM merged_files;

-- The spans of time that merged logs cover for a piano or a player. If the end is only the time of
-- a file, sha256 is that file, and the end moves on when the same file is sent again.
CREATE TABLE new_coverage (
    kind      TEXT NOT NULL CHECK (kind IN ('piano', 'player')),
    id        INTEGER NOT NULL,
    log_id    INTEGER NOT NULL,
    first_day TEXT NOT NULL CHECK (first_day IS date(first_day)),
    until_us  INTEGER NOT NULL,
    offset_s  INTEGER NOT NULL,
    sha256    BLOB,
    PRIMARY KEY (kind, id, log_id, first_day)
) STRICT, WITHOUT ROWID;
INSERT INTO new_coverage SELECT kind, thing, 0, '1900-01-01', until_us, offset_s, sha256 FROM coverage;
DROP TABLE coverage;
ALTER TABLE new_coverage RENAME TO coverage;
