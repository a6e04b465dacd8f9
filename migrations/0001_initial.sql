-- Columns ending in _us are microseconds; an instant counts them from the Unix epoch, in UTC, and
-- offset_s is the local offset at that place and time. Keys are MIDI numbers. Fingers run from 1,
-- the left little finger, to 10. Travel is in 1/24 inch, written time in 1/10080 quarter note.
-- A `folded` name has no case or accents. AUTOINCREMENT keeps an id from ever being used again.

CREATE TABLE pianos (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    name             TEXT NOT NULL,
    folded           TEXT NOT NULL UNIQUE,
    low_key          INTEGER NOT NULL CHECK (low_key >= 0),
    high_key         INTEGER NOT NULL CHECK (high_key BETWEEN low_key AND 127),
    service_interval INTEGER CHECK (service_interval > 0)
) STRICT;

CREATE TABLE players (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    name         TEXT NOT NULL,
    folded       TEXT NOT NULL UNIQUE,
    hand_span_mm INTEGER NOT NULL CHECK (hand_span_mm > 0)
) STRICT;

CREATE TABLE settings (
    id                 INTEGER PRIMARY KEY CHECK (id = 1),
    piano_id           INTEGER NOT NULL REFERENCES pianos,
    player_id          INTEGER NOT NULL REFERENCES players,
    daily_goal_minutes INTEGER CHECK (daily_goal_minutes BETWEEN 1 AND 1440),
    day_ends_at        INTEGER NOT NULL CHECK (day_ends_at BETWEEN 0 AND 12),
    note_names         TEXT NOT NULL CHECK (note_names IN ('letters', 'solfege')),
    units              TEXT NOT NULL CHECK (units IN ('metric', 'imperial'))
) STRICT;

INSERT INTO pianos VALUES (1, 'default', 'default', 21, 108, NULL);
INSERT INTO players VALUES (1, 'default', 'default', 210);
INSERT INTO settings VALUES (1, 1, 1, NULL, 0, 'letters', 'metric');

-- Files ------------------------------------------------------------------------------------------

-- The exact bytes of a file, zlib-compressed, for as long as a performance or score is made of it.
CREATE TABLE sources (
    sha256 BLOB NOT NULL PRIMARY KEY CHECK (length(sha256) = 32),
    size   INTEGER NOT NULL CHECK (size >= 0),
    zlib   BLOB NOT NULL
) STRICT;

-- One reading of one file. The row outlives its performances, so that the file is known again.
CREATE TABLE imports (
    id      INTEGER PRIMARY KEY,
    path    TEXT NOT NULL,
    sha256  BLOB NOT NULL CHECK (length(sha256) = 32),
    format  TEXT NOT NULL,
    options TEXT NOT NULL CHECK (json_valid(options)),
    parts   INTEGER NOT NULL CHECK (parts >= 0),
    span_us INTEGER NOT NULL CHECK (span_us >= 0)
) STRICT;
CREATE INDEX imports_by_content ON imports (sha256);

-- Hashes of the text files, diary rows, live takes and states of sessions that have been counted,
-- removed or not.
CREATE TABLE counted (identity BLOB NOT NULL PRIMARY KEY) STRICT, WITHOUT ROWID;

-- What a MIDI recording is known by. One with no performance was removed, and stays removed.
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
CREATE INDEX fingerprints_by_whole ON fingerprints (whole_hash, whole_ms);
CREATE INDEX fingerprints_by_opening ON fingerprints (opening_hash, opening_ms);
CREATE INDEX fingerprints_by_name ON fingerprints (file_name);

-- Repertoire -------------------------------------------------------------------------------------

-- One version of a song's notes. It never changes, and stays while anything refers to it.
CREATE TABLE scores (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    sha256    BLOB NOT NULL REFERENCES sources,
    format    TEXT NOT NULL,
    options   TEXT NOT NULL CHECK (json_valid(options)),
    part      INTEGER NOT NULL CHECK (part >= 0),
    length_us INTEGER NOT NULL CHECK (length_us >= 0)
) STRICT;
CREATE INDEX scores_by_source ON scores (sha256);

-- In playing order, repeats unfolded; `written` says which bar of the page it is.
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
CREATE INDEX score_bars_by_written ON score_bars (score_id, written, label);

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

-- A cache of the score in the form that recognition loads; it may be deleted at any time.
CREATE TABLE score_templates (
    score_id INTEGER PRIMARY KEY REFERENCES scores ON DELETE CASCADE,
    template BLOB NOT NULL
) STRICT;

-- A score as one size of hand plays it: [finger, written (1) or estimated (0), strike] per note.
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

-- Playing ----------------------------------------------------------------------------------------

-- Without a time, an entry starts at local midnight and its session never joins another.
CREATE TABLE sessions (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    piano_id   INTEGER NOT NULL REFERENCES pianos,
    player_id  INTEGER NOT NULL REFERENCES players,
    has_time   INTEGER NOT NULL CHECK (has_time IN (0, 1)),
    started_us INTEGER NOT NULL,
    ended_us   INTEGER NOT NULL CHECK (ended_us >= started_us),
    note       TEXT
) STRICT;
CREATE INDEX sessions_by_end ON sessions (piano_id, ended_us);

-- Recorded (it has an import and notes) or logged (it has `times`, and length_us is the typed-in
-- time). song_id is the song that was logged, given, or recognised in most of the notes.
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
CREATE INDEX performances_by_day ON performances (day, started_us);
CREATE INDEX performances_by_session ON performances (session_id, started_us);
CREATE INDEX performances_by_song ON performances (song_id) WHERE song_id IS NOT NULL;
CREATE INDEX performances_by_import ON performances (import_id) WHERE import_id IS NOT NULL;
CREATE INDEX performances_by_rendition ON performances (rendition_id) WHERE rendition_id IS NOT NULL;

-- Onsets count from the first press. Notes of one hand with one `strike` were struck together.
-- `bar` is score_bars.written, in the score of the passage that the note is in.
-- The reference is deferred because SQLite then needs no journal for each insert.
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

-- The notes from first_note up to but not including end_note are of one song.
CREATE TABLE passages (
    performance_id INTEGER NOT NULL REFERENCES performances ON DELETE CASCADE,
    first_note     INTEGER NOT NULL CHECK (first_note >= 0),
    end_note       INTEGER NOT NULL CHECK (end_note >= first_note),
    song_id        INTEGER NOT NULL REFERENCES songs,
    score_id       INTEGER REFERENCES scores,
    pedal_presses  TEXT NOT NULL,
    PRIMARY KEY (performance_id, first_note)
) STRICT, WITHOUT ROWID;
CREATE INDEX passages_by_song ON passages (song_id);
CREATE INDEX passages_by_score ON passages (score_id);

-- Per bar attempted: [written bar, plays, notes, slips, missed, written time, elapsed_us].
CREATE TABLE bar_tallies (
    performance_id INTEGER NOT NULL REFERENCES performances ON DELETE CASCADE,
    song_id        INTEGER NOT NULL REFERENCES songs,
    score_id       INTEGER NOT NULL REFERENCES scores,
    bars           TEXT NOT NULL,
    PRIMARY KEY (performance_id, song_id)
) STRICT;
CREATE INDEX bar_tallies_by_song ON bar_tallies (song_id, performance_id);
CREATE INDEX bar_tallies_by_score ON bar_tallies (score_id);

-- The latest quantisation of a performance, with the options that would repeat it.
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

-- Totals -----------------------------------------------------------------------------------------
-- Three levels with the same columns, all of which `check --repair` can rebuild. The TEXT columns
-- are JSON arrays of counts, without trailing zeros, indexed by finger - 1, by pedal (sustain,
-- sostenuto, soft) or by key. Loudness bands are velocity 1-49, 50-84 and 85-127.

-- One row per song in a performance, and one for what is of no song.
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
-- It holds the sums too, so that reports on time need not read the wide rows.
CREATE INDEX performance_totals_by_performance ON performance_totals (
    performance_id, song_id,
    playing_us, logged_us, overlap_us, presses, estimated, travel, timed_travel
);
CREATE INDEX performance_totals_by_song ON performance_totals (song_id, performance_id);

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

-- No keys means the whole piano. presses_before is a total like those above: the piano's presses
-- per key on the days before `day`.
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
CREATE INDEX services_by_day ON services (piano_id, day);

-- Views for queries, in names, seconds and inches ------------------------------------------------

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
