/* The leaves of a World's tree, for the ray of this invocation. See addon/drawing/casts.py. */

struct ApMeeting {
  ApCrossing crossing;
  ApShape shape;
  vec3 origin; /* These two are in the shape's frame. */
  vec3 direction;
};

/* The origin and the start, the unit direction and the stop, and what float32 drops of the origin. */
vec4 ap_ray_texel(int part)
{
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
  return texelFetch(u_rays, ivec2(texel.x * AP_RAY_TEXELS + part, texel.y), 0);
}

ivec2 ap_leaf_place(int leaf)
{
  return ivec2(uint(leaf) % uint(AP_LEAVES_PER_LINE), uint(leaf) / uint(AP_LEAVES_PER_LINE));
}

vec4 ap_leaf_texel(int leaf, int part)
{
  return texelFetch(u_leaves, ap_leaf_place(leaf) * ivec2(AP_LEAF_TEXELS, 1) + ivec2(part, 0), 0);
}

ApMeeting ap_meet(int leaf)
{
  vec4 from = ap_ray_texel(0);
  vec3 direction = ap_ray_texel(1).xyz;
  ApShape shape = ap_shape_of(ap_leaf_texel(leaf, 0), ap_leaf_texel(leaf, 1),
                              ap_leaf_texel(leaf, 2), ap_leaf_texel(leaf, 3));
  ApMeeting meeting;
  meeting.shape = shape;
  if (shape.kind == AP_TRIANGLE) {
    meeting.crossing = ap_triangle_crossing(shape.frame.row_x, shape.frame.row_y, shape.frame.row_z,
                                            shape.extent, from.xyz, direction, from.w);
    return meeting;
  }
  vec3 offset = (from.xyz - shape.center) + (ap_ray_texel(2).xyz - ap_leaf_texel(leaf, 4).xyz);
  meeting.origin = ap_to_local(shape.frame, offset);
  meeting.direction = ap_direction_in_frame(shape.kind, shape.frame, direction);
  ApSpan span = ap_shape_span(shape.kind, shape.extent, meeting.origin, meeting.direction);
  meeting.crossing = ap_first_crossing(span, shape.caps, from.w);
  return meeting;
}

float ap_try_leaf(int leaf, float stop)
{
  if (u_has_mask != 0 && texelFetch(u_mask, ap_leaf_place(leaf / 4), 0)[leaf % 4] == 0.0) {
    return stop;
  }
  return min(ap_meet(leaf).crossing.t, stop);
}
