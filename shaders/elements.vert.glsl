/* One rectangle for each element of each placement of a set. u_run is the number of elements,
 * the first placement, the number of placements, and how many channels of the elements' colours count. */

void main()
{
  int number = gl_InstanceID * AP_RECTANGLES_PER_INSTANCE + int(corner.z);
  int row = number % u_run.x;
  int place = u_run.y + min(number / u_run.x, u_run.z - 1);
  ApElement element = ap_element(row, ap_place(place));
  vec4 color = ap_element_color(row, place, element.is_selected);
  v_x = element.x;
  v_y = element.y;
  v_z = element.z;
  v_form = element.form;
#ifdef AP_GHOSTS
  v_color = color;
  v_finish = ap_place_texel(place, AP_PLACE_FINISH_TEXEL);
  bool is_drawn = color.a < 1.0;
  float padding = AP_PADDING_PIXELS + u_view.line_widths.z;
#else
  v_look = ivec2(ap_pack_color(color.rgb), ap_place_tag(place));
  bool is_drawn = color.a >= 1.0;
  float padding = AP_PADDING_PIXELS;
#endif
  ApShape shape = ap_shape_of(element.x, element.y, element.z, element.form);
  gl_Position = AP_OFF_SCREEN;
  if (is_drawn && element.is_regular && number < u_run.x * u_run.z) {
    gl_Position = ap_cover(shape, element.axes, corner.xy, padding).position;
  }
}
