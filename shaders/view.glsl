/* The rays of the view. Positions on the screen are in pixels, and depth runs along -Z. */

/* A point at depth t is (base + t * slope, -t) in view space. */
struct ApLine {
  vec2 base;
  vec2 slope;
};

ApLine ap_line(vec2 pixel)
{
  mat4 projection = u_view.projection;
  vec2 centered = 2.0 * pixel / u_view.screen.xy - 1.0;
  vec2 per_zoom = 1.0 / vec2(projection[0].x, projection[1].y);
  ApLine line;
  line.base = (centered * projection[3].w - projection[3].xy) * per_zoom;
  line.slope = (projection[2].xy - centered * projection[2].w) * per_zoom;
  return line;
}

/* The depths that a line shows: those within the near, far and clipping planes. */
vec2 ap_depth_range(ApLine line)
{
  vec2 range = u_view.screen.zw;
#ifndef AP_UNCLIPPED
  for (int i = 0; i < u_view.counts.x; i++) {
    vec4 plane = u_view.clip_planes[i];
    float height = dot(plane.xy, line.base) + plane.w;
    ApSpan kept = ap_slab_span(height, dot(plane.xy, line.slope) - plane.z, 0.0, AP_FAR, AP_LOW_Z);
    range = vec2(max(range.x, kept.entry), min(range.y, kept.exit));
  }
#endif
  return range;
}

vec3 ap_to_eye(vec2 pixel)
{
  return normalize(vec3(-ap_line(pixel).slope, 1.0));
}

#ifdef AP_IN_VIEW_SPACE
/* The elements of a set are brought into view space as they are read. */
#  define ap_vector_to_view(v) (v)
#  define ap_vector_from_view(v) (v)
#  define ap_point_to_view(point) (point)
#else
vec3 ap_vector_to_view(vec3 v)
{
  return vec3(dot(u_view.axes[0].xyz, v), dot(u_view.axes[1].xyz, v), dot(u_view.axes[2].xyz, v));
}

vec3 ap_vector_from_view(vec3 v)
{
  return u_view.axes[0].xyz * v.x + u_view.axes[1].xyz * v.y + u_view.axes[2].xyz * v.z;
}

/* The eye comes in two parts, so that it keeps its digits far from the world's origin. */
vec3 ap_point_to_view(vec3 point)
{
  return ap_vector_to_view(point - u_view.eye.xyz) - u_view.eye_rest.xyz;
}
#endif

float ap_clip_w(float depth)
{
  return u_view.projection[3].w - u_view.projection[2].w * depth;
}

/* How wide a pixel is at a depth, in world units. */
float ap_pixel_width(float depth)
{
  return 2.0 * ap_clip_w(depth) / (u_view.projection[0].x * u_view.screen.x);
}

/* For our own float depth buffers, which hold it to the same share at every distance. */
float ap_linear_depth(float depth)
{
  return 0.5 * (depth - u_view.screen.z) / (u_view.screen.w - u_view.screen.z);
}

/* Some roundings of Blender's depth buffer, by which we come nearer so as to win a tie. */
#define AP_LIFT_BUFFER 3e-7

/* What Blender's depth buffer holds for a depth. Most of a perspective view is close to one
 * there, so the distance from one is found first, which keeps its digits. */
float ap_buffer_depth(float depth)
{
  vec4 slope = u_view.projection[2];
  vec4 base = u_view.projection[3];
  float seen = max(depth, u_view.screen.z);
  float nearness = 0.5 * ((base.w - base.z) + (slope.z - slope.w) * seen) / ap_clip_w(seen);
  return max(1.0 - (nearness + AP_LIFT_BUFFER), 0.0);
}
