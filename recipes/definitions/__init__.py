"""Train the weights that read a dictionary's definitions."""
