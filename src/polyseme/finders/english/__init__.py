"""Finds WordNet's words in English text."""
