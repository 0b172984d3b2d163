"""Names for the arrays that cross module boundaries.

In shape comments W is worlds, R robots and P learning players. The batch axis comes first.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Records: TypeAlias = NDArray[Any]  # a structured array, which kernels read and write by field name
Record: TypeAlias = Any  # one element of a structured array
