ALTER TABLE attempts ADD COLUMN judged_by INTEGER;                  -- stands for the answers that gave its verdict
ALTER TABLE attempts ADD COLUMN sources TEXT;                       -- as JSON, for a program of several files
ALTER TABLE attempts ADD COLUMN origin TEXT;                        -- upload, download, late-download, or null if dropped
ALTER TABLE attempts ADD COLUMN is_free INTEGER NOT NULL DEFAULT 0;  -- it came while nothing could judge it

ALTER TABLE folders ADD COLUMN source TEXT;  -- as JSON, the system whose download made it
UPDATE folders SET source = '"moodle"' WHERE from_moodle;
ALTER TABLE folders DROP COLUMN from_moodle;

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

-- Only save work: what the search for a failing program's cause found, and its runs while it is under way.
CREATE TABLE searches (
    key BLOB NOT NULL UNIQUE,
    findings TEXT NOT NULL
) STRICT;

CREATE TABLE probes (
    search BLOB NOT NULL,
    run BLOB NOT NULL,
    record TEXT NOT NULL,
    output BLOB NOT NULL,
    UNIQUE (search, run)
) STRICT;

-- Students' private links to the portal, each under the name that its student had when it was made.
CREATE TABLE links (
    digest BLOB NOT NULL UNIQUE,
    secret TEXT NOT NULL,
    student TEXT NOT NULL
) STRICT;

-- Personal cases are drawn from this secret, so a restored backup draws again those that were made after it.
CREATE TABLE personal_secret (bytes BLOB NOT NULL) STRICT;
INSERT INTO personal_secret VALUES (randomblob(32));

-- Their inputs are in `contents`. A holder is the name that a student had then, or `team/` and a team's.
CREATE TABLE personal_cases (
    holder TEXT NOT NULL,
    problem TEXT NOT NULL,
    case_id TEXT NOT NULL,
    input BLOB NOT NULL,
    since INTEGER NOT NULL,
    followed_attempts INTEGER NOT NULL,  -- whether the holder had attempts at the problem by then
    PRIMARY KEY (holder, problem, case_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX personal_cases_by_input ON personal_cases (input);

-- The rest is for noticing renames. An identity is a folder's inode and time of birth, where the disk tells that.

-- Each folder that has been seen under submissions/.
CREATE TABLE homes (
    raw BLOB PRIMARY KEY,         -- its name on disk
    folder TEXT NOT NULL,
    identity TEXT,
    after_attempt INTEGER NOT NULL  -- the newest of anyone's attempts when it appeared
) STRICT, WITHOUT ROWID;
INSERT OR IGNORE INTO homes SELECT substr(raw_path, 1, instr(raw_path, x'2f') - 1), folder, NULL, 0 FROM files;

-- Each problem as it was last seen, with its cases.
CREATE TABLE problems (
    name TEXT PRIMARY KEY,
    identity TEXT,
    is_present INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO problems SELECT DISTINCT problem, NULL, 1 FROM revisions;

CREATE TABLE present_cases (
    problem TEXT NOT NULL,
    case_id TEXT NOT NULL,
    input BLOB,  -- null if it could not be read
    PRIMARY KEY (problem, case_id)
) STRICT, WITHOUT ROWID;
INSERT OR REPLACE INTO present_cases SELECT problem, case_id, input FROM revisions ORDER BY id;

-- Names that a problem had or, where that is not certain, may have had.
CREATE TABLE former_names (
    name TEXT NOT NULL,
    problem TEXT NOT NULL,
    is_certain INTEGER NOT NULL,
    PRIMARY KEY (name, problem)
) STRICT, WITHOUT ROWID;

-- A file whose case or problem was renamed stays with it until its content changes, whatever it is called.
ALTER TABLE files ADD COLUMN problem TEXT COLLATE NOCASE;
ALTER TABLE files ADD COLUMN has_moved INTEGER NOT NULL DEFAULT 0;
UPDATE files SET problem = CAST(substr(raw_path, instr(raw_path, x'2f') + 1) AS TEXT);
UPDATE files SET problem = substr(problem, 1, instr(problem, '/') - 1);
