-- Project format 2. A project is a log of actions, to which rows are only ever added.
--
-- `id` numbers a row within one file. `uid` is the same in every copy of the project, so a merge
-- is the union of two logs. Columns that are marked "derived" are computed from the log, and copies
-- with the same log therefore agree on them.

-- 'project' is the uid that all copies share. 'loading' and 'points' name this copy's model.
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE actions (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    clock INTEGER NOT NULL,              -- milliseconds, but above that of every action then known
    signed TEXT NOT NULL,                -- the name that its author gave
    annotator TEXT NOT NULL,             -- derived: `signed`, unless an attribution corrects it
    time TEXT NOT NULL,                  -- ISO 8601, in UTC
    tab TEXT NOT NULL,                   -- tells one browser tab from another
    kind TEXT NOT NULL,
    word INTEGER,
    summary TEXT NOT NULL,
    reverses INTEGER REFERENCES actions, -- the action that this one undid or redid
    undone INTEGER NOT NULL DEFAULT 0,   -- derived: by the latest action that reverses it
    merge INTEGER                        -- the merge that brought it into this file, if any
);
CREATE INDEX finished_opinions ON actions (word) WHERE kind = 'finish';

-- Says who really made the `subject`, where two people used one name in two copies.
CREATE TABLE attributions (
    action INTEGER NOT NULL REFERENCES actions,
    subject INTEGER NOT NULL REFERENCES actions,
    name TEXT NOT NULL,
    PRIMARY KEY (subject, action)
);

-- A file that was named has a path, and one that was uploaded has its content. A sheet of uses
-- has neither, as it is not searched again.
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,                -- SHA-256
    options TEXT NOT NULL,               -- JSON: how to read it
    path TEXT,
    is_sheet INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS uploads (
    file INTEGER PRIMARY KEY REFERENCES files,
    content BLOB NOT NULL
);

CREATE TABLE words (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    word TEXT NOT NULL,
    awaits TEXT                          -- 'inventory' or 'clusters', until it has got those senses
);

-- A file or a word is in the project while any action that added it is not undone.
CREATE TABLE file_additions (
    action INTEGER NOT NULL REFERENCES actions,
    file INTEGER NOT NULL REFERENCES files,
    PRIMARY KEY (action, file)
);
CREATE TABLE word_additions (
    action INTEGER NOT NULL REFERENCES actions,
    word INTEGER NOT NULL REFERENCES words,
    PRIMARY KEY (action, word)
);

-- The searches that have ended, so that an interrupted one is taken up again.
CREATE TABLE IF NOT EXISTS searches (
    file INTEGER NOT NULL REFERENCES files,
    word INTEGER NOT NULL REFERENCES words,
    PRIMARY KEY (file, word)
);

CREATE TABLE lines (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    word INTEGER NOT NULL REFERENCES words,
    file INTEGER NOT NULL REFERENCES files,
    source TEXT NOT NULL,
    text TEXT NOT NULL,
    start INTEGER NOT NULL,              -- code points into the text
    "end" INTEGER NOT NULL,
    before TEXT NOT NULL,
    after TEXT NOT NULL,
    metadata TEXT NOT NULL,              -- JSON
    tagged TEXT,                         -- the sense that the model gave it, untaught
    language TEXT
);
CREATE INDEX lines_of_word ON lines (word);
CREATE INDEX lines_of_file ON lines (word, file);

-- Little-endian 16-bit floats, from the model that the setting 'points' names.
CREATE TABLE IF NOT EXISTS points (line INTEGER PRIMARY KEY REFERENCES lines, vector BLOB NOT NULL);

CREATE TABLE senses (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    word INTEGER NOT NULL REFERENCES words,
    first_name TEXT NOT NULL,
    key TEXT,                            -- in the inventory, if it came from there
    pos TEXT,
    seeds TEXT NOT NULL                  -- JSON: the typical lines of the cluster that it came from
);

-- In the next two tables, `follows` has the ids of the rows that this one replaces, with spaces
-- between. A row `stands` (derived) unless it is undone or replaced. Two rows stand for one thing
-- only if they were written in different copies, or one came from a sheet.

CREATE TABLE sense_edits (
    id INTEGER PRIMARY KEY,
    action INTEGER NOT NULL REFERENCES actions,
    sense INTEGER NOT NULL REFERENCES senses,
    field TEXT NOT NULL CHECK (field IN ('name', 'definition', 'state')),
    value TEXT NOT NULL,                 -- of a state: 'current', 'removed', or its heir's uid
    follows TEXT NOT NULL,
    stands INTEGER NOT NULL,
    UNIQUE (sense, field, action)
);

CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    action INTEGER NOT NULL REFERENCES actions,
    word INTEGER NOT NULL REFERENCES words,
    line INTEGER NOT NULL REFERENCES lines,
    annotator TEXT NOT NULL,             -- derived: the action's, or `named` if it came second hand
    settles INTEGER NOT NULL,            -- it holds for everyone
    verdict TEXT NOT NULL CHECK (verdict IN ('sense', 'none', 'not-word', 'unsure', 'cleared')),
    sense INTEGER REFERENCES senses,
    blind INTEGER NOT NULL,              -- it was given with no suggestion in sight
    named TEXT,                          -- its author, if it came from a sheet
    dated TEXT,                          -- the time that a sheet gave
    joint INTEGER NOT NULL,              -- its row of a sheet named several people, who agreed
    follows TEXT NOT NULL,
    stands INTEGER NOT NULL,
    CHECK ((verdict = 'sense') = (sense IS NOT NULL))
);
CREATE INDEX standing_decisions ON decisions (word, sense) WHERE stands;
CREATE INDEX decisions_of_line ON decisions (line);
CREATE INDEX decisions_of_action ON decisions (action);

-- A sample is the first `size` places of a frame: the lines that had no label when it was drawn,
-- shuffled, each with the sense that was then suggested. `frame` is the action that drew it.
CREATE TABLE IF NOT EXISTS samples (
    id INTEGER PRIMARY KEY,
    action INTEGER NOT NULL REFERENCES actions,
    word INTEGER NOT NULL REFERENCES words,
    frame INTEGER NOT NULL,
    size INTEGER NOT NULL
);

CREATE TABLE IF NOT EXISTS frames (
    frame INTEGER NOT NULL,
    place INTEGER NOT NULL,
    line INTEGER NOT NULL REFERENCES lines,
    suggested INTEGER REFERENCES senses,
    PRIMARY KEY (frame, place)
) WITHOUT ROWID;
