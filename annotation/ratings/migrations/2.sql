-- From format 1 to format 2.

ALTER TABLE people ADD COLUMN short_keys INTEGER NOT NULL DEFAULT 0;
UPDATE people SET short_keys = 1;
ALTER TABLE ratings ADD COLUMN retracts INTEGER NOT NULL DEFAULT 0;
CREATE TABLE pulls (pull INTEGER PRIMARY KEY, at TEXT NOT NULL, complete INTEGER NOT NULL);
CREATE TABLE accounts (account INTEGER PRIMARY KEY, email TEXT NOT NULL, person INTEGER NOT NULL REFERENCES people);
CREATE TABLE bookmarks (bookmark INTEGER PRIMARY KEY, place TEXT NOT NULL, position TEXT NOT NULL);

DROP VIEW scores;
CREATE VIEW scores AS
SELECT task, people.name AS rater, systems.name AS system, passages.id AS passage_id, turn_id,
    questions.text AS question, aspect, score
FROM ratings JOIN tasks USING (task) JOIN people USING (person) JOIN questions USING (question)
    JOIN systems USING (system) JOIN passages USING (passage)
WHERE set_aside IS NULL
    AND rating IN (SELECT max(rating) FROM ratings WHERE set_aside IS NULL OR retracts GROUP BY task, aspect);
