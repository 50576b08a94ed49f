/* Finds the edge nearest a pixel: roughly from the ids around it, then exactly with rays. */

#define AP_BISECTIONS 4

struct ApEdge {
  uint other;  /* The id beyond the edge. That of the pixel itself if there is no edge. */
  vec2 toward; /* Of unit length. */
  float inner; /* In pixels, a distance still on this side and one already beyond. */
  float outer;
};

uint ap_id_at(ivec2 texel)
{
  return texelFetch(u_ids, clamp(texel, ivec2(0), ivec2(u_view.screen.xy) - 1), 0).r;
}

/* The bits in which the ids around a pixel differ from its own. */
uint ap_differences(ivec2 texel, uint here, int reach)
{
  return (here ^ ap_id_at(texel + ivec2(reach, 0))) | (here ^ ap_id_at(texel - ivec2(reach, 0))) |
         (here ^ ap_id_at(texel + ivec2(0, reach))) | (here ^ ap_id_at(texel - ivec2(0, reach))) |
         (here ^ ap_id_at(texel + ivec2(1, 1))) | (here ^ ap_id_at(texel - ivec2(1, 1))) |
         (here ^ ap_id_at(texel + ivec2(1, -1))) | (here ^ ap_id_at(texel - ivec2(1, -1)));
}

ApEdge ap_no_edge(uint here)
{
  ApEdge edge;
  edge.other = here;
  edge.toward = vec2(1.0, 0.0);
  edge.inner = AP_FAR;
  edge.outer = AP_FAR;
  return edge;
}

/* Looks in eight directions, one pixel away and then `reach` away. */
ApEdge ap_estimate_edge(ivec2 texel, uint here, int reach)
{
  ApEdge edge = ap_no_edge(here);
  vec2 total = vec2(0.0);
  ivec2 way = ivec2(1, 0);
  for (int i = 0; i < 16; i++) {
    vec2 unit = normalize(vec2(way));
    ivec2 offset = i < 8 ? way : ivec2(round(unit * float(reach)));
    uint id = ap_id_at(texel + offset);
    if (id != here && edge.other == here) {
      edge.other = id;
      edge.toward = unit;
      edge.inner = 0.0;
      edge.outer = length(vec2(offset)) + 0.5;
    }
    total += id != here && id == edge.other ? unit : vec2(0.0);
    way = clamp(ivec2(way.x - way.y, way.x + way.y), ivec2(-1), ivec2(1));
  }
  edge.toward = dot(total, total) > 0.5 ? normalize(total) : edge.toward;
  return edge;
}

/* Whether the patch `here` is still what is seen at a position, given one rival. */
bool ap_still_shows(uint here, uint other, vec2 pixel)
{
  uint nearest = 0u;
  float nearest_depth = AP_FAR;
  for (int i = 0; i < 2; i++) {
    uint id = i == 0 ? here : other;
    if (id != 0u && (i == 0 || ap_row_of(other) != ap_row_of(here))) {
      ApShape shape = ap_shape(ap_row_of(id));
      ApHit hit = ap_trace(shape, ap_ray(shape, pixel));
      if (hit.found && hit.depth < nearest_depth) {
        nearest = (id & ~(AP_COARSE_BIT - 1u)) | ap_patch_bits(shape, hit);
        nearest_depth = hit.depth;
      }
    }
  }
  return nearest == here;
}

ApEdge ap_bisect_edge(ApEdge rough, uint here, vec2 pixel)
{
  ApEdge edge = rough;
  for (int i = 0; i < AP_BISECTIONS; i++) {
    float middle = 0.5 * (edge.inner + edge.outer);
    bool is_inner = ap_still_shows(here, edge.other, pixel + edge.toward * middle);
    edge.inner = is_inner ? middle : edge.inner;
    edge.outer = is_inner ? edge.outer : middle;
  }
  return edge;
}
