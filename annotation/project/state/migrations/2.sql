-- From format 1 to format 2.

ALTER TABLE tasks ADD COLUMN key TEXT;
CREATE INDEX tasks_of_turn ON tasks (turn);
ALTER TABLE answers ADD COLUMN retracts INTEGER NOT NULL DEFAULT 0;
ALTER TABLE answers ADD COLUMN pull INTEGER REFERENCES pulls;
ALTER TABLE batches ADD COLUMN backdated INTEGER NOT NULL DEFAULT 0;
ALTER TABLE batches ADD COLUMN fails_with INTEGER REFERENCES batches;
CREATE TABLE pulls (pull INTEGER PRIMARY KEY, at TEXT NOT NULL, complete INTEGER NOT NULL, day TEXT);
CREATE TABLE accounts (account INTEGER PRIMARY KEY, email TEXT NOT NULL, person INTEGER NOT NULL REFERENCES people);
CREATE TABLE bookmarks (bookmark INTEGER PRIMARY KEY, place TEXT NOT NULL, position TEXT NOT NULL);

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
