-- Songs from before this format have no added_on.
ALTER TABLE songs ADD COLUMN state TEXT NOT NULL DEFAULT 'learning'
    CHECK (state IN ('learning', 'kept', 'shelved'));
ALTER TABLE songs ADD COLUMN added_on TEXT CHECK (added_on IS date(added_on));

-- A JSON array of the written times at which the score's fermatas end, in playing order.
ALTER TABLE scores ADD COLUMN fermatas TEXT NOT NULL DEFAULT '[]';

-- A player with no daily minutes of their own has those of the settings.
ALTER TABLE players ADD COLUMN daily_goal_minutes INTEGER
    CHECK (daily_goal_minutes BETWEEN 1 AND 1440);
ALTER TABLE players ADD COLUMN days_a_week INTEGER CHECK (days_a_week BETWEEN 1 AND 7);

-- Bars are printed numbers, and none means the whole song. Tempo is in quarter notes a minute.
-- Whether a goal is met is not stored: it follows from the playing from set_on onwards.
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
