/* Finds the nearest shape at each pixel. */

void main()
{
  ApShape shape = ap_shape(ap_row_of(uint(v_id)));
  ApHit hit = ap_trace(shape, ap_ray(shape, gl_FragCoord.xy));
  if (!hit.found) {
    discard;
    return;
  }
  out_id = uint(v_id) | ap_patch_bits(shape, hit);
  /* A float buffer holds linear depth to the same share at every distance. */
  gl_FragDepth = 0.5 * (hit.depth - u_view.screen.z) / (u_view.screen.w - u_view.screen.z);
}
