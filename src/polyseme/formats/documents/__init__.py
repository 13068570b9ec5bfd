"""Readers of running text in markup. Each says what is text, and `flow.py` joins it."""
