"""The constants that depend on the width of a float."""

# The step from 1 to the next float.
EPSILON = 2.220446049250313e-16
# A feature this much smaller than its shape is taken as flat. A tenth of the promised error.
RESOLUTION = 1e-10
# Stands in for an infinite ray parameter.
FAR = 1e150

# What the GLSL uses instead.
FLOAT32 = {"EPSILON": 1.1920929e-07, "RESOLUTION": 1e-5, "FAR": 1e30}
