"""Rebuild the weights and tables that the package ships. Run `python -m recipes` in a clone."""
