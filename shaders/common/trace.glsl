/* The ray through a pixel against one shape. */

/* In the shape's local space. It starts at the depth of the shape's centre, where float32 is finest,
 * and its parameter is depth from there. */
struct ApRay {
  vec3 origin;
  vec3 direction;
  float depth;
  float start;
  float stop;
};

struct ApHit {
  bool found;
  float depth;
  float clear_depth; /* No facet of the shape's stand-in is nearer than this. */
  vec3 point;        /* In the shape's local space. */
  int face;
  bool backface;
  ApSpan span;
};

ApRay ap_ray(ApShape shape, vec2 pixel)
{
  ApViewRay view_ray = ap_view_ray(pixel);
  vec3 center = ap_point_to_view(shape.center);
  vec2 offset = view_ray.base - center.z * view_ray.slope - center.xy;
  vec2 range = ap_depth_range(view_ray) + center.z;
  ApRay ray;
  ray.origin = ap_to_local(shape.basis, ap_vector_from_view(vec3(offset, 0.0)));
  ray.direction = ap_to_local_direction(shape.kind, shape.basis,
                                        ap_vector_from_view(vec3(view_ray.slope, -1.0)));
  ray.depth = -center.z;
  ray.start = range.x;
  ray.stop = range.y;
  return ray;
}

vec3 ap_core_extent(ApShape shape)
{
  return vec3(shape.extent.xy * shape.core, shape.extent.z);
}

ApHit ap_trace(ApShape shape, ApRay ray)
{
  ApSpan span = ap_shape_span(shape.kind, shape.extent, ray.origin, ray.direction);
  ApCrossing crossing = ap_first_crossing(span, shape.caps, ray.start);
  float clear = crossing.t;

  /* From within, the stand-in's facets come first. They lie between the surface and its core. */
  bool passes_through = crossing.t >= AP_FAR && !shape.caps;
  bool is_inside = !ap_is_empty(span) && span.exit >= ray.start;
  if (is_inside && (crossing.backface || passes_through) && shape.core < 1.0) {
    ApSpan core = ap_shape_span(shape.kind, ap_core_extent(shape), ray.origin, ray.direction);
    bool starts_in_core = !ap_is_empty(core) && core.exit >= ray.start &&
                          (core.entry <= ray.start || core.entry_face != AP_WALL);
    clear = starts_in_core ? core.exit : max(span.entry, ray.start);
    /* Facets that narrow an opening cannot be seen through, so the wall is drawn over them. */
    if (passes_through && (!starts_in_core || core.exit_face == AP_WALL)) {
      crossing = ap_make_crossing(clear, AP_WALL, starts_in_core);
    }
  }

  ApHit hit;
  hit.found = crossing.t <= ray.stop && !(crossing.backface && AP_CULLS_BACKFACES);
  hit.depth = ray.depth + crossing.t;
  hit.clear_depth = ray.depth + clear;
  hit.point = ap_point_at(ray.origin, ray.direction, hit.found ? crossing.t : 0.0);
  hit.face = crossing.face;
  hit.backface = crossing.backface;
  hit.span = span;
  return hit;
}

/* The point and the face where the ray of a hit leaves the shape. */
ApHit ap_exit(ApHit hit, ApRay ray)
{
  ApHit leaving = hit;
  leaving.point = ap_point_at(ray.origin, ray.direction, hit.span.exit);
  leaving.face = hit.span.exit_face;
  leaving.backface = true;
  return leaving;
}

/* The low bits of an id. Balls meet the wall smoothly, so their shape is one patch. */
uint ap_patch_bits(ApShape shape, ApHit hit)
{
  return (ap_kind_has_balls(shape.kind) ? 0u : uint(hit.face)) | (hit.backface ? AP_BACKFACE_BIT : 0u);
}

/* The outward normal in world space, of any length. */
vec3 ap_outward(ApShape shape, ApRay ray, ApHit hit)
{
  ApCrossing crossing = ap_make_crossing(0.0, hit.face, hit.backface);
  vec3 local = ap_normal_at_hit(shape.kind, shape.extent, hit.point, ray.direction, crossing);
  return ap_normal_to_world(shape.basis, local);
}

vec3 ap_world_normal(ApShape shape, ApRay ray, ApHit hit)
{
  return ap_unit_or(ap_outward(shape, ray, hit), ap_vector_from_view(vec3(0.0, 0.0, 1.0)));
}
