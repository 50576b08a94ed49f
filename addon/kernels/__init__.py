"""A ray against one shape, written once.

These modules run as plain Python, are compiled by Numba, and are translated to GLSL by
`tools/emit_glsl.py`, which defines the subset of Python that they may use. They never make an
infinity or a NaN, because Metal's fast math has neither.
"""
