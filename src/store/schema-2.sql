ALTER TABLE attempts ADD COLUMN judged_by INTEGER;

-- What follows the first part of a large content, which is written a little at a time.
CREATE TABLE content_parts (
    digest BLOB NOT NULL,
    number INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    UNIQUE (digest, number)
) STRICT;

-- Records: a second run could come out differently. Their short outputs are in `contents`.
CREATE TABLE runs (
    key BLOB NOT NULL UNIQUE,
    record TEXT NOT NULL
) STRICT;

-- From here on `judgements` is only read. It keeps the first release's runs, which have a usage or did not compile.
DELETE FROM judgements WHERE CASE WHEN json_valid(finding)
    THEN finding ->> 'usage' IS NULL AND finding ->> 'verdict' != 'CompileError' ELSE 1 END;

-- Only saves work. Emptying it loses no attempt and no run, though a run whose output was not kept is repeated.
CREATE TABLE comparisons (
    key BLOB NOT NULL UNIQUE,
    finding TEXT NOT NULL,
    diff TEXT NOT NULL
) STRICT;
