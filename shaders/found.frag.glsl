/* What was found of the sets, for an image: the colour, or the world normal and the depth. */

void main()
{
  uvec4 found = texelFetch(u_found, ivec2(gl_FragCoord.xy), 0);
  if (found.w == 0u) {
    discard;
    return;
  }
  out_color = u_wants_color != 0 ? vec4(ap_found_color(found, gl_FragCoord.xy), 1.0) :
                                   vec4(ap_vector_from_view(ap_found_normal(found)), uintBitsToFloat(found.x));
}
