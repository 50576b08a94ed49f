"""`World.cast(device="GPU")`: the same kernels and the same BVH, in a compute shader."""
