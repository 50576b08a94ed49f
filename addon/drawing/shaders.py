"""Compiles the shader programs, once each."""

import atexit
import os
import re
import tempfile
from contextlib import ExitStack, suppress
from typing import Any

import gpu

from . import sources, uniforms

# Kept until exit: on OpenGL, a new shader can take over a freed one's binding.
_compiled: dict[sources.Program, Any] = {}
atexit.register(_compiled.clear)  # See renderer.release.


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


def _describe(program: sources.Program) -> Any:
    info = gpu.types.GPUShaderCreateInfo()
    info.typedef_source(uniforms.glsl_declaration())
    info.uniform_buf(0, "ApView", "u_view")
    info.sampler(0, "FLOAT_2D", "u_shapes")
    info.vertex_in(0, "VEC2", "corner")
    if program == sources.IDS:
        varyings = gpu.types.GPUStageInterfaceInfo("ap_varyings")
        varyings.flat("INT", "v_id")
        info.vertex_out(varyings)
        info.fragment_out(0, "UINT", "out_id")
    else:
        info.sampler(1, "UINT_2D", "u_ids")
        info.fragment_out(0, "VEC4", "out_color")
    if program == sources.PAINT:
        info.sampler(2, "FLOAT_2D", "u_matcap")
        info.push_constant("INT", "u_pass")
    if program != sources.SURFACE:
        info.depth_write("ANY")
    info.vertex_source(sources.assemble(program.vertex))
    info.fragment_source(sources.assemble(program.fragment))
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
