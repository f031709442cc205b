-- Adds what a course's rules and its staff need. No existing row changes.

-- Favours to single students. A grant with neither a problem nor a set is for the whole term. Rows
-- are never deleted.
CREATE TABLE grants (
    id INTEGER PRIMARY KEY,
    student INTEGER NOT NULL REFERENCES students,
    problem INTEGER REFERENCES problems,
    problem_set TEXT,
    effects TEXT NOT NULL,  -- as JSON
    given_by TEXT NOT NULL,
    given_at INTEGER NOT NULL,
    reason TEXT NOT NULL,
    revoked_by TEXT,
    revoked_at INTEGER
) STRICT;
CREATE INDEX grants_by_student ON grants (student);

-- When each student started each timed problem.
CREATE TABLE starts (
    student INTEGER NOT NULL REFERENCES students,
    problem INTEGER NOT NULL REFERENCES problems,
    at INTEGER NOT NULL,
    PRIMARY KEY (student, problem)
) STRICT, WITHOUT ROWID;

-- The assistants. Only a digest of each one's token is kept.
CREATE TABLE staff (
    name TEXT NOT NULL PRIMARY KEY,
    sections TEXT NOT NULL,  -- as JSON
    token_digest BLOB NOT NULL UNIQUE
) STRICT;

-- The warnings that the teacher has read and accepts.
CREATE TABLE dismissed_warnings (
    id TEXT NOT NULL PRIMARY KEY
) STRICT, WITHOUT ROWID;
