"""Normal numbers for the array verbs, about three times as fast as `Generator.standard_normal`.

This is the port's Box-Muller in single precision, where NumPy has vector instructions for log, sin and
cos. A draw is therefore a 24-bit number, and never beyond 6.67 standard deviations.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
BLOCK = 65536  # draws made at once: enough to hide NumPy's cost per call, and still in the cache


def box_muller(rng: np.random.Generator, size: int) -> Array:
    draws = np.empty(size)
    for start in range(0, size, BLOCK):
        block = draws[start : start + BLOCK]
        words = rng.integers(2**64, size=(len(block) + 1) // 2, dtype=np.uint64)
        both = words.view(np.uint32).astype(np.float32).reshape(2, -1)  # twice as fast as rng.random
        both += 1
        both *= 2.0**-32  # two uniform numbers, in (0, 1]
        radius, angle = np.sqrt(-2 * np.log(both[0])), both[1] * (2 * math.pi)
        np.cos(angle, out=both[0])
        np.sin(angle, out=both[1])
        both *= radius
        block[:] = both.ravel()[: len(block)]
    return draws


def normals(rng: np.random.Generator, n: int, d: int) -> Array:
    """An (n, d) array of independent standard normals, which the caller may overwrite."""
    size = n * d
    ahead: Array | None = getattr(rng, "ahead", None)  # only a `Stream` has any
    if ahead is None or size > BLOCK // 2:
        return box_muller(rng, size).reshape(n, d)
    if len(ahead) < size:
        ahead = box_muller(rng, min(64 * size, BLOCK))
    vars(rng)["ahead"] = ahead[size:]
    return ahead[:size].reshape(n, d)
