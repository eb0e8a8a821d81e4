"""The array types that the package shares."""

import numpy as np
from numpy.typing import NDArray

NONE = -1  # stands for SQL's NULL in columns of integers
NEVER = np.iinfo(np.int64).max  # later than any row

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
