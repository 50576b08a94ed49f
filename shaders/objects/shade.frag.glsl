/* Shades the shapes in the id buffer, and draws their edges and outlines.
 *
 * Blender's viewport is a render with an overlay on top.
 * - AP_RENDER_PASS draws into the render where the stand-in fills a pixel, so that the grid,
 *   outlines, origins and 3D cursor stay above us.
 * - AP_OVERLAY_PASS draws the other pixels into the overlay, which holds the background there.
 * - AP_TRANSPARENT_PASS adds to the overlay only what the stand-in leaves out, so that nothing is
 *   blended twice. */

/* The width of the blur across an edge, in pixels. */
#define AP_FILTER_PIXELS 1.4

struct ApShaded {
  vec4 color; /* Premultiplied. */
  float depth;
  float biased_depth;
  bool is_on_stand_in;
};

ApShaded ap_unshaded()
{
  ApShaded shaded;
  shaded.color = vec4(0.0);
  shaded.depth = AP_FAR;
  shaded.biased_depth = AP_FAR;
  shaded.is_on_stand_in = false;
  return shaded;
}

ApShaded ap_shade(uint id, vec2 pixel)
{
  ApShaded shaded = ap_unshaded();
  int row = ap_row_of(id);
  ApShape shape = ap_shape(row);
  ApRay ray = ap_ray(shape, pixel);
  ApHit hit = ap_trace(shape, ray);
  if (!hit.found) {
    return shaded;
  }
  vec3 outward = ap_vector_to_view(ap_world_normal(shape, ray, hit));
  vec3 normal = hit.backface ? -outward : outward;

  /* Blender shades both sides of a transparent mesh by their outward normals, and averages them. */
  vec4 color = ap_texel(row, AP_COLOR_TEXEL);
  float alpha = color.a;
  int surfaces = 1;
  if (u_pass == AP_TRANSPARENT_PASS) {
    surfaces = alpha > 0.0 ? ap_missing_surfaces(shape, ray, hit) : 0;
    alpha = surfaces == 2 ? alpha * (1.0 - 0.5 * alpha) : alpha;
  }
  else {
    shaded.is_on_stand_in = (id & AP_COARSE_BIT) == 0u;
    if (!shaded.is_on_stand_in) {
      shaded.is_on_stand_in = ap_is_on_stand_in(shape, ray, hit);
    }
  }
  for (int i = 0; i < surfaces; i++) {
    vec3 lit_normal = i == 1 ? ap_vector_to_view(ap_world_normal(shape, ray, ap_exit(hit, ray))) :
                  u_pass == AP_TRANSPARENT_PASS ? outward : normal;
    vec2 material = ap_texel(row, AP_MATERIAL_TEXEL).xy;
    shaded.color += vec4(ap_lit(color.rgb, material, lit_normal, pixel), 1.0) * alpha;
  }

  shaded.depth = hit.depth;
  shaded.biased_depth = hit.clear_depth - ap_depth_bias(hit.depth, shape.center, normal, pixel);
  return shaded;
}

/* What share of a pixel lies within `width` of an edge that is `away` from the pixel's centre. */
float ap_coverage(float width, float away)
{
  return clamp(0.5 + (width - away) / AP_FILTER_PIXELS, 0.0, 1.0);
}

void main()
{
  ivec2 texel = ivec2(gl_FragCoord.xy);
  uint here = ap_id_at(texel);
  if (here == 0u && u_pass == AP_RENDER_PASS) {
    discard;
    return;
  }
  int reach = int(u_view.line_widths.w);
  uint differences = ap_differences(texel, here, reach);
  bool near_coarse = ((here | differences) & AP_COARSE_BIT) != 0u;
  /* Blender has drawn a fine stand-in's edges as well as we could. */
  bool is_blenders = !near_coarse && (differences != 0u || u_pass != AP_RENDER_PASS);
  /* A coarse stand-in's own outline may be anywhere near the silhouette, and must be covered. */
  bool near_silhouette = differences >> AP_ROW_SHIFT != 0u;
  if (is_blenders || (near_silhouette && u_pass == AP_RENDER_PASS)) {
    discard;
    return;
  }

  ApEdge edge = ap_no_edge(here);
  if (differences != 0u) {
    edge = ap_bisect_edge(ap_estimate_edge(texel, here, reach), here, gl_FragCoord.xy);
  }
  ApShaded own = ap_unshaded();
  ApShaded beyond = own;
  for (int i = 0; i < (edge.other == here ? 1 : 2); i++) {
    uint id = i == 0 ? here : edge.other;
    if (id != 0u) {
      vec2 offset = i == 0 ? vec2(0.0) : edge.toward * edge.outer;
      ApShaded shaded = ap_shade(id, gl_FragCoord.xy + offset);
      if (i == 0) {
        own = shaded;
      }
      else {
        beyond = shaded;
      }
    }
  }

  float away = 0.5 * (edge.inner + edge.outer);
  vec4 color = mix(own.color, beyond.color, ap_coverage(0.0, away));
  float depth = own.depth < AP_FAR ? own.biased_depth : beyond.biased_depth;
  bool is_on_stand_in = own.is_on_stand_in && !near_silhouette;
  bool is_outline = ap_row_of(edge.other) != ap_row_of(here) && depth < AP_FAR;
  if (is_outline && u_pass != AP_TRANSPARENT_PASS) {
    color = ap_over(u_view.line_colors[0] * ap_coverage(u_view.line_widths.x, away), color);
  }
  if (u_pass == AP_OVERLAY_PASS || u_pass == AP_TRANSPARENT_PASS) {
    color.rgb = ap_as_overlay(color.rgb);
  }
  if (is_outline) {
    /* The shape in front owns the line between the two. A wire has a colour of its own. */
    bool is_beyond_in_front = beyond.depth < own.depth;
    uint front = is_beyond_in_front ? edge.other : here;
    vec4 material = ap_texel(ap_row_of(front), AP_MATERIAL_TEXEL);
    int line = int(material.z);
    bool is_wire = material.w != 0.0;
    if ((front & AP_COARSE_BIT) != 0u && (line != 0 || is_wire)) {
      float width = is_wire ? u_view.line_widths.z : u_view.line_widths.y;
      float share = ap_coverage(width, away);
      vec3 ink = line != 0 ? u_view.line_colors[line].rgb :
                             ap_texel(ap_row_of(front), AP_COLOR_TEXEL).rgb;
      color = ap_over(vec4(ink, 1.0) * share, color);
      depth = is_beyond_in_front && share > 0.0 ? beyond.biased_depth : depth;
    }
  }
  if (!is_on_stand_in && (!near_silhouette || own.is_on_stand_in)) {
    is_on_stand_in = ap_is_in_cutout(gl_FragCoord.xy);
  }
  if (color.a == 0.0 || is_on_stand_in != (u_pass == AP_RENDER_PASS)) {
    discard;
    return;
  }
  out_color = color;
  gl_FragDepth = ap_buffer_depth(depth);
}
