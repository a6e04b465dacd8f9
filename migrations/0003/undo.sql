-- Undo -------------------------------------------------------------------------------------------

ALTER TABLE undo_rows RENAME TO old_undo_rows;

-- One command. `what` is NULL if it changed only what the log knows of files and other logs, and it
-- is then undone together with the step before it. The step 0 is long past, so that the first change
-- after the upgrade erases what earlier formats kept of removed takes.
CREATE TABLE new_undo_steps (
    id    INTEGER PRIMARY KEY AUTOINCREMENT,
    at_us INTEGER NOT NULL,
    what  TEXT
) STRICT;
INSERT INTO new_undo_steps SELECT id, at_us, what FROM undo_steps
UNION ALL SELECT 0, 0, NULL WHERE EXISTS (SELECT 1 FROM imports);
DROP TABLE undo_steps;
ALTER TABLE new_undo_steps RENAME TO undo_steps;

-- Each change to a row, in order. `key` and `old` are JSON objects, with blobs in hexadecimal, and
-- `old` is NULL where the row did not exist. For all the notes or beats of a performance at once,
-- `old` is an array: the names of the columns, and then an array for each row.
CREATE TABLE undo_rows (
    id         INTEGER PRIMARY KEY,
    step_id    INTEGER NOT NULL REFERENCES undo_steps ON DELETE CASCADE,
    table_name TEXT NOT NULL,
    key        TEXT NOT NULL,
    old        TEXT
) STRICT;
CREATE INDEX undo_rows_by_step ON undo_rows (step_id);
CREATE INDEX undo_sources_by_step ON undo_sources (step_id);

-- Format 2 kept notes on sessions, and daily goals on players.
INSERT INTO undo_rows (step_id, table_name, key, old)
WITH members AS (
    SELECT id, session_id FROM performances
    UNION SELECT old ->> 'id', old ->> 'session_id' FROM old_undo_rows
    WHERE table_name = 'performances' AND old IS NOT NULL
)
SELECT step_id, 'performances', json_object('id', m.id), json_object('note', old ->> 'note')
FROM old_undo_rows JOIN members m ON session_id = old ->> 'id'
WHERE table_name = 'sessions' AND (old ->> 'note' IS NOT NULL OR new ->> 'note' IS NOT NULL)
UNION ALL
SELECT step_id, 'daily_goals', key, json_object(
    'id', old ->> 'id', 'player_id', old ->> 'id', 'since', '1900-01-01',
    'minutes', old ->> 'daily_goal_minutes', 'days_a_week', old ->> 'days_a_week')
FROM old_undo_rows WHERE table_name = 'players' AND old IS NOT NULL;
-- Its imports were no steps and may have changed the same rows since, so only the columns that a step
-- changed are kept. Rows are put back from the last to the first, so added ones come last.
INSERT INTO undo_rows (step_id, table_name, key, old)
SELECT step_id, table_name, key, iif(old IS NULL OR new IS NULL OR table_name = 'sessions', old, (
    SELECT json_group_object(c.key, c.value) FROM json_each(old) c WHERE c.value IS NOT new ->> c.key
)) FROM old_undo_rows ORDER BY step_id, old IS NULL;
DROP TABLE old_undo_rows;
