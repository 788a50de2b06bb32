"""A search's own random generator. It is imported on first use, as NumPy's `random` is slow to load."""

import numpy as np

from .draws import Array


class Stream(np.random.Generator):
    """It holds the normal numbers that `normals` has drawn ahead."""

    ahead: Array = np.empty(0)
