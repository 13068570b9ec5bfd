"""Measure models and answers against gold labels."""
