PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE pianos (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    name             TEXT NOT NULL,
    folded           TEXT NOT NULL UNIQUE,
    low_key          INTEGER NOT NULL CHECK (low_key >= 0),
    high_key         INTEGER NOT NULL CHECK (high_key BETWEEN low_key AND 127),
    service_interval INTEGER CHECK (service_interval > 0)
) STRICT;
INSERT INTO pianos VALUES(1,'default','default',21,108,NULL);
CREATE TABLE players (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    name         TEXT NOT NULL,
    folded       TEXT NOT NULL UNIQUE,
    hand_span_mm INTEGER NOT NULL CHECK (hand_span_mm > 0)
) STRICT;
INSERT INTO players VALUES(1,'default','default',210);
INSERT INTO players VALUES(2,'Pupil','pupil',210);
CREATE TABLE settings (
    id                 INTEGER PRIMARY KEY CHECK (id = 1),
    piano_id           INTEGER NOT NULL REFERENCES pianos,
    player_id          INTEGER NOT NULL REFERENCES players,
    daily_goal_minutes INTEGER CHECK (daily_goal_minutes BETWEEN 1 AND 1440),
    day_ends_at        INTEGER NOT NULL CHECK (day_ends_at BETWEEN 0 AND 12),
    note_names         TEXT NOT NULL CHECK (note_names IN ('letters', 'solfege')),
    units              TEXT NOT NULL CHECK (units IN ('metric', 'imperial'))
) STRICT;
INSERT INTO settings VALUES(1,1,1,NULL,0,'letters','metric');
CREATE TABLE sources (
    sha256 BLOB NOT NULL PRIMARY KEY CHECK (length(sha256) = 32),
    size   INTEGER NOT NULL CHECK (size >= 0),
    zlib   BLOB NOT NULL
) STRICT;
CREATE TABLE imports (
    id      INTEGER PRIMARY KEY,
    path    TEXT NOT NULL,
    sha256  BLOB NOT NULL CHECK (length(sha256) = 32),
    format  TEXT NOT NULL,
    options TEXT NOT NULL CHECK (json_valid(options)),
    parts   INTEGER NOT NULL CHECK (parts >= 0),
    span_us INTEGER NOT NULL CHECK (span_us >= 0)
) STRICT;
CREATE TABLE counted (identity BLOB NOT NULL PRIMARY KEY) STRICT, WITHOUT ROWID;
INSERT INTO counted VALUES(X'03a1ba873ffef734cd4919ad84a26209398f9af5b2a5df61e76f23ff729a0d91');
INSERT INTO counted VALUES(X'2d9f8f230f641d9f308918e13ac4638340ea6b707dea345b5c28643d1da549fb');
INSERT INTO counted VALUES(X'3b814bb18a74d6f67aa2a1265f90f730d4b98c36cecc89a66014dc00a196c97a');
INSERT INTO counted VALUES(X'3edaca26cd77f255030a5a99410a8c3cb8a6b0705801a454abd95dd623091560');
INSERT INTO counted VALUES(X'4b149b9063e49751af0435496b266d893a0db889d3dfedd96e7466a99066fb3a');
INSERT INTO counted VALUES(X'514fe2342bd5c4b2d56497108c8deb6a1b6bdfe59ad3dc1708d33a0702298ddc');
INSERT INTO counted VALUES(X'52b82075099b53fc1e6751c2167ac9675499039850d46d0950eb11b1509710f7');
INSERT INTO counted VALUES(X'77125ec7511359438675f46f49b1acb9808d6d44553f943bbd54ca7ad68dae13');
INSERT INTO counted VALUES(X'81234a3d9a4ca1d701511b4da5aa49c39c55f05d52ddca8a17f8e89327da77d6');
INSERT INTO counted VALUES(X'a083ed1577b44ab99604b349294294fbfcc3319ddd4e7138b2e3e568073d35ca');
INSERT INTO counted VALUES(X'd3f53b41a0f7b3482be216a90e50849be88d2aa5fd176848e095b39d07ad3422');
INSERT INTO counted VALUES(X'fe3d3ce6f8deb0343741b4ddc2ad517453bc17a7d34fd99a15294242b6da3a99');
CREATE TABLE fingerprints (
    id             INTEGER PRIMARY KEY,
    performance_id INTEGER UNIQUE REFERENCES performances ON DELETE SET NULL,
    file_name      TEXT NOT NULL,
    transpose      INTEGER NOT NULL,
    whole_hash     INTEGER NOT NULL,
    whole_ms       INTEGER NOT NULL,
    opening_hash   INTEGER,
    opening_ms     INTEGER,
    presses        BLOB NOT NULL
) STRICT;
CREATE TABLE scores (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    sha256    BLOB NOT NULL REFERENCES sources,
    format    TEXT NOT NULL,
    options   TEXT NOT NULL CHECK (json_valid(options)),
    part      INTEGER NOT NULL CHECK (part >= 0),
    length_us INTEGER NOT NULL CHECK (length_us >= 0)
) STRICT;
CREATE TABLE score_bars (
    score_id INTEGER NOT NULL REFERENCES scores ON DELETE CASCADE,
    seq      INTEGER NOT NULL,
    written  INTEGER NOT NULL CHECK (written >= 0),
    label    TEXT NOT NULL,
    start    INTEGER NOT NULL,
    length   INTEGER NOT NULL,
    metre    TEXT NOT NULL,
    PRIMARY KEY (score_id, seq)
) STRICT, WITHOUT ROWID;
CREATE TABLE score_notes (
    score_id   INTEGER NOT NULL REFERENCES scores ON DELETE CASCADE,
    seq        INTEGER NOT NULL,
    onset_us   INTEGER NOT NULL,
    length_us  INTEGER NOT NULL CHECK (length_us >= 0),
    key        INTEGER NOT NULL CHECK (key BETWEEN 0 AND 127),
    hand       TEXT CHECK (hand IN ('left', 'right')),
    finger     INTEGER CHECK (finger BETWEEN 1 AND 10),
    strike     INTEGER,
    start      INTEGER NOT NULL,
    bar_seq    INTEGER NOT NULL,
    grace      INTEGER NOT NULL CHECK (grace IN (0, 1)),
    ornamented INTEGER NOT NULL CHECK (ornamented IN (0, 1)),
    PRIMARY KEY (score_id, seq)
) STRICT, WITHOUT ROWID;
CREATE TABLE score_templates (
    score_id INTEGER PRIMARY KEY REFERENCES scores ON DELETE CASCADE,
    template BLOB NOT NULL
) STRICT;
CREATE TABLE renditions (
    id               INTEGER PRIMARY KEY,
    score_id         INTEGER NOT NULL REFERENCES scores,
    hand_span_mm     INTEGER NOT NULL,
    analysis_version INTEGER NOT NULL,
    fingering        TEXT NOT NULL CHECK (json_valid(fingering)),
    UNIQUE (score_id, hand_span_mm, analysis_version)
) STRICT;
CREATE TABLE songs (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    title    TEXT NOT NULL,
    folded   TEXT NOT NULL UNIQUE,
    composer TEXT,
    score_id INTEGER UNIQUE REFERENCES scores
) STRICT;
CREATE TABLE sessions (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    piano_id   INTEGER NOT NULL REFERENCES pianos,
    player_id  INTEGER NOT NULL REFERENCES players,
    has_time   INTEGER NOT NULL CHECK (has_time IN (0, 1)),
    started_us INTEGER NOT NULL,
    ended_us   INTEGER NOT NULL CHECK (ended_us >= started_us),
    note       TEXT
) STRICT;
INSERT INTO sessions VALUES(1,1,2,0,1772668800000000,1772671200000000,NULL);
INSERT INTO sessions VALUES(2,1,2,0,1772841600000000,1772842500000000,NULL);
INSERT INTO sessions VALUES(3,1,1,0,1772496000000000,1772497500000000,NULL);
INSERT INTO sessions VALUES(4,1,1,0,1772841600000000,1772842500000000,NULL);
CREATE TABLE performances (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id       INTEGER NOT NULL REFERENCES sessions,
    started_us       INTEGER NOT NULL,
    offset_s         INTEGER NOT NULL CHECK (abs(offset_s) < 86400),
    day              TEXT NOT NULL CHECK (day IS date(day)),
    dated_by         TEXT NOT NULL,
    length_us        INTEGER NOT NULL CHECK (length_us >= 0),
    song_id          INTEGER REFERENCES songs,
    song_is_given    INTEGER NOT NULL DEFAULT 0 CHECK (song_is_given IN (0, 1)),
    import_id        INTEGER REFERENCES imports,
    part             INTEGER CHECK (part >= 0),
    first_note       INTEGER CHECK (first_note >= 0),
    pedal_presses    TEXT,
    analysis_version INTEGER,
    times            INTEGER CHECK (times >= 0),
    rendition_id     INTEGER REFERENCES renditions,
    former_song      TEXT,
    CHECK ((import_id IS NULL) <> (times IS NULL))
) STRICT;
INSERT INTO performances VALUES(1,1,1772668800000000,0,'2026-03-05','given',2400000000,NULL,0,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO performances VALUES(2,2,1772841600000000,0,'2026-03-07','given',900000000,NULL,0,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO performances VALUES(3,3,1772496000000000,0,'2026-03-03','given',1500000000,NULL,0,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO performances VALUES(4,4,1772841600000000,0,'2026-03-07','given',900000000,NULL,0,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
CREATE TABLE notes (
    performance_id INTEGER NOT NULL REFERENCES performances ON DELETE CASCADE
                   DEFERRABLE INITIALLY DEFERRED,
    seq            INTEGER NOT NULL,
    onset_us       INTEGER NOT NULL,
    length_us      INTEGER NOT NULL CHECK (length_us >= 0),
    key            INTEGER NOT NULL CHECK (key BETWEEN 0 AND 127),
    velocity       INTEGER CHECK (velocity BETWEEN 1 AND 127),
    bounces        INTEGER NOT NULL,
    finger         INTEGER NOT NULL CHECK (finger BETWEEN 1 AND 10),
    finger_written INTEGER NOT NULL,
    strike         INTEGER NOT NULL,
    bar            INTEGER,
    in_score       INTEGER,
    PRIMARY KEY (performance_id, seq)
) STRICT, WITHOUT ROWID;
CREATE TABLE passages (
    performance_id INTEGER NOT NULL REFERENCES performances ON DELETE CASCADE,
    first_note     INTEGER NOT NULL CHECK (first_note >= 0),
    end_note       INTEGER NOT NULL CHECK (end_note >= first_note),
    song_id        INTEGER NOT NULL REFERENCES songs,
    score_id       INTEGER REFERENCES scores,
    pedal_presses  TEXT NOT NULL,
    PRIMARY KEY (performance_id, first_note)
) STRICT, WITHOUT ROWID;
CREATE TABLE bar_tallies (
    performance_id INTEGER NOT NULL REFERENCES performances ON DELETE CASCADE,
    song_id        INTEGER NOT NULL REFERENCES songs,
    score_id       INTEGER NOT NULL REFERENCES scores,
    bars           TEXT NOT NULL,
    PRIMARY KEY (performance_id, song_id)
) STRICT;
CREATE TABLE quantisations (
    performance_id   INTEGER PRIMARY KEY REFERENCES performances ON DELETE CASCADE,
    beats            TEXT NOT NULL,
    grid             TEXT,
    bpm_hint         REAL,
    metre_hint       TEXT,
    analysis_version INTEGER NOT NULL
) STRICT;
CREATE TABLE quantised_notes (
    performance_id INTEGER NOT NULL REFERENCES quantisations ON DELETE CASCADE,
    seq            INTEGER NOT NULL,
    start          INTEGER NOT NULL,
    length         INTEGER NOT NULL CHECK (length > 0),
    PRIMARY KEY (performance_id, seq)
) STRICT, WITHOUT ROWID;
CREATE TABLE beats (
    performance_id INTEGER NOT NULL REFERENCES quantisations ON DELETE CASCADE,
    seq            INTEGER NOT NULL,
    time_us        INTEGER NOT NULL,
    position       INTEGER NOT NULL,
    bar            INTEGER NOT NULL,
    beat           INTEGER NOT NULL CHECK (beat >= 1),
    metre          TEXT,
    PRIMARY KEY (performance_id, seq)
) STRICT, WITHOUT ROWID;
CREATE TABLE performance_totals (
    performance_id INTEGER NOT NULL REFERENCES performances ON DELETE CASCADE,
    song_id INTEGER REFERENCES songs,
    playing_us INTEGER NOT NULL, logged_us INTEGER NOT NULL, overlap_us INTEGER NOT NULL,
    presses INTEGER NOT NULL, estimated INTEGER NOT NULL,
    travel INTEGER NOT NULL, timed_travel INTEGER NOT NULL,
    finger_presses TEXT NOT NULL, finger_estimated TEXT NOT NULL, finger_travel TEXT NOT NULL,
    pedal_presses TEXT NOT NULL, key_presses TEXT NOT NULL,
    soft_presses TEXT NOT NULL, medium_presses TEXT NOT NULL, loud_presses TEXT NOT NULL,
    velocity_sums TEXT NOT NULL, double_strikes TEXT NOT NULL
) STRICT;
INSERT INTO performance_totals VALUES(1,NULL,0,2400000000,0,0,0,0,0,'[]','[]','[]','[]','[]','[]','[]','[]','[]','[]');
INSERT INTO performance_totals VALUES(2,NULL,0,900000000,0,0,0,0,0,'[]','[]','[]','[]','[]','[]','[]','[]','[]','[]');
INSERT INTO performance_totals VALUES(3,NULL,0,1500000000,0,0,0,0,0,'[]','[]','[]','[]','[]','[]','[]','[]','[]','[]');
INSERT INTO performance_totals VALUES(4,NULL,0,900000000,0,0,0,0,0,'[]','[]','[]','[]','[]','[]','[]','[]','[]','[]');
CREATE TABLE day_totals (
    day TEXT NOT NULL,
    piano_id INTEGER NOT NULL REFERENCES pianos ON DELETE CASCADE,
    player_id INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    playing_us INTEGER NOT NULL, logged_us INTEGER NOT NULL, overlap_us INTEGER NOT NULL,
    presses INTEGER NOT NULL, estimated INTEGER NOT NULL,
    travel INTEGER NOT NULL, timed_travel INTEGER NOT NULL,
    finger_presses TEXT NOT NULL, finger_estimated TEXT NOT NULL, finger_travel TEXT NOT NULL,
    pedal_presses TEXT NOT NULL, key_presses TEXT NOT NULL,
    soft_presses TEXT NOT NULL, medium_presses TEXT NOT NULL, loud_presses TEXT NOT NULL,
    velocity_sums TEXT NOT NULL, double_strikes TEXT NOT NULL,
    PRIMARY KEY (day, piano_id, player_id)
) STRICT;
INSERT INTO day_totals VALUES('2026-03-05',1,2,0,2400000000,0,0,0,0,0,'[]','[]','[]','[]','[]','[]','[]','[]','[]','[]');
INSERT INTO day_totals VALUES('2026-03-07',1,2,0,900000000,0,0,0,0,0,'[]','[]','[]','[]','[]','[]','[]','[]','[]','[]');
INSERT INTO day_totals VALUES('2026-03-03',1,1,0,1500000000,0,0,0,0,0,'[]','[]','[]','[]','[]','[]','[]','[]','[]','[]');
INSERT INTO day_totals VALUES('2026-03-07',1,1,0,900000000,0,0,0,0,0,'[]','[]','[]','[]','[]','[]','[]','[]','[]','[]');
CREATE TABLE lifetime_totals (
    piano_id INTEGER NOT NULL REFERENCES pianos ON DELETE CASCADE,
    player_id INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    playing_us INTEGER NOT NULL, logged_us INTEGER NOT NULL, overlap_us INTEGER NOT NULL,
    presses INTEGER NOT NULL, estimated INTEGER NOT NULL,
    travel INTEGER NOT NULL, timed_travel INTEGER NOT NULL,
    finger_presses TEXT NOT NULL, finger_estimated TEXT NOT NULL, finger_travel TEXT NOT NULL,
    pedal_presses TEXT NOT NULL, key_presses TEXT NOT NULL,
    soft_presses TEXT NOT NULL, medium_presses TEXT NOT NULL, loud_presses TEXT NOT NULL,
    velocity_sums TEXT NOT NULL, double_strikes TEXT NOT NULL,
    PRIMARY KEY (piano_id, player_id)
) STRICT;
INSERT INTO lifetime_totals VALUES(1,2,0,3300000000,0,0,0,0,0,'[]','[]','[]','[]','[]','[]','[]','[]','[]','[]');
INSERT INTO lifetime_totals VALUES(1,1,0,2400000000,0,0,0,0,0,'[]','[]','[]','[]','[]','[]','[]','[]','[]','[]');
CREATE TABLE services (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    piano_id       INTEGER NOT NULL REFERENCES pianos ON DELETE CASCADE,
    at_us          INTEGER NOT NULL,
    offset_s       INTEGER NOT NULL CHECK (abs(offset_s) < 86400),
    has_time       INTEGER NOT NULL CHECK (has_time IN (0, 1)),
    day            TEXT NOT NULL CHECK (day IS date(day)),
    work           TEXT NOT NULL,
    low_key        INTEGER CHECK (low_key >= 0),
    high_key       INTEGER CHECK (high_key BETWEEN low_key AND 127),
    presses_before TEXT NOT NULL,
    CHECK ((low_key IS NULL) = (high_key IS NULL))
) STRICT;
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('pianos',1);
INSERT INTO sqlite_sequence VALUES('players',2);
INSERT INTO sqlite_sequence VALUES('sessions',4);
INSERT INTO sqlite_sequence VALUES('performances',4);
CREATE INDEX imports_by_content ON imports (sha256);
CREATE INDEX fingerprints_by_whole ON fingerprints (whole_hash, whole_ms);
CREATE INDEX fingerprints_by_opening ON fingerprints (opening_hash, opening_ms);
CREATE INDEX fingerprints_by_name ON fingerprints (file_name);
CREATE INDEX scores_by_source ON scores (sha256);
CREATE INDEX score_bars_by_written ON score_bars (score_id, written, label);
CREATE INDEX sessions_by_end ON sessions (piano_id, ended_us);
CREATE INDEX performances_by_day ON performances (day, started_us);
CREATE INDEX performances_by_session ON performances (session_id, started_us);
CREATE INDEX performances_by_song ON performances (song_id) WHERE song_id IS NOT NULL;
CREATE INDEX performances_by_import ON performances (import_id) WHERE import_id IS NOT NULL;
CREATE INDEX performances_by_rendition ON performances (rendition_id) WHERE rendition_id IS NOT NULL;
CREATE INDEX passages_by_song ON passages (song_id);
CREATE INDEX passages_by_score ON passages (score_id);
CREATE INDEX bar_tallies_by_song ON bar_tallies (song_id, performance_id);
CREATE INDEX bar_tallies_by_score ON bar_tallies (score_id);
CREATE INDEX performance_totals_by_performance ON performance_totals (
    performance_id, song_id,
    playing_us, logged_us, overlap_us, presses, estimated, travel, timed_travel
);
CREATE INDEX performance_totals_by_song ON performance_totals (song_id, performance_id);
CREATE INDEX services_by_day ON services (piano_id, day);
CREATE VIEW wear AS
SELECT pianos.name AS piano, counts.key AS key, sum(counts.value) AS presses
FROM lifetime_totals
JOIN pianos ON pianos.id = piano_id
JOIN json_each(key_presses) AS counts
WHERE counts.value > 0
GROUP BY pianos.id, counts.key;
CREATE VIEW travel AS
SELECT players.name AS player, counts.key + 1 AS number,
       iif(counts.key < 5, 'left', 'right') AS hand,
       iif(counts.key < 5, 5 - counts.key, counts.key - 4) AS finger,
       sum(coalesce(json_extract(finger_presses, '$[' || counts.key || ']'), 0)) AS presses,
       sum(coalesce(json_extract(finger_travel, '$[' || counts.key || ']'), 0)) / 24.0 AS inches
FROM lifetime_totals
JOIN players ON players.id = player_id
JOIN json_each('[0,0,0,0,0,0,0,0,0,0]') AS counts
GROUP BY players.id, counts.key;
CREATE VIEW practice AS
SELECT day, pianos.name AS piano, players.name AS player,
       playing_us / 1e6 AS playing_s, logged_us / 1e6 AS logged_s,
       (playing_us + logged_us - overlap_us) / 1e6 AS practice_s, presses, travel / 24.0 AS inches
FROM day_totals
JOIN pianos ON pianos.id = piano_id
JOIN players ON players.id = player_id;
CREATE VIEW song_practice AS
SELECT songs.title AS song, day, performance_id AS performance, session_id AS session,
       (playing_us + logged_us - overlap_us) / 1e6 AS practice_s, presses, travel / 24.0 AS inches
FROM performance_totals
JOIN songs ON songs.id = performance_totals.song_id
JOIN performances ON performances.id = performance_id;
CREATE VIEW played_notes AS
SELECT notes.performance_id AS performance, seq, onset_us / 1e6 AS onset_s,
       (onset_us + length_us) / 1e6 AS release_s, key, velocity,
       iif(finger <= 5, 'left', 'right') AS hand, iif(finger <= 5, 6 - finger, finger - 5) AS finger,
       iif(finger_written, 'written', 'estimated') AS finger_source, songs.title AS song,
       (SELECT label FROM score_bars WHERE score_id = passages.score_id AND written = bar) AS bar,
       in_score
FROM notes
LEFT JOIN passages ON passages.performance_id = notes.performance_id
                  AND seq >= first_note AND seq < end_note
LEFT JOIN songs ON songs.id = passages.song_id;
COMMIT;
PRAGMA application_id = 1347308615;
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
