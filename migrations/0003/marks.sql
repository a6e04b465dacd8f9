-- Marks ------------------------------------------------------------------------------------------

-- A stretch of a recording that is kept as an idea: the notes pressed from from_us until to_us,
-- counted from the performance's first press.
CREATE TABLE marks (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    performance_id INTEGER NOT NULL REFERENCES performances ON DELETE CASCADE,
    from_us        INTEGER NOT NULL CHECK (from_us >= 0),
    to_us          INTEGER NOT NULL CHECK (to_us > from_us),
    name           TEXT
) STRICT;
CREATE INDEX marks_by_performance ON marks (performance_id, to_us);
