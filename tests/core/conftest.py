import sys

import pytest

from analytic_primitives.addon.jit import dispatch


@pytest.fixture
def compiled(monkeypatch):
    """Every cast runs as machine code. Falling back to Python fails the test."""
    pytest.importorskip("numba")
    monkeypatch.setattr(dispatch, "WORTH_COMPILING", 0)
    yield
    used = [routine.compiled for routine in _routines() if routine.compiled]
    assert used and all(job.result() for job in used)


@pytest.fixture
def uncompiled(monkeypatch):
    """Every cast runs as plain Python, even if machine code is ready."""
    monkeypatch.setattr(dispatch, "WORTH_COMPILING", sys.maxsize)
    for routine in _routines():
        monkeypatch.setattr(routine, "compiled", None)
    yield
    assert not any(routine.compiled for routine in _routines())


@pytest.fixture(params=["compiled", "uncompiled"])
def each_mode(request):
    request.getfixturevalue(request.param)


def _routines():
    core = [
        module
        for name, module in sys.modules.items()
        if name.startswith(dispatch.__package__.removesuffix("jit"))
    ]
    values = [value for module in core for value in vars(module).values()]
    return [value for value in values if isinstance(value, dispatch.Routine)]
