/* Reads an element of a set, in view space, from what addon/drawing/sets/ packs. */

struct ApElement {
  vec4 x; /* These four are its record. */
  vec4 y;
  vec4 z;
  vec4 form;
  mat3 axes;
  bool is_regular;
  bool is_selected;
};

/* Where a set is. A point of it lies at turn * (point - anchor) + rest in view space. The anchor
 * is the eye, so that what is near the eye keeps its digits. */
struct ApPlace {
  mat3 turn;
  vec3 anchor;
  vec3 rest;
};

vec4 ap_place_texel(int place, int part)
{
  ivec2 texel = ivec2(place % AP_PLACES_PER_LINE, place / AP_PLACES_PER_LINE);
  return texelFetch(u_places, ivec2(texel.x * AP_PLACE_TEXELS + part, texel.y), 0);
}

ApPlace ap_place(int number)
{
  vec4 x = ap_place_texel(number, 0);
  vec4 y = ap_place_texel(number, 1);
  vec4 z = ap_place_texel(number, 2);
  ApPlace place;
  place.turn = mat3(x.xyz, y.xyz, z.xyz);
  place.rest = vec3(x.w, y.w, z.w);
  place.anchor = ap_place_texel(number, 3).xyz;
  return place;
}

ivec2 ap_element_texel(int row)
{
  return ivec2(uint(row) % uint(AP_ELEMENTS_PER_LINE), uint(row) / uint(AP_ELEMENTS_PER_LINE));
}

ApElement ap_element(int row, ApPlace place)
{
  ivec2 texel = ap_element_texel(row);
  vec4 middle = texelFetch(u_centers, texel, 0);
  vec4 x = texelFetch(u_forms, ivec2(3 * texel.x, texel.y), 0);
  vec4 y = texelFetch(u_forms, ivec2(3 * texel.x + 1, texel.y), 0);
  vec4 z = texelFetch(u_forms, ivec2(3 * texel.x + 2, texel.y), 0);
  vec3 center = place.turn * (middle.xyz - place.anchor) + place.rest;

  ApElement element;
  element.axes = place.turn * mat3(x.xyz, y.xyz, z.xyz);
  /* Axes of about unit length keep the volume within float32, whatever their scale. */
  vec3 tame = 1.0 / max(vec3(ap_largest_part(element.axes[0]), ap_largest_part(element.axes[1]),
                             ap_largest_part(element.axes[2])), 1e-30);
  vec3 a = element.axes[0] * tame.x;
  vec3 b = element.axes[1] * tame.y;
  vec3 c = element.axes[2] * tame.z;
  float volume = dot(a, cross(b, c));
  element.is_regular = abs(volume) > 8.0 * AP_EPSILON;
  tame /= element.is_regular ? volume : 1.0;
  element.x = vec4(cross(b, c) * tame.x, center.x);
  element.y = vec4(cross(c, a) * tame.y, center.y);
  element.z = vec4(cross(a, b) * tame.z, center.z);
  element.is_selected = middle.w >= AP_SELECTED_CODE;
  element.form = vec4(x.w, y.w, z.w, middle.w - (element.is_selected ? AP_SELECTED_CODE : 0.0));
  return element;
}

/* Linear colour and alpha. */
vec4 ap_element_color(int row, int place, bool is_selected)
{
  vec4 color = ap_place_texel(place, AP_PLACE_COLOR_TEXEL);
  if (u_run.w != 0) {
    vec4 own = texelFetch(u_colors, ap_element_texel(row), 0);
    color = vec4(max(own.rgb, 0.0), color.a * (u_run.w == 4 ? clamp(own.a, 0.0, 1.0) : 1.0));
  }
  if (is_selected) {
    color.rgb = mix(color.rgb, u_view.line_colors[1].rgb, u_view.element_tint.x);
  }
  return color;
}

uint ap_place_tag(int place)
{
  vec4 finish = ap_place_texel(place, AP_PLACE_FINISH_TEXEL);
  return ap_make_tag(finish.xy, uint(finish.z), uint(ap_place_texel(place, 3).w));
}
