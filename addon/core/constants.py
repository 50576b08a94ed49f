"""The kinds of shape, and the limits on input."""

# In the order of the kernels' codes.
KINDS = ("CAPSULE", "CYLINDER", "INFINITE_CYLINDER", "CONE", "BOX", "SPHERE")

# Products of two such numbers still fit the tree's float32 boxes.
MAX_MAGNITUDE = 1e15
MAX_SHAPES = 100_000_000
MAX_RAYS = 1_000_000_000
