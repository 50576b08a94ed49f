/* The leaves of a set's tree, for one placement and the pixel of this invocation. */

vec2 ap_own_pixel()
{
  return vec2(ivec2(gl_GlobalInvocationID.xy) + u_corner) + 0.5;
}

ApPlace ap_own_place()
{
  ApPlace place;
  place.turn = mat3(u_place[0].xyz, u_place[1].xyz, u_place[2].xyz);
  place.rest = vec3(u_place[0].w, u_place[1].w, u_place[2].w);
  place.anchor = u_place[3].xyz;
  return place;
}

float ap_try_leaf(int leaf, float stop)
{
  ApElement element = ap_element(leaf, ap_own_place());
  ApShape shape = ap_shape_of(element.x, element.y, element.z, element.form);
  ApHit hit = ap_trace(shape, ap_ray(shape, ap_own_pixel()));
  return hit.found && element.is_regular ? min(hit.depth, stop) : stop;
}
