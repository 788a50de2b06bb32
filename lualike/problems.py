"""Test problems. Each takes one point, or an (n, d) array of them for `vectorized=True`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

DECOY_MINIMUM = (1.761, 1.761)  # the cost there is -2.6261
DECOY_TRAP = (-2.050, -0.929)  # and here -2.2268


def sphere(x: ArrayLike) -> Any:
    """A round bowl, 0 at the origin."""
    return np.vecdot(x, x)


def ellipsoid(x: ArrayLike) -> Any:
    """A bowl a million times steeper in its last column than its first, 0 at the origin."""
    x = np.asarray(x)
    return (x * x) @ np.logspace(0, 6, x.shape[-1])


def rosenbrock(x: ArrayLike) -> Any:
    """A narrow curved valley, 0 at (1, 1, ...)."""
    x = np.asarray(x)
    return (100 * (x[..., 1:] - x[..., :-1] ** 2) ** 2 + (1 - x[..., :-1]) ** 2).sum(axis=-1)


def rastrigin(x: ArrayLike) -> Any:
    """A bowl with a local minimum near every whole-numbered point, 0 at the origin."""
    x = np.asarray(x)
    return (x * x + 10 * (1 - np.cos(2 * np.pi * x))).sum(axis=-1)


def ackley(x: ArrayLike) -> Any:
    """A rippled plain with one deep hole, 0 at the origin."""
    x = np.asarray(x)
    hole = 1 - np.exp(-0.2 * np.sqrt((x * x).mean(axis=-1)))
    return 20 * hole + np.e - np.exp(np.cos(2 * np.pi * x).mean(axis=-1))


def decoy(point: ArrayLike) -> Any:
    """Two wells in the plane: a wide deep one and a narrow decoy. The formula is from qjax's example."""
    x, y = np.moveaxis(np.asarray(point), -1, 0)
    deep = 3 * np.exp(-((x - 2) ** 2 + (y - 2) ** 2) / 4)
    trap = 2.2 * np.exp(-((x + 2) ** 2 + (y + 1) ** 2) / 1.4)
    return -deep - trap + 0.04 * (x * x + y * y) + 0.3 * np.sin(2 * x) * np.sin(2 * y)
