-- Format 1. Text is UTF-8 in BLOBs, as a file's name or a JSON string may hold a lone surrogate.

-- model is JSON, and says what made the index. The rest are compressed JSON: folders (that were
-- named), passed over (their files that are not in it), spelling (one file's path, and how it was
-- typed), languages, seal (a checksum of files and terms), and frequencies (of all words).
-- An index without frequencies is not finished.
CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL);

-- The path is relative to the index. reading is JSON of the options that the file was read with.
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    digest TEXT NOT NULL,
    reading TEXT NOT NULL,
    position INTEGER NOT NULL DEFAULT 0,
    n_sentences INTEGER NOT NULL DEFAULT 0,
    is_whole INTEGER NOT NULL DEFAULT 0
);

-- In the next four tables, an id is the file's id times 2^32 plus the number of a sentence in it.

-- From this sentence on, in JSON: source, metadata, start, end, number of words and language.
CREATE TABLE stretches (id INTEGER PRIMARY KEY, stretch BLOB NOT NULL, checksum INTEGER NOT NULL);

-- Of the sentences that were stored together: compressed JSON of word counts and lemma counts.
CREATE TABLE frequencies (id INTEGER PRIMARY KEY, counts BLOB NOT NULL);

-- targets is JSON: [entry, basis, id, start, end, ...] for each, with offsets into the text.
-- chances is float32: for each target its fit, and then the chance of each of its entry's senses.
-- given is compressed JSON of the tokens and parse, if the file had them, and is otherwise empty.
CREATE TABLE sentences (
    id INTEGER PRIMARY KEY,
    stretch INTEGER NOT NULL,
    start INTEGER NOT NULL,
    text BLOB NOT NULL,
    targets BLOB NOT NULL,
    chances BLOB NOT NULL,
    given BLOB NOT NULL,
    checksum INTEGER NOT NULL
);

-- For each point: uint32 start and end, a float32 scale, and four bits for each dimension.
CREATE TABLE points (id INTEGER PRIMARY KEY, points BLOB NOT NULL, checksum INTEGER NOT NULL);

-- JSON: language, lemma, part of speech, and the keys of its senses in the inventory's order.
CREATE TABLE entries (id INTEGER PRIMARY KEY, entry BLOB NOT NULL, checksum INTEGER NOT NULL);

-- The sentences of each term. Those of a dropped file stay here, but its id is never used again.
CREATE VIRTUAL TABLE terms USING fts5 (words, content='', columnsize=0, detail=none, tokenize=ascii);
