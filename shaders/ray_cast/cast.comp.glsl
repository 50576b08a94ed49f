/* Writes two texels for each ray: the normal and the distance, then the index and the side. */

void main()
{
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy) * ivec2(2, 1);
  if (any(greaterThanEqual(texel, imageSize(u_hits)))) {
    return;
  }
  vec4 from = ap_ray_texel(0);
  vec4 heading = ap_ray_texel(1);
  ApClosestHit closest = ap_traverse_bvh(from.xyz, heading.xyz, from.w, heading.w);
  vec4 surface = vec4(0.0);
  bool backface = false;
  if (closest.leaf >= 0) {
    ApLeafHit hit = ap_intersect_leaf(closest.leaf);
    vec3 normal = hit.shape.extent;
    if (hit.shape.kind != AP_TRIANGLE) {
      vec3 point = ap_point_at(hit.origin, hit.direction, closest.t);
      normal = ap_normal_at_hit(hit.shape.kind, hit.shape.extent, point, hit.direction,
                                hit.crossing);
      normal = ap_normal_to_world(hit.shape.basis, normal);
    }
    surface = vec4(ap_unit_or(normal, -heading.xyz), closest.t);
    backface = hit.crossing.backface;
  }
  imageStore(u_hits, texel, surface);
  imageStore(u_hits, texel + ivec2(1, 0), vec4(float(closest.leaf), float(backface), 0.0, 0.0));
}
