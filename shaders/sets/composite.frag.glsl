/* Composites the accumulation buffer into the overlay, with outlines around each object. */

uvec4 ap_accumulated_at(ivec2 texel)
{
  return texelFetch(u_accumulation, clamp(texel, ivec2(0), ivec2(u_view.screen.xy) - 1), 0);
}

void main()
{
  ivec2 texel = ivec2(gl_FragCoord.xy);
  uvec4 own = ap_accumulated_at(texel);
  vec4 color = vec4(unpackUnorm2x16(own.x), unpackUnorm2x16(own.y));
  float own_depth = own.w != 0u ? uintBitsToFloat(own.z) : AP_FAR;

  /* An outline lies just outside an object, on what its neighbours cover and this pixel does not. */
  float share = 0.0;
  uvec2 owner = own.zw;
  ivec2 way = ivec2(u_outline_width, 0);
  for (int i = 0; i < 4 && u_outline_width > 0; i++) {
    uvec4 other = ap_accumulated_at(texel + way);
    float covered = unpackUnorm2x16(other.y).y;
    bool is_in_front = uintBitsToFloat(other.z) < own_depth;
    float gain = other.w == own.w ? covered - color.a : is_in_front ? covered : 0.0;
    owner = gain > share ? other.zw : owner;
    share = max(gain, share);
    way = ivec2(-way.y, way.x);
  }
  color.rgb = ap_as_overlay((exp2(color.rgb) - 1.0) / max(color.a, 1e-6)) * color.a;
  /* At an edge, what a stand-in has already put into the pixel must not be covered twice. */
  color *= (1.0 - u_stand_in_share) / (1.0 - u_stand_in_share * color.a);
  int line = ap_tag_line(owner.y);
  vec4 ink = line != 0 ? vec4(u_view.line_colors[line].rgb, 1.0) : u_view.line_colors[0];
  color = ap_over(ink * share, color);
  if (color.a == 0.0 || ap_is_in_cutout(gl_FragCoord.xy)) {
    discard;
    return;
  }
  out_color = color;
  gl_FragDepth = ap_buffer_depth(own.w != 0u ? own_depth : uintBitsToFloat(owner.x));
}
