"""The limits on input."""

# Products of two such numbers still fit the BVH's float32 AABBs.
MAX_MAGNITUDE = 1e15
MAX_SHAPES = 100_000_000
MAX_RAYS = 1_000_000_000
# Shapes and triangles, counting those of each instance. An index shares a key with its ray.
MAX_INDICES = 2**44
