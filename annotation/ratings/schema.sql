-- Format version 2. Rows are only ever added: where a later row speaks of the same thing, it prevails.
-- Times are UTC, in ISO 8601.

CREATE TABLE study (settings TEXT NOT NULL);

-- A copy of the sample, so that the study outlives the dataset and the predictions.
CREATE TABLE systems (system INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE passages (passage INTEGER PRIMARY KEY, id TEXT NOT NULL, text TEXT NOT NULL);
CREATE TABLE questions ( -- those of one passage and system are numbered in order
    question INTEGER PRIMARY KEY,
    passage INTEGER NOT NULL REFERENCES passages,
    system INTEGER NOT NULL REFERENCES systems,
    turn_id INTEGER NOT NULL,
    start INTEGER NOT NULL, -- of the answer
    end INTEGER NOT NULL,
    text TEXT NOT NULL, -- as the system wrote it
    shown TEXT NOT NULL -- as raters see it
);

CREATE TABLE people (
    person INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    short_keys INTEGER NOT NULL DEFAULT 0 -- whether their tasks are from format 1
);
CREATE TABLE tasks ( -- numbered in the order in which they are shown, so that a number tells nothing else
    task INTEGER PRIMARY KEY,
    person INTEGER NOT NULL REFERENCES people,
    question INTEGER NOT NULL REFERENCES questions,
    series INTEGER NOT NULL -- the system's place, from 1, for this person and passage
);
CREATE TABLE ratings (
    rating INTEGER PRIMARY KEY,
    task INTEGER NOT NULL REFERENCES tasks,
    aspect TEXT NOT NULL,
    score INTEGER, -- null only if it is set aside
    set_aside TEXT, -- why it does not count
    done_at TEXT NOT NULL,
    origin TEXT NOT NULL,
    retracts INTEGER NOT NULL DEFAULT 0 -- whether, though set aside, it withdraws the earlier score
);
CREATE INDEX ratings_of_task ON ratings (task, aspect);

CREATE TABLE channels (channel INTEGER PRIMARY KEY, via TEXT NOT NULL);
CREATE TABLE servers (server INTEGER PRIMARY KEY, url TEXT NOT NULL);
CREATE TABLE pulls (
    pull INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    complete INTEGER NOT NULL -- whether it reached all its files and servers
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

-- The ratings that count, with the systems named.
CREATE VIEW scores AS
SELECT task, people.name AS rater, systems.name AS system, passages.id AS passage_id, turn_id,
    questions.text AS question, aspect, score
FROM ratings JOIN tasks USING (task) JOIN people USING (person) JOIN questions USING (question)
    JOIN systems USING (system) JOIN passages USING (passage)
WHERE set_aside IS NULL
    AND rating IN (SELECT max(rating) FROM ratings WHERE set_aside IS NULL OR retracts GROUP BY task, aspect);
