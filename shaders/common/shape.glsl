/* One shape, and the ids that name its patches.
 *
 * What differs between kinds is asked of ap_kind_has_balls and the like, which
 * addon/drawing/gpu/sources.py generates from the table of kinds. */

struct ApShape {
  ApBasis basis;
  vec3 center;
  vec3 extent;
  int kind;
  bool caps;
  float segments; /* Of its stand-in. Zero if it has none. */
  float core;     /* With its radii scaled by this, the shape fits inside its stand-in. */
};

/* From the four texels of a record, as in addon/geometry/records.py. It has no stand-in. */
ApShape ap_shape_of(vec4 x, vec4 y, vec4 z, vec4 form)
{
  ApShape shape;
  shape.basis = ap_make_basis(x.xyz, y.xyz, z.xyz);
  shape.center = vec3(x.w, y.w, z.w);
#ifdef AP_UNTAPERED
  shape.extent = form.xxz;
#else
  shape.extent = form.xyz;
#endif
#ifdef AP_ONLY_CODE
  int code = AP_ONLY_CODE;
#else
  int code = int(form.w);
#endif
  shape.kind = code % AP_OPEN_ENDS;
  shape.caps = code < AP_OPEN_ENDS;
  shape.segments = 0.0;
  shape.core = 1.0;
  return shape;
}

/* An id names a smooth patch of one shape, or is zero for nothing. From the lowest bit: the face
 * (3 bits), whether it is seen from behind, whether the stand-in is coarse enough to show, and
 * the row plus one. */
#define AP_BACKFACE_BIT 8u
#define AP_COARSE_BIT 16u
#define AP_ROW_SHIFT 5u

int ap_row_of(uint id)
{
  return int(id >> AP_ROW_SHIFT) - 1;
}
