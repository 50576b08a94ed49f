/* Where Blender has already drawn a shape's stand-in. See addon/blender/nodes/stand_ins.py. */

#define AP_PI 3.14159265
/* A finer stand-in than this is taken to be its core, rather than tested facet by facet. */
#define AP_MOST_TESTED_SEGMENTS 128.0
/* Blender's anti-aliasing and outlines reach this many pixels into a mesh. */
#define AP_EDGE_PIXELS 2.0

/* The shape that the stand-in tessellates. For an unbounded kind, that is a piece with no caps. */
ApShape ap_bounded(ApShape shape)
{
  ApShape bounded = shape;
  if (!ap_kind_is_bounded(shape.kind)) {
    bounded.kind = ap_kind_of_stand_in(shape.kind);
    bounded.caps = false;
  }
  return bounded;
}

/* Whether the stand-in surely fills this pixel, clear of its edges, on the side that was hit. */
bool ap_is_on_stand_in(ApShape shape, ApRay ray, ApHit hit)
{
  ApShape bounded = ap_bounded(shape);
  vec3 margin = AP_EDGE_PIXELS * ap_pixel_width(hit.depth) *
                vec3(vec2(max(length(shape.basis.row_x), length(shape.basis.row_y))),
                     ap_kind_has_balls(shape.kind) ? 0.0 : length(shape.basis.row_z));
  vec3 extent = max(ap_core_extent(shape) - margin, vec3(0.0));
  ApSpan span = ap_shape_span(bounded.kind, extent, ray.origin, ray.direction);
  ApCrossing crossing = ap_first_crossing(span, bounded.caps, ray.start);
  /* From within an unbounded shape, a ray can leave the core and still miss the short stand-in. */
  bool is_beyond = !ap_kind_is_bounded(shape.kind) && abs(hit.point.z) > extent.z;
  return shape.segments > 0.0 && !is_beyond && crossing.t < AP_FAR && crossing.backface == hit.backface;
}

/* The span within one ring of facets, which lies on normal . (radius, z) = offset. */
ApSpan ap_ring_span(ApRay ray, float segments, vec2 normal, float offset)
{
  float half_turn = AP_PI / segments;
  vec2 turn = vec2(cos(2.0 * half_turn), sin(2.0 * half_turn));
  vec2 outward = vec2(1.0, tan(half_turn)) * normal.x;
  ApSpan span = ap_endless_span();
  for (int i = 0; i < int(segments); i++) {
    vec3 facet = vec3(outward, normal.y);
    span = ap_overlap(span, ap_slab_span(dot(facet, ray.origin), dot(facet, ray.direction),
                                         -AP_FAR, offset, AP_WALL));
    outward = vec2(outward.x * turn.x - outward.y * turn.y, dot(outward, turn.yx));
  }
  return ap_make_span(span.entry, span.exit, AP_WALL, AP_WALL);
}

/* The span within the facets of a ball at one end. `pole` is 1 for the top and -1 for the bottom. */
ApSpan ap_dome_span(ApRay ray, ApShape shape, float pole, float arc, float radius)
{
  float rings = max(ceil(arc * shape.segments / (2.0 * AP_PI) - AP_RING_SLACK), 1.0);
  ApSpan span = ap_endless_span();
  for (float ring = 0.5; ring < rings; ring += 1.0) {
    vec2 normal = vec2(sin(ring * arc / rings), cos(ring * arc / rings));
    float offset = shape.extent.z * normal.y + radius * cos(0.5 * arc / rings);
    span = ap_overlap(span, ap_ring_span(ray, shape.segments, normal * vec2(1.0, pole), offset));
  }
  return span;
}

ApSpan ap_faceted_span(ApShape shape, ApRay ray)
{
  vec3 extent = shape.extent;
  float taper = extent.x - extent.y;
  if (!ap_kind_has_balls(shape.kind)) {
    vec2 normal = vec2(2.0 * extent.z, taper);
    ApSpan wall = ap_ring_span(ray, shape.segments, normal, extent.z * (extent.x + extent.y));
    return ap_overlap(ap_slab_span(ray.origin.z, ray.direction.z, -extent.z, extent.z, AP_LOW_Z), wall);
  }
  float arc = taper == 0.0 ? 0.5 * AP_PI : acos(taper / max(2.0 * extent.z, abs(taper)));
  vec2 normal = vec2(sin(arc), cos(arc));
  float offset = max(extent.y + extent.z * normal.y, extent.x - extent.z * normal.y);
  return ap_overlap(ap_ring_span(ray, shape.segments, normal, offset),
                    ap_overlap(ap_dome_span(ray, shape, 1.0, arc, extent.y),
                               ap_dome_span(ray, shape, -1.0, AP_PI - arc, extent.x)));
}

/* How many surfaces the view shows along a span. */
int ap_surface_count(ApSpan span, bool caps, ApRay ray)
{
  bool front = span.entry >= ray.start && span.entry <= ray.stop &&
               (caps || span.entry_face == AP_WALL);
  bool back = span.exit >= ray.start && span.exit <= ray.stop && !AP_CULLS_BACKFACES &&
              (caps || span.exit_face == AP_WALL);
  return ap_is_empty(span) ? 0 : int(front) + int(back);
}

/* How many of a transparent shape's surfaces its stand-in leaves out at this pixel. */
int ap_missing_surfaces(ApShape shape, ApRay ray, ApHit hit)
{
  int wanted = ap_surface_count(hit.span, shape.caps, ray);
  if (shape.segments == 0.0) {
    return wanted;
  }
  ApShape bounded = ap_bounded(shape);
  ApSpan core = ap_shape_span(bounded.kind, ap_core_extent(shape), ray.origin, ray.direction);
  int drawn = ap_surface_count(core, bounded.caps, ray);
  if (drawn < wanted && ap_kind_is_round(shape.kind) && shape.segments <= AP_MOST_TESTED_SEGMENTS) {
    drawn = ap_surface_count(ap_faceted_span(shape, ray), bounded.caps, ray);
  }
  return max(wanted - drawn, 0);
}
