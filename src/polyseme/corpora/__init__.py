"""Files, folders and named data sets, as streams of sentences and examples."""
