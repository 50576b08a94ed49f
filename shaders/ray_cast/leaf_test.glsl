/* The leaf test of a World's BVH, for the ray of this invocation.
 * addon/drawing/ray_cast/packing.py lays out the textures. */

struct ApLeafHit {
  ApCrossing crossing;
  ApShape shape;
  vec3 origin; /* These two are in the shape's local space. */
  vec3 direction;
};

/* The origin and the start, the unit direction and the stop, and what float32 drops of the origin. */
vec4 ap_ray_texel(int part)
{
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
  return texelFetch(u_rays, ivec2(texel.x * AP_RAY_TEXELS + part, texel.y), 0);
}

ivec2 ap_leaf_coordinates(int leaf)
{
  return ivec2(uint(leaf) % uint(AP_LEAVES_PER_SCANLINE), uint(leaf) / uint(AP_LEAVES_PER_SCANLINE));
}

vec4 ap_leaf_texel(int leaf, int part)
{
  return texelFetch(u_leaves, ap_leaf_coordinates(leaf) * ivec2(AP_LEAF_TEXELS, 1) + ivec2(part, 0), 0);
}

ApLeafHit ap_intersect_leaf(int leaf)
{
  vec4 from = ap_ray_texel(0);
  vec3 direction = ap_ray_texel(1).xyz;
  ApShape shape = ap_shape_of(ap_leaf_texel(leaf, 0), ap_leaf_texel(leaf, 1),
                              ap_leaf_texel(leaf, 2), ap_leaf_texel(leaf, 3));
  ApLeafHit hit;
  hit.shape = shape;
  if (shape.kind == AP_TRIANGLE) {
    hit.crossing = ap_triangle_crossing(shape.basis.row_x, shape.basis.row_y, shape.basis.row_z,
                                            shape.extent, from.xyz, direction, from.w);
    return hit;
  }
  vec3 offset = (from.xyz - shape.center) + (ap_ray_texel(2).xyz - ap_leaf_texel(leaf, 4).xyz);
  hit.origin = ap_to_local(shape.basis, offset);
  hit.direction = ap_to_local_direction(shape.kind, shape.basis, direction);
  ApSpan span = ap_shape_span(shape.kind, shape.extent, hit.origin, hit.direction);
  hit.crossing = ap_first_crossing(span, shape.caps, from.w);
  return hit;
}

float ap_leaf_test(int leaf, float stop)
{
  if (u_has_mask != 0 && texelFetch(u_mask, ap_leaf_coordinates(leaf / 4), 0)[leaf % 4] == 0.0) {
    return stop;
  }
  return min(ap_intersect_leaf(leaf).crossing.t, stop);
}
