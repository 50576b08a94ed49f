"""NumPy arrays by dtype. A comment or a docstring gives the shape."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

BoolArray = NDArray[np.bool_]
Float32Array = NDArray[np.float32]
Float64Array = NDArray[np.float64]
Int32Array = NDArray[np.int32]
Int64Array = NDArray[np.int64]
UInt8Array = NDArray[np.uint8]
UInt32Array = NDArray[np.uint32]

# Of either width: Blender's data stays float32 where a copy would cost too much.
FloatArray = NDArray[np.floating]
IntArray = NDArray[np.integer]
# What a user passed, before it is converted.
NumberArray = NDArray[np.floating | np.integer | np.bool_]
# Rows with named fields.
RecordArray = NDArray[np.void]
ObjectArray = NDArray[np.object_]

# For functions that keep a dtype, or are given one.
Scalar = TypeVar("Scalar", bound=np.generic)
