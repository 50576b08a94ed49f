"""A window test is a generator, which yields whenever Blender must draw or handle events."""

import functools
import inspect

import pytest
from window_driver import on_main_thread

from support.window import Window


@pytest.fixture
def window():
    return on_main_thread(Window.fresh())


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector, name, obj):
    """pytest refuses generator tests, so each is wrapped in a function that runs it."""
    if name.startswith("test_") and inspect.isgeneratorfunction(obj):

        @functools.wraps(obj)
        def run(**arguments):
            on_main_thread(arguments["window"].checked(obj(**arguments)))

        run.__signature__ = inspect.signature(obj)
        del run.__wrapped__
        setattr(collector.obj, name, run)
        return list(collector._genfunctions(name, run))
    return None
