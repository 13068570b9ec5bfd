"""Train an encoder from raw text."""
