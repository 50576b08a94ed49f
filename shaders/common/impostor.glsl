/* A shape's impostor: one quad on the screen that covers it, turned to lie along its axis. */

/* Covers the roundings in the bounds and the rasterizer's snapping. */
#define AP_PADDING_PIXELS 0.25
#define AP_OFF_SCREEN vec4(0.0, 0.0, 2.0, 1.0)

struct ApImpostorCorner {
  vec4 position;
  float widest; /* The shape's largest radius, in pixels. */
};

/* Every shape is the hull of its sections across Z: balls, discs or rectangles. This is the
 * support function of the section with a given radius, in the shape's local space. */
float ap_section_support(ApShape shape, float radius, vec3 gradient)
{
  if (!ap_kind_is_round(shape.kind)) {
    return dot(abs(gradient.xy), shape.extent.xy);
  }
  return radius * length(ap_kind_has_balls(shape.kind) ? gradient : vec3(gradient.xy, 0.0));
}

float ap_radius_at(ApShape shape, float z)
{
  float half_length = shape.extent.z;
  if (!ap_kind_is_bounded(shape.kind) || half_length == 0.0) {
    return max(shape.extent.x, shape.extent.y);
  }
  return mix(shape.extent.x, shape.extent.y, 0.5 + 0.5 * z / half_length);
}

/* A linear function of view space, (gradient, value at zero), as one of local space. */
vec4 ap_plane_to_local(vec4 linear, mat3 axes, vec3 center)
{
  return vec4(linear.xyz * axes, dot(linear.xyz, center) + linear.w);
}

/* The part of the axis whose sections may reach the positive side of a plane. */
ApSpan ap_axis_within(ApShape shape, vec4 plane)
{
  float reach = ap_section_support(shape, max(shape.extent.x, shape.extent.y), plane.xyz);
  return ap_slab_span(plane.w + reach, plane.z, 0.0, AP_FAR, AP_LOW_Z);
}

/* The middle and half the width of what the section at z covers of the screen coordinate
 * `across / w`. The width is AP_FAR if the section comes close to the eye's plane. */
vec2 ap_projected_section(ApShape shape, float z, vec4 across, vec4 w)
{
  float radius = ap_radius_at(shape, z);
  float middle_w = w.w + w.z * z;
  float nearest_w = middle_w - ap_section_support(shape, radius, w.xyz);
  if (nearest_w <= 0.01 * abs(middle_w)) {
    return vec2(0.0, AP_FAR);
  }
  float middle = (across.w + across.z * z) / middle_w;
  return vec2(middle, ap_section_support(shape, radius, across.xyz - middle * w.xyz) / nearest_w);
}

/* A corner, from -1 to 1 each way, of a shape's impostor. `axes` are the shape's in view space. */
ApImpostorCorner ap_impostor_corner(ApShape shape, mat3 axes, vec2 which, float padding)
{
  vec3 center = ap_point_to_view(shape.center);

  /* Pixels from the middle of the screen are screen_x / w and screen_y / w. */
  vec2 half_screen = 0.5 * u_view.screen.xy;
  mat4 rows = transpose(u_view.projection);
  vec4 screen_x = ap_plane_to_local(rows[0] * half_screen.x, axes, center);
  vec4 screen_y = ap_plane_to_local(rows[1] * half_screen.y, axes, center);
  vec4 w = ap_plane_to_local(rows[3], axes, center);
  vec4 depth = ap_plane_to_local(vec4(0.0, 0.0, -1.0, 0.0), axes, center);

  float half_length = ap_kind_is_bounded(shape.kind) ? shape.extent.z : AP_FAR;
  ApSpan seen = ap_make_span(-half_length, half_length, AP_WALL, AP_WALL);
  seen = ap_overlap(seen, ap_axis_within(shape, depth - vec4(0.0, 0.0, 0.0, u_view.screen.z)));
  seen = ap_overlap(seen, ap_axis_within(shape, vec4(0.0, 0.0, 0.0, u_view.screen.w) - depth));
  seen = ap_overlap(seen, ap_axis_within(shape, w * half_screen.x + screen_x));
  seen = ap_overlap(seen, ap_axis_within(shape, w * half_screen.x - screen_x));
  seen = ap_overlap(seen, ap_axis_within(shape, w * half_screen.y + screen_y));
  seen = ap_overlap(seen, ap_axis_within(shape, w * half_screen.y - screen_y));
  ApImpostorCorner impostor;
  impostor.position = AP_OFF_SCREEN;
  impostor.widest = 0.0;
  if (ap_is_empty(seen)) {
    return impostor;
  }

  vec2 heading = vec2(screen_x.z, screen_y.z) * w.w - vec2(screen_x.w, screen_y.w) * w.z;
  vec2 side = ap_unit_or(vec3(heading, 0.0), vec3(1.0, 0.0, 0.0)).xy;
  vec2 pixel = vec2(0.0);
  for (int i = 0; i < 2; i++) {
    vec4 across = screen_x * side.x + screen_y * side.y;
    vec2 low = ap_projected_section(shape, seen.entry, across, w);
    vec2 high = ap_projected_section(shape, seen.exit, across, w);
    float outward = which[i];
    float edge = max(outward * low.x + low.y, outward * high.x + high.y) + padding;
    float screen_edge = dot(abs(side), half_screen) + 1.0;
    pixel += side * outward * clamp(edge, -screen_edge, screen_edge);
    impostor.widest = max(impostor.widest, max(low.y, high.y));
    side = vec2(-side.y, side.x);
  }

  impostor.position = vec4(pixel / half_screen, 0.0, 1.0);
  return impostor;
}
