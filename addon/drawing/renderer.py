"""The draw calls for single shapes: one to find those of a layer, and one or two to paint."""

from typing import Any

import gpu

from ..geometry import arguments
from ..geometry.arguments import Array
from . import device, packing, sources
from .shaders import bound


class Layer:
    """Shapes on the GPU that hide one another."""

    def __init__(self, texels: Array) -> None:
        arguments.require_within_limit(len(texels), packing.MAX_DRAWN, "drawn shapes")
        self.count = len(texels)
        self.texture = device.upload(packing.as_lines(texels, packing.SHAPES_PER_LINE))


class Renderer:
    """Draws layers for one view. `find` comes before the painting of each layer."""

    def __init__(self, block: Array, matcap: Any = None) -> None:
        self.uniforms = gpu.types.GPUUniformBuf(block.tobytes())
        self.matcap = matcap or device.blank_texture()
        self.ids, depth = device.screen_textures(*map(int, block["screen"][:2]), "R32UI")
        # Not cached: unlike a texture, a framebuffer belongs to the GPU context that made it.
        self.id_target = gpu.types.GPUFrameBuffer(depth_slot=depth, color_slots=self.ids)

    def find(self, layer: Layer) -> None:
        """Fills the id buffer with the nearest shape at each pixel."""
        self.layer = layer
        with self.id_target.bind(), device.state("NONE", "LESS", writes_depth=True):
            self.id_target.clear(depth=1.0)
            self.ids.clear(format="UINT", value=(0,))
            program = self._bound(sources.IDS)
            device.rectangles(1).draw_instanced(program, instance_count=layer.count)

    def paint(self, which: int, *, tests_depth: bool) -> None:
        """Paints the pixels of one pass into the active framebuffer."""
        program = self._bound(sources.PAINT, u_ids=self.ids, u_matcap=self.matcap)
        program.uniform_int("u_pass", which)
        test = "LESS_EQUAL" if tests_depth else "NONE"
        writes_depth = tests_depth and which != sources.TRANSLUCENT
        with device.state("ALPHA_PREMULT", test, writes_depth=writes_depth):
            device.rectangles(1).draw(program)

    def write_surface(self) -> None:
        """Writes the world normal and the depth into the active framebuffer."""
        with device.state("NONE", "NONE", writes_depth=False):
            device.rectangles(1).draw(self._bound(sources.SURFACE, u_ids=self.ids))

    def _bound(self, program: sources.Program, **textures: Any) -> Any:
        return bound(program, self.uniforms, u_shapes=self.layer.texture, **textures)
