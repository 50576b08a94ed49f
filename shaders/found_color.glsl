/* The lit colour of what was found of the sets. */

vec3 ap_found_color(uvec4 found, vec2 pixel)
{
  vec3 normal = ap_found_normal(found) * ((found.z & AP_FOUND_BACKFACE_BIT) != 0u ? -1.0 : 1.0);
  return ap_lit(ap_unpack_color(found.z), ap_tag_finish(found.w), normal, pixel);
}
