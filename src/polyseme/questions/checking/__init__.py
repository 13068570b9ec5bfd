"""Correct counts for the model's errors, from a random sample that a person labels."""
