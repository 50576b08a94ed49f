/* Closest-hit traversal of the binary BVH that addon/drawing/gpu/bvh_packing.py packs: the
 * "while-while" loop of Aila and Laine, with a stack, and the nearer child first.
 *
 * The including shader defines ap_leaf_test(leaf, stop), which gives the parameter of a hit on a
 * leaf's shape that is nearer than `stop`, or else `stop`. */

/* Covers the roundings of the ray, as a share of its origin's distance from the BVH's. */
#define AP_RAY_PADDING 2e-6
#define AP_LEAST_PART 1e-18
/* A ray at a leaf waits up to this many steps for its warp, so that leaf tests run together. */
#define AP_STEPS_PER_LEAF 8

struct ApClosestHit {
  int leaf; /* -1 for none. */
  float t;
};

/* The slab test: where a ray enters an AABB, or AP_FAR if it does not within `range`. */
float ap_aabb_entry(vec3 low, vec3 high, vec3 inverse_direction, vec3 low_offset, vec3 high_offset, vec2 range)
{
  vec3 to_low = low * inverse_direction + low_offset;
  vec3 to_high = high * inverse_direction + high_offset;
  vec3 entries = min(to_low, to_high);
  vec3 exits = max(to_low, to_high);
  float entry = max(max(entries.x, entries.y), max(entries.z, range.x));
  return entry <= min(min(exits.x, exits.y), min(exits.z, range.y)) ? entry : AP_FAR;
}

/* `origin` is measured from the BVH's own. */
ApClosestHit ap_traverse_bvh(vec3 origin, vec3 direction, float start, float stop)
{
  vec3 inverse_size = 1.0 / max(abs(direction), AP_LEAST_PART * ap_largest_part(direction));
  vec3 inverse_direction = inverse_size * (1.0 - 2.0 * vec3(lessThan(direction, vec3(0.0))));
  float padding = AP_RAY_PADDING * ap_largest_part(origin);
  vec3 low_offset = (-origin - padding) * inverse_direction;
  vec3 high_offset = (-origin + padding) * inverse_direction;

  ApClosestHit closest;
  closest.leaf = -1;
  closest.t = stop;
  /* Keeping distances here too, to cull on the way back, was three times slower on NVIDIA. */
  float stack[AP_STACK_SIZE];
  int size = 0;
  float child = 0.0;
  while (size >= 0) {
    for (int i = 0; i < AP_STEPS_PER_LEAF && size >= 0 && child >= 0.0; i++) {
      ivec2 node = ivec2(uint(child) % uint(AP_NODES_PER_SCANLINE) * uint(AP_NODE_TEXELS),
                         uint(child) / uint(AP_NODES_PER_SCANLINE));
      vec4 left = texelFetch(u_bvh, node, 0);
      vec4 right = texelFetch(u_bvh, node + ivec2(2, 0), 0);
      vec2 range = vec2(start, closest.t);
      float to_left = ap_aabb_entry(left.xyz, texelFetch(u_bvh, node + ivec2(1, 0), 0).xyz,
                                   inverse_direction, low_offset, high_offset, range);
      float to_right = ap_aabb_entry(right.xyz, texelFetch(u_bvh, node + ivec2(3, 0), 0).xyz,
                                    inverse_direction, low_offset, high_offset, range);
      child = to_left <= to_right ? left.w : right.w;
      if (max(to_left, to_right) < AP_FAR) {
        stack[size++] = to_left <= to_right ? right.w : left.w;
      }
      if (min(to_left, to_right) >= AP_FAR) {
        child = stack[max(--size, 0)];
      }
    }
    if (size >= 0 && child < 0.0) {
      int leaf = -1 - int(child);
      float t = ap_leaf_test(leaf, closest.t);
      closest.leaf = t < closest.t ? leaf : closest.leaf;
      closest.t = t;
      child = stack[max(--size, 0)];
    }
  }
  return closest;
}
