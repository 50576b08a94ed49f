/* Resolves the G-buffer for an image: the colour, or the world normal and the depth. */

void main()
{
  uvec4 gbuffer = texelFetch(u_gbuffer, ivec2(gl_FragCoord.xy), 0);
  if (gbuffer.w == 0u) {
    discard;
    return;
  }
  if (u_wants_color != 0) {
    out_color = vec4(ap_gbuffer_color(gbuffer, gl_FragCoord.xy), 1.0);
  }
  else {
    out_color = vec4(ap_vector_from_view(ap_gbuffer_normal(gbuffer)), uintBitsToFloat(gbuffer.x));
  }
}
