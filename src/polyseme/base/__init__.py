"""Basics that every other package uses: text, results, errors, files and threads."""
