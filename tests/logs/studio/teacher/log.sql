PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE pianos (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    name             TEXT NOT NULL,
    folded           TEXT NOT NULL UNIQUE,
    low_key          INTEGER NOT NULL CHECK (low_key >= 0),
    high_key         INTEGER NOT NULL CHECK (high_key BETWEEN low_key AND 127),
    service_interval INTEGER CHECK (service_interval > 0)
, make TEXT, serial TEXT, room TEXT) STRICT;
INSERT INTO pianos VALUES(1,'default','default',21,108,NULL,NULL,NULL,NULL);
INSERT INTO pianos VALUES(2,'Upright','upright',21,108,NULL,NULL,NULL,NULL);
CREATE TABLE players (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    name         TEXT NOT NULL,
    folded       TEXT NOT NULL UNIQUE,
    hand_span_mm INTEGER NOT NULL CHECK (hand_span_mm > 0)
, daily_goal_minutes INTEGER
    CHECK (daily_goal_minutes BETWEEN 1 AND 1440), days_a_week INTEGER CHECK (days_a_week BETWEEN 1 AND 7)) STRICT;
INSERT INTO players VALUES(1,'default','default',210,NULL,NULL);
INSERT INTO players VALUES(2,'Pupil','pupil',210,20,NULL);
CREATE TABLE settings (
    id                 INTEGER PRIMARY KEY CHECK (id = 1),
    piano_id           INTEGER NOT NULL REFERENCES pianos,
    player_id          INTEGER NOT NULL REFERENCES players,
    daily_goal_minutes INTEGER CHECK (daily_goal_minutes BETWEEN 1 AND 1440),
    day_ends_at        INTEGER NOT NULL CHECK (day_ends_at BETWEEN 0 AND 12),
    note_names         TEXT NOT NULL CHECK (note_names IN ('letters', 'solfege')),
    units              TEXT NOT NULL CHECK (units IN ('metric', 'imperial'))
, has_format_1_past INTEGER NOT NULL DEFAULT 0) STRICT;
INSERT INTO settings VALUES(1,1,1,NULL,0,'letters','metric',0);
CREATE TABLE sources (
    sha256 BLOB NOT NULL PRIMARY KEY CHECK (length(sha256) = 32),
    size   INTEGER NOT NULL CHECK (size >= 0),
    zlib   BLOB NOT NULL
) STRICT;
INSERT INTO sources VALUES(X'e07f11ecbc542f088a862ac53ca2f3510b8f1161845e38282d4992443f3957eb',38,X'780133313050305430537036e18230cd155c204c230543056723050b0557132e007fbb0682');
INSERT INTO sources VALUES(X'0680c18dff11eff53b5265f043e25c3d6e4a5a805bf91931086c0dcdd371c32a',206,X'78015356702b3abca22855c12b31b9b034b5d84aa124235521af343729b548213f4d212fbf24b5584721312f052491072220627a5cc6465c2ef9260a41a9260abe99260a203698401100c9b8259a2804e7e7982880d5c1785c60211f981c4818a4186c0c1e29907c707e8e31d82a3001e3711970010062c83aad');
INSERT INTO sources VALUES(X'ed90a6e8be7d80b0082d1605fbe709d9021f30651c5f8675eca4d00a9a772445',66,X'7801f30dc948616060606360606014eef00d29ca666060d061f81fc8ccbe508161824dc07c85061b0686097620861d03c30495000607105b8581c18181e1bf3e0300e9fe0f6c');
CREATE TABLE imports (
    id      INTEGER PRIMARY KEY,
    path    TEXT NOT NULL,
    sha256  BLOB NOT NULL CHECK (length(sha256) = 32),
    format  TEXT NOT NULL,
    options TEXT NOT NULL CHECK (json_valid(options)),
    parts   INTEGER NOT NULL CHECK (parts >= 0),
    span_us INTEGER NOT NULL CHECK (span_us >= 0)
, location TEXT, day TEXT, started_us INTEGER, piano_id INTEGER, player_id INTEGER, sound_sha256 BLOB, is_complete INTEGER NOT NULL DEFAULT 1) STRICT;
INSERT INTO imports VALUES(1,'Tune.txt',X'e07f11ecbc542f088a862ac53ca2f3510b8f1161845e38282d4992443f3957eb','fingered','{"channels":[],"tracks":[],"transpose":0,"bpm":null,"date_order":null,"repeats":true,"split_after_s":60.0}',1,1200000,'/Tune.txt','2026-03-01',1772355600000000,1,1,NULL,1);
INSERT INTO imports VALUES(2,'imported/2026-03-05 solfege.txt',X'0680c18dff11eff53b5265f043e25c3d6e4a5a805bf91931086c0dcdd371c32a','solfege','{"channels":[],"tracks":[],"transpose":0,"bpm":null,"date_order":null,"repeats":true,"split_after_s":60.0}',1,0,NULL,'2026-03-05',NULL,2,2,NULL,1);
INSERT INTO imports VALUES(3,'imported/tones.flac',X'ed90a6e8be7d80b0082d1605fbe709d9021f30651c5f8675eca4d00a9a772445','midi','{"channels":[],"tracks":[],"transpose":0,"bpm":null,"date_order":null,"repeats":true,"split_after_s":60.0}',1,1200000,NULL,'2026-03-02',NULL,2,2,X'286a12d5ed0499f73f7b7463f203ce253ad5cda8483784734f5c834b7ed01600',1);
CREATE TABLE counted (identity BLOB NOT NULL PRIMARY KEY) STRICT, WITHOUT ROWID;
INSERT INTO counted VALUES(X'067a4e0bb5129f232df3fed74beda104f3a2e9d8c5487e22a69a5a8981bf3a7e');
INSERT INTO counted VALUES(X'448358a837985718597b8716605b6d18556e6532911530ddeb7bfa843c0c8125');
INSERT INTO counted VALUES(X'56271cd6cbec875c2da02933e85712d87e0e525e58629d8811a13ece87a31754');
INSERT INTO counted VALUES(X'63e825db3a52cb2f100186cd07732af95541ca9e80079a96eeb89c2b77cada47');
INSERT INTO counted VALUES(X'a1fcf0c3cedf87dd9fb3633dc83dc47cf3f46bdddc8ff1baee5d6789d278d305');
INSERT INTO counted VALUES(X'abf4f514eebdfa2d5225fc03298293d8810869d6b2e8040d6df93600347994c4');
INSERT INTO counted VALUES(X'b800086851d38fb98d5c07de8a30fd5feec764a34dfd4924384680953a90bdff');
INSERT INTO counted VALUES(X'bc8160c28f525bbf8b8039d16455ecc53b340f1c4f75dafa7e18f96b2d0cb9ca');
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
, import_id INTEGER REFERENCES imports, part INTEGER) STRICT;
INSERT INTO fingerprints VALUES(1,NULL,'Tune.txt',0,1455854442120229254,800,NULL,NULL,X'3c86003e87900324819003408800',1,0);
INSERT INTO fingerprints VALUES(2,3,'',0,3727617703222184452,9300,3727617703222184452,9300,X'3c80003e80ac024080ac023c80ac023c80ac023e80ac024080ac023c80ac024080ac024180ac024380ac024080ac024180ac024380ac024380ac024580ac024380ac024180ac024080ac023c80ac024380ac024580ac024380ac024180ac024080ac023c80ac023c80ac023780ac023c80ac023c80ac023780ac023c80ac02',2,0);
INSERT INTO fingerprints VALUES(3,6,'',0,-5941897791547656120,800,NULL,NULL,X'3c50003e50900324509003405000',3,0);
CREATE TABLE scores (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    sha256    BLOB NOT NULL REFERENCES sources,
    format    TEXT NOT NULL,
    options   TEXT NOT NULL CHECK (json_valid(options)),
    part      INTEGER NOT NULL CHECK (part >= 0),
    length_us INTEGER NOT NULL CHECK (length_us >= 0)
, fermatas TEXT NOT NULL DEFAULT '[]') STRICT;
INSERT INTO scores VALUES(1,X'e07f11ecbc542f088a862ac53ca2f3510b8f1161845e38282d4992443f3957eb','fingered','{"channels":[],"tracks":[],"transpose":0,"bpm":null,"date_order":null,"repeats":true,"split_after_s":null}',0,1200000,'[]');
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
INSERT INTO score_bars VALUES(1,0,0,'1',0,40320,'4/4');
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
INSERT INTO score_notes VALUES(1,0,0,400000,60,'right',6,0,0,0,0,0);
INSERT INTO score_notes VALUES(1,1,400000,400000,62,'right',7,1,10080,0,0,0);
INSERT INTO score_notes VALUES(1,2,800000,400000,36,'left',1,2,20160,0,0,0);
INSERT INTO score_notes VALUES(1,3,800000,400000,64,'right',8,2,20160,0,0,0);
CREATE TABLE score_templates (
    score_id INTEGER PRIMARY KEY REFERENCES scores ON DELETE CASCADE,
    template BLOB NOT NULL
) STRICT;
INSERT INTO score_templates VALUES(1,X'aecce96f0400002163646060b1e165606063b0e33d309791819d41851344333238f030307030300000');
CREATE TABLE renditions (
    id               INTEGER PRIMARY KEY,
    score_id         INTEGER NOT NULL REFERENCES scores,
    hand_span_mm     INTEGER NOT NULL,
    analysis_version INTEGER NOT NULL,
    fingering        TEXT NOT NULL CHECK (json_valid(fingering)),
    UNIQUE (score_id, hand_span_mm, analysis_version)
) STRICT;
INSERT INTO renditions VALUES(1,1,210,3,'[[6,1,0],[7,1,1],[1,1,2],[8,1,2]]');
CREATE TABLE songs (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    title    TEXT NOT NULL,
    folded   TEXT NOT NULL UNIQUE,
    composer TEXT,
    score_id INTEGER UNIQUE REFERENCES scores
, state TEXT NOT NULL DEFAULT 'learning'
    CHECK (state IN ('learning', 'kept', 'shelved')), added_on TEXT CHECK (added_on IS date(added_on))) STRICT;
INSERT INTO songs VALUES(1,'Tune','tune',NULL,1,'learning','2026-12-30');
INSERT INTO songs VALUES(2,'Minuet in G','minuet in g',NULL,NULL,'learning','2026-12-30');
CREATE TABLE sessions (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    piano_id   INTEGER NOT NULL REFERENCES pianos,
    player_id  INTEGER NOT NULL REFERENCES players,
    has_time   INTEGER NOT NULL CHECK (has_time IN (0, 1)),
    started_us INTEGER NOT NULL,
    ended_us   INTEGER NOT NULL CHECK (ended_us >= started_us),
    note       TEXT
) STRICT;
INSERT INTO sessions VALUES(2,1,1,1,1772877600000000,1772880300000000,'teaching');
INSERT INTO sessions VALUES(3,2,2,0,1772668800000000,1772668800000000,NULL);
INSERT INTO sessions VALUES(4,2,2,0,1772496000000000,1772497500000000,'lesson');
INSERT INTO sessions VALUES(5,2,2,0,1772841600000000,1772842500000000,'sight-reading');
INSERT INTO sessions VALUES(6,2,2,1,1772476200000000,1772476201200000,NULL);
INSERT INTO sessions VALUES(7,2,2,1,1772992800000000,1772993640000000,NULL);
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
    former_song      TEXT, is_repeat INTEGER NOT NULL DEFAULT 0,
    CHECK ((import_id IS NULL) <> (times IS NULL))
) STRICT;
INSERT INTO performances VALUES(2,2,1772877600000000,0,'2026-03-07','given',2700000000,NULL,0,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0);
INSERT INTO performances VALUES(3,3,1772668800000000,0,'2026-03-05','file name',0,NULL,0,2,0,0,'[]',3,NULL,NULL,NULL,0);
INSERT INTO performances VALUES(4,4,1772496000000000,0,'2026-03-03','given',1500000000,2,0,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0);
INSERT INTO performances VALUES(5,5,1772841600000000,0,'2026-03-07','given',900000000,NULL,0,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0);
INSERT INTO performances VALUES(6,6,1772476200000000,0,'2026-03-02','tag',1200000,NULL,0,3,0,0,'[]',3,NULL,NULL,NULL,0);
INSERT INTO performances VALUES(7,7,1772992800000000,0,'2026-03-08','given',840000000,1,0,NULL,NULL,NULL,NULL,NULL,1,1,NULL,0);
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
INSERT INTO notes VALUES(3,0,0,300000,60,NULL,0,6,0,0,NULL,NULL);
INSERT INTO notes VALUES(3,1,300000,300000,62,NULL,0,8,0,1,NULL,NULL);
INSERT INTO notes VALUES(3,2,600000,300000,64,NULL,0,9,0,2,NULL,NULL);
INSERT INTO notes VALUES(3,3,900000,300000,60,NULL,0,6,0,3,NULL,NULL);
INSERT INTO notes VALUES(3,4,1200000,300000,60,NULL,0,6,0,4,NULL,NULL);
INSERT INTO notes VALUES(3,5,1500000,300000,62,NULL,0,7,0,5,NULL,NULL);
INSERT INTO notes VALUES(3,6,1800000,300000,64,NULL,0,8,0,6,NULL,NULL);
INSERT INTO notes VALUES(3,7,2100000,300000,60,NULL,0,6,0,7,NULL,NULL);
INSERT INTO notes VALUES(3,8,2400000,300000,64,NULL,0,7,0,8,NULL,NULL);
INSERT INTO notes VALUES(3,9,2700000,300000,65,NULL,0,8,0,9,NULL,NULL);
INSERT INTO notes VALUES(3,10,3000000,300000,67,NULL,0,9,0,10,NULL,NULL);
INSERT INTO notes VALUES(3,11,3300000,300000,64,NULL,0,7,0,11,NULL,NULL);
INSERT INTO notes VALUES(3,12,3600000,300000,65,NULL,0,8,0,12,NULL,NULL);
INSERT INTO notes VALUES(3,13,3900000,300000,67,NULL,0,9,0,13,NULL,NULL);
INSERT INTO notes VALUES(3,14,4200000,300000,67,NULL,0,9,0,14,NULL,NULL);
INSERT INTO notes VALUES(3,15,4500000,300000,69,NULL,0,10,0,15,NULL,NULL);
INSERT INTO notes VALUES(3,16,4800000,300000,67,NULL,0,9,0,16,NULL,NULL);
INSERT INTO notes VALUES(3,17,5100000,300000,65,NULL,0,8,0,17,NULL,NULL);
INSERT INTO notes VALUES(3,18,5400000,300000,64,NULL,0,7,0,18,NULL,NULL);
INSERT INTO notes VALUES(3,19,5700000,300000,60,NULL,0,6,0,19,NULL,NULL);
INSERT INTO notes VALUES(3,20,6000000,300000,67,NULL,0,9,0,20,NULL,NULL);
INSERT INTO notes VALUES(3,21,6300000,300000,69,NULL,0,10,0,21,NULL,NULL);
INSERT INTO notes VALUES(3,22,6600000,300000,67,NULL,0,9,0,22,NULL,NULL);
INSERT INTO notes VALUES(3,23,6900000,300000,65,NULL,0,8,0,23,NULL,NULL);
INSERT INTO notes VALUES(3,24,7200000,300000,64,NULL,0,7,0,24,NULL,NULL);
INSERT INTO notes VALUES(3,25,7500000,300000,60,NULL,0,6,0,25,NULL,NULL);
INSERT INTO notes VALUES(3,26,7800000,300000,60,NULL,0,8,0,26,NULL,NULL);
INSERT INTO notes VALUES(3,27,8100000,300000,55,NULL,0,6,0,27,NULL,NULL);
INSERT INTO notes VALUES(3,28,8400000,300000,60,NULL,0,8,0,28,NULL,NULL);
INSERT INTO notes VALUES(3,29,8700000,300000,60,NULL,0,9,0,29,NULL,NULL);
INSERT INTO notes VALUES(3,30,9000000,300000,55,NULL,0,6,0,30,NULL,NULL);
INSERT INTO notes VALUES(3,31,9300000,300000,60,NULL,0,10,0,31,NULL,NULL);
INSERT INTO notes VALUES(6,0,0,400000,60,80,0,6,0,0,NULL,NULL);
INSERT INTO notes VALUES(6,1,400000,400000,62,80,0,7,0,1,NULL,NULL);
INSERT INTO notes VALUES(6,2,800000,400000,36,80,0,5,0,0,NULL,NULL);
INSERT INTO notes VALUES(6,3,800000,400000,64,80,0,8,0,2,NULL,NULL);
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
, heard INTEGER NOT NULL DEFAULT 0, finger_striking TEXT NOT NULL DEFAULT '[]') STRICT;
INSERT INTO performance_totals VALUES(2,NULL,0,2700000000,0,0,0,0,0,'[]','[]','[]','[]','[]','[]','[]','[]','[]','[]',0,'[]');
INSERT INTO performance_totals VALUES(3,NULL,0,0,0,32,32,3000,0,'[0,0,0,0,0,8,5,8,8,3]','[0,0,0,0,0,8,5,8,8,3]','[0,0,0,0,0,600,600,600,600,600]','[]','[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,2,0,0,0,0,10,0,2,0,6,4,0,6,0,2]','[]','[]','[]','[]','[]',0,'[0,0,0,0,0,192,96,132,132,48]');
INSERT INTO performance_totals VALUES(4,2,0,1500000000,0,0,0,0,0,'[]','[]','[]','[]','[]','[]','[]','[]','[]','[]',0,'[]');
INSERT INTO performance_totals VALUES(5,NULL,0,900000000,0,0,0,0,0,'[]','[]','[]','[]','[]','[]','[]','[]','[]','[]',0,'[]');
INSERT INTO performance_totals VALUES(6,NULL,1200000,0,0,4,4,120,120,'[0,0,0,0,1,1,1,1]','[0,0,0,0,1,1,1,1]','[0,0,0,0,0,24,24,24,24,24]','[]','[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,0,1,0,1]','[]','[]','[]','[]','[]',4,'[0,0,0,0,0,0,12,12]');
INSERT INTO performance_totals VALUES(7,1,0,840000000,0,4,0,120,0,'[1,0,0,0,0,1,1,1]','[]','[0,0,0,0,0,24,24,24,24,24]','[]','[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,0,1,0,1]','[]','[]','[]','[]','[]',0,'[0,0,0,0,0,0,12,12]');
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
INSERT INTO day_totals VALUES('2026-03-07',1,1,0,2700000000,0,0,0,0,0,'[]','[]','[]','[]','[]','[]','[]','[]','[]','[]',0,'[]');
INSERT INTO day_totals VALUES('2026-03-02',2,2,1200000,0,0,4,4,120,120,'[0,0,0,0,1,1,1,1]','[0,0,0,0,1,1,1,1]','[0,0,0,0,0,24,24,24,24,24]','[]','[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,0,1,0,1]','[]','[]','[]','[]','[]',4,'[0,0,0,0,0,0,12,12]');
INSERT INTO day_totals VALUES('2026-03-03',2,2,0,1500000000,0,0,0,0,0,'[]','[]','[]','[]','[]','[]','[]','[]','[]','[]',0,'[]');
INSERT INTO day_totals VALUES('2026-03-05',2,2,0,0,0,32,32,3000,0,'[0,0,0,0,0,8,5,8,8,3]','[0,0,0,0,0,8,5,8,8,3]','[0,0,0,0,0,600,600,600,600,600]','[]','[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,2,0,0,0,0,10,0,2,0,6,4,0,6,0,2]','[]','[]','[]','[]','[]',0,'[0,0,0,0,0,192,96,132,132,48]');
INSERT INTO day_totals VALUES('2026-03-07',2,2,0,900000000,0,0,0,0,0,'[]','[]','[]','[]','[]','[]','[]','[]','[]','[]',0,'[]');
INSERT INTO day_totals VALUES('2026-03-08',2,2,0,840000000,0,4,0,120,0,'[1,0,0,0,0,1,1,1]','[]','[0,0,0,0,0,24,24,24,24,24]','[]','[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,0,1,0,1]','[]','[]','[]','[]','[]',0,'[0,0,0,0,0,0,12,12]');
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
INSERT INTO lifetime_totals VALUES(2,2,1200000,3240000000,0,40,36,3240,120,'[1,0,0,0,1,10,7,10,8,3]','[0,0,0,0,1,9,6,9,8,3]','[0,0,0,0,0,648,648,648,648,648]','[]','[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,2,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,2,0,0,0,0,12,0,4,0,8,4,0,6,0,2]','[]','[]','[]','[]','[]',4,'[0,0,0,0,0,192,120,156,132,48]');
INSERT INTO lifetime_totals VALUES(1,1,0,2700000000,0,0,0,0,0,'[]','[]','[]','[]','[]','[]','[]','[]','[]','[]',0,'[]');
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
INSERT INTO services VALUES(1,2,1772323200000000,0,0,'2026-03-01','tuning',NULL,NULL,'[]','tuning',8000,NULL);
CREATE TABLE upgrade_queue (
    performance_id INTEGER PRIMARY KEY REFERENCES performances ON DELETE CASCADE
) STRICT;
CREATE TABLE diaries (
    id        INTEGER PRIMARY KEY,
    location  TEXT,
    selection TEXT NOT NULL
) STRICT;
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
CREATE TABLE goals (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    player_id INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    song_id   INTEGER NOT NULL REFERENCES songs ON DELETE CASCADE,
    first_bar TEXT,
    last_bar  TEXT,
    tempo     INTEGER CHECK (tempo > 0),
    days      INTEGER NOT NULL CHECK (days > 0),
    set_on    TEXT NOT NULL CHECK (set_on IS date(set_on)),
    due_on    TEXT CHECK (due_on IS date(due_on)),
    CHECK ((first_bar IS NULL) = (last_bar IS NULL))
) STRICT;
INSERT INTO goals VALUES(1,2,1,NULL,NULL,NULL,2,'2026-03-01',NULL);
CREATE TABLE timer (
    id         INTEGER PRIMARY KEY CHECK (id = 1),
    started_us INTEGER NOT NULL,
    offset_s   INTEGER NOT NULL CHECK (abs(offset_s) < 86400),
    piano_id   INTEGER REFERENCES pianos ON DELETE SET NULL,
    player_id  INTEGER REFERENCES players ON DELETE SET NULL,
    song_id    INTEGER REFERENCES songs ON DELETE SET NULL
) STRICT;
INSERT INTO timer VALUES(1,1773165600000000,0,1,1,NULL);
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
CREATE TABLE lifetime_scales (
    piano_id INTEGER NOT NULL REFERENCES pianos ON DELETE CASCADE,
    player_id INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    kind TEXT NOT NULL, tonic INTEGER NOT NULL CHECK (tonic BETWEEN 0 AND 11),
    runs INTEGER NOT NULL, presses INTEGER NOT NULL,
    steps_us INTEGER NOT NULL, squares_us INTEGER NOT NULL,
    step_counts TEXT NOT NULL, step_delays_ms TEXT NOT NULL,
    PRIMARY KEY (piano_id, player_id, kind, tonic)
) STRICT, WITHOUT ROWID;
CREATE TABLE revisions (
    kind  TEXT NOT NULL,
    thing INTEGER NOT NULL,
    id    BLOB NOT NULL,
    at_us INTEGER NOT NULL,
    UNIQUE (kind, thing, id)
) STRICT;
INSERT INTO revisions VALUES('piano',1,X'6529fd2aba5f2817c2846dd519ddf381',-1);
INSERT INTO revisions VALUES('player',1,X'402fa206c52ec853bc880bf39b3fbff7',-1);
INSERT INTO revisions VALUES('performance',1,X'ac8a8e74b5681fca5d6c895ce16e2814',-1798612877362990);
INSERT INTO revisions VALUES('performance',1,X'96f56010df0fd9357dbc9b7dda2503d4',1798612877476975);
INSERT INTO revisions VALUES('performance',2,X'd073b727de354ea26b5a339349bf9650',-1798612877872811);
INSERT INTO revisions VALUES('note',2,X'e30703c822490ac8ea8ecc1e25cf2d0d',-1798612877872976);
INSERT INTO revisions VALUES('piano',2,X'e29bee0c8c115410c573f52cc30ef58e',-1);
INSERT INTO revisions VALUES('player',2,X'1401cb718ee261d0dec5a5610e1cff44',-1);
INSERT INTO revisions VALUES('song',1,X'71636711acf1ffe308ad551ac0ca94e5',-1798612877579364);
INSERT INTO revisions VALUES('song',2,X'21ef5061afda4918cb52730edf58c6c2',-1798612877705116);
INSERT INTO revisions VALUES('performance',3,X'f38a25a3ce5820b8f7460a962ffbd7c8',-1798612877709657);
INSERT INTO revisions VALUES('performance',4,X'0c66c486a1f0fa4398bba12b19f04118',-1798612877709678);
INSERT INTO revisions VALUES('performance',5,X'b1399ef5f055252ee81ef02ade6e996e',-1798612877709687);
INSERT INTO revisions VALUES('performance',6,X'ef5ec8b0e742b79f00c3fc4ae2ccef31',-1798612877709695);
INSERT INTO revisions VALUES('note',4,X'ebeb55d13dc1c9348831f27e3b76d14b',-1798612877709703);
INSERT INTO revisions VALUES('note',5,X'4892ccd75f3e90ff72717607b3a771cd',-1798612877709711);
INSERT INTO revisions VALUES('service',1,X'a43583d736dc9247dd03fbc614caab49',-1798612877809542);
INSERT INTO revisions VALUES('goal',1,X'7748548ca53ec7d814385efd8e167f46',-1798612878042353);
INSERT INTO revisions VALUES('player',2,X'ad8366c36a420e61762420f9cfa0db27',1798612878082601);
INSERT INTO revisions VALUES('performance',7,X'e058890581364991919612451786f14d',-1798612878339590);
INSERT INTO revisions VALUES('performance',7,X'6ea06faea750b84bd26fe3445c3251ee',1798612878419683);
INSERT INTO revisions VALUES('performance',8,X'c0d1b07c5b76c3bfdc60e7e8cfa95bf4',-1798612878560497);
INSERT INTO revisions VALUES('performance',8,X'01d828703c45698a6ac0d3968e3ec3de',1798612878611161);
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
CREATE TABLE merged_files (
    sha256 BLOB NOT NULL,
    names  TEXT NOT NULL,
    PRIMARY KEY (sha256, names)
) STRICT, WITHOUT ROWID;
INSERT INTO merged_files VALUES(X'3baec1b79acf7cf4f709d2bd48fe952852dfb6f7de5929706787772723ec612c','Names { piano: None, player: None }');
INSERT INTO merged_files VALUES(X'e5272b69846bbb50ab4b47b84941a99eb7f402c7319d0509df5fb6384614f54a','Names { piano: Some("Upright"), player: Some("Pupil") }');
CREATE TABLE coverage (
    kind     TEXT NOT NULL CHECK (kind IN ('piano', 'player')),
    thing    INTEGER NOT NULL,
    until_us INTEGER NOT NULL,
    offset_s INTEGER NOT NULL,
    sha256   BLOB,
    PRIMARY KEY (kind, thing)
) STRICT, WITHOUT ROWID;
INSERT INTO coverage VALUES('piano',2,1798612878432724,0,X'3baec1b79acf7cf4f709d2bd48fe952852dfb6f7de5929706787772723ec612c');
INSERT INTO coverage VALUES('player',2,1798612878432724,0,X'3baec1b79acf7cf4f709d2bd48fe952852dfb6f7de5929706787772723ec612c');
CREATE TABLE undo_steps (
    id      INTEGER PRIMARY KEY,
    at_us   INTEGER NOT NULL,
    what    TEXT NOT NULL,
    revised TEXT NOT NULL DEFAULT '[]'
) STRICT;
INSERT INTO undo_steps VALUES(1,1798612877454999,'the removal of performance 1','[["performance",1]]');
INSERT INTO undo_steps VALUES(2,1798612877842813,'the logging of 45 min','[["performance",2],["note",2]]');
INSERT INTO undo_steps VALUES(3,1798612878060385,'the edit of player 2','[["player",2]]');
INSERT INTO undo_steps VALUES(4,1798612878506159,'the logging of 1 min','[["performance",8]]');
INSERT INTO undo_steps VALUES(5,1798612878588426,'the removal of performance 8','[["performance",8]]');
INSERT INTO undo_steps VALUES(6,1798612878642111,'the start of the timer','[]');
CREATE TABLE undo_rows (
    step_id    INTEGER NOT NULL REFERENCES undo_steps ON DELETE CASCADE,
    table_name TEXT NOT NULL,
    key        TEXT NOT NULL,
    old        TEXT,
    new        TEXT,
    PRIMARY KEY (step_id, table_name, key)
) STRICT, WITHOUT ROWID;
INSERT INTO undo_rows VALUES(1,'fingerprints','{"id":1}','{"id":1,"performance_id":1,"file_name":"Tune.txt","transpose":0,"whole_hash":1455854442120229254,"whole_ms":800,"opening_hash":null,"opening_ms":null,"import_id":1,"part":0}','{"id":1,"performance_id":null,"file_name":"Tune.txt","transpose":0,"whole_hash":1455854442120229254,"whole_ms":800,"opening_hash":null,"opening_ms":null,"import_id":1,"part":0}');
INSERT INTO undo_rows VALUES(1,'notes','{"performance_id":1,"seq":0}','{"performance_id":1,"seq":0,"onset_us":0,"length_us":400000,"key":60,"velocity":null,"bounces":0,"finger":6,"finger_written":1,"strike":0,"bar":null,"in_score":null}',NULL);
INSERT INTO undo_rows VALUES(1,'notes','{"performance_id":1,"seq":1}','{"performance_id":1,"seq":1,"onset_us":400000,"length_us":400000,"key":62,"velocity":null,"bounces":0,"finger":7,"finger_written":1,"strike":1,"bar":null,"in_score":null}',NULL);
INSERT INTO undo_rows VALUES(1,'notes','{"performance_id":1,"seq":2}','{"performance_id":1,"seq":2,"onset_us":800000,"length_us":400000,"key":36,"velocity":null,"bounces":0,"finger":1,"finger_written":1,"strike":2,"bar":null,"in_score":null}',NULL);
INSERT INTO undo_rows VALUES(1,'notes','{"performance_id":1,"seq":3}','{"performance_id":1,"seq":3,"onset_us":800000,"length_us":400000,"key":64,"velocity":null,"bounces":0,"finger":8,"finger_written":1,"strike":2,"bar":null,"in_score":null}',NULL);
INSERT INTO undo_rows VALUES(1,'performances','{"id":1}','{"id":1,"session_id":1,"started_us":1772355600000000,"offset_s":0,"day":"2026-03-01","dated_by":"given","length_us":1200000,"song_id":null,"song_is_given":0,"import_id":1,"part":0,"first_note":0,"pedal_presses":"[]","analysis_version":3,"times":null,"rendition_id":null,"former_song":null,"is_repeat":0}',NULL);
INSERT INTO undo_rows VALUES(1,'sessions','{"id":1}','{"id":1,"piano_id":1,"player_id":1,"has_time":1,"started_us":1772355600000000,"ended_us":1772355601200000,"note":null}',NULL);
INSERT INTO undo_rows VALUES(2,'performances','{"id":2}',NULL,'{"id":2,"session_id":2,"started_us":1772877600000000,"offset_s":0,"day":"2026-03-07","dated_by":"given","length_us":2700000000,"song_id":null,"song_is_given":0,"import_id":null,"part":null,"first_note":null,"pedal_presses":null,"analysis_version":null,"times":0,"rendition_id":null,"former_song":null,"is_repeat":0}');
INSERT INTO undo_rows VALUES(2,'sessions','{"id":2}',NULL,'{"id":2,"piano_id":1,"player_id":1,"has_time":1,"started_us":1772877600000000,"ended_us":1772880300000000,"note":"teaching"}');
INSERT INTO undo_rows VALUES(3,'players','{"id":2}','{"id":2,"name":"Pupil","folded":"pupil","hand_span_mm":210,"daily_goal_minutes":null,"days_a_week":null}','{"id":2,"name":"Pupil","folded":"pupil","hand_span_mm":210,"daily_goal_minutes":20,"days_a_week":null}');
INSERT INTO undo_rows VALUES(4,'performances','{"id":8}',NULL,'{"id":8,"session_id":8,"started_us":1773079200000000,"offset_s":0,"day":"2026-03-09","dated_by":"given","length_us":60000000,"song_id":null,"song_is_given":0,"import_id":null,"part":null,"first_note":null,"pedal_presses":null,"analysis_version":null,"times":0,"rendition_id":null,"former_song":null,"is_repeat":0}');
INSERT INTO undo_rows VALUES(4,'sessions','{"id":8}',NULL,'{"id":8,"piano_id":1,"player_id":1,"has_time":1,"started_us":1773079200000000,"ended_us":1773079260000000,"note":null}');
INSERT INTO undo_rows VALUES(5,'performances','{"id":8}','{"id":8,"session_id":8,"started_us":1773079200000000,"offset_s":0,"day":"2026-03-09","dated_by":"given","length_us":60000000,"song_id":null,"song_is_given":0,"import_id":null,"part":null,"first_note":null,"pedal_presses":null,"analysis_version":null,"times":0,"rendition_id":null,"former_song":null,"is_repeat":0}',NULL);
INSERT INTO undo_rows VALUES(5,'sessions','{"id":8}','{"id":8,"piano_id":1,"player_id":1,"has_time":1,"started_us":1773079200000000,"ended_us":1773079260000000,"note":null}',NULL);
INSERT INTO undo_rows VALUES(6,'timer','{"id":1}',NULL,'{"id":1,"started_us":1773165600000000,"offset_s":0,"piano_id":1,"player_id":1,"song_id":null}');
CREATE TABLE undo_sources (
    sha256  BLOB NOT NULL,
    step_id INTEGER NOT NULL REFERENCES undo_steps ON DELETE CASCADE,
    PRIMARY KEY (sha256, step_id)
) STRICT, WITHOUT ROWID;
INSERT INTO undo_sources VALUES(X'e07f11ecbc542f088a862ac53ca2f3510b8f1161845e38282d4992443f3957eb',1);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('pianos',2);
INSERT INTO sqlite_sequence VALUES('players',2);
INSERT INTO sqlite_sequence VALUES('sessions',8);
INSERT INTO sqlite_sequence VALUES('performances',8);
INSERT INTO sqlite_sequence VALUES('songs',2);
INSERT INTO sqlite_sequence VALUES('scores',1);
INSERT INTO sqlite_sequence VALUES('services',1);
INSERT INTO sqlite_sequence VALUES('goals',1);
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
CREATE INDEX performance_totals_by_song ON performance_totals (song_id, performance_id);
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
CREATE INDEX imports_by_location ON imports (location);
CREATE INDEX imports_by_day ON imports (day);
CREATE INDEX imports_by_sound ON imports (sound_sha256) WHERE sound_sha256 IS NOT NULL;
CREATE INDEX fingerprints_by_import ON fingerprints (import_id);
CREATE INDEX diary_rows_by_identity ON diary_rows (identity, diary_id);
CREATE INDEX diary_rows_by_diary ON diary_rows (diary_id);
CREATE INDEX day_scales_by_scale ON day_scales (piano_id, player_id, kind, tonic, day);
CREATE INDEX revisions_by_id ON revisions (id);
CREATE INDEX inherited_by_former_id ON inherited (former_id);
COMMIT;
PRAGMA application_id = 1347308615;
PRAGMA user_version = 2;
