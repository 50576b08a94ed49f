"""The limits on input."""

# Products of two such numbers still fit the BVH's float32 AABBs.
MAX_MAGNITUDE = 1e15
MAX_SHAPES = 100_000_000
MAX_RAYS = 1_000_000_000
