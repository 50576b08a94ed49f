/* Shades the shapes that the id pass found, and draws their edges and outlines.
 *
 * Blender's viewport is a render with overlays on top. Where the stand-in fills a pixel, we paint
 * the render, so the grid, outlines and markers stay above us (AP_UNDER). Elsewhere the overlay
 * holds the background, and we paint that (AP_OVER). AP_TRANSLUCENT adds to the overlay only
 * what the stand-in leaves out, so that nothing is blended twice. */

/* The width of the blur across an edge, in pixels. */
#define AP_FILTER_PIXELS 1.4
/* A stand-in's flat faces lie on ours. To win, we come nearer by what Blender's rasterizer may be
 * off by: a part of a pixel, and some roundings of world positions. */
#define AP_LIFT_PIXELS 0.05
#define AP_LIFT_ROUNDINGS 4.0
#define AP_LEAST_COSINE 0.01

struct ApPaint {
  vec4 color; /* Premultiplied. */
  float depth;
  float lifted_depth;
  bool is_backed;
};

ApPaint ap_no_paint()
{
  ApPaint paint;
  paint.color = vec4(0.0);
  paint.depth = AP_FAR;
  paint.lifted_depth = AP_FAR;
  paint.is_backed = false;
  return paint;
}

ApPaint ap_paint(uint id, vec2 pixel)
{
  ApPaint paint = ap_no_paint();
  int row = ap_row_of(id);
  ApShape shape = ap_shape(row);
  ApRay ray = ap_ray(shape, pixel);
  ApHit hit = ap_trace(shape, ray);
  if (!hit.found) {
    return paint;
  }
  vec3 outward = ap_vector_to_view(ap_world_normal(shape, ray, hit));
  vec3 normal = hit.backface ? -outward : outward;

  /* Blender shades both sides of a translucent mesh by their outward normals, and averages them. */
  vec4 color = ap_texel(row, AP_COLOR_TEXEL);
  float alpha = color.a;
  int surfaces = 1;
  if (u_pass == AP_TRANSLUCENT) {
    surfaces = alpha > 0.0 ? ap_missing_surfaces(shape, ray, hit) : 0;
    alpha = surfaces == 2 ? alpha * (1.0 - 0.5 * alpha) : alpha;
  }
  else {
    paint.is_backed = (id & AP_COARSE_BIT) == 0u;
    if (!paint.is_backed) {
      paint.is_backed = ap_is_backed(shape, ray, hit);
    }
  }
  for (int i = 0; i < surfaces; i++) {
    vec3 shaded = i == 1 ? ap_vector_to_view(ap_world_normal(shape, ray, ap_exit(hit, ray))) :
                  u_pass == AP_TRANSLUCENT ? outward : normal;
    paint.color += vec4(ap_lit(color.rgb, ap_texel(row, AP_FINISH_TEXEL).xy, shaded, pixel), 1.0) * alpha;
  }

  float scale = ap_largest_part(shape.center) + ap_largest_part(u_view.eye.xyz) + abs(hit.depth);
  float lift = AP_LIFT_PIXELS * ap_pixel_width(hit.depth) + AP_LIFT_ROUNDINGS * AP_EPSILON * scale;
  paint.depth = hit.depth;
  paint.lifted_depth = hit.clear_depth - lift / max(dot(normal, ap_to_eye(pixel)), AP_LEAST_COSINE);
  return paint;
}

/* What share of a pixel lies within `width` of an edge that is `away` from the pixel's centre. */
float ap_share_within(float width, float away)
{
  return clamp(0.5 + (width - away) / AP_FILTER_PIXELS, 0.0, 1.0);
}

void main()
{
  ivec2 texel = ivec2(gl_FragCoord.xy);
  uint here = ap_id_at(texel);
  if (here == 0u && u_pass == AP_UNDER) {
    discard;
    return;
  }
  int reach = int(u_view.line_widths.w);
  uint differences = ap_differences(texel, here, reach);
  bool near_coarse = ((here | differences) & AP_COARSE_BIT) != 0u;
  /* Blender has drawn a fine stand-in's edges as well as we could. */
  bool is_blenders = !near_coarse && (differences != 0u || u_pass != AP_UNDER);
  /* A coarse stand-in's own outline may be anywhere near the silhouette, and must be covered. */
  bool near_silhouette = differences >> AP_ROW_SHIFT != 0u;
  if (is_blenders || (near_silhouette && u_pass == AP_UNDER)) {
    discard;
    return;
  }

  ApEdge edge = ap_no_edge(here);
  if (differences != 0u) {
    edge = ap_exact_edge(ap_rough_edge(texel, here, reach), here, gl_FragCoord.xy);
  }
  ApPaint own = ap_no_paint();
  ApPaint beyond = own;
  for (int i = 0; i < (edge.other == here ? 1 : 2); i++) {
    uint id = i == 0 ? here : edge.other;
    if (id != 0u) {
      ApPaint paint = ap_paint(id, gl_FragCoord.xy + (i == 0 ? vec2(0.0) : edge.toward * edge.outer));
      if (i == 0) {
        own = paint;
      }
      else {
        beyond = paint;
      }
    }
  }

  float away = 0.5 * (edge.inner + edge.outer);
  vec4 color = mix(own.color, beyond.color, ap_share_within(0.0, away));
  float depth = own.depth < AP_FAR ? own.lifted_depth : beyond.lifted_depth;
  bool is_backed = own.is_backed && !near_silhouette;
  bool is_outline = ap_row_of(edge.other) != ap_row_of(here) && depth < AP_FAR;
  if (is_outline && u_pass != AP_TRANSLUCENT) {
    color = ap_over(u_view.line_colors[0] * ap_share_within(u_view.line_widths.x, away), color);
  }
  if (u_pass == AP_OVER || u_pass == AP_TRANSLUCENT) {
    color.rgb = ap_as_overlay(color.rgb);
  }
  if (is_outline) {
    /* The shape in front owns the line between the two. A wire has a colour of its own. */
    bool is_beyond_in_front = beyond.depth < own.depth;
    uint front = is_beyond_in_front ? edge.other : here;
    vec4 finish = ap_texel(ap_row_of(front), AP_FINISH_TEXEL);
    int line = int(finish.z);
    bool is_wire = finish.w != 0.0;
    if ((front & AP_COARSE_BIT) != 0u && (line != 0 || is_wire)) {
      float width = is_wire ? u_view.line_widths.z : u_view.line_widths.y;
      float share = ap_share_within(width, away);
      vec3 ink = line != 0 ? u_view.line_colors[line].rgb :
                             ap_texel(ap_row_of(front), AP_COLOR_TEXEL).rgb;
      color = ap_over(vec4(ink, 1.0) * share, color);
      depth = is_beyond_in_front && share > 0.0 ? beyond.lifted_depth : depth;
    }
  }
  if (!is_backed && (!near_silhouette || own.is_backed)) {
    is_backed = ap_is_on_marker(gl_FragCoord.xy);
  }
  if (color.a == 0.0 || is_backed != (u_pass == AP_UNDER)) {
    discard;
    return;
  }
  out_color = color;
  gl_FragDepth = ap_buffer_depth(depth);
}
