"""Finds GLSL that passes on OpenGL and Vulkan but not on Metal, where it is compiled as C++."""

import re
from collections.abc import Iterator

_CPP_AND_METAL = """
    alignas and auto catch char class constant constexpr delete device double enum explicit
    extern fragment friend goto half inline kernel long mutable namespace new not operator or
    private protected public register sampler short signed sizeof static template this thread
    threadgroup throw try typedef typename union unsigned using vertex virtual volatile xor
"""
_BLENDER = "select saturate FLT_MAX"
_GLSL = """
    active attribute buffer cast common external filter fixed input interface output partition
    patch precise resource sample shared smooth varying
"""
_GLSL_FUNCTIONS = "cross distance dot length mix normalize reflect sign step texture"

NOT_PORTABLE = frozenset(f"{_CPP_AND_METAL} {_BLENDER} {_GLSL}".split())
RESERVED_NAMES = NOT_PORTABLE | frozenset(_GLSL_FUNCTIONS.split())

_TYPE = r"(?:void|bool|u?int|float|[iub]?vec[234]|mat[234]|Ap\w+)"
_RULES = {
    "an #include": r"#\s*include",
    "infinity or NaN": r"\bis(?:inf|nan)\b|/\s*0(?:\.0*)?(?![\w.])|0x[7fF][fF][8cC]00000",
    "a struct constructor": r"\bAp\w+\s*\(",
    "a global const": r"^const\b",
    "an array constructor or assignment": r"\[\w*\]\s*\(|" + _TYPE + r"\s+\w+\[\w*\]\s*=",
    "a geometry shader": r"\bEmitVertex\b|\bEndPrimitive\b",
    "an out argument, which may be given a swizzle": r"\b(?:in)?out\s+" + _TYPE,
    "an int where a float is meant": (
        r"\bfloat\s+\w+\s*=\s*-?\d+\s*;|\d\.\d*\s*[-+*/,]\s*\d+(?![\w.])"
        r"|(?<![\w.-])\d+\s*[-+*/,]\s*\d+\.\d"
    ),
    "a discard with no return after it": r"\bdiscard\s*;(?!\s*return\b)",
    "a function with no ap_ prefix": r"^" + _TYPE + r"\s+(?!ap_|main\b)\w+\s*\(",
    "a local named like a push constant": _TYPE + r"\s+u_\w+",
    "a built-in that Blender does not map for Metal": r"\bpackUnorm2x16\b",
    "a reserved word": r"\b(?:" + "|".join(sorted(NOT_PORTABLE)) + r")\b",
}


def faults(source: str) -> Iterator[str]:
    """Each construct that does not port, with its line."""
    code = re.sub(r"/\*.*?\*/|//[^\n]*", lambda m: "\n" * m[0].count("\n"), source, flags=re.S)
    for name, pattern in _RULES.items():
        for match in re.finditer(pattern, code, flags=re.M):
            line = code.count("\n", 0, match.start()) + 1
            yield f"line {line}: {name}: {match[0]}"
