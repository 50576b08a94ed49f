/* The G-buffer that all sets share, so that shading needs no set's textures. A texel holds the
 * depth's bits, the outward normal in view space, the colour, and the tag. */

#define AP_GBUFFER_BACKFACE_BIT 0x40000000u

/* From the lowest bit: roughness and metallic (7 bits each), the line colour (2), and a number
 * that tells neighbouring objects apart (15). The top bit is set, since zero is nothing. */
uint ap_make_tag(vec2 material, uint line, uint number)
{
  uvec2 steps = uvec2(clamp(material, 0.0, 1.0) * 127.0 + 0.5);
  return steps.x | steps.y << 7u | line << 14u | number << 16u | 0x80000000u;
}

vec2 ap_tag_material(uint tag)
{
  return vec2(uvec2(tag, tag >> 7u) & 127u) / 127.0;
}

int ap_tag_line(uint tag)
{
  return int(tag >> 14u & 3u);
}

/* Ten bits for the square root of each channel, which is finer than the screen's eight. */
uint ap_pack_color(vec3 color)
{
  uvec3 steps = uvec3(sqrt(clamp(color, 0.0, 1.0)) * 1023.0 + 0.5);
  return steps.r | steps.g << 10u | steps.b << 20u;
}

vec3 ap_unpack_color(uint bits)
{
  vec3 root = vec3(uvec3(bits, bits >> 10u, bits >> 20u) & 1023u) / 1023.0;
  return root * root;
}

/* Octahedral encoding: a normal is a point of an octahedron whose far half is folded out flat. */
vec2 ap_octahedral_fold(vec3 point)
{
  vec2 sides = vec2(point.x < 0.0 ? -1.0 : 1.0, point.y < 0.0 ? -1.0 : 1.0);
  return point.z < 0.0 ? (1.0 - abs(point.yx)) * sides : point.xy;
}

vec3 ap_gbuffer_normal(uvec4 gbuffer)
{
  vec2 across = vec2(uvec2(gbuffer.y, gbuffer.y >> 16u) & 65535u) / 32767.0 - 1.0;
  float height = 1.0 - abs(across.x) - abs(across.y);
  return normalize(vec3(ap_octahedral_fold(vec3(across, height)), height));
}

/* The normal has any length. */
uvec4 ap_pack_gbuffer(float depth, vec3 normal, bool backface, uint color, uint tag)
{
  float size = max(dot(abs(normal), vec3(1.0)), 1e-37);
  uvec2 steps = uvec2(ap_octahedral_fold(normal / size) * 32767.0 + 32767.5);
  uint side = backface ? AP_GBUFFER_BACKFACE_BIT : 0u;
  return uvec4(floatBitsToUint(depth), steps.x | steps.y << 16u, color | side, tag);
}
