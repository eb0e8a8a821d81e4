-- From format 1 to format 2.

ALTER TABLE tasks ADD COLUMN key TEXT;
CREATE INDEX tasks_of_turn ON tasks (turn);
ALTER TABLE answers ADD COLUMN retracts INTEGER NOT NULL DEFAULT 0;
ALTER TABLE answers ADD COLUMN pull INTEGER REFERENCES pulls;
ALTER TABLE batches ADD COLUMN backdated INTEGER NOT NULL DEFAULT 0;
ALTER TABLE batches ADD COLUMN fails_with INTEGER REFERENCES batches;
CREATE TABLE certification (version INTEGER PRIMARY KEY, margin REAL NOT NULL, sections TEXT NOT NULL, votes BLOB);
CREATE TABLE pulls (pull INTEGER PRIMARY KEY, at TEXT NOT NULL, complete INTEGER NOT NULL, day TEXT);
CREATE TABLE accounts (account INTEGER PRIMARY KEY, email TEXT NOT NULL, person INTEGER NOT NULL REFERENCES people);
CREATE TABLE bookmarks (bookmark INTEGER PRIMARY KEY, place TEXT NOT NULL, position TEXT NOT NULL);
ALTER TABLE answers ADD COLUMN guidelines INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sheets ADD COLUMN guidelines INTEGER NOT NULL DEFAULT 0;
CREATE TABLE gold (
    passage INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    text TEXT NOT NULL,
    suggestions TEXT NOT NULL,
    twin INTEGER REFERENCES passages,
    seen_by TEXT NOT NULL
);
CREATE TABLE truths (
    version INTEGER PRIMARY KEY,
    passage INTEGER NOT NULL REFERENCES gold,
    truths TEXT NOT NULL
);
CREATE TABLE showings (
    showing INTEGER PRIMARY KEY,
    passage INTEGER NOT NULL REFERENCES gold,
    person INTEGER NOT NULL REFERENCES people,
    stage INTEGER NOT NULL,
    purpose TEXT NOT NULL,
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
    scores TEXT,
    at TEXT NOT NULL
);
CREATE TABLE trial_channels (channel INTEGER PRIMARY KEY, via TEXT NOT NULL);
CREATE TABLE models ( -- the annotators that are models
    model INTEGER PRIMARY KEY,
    person INTEGER NOT NULL REFERENCES people,
    url TEXT NOT NULL -- the server on which it took its test
);
CREATE TABLE guidelines (
    version INTEGER PRIMARY KEY,
    rules TEXT NOT NULL,
    examples TEXT NOT NULL,
    at TEXT NOT NULL
);
CREATE TABLE pay_periods (
    period INTEGER PRIMARY KEY,
    last_day TEXT NOT NULL,
    terms TEXT NOT NULL,
    lines TEXT NOT NULL,
    hours TEXT NOT NULL,
    at TEXT NOT NULL
);

-- In format 1, a batch stayed open after its sample was drawn, and late work could pass on the earlier verdicts. Such
-- work moves to a new batch, to wait for a sample of its own. Whatever was sampled stays, so no standing changes.

CREATE TEMP TABLE sampled AS
SELECT answer, batch, (
    SELECT verdicts.verdict FROM tasks JOIN answers AS verdicts USING (task)
    WHERE subject = samples.answer AND stage = 3 AND verdicts.set_aside IS NULL ORDER BY verdicts.answer DESC
) AS verdict
FROM samples JOIN answers USING (answer);

-- A late answer's lot is the first draw that could have taken it.
CREATE TEMP TABLE late AS
SELECT answer, task, batch, (
    SELECT min(draw) FROM draws WHERE draws.batch = answers.batch AND last_answer >= answer
) AS lot
FROM answers JOIN (SELECT batch, min(last_answer) AS closed_at FROM draws GROUP BY batch) USING (batch)
WHERE answer > closed_at;

-- A lot also stays if it passed on a full sample of its own.
DELETE FROM late WHERE answer IN (SELECT answer FROM sampled) OR lot IN (
    SELECT lot FROM late JOIN draws ON draw = lot LEFT JOIN sampled USING (answer) GROUP BY lot
    HAVING count(verdict) = count(sampled.batch) AND 100 * sum(verdict = 0) > 95 * count(verdict)
        AND count(verdict) >= max(20, round(share * count(DISTINCT task), 6))
);

-- Late work that was rejected with its batch stays rejected, unless the auditor corrects that batch's verdicts.
CREATE TEMP TABLE numbering AS SELECT max(batch) AS shift FROM batches;
INSERT INTO batches (batch, person, stage, day, redone, fails_with)
SELECT batch + shift, person, stage, day, redone, (
    SELECT batch FROM sampled WHERE sampled.batch = batches.batch GROUP BY batch
    HAVING count(verdict) = count(*) AND 100 * sum(verdict = 0) <= 95 * count(*)
)
FROM batches, numbering WHERE batch IN (SELECT batch FROM late);
UPDATE answers SET batch = batch + (SELECT shift FROM numbering) WHERE answer IN (SELECT answer FROM late);

DROP TABLE sampled;
DROP TABLE late;
DROP TABLE numbering;
