"""The draw calls for a layer of objects: one fills the id buffer, and one or two shade it."""

from gpu.types import GPUFrameBuffer, GPUShader, GPUTexture

from ...geometry import arguments
from ...geometry.arrays import Float32Array, RecordArray
from ..gpu import device, shaders
from ..gpu.sources import Program
from ..gpu.texels import as_image
from . import packing, programs


class ObjectLayer:
    """Shapes on the GPU that hide one another."""

    def __init__(self, texels: Float32Array) -> None:
        arguments.require_within_limit(len(texels), packing.MAX_DRAWN, "drawn shapes")
        self.count = len(texels)
        self.texture = device.upload(as_image(texels, packing.SHAPES_PER_SCANLINE))


class ObjectRenderer:
    """Draws layers for one view. For each layer, `draw_ids` comes first."""

    def __init__(self, block: RecordArray, matcap: GPUTexture | None = None) -> None:
        self.uniforms = device.uniform_buffer(block)
        self.matcap = matcap or device.blank_texture()
        width, height = map(int, block["screen"][:2])
        self.ids, depth = device.screen_textures(width, height, "R32UI")
        # Not cached: unlike a texture, a framebuffer belongs to the GPU context that made it.
        self.id_target = GPUFrameBuffer(depth_slot=depth, color_slots=self.ids)

    def draw_ids(self, layer: ObjectLayer) -> None:
        """Rasterizes the layer's impostors, and keeps the id of each pixel's closest hit."""
        self.layer = layer
        with device.drawing_into(self.id_target), device.state("NONE", "LESS", writes_depth=True):
            self.id_target.clear(depth=1.0)
            self.ids.clear(format="UINT", value=(0,))
            shader = self._bind(programs.ID_BUFFER)
            device.quads(1).draw_instanced(shader, instance_count=layer.count)

    def shade(self, shading_pass: int, *, tests_depth: bool) -> None:
        """Shades the pixels of one pass into the active framebuffer."""
        shader = self._bind(programs.SHADE, u_ids=self.ids, u_matcap=self.matcap)
        shader.uniform_int("u_pass", shading_pass)
        is_opaque = shading_pass != programs.TRANSPARENT_PASS
        with device.blending(tests_depth=tests_depth, writes_depth=is_opaque):
            device.draw_fullscreen(shader)

    def write_normal_depth(self) -> None:
        """Writes the world normal and the depth into the active framebuffer."""
        with device.state("NONE", "NONE", writes_depth=False):
            device.draw_fullscreen(self._bind(programs.NORMAL_DEPTH, u_ids=self.ids))

    def _bind(self, program: Program, **textures: GPUTexture) -> GPUShader:
        return shaders.bind(program, self.uniforms, u_shapes=self.layer.texture, **textures)
