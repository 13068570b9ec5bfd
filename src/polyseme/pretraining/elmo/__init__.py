"""Train ELMo as a language model."""
