"""Readers of dictionaries. Each yields the records of `records.py`, in the dictionary's order."""
