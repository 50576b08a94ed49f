/* Reads the texture of shapes that addon/drawing/packing.py writes, and the ids that name them. */

struct ApShape {
  ApFrame frame;
  vec3 center;
  vec3 extent;
  int kind;
  bool caps;
  float segments; /* Of its stand-in. Zero if it has none. */
  float core;     /* With its radii scaled by this, the shape fits inside its stand-in. */
};

vec4 ap_texel(int row, int part)
{
  ivec2 place = ivec2((row % AP_SHAPES_PER_LINE) * AP_TEXELS_PER_SHAPE + part,
                      row / AP_SHAPES_PER_LINE);
  return texelFetch(u_shapes, place, 0);
}

ApShape ap_shape(int row)
{
  vec4 x = ap_texel(row, 0);
  vec4 y = ap_texel(row, 1);
  vec4 z = ap_texel(row, 2);
  vec4 form = ap_texel(row, 3);
  vec4 stand_in = ap_texel(row, AP_STAND_IN_TEXEL);
  ApShape shape;
  shape.frame = ap_make_frame(x.xyz, y.xyz, z.xyz);
  shape.center = vec3(x.w, y.w, z.w);
  shape.extent = form.xyz;
  shape.kind = int(form.w) % AP_OPEN_ENDS;
  shape.caps = int(form.w) < AP_OPEN_ENDS;
  shape.segments = stand_in.x;
  shape.core = stand_in.y;
  return shape;
}

bool ap_has_balls(ApShape shape)
{
  return shape.kind == AP_CAPSULE || shape.kind == AP_SPHERE;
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
