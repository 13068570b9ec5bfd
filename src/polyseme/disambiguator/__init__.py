"""The pipeline from a sentence to its senses, and the explanations of its answers."""
