/* One impostor for each primitive object. */

/* A stand-in that strays less than this many pixels from the surface has edges as good as ours. */
#define AP_FINE_PIXELS 0.4

void main()
{
  int row = gl_InstanceID;
  ApShape shape = ap_shape(row);
  float rescale = 1.0 / ap_largest_part(abs(shape.basis.row_x) + abs(shape.basis.row_y));
  vec3 x = ap_vector_to_view(shape.basis.row_x) * rescale;
  vec3 y = ap_vector_to_view(shape.basis.row_y) * rescale;
  vec3 z = ap_vector_to_view(shape.basis.row_z) * rescale;
  mat3 axes = mat3(cross(y, z), cross(z, x), cross(x, y)) * (rescale / dot(x, cross(y, z)));
  ApImpostorCorner impostor = ap_impostor_corner(shape, axes, corner.xy, AP_PADDING_PIXELS);

  bool is_coarse = shape.segments == 0.0 || !ap_kind_is_bounded(shape.kind) ||
                   impostor.widest * (1.0 - shape.core) > AP_FINE_PIXELS;
  v_id = int(uint(row + 1) << AP_ROW_SHIFT | (is_coarse ? AP_COARSE_BIT : 0u));
  gl_Position = impostor.position;
}
