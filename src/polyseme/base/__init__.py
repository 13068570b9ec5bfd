"""What every other package stands on: text, results, errors, files and threads."""
