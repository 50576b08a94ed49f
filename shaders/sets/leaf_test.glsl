/* The leaf test of a set's BVH, for one placement and the pixel of this invocation. */

vec2 ap_own_pixel()
{
  return vec2(ivec2(gl_GlobalInvocationID.xy) + u_corner) + 0.5;
}

ApPlacement ap_own_placement()
{
  ApPlacement placement;
  placement.linear = mat3(u_placement[0].xyz, u_placement[1].xyz, u_placement[2].xyz);
  placement.residual = vec3(u_placement[0].w, u_placement[1].w, u_placement[2].w);
  placement.anchor = u_placement[3].xyz;
  return placement;
}

float ap_leaf_test(int leaf, float stop)
{
  ApElement element = ap_element(leaf, ap_own_placement());
  ApShape shape = ap_shape_of(element.x, element.y, element.z, element.form);
  ApHit hit = ap_trace(shape, ap_ray(shape, ap_own_pixel()));
  return hit.found && element.is_regular ? min(hit.depth, stop) : stop;
}
