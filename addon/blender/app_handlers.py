"""Adds and removes application handlers and timers."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager

import bpy

from .typed import present

# The keys are names of lists in bpy.app.handlers.
Handlers = Mapping[str, Callable[..., object]]
Timer = Callable[[], float | None]


def add(handlers: Handlers, *, first: bool = False) -> None:
    for event, handler in handlers.items():
        listed = getattr(bpy.app.handlers, event)
        listed.insert(0 if first else len(listed), handler)


def remove(handlers: Handlers) -> None:
    """A script may have cleared a list already."""
    for event, handler in handlers.items():
        listed = getattr(bpy.app.handlers, event)
        if handler in listed:
            listed.remove(handler)


@contextmanager
def silenced(*events: str) -> Iterator[None]:
    """Nobody's handlers are called for some events."""
    lists = [(listed := getattr(bpy.app.handlers, event), listed[:]) for event in events]
    for listed, _ in lists:
        listed.clear()
    try:
        yield
    finally:
        for listed, handlers in lists:
            listed[:] = handlers


def is_data_readable() -> bool:
    """While an add-on is being enabled, Blender hides its data."""
    return hasattr(bpy.data, "objects")


def run_once_data_is_readable(job: Timer) -> None:
    if is_data_readable():
        job()
    else:
        bpy.app.timers.register(job)


def in_first_window() -> AbstractContextManager[object]:
    """A timer's context has no window, which undo and popups need."""
    window = present(bpy.context.window_manager).windows[0]
    return bpy.context.temp_override(window=window)  # type: ignore[return-value]


def cancel_timers(*timers: Timer) -> None:
    for timer in timers:
        if bpy.app.timers.is_registered(timer):
            bpy.app.timers.unregister(timer)
