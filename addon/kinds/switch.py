"""Dispatch on a kind's code, generated from the table."""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from .kind import Kind
from .table import KINDS, unknown_code

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

# For each switch, its kernels and the codes that run each. From these `jit/switch_llvm.py` makes
# its machine code, and `tools/emit_glsl.py` its GLSL.
SWITCHES: dict[object, dict[Callable[..., object], list[int]]] = {}


def switch_on_kind(
    kernel_of: Callable[[Kind], Callable[[*Arguments], Result]],
) -> Callable[[int, *Arguments], Result]:
    """A function of a code and a kernel's arguments, which calls that kind's kernel."""
    kernels = {kind.code: kernel_of(kind) for kind in KINDS}

    def switch(code: int, *arguments: *Arguments) -> Result:
        if code not in kernels:
            raise unknown_code(code)
        return kernels[code](*arguments)

    cases = SWITCHES[switch] = {}
    for code, kernel in kernels.items():
        cases.setdefault(kernel, []).append(code)
    return switch
