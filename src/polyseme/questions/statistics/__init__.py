"""The mathematics of the questions: clusters, intervals, tests, collocates and maps."""
