"""Casts one ray at each shape with the product's GLSL, on the backend in use."""

import atexit
from functools import cache

import gpu
import numpy as np

import analytic_primitives as ap
from analytic_primitives.addon.drawing import device, packing, renderer, sources

MAIN = """
void main()
{
  int row = int(gl_FragCoord.x);
  ApShape shape = ap_shape(row);
  vec3 origin = texelFetch(u_rays, ivec2(row, 0), 0).xyz;
  vec3 direction = ap_unit_or(texelFetch(u_rays, ivec2(row, 1), 0).xyz, vec3(0.0));
  vec3 start = ap_to_local(shape.frame, origin - shape.center);
  vec3 heading = ap_direction_in_frame(shape.kind, shape.frame, direction);
  ApSpan span = ap_shape_span(shape.kind, shape.extent, start, heading);
  ApCrossing hit = ap_first_crossing(span, shape.caps, 0.0);
  float t = hit.t < 0.5 * AP_FAR ? hit.t : -1.0;
  vec3 local = ap_normal_at_hit(shape.kind, shape.extent, start + t * heading, heading, hit);
  vec3 normal = ap_unit_or(ap_normal_to_world(shape.frame, local), vec3(0.0));
  out_color = gl_FragCoord.y < 1.0 ? vec4(origin + t * direction, t) :
                                     vec4(normal, float(hit.backface));
}
"""


@cache
def _shader():
    info = gpu.types.GPUShaderCreateInfo()
    info.sampler(0, "FLOAT_2D", "u_shapes")
    info.sampler(1, "FLOAT_2D", "u_rays")
    info.vertex_in(0, "VEC3", "corner")
    info.fragment_out(0, "VEC4", "out_color")
    info.vertex_source(sources.assemble("screen.vert"))
    info.fragment_source(sources.assemble("kernels shape table") + MAIN)
    return gpu.shader.create_from_info(info)


atexit.register(_shader.cache_clear)


def cast_on_gpu(cases):
    """A Hit or None for each case."""
    shapes = ap.concatenate([case.shape() for case in cases])
    layer = renderer.Layer(packing.pack_shapes(shapes, np.zeros(len(cases)))[0])
    rays = np.zeros((2, len(cases), 4))
    rays[..., :3] = [case.origin for case in cases], [case.direction for case in cases]
    ray_texture, answers = device.upload(rays), device.upload(rays)
    target = gpu.types.GPUFrameBuffer(color_slots=answers)
    with target.bind():
        gpu.state.blend_set("NONE")
        _shader().bind()
        _shader().uniform_sampler("u_shapes", layer.texture)
        _shader().uniform_sampler("u_rays", ray_texture)
        device.rectangles(1).draw(_shader())
    return [
        None if where[3] < 0 else ap.Hit(float(where[3]), where[:3], facing[:3], bool(facing[3]), 0)
        for where, facing in zip(*device.download(answers), strict=True)
    ]
