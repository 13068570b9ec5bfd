"""The one way from a corpus to a word's uses."""
