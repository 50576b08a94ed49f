/* The world normal and the depth at each pixel. */

void main()
{
  uint id = texelFetch(u_ids, ivec2(gl_FragCoord.xy), 0).r;
  if (id == 0u) {
    discard;
    return;
  }
  ApShape shape = ap_shape(ap_row_of(id));
  ApRay ray = ap_ray(shape, gl_FragCoord.xy);
  ApHit hit = ap_trace(shape, ray);
  out_color = vec4(ap_world_normal(shape, ray, hit), hit.depth);
}
