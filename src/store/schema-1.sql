-- Times are nanoseconds since 1970. Digests are BLAKE3. Paths are relative.

CREATE TABLE workspace (created INTEGER NOT NULL) STRICT;

-- Every folder under submissions/ that has history.
CREATE TABLE folders (
    name TEXT PRIMARY KEY,
    from_moodle INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

CREATE TABLE contents (
    digest BLOB NOT NULL UNIQUE,
    bytes BLOB NOT NULL
) STRICT;

CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    folder TEXT NOT NULL,
    problem TEXT NOT NULL,
    case_id TEXT,          -- null for a program
    path TEXT NOT NULL,    -- below the folder
    kind TEXT NOT NULL,    -- bytes, blank, too-large, link, hard-link, special or unreadable
    digest BLOB,           -- for bytes and blank
    size INTEGER NOT NULL,
    ctime INTEGER NOT NULL,
    mtime INTEGER NOT NULL,
    revision INTEGER,      -- the case's input when it arrived
    verdict TEXT           -- the first one given
) STRICT;
CREATE INDEX attempts_by_folder ON attempts (folder);

-- Each submitted file as it was last seen, and the case that it was matched to.
CREATE TABLE files (
    folder TEXT NOT NULL,
    raw_path BLOB NOT NULL,  -- below submissions/, as it is on disk
    case_id TEXT,
    kind TEXT NOT NULL,
    digest BLOB,
    size INTEGER NOT NULL,
    inode INTEGER NOT NULL,
    ctime INTEGER NOT NULL,
    mtime INTEGER NOT NULL,
    reliable INTEGER NOT NULL,
    PRIMARY KEY (folder, raw_path)
) STRICT, WITHOUT ROWID;

-- Each input that a case has had.
CREATE TABLE revisions (
    id INTEGER PRIMARY KEY,
    problem TEXT NOT NULL,
    case_id TEXT NOT NULL,
    input BLOB NOT NULL,
    since INTEGER NOT NULL,
    followed_attempts INTEGER NOT NULL
) STRICT;

-- Files that came from Canvas or Moodle, and the downloads that were filed to the end.
CREATE TABLE imports (
    folder TEXT NOT NULL,
    path TEXT NOT NULL,
    digest BLOB NOT NULL,
    late INTEGER NOT NULL,
    PRIMARY KEY (folder, path, digest)
) STRICT, WITHOUT ROWID;

CREATE TABLE downloads (
    digest BLOB NOT NULL,
    problem TEXT NOT NULL,
    PRIMARY KEY (digest, problem)
) STRICT, WITHOUT ROWID;

-- The results of comparisons, and the only record of each run of a program.
CREATE TABLE judgements (
    key BLOB NOT NULL UNIQUE,
    finding TEXT NOT NULL,
    detail TEXT NOT NULL
) STRICT;

-- Only saves work. Emptying it loses nothing.
CREATE TABLE published (
    files INTEGER PRIMARY KEY,
    state INTEGER NOT NULL
) STRICT;
