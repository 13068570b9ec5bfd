-- Project format 1. Nothing that a person did is ever changed or deleted: each row belongs to an
-- action, and the project's state is what remains when the undone actions are left out.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE actions (
    id INTEGER PRIMARY KEY,
    annotator TEXT NOT NULL,
    time TEXT NOT NULL,                  -- ISO 8601, in UTC
    tab TEXT NOT NULL,                   -- tells one browser tab from another
    kind TEXT NOT NULL,
    word INTEGER,
    summary TEXT NOT NULL,
    reverses INTEGER REFERENCES actions, -- the action that this one undid or redid
    undone INTEGER NOT NULL DEFAULT 0
);

-- A file that was named has a path, and one that was uploaded has its content. A sheet of uses
-- has neither, as it is not searched again.
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    action INTEGER NOT NULL REFERENCES actions,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,                -- SHA-256
    options TEXT NOT NULL,               -- JSON: how to read it
    path TEXT
);
CREATE TABLE uploads (file INTEGER PRIMARY KEY REFERENCES files, content BLOB NOT NULL);

CREATE TABLE words (
    id INTEGER PRIMARY KEY,
    action INTEGER NOT NULL REFERENCES actions,
    word TEXT NOT NULL,
    awaits TEXT                          -- 'inventory' or 'clusters', until it has got those senses
);

-- The searches that have ended, so that an interrupted one is taken up again.
CREATE TABLE searches (
    file INTEGER NOT NULL REFERENCES files,
    word INTEGER NOT NULL REFERENCES words,
    PRIMARY KEY (file, word)
);

CREATE TABLE lines (
    id INTEGER PRIMARY KEY,
    word INTEGER NOT NULL REFERENCES words,
    file INTEGER NOT NULL REFERENCES files,
    number INTEGER NOT NULL,             -- among the word's occurrences in the file
    source TEXT NOT NULL,
    text TEXT NOT NULL,
    start INTEGER NOT NULL,              -- code points into the text
    "end" INTEGER NOT NULL,
    before TEXT NOT NULL,
    after TEXT NOT NULL,
    metadata TEXT NOT NULL,              -- JSON
    tagged TEXT,                         -- the sense that the model gave it, untaught
    language TEXT,
    UNIQUE (word, file, number)
);
CREATE INDEX lines_of_word ON lines (word);

-- Little-endian 16-bit floats, from the model that the setting 'points' names.
CREATE TABLE points (line INTEGER PRIMARY KEY REFERENCES lines, vector BLOB NOT NULL);

CREATE TABLE senses (
    id INTEGER PRIMARY KEY,
    word INTEGER NOT NULL REFERENCES words,
    key TEXT,                            -- in the inventory, if it came from there
    pos TEXT,
    seeds TEXT NOT NULL                  -- JSON: the typical lines of the cluster that it came from
);

CREATE TABLE sense_versions (
    id INTEGER PRIMARY KEY,
    action INTEGER NOT NULL REFERENCES actions,
    sense INTEGER NOT NULL REFERENCES senses,
    name TEXT NOT NULL,
    definition TEXT NOT NULL,
    removed INTEGER NOT NULL,
    merged_into INTEGER REFERENCES senses
);
CREATE INDEX versions_of_sense ON sense_versions (sense);

CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    action INTEGER NOT NULL REFERENCES actions,
    word INTEGER NOT NULL REFERENCES words,
    line INTEGER NOT NULL REFERENCES lines,
    annotator TEXT NOT NULL,             -- empty if it settles the line for everyone
    verdict TEXT NOT NULL CHECK (verdict IN ('sense', 'none', 'not-word', 'unsure', 'cleared')),
    sense INTEGER REFERENCES senses,
    CHECK ((verdict = 'sense') = (sense IS NOT NULL))
);
CREATE INDEX decisions_of_word ON decisions (word);
CREATE INDEX decisions_of_line ON decisions (line);
CREATE INDEX decisions_of_action ON decisions (action);

-- A sample is the first `size` places of a frame: the lines that had no label when it was drawn,
-- shuffled, each with the sense that was then suggested.
CREATE TABLE samples (
    id INTEGER PRIMARY KEY,
    action INTEGER NOT NULL REFERENCES actions,
    word INTEGER NOT NULL REFERENCES words,
    frame INTEGER NOT NULL,
    size INTEGER NOT NULL
);

CREATE TABLE frames (
    frame INTEGER NOT NULL,
    place INTEGER NOT NULL,
    line INTEGER NOT NULL REFERENCES lines,
    suggested INTEGER REFERENCES senses,
    PRIMARY KEY (frame, place)
) WITHOUT ROWID;
