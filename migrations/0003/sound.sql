-- Sound ------------------------------------------------------------------------------------------

-- Of a sound recording, the model or program that heard it, and the pitch of its piano.
ALTER TABLE imports ADD COLUMN transcriber TEXT;
ALTER TABLE imports ADD COLUMN a4_hz REAL CHECK (a4_hz > 0);
