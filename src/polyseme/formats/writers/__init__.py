"""The output formats of `polyseme tag`, one module each. Each has `write(tagged, stream)`."""
