"""A typed function for each command that trains or measures. The command line only calls them."""
