-- Students, teams, problems and cases get ids that never change, and a name becomes a column.
--
-- Names are not unique. If a folder is renamed to a name that already has a row, both rows keep
-- their ids, and queries by that name find both.
--
-- Rows are copied without being parsed, so a damaged row does not fail the migration. It goes on
-- affecting only its own student.

ALTER TABLE attempts RENAME TO old_attempts;
ALTER TABLE downloads RENAME TO old_downloads;
ALTER TABLE files RENAME TO old_files;
ALTER TABLE former_names RENAME TO old_former_names;
ALTER TABLE homes RENAME TO old_homes;
ALTER TABLE imports RENAME TO old_imports;
ALTER TABLE links RENAME TO old_links;
ALTER TABLE personal_cases RENAME TO old_personal_cases;
ALTER TABLE problems RENAME TO old_problems;
ALTER TABLE revisions RENAME TO old_revisions;
DROP INDEX personal_cases_by_input;

-- A name that a student goes by: a folder under submissions/, or an id in the roster. Aliases and
-- the roster may join several rows into one person. They do so when the rows are read, so that a
-- wrong alias can be taken back.
CREATE TABLE students (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    source TEXT  -- as JSON, the system whose download made the folder
) STRICT;
CREATE INDEX students_by_name ON students (name);
INSERT INTO students (name)
    SELECT name FROM folders
    UNION SELECT folder FROM old_attempts
    UNION SELECT folder FROM old_files
    UNION SELECT folder FROM old_homes
    UNION SELECT folder FROM old_imports
    UNION SELECT student FROM old_links
    UNION SELECT holder FROM old_personal_cases WHERE holder NOT GLOB 'team/*';
UPDATE students SET source = folders.source FROM folders WHERE folders.name = students.name;
-- Schema 1 marked only Moodle's folders, and the only other downloads were Canvas's.
UPDATE students SET source = '"canvas"' WHERE source IS NULL AND name IN (SELECT folder FROM old_imports);

-- A team as it was last seen in the roster.
CREATE TABLE teams (
    id INTEGER PRIMARY KEY,
    roster_column TEXT NOT NULL,
    name TEXT NOT NULL,
    is_present INTEGER NOT NULL
) STRICT;
INSERT INTO teams (roster_column, name, is_present)
    SELECT DISTINCT 'team', substr(holder, 6), 0 FROM old_personal_cases WHERE holder GLOB 'team/*';

CREATE TABLE team_members (
    team INTEGER NOT NULL REFERENCES teams,
    student INTEGER NOT NULL REFERENCES students,
    PRIMARY KEY (team, student)
) STRICT, WITHOUT ROWID;

-- A problem as it was last seen. An identity is a folder's inode and time of birth, which a rename
-- keeps.
CREATE TABLE problems (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    identity TEXT,
    is_present INTEGER,                    -- null until its folder has been seen with a case in it
    is_frozen INTEGER NOT NULL DEFAULT 0   -- whether changes to its scores are held
) STRICT;
CREATE INDEX problems_by_name ON problems (name);
INSERT INTO problems (name, identity, is_present) SELECT name, identity, is_present FROM old_problems;
INSERT INTO problems (name)
    SELECT problem FROM old_attempts
    UNION SELECT problem FROM old_downloads
    UNION SELECT problem FROM old_former_names
    UNION SELECT problem FROM old_personal_cases
    UNION SELECT problem FROM old_revisions
    UNION SELECT problem FROM present_cases
    EXCEPT SELECT name FROM old_problems;
-- Schema 1's files named their problem as the student's folder spelled it, in any letter case.
UPDATE old_files SET problem = coalesce(
    (SELECT name FROM problems WHERE name = old_files.problem COLLATE BINARY),
    (SELECT min(name) FROM problems WHERE name = old_files.problem COLLATE NOCASE),
    problem,
    '');
INSERT INTO problems (name) SELECT problem COLLATE BINARY FROM old_files EXCEPT SELECT name FROM problems;

CREATE TABLE cases (
    id INTEGER PRIMARY KEY,
    problem INTEGER NOT NULL REFERENCES problems,
    name TEXT NOT NULL,
    is_present INTEGER NOT NULL DEFAULT 0,  -- whether the problem had it when the problem was last seen
    input BLOB                              -- its input then, or null if that could not be read
) STRICT;
CREATE INDEX cases_by_name ON cases (problem, name);
INSERT INTO cases (problem, name, is_present, input)
    SELECT problems.id, named.case_id, present.case_id NOT NULL, present.input
    FROM (
        SELECT problem, case_id FROM old_attempts
        UNION SELECT problem COLLATE BINARY, case_id FROM old_files
        UNION SELECT problem, case_id FROM old_personal_cases
        UNION SELECT problem, case_id FROM old_revisions
        UNION SELECT problem, case_id FROM present_cases
    ) AS named
    JOIN problems ON problems.name = named.problem
    LEFT JOIN present_cases AS present ON present.problem = named.problem AND present.case_id = named.case_id
    WHERE named.case_id NOT NULL;

CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    student INTEGER NOT NULL REFERENCES students,  -- who handed it in
    team INTEGER REFERENCES teams,                 -- its owner, or null if the student owns it
    problem INTEGER NOT NULL REFERENCES problems,
    case_id INTEGER REFERENCES cases,              -- null for a program
    path TEXT NOT NULL,                            -- below the student's folder
    kind TEXT NOT NULL,                            -- bytes, blank, too-large, link, hard-link, special or unreadable
    digest BLOB,                                   -- for bytes and blank
    size INTEGER NOT NULL,
    sources TEXT,                                  -- as JSON, for a program of several files
    ctime INTEGER NOT NULL,
    mtime INTEGER NOT NULL,
    origin TEXT,                                   -- upload, download, late-download, or null if dropped
    revision INTEGER,                              -- the case's input when it arrived
    is_free INTEGER NOT NULL,                      -- it came while nothing could judge it
    verdict TEXT,                                  -- the first one given
    judged_by INTEGER                              -- stands for the answers that gave that verdict
) STRICT;
INSERT INTO attempts
    SELECT old.id, students.id, NULL, problems.id, cases.id, path, kind, digest, size, sources, ctime, mtime, origin,
        revision, is_free, verdict, judged_by
    FROM old_attempts AS old
    JOIN students ON students.name = old.folder
    JOIN problems ON problems.name = old.problem
    LEFT JOIN cases ON cases.problem = problems.id AND cases.name = old.case_id;
CREATE INDEX attempts_by_student ON attempts (student);
CREATE INDEX attempts_by_team ON attempts (team) WHERE team NOT NULL;

-- Each student folder, or "home", that has been seen under submissions/.
CREATE TABLE homes (
    id INTEGER PRIMARY KEY,
    raw BLOB NOT NULL UNIQUE,       -- its name on disk
    student INTEGER NOT NULL REFERENCES students,
    identity TEXT,
    after_attempt INTEGER NOT NULL  -- the newest of anyone's attempts when it appeared
) STRICT;
CREATE INDEX homes_by_student ON homes (student);
INSERT INTO homes (raw, student, identity, after_attempt)
    SELECT raw, students.id, identity, after_attempt FROM old_homes JOIN students ON name = folder;
-- When schema 2 chose not to follow a folder's rename, it kept the identity under both names.
-- Clearing such identities keeps that rename from being followed now.
UPDATE homes SET identity = NULL WHERE identity IN (SELECT identity FROM homes GROUP BY identity HAVING count(*) > 1);
INSERT OR IGNORE INTO homes (raw, student, after_attempt)
    SELECT substr(raw_path, 1, instr(raw_path, x'2f') - 1), students.id, 0 FROM old_files JOIN students ON name = folder;

-- Each submitted file as it was last seen, and the case that it was matched to.
CREATE TABLE files (
    home INTEGER NOT NULL REFERENCES homes,
    raw_path BLOB NOT NULL,      -- below the home, as it is on disk
    problem INTEGER NOT NULL REFERENCES problems,
    case_id INTEGER REFERENCES cases,
    has_moved INTEGER NOT NULL,  -- its case or problem was renamed, so it stays with that case until it is rewritten
    kind TEXT NOT NULL,
    digest BLOB,
    size INTEGER NOT NULL,
    inode INTEGER NOT NULL,
    ctime INTEGER NOT NULL,
    mtime INTEGER NOT NULL,
    reliable INTEGER NOT NULL,
    PRIMARY KEY (home, raw_path)
) STRICT, WITHOUT ROWID;
INSERT OR REPLACE INTO files
    SELECT homes.id, substr(raw_path, instr(raw_path, x'2f') + 1), problems.id, cases.id, has_moved, kind, digest, size,
        inode, ctime, mtime, reliable
    FROM old_files AS old
    JOIN homes ON homes.raw = substr(raw_path, 1, instr(raw_path, x'2f') - 1)
    JOIN problems ON problems.name = old.problem COLLATE BINARY
    LEFT JOIN cases ON cases.problem = problems.id AND cases.name = old.case_id
    ORDER BY ctime;

-- Each input that a case has had.
CREATE TABLE revisions (
    id INTEGER PRIMARY KEY,
    case_id INTEGER NOT NULL REFERENCES cases,
    input BLOB NOT NULL,
    since INTEGER NOT NULL,
    followed_attempts INTEGER NOT NULL  -- whether the problem had attempts by then
) STRICT;
INSERT INTO revisions
    SELECT old.id, cases.id, old.input, since, followed_attempts
    FROM old_revisions AS old
    JOIN problems ON problems.name = old.problem
    JOIN cases ON cases.problem = problems.id AND cases.name = old.case_id;

-- The inputs that were generated for just one student or one team. Their bytes are in `contents`.
CREATE TABLE personal_cases (
    student INTEGER REFERENCES students,
    team INTEGER REFERENCES teams,
    case_id INTEGER NOT NULL REFERENCES cases,
    input BLOB NOT NULL,
    since INTEGER NOT NULL,
    followed_attempts INTEGER NOT NULL,  -- whether the holder had attempts at the problem by then
    CHECK ((student IS NULL) != (team IS NULL)),
    UNIQUE (student, case_id),
    UNIQUE (team, case_id)
) STRICT;
CREATE INDEX personal_cases_by_input ON personal_cases (input);
INSERT INTO personal_cases
    SELECT iif(teams.id IS NULL, students.id, NULL), teams.id, cases.id, old.input, since, followed_attempts
    FROM old_personal_cases AS old
    LEFT JOIN students ON students.name = holder
    LEFT JOIN teams ON holder GLOB 'team/*' AND teams.name = substr(holder, 6)
    JOIN problems ON problems.name = old.problem
    JOIN cases ON cases.problem = problems.id AND cases.name = old.case_id;

-- Students' private links to the portal.
CREATE TABLE links (
    digest BLOB NOT NULL UNIQUE,
    secret TEXT NOT NULL,
    student INTEGER NOT NULL REFERENCES students
) STRICT;
INSERT INTO links
    SELECT digest, secret, students.id FROM old_links JOIN students ON name = student ORDER BY old_links.rowid;

-- Files that came in a download from Canvas or Moodle.
CREATE TABLE imports (
    student INTEGER NOT NULL REFERENCES students,
    path TEXT NOT NULL,
    digest BLOB NOT NULL,
    late INTEGER NOT NULL,
    PRIMARY KEY (student, path, digest)
) STRICT, WITHOUT ROWID;
INSERT INTO imports SELECT students.id, path, digest, late FROM old_imports JOIN students ON name = folder;

-- The downloads that were imported in full.
CREATE TABLE downloads (
    digest BLOB NOT NULL,
    problem INTEGER NOT NULL REFERENCES problems,
    PRIMARY KEY (digest, problem)
) STRICT, WITHOUT ROWID;
INSERT INTO downloads SELECT digest, problems.id FROM old_downloads JOIN problems ON name = problem;

-- Names that a problem had or, where that is not certain, may have had.
CREATE TABLE former_names (
    name TEXT NOT NULL,
    problem INTEGER NOT NULL REFERENCES problems,
    is_certain INTEGER NOT NULL,
    PRIMARY KEY (name, problem)
) STRICT, WITHOUT ROWID;
INSERT INTO former_names
    SELECT old.name, problems.id, is_certain FROM old_former_names AS old JOIN problems ON problems.name = old.problem;

-- The ledger. A student's score on a problem is that of their newest change which is not held.
CREATE TABLE score_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- a withdrawn change's id is never used again
    student INTEGER NOT NULL REFERENCES students,
    problem INTEGER NOT NULL REFERENCES problems,
    status TEXT NOT NULL,                  -- applied, needs-review or held
    at INTEGER NOT NULL,
    points_before INTEGER,                 -- in hundredths, or null for a first score
    score_after TEXT NOT NULL,             -- as JSON, with its groups
    causes TEXT NOT NULL,                  -- as JSON
    was_settled INTEGER NOT NULL,
    basis TEXT                             -- as JSON, a digest of each input that the score was last worked out from
) STRICT;
CREATE INDEX score_changes_by_student ON score_changes (student, problem, status);
CREATE INDEX score_changes_unreviewed ON score_changes (status) WHERE status != 'applied';

-- The scores that have been exported to a gradebook, and so are settled.
CREATE TABLE exported_scores (
    student INTEGER NOT NULL REFERENCES students,
    problem INTEGER NOT NULL REFERENCES problems,
    PRIMARY KEY (student, problem)
) STRICT, WITHOUT ROWID;

DROP TABLE folders;
DROP TABLE present_cases;
DROP TABLE old_attempts;
DROP TABLE old_downloads;
DROP TABLE old_files;
DROP TABLE old_former_names;
DROP TABLE old_homes;
DROP TABLE old_imports;
DROP TABLE old_links;
DROP TABLE old_personal_cases;
DROP TABLE old_problems;
DROP TABLE old_revisions;
