"""Compiles the shader programs, once each, and binds them."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any

import gpu
from gpu.types import GPUShader, GPUShaderCreateInfo, GPUTexture, GPUUniformBuf

from . import resources, sources, uniforms
from .device import GROUP_SIDE


class ShaderError(RuntimeError):
    """Carries the compiler's message."""


def compiled(program: sources.Program) -> GPUShader:
    shader = resources.shaders.get(program)
    if shader is None:
        info = _create_info(program)
        try:
            shader = resources.shaders[program] = gpu.shader.create_from_info(info)
        except Exception as error:  # Blender raises the base class.
            raise ShaderError(_compiler_message(info) or str(error)) from None
    return shader


def bind(
    program: sources.Program, view_uniforms: GPUUniformBuf | None = None, **textures: GPUTexture
) -> GPUShader:
    shader = compiled(program)
    shader.bind()
    if view_uniforms is not None:
        shader.uniform_block("u_view", view_uniforms)
    for name, texture in textures.items():
        shader.uniform_sampler(name, texture)
    return shader


def _create_info(program: sources.Program) -> GPUShaderCreateInfo:
    info = GPUShaderCreateInfo()
    if program.has_view:
        info.typedef_source(uniforms.glsl_declaration())
        info.uniform_buf(0, "ApView", "u_view")
    for slot, (glsl_type, name) in enumerate(_split(*program.samplers)):
        info.sampler(slot, glsl_type, name)
    for slot, (glsl_type, name) in enumerate(_split(*program.images)):
        is_float = glsl_type == "FLOAT_2D"
        info.image(
            slot,
            "RGBA32F" if is_float else "RGBA32UI",
            glsl_type,
            name,
            qualifiers={"READ", "WRITE"},
        )
    for constant in _split(*program.constants):
        info.push_constant(*constant)
    if program.compute:
        info.local_group_size(GROUP_SIDE, GROUP_SIDE, 1)
        info.compute_source(sources.assemble(program.compute, program.defines))
        return info
    info.vertex_in(0, "VEC3", "corner")
    if program.varyings:
        varyings = gpu.types.GPUStageInterfaceInfo("ap_varyings")
        for varying in _split(*program.varyings):
            varyings.flat(*varying)
        info.vertex_out(varyings)
    info.fragment_out(0, *next(_split(program.output)))
    if program.writes_depth:
        info.depth_write("ANY")
    info.vertex_source(sources.assemble(program.vertex, program.defines))
    info.fragment_source(sources.assemble(program.fragment, program.defines))
    return info


def _split(*declarations: str) -> Iterator[tuple[Any, str]]:
    """The type and the name of each. Blender checks the type against its own list."""
    return ((glsl_type, name) for glsl_type, name in map(str.split, declarations))


def _compiler_message(info: GPUShaderCreateInfo) -> str:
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
