-- What a technician keeps about pianos and services.

ALTER TABLE pianos ADD COLUMN make TEXT;
ALTER TABLE pianos ADD COLUMN serial TEXT;
ALTER TABLE pianos ADD COLUMN room TEXT;

-- A tuning resets nothing. Every other service, and one of no kind, resets the keys that it covers.
ALTER TABLE services ADD COLUMN kind TEXT
    CHECK (kind IN ('tuning', 'regulation', 'voicing', 'repair', 'other'));
-- In hundredths of the owner's currency.
ALTER TABLE services ADD COLUMN cost_cents INTEGER CHECK (cost_cents >= 0);
-- A JSON array of the keys that were serviced, if they are not all those from low_key to high_key.
ALTER TABLE services ADD COLUMN key_list TEXT CHECK (key_list IS NULL OR json_valid(key_list));
