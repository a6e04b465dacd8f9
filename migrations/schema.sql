CREATE TABLE pianos (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    name             TEXT NOT NULL,
    folded           TEXT NOT NULL UNIQUE,
    low_key          INTEGER NOT NULL CHECK (low_key >= 0),
    high_key         INTEGER NOT NULL CHECK (high_key BETWEEN low_key AND 127),
    service_interval INTEGER CHECK (service_interval > 0)
, make TEXT, serial TEXT, room TEXT) STRICT;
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
    day_ends_at        INTEGER NOT NULL CHECK (day_ends_at BETWEEN 0 AND 12),
    note_names         TEXT NOT NULL CHECK (note_names IN ('letters', 'solfege')),
    units              TEXT NOT NULL CHECK (units IN ('metric', 'imperial'))
, has_format_1_past INTEGER NOT NULL DEFAULT 0, written_as TEXT CHECK (written_as IN ('backup', 'export')), last_format_2_merged INTEGER NOT NULL DEFAULT 0) STRICT;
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
, location TEXT, day TEXT, started_us INTEGER, piano_id INTEGER, player_id INTEGER, sound_sha256 BLOB, is_complete INTEGER NOT NULL DEFAULT 1, transcriber TEXT, a4_hz REAL CHECK (a4_hz > 0)) STRICT;
CREATE INDEX imports_by_content ON imports (sha256);
CREATE TABLE "known_hashes" (identity BLOB NOT NULL PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TABLE scores (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    sha256    BLOB NOT NULL REFERENCES sources,
    format    TEXT NOT NULL,
    options   TEXT NOT NULL CHECK (json_valid(options)),
    part      INTEGER NOT NULL CHECK (part >= 0),
    length_us INTEGER NOT NULL CHECK (length_us >= 0)
, fermatas TEXT NOT NULL DEFAULT '[]', harmonies TEXT NOT NULL DEFAULT '[]') STRICT;
CREATE INDEX scores_by_source ON scores (sha256);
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
, state TEXT NOT NULL DEFAULT 'learning'
    CHECK (state IN ('learning', 'kept', 'shelved')), added_on TEXT CHECK (added_on IS date(added_on)), player_id INTEGER REFERENCES players ON DELETE SET NULL) STRICT;
CREATE TABLE sessions (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    piano_id   INTEGER NOT NULL REFERENCES pianos,
    player_id  INTEGER NOT NULL REFERENCES players,
    has_time   INTEGER NOT NULL CHECK (has_time IN (0, 1)),
    started_us INTEGER NOT NULL,
    ended_us   INTEGER NOT NULL CHECK (ended_us >= started_us)) STRICT;
CREATE INDEX sessions_by_end ON sessions (piano_id, ended_us);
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
    former_song      TEXT, is_repeat INTEGER NOT NULL DEFAULT 0, note TEXT,
    CHECK ((import_id IS NULL) <> (times IS NULL))
) STRICT;
CREATE INDEX performances_by_day ON performances (day, started_us);
CREATE INDEX performances_by_session ON performances (session_id, started_us);
CREATE INDEX performances_by_song ON performances (song_id) WHERE song_id IS NOT NULL;
CREATE INDEX performances_by_import ON performances (import_id) WHERE import_id IS NOT NULL;
CREATE INDEX performances_by_rendition ON performances (rendition_id) WHERE rendition_id IS NOT NULL;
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
    pedal_presses  TEXT NOT NULL, semitones INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (performance_id, first_note)
) STRICT, WITHOUT ROWID;
CREATE INDEX passages_by_song ON passages (song_id);
CREATE INDEX passages_by_score ON passages (score_id);
CREATE TABLE bar_tallies (
    performance_id INTEGER NOT NULL REFERENCES performances ON DELETE CASCADE,
    song_id        INTEGER NOT NULL REFERENCES songs,
    score_id       INTEGER NOT NULL REFERENCES scores,
    bars           TEXT NOT NULL,
    PRIMARY KEY (performance_id, song_id)
) STRICT;
CREATE INDEX bar_tallies_by_song ON bar_tallies (song_id, performance_id);
CREATE INDEX bar_tallies_by_score ON bar_tallies (score_id);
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
, heard INTEGER NOT NULL DEFAULT 0, finger_striking TEXT NOT NULL DEFAULT '[]') STRICT;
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
    velocity_sums TEXT NOT NULL, double_strikes TEXT NOT NULL, heard INTEGER NOT NULL DEFAULT 0, finger_striking TEXT NOT NULL DEFAULT '[]',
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
    velocity_sums TEXT NOT NULL, double_strikes TEXT NOT NULL, heard INTEGER NOT NULL DEFAULT 0, finger_striking TEXT NOT NULL DEFAULT '[]',
    PRIMARY KEY (piano_id, player_id)
) STRICT;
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
    presses_before TEXT NOT NULL, kind TEXT
    CHECK (kind IN ('tuning', 'regulation', 'voicing', 'repair', 'other')), cost_cents INTEGER CHECK (cost_cents >= 0), key_list TEXT CHECK (key_list IS NULL OR json_valid(key_list)),
    CHECK ((low_key IS NULL) = (high_key IS NULL))
) STRICT;
CREATE INDEX services_by_day ON services (piano_id, day);
CREATE VIEW wear AS
SELECT pianos.name AS piano, counts.key AS key, sum(counts.value) AS presses
FROM lifetime_totals
JOIN pianos ON pianos.id = piano_id
JOIN json_each(key_presses) AS counts
WHERE counts.value > 0
GROUP BY pianos.id, counts.key;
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
CREATE INDEX performance_totals_by_performance ON performance_totals (
    performance_id, song_id,
    playing_us, logged_us, overlap_us, presses, estimated, heard, travel, timed_travel
);
CREATE INDEX sessions_by_player ON sessions (piano_id, player_id, ended_us) WHERE has_time;
CREATE VIEW travel AS
SELECT players.name AS player, counts.key + 1 AS number,
       iif(counts.key < 5, 'left', 'right') AS hand,
       iif(counts.key < 5, 5 - counts.key, counts.key - 4) AS finger,
       sum(coalesce(finger_presses ->> counts.key, 0)) AS presses,
       sum(coalesce(finger_travel ->> counts.key, 0)) / 24.0 AS inches,
       sum(coalesce(finger_striking ->> counts.key, 0)) / 24.0 AS striking_inches
FROM lifetime_totals
JOIN players ON players.id = player_id
JOIN json_each('[0,0,0,0,0,0,0,0,0,0]') AS counts
GROUP BY players.id, counts.key;
CREATE TABLE upgrade_queue (
    performance_id INTEGER PRIMARY KEY REFERENCES performances ON DELETE CASCADE
) STRICT;
CREATE INDEX imports_by_location ON imports (location);
CREATE INDEX imports_by_day ON imports (day);
CREATE INDEX imports_by_sound ON imports (sound_sha256) WHERE sound_sha256 IS NOT NULL;
CREATE TABLE diaries (
    id        INTEGER PRIMARY KEY,
    location  TEXT,
    selection TEXT NOT NULL
, original_id INTEGER) STRICT;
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
CREATE TABLE goals (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    player_id INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    song_id   INTEGER NOT NULL REFERENCES songs ON DELETE CASCADE,
    first_bar TEXT,
    last_bar  TEXT,
    tempo     INTEGER CHECK (tempo > 0),
    days      INTEGER NOT NULL CHECK (days > 0),
    set_on    TEXT NOT NULL CHECK (set_on IS date(set_on)),
    due_on    TEXT CHECK (due_on IS date(due_on)), is_dismissal INTEGER NOT NULL DEFAULT 0
    CHECK (is_dismissal = 0 OR is_dismissal = 1 AND first_bar IS NOT NULL),
    CHECK ((first_bar IS NULL) = (last_bar IS NULL))
) STRICT;
CREATE TABLE timer (
    id         INTEGER PRIMARY KEY CHECK (id = 1),
    started_us INTEGER NOT NULL,
    offset_s   INTEGER NOT NULL CHECK (abs(offset_s) < 86400),
    piano_id   INTEGER REFERENCES pianos ON DELETE SET NULL,
    player_id  INTEGER REFERENCES players ON DELETE SET NULL,
    song_id    INTEGER REFERENCES songs ON DELETE SET NULL
) STRICT;
CREATE TABLE performance_scales (
    performance_id INTEGER NOT NULL REFERENCES performances ON DELETE CASCADE,
    kind TEXT NOT NULL, tonic INTEGER NOT NULL CHECK (tonic BETWEEN 0 AND 11),
    runs INTEGER NOT NULL, presses INTEGER NOT NULL,
    steps_us INTEGER NOT NULL, squares_us INTEGER NOT NULL,
    step_counts TEXT NOT NULL, step_delays_ms TEXT NOT NULL,
    PRIMARY KEY (performance_id, kind, tonic)
) STRICT, WITHOUT ROWID;
CREATE TABLE day_scales (
    piano_id INTEGER NOT NULL REFERENCES pianos ON DELETE CASCADE,
    player_id INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    day TEXT NOT NULL,
    kind TEXT NOT NULL, tonic INTEGER NOT NULL CHECK (tonic BETWEEN 0 AND 11),
    runs INTEGER NOT NULL, presses INTEGER NOT NULL,
    steps_us INTEGER NOT NULL, squares_us INTEGER NOT NULL,
    step_counts TEXT NOT NULL, step_delays_ms TEXT NOT NULL,
    PRIMARY KEY (day, piano_id, player_id, kind, tonic)
) STRICT, WITHOUT ROWID;
CREATE INDEX day_scales_by_scale ON day_scales (piano_id, player_id, kind, tonic, day);
CREATE TABLE lifetime_scales (
    piano_id INTEGER NOT NULL REFERENCES pianos ON DELETE CASCADE,
    player_id INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    kind TEXT NOT NULL, tonic INTEGER NOT NULL CHECK (tonic BETWEEN 0 AND 11),
    runs INTEGER NOT NULL, presses INTEGER NOT NULL,
    steps_us INTEGER NOT NULL, squares_us INTEGER NOT NULL,
    step_counts TEXT NOT NULL, step_delays_ms TEXT NOT NULL,
    PRIMARY KEY (piano_id, player_id, kind, tonic)
) STRICT, WITHOUT ROWID;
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
CREATE TABLE merged_files (
    sha256 BLOB NOT NULL,
    names  TEXT NOT NULL,
    PRIMARY KEY (sha256, names)
) STRICT, WITHOUT ROWID;
CREATE TABLE undo_sources (
    sha256  BLOB NOT NULL,
    step_id INTEGER NOT NULL REFERENCES undo_steps ON DELETE CASCADE,
    PRIMARY KEY (sha256, step_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX sessions_by_player_and_end ON sessions (player_id, ended_us) WHERE has_time;
CREATE INDEX sessions_by_length ON sessions (ended_us - started_us) WHERE has_time;
CREATE TABLE daily_goals (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    player_id   INTEGER REFERENCES players ON DELETE CASCADE,
    since       TEXT NOT NULL CHECK (since IS date(since)),
    minutes     INTEGER CHECK (minutes BETWEEN 1 AND 1440),
    days_a_week INTEGER CHECK (days_a_week BETWEEN 1 AND 7)
) STRICT;
CREATE INDEX daily_goals_by_player ON daily_goals (player_id, since);
CREATE TABLE "fingerprints" (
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
CREATE INDEX fingerprints_by_whole ON fingerprints (whole_hash, whole_ms);
CREATE INDEX fingerprints_by_opening ON fingerprints (opening_hash, opening_ms);
CREATE INDEX fingerprints_by_name ON fingerprints (file_name);
CREATE INDEX fingerprints_by_import ON fingerprints (import_id);
CREATE TABLE lineage (seq INTEGER PRIMARY KEY, token INTEGER NOT NULL) STRICT;
CREATE TABLE other_logs (id INTEGER PRIMARY KEY AUTOINCREMENT, lineage BLOB NOT NULL) STRICT;
CREATE TABLE identities (
    kind    TEXT NOT NULL,
    id      INTEGER NOT NULL,
    uid     BLOB NOT NULL,
    version INTEGER NOT NULL CHECK (version BETWEEN 0 AND 1e15),
    PRIMARY KEY (kind, id, uid)
) STRICT, WITHOUT ROWID;
CREATE INDEX identities_by_uid ON identities (uid);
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
CREATE TABLE "coverage" (
    kind      TEXT NOT NULL CHECK (kind IN ('piano', 'player')),
    id        INTEGER NOT NULL,
    log_id    INTEGER NOT NULL,
    first_day TEXT NOT NULL CHECK (first_day IS date(first_day)),
    until_us  INTEGER NOT NULL,
    offset_s  INTEGER NOT NULL,
    sha256    BLOB,
    PRIMARY KEY (kind, id, log_id, first_day)
) STRICT, WITHOUT ROWID;
CREATE TABLE "undo_steps" (
    id    INTEGER PRIMARY KEY AUTOINCREMENT,
    at_us INTEGER NOT NULL,
    what  TEXT
) STRICT;
CREATE TABLE undo_rows (
    id         INTEGER PRIMARY KEY,
    step_id    INTEGER NOT NULL REFERENCES undo_steps ON DELETE CASCADE,
    table_name TEXT NOT NULL,
    key        TEXT NOT NULL,
    old        TEXT
) STRICT;
CREATE INDEX undo_rows_by_step ON undo_rows (step_id);
CREATE INDEX undo_sources_by_step ON undo_sources (step_id);
CREATE TABLE marks (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    performance_id INTEGER NOT NULL REFERENCES performances ON DELETE CASCADE,
    from_us        INTEGER NOT NULL CHECK (from_us >= 0),
    to_us          INTEGER NOT NULL CHECK (to_us > from_us),
    name           TEXT
) STRICT;
CREATE INDEX marks_by_performance ON marks (performance_id, to_us);
