"""Tag files into a stream, a file or a folder."""
