"""Teach a multilingual encoder to put words where an English model puts their translations."""
