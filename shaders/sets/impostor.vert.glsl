/* One impostor for each element of each placement of a set. */

void main()
{
  int number = gl_InstanceID * AP_QUADS_PER_INSTANCE + int(corner.z);
  int row = number % AP_ELEMENT_COUNT;
  int placement = AP_FIRST_PLACEMENT + min(number / AP_ELEMENT_COUNT, AP_PLACEMENT_COUNT - 1);
  ApElement element = ap_element(row, ap_placement(placement));
  vec4 color = ap_element_color(row, placement, element.is_selected);
  v_x = element.x;
  v_y = element.y;
  v_z = element.z;
  v_form = element.form;
#ifdef AP_TRANSPARENT
  v_color = color;
  v_material = ap_placement_texel(placement, AP_PLACEMENT_MATERIAL_TEXEL);
  bool is_drawn = color.a < 1.0;
  float padding = AP_PADDING_PIXELS + u_view.line_widths.z;
#else
  v_color_and_tag = ivec2(ap_pack_color(color.rgb), ap_placement_tag(placement));
  bool is_drawn = color.a >= 1.0;
  float padding = AP_PADDING_PIXELS;
#endif
  ApShape shape = ap_shape_of(element.x, element.y, element.z, element.form);
  gl_Position = AP_OFF_SCREEN;
  if (is_drawn && element.is_regular && number < AP_ELEMENT_COUNT * AP_PLACEMENT_COUNT) {
    gl_Position = ap_impostor_corner(shape, element.axes, corner.xy, padding).position;
  }
}
