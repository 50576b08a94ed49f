/* Shades the G-buffer, and averages it into the accumulation buffer. A texel of that holds the
 * premultiplied colour in two words, then the depth's bits and the tag of its nearest sample.
 * The colour is averaged as log2(colour + 1), as Blender does for meshes. */

/* As packUnorm2x16, which Blender does not map for Metal. */
uint ap_pack_unorm(vec2 parts)
{
  uvec2 steps = uvec2(clamp(parts, 0.0, 1.0) * 65535.0 + 0.5);
  return steps.x | (steps.y << 16u);
}

void main()
{
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
  if (texel.x >= int(u_view.screen.x) || texel.y >= int(u_view.screen.y)) {
    return;
  }
  uvec4 gbuffer = imageLoad(u_gbuffer, texel);
  vec4 color = vec4(0.0);
  if (gbuffer.w != 0u) {
    color = vec4(log2(clamp(ap_gbuffer_color(gbuffer, vec2(texel) + 0.5), 0.0, 1.0) + 1.0), 1.0);
    float depth = uintBitsToFloat(gbuffer.x);
    float bias = ap_depth_bias(depth, u_view.eye.xyz, ap_gbuffer_normal(gbuffer), vec2(texel) + 0.5);
    gbuffer.x = floatBitsToUint(depth - bias);
  }
  uvec2 nearest = gbuffer.xw;
  if (u_sample > 0) {
    uvec4 kept = imageLoad(u_accumulation, texel);
    vec4 average = vec4(unpackUnorm2x16(kept.x), unpackUnorm2x16(kept.y));
    color = mix(average, color, 1.0 / float(u_sample + 1));
    bool is_nearer = kept.w != 0u && uintBitsToFloat(kept.z) <= uintBitsToFloat(gbuffer.x);
    nearest = is_nearer || gbuffer.w == 0u ? kept.zw : nearest;
  }
  imageStore(u_accumulation, texel,
             uvec4(ap_pack_unorm(color.rg), ap_pack_unorm(color.ba), nearest));
}
