"""Runs the add-on's drawing code with no Blender, on moderngl and EGL.

Importing this provides the part of Blender's `gpu` module that the add-on calls. It is for
machines with a GPU and no room for Blender.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import MagicMock

import moderngl
import numpy as np
from numpy.typing import ArrayLike

context = moderngl.create_context(standalone=True, backend="egl", require=430)
context.gc_mode = "auto"

FORMATS = {"RGBA32F": (4, "f4"), "RGBA32UI": (4, "u4"), "R32UI": (1, "u4"), "RGBA8": (4, "f1")}
SAMPLERS = {"FLOAT_2D": "sampler2D", "UINT_2D": "usampler2D"}
IMAGES = {"FLOAT_2D": "image2D", "UINT_2D": "uimage2D"}


class ShaderInfo:
    """Collects declarations as GLSL."""

    def __init__(self) -> None:
        self.shared, self.heads, self.bodies = "#version 430\n", {"vertex": "", "fragment": ""}, {}
        self.slots: dict[str, int] = {}

    def typedef_source(self, text: str) -> None:
        self.shared += text

    def uniform_buf(self, slot: int, kind: str, name: str) -> None:
        self.shared += f"layout(std140, binding={slot}) uniform Block {{ {kind} {name}; }};\n"

    def sampler(self, slot: int, kind: str, name: str) -> None:
        self.slots[name] = slot
        self.shared += f"layout(binding={slot}) uniform {SAMPLERS[kind]} {name};\n"

    def image(self, slot: int, layout: str, kind: str, name: str, **_options: object) -> None:
        self.slots[name] = slot
        self.shared += f"layout(binding={slot}, {layout.lower()}) uniform {IMAGES[kind]} {name};\n"

    def push_constant(self, kind: str, name: str) -> None:
        self.shared += f"uniform {kind.lower()} {name};\n"

    def local_group_size(self, x: int, y: int, _z: int) -> None:
        self.heads["compute"] = f"layout(local_size_x={x}, local_size_y={y}) in;\n"

    def vertex_in(self, _slot: int, kind: str, name: str) -> None:
        self.heads["vertex"] += f"in {kind.lower()} {name};\n"

    def vertex_out(self, varyings: "Varyings") -> None:
        for stage, way in (("vertex", "out"), ("fragment", "in")):
            self.heads[stage] += "".join(f"flat {way} {item};\n" for item in varyings.items)

    def fragment_out(self, _slot: int, kind: str, name: str) -> None:
        self.heads["fragment"] += f"out {kind.lower()} {name};\n"

    def depth_write(self, _mode: str) -> None:
        """OpenGL needs no declaration."""

    def __getattr__(self, name: str) -> Callable[[str], None]:
        """`vertex_source` and the like."""
        return lambda text: self.bodies.update({name.removesuffix("_source"): text})


class Varyings:
    def __init__(self, _name: str) -> None:
        self.items: list[str] = []

    def flat(self, kind: str, name: str) -> None:
        self.items.append(f"{kind.lower()} {name}")


class Shader:
    def __init__(self, info: ShaderInfo) -> None:
        texts = {
            stage: info.shared + info.heads[stage] + text for stage, text in info.bodies.items()
        }
        self.slots = info.slots
        if "compute" in texts:
            self.program = context.compute_shader(texts["compute"])
        else:
            self.program = context.program(texts["vertex"], texts["fragment"])

    def bind(self) -> None:
        """moderngl binds a program when it runs."""

    def uniform_block(self, _name: str, block: "UniformBuffer") -> None:
        block.own.bind_to_uniform_block(0)

    def uniform_sampler(self, name: str, texture: "Texture") -> None:
        texture.own.use(self.slots[name])

    def image(self, name: str, texture: "Texture") -> None:
        texture.own.bind_to_image(self.slots[name])

    def uniform_int(self, name: str, value: ArrayLike) -> None:
        self.program[name].write(np.array(value, "i4"))

    def uniform_float(self, name: str, value: ArrayLike) -> None:
        self.program[name].write(np.array(value, "f4"))


class Readback(bytearray):
    dimensions: list[int]


class Texture:
    def __init__(self, size: tuple[int, int], format: str, data: ArrayLike | None = None) -> None:
        self.width, self.height = size
        self.target: moderngl.Framebuffer | None = None
        if format.startswith("DEPTH"):
            self.own = context.depth_texture(size)
        else:
            self.own = context.texture(size, FORMATS[format][0], data, dtype=FORMATS[format][1])
            self.own.filter = moderngl.NEAREST, moderngl.NEAREST

    def clear(self, **_zeros: object) -> None:
        self.target = self.target or context.framebuffer(self.own)
        self.target.clear()

    def read(self) -> Readback:
        data = Readback(self.width * self.height * 16)
        self.own.read_into(data)
        return data


class FrameBuffer:
    def __init__(self, *, color_slots: Texture, depth_slot: Texture | None = None) -> None:
        self.depth = depth_slot and depth_slot.own
        self.own = context.framebuffer(color_slots.own, self.depth)

    @contextmanager
    def bind(self) -> Iterator[None]:
        self.own.use()
        yield

    def clear(self, depth: float) -> None:
        context.framebuffer(depth_attachment=self.depth).clear(depth=depth)


class UniformBuffer:
    def __init__(self, data: bytes) -> None:
        self.own = context.buffer(data)


class VertexBuffer:
    def __init__(self, _layout: object, _count: int) -> None:
        self.own = None

    def attr_fill(self, _name: str, values: ArrayLike) -> None:
        self.own = context.buffer(np.array(values, "f4"))


class Batch:
    def __init__(self, type: str, buf: VertexBuffer, elem: moderngl.Buffer) -> None:
        self.corners, self.indices, self.arrays = buf.own, elem, {}

    def draw_instanced(self, shader: Shader, instance_count: int = 1) -> None:
        if shader not in self.arrays:
            content = [(self.corners, "3f", "corner")]
            self.arrays[shader] = context.vertex_array(shader.program, content, self.indices)
        self.arrays[shader].render(instances=instance_count)

    draw = draw_instanced


def _set_blend(mode: str) -> None:
    (context.disable if mode == "NONE" else context.enable)(moderngl.BLEND)
    context.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA


def _set_depth_test(mode: str) -> None:
    (context.disable if mode == "NONE" else context.enable)(moderngl.DEPTH_TEST)
    context.depth_func = "<" if mode == "LESS" else "<="


def _dispatch(shader: Shader, *groups: int) -> None:
    shader.program.run(*groups)
    context.memory_barrier()


gpu = MagicMock()
gpu.types = SimpleNamespace(
    Buffer=lambda _kind, _size, values: values,
    GPUBatch=Batch,
    GPUFrameBuffer=FrameBuffer,
    GPUIndexBuf=lambda type, seq: context.buffer(np.array(seq, "i4")),
    GPUShader=Shader,
    GPUShaderCreateInfo=ShaderInfo,
    GPUStageInterfaceInfo=Varyings,
    GPUTexture=Texture,
    GPUUniformBuf=UniformBuffer,
    GPUVertBuf=VertexBuffer,
    GPUVertFormat=MagicMock,
)
gpu.shader.create_from_info, gpu.compute = Shader, SimpleNamespace(dispatch=_dispatch)
gpu.state = SimpleNamespace(
    blend_get=lambda: "NONE",
    blend_set=_set_blend,
    depth_test_get=lambda: "NONE",
    depth_test_set=_set_depth_test,
    depth_mask_get=lambda: True,
    depth_mask_set=lambda _writes: None,
)
bpy = MagicMock(**{"app.version": (5, 2, 0)})
submodules = {"bpy.app.handlers": bpy, "bpy.types": bpy.types, "gpu.types": gpu.types}
sys.modules.update(submodules, bpy=bpy, gpu=gpu, mathutils=MagicMock())
