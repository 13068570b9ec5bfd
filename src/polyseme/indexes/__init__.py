"""An index: a corpus's text, metadata, senses and points in one SQLite file."""
