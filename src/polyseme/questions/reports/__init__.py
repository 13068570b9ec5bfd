"""Show an answer in a terminal, on a page, as a table or as figures."""
