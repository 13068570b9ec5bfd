"""Learn which multiwords are meant as one, and which reading a word has."""
