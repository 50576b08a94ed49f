"""The limits on input."""

# Products of two such numbers still fit the tree's float32 boxes.
MAX_MAGNITUDE = 1e15
MAX_SHAPES = 100_000_000
MAX_RAYS = 1_000_000_000
