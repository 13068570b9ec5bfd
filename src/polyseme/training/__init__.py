"""Train a model from labelled corpora, in bounded memory."""
