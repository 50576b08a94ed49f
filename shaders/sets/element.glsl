/* Reads an element of a set, in view space, from what addon/drawing/sets/packing.py packs. */

/* What one draw call or dispatch covers. */
#define AP_ELEMENT_COUNT u_batch.x
#define AP_FIRST_PLACEMENT u_batch.y
#define AP_PLACEMENT_COUNT u_batch.z
#define AP_COLOR_CHANNELS u_batch.w /* How many of the elements' own count: 0, 3 or 4. */

struct ApElement {
  vec4 x; /* These four are its record. */
  vec4 y;
  vec4 z;
  vec4 form;
  mat3 axes;
  bool is_regular;
  bool is_selected;
};

/* Where a set is. A point of it lies at linear * (point - anchor) + residual in view space. The
 * anchor is the eye, so that what is near the eye keeps its digits. */
struct ApPlacement {
  mat3 linear;
  vec3 anchor;
  vec3 residual;
};

vec4 ap_placement_texel(int placement, int part)
{
  ivec2 texel = ivec2(placement % AP_PLACEMENTS_PER_SCANLINE, placement / AP_PLACEMENTS_PER_SCANLINE);
  return texelFetch(u_placements, ivec2(texel.x * AP_PLACEMENT_TEXELS + part, texel.y), 0);
}

ApPlacement ap_placement(int number)
{
  vec4 x = ap_placement_texel(number, 0);
  vec4 y = ap_placement_texel(number, 1);
  vec4 z = ap_placement_texel(number, 2);
  ApPlacement placement;
  placement.linear = mat3(x.xyz, y.xyz, z.xyz);
  placement.residual = vec3(x.w, y.w, z.w);
  placement.anchor = ap_placement_texel(number, 3).xyz;
  return placement;
}

ivec2 ap_element_texel(int row)
{
  return ivec2(uint(row) % uint(AP_ELEMENTS_PER_SCANLINE), uint(row) / uint(AP_ELEMENTS_PER_SCANLINE));
}

ApElement ap_element(int row, ApPlacement placement)
{
  ivec2 texel = ap_element_texel(row);
  vec4 middle = texelFetch(u_centers, texel, 0);
  vec4 x = texelFetch(u_axes_extents, ivec2(3 * texel.x, texel.y), 0);
  vec4 y = texelFetch(u_axes_extents, ivec2(3 * texel.x + 1, texel.y), 0);
  vec4 z = texelFetch(u_axes_extents, ivec2(3 * texel.x + 2, texel.y), 0);
  vec3 center = placement.linear * (middle.xyz - placement.anchor) + placement.residual;

  ApElement element;
  element.axes = placement.linear * mat3(x.xyz, y.xyz, z.xyz);
  /* Axes of about unit length keep the volume within float32, whatever their scale. */
  vec3 rescale = 1.0 / max(vec3(ap_largest_part(element.axes[0]), ap_largest_part(element.axes[1]),
                             ap_largest_part(element.axes[2])), 1e-30);
  vec3 a = element.axes[0] * rescale.x;
  vec3 b = element.axes[1] * rescale.y;
  vec3 c = element.axes[2] * rescale.z;
  float volume = dot(a, cross(b, c));
  element.is_regular = abs(volume) > 8.0 * AP_EPSILON;
  rescale /= element.is_regular ? volume : 1.0;
  element.x = vec4(cross(b, c) * rescale.x, center.x);
  element.y = vec4(cross(c, a) * rescale.y, center.y);
  element.z = vec4(cross(a, b) * rescale.z, center.z);
  element.is_selected = middle.w >= AP_SELECTED_CODE;
  element.form = vec4(x.w, y.w, z.w, middle.w - (element.is_selected ? AP_SELECTED_CODE : 0.0));
  return element;
}

/* Linear colour and alpha. */
vec4 ap_element_color(int row, int placement, bool is_selected)
{
  vec4 color = ap_placement_texel(placement, AP_PLACEMENT_COLOR_TEXEL);
  if (AP_COLOR_CHANNELS != 0) {
    vec4 own = texelFetch(u_colors, ap_element_texel(row), 0);
    color = vec4(max(own.rgb, 0.0), color.a * (AP_COLOR_CHANNELS == 4 ? clamp(own.a, 0.0, 1.0) : 1.0));
  }
  if (is_selected) {
    color.rgb = mix(color.rgb, u_view.line_colors[1].rgb, u_view.element_tint.x);
  }
  return color;
}

uint ap_placement_tag(int placement)
{
  vec4 material = ap_placement_texel(placement, AP_PLACEMENT_MATERIAL_TEXEL);
  return ap_make_tag(material.xy, uint(material.z), uint(ap_placement_texel(placement, 3).w));
}
