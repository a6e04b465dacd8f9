-- Totals -----------------------------------------------------------------------------------------

-- `heard` counts the presses that were transcribed from sound. `finger_striking` is the part of
-- finger_travel that ended with that finger striking.
ALTER TABLE performance_totals ADD COLUMN heard INTEGER NOT NULL DEFAULT 0;
ALTER TABLE performance_totals ADD COLUMN finger_striking TEXT NOT NULL DEFAULT '[]';
ALTER TABLE day_totals ADD COLUMN heard INTEGER NOT NULL DEFAULT 0;
ALTER TABLE day_totals ADD COLUMN finger_striking TEXT NOT NULL DEFAULT '[]';
ALTER TABLE lifetime_totals ADD COLUMN heard INTEGER NOT NULL DEFAULT 0;
ALTER TABLE lifetime_totals ADD COLUMN finger_striking TEXT NOT NULL DEFAULT '[]';

DROP INDEX performance_totals_by_performance;
CREATE INDEX performance_totals_by_performance ON performance_totals (
    performance_id, song_id,
    playing_us, logged_us, overlap_us, presses, estimated, heard, travel, timed_travel
);
CREATE INDEX sessions_by_player ON sessions (piano_id, player_id, ended_us) WHERE has_time;

DROP VIEW travel;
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

-- The performances that an upgrade has yet to count again. Opening the log works through them.
CREATE TABLE upgrade_queue (
    performance_id INTEGER PRIMARY KEY REFERENCES performances ON DELETE CASCADE
) STRICT;
INSERT INTO upgrade_queue (performance_id) SELECT id FROM performances;
