"""Compiles the shader programs, once each."""

import atexit
import os
import re
import tempfile
from contextlib import ExitStack, suppress
from typing import Any

import gpu

from . import sources, uniforms
from .device import GROUP_SIDE

IMAGE_FORMATS = {"UINT_2D": "RGBA32UI", "FLOAT_2D": "RGBA32F"}

# Kept until exit: on OpenGL, a new shader can take over a freed one's binding.
_compiled: dict[sources.Program, Any] = {}
atexit.register(_compiled.clear)  # See device.release.


class ShaderError(RuntimeError):
    """Carries the compiler's message."""


def shader(program: sources.Program) -> Any:
    if program not in _compiled:
        info = _describe(program)
        try:
            _compiled[program] = gpu.shader.create_from_info(info)
        except Exception as error:  # Blender raises the base class.
            raise ShaderError(_compiler_message(info) or str(error)) from None
    return _compiled[program]


def bound(program: sources.Program, view_uniforms: Any, **textures: Any) -> Any:
    compiled = shader(program)
    compiled.bind()
    compiled.uniform_block("u_view", view_uniforms)
    for name, texture in textures.items():
        compiled.uniform_sampler(name, texture)
    return compiled


def _describe(program: sources.Program) -> Any:
    info, types = gpu.types.GPUShaderCreateInfo(), sources.TYPES
    if program.has_view:
        info.typedef_source(uniforms.glsl_declaration())
        info.uniform_buf(0, "ApView", "u_view")
    for slot, name in enumerate(program.samplers.split()):
        info.sampler(slot, types[name], name)
    for slot, name in enumerate(program.images.split()):
        info.image(
            slot, IMAGE_FORMATS[types[name]], types[name], name, qualifiers={"READ", "WRITE"}
        )
    for name in program.constants.split():
        info.push_constant(types[name], name)
    if program.compute:
        info.local_group_size(GROUP_SIDE, GROUP_SIDE, 1)
        info.compute_source(sources.assemble(program.compute, program.defines))
        return info
    info.vertex_in(0, "VEC3", "corner")
    if program.varyings:
        varyings = gpu.types.GPUStageInterfaceInfo("ap_varyings")
        for name in program.varyings.split():
            varyings.flat(types[name], name)
        info.vertex_out(varyings)
    info.fragment_out(0, types[program.output], program.output)
    if program.writes_depth:
        info.depth_write("ANY")
    info.vertex_source(sources.assemble(program.vertex, program.defines))
    info.fragment_source(sources.assemble(program.fragment, program.defines))
    return info


def _compiler_message(info: Any) -> str:
    """Blender only prints the message, so this compiles again with the console redirected."""
    with tempfile.TemporaryFile() as log:
        with ExitStack() as restore:
            for stream in (1, 2):
                saved = os.dup(stream)
                restore.callback(os.close, saved)
                restore.callback(os.dup2, saved, stream)
                os.dup2(log.fileno(), stream)
            restore.enter_context(suppress(Exception))
            gpu.shader.create_from_info(info)
        log.seek(0)
        printed = re.sub(r"\x1b\[[0-9;]*m", "", log.read().decode(errors="replace"))
    return "\n".join(line.strip(" |") for line in printed.splitlines() if "error" in line.lower())
