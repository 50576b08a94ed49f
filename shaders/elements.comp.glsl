/* Finds the nearest element of a dense set by walking its tree from each pixel. */

void main()
{
  vec2 pixel = ap_own_pixel();
  if (pixel.x > u_view.screen.x || pixel.y > u_view.screen.y) {
    return;
  }
  ApPlace place = ap_own_place();
  ApLine line = ap_line(pixel);
  vec2 range = ap_depth_range(line);
  uvec4 before = imageLoad(u_found, ivec2(pixel));
  range.y = before.w != 0u ? uintBitsToFloat(before.x) : range.y;
  mat3 to_set = inverse(place.turn);
  ApNearest nearest = ap_walk(to_set * vec3(line.base, 0.0) + u_eye.xyz,
                              to_set * vec3(line.slope, -1.0), range.x, range.y);
  if (nearest.leaf < 0) {
    return;
  }
  ApElement element = ap_element(nearest.leaf, place);
  ApShape shape = ap_shape_of(element.x, element.y, element.z, element.form);
  ApRay ray = ap_ray(shape, pixel);
  ApHit hit = ap_trace(shape, ray);
  uint color = ap_pack_color(ap_element_color(nearest.leaf, u_run.y, element.is_selected).rgb);
  vec3 normal = ap_outward(shape, ray, hit);
  imageStore(u_found, ivec2(pixel),
             ap_make_found(nearest.t, normal, hit.backface, color, ap_place_tag(u_run.y)));
}
