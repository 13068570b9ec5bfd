"""Cross-validate an encoder and a classifier on a lexical sample, word by word."""
