"""Find the words that a user asks for, in all their forms, and tag only those."""
