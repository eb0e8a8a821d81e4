-- A study of format version 1, with simulated raters.
PRAGMA application_id = 1397835602;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE channels (channel INTEGER PRIMARY KEY, via TEXT NOT NULL);
INSERT INTO "channels" VALUES(1,'csv');
CREATE TABLE passages (passage INTEGER PRIMARY KEY, id TEXT NOT NULL, text TEXT NOT NULL);
INSERT INTO "passages" VALUES(1,'584b53501d06d658','A storm hit Oslo in March. It was short. Nine boats sank.');
CREATE TABLE people (person INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
INSERT INTO "people" VALUES(1,'r1');
INSERT INTO "people" VALUES(2,'r2');
CREATE TABLE pulled_files (
    file INTEGER PRIMARY KEY,
    place TEXT NOT NULL,
    sha256 TEXT -- null if some of it could not be read
);
INSERT INTO "pulled_files" VALUES(1,'file:///study/sheets/r1-ratings-1.csv','f8da0815982517f22f3911910d71a0713f6814b488eb0f6e92e61e1cff5a8c05');
INSERT INTO "pulled_files" VALUES(2,'file:///study/sheets/r2-ratings-2.csv','363fa8981e244e0f9a3babd72def1dc407e422b73aa385db94cd4ac4736c908a');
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
INSERT INTO "questions" VALUES(1,1,1,1,12,16,'What else?','what else?');
INSERT INTO "questions" VALUES(2,1,1,3,41,45,'What else?','what else?');
INSERT INTO "questions" VALUES(3,1,2,1,12,16,'Which city was hit?','which city was hit?');
INSERT INTO "questions" VALUES(4,1,2,3,41,45,'How many boats sank?','how many boats sank?');
CREATE TABLE ratings (
    rating INTEGER PRIMARY KEY,
    task INTEGER NOT NULL REFERENCES tasks,
    aspect TEXT NOT NULL,
    score INTEGER, -- null only if it is set aside
    set_aside TEXT, -- why it does not count
    done_at TEXT NOT NULL,
    origin TEXT NOT NULL
);
INSERT INTO "ratings" VALUES(1,1,'fluency',2,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(2,1,'coherence',2,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(3,1,'coreference',2,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(4,1,'answerability',2,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(5,1,'relevance',2,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(6,2,'fluency',2,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(7,2,'coherence',2,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(8,2,'coreference',2,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(9,2,'answerability',2,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(10,2,'relevance',2,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(11,3,'fluency',3,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(12,3,'coherence',3,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(13,3,'coreference',3,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(14,3,'answerability',3,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(15,3,'relevance',3,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(16,4,'fluency',3,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(17,4,'coherence',3,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(18,4,'coreference',3,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(19,4,'answerability',3,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(20,4,'relevance',3,NULL,'2026-12-25T15:23:14.836136+00:00','r1-ratings-1.csv');
INSERT INTO "ratings" VALUES(21,5,'fluency',2,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(22,5,'coherence',2,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(23,5,'coreference',2,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(24,5,'answerability',2,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(25,5,'relevance',2,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(26,6,'fluency',2,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(27,6,'coherence',2,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(28,6,'coreference',2,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(29,6,'answerability',2,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(30,6,'relevance',2,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(31,7,'fluency',3,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(32,7,'coherence',3,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(33,7,'coreference',3,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(34,7,'answerability',3,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(35,7,'relevance',3,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(36,8,'fluency',3,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(37,8,'coherence',3,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(38,8,'coreference',3,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(39,8,'answerability',3,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
INSERT INTO "ratings" VALUES(40,8,'relevance',3,NULL,'2026-12-25T15:23:14.838802+00:00','r2-ratings-2.csv');
CREATE TABLE servers (server INTEGER PRIMARY KEY, url TEXT NOT NULL);
CREATE TABLE study (settings TEXT NOT NULL);
INSERT INTO "study" VALUES('{"uid":"e59c78876bc9478ca7888ffc6e577705","rubric":{"name":"chai-wan","lowest":1,"highest":3,"aspects":[{"name":"fluency","question":"Is it correct, natural English?","guidance":"3: it reads well; a short follow-up such as ''why?'' does. 2: it has a slip, but is clear. 1: it is broken, or hard to understand."},{"name":"coherence","question":"Does it follow on from the earlier questions?","guidance":"3: it is a natural next question, or a natural first one. 2: it is abrupt, or spells out what was just said. 1: it repeats or contradicts an earlier one, or leans on something never asked."},{"name":"coreference","question":"Does it use the right pronouns?","guidance":"3: each pronoun is right and clear, or none is needed. 2: one is ambiguous, or a name is repeated where a pronoun belongs. 1: one is wrong, or stands for nothing."},{"name":"answerability","question":"Does it ask for the given answer?","guidance":"3: that is the answer you would give. 2: that answer fits in part, or others fit as well. 1: it asks for something else."},{"name":"relevance","question":"Is it grounded in the passage?","guidance":"3: all that it says and assumes is in the passage. 2: it is vague, or has a detail wrong. 1: it is about something that is not there."}],"passages":20},"split":"test","seed":0,"verbatim":false}');
CREATE TABLE systems (system INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
INSERT INTO "systems" VALUES(1,'a');
INSERT INTO "systems" VALUES(2,'references');
CREATE TABLE tasks ( -- numbered in the order in which they are shown, so that a number tells nothing else
    task INTEGER PRIMARY KEY,
    person INTEGER NOT NULL REFERENCES people,
    question INTEGER NOT NULL REFERENCES questions,
    series INTEGER NOT NULL -- the system's place, from 1, for this person and passage
);
INSERT INTO "tasks" VALUES(1,1,1,1);
INSERT INTO "tasks" VALUES(2,1,2,1);
INSERT INTO "tasks" VALUES(3,1,3,2);
INSERT INTO "tasks" VALUES(4,1,4,2);
INSERT INTO "tasks" VALUES(5,2,1,1);
INSERT INTO "tasks" VALUES(6,2,2,1);
INSERT INTO "tasks" VALUES(7,2,3,2);
INSERT INTO "tasks" VALUES(8,2,4,2);
CREATE INDEX ratings_of_task ON ratings (task, aspect);
CREATE VIEW scores AS
SELECT task, people.name AS rater, systems.name AS system, passages.id AS passage_id, turn_id,
    questions.text AS question, aspect, score
FROM ratings JOIN tasks USING (task) JOIN people USING (person) JOIN questions USING (question)
    JOIN systems USING (system) JOIN passages USING (passage)
WHERE rating IN (SELECT max(rating) FROM ratings WHERE set_aside IS NULL GROUP BY task, aspect);
COMMIT;
