"""Fit a wordnet to the shared space: compile a file, place new synsets, guess missing senses."""
