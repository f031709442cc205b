-- Adds what second downloads and LTI need. No existing value changes.

-- For a folder from Moodle, the roster id that a grading worksheet gave as its owner's ID number.
ALTER TABLE students ADD COLUMN id_number TEXT;

-- Whether an imported file was in its student's newest download.
ALTER TABLE imports ADD COLUMN is_current INTEGER NOT NULL DEFAULT 1;
-- Set if the student withdrew the file. Its attempts up to this id no longer count.
ALTER TABLE imports ADD COLUMN withdrawn_up_to INTEGER;

-- Each course on a platform that a launch has come from.
CREATE TABLE lti_courses (
    id INTEGER PRIMARY KEY,
    issuer TEXT NOT NULL,
    client_id TEXT NOT NULL,
    context TEXT NOT NULL,
    services TEXT NOT NULL DEFAULT '{}',  -- as JSON
    outage TEXT,                          -- as JSON, while the platform takes no scores
    list_fault TEXT,                      -- why the members or the columns could not be read last time
    UNIQUE (issuer, client_id, context)
) STRICT;

-- Each person whom a launch or the member list has named.
CREATE TABLE lti_members (
    course INTEGER NOT NULL REFERENCES lti_courses,
    user TEXT NOT NULL,
    name TEXT NOT NULL,
    id_number TEXT,
    custom_id TEXT,
    listed_role TEXT,
    launched_role TEXT,
    has_left INTEGER NOT NULL,
    student INTEGER REFERENCES students,  -- set by the first launch that opened a student's page
    PRIMARY KEY (course, user)
) STRICT, WITHOUT ROWID;

-- The columns of the platform's gradebook that scores go to.
CREATE TABLE lti_columns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    course INTEGER NOT NULL REFERENCES lti_courses,
    url TEXT NOT NULL,
    written_name TEXT NOT NULL,
    problem INTEGER REFERENCES problems,  -- this and problem_set are null if the name meant nothing yet
    problem_set TEXT,
    UNIQUE (course, url)
) STRICT;

-- The newest grade for each cell of the platform's gradebook, whether or not it has been sent.
CREATE TABLE lti_outbox (
    user TEXT NOT NULL,
    column_id INTEGER NOT NULL REFERENCES lti_columns,
    wanted TEXT NOT NULL,    -- as JSON
    delivery TEXT NOT NULL,  -- awaits-sync, waiting, kept-back, sent, refused or changed-by-hand
    next_try INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    reason TEXT,
    past TEXT NOT NULL,      -- as JSON
    PRIMARY KEY (user, column_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX lti_outbox_by_column ON lti_outbox (column_id, delivery);
CREATE INDEX lti_outbox_to_try ON lti_outbox (next_try) WHERE delivery IN ('waiting', 'refused', 'changed-by-hand');

-- The one-time addresses that `lti setup` has printed. Only a digest of each secret is kept.
CREATE TABLE lti_invitations (
    digest BLOB NOT NULL UNIQUE,
    expires INTEGER NOT NULL,
    request BLOB,  -- a digest of the registration request that used the address
    settings TEXT  -- the [lti] table that the registration gave
) STRICT;
