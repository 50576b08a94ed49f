"""The baseline of molecular viewers: a box's three near faces for each capsule, traced inside."""

from typing import TYPE_CHECKING

import moderngl
import numpy as np
from set_scenes import Rods

if TYPE_CHECKING:
    from analytic_primitives.addon.blender.queries.view import View

VERTEX = """#version 430
uniform mat4 to_clip;
uniform vec3 eye;
in vec3 corner, a, b, color;
in float radius;
out vec3 point;
flat out vec3 start, end, tint;
flat out float width;
void main() {
  vec3 z = normalize(b - a), middle = 0.5 * (a + b);
  vec3 x = normalize(cross(z, abs(z.x) < 0.9 ? vec3(1, 0, 0) : vec3(0, 1, 0)));
  mat3 axes = mat3(x, cross(z, x), z);
  vec3 size = vec3(radius, radius, radius + 0.5 * distance(a, b));
  point = middle + axes * (corner * size * sign((eye - middle) * axes));
  start = a; end = b; tint = color; width = radius;
  gl_Position = to_clip * vec4(point, 1.0);
}
"""
FRAGMENT = """#version 430
uniform mat4 to_clip;
uniform vec3 eye;
in vec3 point;
flat in vec3 start, end, tint;
flat in float width;
out vec4 result;
float entry(vec3 from, vec3 way) {
  float a = dot(way, way), b = dot(from, way);
  float room = b * b - a * (dot(from, from) - width * width);
  return room < 0.0 ? 1e30 : (-b - sqrt(room)) / a;
}
void main() {
  vec3 way = normalize(point - eye), axis = normalize(end - start), from = point - start;
  float t = entry(from - axis * dot(from, axis), way - axis * dot(way, axis));
  if (t == 1e30) discard;
  float height = dot(from + t * way, axis), kept = clamp(height, 0.0, distance(start, end));
  if (kept != height) t = entry(from - kept * axis, way);
  if (t == 1e30) discard;
  vec3 normal = (from + t * way - kept * axis) / width;
  vec4 clip = to_clip * vec4(point + t * way, 1.0);
  result = vec4(tint * (0.2 - 0.8 * dot(normal, way)), 1.0);
  gl_FragDepth = 0.5 + 0.5 * clip.z / clip.w;
}
"""
# A fan about the corner that is nearest the eye.
FAN = (
    (1, 1, 1),
    (1, 1, -1),
    (1, -1, -1),
    (1, -1, 1),
    (-1, -1, 1),
    (-1, 1, 1),
    (-1, 1, -1),
    (1, 1, -1),
)


class BoxImpostor:
    def __init__(self, context: moderngl.Context, rods: Rods) -> None:
        self.context, self.count = context, len(rods.a)
        self.program = context.program(VERTEX, FRAGMENT)
        rows = np.column_stack([rods.a, rods.b, rods.color, rods.radius]).astype("f4")
        content = [
            (context.buffer(np.array(FAN, "f4")), "3f", "corner"),
            (context.buffer(rows), "3f 3f 3f 1f/i", "a", "b", "color", "radius"),
        ]
        self.array = context.vertex_array(self.program, content)

    def draw(self, view: "View") -> None:
        to_clip = view.projection @ np.linalg.inv(view.to_world)
        self.program["to_clip"].write(np.ascontiguousarray(to_clip.T, "f4"))
        self.program["eye"].value = tuple(view.to_world[:3, 3])
        self.context.enable(moderngl.DEPTH_TEST)
        self.array.render(moderngl.TRIANGLE_FAN, instances=self.count)
        self.context.disable(moderngl.DEPTH_TEST)
