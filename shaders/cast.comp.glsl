/* Writes two texels for each ray: the normal and the distance, then the index and the side. */

void main()
{
  ivec2 texel = ivec2(gl_GlobalInvocationID.xy) * ivec2(2, 1);
  if (any(greaterThanEqual(texel, imageSize(u_answers)))) {
    return;
  }
  vec4 from = ap_ray_texel(0);
  vec4 heading = ap_ray_texel(1);
  ApNearest nearest = ap_walk(from.xyz, heading.xyz, from.w, heading.w);
  vec4 surface = vec4(0.0);
  bool backface = false;
  if (nearest.leaf >= 0) {
    ApMeeting met = ap_meet(nearest.leaf);
    vec3 normal = met.shape.extent;
    if (met.shape.kind != AP_TRIANGLE) {
      vec3 point = ap_point_at(met.origin, met.direction, nearest.t);
      normal = ap_normal_to_world(met.shape.frame, ap_normal_at_hit(met.shape.kind, met.shape.extent,
                                                                    point, met.direction, met.crossing));
    }
    surface = vec4(ap_unit_or(normal, -heading.xyz), nearest.t);
    backface = met.crossing.backface;
  }
  imageStore(u_answers, texel, surface);
  imageStore(u_answers, texel + ivec2(1, 0), vec4(float(nearest.leaf), float(backface), 0.0, 0.0));
}
