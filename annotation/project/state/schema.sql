-- Format version 2. Rows are only ever added: where a later row speaks of the same thing, it prevails.
-- The one exception is a batch's day, which `pull --day` can correct.
-- Passages and turns are numbered from 0, in the dataset's order. Times are UTC, in ISO 8601.

CREATE TABLE project (settings TEXT NOT NULL, manifest TEXT NOT NULL);

-- A copy of the dataset, so that the project outlives it.
CREATE TABLE passages (
    passage INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    split TEXT NOT NULL,
    source TEXT NOT NULL,
    text TEXT NOT NULL,
    sentences TEXT NOT NULL -- JSON: [[start, end], ...]
);
CREATE TABLE turns (
    turn INTEGER PRIMARY KEY,
    passage INTEGER NOT NULL REFERENCES passages,
    review INTEGER NOT NULL, -- whether people vote on it
    turn_id INTEGER NOT NULL,
    original_question TEXT NOT NULL,
    original_answer TEXT NOT NULL,
    evidence_start INTEGER,
    evidence_end INTEGER,
    keep INTEGER NOT NULL,
    reason TEXT,
    start INTEGER,
    end INTEGER,
    question TEXT NOT NULL,
    needs_rewrite INTEGER NOT NULL,
    confidence REAL NOT NULL,
    decided_by TEXT NOT NULL
);
CREATE INDEX turns_of_passage ON turns (passage);

CREATE TABLE people (person INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE memberships (
    membership INTEGER PRIMARY KEY,
    person INTEGER NOT NULL REFERENCES people,
    active INTEGER NOT NULL,
    at TEXT NOT NULL
);
CREATE TABLE assignments (
    assignment INTEGER PRIMARY KEY,
    passage INTEGER NOT NULL REFERENCES passages,
    stage INTEGER NOT NULL,
    slot INTEGER NOT NULL,
    person INTEGER REFERENCES people -- null while nobody can take it
);

CREATE TABLE tasks (
    task INTEGER PRIMARY KEY,
    stage INTEGER NOT NULL, -- 0 vote, 1 span, 2 adjudication, 3 audit, 4 the rules' decision
    turn INTEGER NOT NULL, -- of the table `turns`, or of gold
    slot INTEGER NOT NULL,
    person INTEGER NOT NULL REFERENCES people,
    context TEXT NOT NULL,
    subject INTEGER REFERENCES answers,
    key TEXT -- null in a task from format 1, whose key follows from its number
);
CREATE INDEX tasks_of_turn ON tasks (turn);
CREATE INDEX tasks_on_answer ON tasks (subject) WHERE subject IS NOT NULL;
CREATE TABLE answers (
    answer INTEGER PRIMARY KEY,
    task INTEGER NOT NULL REFERENCES tasks,
    batch INTEGER REFERENCES batches,
    set_aside TEXT, -- why it does not count
    keep INTEGER,
    start INTEGER,
    end INTEGER,
    question TEXT,
    verdict INTEGER, -- 0 accept, 1 fix, 2 reject
    feedback TEXT,
    done_at TEXT NOT NULL,
    seconds REAL,
    origin TEXT NOT NULL,
    retracts INTEGER NOT NULL DEFAULT 0, -- whether, though set aside, it withdraws the task's earlier answer
    pull INTEGER REFERENCES pulls,
    guidelines INTEGER NOT NULL DEFAULT 0 -- the version that it was given under
);
CREATE INDEX answers_to_task ON answers (task);

CREATE TABLE batches (
    batch INTEGER PRIMARY KEY,
    person INTEGER NOT NULL REFERENCES people,
    stage INTEGER NOT NULL,
    day TEXT NOT NULL, -- in the project's time zone
    redone INTEGER NOT NULL,
    backdated INTEGER NOT NULL DEFAULT 0, -- whether the day is a file's date from before the person joined
    fails_with INTEGER REFERENCES batches -- for late work from format 1: the rejected batch that it had joined
);
CREATE TABLE draws (
    draw INTEGER PRIMARY KEY,
    batch INTEGER NOT NULL REFERENCES batches,
    last_answer INTEGER NOT NULL REFERENCES answers, -- the batch closed after this one
    share REAL NOT NULL,
    minimum INTEGER NOT NULL,
    at TEXT NOT NULL
);
CREATE TABLE samples (answer INTEGER PRIMARY KEY REFERENCES answers, draw INTEGER NOT NULL REFERENCES draws);

CREATE TABLE certification ( -- it has rows only in the folder of `audit --final`
    version INTEGER PRIMARY KEY,
    margin REAL NOT NULL,
    sections TEXT NOT NULL, -- JSON: what the dataset's card said besides the standard sections
    votes BLOB -- in the first row: the dataset's raw votes, as Parquet
);

CREATE TABLE channels (channel INTEGER PRIMARY KEY, stage INTEGER NOT NULL, via TEXT NOT NULL);
CREATE TABLE servers (server INTEGER PRIMARY KEY, url TEXT NOT NULL);
CREATE TABLE sheets (
    sheet INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    stage INTEGER NOT NULL,
    guidelines INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE sheet_rows (
    sheet INTEGER NOT NULL REFERENCES sheets,
    task INTEGER NOT NULL REFERENCES tasks,
    PRIMARY KEY (sheet, task)
) WITHOUT ROWID;
CREATE TABLE pulls (
    pull INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    complete INTEGER NOT NULL, -- whether it reached all its files and servers
    day TEXT -- the working day, if the manager named one
);
CREATE TABLE accounts (account INTEGER PRIMARY KEY, email TEXT NOT NULL, person INTEGER NOT NULL REFERENCES people);
CREATE TABLE bookmarks ( -- how far a server's work has been read
    bookmark INTEGER PRIMARY KEY,
    place TEXT NOT NULL,
    position TEXT NOT NULL -- JSON
);
CREATE TABLE pulled_files (
    file INTEGER PRIMARY KEY,
    place TEXT NOT NULL,
    sha256 TEXT -- null if some of it could not be read
);

-- Gold lies apart from the dataset. Its turns are numbered from 50,000,000, and a passage has its first turn's number.
CREATE TABLE gold (
    passage INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    text TEXT NOT NULL,
    suggestions TEXT NOT NULL, -- JSON: a decision for each turn, which people are shown
    twin INTEGER REFERENCES passages, -- the dataset's passage with the same text
    seen_by TEXT NOT NULL -- JSON: the names of those whose work it is
);
CREATE TABLE truths (
    version INTEGER PRIMARY KEY,
    passage INTEGER NOT NULL REFERENCES gold,
    truths TEXT NOT NULL -- JSON: the right answer to each turn
);
CREATE TABLE showings (
    showing INTEGER PRIMARY KEY,
    passage INTEGER NOT NULL REFERENCES gold,
    person INTEGER NOT NULL REFERENCES people,
    stage INTEGER NOT NULL,
    purpose TEXT NOT NULL, -- practice, test or hidden
    trial INTEGER REFERENCES trials,
    UNIQUE (person, passage)
);
CREATE TABLE hidden_shares (change INTEGER PRIMARY KEY, share REAL NOT NULL, last_task INTEGER NOT NULL);
CREATE TABLE trials (
    trial INTEGER PRIMARY KEY,
    person INTEGER NOT NULL REFERENCES people,
    pass_mark REAL NOT NULL,
    at TEXT NOT NULL
);
CREATE TABLE trial_results (
    trial INTEGER PRIMARY KEY REFERENCES trials,
    passed INTEGER NOT NULL,
    scores TEXT, -- JSON, by stage. Null if the person left before the end
    at TEXT NOT NULL
);
CREATE TABLE trial_channels (channel INTEGER PRIMARY KEY, via TEXT NOT NULL);
CREATE TABLE models ( -- the annotators that are models
    model INTEGER PRIMARY KEY,
    person INTEGER NOT NULL REFERENCES people,
    url TEXT NOT NULL -- the server on which it took its test
);

CREATE TABLE guidelines ( -- the manager's own. Version 0, which has no row, is the toolkit's
    version INTEGER PRIMARY KEY,
    rules TEXT NOT NULL, -- JSON: lines by stage
    examples TEXT NOT NULL, -- the same, and the passages that they are from
    at TEXT NOT NULL
);

CREATE TABLE pay_periods ( -- those that are closed
    period INTEGER PRIMARY KEY,
    last_day TEXT NOT NULL,
    terms TEXT NOT NULL, -- JSON: the rates, and which work is paid
    lines TEXT NOT NULL, -- JSON: each person's work and pay. Money is in decimal digits
    hours TEXT NOT NULL, -- JSON: the timesheet's entries that were new or changed
    at TEXT NOT NULL
);
