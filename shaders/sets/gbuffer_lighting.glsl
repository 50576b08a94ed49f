/* The lit colour of a texel of the G-buffer. */

vec3 ap_gbuffer_color(uvec4 gbuffer, vec2 pixel)
{
  vec3 normal = ap_gbuffer_normal(gbuffer) * ((gbuffer.z & AP_GBUFFER_BACKFACE_BIT) != 0u ? -1.0 : 1.0);
  return ap_lit(ap_unpack_color(gbuffer.z), ap_tag_material(gbuffer.w), normal, pixel);
}
