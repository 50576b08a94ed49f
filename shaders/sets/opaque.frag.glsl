/* Traces an opaque element inside its impostor, and writes the hit into the G-buffer. */

void main()
{
  ApShape shape = ap_shape_of(v_x, v_y, v_z, v_form);
  ApRay ray = ap_ray(shape, gl_FragCoord.xy);
  ApHit hit = ap_trace(shape, ray);
  if (!hit.found) {
    discard;
    return;
  }
  vec3 normal = ap_outward(shape, ray, hit);
  out_gbuffer = ap_pack_gbuffer(hit.depth, normal, hit.backface, uint(v_color_and_tag.x), uint(v_color_and_tag.y));
  gl_FragDepth = ap_linear_depth(hit.depth);
}
