/* One rectangle for each single shape. */

/* A stand-in that strays less than this many pixels from the surface has edges as good as ours. */
#define AP_FINE_PIXELS 0.4

void main()
{
  int row = gl_InstanceID;
  ApShape shape = ap_shape(row);
  float tame = 1.0 / ap_largest_part(abs(shape.frame.row_x) + abs(shape.frame.row_y));
  vec3 x = ap_vector_to_view(shape.frame.row_x) * tame;
  vec3 y = ap_vector_to_view(shape.frame.row_y) * tame;
  vec3 z = ap_vector_to_view(shape.frame.row_z) * tame;
  mat3 axes = mat3(cross(y, z), cross(z, x), cross(x, y)) * (tame / dot(x, cross(y, z)));
  ApCorner cover = ap_cover(shape, axes, corner.xy, AP_PADDING_PIXELS);

  bool is_coarse = shape.segments == 0.0 || shape.kind == AP_INFINITE_CYLINDER ||
                   cover.widest * (1.0 - shape.core) > AP_FINE_PIXELS;
  v_id = int(uint(row + 1) << AP_ROW_SHIFT | (is_coarse ? AP_COARSE_BIT : 0u));
  gl_Position = cover.position;
}
