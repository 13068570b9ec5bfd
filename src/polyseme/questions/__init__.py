"""A linguist's questions about a corpus: find, count, discover and compare senses."""
