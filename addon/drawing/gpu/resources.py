"""The one owner of GPU resources that outlast a call. Every cache of them is made here."""

import atexit
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import ParamSpec, TypeVar, cast
from weakref import WeakKeyDictionary

from gpu.types import GPUShader

Arguments = ParamSpec("Arguments")
Key = TypeVar("Key")
Resource = TypeVar("Resource")

# Kept until exit: on OpenGL, a new shader can take over a freed one's binding.
shaders: dict[Hashable, GPUShader] = {}
_clear_functions: list[Callable[[], None]] = []


def cached(
    limit: int | None = None,
) -> Callable[[Callable[Arguments, Resource]], Callable[Arguments, Resource]]:
    """`lru_cache`, for a function that makes GPU resources."""

    def decorate(make: Callable[Arguments, Resource]) -> Callable[Arguments, Resource]:
        wrapper = lru_cache(limit)(make)
        _clear_functions.append(wrapper.cache_clear)
        return cast(Callable[Arguments, Resource], wrapper)

    return decorate


def weak_cache() -> WeakKeyDictionary[Key, Resource]:
    """For GPU resources that last no longer than their key."""
    cache: WeakKeyDictionary[Key, Resource] = WeakKeyDictionary()
    _clear_functions.append(cache.clear)
    return cache


def release() -> None:
    """Frees everything but the shaders. What is needed again is made again."""
    for clear in _clear_functions:
        clear()


@atexit.register
def _release_at_exit() -> None:
    """On `sys.exit`, Blender shuts the GPU down before modules go, and a later free crashes."""
    release()
    shaders.clear()
