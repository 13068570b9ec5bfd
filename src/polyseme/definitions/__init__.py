"""Choose among a dictionary's senses by reading their definitions."""
