/* The world normal and the depth at each pixel. */

void main()
{
  uint id = texelFetch(u_ids, ivec2(gl_FragCoord.xy), 0).r;
  if (id == 0u) {
    discard;
    return;
  }
  ApShape shape = ap_shape(ap_row_of(id));
  ApHit hit = ap_trace(shape, ap_ray(shape, gl_FragCoord.xy));
  out_color = vec4(ap_world_normal(shape, hit), hit.depth);
}
