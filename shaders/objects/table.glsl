/* Reads the texture of primitive objects that addon/drawing/objects/packing.py writes. */

vec4 ap_texel(int row, int part)
{
  ivec2 place = ivec2((row % AP_SHAPES_PER_SCANLINE) * AP_TEXELS_PER_SHAPE + part,
                      row / AP_SHAPES_PER_SCANLINE);
  return texelFetch(u_shapes, place, 0);
}

ApShape ap_shape(int row)
{
  ApShape shape = ap_shape_of(ap_texel(row, 0), ap_texel(row, 1), ap_texel(row, 2), ap_texel(row, 3));
  vec4 stand_in = ap_texel(row, AP_STAND_IN_TEXEL);
  shape.segments = stand_in.x;
  shape.core = stand_in.y;
  return shape;
}
