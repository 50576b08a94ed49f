"""Runs one source as plain Python or as machine code from Numba, on one thread or several."""
