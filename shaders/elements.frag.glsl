/* Finds the nearest opaque element at each pixel. */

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
  out_found = ap_make_found(hit.depth, normal, hit.backface, uint(v_look.x), uint(v_look.y));
  gl_FragDepth = ap_linear_depth(hit.depth);
}
