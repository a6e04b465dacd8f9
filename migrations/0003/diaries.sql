-- Diaries ----------------------------------------------------------------------------------------

-- The diary that this one is a copy of, if any. A copy has only the rows that it added.
ALTER TABLE diaries ADD COLUMN original_id INTEGER;
