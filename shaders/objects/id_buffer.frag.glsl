/* Writes the id of the closest hit at each pixel: a visibility buffer. */

void main()
{
  ApShape shape = ap_shape(ap_row_of(uint(v_id)));
  ApHit hit = ap_trace(shape, ap_ray(shape, gl_FragCoord.xy));
  if (!hit.found) {
    discard;
    return;
  }
  out_id = uint(v_id) | ap_patch_bits(shape, hit);
  gl_FragDepth = ap_linear_depth(hit.depth);
}
