/* Drawing into Blender's overlay. */

/* Porter and Duff's "over", for premultiplied colours. */
vec4 ap_over(vec4 above, vec4 below)
{
  return above + below * (1.0 - above.a);
}

/* The render is shown as sRGB and the overlay with a gamma of 2.2, which differ in the shadows. */
vec3 ap_as_overlay(vec3 color)
{
  vec3 curved = 1.055 * pow(max(color, 1e-6), vec3(1.0 / 2.4)) - 0.055;
  vec3 shown = mix(12.92 * color, curved, step(0.0031308, color));
  return pow(clamp(shown, 1e-6, 1.0), vec3(2.2));
}

/* Whether a pixel is left to the 3D cursor or an origin dot. */
bool ap_is_in_cutout(vec2 pixel)
{
  bool is_on = false;
  for (int i = 0; i < u_view.cutout_count.x; i++) {
    float away = distance(pixel, u_view.cutouts[i].xy);
    is_on = is_on || (away >= u_view.cutouts[i].z && away <= u_view.cutouts[i].w);
  }
  return is_on;
}
