-- Format version 1. Every id is a hash or random, so ids stay unique across machines.

CREATE TABLE photos (
    id TEXT PRIMARY KEY,  -- SHA-256 of the original file
    name TEXT NOT NULL,  -- the file's name when it was added; never exported
    added_at TEXT NOT NULL
) STRICT;

-- What gets a label: a whole photo, which shares the photo's id, or a box in one.
CREATE TABLE items (
    id TEXT PRIMARY KEY,
    photo_id TEXT NOT NULL REFERENCES photos,
    x0 INTEGER, y0 INTEGER, x1 INTEGER, y1 INTEGER  -- upright pixels; NULL for the whole photo
) STRICT;

CREATE TABLE classes (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    created_at TEXT NOT NULL
) STRICT;
CREATE INDEX classes_by_name ON classes (name);

-- The label log is the next three tables. An action is one save: a grid, an import or an undo.
CREATE TABLE actions (
    id TEXT PRIMARY KEY,
    author TEXT NOT NULL,
    at TEXT NOT NULL,
    undoes TEXT REFERENCES actions
) STRICT;
CREATE INDEX actions_by_undone ON actions (undoes);

CREATE TABLE events (
    id TEXT PRIMARY KEY,
    action_id TEXT NOT NULL REFERENCES actions,
    item_id TEXT NOT NULL REFERENCES items,
    class_id TEXT NOT NULL REFERENCES classes,
    origin TEXT NOT NULL CHECK (origin IN ('chosen', 'confirmed', 'imported', 'model'))
) STRICT;
CREATE INDEX events_by_item ON events (item_id);
CREATE INDEX events_by_class ON events (class_id);

-- Settling a conflict supersedes several events at once.
CREATE TABLE supersessions (
    old_event_id TEXT NOT NULL REFERENCES events,
    new_event_id TEXT NOT NULL REFERENCES events,
    PRIMARY KEY (old_event_id, new_event_id)
) STRICT;

-- The views use no clock and no row order to decide a label, so logs can merge in any order.
CREATE VIEW live_events AS
SELECT events.rowid AS position, events.* FROM events
WHERE NOT EXISTS (SELECT 1 FROM actions WHERE undoes = events.action_id);

CREATE VIEW standing_answers AS
SELECT * FROM live_events AS answer
WHERE origin <> 'model' AND NOT EXISTS (
    SELECT 1 FROM supersessions JOIN live_events AS newer ON newer.id = new_event_id
    WHERE old_event_id = answer.id
);

-- With one max() in the query, SQLite takes the other columns from that same row.
CREATE VIEW labels AS
SELECT item_id, class_id, origin, max(position) AS position FROM standing_answers
GROUP BY item_id HAVING count(DISTINCT class_id) = 1;

CREATE VIEW conflicts AS
SELECT item_id FROM standing_answers GROUP BY item_id HAVING count(DISTINCT class_id) > 1;

-- Each version's weights are in models/ID.safetensors.
CREATE TABLE model_versions (
    id TEXT PRIMARY KEY,  -- SHA-256 of the weights
    created_at TEXT NOT NULL,
    specialist_weight REAL NOT NULL,
    trained_on TEXT NOT NULL,  -- JSON: ids of the items that it, or one it started from, trained on
    labels TEXT NOT NULL,  -- JSON: item id -> class id, when its training began
    report TEXT NOT NULL  -- JSON
) STRICT;

-- The newest row names the served version; NULL is the generalist alone.
CREATE TABLE promotions (
    version_id TEXT REFERENCES model_versions,
    at TEXT NOT NULL
) STRICT;

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON
) STRICT;
