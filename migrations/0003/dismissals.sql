-- A dismissal says that its bars are right as the player plays them. It is kept as a goal that asks
-- for nothing, since it belongs to a player and a song, and travels between logs, in the same way.
ALTER TABLE goals ADD COLUMN is_dismissal INTEGER NOT NULL DEFAULT 0
    CHECK (is_dismissal = 0 OR is_dismissal = 1 AND first_bar IS NOT NULL);
