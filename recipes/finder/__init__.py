"""Learn the shipped weights by which English multiwords, names and lemmas are judged."""
