"""From raw text to sentences, tokens and lemmas, in any language."""
