"""The mathematics that the kinds of shape share, for one ray or one point at a time.

These modules run as plain Python and are compiled by Numba. All but `distance` are also translated
to GLSL by `tools/emit_glsl.py`, which defines the subset of Python that they may use. Those never
make an infinity or a NaN, because Metal's fast math has neither.
"""
