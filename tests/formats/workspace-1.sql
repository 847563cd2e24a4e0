-- A workspace of format 1, without its photos.
BEGIN TRANSACTION;
CREATE TABLE actions (
    id TEXT PRIMARY KEY,
    author TEXT NOT NULL,
    at TEXT NOT NULL,
    undoes TEXT REFERENCES actions
) STRICT;
INSERT INTO "actions" VALUES('2c0d0f29ad934573a7ed87653dd32e63','owner','2027-01-02T11:18:36+00:00',NULL);
INSERT INTO "actions" VALUES('c8949ae3415c457aa0bd80618b65dfba','owner','2027-01-02T11:18:36+00:00',NULL);
INSERT INTO "actions" VALUES('ef66142f4da543cd8359a9121fa1349e','owner','2027-01-02T11:18:36+00:00',NULL);
INSERT INTO "actions" VALUES('e7a224b6263140a7b1c21f21ba058c5c','owner','2027-01-02T11:18:36+00:00',NULL);
INSERT INTO "actions" VALUES('38a007eccef245cc99f7431d89a1c08f','owner','2027-01-02T11:18:36+00:00','e7a224b6263140a7b1c21f21ba058c5c');
CREATE TABLE classes (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    created_at TEXT NOT NULL
) STRICT;
INSERT INTO "classes" VALUES('a943c59a4b1e4207b9fe332cefaba3f2','0805','2027-01-02T11:18:36+00:00');
INSERT INTO "classes" VALUES('48305be4f0724d41a972864302fa8818','LED','2027-01-02T11:18:36+00:00');
INSERT INTO "classes" VALUES('651fbd711bbb49f89563a3eef9fb18a4','typo','2027-01-02T11:18:36+00:00');
CREATE TABLE events (
    id TEXT PRIMARY KEY,
    action_id TEXT NOT NULL REFERENCES actions,
    item_id TEXT NOT NULL REFERENCES items,
    class_id TEXT NOT NULL REFERENCES classes,
    origin TEXT NOT NULL CHECK (origin IN ('chosen', 'confirmed', 'imported', 'model'))
) STRICT;
INSERT INTO "events" VALUES('c735e94c247af2305882ef9d46410ca4','2c0d0f29ad934573a7ed87653dd32e63','b389a7b62814a0ac217181514e8f32e510d94fa8ea21e55f4662d97a0cf16b42','a943c59a4b1e4207b9fe332cefaba3f2','imported');
INSERT INTO "events" VALUES('484a7dcba738dd16add21d5b989c1ae8','2c0d0f29ad934573a7ed87653dd32e63','dd5264de11e8894470d023c8cbe6dc3b2d0e550b2e28b2825530267b146737ea','a943c59a4b1e4207b9fe332cefaba3f2','imported');
INSERT INTO "events" VALUES('ba236248f27a13c8d607ede407805c66','2c0d0f29ad934573a7ed87653dd32e63','c53d48870056bc5bb861d73c548dc644adbe78dab32a9d9de0132132ce42efca','48305be4f0724d41a972864302fa8818','imported');
INSERT INTO "events" VALUES('ab846dd6607b921a7028716ab7a964fb','2c0d0f29ad934573a7ed87653dd32e63','14f3ececd76f71b24a7e91f9cf940fc1422f96029ba93026e648df0dd8956463','48305be4f0724d41a972864302fa8818','imported');
INSERT INTO "events" VALUES('371694ac694a9ab5328ba937165cc86d','c8949ae3415c457aa0bd80618b65dfba','14f3ececd76f71b24a7e91f9cf940fc1422f96029ba93026e648df0dd8956463','a943c59a4b1e4207b9fe332cefaba3f2','imported');
INSERT INTO "events" VALUES('37ef464dfdfa4f0fbc93a1568afffe9c','ef66142f4da543cd8359a9121fa1349e','b389a7b62814a0ac217181514e8f32e510d94fa8ea21e55f4662d97a0cf16b42','48305be4f0724d41a972864302fa8818','chosen');
INSERT INTO "events" VALUES('6dfa08bd5809490f86f6769fb3516b18','e7a224b6263140a7b1c21f21ba058c5c','dd5264de11e8894470d023c8cbe6dc3b2d0e550b2e28b2825530267b146737ea','651fbd711bbb49f89563a3eef9fb18a4','chosen');
CREATE TABLE items (
    id TEXT PRIMARY KEY,
    photo_id TEXT NOT NULL REFERENCES photos,
    x0 INTEGER, y0 INTEGER, x1 INTEGER, y1 INTEGER  -- upright pixels; NULL for the whole photo
) STRICT;
INSERT INTO "items" VALUES('b389a7b62814a0ac217181514e8f32e510d94fa8ea21e55f4662d97a0cf16b42','b389a7b62814a0ac217181514e8f32e510d94fa8ea21e55f4662d97a0cf16b42',NULL,NULL,NULL,NULL);
INSERT INTO "items" VALUES('dd5264de11e8894470d023c8cbe6dc3b2d0e550b2e28b2825530267b146737ea','dd5264de11e8894470d023c8cbe6dc3b2d0e550b2e28b2825530267b146737ea',NULL,NULL,NULL,NULL);
INSERT INTO "items" VALUES('c53d48870056bc5bb861d73c548dc644adbe78dab32a9d9de0132132ce42efca','c53d48870056bc5bb861d73c548dc644adbe78dab32a9d9de0132132ce42efca',NULL,NULL,NULL,NULL);
INSERT INTO "items" VALUES('14f3ececd76f71b24a7e91f9cf940fc1422f96029ba93026e648df0dd8956463','14f3ececd76f71b24a7e91f9cf940fc1422f96029ba93026e648df0dd8956463',NULL,NULL,NULL,NULL);
INSERT INTO "items" VALUES('48d873ef6dc462c9ed07fd42c816277623d734c69a7d660e77947331d82fd004','48d873ef6dc462c9ed07fd42c816277623d734c69a7d660e77947331d82fd004',NULL,NULL,NULL,NULL);
CREATE TABLE model_versions (
    id TEXT PRIMARY KEY,  -- SHA-256 of the weights
    created_at TEXT NOT NULL,
    specialist_weight REAL NOT NULL,
    trained_on TEXT NOT NULL,  -- JSON: ids of the items that it, or one it started from, trained on
    labels TEXT NOT NULL,  -- JSON: item id -> class id, when its training began
    report TEXT NOT NULL  -- JSON
) STRICT;
CREATE TABLE photos (
    id TEXT PRIMARY KEY,  -- SHA-256 of the original file
    name TEXT NOT NULL,  -- the file's name when it was added; never exported
    added_at TEXT NOT NULL
) STRICT;
INSERT INTO "photos" VALUES('b389a7b62814a0ac217181514e8f32e510d94fa8ea21e55f4662d97a0cf16b42','0.png','2027-01-02T11:18:36+00:00');
INSERT INTO "photos" VALUES('dd5264de11e8894470d023c8cbe6dc3b2d0e550b2e28b2825530267b146737ea','1.png','2027-01-02T11:18:36+00:00');
INSERT INTO "photos" VALUES('c53d48870056bc5bb861d73c548dc644adbe78dab32a9d9de0132132ce42efca','2.png','2027-01-02T11:18:36+00:00');
INSERT INTO "photos" VALUES('14f3ececd76f71b24a7e91f9cf940fc1422f96029ba93026e648df0dd8956463','3.png','2027-01-02T11:18:36+00:00');
INSERT INTO "photos" VALUES('48d873ef6dc462c9ed07fd42c816277623d734c69a7d660e77947331d82fd004','4.png','2027-01-02T11:18:36+00:00');
CREATE TABLE promotions (
    version_id TEXT REFERENCES model_versions,
    at TEXT NOT NULL
) STRICT;
CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON
) STRICT;
CREATE TABLE supersessions (
    old_event_id TEXT NOT NULL REFERENCES events,
    new_event_id TEXT NOT NULL REFERENCES events,
    PRIMARY KEY (old_event_id, new_event_id)
) STRICT;
INSERT INTO "supersessions" VALUES('c735e94c247af2305882ef9d46410ca4','37ef464dfdfa4f0fbc93a1568afffe9c');
INSERT INTO "supersessions" VALUES('484a7dcba738dd16add21d5b989c1ae8','6dfa08bd5809490f86f6769fb3516b18');
CREATE INDEX classes_by_name ON classes (name);
CREATE INDEX actions_by_undone ON actions (undoes);
CREATE INDEX events_by_item ON events (item_id);
CREATE INDEX events_by_class ON events (class_id);
CREATE VIEW live_events AS
SELECT events.rowid AS position, events.* FROM events
WHERE NOT EXISTS (SELECT 1 FROM actions WHERE undoes = events.action_id);
CREATE VIEW standing_answers AS
SELECT * FROM live_events AS answer
WHERE origin <> 'model' AND NOT EXISTS (
    SELECT 1 FROM supersessions JOIN live_events AS newer ON newer.id = new_event_id
    WHERE old_event_id = answer.id
);
CREATE VIEW labels AS
SELECT item_id, class_id, origin, max(position) AS position FROM standing_answers
GROUP BY item_id HAVING count(DISTINCT class_id) = 1;
CREATE VIEW conflicts AS
SELECT item_id FROM standing_answers GROUP BY item_id HAVING count(DISTINCT class_id) > 1;
CREATE TRIGGER actions_no_update BEFORE update ON actions BEGIN SELECT RAISE(ABORT, 'the label log is append-only'); END;
CREATE TRIGGER actions_no_delete BEFORE delete ON actions BEGIN SELECT RAISE(ABORT, 'the label log is append-only'); END;
CREATE TRIGGER events_no_update BEFORE update ON events BEGIN SELECT RAISE(ABORT, 'the label log is append-only'); END;
CREATE TRIGGER events_no_delete BEFORE delete ON events BEGIN SELECT RAISE(ABORT, 'the label log is append-only'); END;
CREATE TRIGGER supersessions_no_update BEFORE update ON supersessions BEGIN SELECT RAISE(ABORT, 'the label log is append-only'); END;
CREATE TRIGGER supersessions_no_delete BEFORE delete ON supersessions BEGIN SELECT RAISE(ABORT, 'the label log is append-only'); END;
COMMIT;
PRAGMA user_version = 1;
