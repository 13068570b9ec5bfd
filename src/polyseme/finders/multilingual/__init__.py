"""Find the words of any wordnet in text of its language."""
