-- How far above the written keys a passage was played.
ALTER TABLE passages ADD COLUMN semitones INTEGER NOT NULL DEFAULT 0;

-- A lead sheet's chord symbols: [written time, pitch class of the bass, a bit for each of the chord's].
ALTER TABLE scores ADD COLUMN harmonies TEXT NOT NULL DEFAULT '[]';

-- The one player whose song it is. This stays in its log, and is not merged.
ALTER TABLE songs ADD COLUMN player_id INTEGER REFERENCES players ON DELETE SET NULL;
