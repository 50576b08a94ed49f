/* Blends a transparent or wire element straight into the overlay. A line shows where rays around
 * the pixel's centre do not all meet the same patch. */

void main()
{
  ApShape shape = ap_shape_of(v_x, v_y, v_z, v_form);
  int line = int(v_material.z);
  int rays = line != 0 || v_material.w != 0.0 ? 4 : 1;
  vec2 offset = rays == 1 ? vec2(0.0) : vec2(0.9, 0.45) * u_view.line_widths.z;
  ApRay ray;
  ApHit hit;
  int hits = 0;
  int alike = 0;
  uint first = 0u;
  for (int i = 0; i < rays; i++) {
    ApRay tried = ap_ray(shape, gl_FragCoord.xy + offset);
    ApHit candidate = ap_trace(shape, tried);
    uint seen = candidate.found ? ap_patch_bits(shape, candidate) : AP_COARSE_BIT;
    first = i == 0 ? seen : first;
    alike += int(seen == first);
    if (candidate.found) {
      ray = tried;
      hit = candidate;
      hits++;
    }
    offset = vec2(-offset.y, offset.x);
  }
  if (hits == 0 || (alike == rays && v_color.a == 0.0)) {
    discard;
    return;
  }

  vec3 normal = ap_world_normal(shape, ray, hit);
  vec3 lit = ap_lit(v_color.rgb, v_material.xy, hit.backface ? -normal : normal, gl_FragCoord.xy);
  bool shows_both_sides = !hit.backface && !AP_CULLS_BACKFACES;
  float alpha = shows_both_sides ? v_color.a * (2.0 - v_color.a) : v_color.a;
  vec4 face = vec4(ap_as_overlay(lit), 1.0) * alpha * float(hits) / float(rays);
  vec4 ink = vec4(line != 0 ? u_view.line_colors[line].rgb : v_color.rgb, 1.0);
  out_color = ap_over(ink * (alike == rays ? 0.0 : alike == 2 ? 1.0 : 0.75), face);
  gl_FragDepth = ap_buffer_depth(hit.depth - ap_depth_bias(hit.depth, u_view.eye.xyz, normal, gl_FragCoord.xy));
}
