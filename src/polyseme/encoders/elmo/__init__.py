"""ELMo: its network, its files, and the encoder that runs it."""
