/* The rays of the view. Positions on the screen are in pixels, and depth runs along -Z. */

#define AP_CLIP_PLANE_COUNT u_view.settings.x
#define AP_CULLS_BACKFACES (u_view.settings.y != 0)
#define AP_LIGHTING u_view.settings.z
#define AP_HAS_SPECULAR (u_view.settings.w != 0)

/* A point at depth t is (base + t * slope, -t) in view space. */
struct ApViewRay {
  vec2 base;
  vec2 slope;
};

ApViewRay ap_view_ray(vec2 pixel)
{
  mat4 projection = u_view.projection;
  vec2 centered = 2.0 * pixel / u_view.screen.xy - 1.0;
  vec2 per_zoom = 1.0 / vec2(projection[0].x, projection[1].y);
  ApViewRay view_ray;
  view_ray.base = (centered * projection[3].w - projection[3].xy) * per_zoom;
  view_ray.slope = (projection[2].xy - centered * projection[2].w) * per_zoom;
  return view_ray;
}

/* The depths that a ray shows: those within the near, far and clipping planes. */
vec2 ap_depth_range(ApViewRay view_ray)
{
  vec2 range = u_view.screen.zw;
#ifndef AP_UNCLIPPED
  for (int i = 0; i < AP_CLIP_PLANE_COUNT; i++) {
    vec4 plane = u_view.clip_planes[i];
    float height = dot(plane.xy, view_ray.base) + plane.w;
    ApSpan kept = ap_slab_span(height, dot(plane.xy, view_ray.slope) - plane.z, 0.0, AP_FAR, AP_LOW_Z);
    range = vec2(max(range.x, kept.entry), min(range.y, kept.exit));
  }
#endif
  return range;
}

vec3 ap_to_eye(vec2 pixel)
{
  return normalize(vec3(-ap_view_ray(pixel).slope, 1.0));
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

/* The eye is a sum of two floats, so that it keeps its digits far from the world's origin. */
vec3 ap_point_to_view(vec3 point)
{
  return ap_vector_to_view(point - u_view.eye.xyz) - u_view.eye_residual.xyz;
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

/* A stand-in's flat faces lie on ours. To win, our depth bias is what Blender's rasterizer may be
 * off by: a part of a pixel, and some roundings of world positions. */
#define AP_BIAS_PIXELS 0.05
#define AP_BIAS_ROUNDINGS 4.0
#define AP_LEAST_COSINE 0.01

/* The normal is a unit one in view space. `place` is in the world, and about as far out as the hit. */
float ap_depth_bias(float depth, vec3 place, vec3 normal, vec2 pixel)
{
  float scale = ap_largest_part(place) + ap_largest_part(u_view.eye.xyz) + abs(depth);
  float bias = AP_BIAS_PIXELS * ap_pixel_width(depth) + AP_BIAS_ROUNDINGS * AP_EPSILON * scale;
  return bias / max(abs(dot(normal, ap_to_eye(pixel))), AP_LEAST_COSINE);
}

/* For our own float depth buffers, which hold it to the same relative precision at every distance. */
float ap_linear_depth(float depth)
{
  return 0.5 * (depth - u_view.screen.z) / (u_view.screen.w - u_view.screen.z);
}

/* A depth bias of some roundings of Blender's depth buffer, which wins a tie. */
#define AP_BUFFER_BIAS 3e-7

/* What Blender's depth buffer holds for a depth. Most of a perspective view is close to one
 * there, so the distance from one is found first, which keeps its digits. */
float ap_buffer_depth(float depth)
{
  vec4 slope = u_view.projection[2];
  vec4 base = u_view.projection[3];
  float seen = max(depth, u_view.screen.z);
  float nearness = 0.5 * ((base.w - base.z) + (slope.z - slope.w) * seen) / ap_clip_w(seen);
  return max(1.0 - (nearness + AP_BUFFER_BIAS), 0.0);
}
