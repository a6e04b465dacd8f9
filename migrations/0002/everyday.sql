-- The timer --------------------------------------------------------------------------------------

-- The running timer, if there is one. It becomes a logged performance when it is stopped.
CREATE TABLE timer (
    id         INTEGER PRIMARY KEY CHECK (id = 1),
    started_us INTEGER NOT NULL,
    offset_s   INTEGER NOT NULL CHECK (abs(offset_s) < 86400),
    piano_id   INTEGER REFERENCES pianos ON DELETE SET NULL,
    player_id  INTEGER REFERENCES players ON DELETE SET NULL,
    song_id    INTEGER REFERENCES songs ON DELETE SET NULL
) STRICT;

-- Scales -----------------------------------------------------------------------------------------
-- Three levels with the same sums. `tonic` is a pitch class, 0 for C. A step leads from one note of
-- a hand to its next; steps_us sums their lengths, and squares_us the squares of their differences
-- from the local pace. step_counts and step_delays_ms are JSON arrays, indexed by 24 * hand (left 0)
-- + 12 * direction (down 0) + the semitones from the tonic to the note that the step arrives on.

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
