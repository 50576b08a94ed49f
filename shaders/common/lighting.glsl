/* Solid mode's lighting, in view space and linear colour. */

/* Wrap lighting: it reaches round to the far side as `softness` goes from 0 to 1. */
float ap_wrapped_cosine(float cosine, float softness)
{
  /* Blender estimates this reciprocal from the float's bits. It is up to 7% low, which shows. */
  float per_square = intBitsToFloat(0x7eef370b - floatBitsToInt((1.0 + softness) * (1.0 + softness)));
  return clamp((cosine + softness) * per_square, 0.0, 1.0);
}

vec3 ap_studio_light(vec3 color, float roughness, float metallic, vec3 normal, vec3 to_eye)
{
  vec3 reflection = reflect(-to_eye, normal);
  vec3 scattered = u_view.ambient.rgb;
  vec3 reflected = u_view.ambient.rgb;
  for (int i = 0; i < AP_LIGHT_COUNT; i++) {
    vec3 to_light = u_view.light_directions[i].xyz;
    float softness = u_view.light_directions[i].w;
    float cosine = dot(to_light, normal);
    scattered += u_view.light_diffuse[i].rgb * ap_wrapped_cosine(cosine, softness);

    /* A small light makes a Blinn highlight, and a soft one a wide sheen. */
    float power = exp2(1.0 + 10.0 * (1.0 - roughness) * (1.0 - softness));
    float alignment = clamp(dot(normalize(to_light + to_eye), normal), 1e-6, 1.0);
    float highlight = pow(alignment, power) * (1.0 + power / 8.0) * max(cosine, 0.0);
    float sheen = ap_wrapped_cosine(dot(to_light, reflection), mix(softness, 1.0, roughness));
    reflected += u_view.light_specular[i].rgb * mix(highlight, sheen, softness * softness);
  }
  if (!AP_HAS_SPECULAR) {
    return scattered * color;
  }
  float grazing = (1.0 - roughness) * exp2(-8.35 * clamp(dot(normal, to_eye), 0.0, 1.0));
  vec3 reflectance = mix(mix(vec3(0.05), color, metallic), vec3(1.0), grazing);
  float left_over = (1.0 - metallic) * (1.0 - dot(reflectance, vec3(1.0 / 3.0)));
  return scattered * color * left_over + reflected * reflectance;
}

/* Textures made from Python are not filtered on every version. */
vec3 ap_matcap_layer(vec2 uv, int layer)
{
  ivec2 size = textureSize(u_matcap, 0) / ivec2(1, 2);
  vec2 texel = clamp(uv * vec2(size) - 0.5, vec2(0.0), vec2(size) - 1.001);
  ivec2 low = ivec2(texel) + ivec2(0, layer * size.y);
  vec2 share = fract(texel);
  vec3 below = mix(texelFetch(u_matcap, low, 0).rgb,
                   texelFetch(u_matcap, low + ivec2(1, 0), 0).rgb, share.x);
  vec3 above = mix(texelFetch(u_matcap, low + ivec2(0, 1), 0).rgb,
                   texelFetch(u_matcap, low + ivec2(1, 1), 0).rgb, share.x);
  return mix(below, above, share.y);
}

vec3 ap_matcap_light(vec3 color, vec3 normal, vec3 to_eye)
{
  /* The normal after the shortest rotation that brings the eye onto +Z. */
  vec2 turned = normal.xy - to_eye.xy * (dot(normal, to_eye) + normal.z) / (1.0 + to_eye.z);
  vec2 uv = 0.5 + 0.496 * turned;
  return color * ap_matcap_layer(uv, 0) + float(AP_HAS_SPECULAR) * ap_matcap_layer(uv, 1);
}

/* `material` is roughness and metallic. */
vec3 ap_lit(vec3 color, vec2 material, vec3 normal, vec2 pixel)
{
  vec3 to_eye = ap_to_eye(pixel);
  if (AP_LIGHTING == AP_STUDIO) {
    return ap_studio_light(color, material.x, material.y, normal, to_eye);
  }
  return AP_LIGHTING == AP_MATCAP ? ap_matcap_light(color, normal, to_eye) : color;
}
