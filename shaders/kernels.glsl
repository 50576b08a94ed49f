/* Generated from addon/kernels and addon/kinds by tools/emit_glsl.py. Do not edit. */

#define AP_CAPSULE 0
#define AP_CYLINDER 1
#define AP_INFINITE_CYLINDER 2
#define AP_CONE 3
#define AP_BOX 4
#define AP_SPHERE 5
#define AP_OPEN_ENDS 8

/* ---- kernels.precision ---- */
#define AP_EPSILON 1.1920929e-07
#define AP_RESOLUTION 1e-05
#define AP_FAR 1e+30

/* ---- kernels.vector ---- */

/* The rows of a 3x3 matrix. A shape's takes world vectors into its local space. */
struct ApBasis {
  vec3 row_x;
  vec3 row_y;
  vec3 row_z;
};

ApBasis ap_make_basis(vec3 row_x, vec3 row_y, vec3 row_z)
{
  ApBasis made;
  made.row_x = row_x;
  made.row_y = row_y;
  made.row_z = row_z;
  return made;
}

float ap_dot_product(vec3 a, vec3 b)
{
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

vec3 ap_cross_product(vec3 a, vec3 b)
{
  return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

/* The size of the terms of a dot product, which its rounding error is a share of. */
float ap_dot_of_sizes(vec3 a, vec3 b)
{
  return abs(a.x * b.x) + abs(a.y * b.y) + abs(a.z * b.z);
}

vec3 ap_scaled(vec3 v, float factor)
{
  return vec3(v.x * factor, v.y * factor, v.z * factor);
}

vec3 ap_subtract(vec3 a, vec3 b)
{
  return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

vec3 ap_multiply(vec3 a, vec3 b)
{
  return vec3(a.x * b.x, a.y * b.y, a.z * b.z);
}

float ap_length_of(vec3 v)
{
  return sqrt(ap_dot_product(v, v));
}

vec3 ap_point_at(vec3 origin, vec3 direction, float t)
{
  return vec3(origin.x + t * direction.x, origin.y + t * direction.y, origin.z + t * direction.z);
}

/* The point as seen from (0, 0, height). */
vec3 ap_lowered(vec3 point, float height)
{
  return vec3(point.x, point.y, point.z - height);
}

float ap_largest_part(vec3 v)
{
  return max(abs(v.x), max(abs(v.y), abs(v.z)));
}

/* `v` at unit length, however long or short it is. `fallback` if it is zero. */
vec3 ap_unit_or(vec3 v, vec3 fallback)
{
  float largest = ap_largest_part(v);
  if (largest == 0.0) {
    return fallback;
  }
  float shrink = largest > 1.0 ? 0.125 : 1.0;
  vec3 small = ap_scaled(v, shrink);
  float divisor = largest * shrink;
  vec3 tame = vec3(small.x / divisor, small.y / divisor, small.z / divisor);
  return ap_scaled(tame, 1.0 / sqrt(ap_dot_product(tame, tame)));
}

vec3 ap_to_local(ApBasis basis, vec3 v)
{
  return vec3(ap_dot_product(basis.row_x, v), ap_dot_product(basis.row_y, v),
      ap_dot_product(basis.row_z, v));
}

/* The inverse transpose keeps a normal outward under scale, shear and mirroring. */
vec3 ap_normal_to_world(ApBasis basis, vec3 normal)
{
  vec3 partial = ap_point_at(ap_scaled(basis.row_x, normal.x), basis.row_y, normal.y);
  return ap_point_at(partial, basis.row_z, normal.z);
}

/* ---- kernels.span ---- */
#define AP_WALL 0
#define AP_LOW_Z 1
#define AP_HIGH_Z 2
#define AP_LOW_X 3
#define AP_HIGH_X 4
#define AP_LOW_Y 5
#define AP_HIGH_Y 6

/* Parameters along origin + t * direction. A miss has entry > exit; -FAR and FAR are no end. */
struct ApSpan {
  float entry;
  float exit;
  int entry_face;
  int exit_face;
};

ApSpan ap_make_span(float entry, float exit, int entry_face, int exit_face)
{
  ApSpan made;
  made.entry = entry;
  made.exit = exit;
  made.entry_face = entry_face;
  made.exit_face = exit_face;
  return made;
}

ApSpan ap_no_span()
{
  return ap_make_span(AP_FAR, -AP_FAR, AP_WALL, AP_WALL);
}

ApSpan ap_endless_span()
{
  return ap_make_span(-AP_FAR, AP_FAR, AP_WALL, AP_WALL);
}

bool ap_is_empty(ApSpan span)
{
  return span.entry > span.exit;
}

/* Division that stops at -FAR and FAR. A zero denominator counts as positive. */
float ap_quotient(float numerator, float denominator)
{
  if (abs(denominator) > abs(numerator) * (1.0 / AP_FAR)) {
    return numerator / denominator;
  }
  return (numerator < 0.0) == (denominator < 0.0) ? AP_FAR : -AP_FAR;
}

/* Where one coordinate lies from `low` to `high`. */
ApSpan ap_slab_span(float origin, float direction, float low, float high, int low_face)
{
  if (direction == 0.0) {
    return low <= origin && origin <= high ? ap_endless_span() : ap_no_span();
  }
  float to_low = ap_quotient(low - origin, direction);
  float to_high = ap_quotient(high - origin, direction);
  int falling = direction < 0.0 ? 1 : 0;
  return ap_make_span(min(to_low, to_high), max(to_low, to_high), low_face + falling, low_face + 1 -
      falling);
}

/* The span of the intersection of two bodies. Ties go to the faces of `a`. */
ApSpan ap_overlap(ApSpan a, ApSpan b)
{
  return ap_make_span(max(a.entry, b.entry), min(a.exit, b.exit), a.entry >= b.entry ? a.entry_face
      : b.entry_face, a.exit <= b.exit ? a.exit_face : b.exit_face);
}

/* The span of two parts of one convex body. A miss must be given as `no_span()`. */
ApSpan ap_joined(ApSpan a, ApSpan b)
{
  return ap_make_span(min(a.entry, b.entry), max(a.exit, b.exit), a.entry <= b.entry ? a.entry_face
      : b.entry_face, a.exit >= b.exit ? a.exit_face : b.exit_face);
}

ApSpan ap_shifted(ApSpan span, float shift)
{
  return ap_make_span(span.entry + shift, span.exit + shift, span.entry_face, span.exit_face);
}

/* The normal of a box's face, or of a cap. */
vec3 ap_flat_normal(int face)
{
  return vec3((face == AP_HIGH_X ? 1.0 : 0.0) - (face == AP_LOW_X ? 1.0 : 0.0), (face == AP_HIGH_Y ?
      1.0 : 0.0) - (face == AP_LOW_Y ? 1.0 : 0.0), (face == AP_HIGH_Z ? 1.0 : 0.0) - (face ==
      AP_LOW_Z ? 1.0 : 0.0));
}

/* ---- kernels.crossing ---- */

/* Where a ray passes through a surface. A miss has t = FAR. */
struct ApCrossing {
  float t;
  int face;
  bool backface;
};

ApCrossing ap_make_crossing(float t, int face, bool backface)
{
  ApCrossing made;
  made.t = t;
  made.face = face;
  made.backface = backface;
  return made;
}

/* The first surface at or after `start`. Without caps, only the wall is a surface. */
ApCrossing ap_first_crossing(ApSpan span, bool caps, float start)
{
  if (ap_is_empty(span)) {
    return ap_make_crossing(AP_FAR, AP_WALL, false);
  }
  if (span.entry >= start && (caps || span.entry_face == AP_WALL)) {
    return ap_make_crossing(span.entry, span.entry_face, false);
  }
  if (span.exit >= start && (caps || span.exit_face == AP_WALL)) {
    return ap_make_crossing(span.exit, span.exit_face, true);
  }
  return ap_make_crossing(AP_FAR, AP_WALL, false);
}

/* The outward normal of a surface that is met head on. */
vec3 ap_facing_normal(vec3 direction, ApCrossing hit)
{
  return ap_scaled(direction, hit.backface ? 1.0 : -1.0);
}

/* ---- kernels.triangle ---- */
#define AP_TRIANGLE 7
#define AP_OWNED 0
#define AP_BORROWED 1

/* The corner in a right-handed basis whose Z is the ray. */
vec3 ap_along_ray(vec3 corner, vec3 origin, vec3 direction)
{
  bool is_steep = abs(direction.z) > abs(direction.x);
  vec3 across = is_steep ? vec3(0.0, -direction.z, direction.y) : vec3(-direction.y, direction.x,
      0.0);
  vec3 offset = ap_subtract(corner, origin);
  return vec3(ap_dot_product(offset, across), ap_dot_product(offset, ap_cross_product(direction,
      across)), ap_dot_product(offset, direction));
}

/* Positive if the ray passes to the left of the edge from `a` to `b`. */
float ap_edge_side(vec3 a, vec3 b)
{
  float left = a.x * b.y;
  float right = a.y * b.x;
  return (left > right ? 1.0 : 0.0) - (left < right ? 1.0 : 0.0);
}

/* A ray on the edge is taken to be a hair along X from it, and far less along Y. */
float ap_nudged_side(float side, vec3 a, vec3 b)
{
  float nudged = a.y == b.y ? b.x - a.x : a.y - b.y;
  return side == 0.0 ? nudged : side;
}

/* For a unit direction. The corners run anticlockwise about the normal. */
ApCrossing ap_triangle_crossing(vec3 first, vec3 second, vec3 third, vec3 normal, vec3 origin, vec3 direction, float start)
{
  vec3 a = ap_along_ray(first, origin, direction);
  vec3 b = ap_along_ray(second, origin, direction);
  vec3 c = ap_along_ray(third, origin, direction);
  float u = ap_edge_side(b, c);
  float v = ap_edge_side(c, a);
  float w = ap_edge_side(a, b);
  float turn = u + v + w;
  bool is_within = turn != 0.0 && abs(turn) == abs(u) + abs(v) + abs(w);
  float least = min(turn * ap_nudged_side(u, b, c), min(turn * ap_nudged_side(v, c, a), turn *
      ap_nudged_side(w, a, b)));
  float height = ap_dot_product(ap_subtract(first, origin), normal);
  float to_plane = ap_quotient(height, ap_dot_product(direction, normal));
  float t = max(min(a.z, min(b.z, c.z)), min(to_plane, max(a.z, max(b.z, c.z))));
  bool is_met = is_within && t >= start;
  return ap_make_crossing(is_met ? t : AP_FAR, least > 0.0 ? AP_OWNED : AP_BORROWED, is_met && turn
      > 0.0);
}

/* ---- kinds.rays ---- */
#define AP_PARALLEL_ROUNDINGS 4.0

/* `to_local`, but a ray along the axis stays along it and so never meets the wall. */
vec3 ap_infinite_cylinder_direction(ApBasis basis, vec3 direction)
{
  vec3 local = ap_to_local(basis, direction);
  float noise_x = AP_PARALLEL_ROUNDINGS * AP_EPSILON * ap_dot_of_sizes(basis.row_x, direction);
  float noise_y = AP_PARALLEL_ROUNDINGS * AP_EPSILON * ap_dot_of_sizes(basis.row_y, direction);
  if (abs(local.x) <= noise_x && abs(local.y) <= noise_y) {
    return vec3(0.0, 0.0, local.z);
  }
  return local;
}

vec3 ap_to_local_direction(int kind, ApBasis basis, vec3 v)
{
  if (kind == AP_CAPSULE || kind == AP_CYLINDER || kind == AP_CONE || kind == AP_BOX || kind ==
      AP_SPHERE) {
    return ap_to_local(basis, v);
  }
  if (kind == AP_INFINITE_CYLINDER) {
    return ap_infinite_cylinder_direction(basis, v);
  }
  return vec3(0.0);
}

/* The point as seen from where a wall is best solved. From elsewhere, roundings blunt a tip. */
vec3 ap_from_narrow_end(vec3 point, float radius, float radius_top, float half_length)
{
  return ap_lowered(point, radius_top < radius ? half_length : -half_length);
}

/* The ray parameter nearest (0, 0, 0), with distance measured in the shape's proportions. */
float ap_closest_approach(vec3 origin, vec3 direction, float radius, float half_length)
{
  float size = max(radius, half_length);
  float across = size > 0.0 ? max(half_length / size, AP_RESOLUTION) : 1.0;
  float along = size > 0.0 ? max(radius / size, AP_RESOLUTION) : 1.0;
  vec3 weighted = vec3(direction.x * across * across, direction.y * across * across, direction.z *
      along * along);
  return -ap_dot_product(origin, weighted) / ap_dot_product(direction, weighted);
}

/* The length of the wall from ball to ball. Zero if one ball swallows the other. */
float ap_tangent_length(float radius, float radius_top, float half_length)
{
  float taper = abs(radius - radius_top);
  float slack = 2.0 * half_length - taper;
  return sqrt(max(slack, 0.0) * (2.0 * half_length + taper));
}

/* Solves x^2 + y^2 = (radius + slope * z)^2 as a t^2 + 2 b t + c = 0. */
ApSpan ap_wall_span(vec3 origin, vec3 direction, float radius, float slope)
{
  float reach = radius + slope * origin.z;
  float growth = slope * direction.z;
  float a = direction.x * direction.x + direction.y * direction.y - growth * growth;
  float b = origin.x * direction.x + origin.y * direction.y - reach * growth;
  float c = origin.x * origin.x + origin.y * origin.y - reach * reach;
  float moment = origin.x * direction.y - origin.y * direction.x;
  float spread_x = reach * direction.x - growth * origin.x;
  float spread_y = reach * direction.y - growth * origin.y;
  float discriminant = b * b + abs(a * c) < moment * moment ? b * b - a * c : spread_x * spread_x +
      spread_y * spread_y - moment * moment;
  if (discriminant < 0.0 && a > 0.0) {
    return ap_no_span();
  }
  float root = sqrt(max(discriminant, 0.0));
  float signed_root = b >= 0.0 ? root : -root;
  float large = -b - signed_root;
  if (large == 0.0 && a == 0.0) {
    return c <= 0.0 ? ap_endless_span() : ap_no_span();
  }
  bool apart = abs(a * c) < 0.25 * large * large;
  float distant = ap_quotient(large, a);
  float nearby = ap_quotient(apart ? c : signed_root - b, apart ? large : a);
  float entry = b >= 0.0 ? distant : nearby;
  float exit = b >= 0.0 ? nearby : distant;
  bool steep = a < 0.0;
  return ap_make_span(steep && growth < 0.0 ? -AP_FAR : entry, steep && growth > 0.0 ? AP_FAR :
      exit, AP_WALL, AP_WALL);
}

ApSpan ap_ball_span(vec3 origin, vec3 direction, float radius, int face)
{
  float per_square = 1.0 / ap_dot_product(direction, direction);
  float middle = -ap_dot_product(origin, direction) * per_square;
  vec3 closest = ap_point_at(origin, direction, middle);
  float room = radius * radius - ap_dot_product(closest, closest);
  if (room < 0.0) {
    return ap_no_span();
  }
  float half_chord = sqrt(room * per_square);
  return ap_make_span(middle - half_chord, middle + half_chord, face, face);
}

ApSpan ap_capsule_span(vec3 extent, vec3 origin, vec3 direction)
{
  float radius = extent.x;
  float radius_top = extent.y;
  float half_length = extent.z;
  float widest = max(radius, radius_top);
  vec3 from_end = ap_from_narrow_end(origin, radius, radius_top, half_length);
  float shift = ap_closest_approach(from_end, direction, widest, half_length + widest);
  vec3 start = ap_point_at(origin, direction, shift);
  ApSpan span = ap_no_span();
  float tangent = ap_tangent_length(radius, radius_top, half_length);
  if (tangent > 0.0) {
    float taper = radius - radius_top;
    float waist = (radius + radius_top) * half_length / tangent;
    ApSpan wall = ap_wall_span(start, direction, waist, -taper / tangent);
    if (ap_is_empty(wall)) {
      return ap_no_span();
    }
    float sine = 0.5 * taper / half_length;
    float low_seam = radius * sine - half_length;
    float high_seam = radius_top * sine + half_length;
    ApSpan body = ap_overlap(wall, ap_slab_span(start.z, direction.z, low_seam, high_seam,
        AP_LOW_Z));
    if (!ap_is_empty(body)) {
      span = body;
    }
  }
  span = ap_joined(span, ap_ball_span(ap_lowered(start, -half_length), direction, radius,
      AP_LOW_Z));
  span = ap_joined(span, ap_ball_span(ap_lowered(start, half_length), direction, radius_top,
      AP_HIGH_Z));
  return ap_shifted(span, shift);
}

ApSpan ap_cone_span(vec3 extent, vec3 origin, vec3 direction)
{
  float radius = extent.x;
  float radius_top = extent.y;
  float half_length = extent.z;
  float widest = max(radius, radius_top);
  vec3 from_end = ap_from_narrow_end(origin, radius, radius_top, half_length);
  float shift = ap_closest_approach(from_end, direction, widest, half_length);
  vec3 start = ap_point_at(origin, direction, shift);
  float flare = 0.5 * (radius_top - radius);
  bool is_disc = half_length <= AP_RESOLUTION * abs(flare);
  ApSpan wall = ap_wall_span(start, direction, is_disc ? widest : 0.5 * (radius + radius_top),
      is_disc ? 0.0 : flare / half_length);
  ApSpan span = ap_overlap(ap_slab_span(start.z, direction.z, -half_length, half_length, AP_LOW_Z),
      wall);
  if (ap_is_empty(span)) {
    return ap_no_span();
  }
  float narrowest = min(radius, radius_top);
  if (flare != 0.0 && (is_disc || narrowest == 0.0)) {
    vec3 point = ap_point_at(start, direction, span.entry);
    if (point.x * point.x + point.y * point.y >= narrowest * narrowest) {
      int narrow_end = flare > 0.0 ? AP_LOW_Z : AP_HIGH_Z;
      span = ap_make_span(span.entry, span.exit, span.entry_face == narrow_end ? AP_WALL :
          span.entry_face, span.exit_face == narrow_end ? AP_WALL : span.exit_face);
    }
  }
  return ap_shifted(span, shift);
}

ApSpan ap_infinite_cylinder_span(vec3 extent, vec3 origin, vec3 direction)
{
  float sideways = max(abs(direction.x), abs(direction.y));
  float speed = sideways > 0.0 ? sideways : 1.0;
  ApSpan span = ap_wall_span(origin, vec3(direction.x / speed, direction.y / speed, 0.0), extent.x,
      0.0);
  if (ap_is_empty(span)) {
    return ap_no_span();
  }
  return ap_make_span(ap_quotient(span.entry, speed), ap_quotient(span.exit, speed), AP_WALL,
      AP_WALL);
}

ApSpan ap_box_span(vec3 half_size, vec3 origin, vec3 direction)
{
  ApSpan along_x = ap_slab_span(origin.x, direction.x, -half_size.x, half_size.x, AP_LOW_X);
  ApSpan along_y = ap_slab_span(origin.y, direction.y, -half_size.y, half_size.y, AP_LOW_Y);
  ApSpan along_z = ap_slab_span(origin.z, direction.z, -half_size.z, half_size.z, AP_LOW_Z);
  return ap_overlap(ap_overlap(along_x, along_y), along_z);
}

ApSpan ap_sphere_span(vec3 extent, vec3 origin, vec3 direction)
{
  return ap_ball_span(origin, direction, extent.x, AP_WALL);
}

ApSpan ap_shape_span(int kind, vec3 extent, vec3 origin, vec3 direction)
{
  if (kind == AP_CAPSULE) {
    return ap_capsule_span(extent, origin, direction);
  }
  if (kind == AP_CYLINDER || kind == AP_CONE) {
    return ap_cone_span(extent, origin, direction);
  }
  if (kind == AP_INFINITE_CYLINDER) {
    return ap_infinite_cylinder_span(extent, origin, direction);
  }
  if (kind == AP_BOX) {
    return ap_box_span(extent, origin, direction);
  }
  if (kind == AP_SPHERE) {
    return ap_sphere_span(extent, origin, direction);
  }
  return ap_no_span();
}

/* Positive where the direction from a ball's centre tilts up past the wall's normal. */
float ap_past_seam(vec3 from_center, float tangent, float taper)
{
  float from_axis = sqrt(from_center.x * from_center.x + from_center.y * from_center.y);
  return from_center.z * tangent - from_axis * taper;
}

/* The normal with these parts away from the axis and along it. Along the axis at a tip. */
vec3 ap_wall_normal(vec3 point, float outward, float upward)
{
  float from_axis = sqrt(point.x * point.x + point.y * point.y);
  float per_radius = from_axis > 0.0 ? outward / from_axis : 0.0;
  return vec3(point.x * per_radius, point.y * per_radius, upward);
}

/* Slides a point that is nearly on the ball along its ray, to where that enters or leaves. */
vec3 ap_onto_ball(vec3 point, vec3 direction, float radius, bool is_exit)
{
  ApSpan span = ap_ball_span(point, direction, radius, AP_WALL);
  return ap_is_empty(span) ? point : ap_point_at(point, direction, is_exit ? span.exit :
      span.entry);
}

/* Goes by the point and not by the face, which a rounding decides in a wide band at a seam. */
vec3 ap_capsule_normal_at_point(vec3 point, vec3 direction, bool is_exit, vec3 extent)
{
  float taper = extent.x - extent.y;
  float tangent = ap_tangent_length(extent.x, extent.y, extent.z);
  bool is_low = tangent == 0.0 ? taper > 0.0 : ap_past_seam(ap_lowered(point, -extent.z), tangent,
      taper) < 0.0;
  float side = is_low ? -1.0 : 1.0;
  vec3 from_center = ap_lowered(point, side * extent.z);
  if (tangent > 0.0 && side * ap_past_seam(from_center, tangent, taper) <= 0.0) {
    return ap_wall_normal(point, tangent, taper);
  }
  vec3 on_ball = ap_onto_ball(from_center, direction, is_low ? extent.x : extent.y, is_exit);
  return side * ap_past_seam(on_ball, tangent, taper) >= 0.0 ? on_ball : from_center;
}

/* Whether the normal must come from the ray, because the point cannot tell the side. */
bool ap_is_on_thin_wall(vec3 point, vec3 facing, ApCrossing hit, vec3 normal)
{
  bool is_on_axis = point.x == 0.0 && point.y == 0.0 && (facing.x != 0.0 || facing.y != 0.0);
  return is_on_axis && (hit.face == AP_WALL || ap_largest_part(normal) == 0.0);
}

vec3 ap_capsule_normal(vec3 extent, vec3 point, vec3 direction, ApCrossing hit)
{
  vec3 normal = ap_capsule_normal_at_point(point, direction, hit.backface, extent);
  vec3 facing = ap_facing_normal(direction, hit);
  if (ap_is_on_thin_wall(point, facing, hit, normal)) {
    float tangent = ap_tangent_length(extent.x, extent.y, extent.z);
    normal = ap_wall_normal(facing, tangent, extent.x - extent.y);
  }
  return normal;
}

vec3 ap_cone_face_normal(vec3 extent, vec3 point, int face)
{
  if (face != AP_WALL) {
    return ap_flat_normal(face);
  }
  if (extent.x == extent.y) {
    return vec3(point.x, point.y, 0.0);
  }
  return ap_wall_normal(point, 2.0 * extent.z, extent.x - extent.y);
}

vec3 ap_cone_normal(vec3 extent, vec3 point, vec3 direction, ApCrossing hit)
{
  vec3 normal = ap_cone_face_normal(extent, point, hit.face);
  vec3 facing = ap_facing_normal(direction, hit);
  if (ap_is_on_thin_wall(point, facing, hit, normal)) {
    normal = ap_cone_face_normal(extent, facing, AP_WALL);
  }
  return normal;
}

vec3 ap_infinite_cylinder_normal(vec3 extent, vec3 point, vec3 direction, ApCrossing hit)
{
  vec3 outward = point.x == 0.0 && point.y == 0.0 ? ap_facing_normal(direction, hit) : point;
  return vec3(outward.x, outward.y, 0.0);
}

vec3 ap_box_normal(vec3 extent, vec3 point, vec3 direction, ApCrossing hit)
{
  return ap_flat_normal(hit.face);
}

vec3 ap_sphere_normal(vec3 extent, vec3 point, vec3 direction, ApCrossing hit)
{
  return point;
}

vec3 ap_shape_normal(int kind, vec3 extent, vec3 point, vec3 direction, ApCrossing hit)
{
  if (kind == AP_CAPSULE) {
    return ap_capsule_normal(extent, point, direction, hit);
  }
  if (kind == AP_CYLINDER || kind == AP_CONE) {
    return ap_cone_normal(extent, point, direction, hit);
  }
  if (kind == AP_INFINITE_CYLINDER) {
    return ap_infinite_cylinder_normal(extent, point, direction, hit);
  }
  if (kind == AP_BOX) {
    return ap_box_normal(extent, point, direction, hit);
  }
  if (kind == AP_SPHERE) {
    return ap_sphere_normal(extent, point, direction, hit);
  }
  return vec3(0.0);
}

/* The outward normal, of any length but zero. A shape of no width faces the ray. */
vec3 ap_normal_at_hit(int kind, vec3 extent, vec3 point, vec3 direction, ApCrossing hit)
{
  vec3 normal = ap_shape_normal(kind, extent, point, direction, hit);
  return ap_largest_part(normal) > 0.0 ? normal : ap_facing_normal(direction, hit);
}
