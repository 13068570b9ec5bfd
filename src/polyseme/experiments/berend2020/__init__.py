"""The tables and figures of "Sparsity Makes Sense" (Berend 2020)."""
