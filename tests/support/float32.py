"""The kernels run on NumPy's float32 scalars, as a stand-in for a GPU.

That is faithful on NumPy 2. On NumPy 1 a Python constant widens whatever it meets to float64.
"""

import sys
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import numpy as np

import analytic_primitives as ap
from analytic_primitives.addon import kernels, kinds
from analytic_primitives.addon.kernels import precision, vector
from analytic_primitives.addon.kernels.crossing import first_crossing
from analytic_primitives.addon.kinds import rays
from analytic_primitives.addon.kinds.table import kind_named


@contextmanager
def float32_kernels():
    """Gives the kernels float32's constants, and makes an infinity or a NaN raise."""
    replacements = {name: np.float32(value) for name, value in precision.FLOAT32.items()}
    replacements["sqrt"] = lambda value: np.sqrt(np.float32(value))
    layers = (kernels.__name__, kinds.__name__)
    modules = [module for name, module in sys.modules.items() if name.startswith(layers)]
    with ExitStack() as stack:
        stack.enter_context(np.errstate(over="raise", invalid="raise", divide="raise"))
        for module in modules:
            for name in replacements.keys() & vars(module).keys():
                stack.enter_context(patch.object(module, name, replacements[name]))
        yield


def cast_in_float32(case):
    """A Hit or None. Call it within `float32_kernels()`."""
    matrix = np.array(case.matrix)
    basis = vector.Basis(*map(_narrow, np.linalg.inv(matrix[:3, :3])))
    origin, extent = _narrow(case.origin), _narrow(case.solid.extent)
    direction = vector.unit_or(_narrow(case.direction), origin)
    local_origin = vector.to_local(basis, vector.subtract(origin, _narrow(matrix[:3, 3])))
    kind = kind_named(case.solid.kind).code
    local_direction = rays.to_local_direction(kind, basis, direction)

    span = rays.shape_span(kind, extent, local_origin, local_direction)
    t, _, backface = crossing = first_crossing(span, case.solid.caps, 0.0)
    if t >= 0.5 * precision.FAR:
        return None
    point = vector.point_at(local_origin, local_direction, t)
    outward = rays.normal_at_hit(kind, extent, point, local_direction, crossing)
    normal = vector.unit_or(vector.normal_to_world(basis, outward), direction)
    position = vector.point_at(origin, direction, t)
    return ap.Hit(float(t), np.array(position, float), np.array(normal, float), backface, 0)


def _narrow(values):
    return vector.Vec3(*np.array(values, np.float32))
