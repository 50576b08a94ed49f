/* Writes a dense set into the G-buffer, by traversing its BVH from each pixel. */

void main()
{
  vec2 pixel = ap_own_pixel();
  if (pixel.x > u_view.screen.x || pixel.y > u_view.screen.y) {
    return;
  }
  ApPlacement placement = ap_own_placement();
  ApViewRay view_ray = ap_view_ray(pixel);
  vec2 range = ap_depth_range(view_ray);
  uvec4 before = imageLoad(u_gbuffer, ivec2(pixel));
  range.y = before.w != 0u ? uintBitsToFloat(before.x) : range.y;
  mat3 to_set = inverse(placement.linear);
  ApClosestHit closest = ap_traverse_bvh(to_set * vec3(view_ray.base, 0.0) + u_eye.xyz,
                              to_set * vec3(view_ray.slope, -1.0), range.x, range.y);
  if (closest.leaf < 0) {
    return;
  }
  ApElement element = ap_element(closest.leaf, placement);
  ApShape shape = ap_shape_of(element.x, element.y, element.z, element.form);
  ApRay ray = ap_ray(shape, pixel);
  ApHit hit = ap_trace(shape, ray);
  vec4 color = ap_element_color(closest.leaf, AP_FIRST_PLACEMENT, element.is_selected);
  uint tag = ap_placement_tag(AP_FIRST_PLACEMENT);
  vec3 normal = ap_outward(shape, ray, hit);
  imageStore(u_gbuffer, ivec2(pixel),
             ap_pack_gbuffer(closest.t, normal, hit.backface, ap_pack_color(color.rgb), tag));
}
